// The agents that an action on many is about, and how to name them.

import { h } from "./dom.js";
import { count, plural } from "./format.js";
import { code } from "./parts.js";
import { filtersOf, isFiltered } from "./route.js";

const NAMED = 5;

/**
 * With no filter, it is all that are down.
 * @param {import("./route.js").Route} route @returns {Record<string, string>}
 */
export const selectionOf = (route) => (isFiltered(route) ? filtersOf(route) : { show: "down" });

/** @param {string[]} agents The first of `total`. @returns {import("./dom.js").Child[]} */
export const named = (agents, total = agents.length) =>
  total === 1 ? [code(agents[0])] : [`${plural(total, "agent")}, such as `, code(agents[0])];

/** @param {string[]} agents The first of `total`. @param {number} shared */
export const roll = (agents, shared, total = agents.length) =>
  h(
    "ul.roll",
    {},
    ...agents.slice(0, NAMED).map((id) => h("li", {}, code(id))),
    total > NAMED && h("li.quiet", {}, `and ${count(total - NAMED)} more`),
    shared > 0 && h("li.quiet", {}, `Left out: ${plural(shared, "agent")} not yours alone`),
  );
