// Events: the fleet's latest, and one agent's.

import { clock } from "./format.js";
import { agentLink, ago, entries, entry, joined, panel } from "./parts.js";

/** @typedef {import("./types.js").View} View */

/** @type {Record<string, import("./parts.js").Look>} */
const EVENTS = {
  AGENT_DOWN: { label: "Down", icon: "down", tone: "bad" },
  AGENT_WORSENED: { label: "Got worse", icon: "down", tone: "bad" },
  AGENT_RECOVERED: { label: "Recovered", icon: "up", tone: "good" },
  AGENT_ACKNOWLEDGED: { label: "Acknowledged", icon: "seen", tone: "info" },
  AGENT_UNACKNOWLEDGED: { label: "Acknowledgement taken back", icon: "seen", tone: "warn" },
  AGENT_ARCHIVED: { label: "Archived", icon: "archive", tone: "quiet" },
  AGENT_PAUSED: { label: "Paused", icon: "paused", tone: "quiet" },
  AGENT_RESUMED: { label: "Resumed", icon: "running", tone: "info" },
  AGENT_STOP_COMMAND: { label: "Stop command", icon: "stop", tone: "warn" },
  AGENT_DECLARED: { label: "Declared", icon: "edit", tone: "info" },
};

/** @param {import("./types.js").AgentEvent} event @param {View} view */
const describe = ({ type, reason, result, by }, { overview }) =>
  joined(EVENTS[type].label, reason && overview.reasons[reason].title, result, by);

/** @param {View} view */
export function eventsPanel(view) {
  const { now } = view.overview;
  const items = view.events?.map((event) =>
    entry(event.id, EVENTS[event.type], {
      title: describe(event, view),
      note: joined(clock(event.at, now), event.detail, event.message),
      aside: ago(event.at, now),
    }),
  );
  return panel("Events", entries(items, "None on record."));
}

/** @param {View} view */
export function activityPanel(view) {
  const items = view.events?.map((event) =>
    entry(event.id, EVENTS[event.type], {
      title: agentLink(event.agentId),
      note: describe(event, view),
      aside: ago(event.at, view.overview.now),
    }),
  );
  return panel("Latest events", entries(items, "None on record."));
}
