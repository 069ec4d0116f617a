// What a job printed.

import { h } from "./dom.js";

/** The server starts with this what it has cut. */
const CUT_MARK = "[earlier output was cut]\n";

/**
 * The box opens at its end, so a cut is told above it.
 * @param {string} text
 */
export function outputBox(text) {
  const cut = text.startsWith(CUT_MARK);
  return h(
    "div",
    {},
    cut && h("p.note.cut", {}, "Earlier output was cut. This is the end of it."),
    h("pre.output", { tabindex: "0" }, cut ? `…${text.slice(CUT_MARK.length)}` : text),
  );
}
