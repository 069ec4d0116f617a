// A job's runs: plotted, and listed with their output.

import { agentPath, explain, get } from "./api.js";
import { plot } from "./charts.js";
import { h } from "./dom.js";
import { exactDuration, number, shortClock } from "./format.js";
import { outputBox } from "./output.js";
import { entries, icon, joined, panel } from "./parts.js";
import { hrefWith } from "./route.js";

/** @typedef {import("./types.js").Run} Run */

const PLOTTED = 50;
const RETRY_MS = 2000;

/** @type {Record<Run["outcome"], import("./parts.js").Look & {mark?: string}>} */
const OUTCOMES = {
  succeeded: { label: "Succeeded", icon: "up", tone: "good" },
  running: { label: "Running", icon: "running", tone: "info" },
  failed: { label: "Failed", icon: "down", tone: "bad", mark: "×" },
  lost: { label: "Never finished", icon: "down", tone: "bad", mark: "×" },
  missed: { label: "Missed", icon: "late", tone: "warn", mark: "○" },
};

/**
 * The outputs that have been unfolded, by `keyOf`.
 * @type {Map<string, {text?: string, failure?: string, retry?: number}>}
 */
const outputs = new Map();

/**
 * An id that is purged and comes back numbers its runs afresh, and a late log adds to an output.
 * @param {string} agent @param {Run} run
 */
const keyOf = (agent, run) => `${agent}/${run.id}/${run.endedAt}/${run.outputBytes}`;

/** @param {Run} run @param {string} now */
const timeOf = (run, now) => shortClock(run.startedAt ?? run.endedAt ?? run.slot ?? now, now);

/**
 * Tries again for as long as the output is unfolded.
 * @param {HTMLElement} details @param {string} agent @returns {Promise<unknown> | undefined}
 */
function fetchOutput(details, agent) {
  const { key = "", run } = details.dataset;
  const { text, retry } = outputs.get(key) ?? {};
  clearTimeout(retry);
  if (text !== undefined || !details.isConnected || !details.hasAttribute("open")) return;
  return get(`${agentPath(agent)}/runs/${run}/output`).then(
    ({ output }) => outputs.set(key, { text: output ?? "" }),
    (error) => {
      const retry = setTimeout(fetchOutput, RETRY_MS, details, agent);
      outputs.set(key, { failure: explain(error), retry });
    },
  );
}

/** @type {import("./types.js").Handlers} */
export const RUN_HANDLERS = {
  output: (details, _view, { agent }) => fetchOutput(details, agent),
};

/** @param {string} key */
function outputOf(key) {
  const { text, failure } = outputs.get(key) ?? {};
  if (text !== undefined) return outputBox(text);
  const words = failure ? `The output cannot be read: ${failure}. Trying again…` : "Loading…";
  return h("p.quiet", { role: "status" }, words);
}

/** @param {Run[]} runs Newest first. @param {string} now */
function plots(runs, now) {
  const ended = runs
    .filter(({ outcome }) => outcome !== "running")
    .slice(0, PLOTTED)
    .reverse();
  if (ended.length < 2) return [];
  const ends = [timeOf(ended[0], now), timeOf(ended[ended.length - 1], now)];
  /** @param {string} title @param {(run: Run) => number | null} valueOf @param {typeof number} format @param {boolean} line */
  const chart = (title, valueOf, format, line) => {
    const points = ended.map((run) => {
      const value = valueOf(run);
      const { label, tone, mark } = OUTCOMES[run.outcome];
      const hint = `${timeOf(run, now)}: ${label}${value === null ? "" : `, ${format(value)}`}`;
      return { value, tone, mark, hint };
    });
    return (
      points.some(({ value }) => value !== null) && plot({ title, points, format, ends, line })
    );
  };
  const names = [...new Set(ended.flatMap(({ values }) => Object.keys(values)))].sort();
  const charts = [
    chart("Duration", (run) => run.durationSeconds, exactDuration, false),
    ...names.map((name) =>
      chart(name, ({ values }) => new Map(Object.entries(values)).get(name) ?? null, number, true),
    ),
  ];
  // A job that reports only its finish has no durations, and its outcomes still deserve a look.
  if (!charts[0])
    charts[0] = chart(
      "Outcome",
      () => 1,
      () => "",
      false,
    );
  return [
    h("div.plots", {}, ...charts),
    h("p.legend.note", {}, h("b.bad", {}, "×"), " failed ", h("b.warn", {}, "○"), " missed"),
  ];
}

/** @param {string} agent @param {Run} run @param {string} now */
function runItem(agent, run, now) {
  const look = OUTCOMES[run.outcome];
  const key = keyOf(agent, run);
  const note = joined(
    run.exitCode !== null && `exit code ${run.exitCode}`,
    run.instance && `on ${run.instance}`,
    run.brokenRule,
    run.message,
    ...Object.entries(run.values).map(([name, value]) => `${name} ${number(value)}`),
  );
  /** @param {string} tag @param {string} unfold */
  const line = (tag, unfold) =>
    h(
      `${tag}.line`,
      {},
      icon(look.icon, look.tone),
      h("div", {}, `${look.label} `, h("time.quiet", {}, timeOf(run, now))),
      h("span.took", {}, run.durationSeconds !== null && exactDuration(run.durationSeconds)),
      h("div.note", {}, note),
      h("span.unfold", {}, unfold),
    );
  if (run.outputBytes === 0) return h("li.run", { "data-key": key }, line("div", ""));
  return h(
    "li.run",
    { "data-key": key },
    h(
      "details",
      { "data-toggle": "output", "data-key": key, "data-run": String(run.id) },
      line("summary", "Output"),
      outputOf(key),
    ),
  );
}

/** @param {import("./types.js").View} view @param {import("./route.js").Route} route */
export function runsPanel({ runs: page, overview: { now } }, { agent, before }) {
  const items = page?.runs.map((run) => runItem(agent, run, now));
  return panel(
    "Runs",
    ...plots(page?.runs ?? [], now),
    entries(items, "None yet."),
    h(
      "div.actions",
      {},
      before && h("a", { href: hrefWith({ before: "" }) }, "Newest runs"),
      Boolean(page?.next) &&
        h("a", { href: hrefWith({ before: String(page?.next) }) }, "Earlier runs"),
    ),
  );
}
