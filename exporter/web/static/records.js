// Who was told what, and what is silenced.

import { h } from "./dom.js";
import { clock, plural, relative, secondsBetween, shortClock } from "./format.js";
import { FATES } from "./incident.js";
import { ago, code, entries, entry, joined, panel, said } from "./parts.js";

/** @typedef {import("./types.js").View} View */

const MOST_LISTED = 500;

/** @type {Record<string, string>} */
const NOTICES = {
  down: "Page",
  escalation: "Escalation",
  reminder: "Reminder",
  recovered: "All clear",
  paused: "Pause",
  archived: "Archiving",
  acknowledged: "Acknowledgement",
  "hand-over": "Hand-over",
  cancel: "End of the siren",
};

/** @param {View} view */
export function notificationsPanel({ notifications, overview }) {
  const items = notifications?.map((one) => {
    const fate = one.state === "queued" && one.attempts > 0 ? "retrying" : one.state;
    return entry(one.id, FATES[fate], {
      title: h("span", {}, said(one.receiver), `: ${fate}`),
      note: joined(
        NOTICES[one.notification],
        one.urgency !== "normal" && one.urgency,
        one.attempts > 1 && plural(one.attempts, "attempt"),
        one.answer,
      ),
      aside: ago(one.finishedAt ?? one.queuedAt, overview.now),
    });
  });
  return panel("Who was told", entries(items, "Nobody has been paged about this agent."));
}

/** @param {View} view */
export function silencesPanel({ silences, overview: { now } }) {
  const items = silences?.map((silence) => {
    const { id, match, agents, agentCount, comment, createdBy, startsAt, endsAt } = silence;
    const planned = secondsBetween(now, startsAt) > 1;
    const many = plural(agentCount ?? 0, "agent");
    const lift = {
      "data-click": "lift",
      value: String(id),
      "aria-label": `Lift the silence of ${match ?? many}`,
    };
    return entry(
      id,
      planned ? { icon: "late", tone: "quiet" } : { icon: "silenced", tone: "info" },
      {
        title: match ? code(match) : h("span", {}, `${many}, such as `, code(agents[0])),
        note: h(
          "span",
          { title: clock(endsAt, now) },
          joined(
            planned
              ? `Planned for ${shortClock(startsAt, now)} until ${shortClock(endsAt, now)}`
              : `Ends ${relative(endsAt, now)}`,
            !silence.expectRuns && "no runs expected",
            createdBy,
            comment,
          ),
        ),
        aside: silence.mayLift && h("button.small", lift, "Lift"),
      },
    );
  });
  return items?.length ? panel("Silences", entries(items.slice(-MOST_LISTED).reverse(), "")) : null;
}
