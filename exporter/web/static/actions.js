// What a responder or an admin can do to one agent, or to all that the filters show.

import { SLOW, agentPath, call, get } from "./api.js";
import { ask, dismiss, failed, succeeded } from "./dialog.js";
import { h } from "./dom.js";
import { ZONE, count, plural, shortClock } from "./format.js";
import { VERBATIM, code } from "./parts.js";
import { filtersOf, isFiltered } from "./route.js";

/** @typedef {import("./route.js").Route} Route */

const DURATIONS = ["30m", "2h", "8h", "1d", "1w"];
const NAMED = 5;

/** @param {import("./dom.js").Child[]} agents What says, or asks, whom it is for. */
const silenceFields = (...agents) => [
  h("p.quiet", {}, "Pages and the stop command wait until it ends. Events are still recorded."),
  h(
    "fieldset.choices",
    {},
    h("legend", {}, "For"),
    ...DURATIONS.map((value) => {
      const usual = value === "2h";
      const radio = { type: "radio", name: "duration", value, checked: usual, autofocus: usual };
      return h("label", {}, h("input", radio), value);
    }),
  ),
  ...agents,
  h(
    "label.field",
    {},
    h("span", {}, "Comment ", h("span.note", {}, "(optional)")),
    h("input", { name: "comment", autocomplete: "off" }),
  ),
  h(
    "details",
    {},
    h("summary", {}, "Planned work"),
    h(
      "div.fields",
      {},
      h(
        "label.field",
        {},
        h("span", {}, "Starts ", h("span.note", {}, `(in ${ZONE}; now, if left empty)`)),
        h("input", { type: "datetime-local", name: "startsAt" }),
      ),
      h(
        "label.check",
        {},
        h("input", { type: "checkbox", name: "expectRuns", value: "false" }),
        "Expect no runs while it lasts",
      ),
    ),
  ),
];

/**
 * @param {Record<string, string>} fields @param {object} more
 * @param {(added: import("./types.js").Silence) => import("./dom.js").Child} subject
 */
async function addSilence(fields, more, subject) {
  const startsAt = fields.startsAt && new Date(fields.startsAt).toJSON();
  const added = await call("POST", "silences", { body: { ...fields, startsAt, ...more }, ...SLOW });
  const from = startsAt && `, from ${shortClock(added.startsAt, added.createdAt)}`;
  succeeded(
    from ? "Will silence " : "Silenced ",
    subject(added),
    ` for ${fields.duration}${from}.`,
  );
}

/** @param {string} id */
function silence(id) {
  const match = h(
    "label.field",
    {},
    h("span", {}, "Agents ", h("span.note", {}, "(an id, or a glob such as worker-*)")),
    h("input.mono", { name: "match", value: id, required: true, ...VERBATIM }),
  );
  return ask({ title: ["Silence"], content: silenceFields(match), verb: "Silence" }, (fields) =>
    addSilence(fields, {}, (added) => code(added.match ?? "")),
  );
}

/**
 * Finds who they are, and has `confirm` ask about exactly those. With no filter, it is all that are
 * down.
 * @param {"acknowledge" | "silence"} purpose @param {Route} route
 * @param {(agents: string[], roll: Element) => Promise<unknown>} confirm
 */
async function withSelection(purpose, route, confirm) {
  const filters = isFiltered(route) ? filtersOf(route) : { show: "down" };
  /** @type {{agents: string[], shared: number} | void} */
  const found = await get("selection", { ...filters, for: purpose }).catch(failed("counting them"));
  if (!found) return;
  const { agents, shared } = found;
  if (agents.length === 0) return succeeded(`There is nothing left for you to ${purpose}.`);
  const roll = h(
    "ul.roll",
    {},
    ...agents.slice(0, NAMED).map((id) => h("li", {}, code(id))),
    agents.length > NAMED && h("li.quiet", {}, `and ${count(agents.length - NAMED)} more`),
    shared > 0 && h("li.quiet", {}, `Left out: ${plural(shared, "agent")} not yours alone`),
  );
  await confirm(agents, roll);
}

/** @param {Route} route */
const acknowledgeAll = (route) =>
  withSelection("acknowledge", route, (agents, roll) => {
    const many = plural(agents.length, "agent");
    const content = [h("p.quiet", {}, "Their later steps and reminders will be held."), roll];
    return ask({ title: [`Acknowledge ${many}?`], content, verb: "Acknowledge" }, async () => {
      await call("POST", "acknowledgements", { body: { agents }, ...SLOW });
      succeeded(`Acknowledged ${many}.`);
    });
  });

/** @param {Route} route */
const silenceAll = (route) =>
  withSelection("silence", route, (agents, roll) => {
    const many = plural(agents.length, "agent");
    const question = { title: [`Silence ${many}?`], content: silenceFields(roll), verb: "Silence" };
    return ask(question, (fields) => addSilence(fields, { agents }, () => many));
  });

/** @param {string} id */
function pause(id) {
  /** @param {string} value @param {string} label */
  const choice = (value, label) => {
    const radio = { type: "radio", name: "manual_resume", value, checked: value === "false" };
    return h("label.check", {}, h("input", radio), label);
  };
  const content = [
    h("p.quiet", {}, "Nothing is expected of it meanwhile, and an open incident ends."),
    h(
      "fieldset",
      {},
      h("legend", {}, "Until"),
      choice("false", "It next reports"),
      choice("true", "Someone resumes it"),
    ),
  ];
  return ask({ title: ["Pause ", code(id), "?"], content, verb: "Pause" }, async (body) => {
    await call("POST", `${agentPath(id)}/pause`, { body });
    succeeded("Paused ", code(id), ".");
  });
}

/** @param {string} id @param {string} verb @param {string} loss */
function remove(id, verb, loss) {
  const content = [h("p.quiet", {}, loss)];
  return ask({ title: [`${verb} `, code(id), "?"], content, verb, dangerous: true }, async () => {
    await call("DELETE", agentPath(id));
    succeeded(`${verb}d `, code(id), ".");
  });
}

/** @type {import("./types.js").Handlers} */
export const ACTIONS = {
  acknowledge: ({ value }) =>
    call("POST", `${agentPath(value)}/ack`).then(
      () => succeeded("Acknowledged ", code(value), "."),
      failed("acknowledging ", code(value)),
    ),
  unacknowledge: ({ value }) =>
    call("DELETE", `${agentPath(value)}/ack`).then(
      () => succeeded("Took back the acknowledgement of ", code(value), "."),
      failed("taking back the acknowledgement of ", code(value)),
    ),
  resume: ({ value }) =>
    call("POST", `${agentPath(value)}/resume`).then(
      () => succeeded("Resumed ", code(value), "."),
      failed("resuming ", code(value)),
    ),
  keepLearned: ({ value }) =>
    call("POST", `${agentPath(value)}/keep-learned`).then(
      ({ schedule: { words, timezone } }) =>
        succeeded(
          code(value),
          ` is now declared to run ${words}${timezone ? ` (${timezone})` : ""}.`,
        ),
      failed("declaring ", code(value)),
    ),
  lift: ({ value }) =>
    call("DELETE", `silences/${value}`).then(
      () => succeeded("Lifted the silence."),
      failed("lifting the silence"),
    ),
  silence: ({ value }) => silence(value),
  pause: ({ value }) => pause(value),
  archive: ({ value }) =>
    remove(
      value,
      "Archive",
      "It is no longer watched. Its history is kept, and it comes back if it reports again.",
    ),
  delete: ({ value }) =>
    remove(
      value,
      "Delete",
      "Its settings are removed, and its ping URL stops working. Its history is kept.",
    ),
  acknowledgeAll: (_button, _view, route) => acknowledgeAll(route),
  silenceAll: (_button, _view, route) => silenceAll(route),
  // navigator.clipboard does not exist on a page without TLS.
  copy(button) {
    getSelection()?.selectAllChildren(/** @type {Node} */ (button.previousElementSibling));
    succeeded(document.execCommand("copy") ? "Copied." : "It is selected, for you to copy.");
  },
  dismiss,
};
