// Everything about one agent.

import { SELF, actions, badges, evidence, gauge } from "./agent.js";
import { agentPath, get, getAgent, getReport, getService, when } from "./api.js";
import { dayStrip } from "./charts.js";
import { CONNECT_HANDLERS, connectPanel, isBeingConnected } from "./connect.js";
import { h } from "./dom.js";
import {
  detailsPanel,
  instancesPanel,
  schedulePanel,
  settingsPanel,
  startsPanel,
} from "./facts.js";
import { duration, plural, secondsBetween, shortClock, uptime } from "./format.js";
import { response } from "./incident.js";
import { button, entries, entry, icon, panel, said } from "./parts.js";
import { notificationsPanel, silencesPanel } from "./records.js";
import { href, hrefWith } from "./route.js";
import { outputBox } from "./output.js";
import { RUN_HANDLERS, runsPanel } from "./runs.js";
import { eventsPanel } from "./timeline.js";

/** @typedef {import("./types.js").Agent} Agent */
/** @typedef {import("./types.js").View} View */

const RECORDS = 100;

/** @param {string} selector @param {string} agent @param {import("./dom.js").Child[]} label */
const explainLink = (selector, agent, ...label) =>
  h(selector, { href: href({ view: "explain", agent }) }, ...label);

/** @param {Agent} agent */
function upkeep({ agentId, mayControl, mayRespond, pausedAt, declaredBy }) {
  const why = explainLink("a.button.small", agentId, icon("search"), "Explain");
  if (!mayRespond || agentId === SELF) return h("div.actions", {}, why);
  const editable = mayControl && declaredBy !== "file";
  const edit = h(
    "a.button.small",
    { href: href({ view: "edit", agent: agentId }) },
    icon("edit"),
    "Edit",
  );
  return h(
    "div.actions",
    {},
    why,
    editable && edit,
    pausedAt
      ? button("button.small", "resume", agentId, "running")
      : button("button.small", "pause", agentId, "paused"),
    editable &&
      button("button.small", declaredBy === "api" ? "delete" : "archive", agentId, "archive"),
  );
}

/**
 * Each tag and label leads to the agents that have it.
 * @param {Agent} agent
 */
function about({ name, description, tags, labels }) {
  /** @param {string} text @param {string} q */
  const link = (text, q) => h("a.tag", { href: href({ q }) }, text);
  const links = [
    ...tags.map((tag) => link(tag, `tag=${tag}`)),
    // A search is split at its spaces.
    ...Object.entries(labels).map(([key, value]) =>
      link(`${key}=${value}`, /\s/.test(value) ? value : `${key}=${value}`),
    ),
  ];
  return [
    name && h("p.words", {}, said(name)),
    description && h("p.description.quiet", {}, description),
    links.length > 0 && h("div.tags", {}, ...links),
  ];
}

/** @param {string} id @param {Agent | null | undefined} agent */
const heading = (id, agent) => [
  h("a.back", { href: hrefWith({ agent: "", before: "" }) }, icon("back"), "All agents"),
  h(
    "header.title",
    {},
    h("div", {}, h("h1.id", { tabindex: "-1" }, id), ...(agent ? about(agent) : [])),
    agent && upkeep(agent),
  ),
];

/** @param {View} view */
const reportOf = ({ report, agent }) =>
  report?.agents.find((one) => one.agentId === agent?.agentId);

/** @param {View} view */
function uptimeOf(view) {
  const own = reportOf(view);
  return (
    own &&
    h(
      "div.uptime",
      { "data-key": "uptime" },
      h(
        "p.note",
        {},
        h("b.figure", {}, uptime(own.uptime)),
        ` up in the last 30 days, with ${plural(own.incidents, "incident")}. `,
        h("a", { href: href({ view: "report", match: own.agentId }) }, "Report"),
      ),
      dayStrip(own.days),
    )
  );
}

/**
 * While it is down, the incident takes the place of its uptime.
 * @param {Agent | null} agent @param {View} view
 */
function standing(agent, view) {
  const { overview } = view;
  const content = agent
    ? [
        badges(agent, overview),
        ...evidence(agent),
        overview.shown > 0 &&
          h(
            "a",
            { href: href({ cause: agent.agentId }) },
            `Explains ${plural(overview.shown, "more agent")}`,
          ),
        agent.alert ? response(agent.alert, overview) : agent.lastHeartbeatAt && uptimeOf(view),
        h("footer", {}, gauge(agent, overview.now), actions(agent)),
      ]
    : [h("p", {}, "No agent has this id. It may have been archived.")];
  return h("section.card.standing", { "aria-label": "State", tabindex: "-1" }, ...content);
}

/** @param {View} view */
function outagesPanel(view) {
  const { now } = view.overview;
  const outages = reportOf(view)?.outages.map(({ from, to }) =>
    entry(
      String(from),
      { icon: "down", tone: "bad" },
      {
        title: from
          ? `Down for ${duration(secondsBetween(from, to ?? now))}${to ? "" : " so far"}`
          : "Down",
        aside: h("time", {}, from ? shortClock(from, now) : "Before the records begin"),
      },
    ),
  );
  return (
    Boolean(outages?.length) &&
    panel("Outages", view.agent?.alert && uptimeOf(view), entries(outages, "", 5))
  );
}

/** @type {import("./types.js").Screen} */
export const detail = {
  title: ({ agent }) => agent,

  async live(route) {
    const [overview, agent] = await Promise.all([getService(route.agent), getAgent(route.agent)]);
    return { overview, agent };
  },

  async records({ agent, before }) {
    const newest = { agent, order: "newest", limit: RECORDS };
    // In two rounds, since the server takes only so many reads at once.
    const [{ events }, { notifications }, { silences }] = await Promise.all([
      get("events", newest),
      get("notifications", newest),
      get("silences", { agent }),
    ]);
    const [runs, report] = await Promise.all([
      get(`${agentPath(agent)}/runs`, { limit: RECORDS, after: before }).catch(
        when(404, () => undefined),
      ),
      // As a glob, the id of an agent that has gone could fit the whole fleet.
      getReport({ match: agent.replace(/[*?[\\]/g, "\\$&") }),
    ]);
    return { events, notifications, silences, runs, report };
  },

  handlers: { ...RUN_HANDLERS, ...CONNECT_HANDLERS },

  draw(view, route) {
    const { agent, runs } = view;
    const { now } = view.overview;
    if (agent === undefined) return heading(route.agent, agent);
    const connecting = agent && isBeingConnected(agent);
    // An incident comes before all else.
    const connect = agent && connectPanel(agent, now);
    const first = connecting && !agent.alert;
    const main = [
      agent && instancesPanel(agent, now),
      (agent?.job || Boolean(runs?.runs.length)) && runsPanel(view, route),
      agent?.output &&
        !runs?.runs[0]?.outputBytes &&
        panel("Last output", outputBox(agent.output)),
      outagesPanel(view),
    ];
    return [
      ...heading(route.agent, agent),
      first && connect,
      h(
        "div.columns.even",
        {},
        standing(agent, view),
        agent ? schedulePanel(agent, now, view.overview.role === "admin") : h("div"),
        h(
          "div.stack",
          { tabindex: "-1" },
          silencesPanel(view),
          connecting && !first && connect,
          ...main,
          eventsPanel(view),
        ),
        h(
          "div.stack",
          {},
          notificationsPanel(view),
          agent && detailsPanel(agent, now),
          agent && startsPanel(agent, now),
          !connecting && connect,
          agent && settingsPanel(agent),
        ),
      ),
    ];
  },
};
