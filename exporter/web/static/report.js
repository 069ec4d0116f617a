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

/** @param {Route} route */
const questionOf = ({ from, to, match }) => JSON.stringify([from, to, match]);

/**
 * The first and the last day that the route asks for.
 * @param {Route} route @param {string} now
 */
function daysOf({ from, to }, now) {
  const last = to || dateOf(now);
  return { from: from || addDays(last, 1 - USUAL_DAYS), to: last };
}

/**
 * The days that the figures are of. The server leaves out what is to come or is no longer kept.
 * @param {Report | undefined} report
 */
const daysIn = (report) =>
  report?.days[0] && { from: report.days[0].date, to: report.days[report.days.length - 1].date };

/**
 * Of the very range that the figures are of, however long they have been on the screen. The server
 * gives 10,000 agents at a time, and the file is to have them all.
 * @param {Report} report @param {string} match
 */
async function exportCsv(report, match) {
  const { from, to, timezone } = report;
  const parts = [];
  /** @type {string | undefined} */
  let query = withQuery("", { from, to, match, timezone, format: "csv" });
  while (query) {
    /** @type {Response} */
    const response = await request("GET", `report${query}`, SLOW);
    const text = await response.text();
    parts.push(parts.length === 0 ? text : text.slice(text.indexOf("\n") + 1));
    query = response.headers.get("Link")?.match(/<(.*)>/)?.[1];
  }
  const url = URL.createObjectURL(new Blob(parts, { type: "text/csv" }));
  const days = daysIn(report);
  const download = `heartwatch-report-${days?.from}-to-${days?.to}.csv`;
  /** @type {HTMLElement} */ (h("a", { href: url, download })).click();
  URL.revokeObjectURL(url);
}

/** @param {string} today @returns {{label: string, from: string, to: string}[]} */
function presetsOn(today) {
  const monthEnd = addDays(`${today.slice(0, 8)}01`, -1);
  return [
    ...PRESETS.map((days) => ({
      label: `${days} days`,
      from: days === USUAL_DAYS ? "" : addDays(today, 1 - days),
      to: "",
    })),
    { label: "Last month", from: `${monthEnd.slice(0, 8)}01`, to: monthEnd },
  ];
}

/** @param {Route} route @param {{from: string, to: string}} days @param {string} today */
function controls(route, days, today) {
  const presets = presetsOn(today).map(({ label, from, to }) =>
    h(
      "button.chip",
      {
        type: "button",
        "data-click": "preset",
        "data-from": from,
        "data-to": to,
        "aria-pressed": String(route.from === from && route.to === to),
      },
      label,
    ),
  );
  /** @param {string} label @param {Record<string, string>} attributes */
  const field = (label, attributes) =>
    h("label.field", {}, h("span.note", {}, label), h("input", attributes));
  return h(
    "form.range",
    { "data-submit": "range" },
    h("div.segments", { role: "group", "aria-label": "Range" }, ...presets),
    field("From", { type: "date", name: "from", value: days.from, max: today }),
    field("To", { type: "date", name: "to", value: days.to }),
    field("Agents", {
      name: "match",
      value: route.match,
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
      ? h("p.quiet", {}, "No job's recent runs take half as long again as its earlier ones.")
      : table(
          ["Job", "Earlier", "Recently"],
          slower.map((one) => [
            link(one.agentId),
            exactDuration(one.earlierDurationSeconds),
            exactDuration(one.recentDurationSeconds),
          ]),
        ),
    totals.slower > slower.length &&
      h("p.note", {}, `The worst ${slower.length} of ${count(totals.slower)}.`),
  );

/** @param {Report | undefined} report @param {string | undefined} refusal */
function whyEmpty(report, refusal) {
  if (refusal) return `This report cannot be made: ${refusal}.`;
  if (!report) return "Loading…";
  return report.days.length > 0 ? "No agent fits." : "There is no history of those days.";
}

/** @type {import("./types.js").Screen} */
export const report = {
  title: () => "Report",
  live: async () => ({ overview: await getService() }),
  async records(route) {
    const { from, to } = daysOf(route, (await getService()).now);
    // The route's `to` is the last day, and the API's is the day after.
    const answer = await getReport({ from, to: addDays(to, 1), match: route.match }).then(
      (report) => ({ report, refusal: "" }),
      when(400, (refusal) => ({ report: undefined, refusal })),
    );
    return { ...answer, reportOf: questionOf(route) };
  },
  recordsLast: () => 300_000,

  handlers: {
    preset(button) {
      const { from = "", to = "" } = button.dataset;
      button.closest("form")?.reset();
      go(hrefWith({ from, to }));
    },
    range: (form) =>
      go(hrefWith(/** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form))))),
    csv: (_button, { report }, { match }) =>
      void (report && exportCsv(report, match).catch(failed("exporting"))),
  },

  draw(view, route) {
    // The figures of another range must not stand under these dates.
    const { report, refusal } = view.reportOf === questionOf(route) ? view : /** @type {typeof view} */ ({});
    const { now } = view.overview;
    const asked = daysOf(route, now);
    const days = daysIn(report);
    const cut = days && days.from > asked.from ? ` History is kept from ${dateInWords(days.from)}.` : "";
    return [
      h(
        "header.title",
        {},
        h(
          "div",
          {},
          h("h1", { tabindex: "-1" }, "Report"),
          h("p.quiet", {}, report && `Days are in ${report.timezone}.${cut}`),
        ),
        days && h("button.small", { "data-click": "csv" }, icon("download"), "Export CSV"),
      ),
      controls(route, days ?? asked, dateOf(now)),
      report?.totals.agents
        ? h(
            "div.stack",
            {},
            tiles(report.totals),
            daysPanel(report),
            slowerPanel(report),
            agentsPanel(report),
          )
        : h("p.panel.quiet", { role: "status" }, whyEmpty(report, refusal)),
    ];
  },
};
