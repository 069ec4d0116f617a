// The open view and its filters live in the URL's fragment, so it can be shared or reloaded.

import { KINDS, SHOWS } from "./format.js";

/** @typedef {ReturnType<typeof readRoute>} Route */

export const NO_FILTERS = { q: "", show: "", kind: "", reason: "", tenant: "", cause: "" };
export const FIRST_PAGE = { older: "", after: "" };

export function readRoute() {
  const fragment = new URLSearchParams(location.hash.slice(1));
  /** @param {string} name */
  const text = (name) => fragment.get(name) ?? "";
  /** @param {string} name @param {string[]} choices */
  const oneOf = (name, choices) => (choices.includes(text(name)) ? text(name) : "");
  /** @param {string} name */
  const number = (name) => (/^[1-9]\d{0,14}$/.test(text(name)) ? text(name) : "");
  return {
    view: oneOf("view", ["report", "on-call", "new", "edit", "explain", "audit"]),
    agent: text("agent"),
    at: text("at"),
    before: number("before"),
    q: text("q"),
    show: oneOf("show", [...Object.keys(SHOWS), "unhandled", "archived", "silences"]),
    kind: oneOf("kind", Object.keys(KINDS)),
    reason: text("reason"),
    tenant: text("tenant"),
    cause: text("cause"),
    limit: number("limit"),
    older: number("older"),
    after: text("after"),
    from: text("from"),
    to: text("to"),
    match: text("match"),
  };
}

/** @param {Route} route @returns {typeof NO_FILTERS} */
export const filtersOf = ({ q, show, kind, reason, tenant, cause }) => ({
  q,
  show,
  kind,
  reason,
  tenant,
  cause,
});

/** @param {Route} route */
export const isFiltered = (route) => Object.values(filtersOf(route)).some(Boolean);

/**
 * A fragment with these values. An empty one is left out.
 * @param {Record<string, string>} values
 */
export const href = (values) =>
  `#${new URLSearchParams(Object.entries(values).filter(([, value]) => value))}`;

/**
 * The present fragment with some values changed.
 * @param {Record<string, string>} changes
 */
export const hrefWith = (changes) =>
  href({ ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))), ...changes });

/**
 * Follows a link at once. Back undoes it, unless it `replaces` the present one.
 * @param {string} target
 */
export function go(target, replaces = false) {
  if (replaces || target === (location.hash || "#")) history.replaceState(null, "", target);
  else history.pushState(null, "", target);
  dispatchEvent(new Event("hashchange"));
}
