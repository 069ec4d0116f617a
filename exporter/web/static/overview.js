// The fleet: who is down and why, and then everyone else.

import { card, row } from "./agent.js";
import { BASE, SLOW, get, when } from "./api.js";
import { h } from "./dom.js";
import { FILTERS, reasonChips, toolbar } from "./filters.js";
import { count, plural } from "./format.js";
import { receiversPanel } from "./health.js";
import { agentLink, ago, code, icon, joined } from "./parts.js";
import { firstHeartbeat } from "./recipes.js";
import { silencesPanel } from "./records.js";
import { filtersOf, go, href, hrefWith, isFiltered } from "./route.js";
import { activityPanel } from "./timeline.js";

/** @typedef {import("./route.js").Route} Route */
/** @typedef {import("./types.js").Overview} Overview */
/** @typedef {import("./types.js").View} View */
/** @typedef {import("./dom.js").Child} Child */

const EVENTS_SHOWN = 20;
const ARCHIVED_SHOWN = 50;

/** @param {import("./parts.js").Look} look @param {Child} [note] @param {Child} [extra] */
const headline = (look, note, extra) =>
  h(
    "header.headline",
    {},
    h(`span.emblem.${look.tone}`, {}, icon(look.icon)),
    h(
      "div.verdict",
      {},
      h("h1", { "aria-live": "polite", tabindex: "-1" }, look.label),
      note && h("p.quiet", {}, note),
    ),
    extra,
  );

/** @param {View} view @param {Route} route @param {boolean} stale */
function verdict(view, route, stale) {
  const { down, unhandled, explained } = view.overview.fleet;
  const chips = reasonChips(view, route);
  if (stale)
    return headline({ label: "Status unknown", icon: "warning", tone: "quiet" }, "", chips);
  if (down === 0)
    return headline({ label: "Nothing is down", icon: "up", tone: "good" }, "", chips);
  const label = `${plural(down, "agent")} ${down === 1 ? "is" : "are"} down`;
  const note = joined(
    unhandled > 0 ? `${count(unhandled)} unhandled` : "All acknowledged or silenced",
    explained > 0 && `${count(explained)} behind a cause`,
  );
  return headline({ label, icon: "down", tone: "bad" }, note, chips);
}

/** @param {Overview} overview */
function firstSteps(overview) {
  const { tokensRequired, role } = overview;
  return h(
    "section.panel.welcome",
    {},
    h("h2", {}, "Send the first heartbeat"),
    h("pre", { tabindex: "0" }, firstHeartbeat(overview, BASE)),
    h(
      "p.quiet",
      {},
      tokensRequired && "Set HEARTWATCH_TOKEN to an ingest or admin token first. ",
      "The agent registers itself and appears here. If it then stays silent past its " +
        "deadline, 10 minutes unless configured otherwise, it is down. ",
      role === "admin" &&
        h("a", { href: href({ view: "new" }) }, "Or create a check with a schedule."),
    ),
  );
}

/** @param {Overview} overview */
const bulkActions = ({ role, incidents }) =>
  role !== "read" &&
  h(
    "div.actions",
    {},
    incidents.total > 0 &&
      h(
        "button.small",
        { "data-click": "acknowledgeAll", "data-key": "ack" },
        icon("seen"),
        "Acknowledge all",
      ),
    h(
      "button.small",
      { "data-click": "silenceAll", "data-key": "silence" },
      icon("silenced"),
      "Silence all",
    ),
  );

/** @param {Overview} overview @param {Route} route */
const results = (overview, { cause }) =>
  h(
    "div.results",
    { "data-key": "results" },
    h(
      "p",
      { role: "status" },
      overview.shown === 0
        ? "No agent fits"
        : `${plural(overview.shown, "agent")} ${overview.shown === 1 ? "fits" : "fit"}`,
      cause && ", behind ",
      cause && code(cause),
      ". ",
      h("button.link", { "data-click": "clear" }, "Clear filters"),
    ),
    overview.shown > 0 && bulkActions(overview),
  );

/** @param {string} name The part of the route @param {string | null} cursor @param {string} label */
const turn = (name, cursor, label) =>
  h(
    "button.small",
    { "data-click": "turn", name, value: cursor ?? "", disabled: cursor === null },
    label,
  );

/** @param {import("./types.js").Page} page @param {string} name @param {string[]} labels */
const pager = ({ total, skipped, items, previous, next }, name, [back, on]) =>
  (previous ?? next) !== null &&
  h(
    "div.pager",
    {},
    turn(name, previous, back),
    h(
      "span.quiet",
      {},
      `${count(skipped + 1)}–${count(skipped + items.length)} of ${count(total)}`,
    ),
    turn(name, next, on),
  );

/** @param {string} title @param {Child} aside @param {Child[]} content */
const group = (title, aside, ...content) =>
  h(
    "section.group",
    { "data-key": title, "aria-label": title, tabindex: "-1" },
    h("header", {}, h("h2", {}, title), aside),
    ...content,
  );

/** @param {Overview} overview @param {Route} route */
const lists = (overview, route) => [
  isFiltered(route) && results(overview, route),
  overview.incidents.total > 0 &&
    group(
      "Down",
      !isFiltered(route) && overview.incidents.total > 1 && bulkActions(overview),
      h("ul.cards", {}, ...overview.incidents.items.map((one) => card(one, overview))),
      pager(overview.incidents, "older", ["Newer", "Older"]),
    ),
  overview.others.total > 0 &&
    group(
      "Not down",
      null,
      h("ul.rows", {}, ...overview.others.items.map((one) => row(one, overview))),
      pager(overview.others, "after", ["Previous", "Next"]),
    ),
];

/** @param {View} view @param {Route} route */
function archive({ archived, overview }, { older }) {
  if (!archived) return [];
  const rows = archived.archived.map(({ id, agentId, detail, by, at }) =>
    h(
      "li.row",
      { "data-key": String(id) },
      h("div.name", {}, agentLink(agentId), h("div.note", {}, joined(`Archived ${detail}`, by))),
      h("span.note", {}, ago(at, overview.now)),
    ),
  );
  return [
    group(
      "Archived",
      null,
      rows.length > 0 ? h("ul.rows.plain", {}, ...rows) : h("p.panel.quiet", {}, "None on record."),
      Boolean(older || archived.next) &&
        h(
          "div.pager",
          {},
          turn("older", older ? "" : null, "Newest"),
          turn("older", archived.next?.toString() ?? null, "Older"),
        ),
    ),
  ];
}

/** @param {View} view @param {Route} route */
function silences(view, { q }) {
  const fitting = view.silences?.filter(({ match, agents, comment, createdBy }) =>
    [match, ...agents, comment, createdBy].join(" ").toLowerCase().includes(q.trim().toLowerCase()),
  );
  const none = h("p.panel.quiet", {}, q ? "No silence fits." : "There is no silence.");
  return [silencesPanel({ ...view, silences: fitting }, Infinity) ?? (fitting && none)];
}

/**
 * What can be shown in place of the agents.
 * @type {Record<string, (view: View, route: Route) => Child[]>}
 */
const RECORDS = { archived: archive, silences };

/** @type {import("./types.js").Screen} */
export const overview = {
  title: () => "",

  async live(route) {
    const { limit, older, after, q } = route;
    const query = route.show in RECORDS ? { q } : { ...filtersOf(route), limit, older, after };
    // A filter that the server refuses, as from a mistyped link, is no loss of contact.
    const unfiltered = when(400, (refusal) =>
      get("overview").then((overview) => ({ overview, refusal })),
    );
    return get("overview", query).then((overview) => ({ overview, refusal: "" }), unfiltered);
  },

  async records({ show, q, older }) {
    const [{ events }, { silences }, archived] = await Promise.all([
      get("events", { order: "newest", limit: EVENTS_SHOWN }),
      get("silences"),
      show === "archived"
        ? get("archived", { q, after: older, limit: ARCHIVED_SHOWN }, SLOW)
        : undefined,
    ]);
    return { events, silences, archived };
  },
  recordsLast: ({ show }) => (show === "archived" ? 60_000 : 5000),

  handlers: {
    ...FILTERS,
    turn(button) {
      const section = /** @type {HTMLElement} */ (button.closest("section"));
      go(hrefWith({ [button.name]: button.value }));
      section.focus({ preventScroll: true });
      section.scrollIntoView();
    },
  },

  draw(view, route, stale) {
    const { overview, refusal } = view;
    // Until its own answer comes, `overview` is what another view asked for.
    if (refusal === undefined) return [];
    if (overview.fleet.empty && !stale && !isFiltered(route)) {
      return [
        headline({ label: "No agents yet", icon: "pulse", tone: "info" }),
        firstSteps(overview),
        Boolean(view.events?.length) &&
          h("p.colophon", {}, h("a", { href: href({ show: "archived" }) }, "Archived agents")),
      ];
    }
    const shown = RECORDS[route.show]?.(view, route) ?? lists(overview, route);
    const refused = h(
      "p.panel",
      { role: "status" },
      `These filters cannot be used: ${refusal}. `,
      h("button.link", { "data-click": "clear" }, "Clear filters"),
    );
    return [
      verdict(view, route, stale),
      toolbar(overview, route),
      h(
        "div.columns",
        { "data-key": "columns" },
        h("div.stack", { tabindex: "-1" }, ...(refusal ? [refused] : shown)),
        h(
          "aside.stack",
          { tabindex: "-1" },
          route.show !== "silences" && silencesPanel(view),
          activityPanel(view),
          receiversPanel(overview),
        ),
      ),
      h(
        "footer.colophon.quiet",
        {},
        `heartwatch ${overview.version} · `,
        h("a", { href: href({ view: "audit" }) }, "Audit"),
        " · ",
        h("a", { href: "metrics" }, "Metrics"),
      ),
    ];
  },
};
