// Plots. Coordinates are percentages, so they fit any width and their marks keep their shape.

import { h } from "./dom.js";
import { dateInWords, duration, percent, plural, uptime } from "./format.js";

/** @typedef {import("./types.js").Day} Day */

/**
 * One place on the x axis. A `mark` stands above it, so that no outcome rests on colour.
 * @typedef {{value: number | null, tone: string, mark?: string, hint: string}} Point
 */

/**
 * Bars from zero, or with `line` joined dots over the range of the values.
 * @param {{title: string, points: Point[], format: (value: number) => string, ends: string[], line?: boolean}} chart
 */
export function plot({ title, points, format, ends, line = false }) {
  const values = points.flatMap(({ value }) => value ?? []);
  const high = Math.max(...values, line ? -Infinity : 0);
  const low = line ? Math.min(...values) : 0;
  /** @param {number} index */
  const x = (index) => percent(index, points.length);
  /** @param {number} value */
  const y = (value) => (high > low ? percent(high - value, high - low) : line ? "50%" : "100%");

  const dots = points.flatMap(({ value }, i) =>
    value === null ? [] : { x: x(i + 0.5), y: y(value) },
  );
  const segments = dots
    .slice(1)
    .map((to, i) => h("line.trend", { x1: dots[i].x, y1: dots[i].y, x2: to.x, y2: to.y }));
  const columns = points.map(({ value, tone, mark, hint }, i) =>
    h(
      `g.${tone}`,
      {},
      h("title", {}, hint),
      h(mark ? "rect.column.marked" : "rect.column", {
        x: x(i + 0.12),
        width: x(0.76),
        height: "100%",
      }),
      value !== null &&
        (line
          ? h("circle", { cx: x(i + 0.5), cy: y(value), r: "2.5" })
          : h("rect.value", {
              x: x(i + 0.12),
              y: y(value),
              width: x(0.76),
              height: high > 0 ? percent(value, high) : "0",
            })),
      mark && h("text", { x: x(i + 0.5), y: "-4" }, mark),
    ),
  );
  const range = !line
    ? format(high) && `up to ${format(high)}`
    : high > low
      ? `${format(low)} to ${format(high)}`
      : format(high);
  return h(
    "figure.plot",
    { "data-key": title },
    h("figcaption", {}, h("bdi", {}, title), " ", h("span.note", {}, range)),
    h("svg", { "aria-hidden": "true" }, ...columns, ...(line ? segments : [])),
    axis(ends),
  );
}

/** @param {string[]} ends */
const axis = (ends) =>
  h("div.axis", { "aria-hidden": "true" }, ...ends.map((end) => h("span", {}, end)));

/** @param {Day[]} days */
export const endsOf = (days) =>
  [days[0], days[days.length - 1]].map((day) => (day ? dateInWords(day.date) : ""));

/** @param {Day} day */
export const dayInWords = ({ date, uptime: part, downSeconds, incidents }) =>
  [
    `${dateInWords(date)}: ${part === null ? "not watched" : `${uptime(part)} up`}`,
    downSeconds > 0 && `${duration(downSeconds)} down`,
    incidents > 0 && plural(incidents, "incident"),
  ]
    .filter(Boolean)
    .join(", ");

/** @param {number | null} part */
export const toneOfUptime = (part) =>
  part === null ? "none" : part === 1 ? "good" : part >= 0.99 ? "warn" : "bad";

/**
 * A bar for each day. A worse day is also a shorter bar.
 * @param {Day[]} days
 */
export function dayStrip(days, withAxis = true) {
  const bad = days.filter((day) => day.downSeconds > 0).length;
  return h(
    "div.strip",
    { "data-key": "strip" },
    h(
      "div.days",
      {
        role: "img",
        "aria-label": `Uptime by day: down on ${bad} of ${plural(days.length, "day")}`,
      },
      ...days.map((day) => h(`span.${toneOfUptime(day.uptime)}`, { title: dayInWords(day) })),
    ),
    withAxis && axis(endsOf(days)),
  );
}
