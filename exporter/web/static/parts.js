// Small pieces that every view uses.

import { h } from "./dom.js";
import { capitalised, clock, relative } from "./format.js";
import { hrefWith } from "./route.js";

/** @typedef {import("./dom.js").Child} Child */

/** @typedef {{label: string, icon: keyof ICONS, tone: "bad" | "warn" | "good" | "info" | "quiet"}} Look */

const UNFOLDED = 8;
const RING = "M10 2.5a7.5 7.5 0 1 0 0 15 7.5 7.5 0 0 0 0-15z";

// Each state has a shape of its own, so that none rests on colour.
const ICONS = {
  down: "M6.9 2.5h6.2l4.4 4.4v6.2l-4.4 4.4H6.9l-4.4-4.4V6.9zM7.6 7.6l4.8 4.8m0-4.8-4.8 4.8",
  warning: "M10 3l8 13.5H2zM10 8.3v3.4m0 2.3v.1",
  up: `${RING}M6.8 10.2l2.2 2.3 4.2-4.7`,
  late: `${RING}M10 6v4.2l2.6 1.6`,
  running: `${RING}M8.4 7.2v5.6l4.4-2.8z`,
  idle: "M16.5 12A7 7 0 0 1 8 3.5 7 7 0 1 0 16.5 12z",
  paused: `${RING}M8.3 7.3v5.4m3.4-5.4v5.4`,
  seen: "M2 10s2.8-5.5 8-5.5S18 10 18 10s-2.8 5.5-8 5.5S2 10 2 10zm8-2a2 2 0 1 0 0 4 2 2 0 0 0 0-4z",
  silenced: "M3 7.5h3L10 4v12l-4-3.5H3zm10.5.5 4 4m0-4-4 4",
  pulse: "M2 10.5h3.5L8 4l4 12 2.5-5.5H18",
  stop: "M5 5h10v10H5z",
  back: "M12 4.5 6.5 10l5.5 5.5",
  undo: "M7 4 3.5 7.5 7 11M3.5 7.5H12a4.25 4.25 0 0 1 0 8.5H8",
  open: "M5.5 8l4.5 4.5L14.5 8",
  archive: "M3 4h14v3.5H3zm1.2 3.5V16h11.6V7.5M8.2 11h3.6",
  edit: "M3.5 16.5l.8-3.6 9.2-9.2 2.8 2.8-9.2 9.2zM11.6 5.6l2.8 2.8",
  add: "M10 4v12M4 10h12",
  copy: "M7.5 7.5h9v9h-9zm-2 5h-2v-9h9v2",
  download: "M10 3.5v9m-3.8-3.6L10 12.7l3.8-3.8M4 16.5h12",
  search: "M9 3.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11zM13 13l4 4",
};

/** For an input that takes ids and expressions, which no phone should correct. */
export const VERBATIM = { autocomplete: "off", autocapitalize: "none", spellcheck: "false" };

/** @param {keyof ICONS} name @param {string} tone */
export const icon = (name, tone = "plain") =>
  h(
    `svg.icon.${tone}`,
    { viewBox: "0 0 20 20", "aria-hidden": "true" },
    h("path", { d: ICONS[name] }),
  );

/** @param {Look} look */
export const badge = (look) => h(`span.badge.${look.tone}`, {}, icon(look.icon), look.label);

/**
 * Someone else's text, whose direction cannot turn the words around it.
 * @param {Child} text
 */
export const said = (text) => h("bdi", {}, text);

/** @param {string} text */
export const code = (text) => h("code", {}, text);

/**
 * One of the server's sentences, in which backticks mark names.
 * @param {string} text
 */
export const sentence = (text) =>
  text.split("`").map((part, index) => (index % 2 === 1 ? code(part) : part));

/** @param {string[]} texts */
export const sentences = (texts) =>
  h("ul.sentences", {}, ...texts.map((text) => h("li", {}, ...sentence(text))));

/** @param {string} id */
export const agentLink = (id) =>
  h("a.id", { href: hrefWith({ agent: id, view: "", before: "", at: "" }), "data-agent": id }, id);

/**
 * One that does `action` to an agent.
 * @param {string} selector @param {string} action @param {string} id @param {keyof ICONS} shape
 * @param {Record<string, string>} more Attributes.
 */
export const button = (selector, action, id, shape, more = {}) =>
  h(
    selector,
    {
      "data-key": action,
      "data-click": action,
      value: id,
      "aria-label": `${capitalised(action)} ${id}`,
      ...more,
    },
    icon(shape),
    h("span", {}, capitalised(action)),
  );

/** @param {Record<string, string | boolean>} attributes @param {string[][]} choices @param {string} chosen */
export const select = (attributes, choices, chosen) =>
  h(
    "div.select",
    {},
    h(
      "select",
      attributes,
      ...choices.map(([value, label]) => h("option", { value, selected: value === chosen }, label)),
    ),
    icon("open"),
  );

/**
 * Those that have a value.
 * @param {Record<string, Child>} values
 */
export const facts = (values) =>
  h(
    "dl.facts",
    {},
    ...Object.entries(values).map(
      ([name, value]) =>
        value && h("div", { "data-key": name }, h("dt", {}, name), h("dd", {}, value)),
    ),
  );

/** @param {string} time @param {string} now */
export const ago = (time, now) =>
  h("time", { datetime: time, title: clock(time, now) }, relative(time, now));

/**
 * Both by the clock and from now.
 * @param {string} time
 * @param {string} now
 */
export const moment = (time, now) =>
  h(
    "time.moment",
    { datetime: time },
    clock(time, now),
    " ",
    h("span.quiet", {}, relative(time, now)),
  );

/** @param {string} title @param {Child[]} children */
export const panel = (title, ...children) =>
  h(
    "section.panel",
    { "data-key": title, "aria-label": title, tabindex: "-1" },
    h("h2", {}, title),
    ...children,
  );

/** @param {Element[] | undefined} items Undefined until loaded. @param {string} whenEmpty */
export function entries(items, whenEmpty, unfolded = UNFOLDED) {
  if (!items?.length) return h("p.quiet", {}, items ? whenEmpty : "Loading…");
  const folded = items.slice(unfolded);
  return h(
    "div",
    { "data-key": "entries" },
    h("ul.entries", {}, ...items.slice(0, unfolded)),
    folded.length > 0 &&
      h("details", {}, h("summary", {}, `${folded.length} more`), h("ul.entries", {}, ...folded)),
  );
}

/**
 * One item of `entries`.
 * @param {string | number} key
 * @param {Pick<Look, "icon" | "tone">} look
 * @param {{title: Child, note?: Child, aside?: Child}} content
 */
export const entry = (key, look, { title, note, aside }) =>
  h(
    "li",
    { "data-key": String(key) },
    icon(look.icon, look.tone),
    h("div", {}, h("div", {}, title), note && h("div.note", {}, note)),
    aside,
  );

/** @param {Child[]} parts */
export function joined(...parts) {
  const nodes = parts.filter(Boolean).flatMap((part) => [" · ", said(part)]);
  return nodes.length > 0 && h("span", {}, ...nodes.slice(1));
}

/** @param {string} text @param {string} what */
export const copyable = (text, what) =>
  h(
    "div.copyable",
    { "data-key": what },
    h("pre", { tabindex: "0" }, text),
    h(
      "button.small",
      { "data-click": "copy", "aria-label": `Copy the ${what}` },
      icon("copy"),
      "Copy",
    ),
  );
