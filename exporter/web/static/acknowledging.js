// Acknowledging, and taking it back. `asOf` has the server refuse an incident that is no longer the
// one that was shown.

import { SLOW, agentPath, call, get, withQuery } from "./api.js";
import { ask, failed, succeeded, undoable } from "./dialog.js";
import { h } from "./dom.js";
import { count, plural } from "./format.js";
import { code } from "./parts.js";
import { named, roll, selectionOf } from "./selection.js";

/** @param {string} id */
const ackPath = (id, asOf = "") => withQuery(`${agentPath(id)}/ack`, { asOf });

/** @param {string} id @param {string | undefined} asOf */
async function acknowledge(id, asOf) {
  const { already } = await call("POST", ackPath(id, asOf));
  const words = already
    ? [code(id), " was acknowledged already."]
    : ["Acknowledged ", code(id), "."];
  return { already, words };
}

/** @param {string} id @param {string | undefined} asOf */
async function takeBack(id, asOf) {
  await call("DELETE", ackPath(id, asOf));
  return ["Took back the acknowledgement of ", code(id), "."];
}

/** @param {string[]} chosen @param {string} asOf */
async function acknowledgeMany(chosen, asOf) {
  /** @param {object} body */
  const post = (body) => call("POST", "acknowledgements", { body: { ...body, asOf }, ...SLOW });
  const { agents, covered, recovered, changed } = await post({ agents: chosen });
  const others = [
    covered > 0 && ` ${plural(covered, "other")} ${covered === 1 ? "is" : "are"} covered.`,
    recovered > 0 && ` Left out ${count(recovered)} no longer down.`,
    changed > 0 && ` Left out ${count(changed)} whose incident has changed.`,
  ];
  if (agents.length === 0) return succeeded("Acknowledged none.", ...others);
  async function reverse() {
    const { unacknowledged } = await post({ agents, undo: true });
    return [`Took back ${plural(unacknowledged, "acknowledgement")}.`];
  }
  undoable(reverse, "Acknowledged ", ...named(agents), ".", ...others);
}

/** @type {import("./types.js").Handlers} */
export const ACKNOWLEDGING = {
  acknowledge: ({ value, dataset: { asOf } }) =>
    acknowledge(value, asOf).then(
      // Somebody else's is not for Undo to take back.
      ({ already, words }) =>
        already ? succeeded(...words) : undoable(() => takeBack(value, asOf), ...words),
      failed("acknowledging ", code(value)),
    ),
  unacknowledge: ({ value, dataset: { asOf } }) =>
    takeBack(value, asOf).then(
      (words) => undoable(async () => (await acknowledge(value, asOf)).words, ...words),
      failed("taking back the acknowledgement of ", code(value)),
    ),
  async acknowledgeAll(_button, _view, route) {
    const query = { ...selectionOf(route), for: "acknowledge" };
    /** @type {{agents: string[], shared: number, asOf: string} | void} */
    const found = await get("selection", query).catch(failed("counting them"));
    if (!found) return;
    const { agents, shared, asOf } = found;
    if (agents.length === 0) return succeeded("There is nothing left for you to acknowledge.");
    const title = [`Acknowledge ${plural(agents.length, "agent")}?`];
    const content = [
      h("p.quiet", {}, "Their later steps and reminders will be held."),
      roll(agents, shared),
    ];
    await ask({ title, content, verb: "Acknowledge" }, () => acknowledgeMany(agents, asOf));
  },
};
