// The panels of an agent's view that say how it is now: its schedule, settings and instances.

import { h } from "./dom.js";
import { KINDS, ZONE, capitalised, count, duration, number, plural } from "./format.js";
import {
  agentLink,
  ago,
  code,
  entries,
  entry,
  facts,
  joined,
  moment,
  panel,
  said,
} from "./parts.js";

/** @typedef {import("./types.js").Agent} Agent */

/** @param {Agent} agent @param {string} now @param {boolean} isAdmin */
export function schedulePanel(agent, now, isAdmin) {
  const { words, expression, timezone, nextRunAt, graceSeconds } = agent.schedule;
  const { learned, explanation, drift, learnedSettings } = agent.schedule;
  const mayKeep = learnedSettings && isAdmin && agent.mayControl && agent.declaredBy !== "file";
  const expected = agent.state !== "idle" && agent.state !== "paused";
  return panel(
    "Schedule",
    h("p.words", {}, capitalised(words), timezone && h("span.quiet", {}, ` (${timezone})`)),
    explanation && h("p.note", { "data-key": "learned" }, `Learned from its runs. ${explanation}`),
    drift && h("p.warning.warn", { "data-key": "drift" }, said(drift)),
    facts({
      Expression: expression && code(expression),
      "Next run": (expression || learned) && (nextRunAt ? moment(nextRunAt, now) : "None"),
      Due: expected && agent.dueAt !== nextRunAt && agent.dueAt && moment(agent.dueAt, now),
      Grace: duration(graceSeconds),
      Deadline: expected && agent.deadlineAt && moment(agent.deadlineAt, now),
      "Snoozed until": agent.snoozedUntil && moment(agent.snoozedUntil, now),
      Paused:
        agent.pausedAt &&
        (agent.manualResume ? "Until someone resumes it" : "Until it next reports"),
    }),
    timezone && timezone !== ZONE && h("p.note", {}, `These times are in your own zone, ${ZONE}.`),
    mayKeep &&
      h(
        "div.actions",
        { "data-key": "keep" },
        h(
          "button",
          { "data-click": "keepLearned", value: agent.agentId },
          learned ? "Keep this schedule" : "Use the schedule that fits",
        ),
      ),
  );
}

/** @param {Agent} agent */
const exitCode = ({ lastExitCode }) => Boolean(lastExitCode) && `exit code ${lastExitCode}`;

/** @param {Agent} agent @param {string} now */
export const detailsPanel = (agent, now) =>
  panel(
    "Details",
    facts({
      "Last heartbeat": agent.lastHeartbeatAt ? moment(agent.lastHeartbeatAt, now) : "Never",
      "Last success": agent.lastSuccessAt && moment(agent.lastSuccessAt, now),
      "Last run": agent.failedRuns > 0 && joined("Failed", exitCode(agent)),
      // `healthy` is also what stands when it has said nothing, as after a failed run or a pause.
      "It reports": joined(
        agent.reportedStatus !== "healthy" && capitalised(agent.reportedStatus ?? ""),
        agent.busy && "Busy",
      ),
      "Failures in a row":
        Boolean(agent.consecutiveFailures) && count(agent.consecutiveFailures ?? 0),
      "Failed runs in a row": agent.failedRuns > 0 && count(agent.failedRuns),
      Values: joined(
        ...Object.entries(agent.values).map(([name, value]) => `${name} ${number(value)}`),
      ),
      Version: joined(agent.version, agent.versionDrift && "not the expected one"),
      Kind: agent.job && agent.kind === "always-on" ? "Job" : KINDS[agent.kind],
      "Depends on": joined(...agent.dependsOn.map(agentLink)),
      "Behind it": agent.dependents > 0 && plural(agent.dependents, "agent"),
      Tenants: joined(...agent.tenants),
    }),
  );

/** @param {Agent} agent @param {string} now */
export const startsPanel = ({ recentStartsAt, restartsInWindow }, now) =>
  recentStartsAt.length > 0 &&
  panel(
    "Recent starts",
    h("p.note", {}, `${plural(restartsInWindow, "restart")} in the crashloop window`),
    h("ul.starts", {}, ...[...recentStartsAt].reverse().map((at) => h("li", {}, moment(at, now)))),
  );

/** @param {import("./types.js").Instance} instance @returns {import("./parts.js").Look} */
function instanceLook({ reportedStatus, late }) {
  if (reportedStatus === "failed") return { label: "Failed", icon: "down", tone: "bad" };
  if (late) return { label: "Late", icon: "late", tone: "warn" };
  if (reportedStatus === "degraded") return { label: "Degraded", icon: "warning", tone: "warn" };
  return { label: "On time", icon: "up", tone: "good" };
}

/** @param {Agent} agent @param {string} now */
export function instancesPanel({ instances, minInstances }, now) {
  const well = (/** @type {import("./types.js").Instance} */ one) =>
    Number(instanceLook(one).tone === "good");
  const items = [...instances]
    .sort((a, b) => well(a) - well(b))
    .map((one) =>
      entry(one.instance, instanceLook(one), {
        title: code(one.instance),
        note: joined(
          instanceLook(one).label,
          one.version,
          one.restartsInWindow > 0 && `restarted ${one.restartsInWindow}×`,
          Boolean(one.consecutiveFailures) &&
            `${plural(one.consecutiveFailures ?? 0, "failure")} in a row`,
          one.message,
        ),
        aside: ago(one.lastHeartbeatAt, now),
      }),
    );
  return (
    items.length > 0 &&
    panel(
      "Instances",
      h("p.note", {}, `${count(items.length)} known, ${count(minInstances)} needed`),
      entries(items, ""),
    )
  );
}

const DECLARERS = {
  file: "The configuration file declares it, so it can only be changed there.",
  api: "It is declared through the API or this page.",
  self: "It declares its own schedule when it reports.",
  none: "It registered itself, and nothing declares it.",
};

/**
 * Grouped by where each comes from.
 * @param {Agent} agent
 */
export function settingsPanel({ settings, declaredBy, declarationProblem }) {
  const all = Object.entries(settings);
  /** @param {string} origin */
  const list = (origin) =>
    h(
      "dl.settings",
      {},
      ...all
        .filter(([, one]) => one.origin === origin)
        .map(([key, { value }]) =>
          h("div", { "data-key": key }, h("dt", {}, code(key)), h("dd", {}, said(value))),
        ),
    );
  const origins = new Set(all.map(([, { origin }]) => origin));
  origins.delete("built-in");
  return panel(
    "Settings",
    h("p.note", {}, DECLARERS[declaredBy ?? "none"]),
    declarationProblem && h("p.warning.warn", {}, `Part of it is left out: ${declarationProblem}.`),
    ...[...origins].flatMap((origin) => [
      h("h3.origin", {}, "From ", said(/^api$/i.test(origin) ? "its declaration" : origin)),
      list(origin),
    ]),
    h("details", {}, h("summary", {}, "Built-in values"), list("built-in")),
  );
}
