// The controls that narrow the lists. Each one's `name` is the part of the route that it sets.

import { h } from "./dom.js";
import { KINDS, SHOWS, count } from "./format.js";
import { VERBATIM, icon, select } from "./parts.js";
import { FIRST_PAGE, NO_FILTERS, go, hrefWith } from "./route.js";

/** @typedef {import("./route.js").Route} Route */
/** @typedef {import("./types.js").Overview} Overview */

/** The URL that typing last led to. More typing replaces it, so Back undoes a search whole. */
let typed = "#";

/** @param {Record<string, string>} changes */
const filtered = (changes) => hrefWith({ ...FIRST_PAGE, ...changes });

/** @type {import("./types.js").Handlers} */
export const FILTERS = {
  chip: ({ name, value, ariaPressed }) =>
    go(filtered({ show: "", reason: "", [name]: ariaPressed === "true" ? "" : value })),
  choose: ({ name, value }) => go(filtered({ [name]: value })),
  search({ value }) {
    const replaces = typed === location.hash;
    go(filtered({ q: value }), replaces);
    typed = value ? location.hash : "#";
  },
  endSearch: () => void (typed = "#"),
  clear: () => go(filtered(NO_FILTERS)),
};

/**
 * @param {"show" | "reason"} name @param {string} value @param {string} label
 * @param {number | null} number @param {Route} route
 */
const chip = (name, value, label, number, route) =>
  h(
    "button.chip",
    {
      "data-key": value,
      "data-click": "chip",
      name,
      value,
      "aria-pressed": String(route[name] === value && (name === "reason" || !route.reason)),
    },
    label,
    number !== null && " ",
    number !== null && h("b", {}, count(number)),
  );

/** @param {import("./types.js").View} view @param {Route} route */
export function reasonChips({ overview: { reasons, counts }, silences }, route) {
  const chips = Object.entries(reasons)
    .filter(([reason, { count }]) => count > 0 || reason === route.reason)
    .map(([reason, { title, count }]) => chip("reason", reason, title, count, route));
  if (counts.unhandled < counts.down || route.show === "unhandled") {
    chips.unshift(chip("show", "unhandled", "Unhandled", counts.unhandled, route));
  }
  // In a storm, their panel is below all the cards.
  if (silences?.length || route.show === "silences") {
    chips.unshift(chip("show", "silences", "Silences", silences?.length ?? 0, route));
  }
  return chips.length > 0 && h("div.chips", { role: "group", "aria-label": "Reason" }, ...chips);
}

/** @param {Overview} overview @param {Route} route */
export function toolbar({ counts, tenants, tenant }, route) {
  /** @param {"kind" | "tenant"} name @param {string[][]} choices */
  const menu = (name, choices) =>
    select(
      { name, "aria-label": name, "data-change": "choose" },
      [["", `Any ${name}`], ...choices],
      route[name],
    );
  const segments = Object.entries(SHOWS)
    .filter(([show]) => !["idle", "paused"].includes(show) || counts[show] || show === route.show)
    .map(([show, label]) => chip("show", show, label, counts[show], route));
  return h(
    "div.toolbar",
    { "data-key": "toolbar", role: "search" },
    h(
      "label.search",
      {},
      icon("search"),
      h("input", {
        id: "search",
        type: "search",
        value: route.q,
        maxlength: "200",
        placeholder: "Search",
        "aria-label": "Search by id, glob, name, tag, label, reason or tenant",
        "aria-keyshortcuts": "/",
        "data-input": "search",
        "data-change": "endSearch",
        ...VERBATIM,
      }),
    ),
    menu("kind", Object.entries(KINDS)),
    !tenant &&
      tenants.length > 0 &&
      menu(
        "tenant",
        tenants.map((name) => [name, name]),
      ),
    h(
      "div.segments",
      { role: "group", "aria-label": "State" },
      chip("show", "", "All", counts.all, route),
      ...segments,
      chip("show", "archived", "Archived", null, route),
    ),
  );
}
