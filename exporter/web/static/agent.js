// One agent: as a row when it is well, and as a card when it is down.

import { h } from "./dom.js";
import {
  KINDS,
  capitalised,
  duration,
  percent,
  plural,
  relative,
  secondsBetween,
} from "./format.js";
import { explained, response } from "./incident.js";
import { agentLink, badge, button, joined, said } from "./parts.js";

/** @typedef {import("./types.js").Agent} Agent */
/** @typedef {import("./types.js").Overview} Overview */
/** @typedef {import("./parts.js").Look} Look */

export const SELF = "heartwatch";

/** @type {Record<Agent["condition"], Look>} */
const CONDITIONS = {
  down: { label: "Down", icon: "down", tone: "bad" },
  paused: { label: "Paused", icon: "paused", tone: "quiet" },
  idle: { label: "Idle", icon: "idle", tone: "quiet" },
  running: { label: "Running", icon: "running", tone: "info" },
  late: { label: "Late", icon: "late", tone: "warn" },
  degraded: { label: "Degraded", icon: "warning", tone: "warn" },
  expected: { label: "Expected", icon: "late", tone: "quiet" },
  up: { label: "Up", icon: "up", tone: "good" },
};

/** @param {Agent} agent @param {Overview} overview */
function conditionBadge({ condition, alert, awaitingFirstReport }, { reasons }) {
  if (alert) return badge({ ...CONDITIONS.down, label: reasons[alert.reason].title });
  const unheard = awaitingFirstReport && condition === "idle";
  return badge({ ...CONDITIONS[condition], ...(unheard && { label: "Awaiting first ping" }) });
}

/** @param {Agent} agent */
const marks = ({ alert, silenced, flapping }) => [
  alert?.acknowledged && badge({ label: "Acknowledged", icon: "seen", tone: "info" }),
  (silenced || alert?.silenced) && badge({ label: "Silenced", icon: "silenced", tone: "info" }),
  flapping && badge({ label: "Flapping", icon: "pulse", tone: "warn" }),
];

/** @param {Agent} agent @param {Overview} overview */
export const badges = (agent, overview) =>
  h(
    "div.badges",
    {},
    conditionBadge(agent, overview),
    ...marks(agent),
    agent.alert &&
      h(
        "span.since",
        {},
        h("span", {}, "Down for "),
        duration(secondsBetween(agent.alert.since, overview.now)),
      ),
  );

/**
 * Why it is down, and what it last said.
 * @param {Agent} agent
 */
export const evidence = ({ alert, message, runbookUrl }) => [
  alert &&
    h(
      "p.why",
      { "data-key": "why" },
      said(`${capitalised(alert.summary)}.`),
      " ",
      runbookUrl && h("a", { href: runbookUrl }, "Runbook"),
    ),
  message && h("blockquote", {}, message),
];

/**
 * The bar runs from the last heartbeat to the deadline, with a notch where the next one is due.
 * @param {Agent} agent @param {string} now
 */
export function gauge(agent, now) {
  const { heartbeatAgeSeconds: age, dueAt, deadlineAt, condition } = agent;
  const span = age + secondsBetween(now, deadlineAt ?? now);
  const awaited = dueAt && deadlineAt && condition !== "idle";
  const next =
    awaited &&
    (agent.heartbeatStatus === "ok"
      ? `due ${relative(dueAt, now)}`
      : `deadline ${relative(deadlineAt, now)}`);
  return h(
    "div.gauge",
    { "data-key": "gauge" },
    h("span", {}, agent.lastHeartbeatAt ? `Heard ${duration(age)} ago` : "Never heard from"),
    h("span.quiet", {}, condition === "running" ? "running now" : next || "not expected"),
    h(
      `svg.bar.${CONDITIONS[condition].tone}`,
      { "aria-hidden": "true" },
      awaited && h("rect", { width: percent(age, span), height: "100%" }),
      awaited &&
        h("rect.notch", {
          x: percent(age + secondsBetween(now, dueAt), span),
          width: "2",
          height: "100%",
        }),
    ),
  );
}

/** @param {Agent} agent */
export function actions({ agentId, alert, mayRespond }) {
  const shown = { "data-as-of": alert?.changedAt ?? "" };
  const causeHasIt = alert?.hold?.by === "acknowledgement" && alert.cause;
  return (
    mayRespond &&
    h(
      "div.actions",
      { "data-key": "actions" },
      alert?.acknowledged
        ? !causeHasIt && button("button", "unacknowledge", agentId, "undo", shown)
        : alert && button("button.primary", "acknowledge", agentId, "seen", shown),
      button("button", "silence", agentId, "silenced"),
    )
  );
}

/** @param {Agent} agent @param {Overview} overview */
export function card(agent, overview) {
  const { alert } = agent;
  const unhandled = alert && !alert.acknowledged && !alert.silenced;
  return h(
    unhandled ? "li.card.unhandled" : "li.card",
    { "data-key": agent.agentId, tabindex: "-1" },
    h(
      "header",
      {},
      h("h3", {}, agentLink(agent.agentId), agent.name && h("bdi.note", {}, agent.name)),
      badges(agent, overview),
    ),
    actions(agent),
    h("div.evidence", {}, ...evidence(agent)),
    h("footer", {}, alert && response(alert, overview), explained(agent, overview)),
  );
}

/** @param {Agent} agent @param {Overview} overview */
export function row(agent, overview) {
  const note = joined(
    agent.name,
    agent.agentId === SELF ? "This server" : capitalised(agent.schedule.words),
    agent.kind !== "always-on" && KINDS[agent.kind],
    agent.instances.length > 0 && plural(agent.instances.length, "instance"),
    agent.version && agent.version + (agent.versionDrift ? " (unexpected)" : ""),
    agent.restartsInWindow > 0 && `restarted ${agent.restartsInWindow}×`,
  );
  return h(
    "li.row",
    { "data-key": agent.agentId },
    h("div.name", {}, agentLink(agent.agentId), h("div.note", {}, note)),
    h("div.badges", {}, ...marks(agent), conditionBadge(agent, overview)),
    gauge(agent, overview.now),
  );
}
