// What is being done about an incident: who was told, who has it, and what happens next.

import { h } from "./dom.js";
import { count, plural, relative, shortClock } from "./format.js";
import { agentLink, icon, joined, said } from "./parts.js";
import { href } from "./route.js";

/** @typedef {import("./types.js").Alert} Alert */
/** @typedef {import("./types.js").Overview} Overview */
/** @typedef {import("./dom.js").Child} Child */

/** The API's stand-in for a cause that is another tenant's. */
const UNNAMED = "n/a";

/** @type {Record<string, Omit<import("./parts.js").Look, "label">>} */
export const FATES = {
  delivered: { icon: "up", tone: "good" },
  queued: { icon: "late", tone: "quiet" },
  retrying: { icon: "warning", tone: "warn" },
  postponed: { icon: "silenced", tone: "quiet" },
  refused: { icon: "down", tone: "bad" },
  dropped: { icon: "down", tone: "bad" },
};

/** @type {Record<string, (cause: Child) => Child[]>} */
const HOLDS = {
  silence: (cause) => ["By a silence", cause && " of ", cause],
  maintenance: (cause) => ["By a maintenance window", cause && " of ", cause],
  acknowledgement: (cause) => ["By the acknowledgement", cause && " of ", cause],
  cause: (cause) => ["While ", cause, " is down, whose pages cover it"],
  "late-parent": (cause) => ["While ", cause, " is late"],
  "recovered-cause": (cause) => ["To give it time to report, now that ", cause, " is back"],
  "late-run": () => ["While the late run is under way"],
};

/** @param {string} text */
const aside = (text) => h("span", {}, " ", h("span.quiet", {}, text));

/** @param {Alert} alert @param {string} now @param {boolean} wholeFleet */
function told({ told }, now, wholeFleet) {
  if (told.length === 0) return [wholeFleet ? "Nobody yet" : "None of your receivers yet"];
  const items = told.map(({ receiver, state, at }) =>
    h(
      "li",
      {},
      icon(FATES[state].icon, FATES[state].tone),
      h("span", {}, said(receiver), aside(state === "delivered" && at ? relative(at, now) : state)),
    ),
  );
  return [h("ul.paged", {}, ...items)];
}

/** @param {Alert} alert */
const onCall = ({ onCall }) =>
  onCall.length > 0 && [
    joined(...onCall.map(({ rotation, members }) => `${members.join(", ")} (${rotation})`)),
  ];

/** @param {Alert} alert @param {string} now */
function owner({ acknowledged, acknowledgement }, now) {
  if (!acknowledgement) return [acknowledged ? "Someone" : "Nobody yet"];
  const { by, detail, at } = acknowledgement;
  return [by ? said(by) : `Someone, ${detail}`, aside(relative(at, now))];
}

/** @param {Alert} alert @param {string} now */
function held({ hold, cause }, now) {
  if (!hold) return null;
  const other = cause === UNNAMED ? "something that it depends on" : cause && agentLink(cause);
  return [...HOLDS[hold.by](other), hold.until && `, until ${shortClock(hold.until, now)}`];
}

/**
 * When no step or reminder is left.
 * @param {Alert} alert @param {boolean} wholeFleet
 */
function afterLastPage({ told, hold, onCall }, wholeFleet) {
  if (told.some(({ state }) => state === "queued" || state === "retrying")) return "Keeps trying";
  if (hold?.by === "cause") return "Nothing of its own while its cause is down";
  if (onCall.length > 0) return "Whoever comes on call next";
  return wholeFleet ? "No more pages" : "No more pages to your receivers";
}

/** @param {Alert} alert @param {string} now @param {boolean} wholeFleet */
function next(alert, now, wholeFleet) {
  const { nextPage } = alert;
  if (!nextPage) return [afterLastPage(alert, wholeFleet)];
  const { reminder, receivers, urgency, at } = nextPage;
  return [
    reminder ? "Reminds " : "Pages ",
    said(receivers.join(", ")),
    urgency !== "normal" && ` (${urgency})`,
    aside(relative(at, now)),
  ];
}

/** @param {Alert} alert @param {Overview} overview */
export const response = (alert, { now, wholeFleet }) =>
  h(
    "dl.response",
    {},
    ...Object.entries({
      "On call": onCall,
      Told: told,
      "Taken by": owner,
      Held: held,
      Next: next,
    }).map(([name, words]) => {
      const content = words(alert, now, wholeFleet);
      return content && h("div", { "data-key": name }, h("dt", {}, name), h("dd", {}, ...content));
    }),
  );

/**
 * The agents whose silence this one explains, folded.
 * @param {import("./types.js").Agent} agent @param {Overview} overview
 */
export const explained = ({ agentId, explains }, { reasons }) =>
  explains &&
  h(
    "details.explained",
    {},
    h("summary", {}, `Explains ${plural(explains.count, "more agent")}`),
    h(
      "ul",
      {},
      ...explains.agents.map((one) =>
        h(
          "li",
          { "data-key": one.agentId },
          agentLink(one.agentId),
          h("span.note", {}, reasons[one.reason].title),
        ),
      ),
    ),
    explains.count > explains.agents.length &&
      h("a", { href: href({ cause: agentId }) }, `List all ${count(explains.count)}`),
  );
