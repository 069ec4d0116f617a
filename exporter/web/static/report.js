// How the fleet has done over a range of days.

import { SLOW, getReport, getService, request, when, withQuery } from "./api.js";
import { dayInWords, dayStrip, endsOf, plot } from "./charts.js";
import { failed } from "./dialog.js";
import { h } from "./dom.js";
import {
  addDays,
  count,
  dateInWords,
  dateOf,
  duration,
  exactDuration,
  plural,
  uptime,
} from "./format.js";
import { VERBATIM, icon, panel } from "./parts.js";
import { go, href, hrefWith } from "./route.js";

/** @typedef {import("./route.js").Route} Route */
/** @typedef {import("./types.js").Report} Report */
/** @typedef {import("./dom.js").Child} Child */

const USUAL_DAYS = 30;
const PRESETS = [7, USUAL_DAYS, 90];

/**
 * The route's `to` is the last day, and the API's is the day after.
 * @param {Route} route
 */
const queryOf = ({ from, to, match }) => ({
  from,
  to: to && addDays(to, 1),
  match,
});

/**
 * The server gives 10,000 agents at a time, and the file is to have them all.
 * @param {Route} route @param {string} timezone
 */
async function exportCsv(route, timezone) {
  const parts = [];
  /** @type {string | undefined} */
  let query = withQuery("", { ...queryOf(route), timezone, format: "csv" });
  while (query) {
    /** @type {Response} */
    const response = await request("GET", `report${query}`, SLOW);
    const text = await response.text();
    parts.push(parts.length === 0 ? text : text.slice(text.indexOf("\n") + 1));
    query = response.headers.get("Link")?.match(/<(.*)>/)?.[1];
  }
  const url = URL.createObjectURL(new Blob(parts, { type: "text/csv" }));
  /** @type {HTMLElement} */ (h("a", { href: url, download: "heartwatch-report.csv" })).click();
  URL.revokeObjectURL(url);
}

/** @param {Route} route @param {string} now */
function controls({ from, to, match }, now) {
  const today = dateOf(now);
  const presets = PRESETS.map((days) => {
    const value = days === USUAL_DAYS ? "" : addDays(today, 1 - days);
    const pressed = String(from === value && !to);
    return h(
      "button.chip",
      { type: "button", "data-click": "preset", value, "aria-pressed": pressed },
      `${days} days`,
    );
  });
  /** @param {string} label @param {Record<string, string>} attributes */
  const field = (label, attributes) =>
    h("label.field", {}, h("span.note", {}, label), h("input", attributes));
  return h(
    "form.range",
    { "data-submit": "range" },
    h("div.segments", { role: "group", "aria-label": "Range" }, ...presets),
    field("From", {
      type: "date",
      name: "from",
      value: from || addDays(to || today, -USUAL_DAYS),
      max: today,
    }),
    field("To", { type: "date", name: "to", value: to || today }),
    field("Agents", {
      name: "match",
      value: match,
      placeholder: "An id, or backup-*",
      ...VERBATIM,
    }),
    h("button", {}, "Show"),
  );
}

/** @param {number | null} seconds */
const mean = (seconds) => (seconds === null ? "–" : duration(seconds));

/** @param {Report["totals"]} totals */
const tiles = (totals) =>
  h(
    "dl.tiles",
    {},
    ...[
      ["Uptime", uptime(totals.uptime), `of ${plural(totals.agents, "agent")}`],
      ["Incidents", count(totals.incidents), "in the range"],
      ["Time to acknowledge", mean(totals.timeToAcknowledgeSeconds), "on average"],
      ["Time to recover", mean(totals.timeToRecoverSeconds), "on average"],
      [
        "Runs",
        count(totals.runs),
        `${count(totals.failedRuns)} failed, ${count(totals.missedRuns)} missed`,
      ],
    ].map(([name, value, note]) =>
      h("div.panel", {}, h("dt.note", {}, name), h("dd.figure", {}, value), h("dd.note", {}, note)),
    ),
  );

/** @param {string[]} headings @param {Child[][]} rows The first cell names the row. */
const table = (headings, rows) =>
  h(
    "table",
    {},
    h("thead", {}, h("tr", {}, ...headings.map((name) => h("th", { scope: "col" }, name)))),
    h(
      "tbody",
      {},
      ...rows.map(([first, ...cells]) =>
        h(
          "tr",
          {},
          h("th", { scope: "row" }, first),
          ...cells.map((cell, i) => h("td", { "data-heading": headings[i + 1] }, cell)),
        ),
      ),
    ),
  );

/** @param {string} agent */
const link = (agent) => h("a.id", { href: href({ agent }) }, agent);

/** @param {Report} report */
function daysPanel({ days }) {
  const points = days.map((day) => ({ value: day.incidents, tone: "bad", hint: dayInWords(day) }));
  const rows = [...days]
    .reverse()
    .map((day) => [
      dateInWords(day.date),
      uptime(day.uptime),
      duration(day.downSeconds),
      count(day.incidents),
    ]);
  return panel(
    "Uptime by day",
    dayStrip(days),
    days.some((day) => day.incidents > 0) &&
      plot({ title: "Incidents that began", points, format: count, ends: endsOf(days) }),
    h(
      "details",
      {},
      h("summary", {}, "As a table"),
      table(["Day", "Uptime", "Down", "Incidents"], rows),
    ),
  );
}

/** @param {Report} report */
const agentsPanel = ({ agents, totals }) =>
  panel(
    "Lowest uptime",
    table(
      ["Agent", "By day", "Uptime", "Incidents", "To acknowledge", "To recover"],
      agents.map((one) => [
        link(one.agentId),
        dayStrip(one.days, false),
        uptime(one.uptime),
        count(one.incidents),
        mean(one.timeToAcknowledgeSeconds),
        mean(one.timeToRecoverSeconds),
      ]),
    ),
    totals.agents > agents.length && h("p.note", {}, `The CSV has all ${count(totals.agents)}.`),
  );

/** @param {Report} report */
const slowerPanel = ({ slower, totals }) =>
  panel(
    "Jobs that have got slower",
    slower.length === 0
      ? h("p.quiet", {}, "No job's last run took half as long again as usual.")
      : table(
          ["Job", "Usually", "Last run"],
          slower.map((one) => [
            link(one.agentId),
            exactDuration(one.usualDurationSeconds),
            exactDuration(one.latestDurationSeconds),
          ]),
        ),
    totals.slower > slower.length &&
      h("p.note", {}, `The worst ${slower.length} of ${count(totals.slower)}.`),
  );

/** @type {import("./types.js").Screen} */
export const report = {
  title: () => "Report",
  live: async () => ({ overview: await getService() }),
  records: (route) =>
    getReport(queryOf(route)).then(
      (report) => ({ report, refusal: "" }),
      when(400, (refusal) => ({ report: undefined, refusal })),
    ),
  recordsLast: () => 300_000,

  handlers: {
    preset: ({ value }) => go(hrefWith({ from: value, to: "" })),
    range: (form) =>
      go(hrefWith(/** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form))))),
    csv: ({ value }, _view, route) => void exportCsv(route, value).catch(failed("exporting")),
  },

  draw({ report, refusal, overview }, route) {
    const missing = refusal
      ? `This report cannot be made: ${refusal}.`
      : report
        ? "No agent fits."
        : "Loading…";
    return [
      h(
        "header.title",
        {},
        h(
          "div",
          {},
          h("h1", { tabindex: "-1" }, "Report"),
          h("p.quiet", {}, report && `Days are in ${report.timezone}.`),
        ),
        report &&
          h(
            "button.small",
            { "data-click": "csv", value: report.timezone },
            icon("download"),
            "Export CSV",
          ),
      ),
      controls(route, overview.now),
      report?.totals.agents
        ? h(
            "div.stack",
            {},
            tiles(report.totals),
            daysPanel(report),
            slowerPanel(report),
            agentsPanel(report),
          )
        : h("p.panel.quiet", { role: "status" }, missing),
    ];
  },
};
