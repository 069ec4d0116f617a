// What would let a failure go unnoticed, and the agents that page most.

import { getService, inZone } from "./api.js";
import { h } from "./dom.js";
import { count, plural } from "./format.js";
import { agentLink, entries, entry, panel, sentence } from "./parts.js";

const AUDIT_LASTS_MS = 60_000;

/** @param {import("./types.js").Finding} finding */
function findingEntry({ problem, fix, agents, agentCount }) {
  const names = agents.flatMap((id) => [", ", agentLink(id)]).slice(1);
  const more = agentCount - agents.length;
  return entry(
    problem,
    { icon: "warning", tone: "warn" },
    {
      title: h(
        "div",
        {},
        names.length > 0 && h("div", {}, ...names, more > 0 && ` and ${count(more)} more`),
        ...sentence(problem),
      ),
      note: h("span", {}, ...sentence(fix)),
    },
  );
}

/** @type {import("./types.js").Screen} */
export const audit = {
  title: () => "Audit",
  live: async () => ({ overview: await getService() }),
  records: async () => ({ audit: await inZone("GET", "audit", {}) }),
  recordsLast: () => AUDIT_LASTS_MS,
  handlers: {},

  draw: ({ audit }) => [
    h("header.title.narrow", {}, h("h1", { tabindex: "-1" }, "Audit")),
    h(
      "div.stack.narrow",
      {},
      panel(
        "What would let a failure go unnoticed",
        entries(audit?.findings.map(findingEntry), "Nothing was found.", Infinity),
      ),
      panel(
        "Most pages in the last 30 days",
        entries(
          audit?.busiest.map(({ agentId, pages }) =>
            entry(
              agentId,
              { icon: "pulse", tone: "quiet" },
              { title: agentLink(agentId), aside: h("span", {}, plural(pages, "page")) },
            ),
          ),
          "Nobody has been paged.",
        ),
      ),
    ),
  ],
};
