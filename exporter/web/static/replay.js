// What a check's unsaved settings would have paged in the past.

import { SLOW, agentPath, inZone } from "./api.js";
import { h } from "./dom.js";
import { sentence, sentences } from "./parts.js";

/** @typedef {import("./types.js").Review} Review */

/** @param {string} id @param {object} body @returns {Promise<Review>} */
export const replayOf = (id, body) => inZone("POST", `${agentPath(id)}/replay`, {}, { ...SLOW, body });

/** @param {Review} review */
export const reviewPanel = ({ summary, details, caveats }) =>
  h(
    "section.panel",
    { "data-key": "review", "aria-label": "Replay", role: "status" },
    h("p", {}, h("b", {}, ...sentence(summary))),
    sentences(details),
    h("details", {}, h("summary", {}, "What the history cannot show"), sentences(caveats)),
  );
