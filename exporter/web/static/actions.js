// What a responder or an admin can do to one agent. Each action names its subject, and either has
// Undo or asks first.

import { ACKNOWLEDGING } from "./acknowledging.js";
import { agentPath, call } from "./api.js";
import { ask, dismiss, failed, succeeded, undo, undoable } from "./dialog.js";
import { h } from "./dom.js";
import { code } from "./parts.js";
import { SILENCING } from "./silencing.js";

/** @typedef {import("./types.js").Agent} Agent */

/** @param {string} id @param {object} body */
const pause = (id, body) =>
  call("POST", `${agentPath(id)}/pause`, { body }).then(() => ["Paused ", code(id), "."]);

/** @param {string} id */
const resume = (id) =>
  call("POST", `${agentPath(id)}/resume`).then(() => ["Resumed ", code(id), "."]);

/** @param {Agent} agent */
function askToPause({ agentId, alert }) {
  /** @param {string} value @param {string} label */
  const choice = (value, label) => {
    const radio = { type: "radio", name: "manual_resume", value, checked: value === "false" };
    return h("label.check", {}, h("input", radio), label);
  };
  const content = [
    h(
      "p.quiet",
      {},
      "Nothing is expected of it meanwhile.",
      alert && " Its incident ends, and resuming does not bring that back.",
    ),
    h(
      "fieldset",
      {},
      h("legend", {}, "Until"),
      choice("false", "It next reports"),
      choice("true", "Someone resumes it"),
    ),
  ];
  return ask({ title: ["Pause ", code(agentId), "?"], content, verb: "Pause" }, async (body) =>
    undoable(() => resume(agentId), ...(await pause(agentId, body))),
  );
}

/**
 * Says that its settings have changed. Only a declaration of the API's can be put back.
 * @param {Agent} before @param {Agent} after @param {import("./dom.js").Child[]} words
 */
export function redeclared({ agentId, declaredBy, declaration }, after, ...words) {
  if (declaredBy !== "api") return succeeded(...words);
  async function restore() {
    const headers = { "If-Match": after.etag };
    await call("PUT", agentPath(agentId), { body: declaration ?? {}, headers });
    return ["Put back the settings of ", code(agentId), "."];
  }
  undoable(restore, ...words);
}

/**
 * For an agent that the API does not declare yet.
 * @param {Agent} agent @param {string} verb @param {() => Promise<void>} act
 */
export function askToTakeOver({ agentId, declaredBy, schedule }, verb, act) {
  const standing =
    declaredBy === "self"
      ? `It declares its own schedule: ${schedule.words}. From now on that would be ignored.`
      : "It has registered itself, and nothing declares it.";
  const content = [h("p.quiet", {}, `${standing} It is then watched until it is deleted.`)];
  return ask({ title: ["Take over ", code(agentId), "?"], content, verb, dangerous: true }, act);
}

/** @param {Agent} agent */
function keepLearned(agent) {
  async function keep() {
    /** @type {Agent} */
    const kept = await call("POST", `${agentPath(agent.agentId)}/keep-learned`);
    const { words, timezone } = kept.schedule;
    const schedule = `${words}${timezone ? ` (${timezone})` : ""}`;
    redeclared(agent, kept, code(agent.agentId), ` is now declared to run ${schedule}.`);
  }
  return agent.declaredBy === "api"
    ? keep().catch(failed("declaring ", code(agent.agentId)))
    : askToTakeOver(agent, "Declare it", keep);
}

/** @param {string} id @param {string} verb @param {string} loss @param {() => void} tell */
function remove(id, verb, loss, tell) {
  const content = [h("p.quiet", {}, loss)];
  return ask({ title: [`${verb} `, code(id), "?"], content, verb, dangerous: true }, () =>
    call("DELETE", agentPath(id)).then(tell),
  );
}

/** @param {Agent} agent */
function askToDelete({ agentId, declaration, pingUrl }) {
  async function restore() {
    const key = pingUrl ? decodeURIComponent(pingUrl.split("/").pop() ?? "") : undefined;
    const headers = { "If-None-Match": "*" };
    await call("PUT", agentPath(agentId), { body: { ...declaration, key }, headers });
    return ["Declared ", code(agentId), " again."];
  }
  const loss = "Its settings are removed, and its ping URL stops working. Its history is kept.";
  return remove(agentId, "Delete", loss, () => undoable(restore, "Deleted ", code(agentId), "."));
}

/** @type {import("./types.js").Handlers} */
export const ACTIONS = {
  ...ACKNOWLEDGING,
  ...SILENCING,
  pause: (_button, { agent }) => agent && askToPause(agent),
  resume: ({ value }, { agent }) =>
    resume(value).then(
      (words) => undoable(() => pause(value, { manual_resume: agent?.manualResume }), ...words),
      failed("resuming ", code(value)),
    ),
  keepLearned: (_button, { agent }) => agent && keepLearned(agent),
  archive: ({ value }) =>
    remove(
      value,
      "Archive",
      "It is no longer watched, and only a report of its own brings it back. Its history is kept.",
      () => succeeded("Archived ", code(value), "."),
    ),
  delete: (_button, { agent }) => agent && askToDelete(agent),
  // navigator.clipboard does not exist on a page without TLS.
  copy(button) {
    getSelection()?.selectAllChildren(/** @type {Node} */ (button.previousElementSibling));
    succeeded(document.execCommand("copy") ? "Copied." : "It is selected, for you to copy.");
  },
  undo,
  dismiss,
};
