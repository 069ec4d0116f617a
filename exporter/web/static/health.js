// The masthead, and how heartwatch itself is doing: contact with this page, the store and the receivers.

import { SIGNED_OUT } from "./api.js";
import { h } from "./dom.js";
import { clock, count } from "./format.js";
import { badge, entries, entry, icon, joined, panel, said } from "./parts.js";
import { href } from "./route.js";

/** @typedef {import("./types.js").Overview} Overview */

/**
 * Why the present state, or the records, could not be loaded.
 * @typedef {{live?: string, records?: string}} Trouble
 */

/** @param {string} tone @param {string} title @param {import("./dom.js").Child[]} text */
const warning = (tone, title, ...text) =>
  h(
    `p.warning.${tone}`,
    { "data-key": title },
    icon("warning"),
    h("span", {}, h("strong", {}, title), " ", ...text),
  );

/** @param {Overview | undefined} overview @param {Trouble} trouble */
export function warnings(overview, trouble) {
  if (trouble.live) {
    const asOf = overview ? `What you see is from ${clock(overview.now, overview.now)}. ` : "";
    if (trouble.live === SIGNED_OUT) {
      const again = h("button.link", { "data-click": "signIn" }, "Sign in again");
      return [warning("bad", "Your sign-in has lapsed.", asOf, again)];
    }
    return [
      warning("bad", `Lost contact with heartwatch: ${trouble.live}.`, `${asOf}Still trying.`),
    ];
  }
  if (!overview) return [];
  const { storeHealthy, receivers, wholeFleet, reloadError } = overview;
  return [
    !storeHealthy &&
      warning(
        "bad",
        "The store is failing.",
        "Pages still go out, but a restart would lose recent changes. Check the disk.",
      ),
    reloadError &&
      warning(
        "warn",
        "The last reload was refused, so the old configuration stays.",
        said(reloadError),
      ),
    ...receivers
      .filter(({ failing }) => failing)
      .map(({ name, lastAnswer }) =>
        warning("bad", `Messages are not reaching ${name}.`, `Last answer: ${lastAnswer}`),
      ),
    // A tenant is never shown the receivers.
    wholeFleet &&
      receivers.length === 0 &&
      warning("warn", "No receiver is configured.", "Incidents are recorded, but nobody is paged."),
    trouble.records &&
      warning(
        "warn",
        `The history cannot be read: ${trouble.records}.`,
        "Events, pages and silences may be out of date.",
      ),
  ];
}

/** @param {Overview | undefined} overview @param {import("./route.js").Route} route */
export function sections(overview, { view }) {
  /** @param {string} name @param {import("./dom.js").Child[]} label */
  const link = (name, ...label) =>
    h("a", { href: href({ view: name }), "aria-current": name === view && "page" }, ...label);
  return [
    link("", "Status"),
    overview?.hasRotations && link("on-call", "On call"),
    link("report", "Report"),
    overview?.role === "admin" && link("new", icon("add"), "New check"),
    h("a.wide", { href: href({ view: "audit" }), "aria-current": view === "audit" && "page" }, "Audit"),
  ];
}

/** @param {Overview | undefined} overview @param {Trouble} trouble */
export const contact = (overview, trouble) => [
  h(
    overview?.user ? "span.quiet.who.person" : "span.quiet.who",
    {},
    joined(overview?.user, overview?.tenant, overview?.role === "read" && "Read only"),
  ),
  trouble.live
    ? badge({ label: "No contact", icon: "warning", tone: "bad" })
    : overview && badge({ label: "Live", icon: "pulse", tone: "quiet" }),
];

/** @param {import("./types.js").Receiver} receiver @returns {import("./parts.js").Look} */
function receiverLook({ failing, lastAnswer }) {
  if (failing) return { label: "failing", icon: "down", tone: "bad" };
  if (lastAnswer === null) return { label: "not tried lately", icon: "idle", tone: "quiet" };
  return { label: "delivering", icon: "up", tone: "good" };
}

/** @param {Overview} overview */
export function receiversPanel({ receivers }) {
  const items = receivers.map((receiver) => {
    const { name, type, pending } = receiver;
    const look = receiverLook(receiver);
    const note = joined(type, look.label, pending > 0 && `${count(pending)} queued`);
    return entry(name, look, { title: name, note });
  });
  return items.length > 0 && panel("Receivers", entries(items, ""));
}
