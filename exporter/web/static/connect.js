// How to make a job report to its check: its ping URL, and lines to copy.

import { agentPath, call } from "./api.js";
import { ask, succeeded } from "./dialog.js";
import { h } from "./dom.js";
import { relative } from "./format.js";
import { code, copyable, icon, panel } from "./parts.js";
import { recipesFor } from "./recipes.js";

/** @typedef {import("./types.js").Agent} Agent */

let chosen = "curl";

/** The agents that were seen here before their first ping. Their panel stays where it was. */
const awaited = new Set();

/** @param {Agent} agent */
export function isBeingConnected({ agentId, lastHeartbeatAt }) {
  if (!lastHeartbeatAt) awaited.add(agentId);
  return awaited.has(agentId);
}

/** @type {import("./types.js").Handlers} */
export const CONNECT_HANDLERS = {
  recipe: ({ value }) => void (chosen = value),
  newKey: ({ value }) =>
    ask(
      {
        title: ["Replace the ping URL of ", code(value), "?"],
        content: [h("p.quiet", {}, "The present one stops working at once.")],
        verb: "Replace",
        dangerous: true,
      },
      () =>
        call("POST", `${agentPath(value)}/key`).then(() =>
          succeeded(code(value), " has a new ping URL."),
        ),
    ),
};

/** @param {Agent} agent @param {string} now */
function arrival({ lastHeartbeatAt, condition }, now) {
  const heard = lastHeartbeatAt
    ? `A ping arrived ${relative(lastHeartbeatAt, now)}.`
    : condition === "running" && "Its first run has started.";
  return h(
    heard ? "p.warning.good" : "p.warning.info",
    { role: "status", "data-key": "arrival" },
    icon(heard ? "up" : "pulse"),
    heard || "Waiting for its first ping…",
  );
}

/** @param {Agent} agent @param {string} now */
export function connectPanel(agent, now) {
  const { agentId, pingUrl } = agent;
  if (!pingUrl) return null;
  const recipes = recipesFor(agent);
  const recipe = chosen in recipes ? chosen : "curl";
  const { note, text } = recipes[recipe](agent, pingUrl);
  const tabs = Object.keys(recipes).map((value) =>
    h(
      "button.chip",
      { "data-click": "recipe", value, "aria-pressed": String(value === recipe) },
      value,
    ),
  );
  return panel(
    "Ping URL",
    h(
      "div.stack.connect",
      {},
      isBeingConnected(agent) && arrival(agent, now),
      copyable(pingUrl, "ping URL"),
      h("div.segments", { role: "group", "aria-label": "Lines for" }, ...tabs),
      copyable(text, `lines for ${recipe}`),
      h(
        "p.note",
        {},
        `${note} `,
        h("button.link", { "data-click": "newKey", value: agentId }, "Replace the URL"),
      ),
    ),
  );
}
