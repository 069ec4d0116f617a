// Asking before something is done, and saying how it went.

import { explain } from "./api.js";
import { byId, h, render } from "./dom.js";
import { steadily } from "./pointer.js";

/** @typedef {import("./dom.js").Child} Child */

const SHOWN_MS = 6000;
const UNDOABLE_MS = 20_000;

const dialog = /** @type {HTMLDialogElement} */ (byId("question"));
let fading = 0;
/** @type {(() => Promise<unknown>) | undefined} */
let reversal;

/** @param {Child[]} content */
function note(...content) {
  clearTimeout(fading);
  reversal = undefined;
  steadily(() => render(byId("outcome"), ...content));
}

export const dismiss = () => note();

/**
 * It stays while the reader is on it.
 * @param {number} wait
 */
function fadeAfter(wait) {
  const inUse = () => byId("outcome").matches(":hover, :focus-within");
  fading = setTimeout(() => (inUse() ? fadeAfter(SHOWN_MS) : dismiss()), wait);
}

/** @param {Child[]} words They name what it was done to. */
export function succeeded(...words) {
  note(h("span", {}, ...words));
  fadeAfter(SHOWN_MS);
}

/**
 * The same, with Undo.
 * @param {() => Promise<Child[]>} reverse Gives its own words. @param {Child[]} words
 */
export function undoable(reverse, ...words) {
  const button = h("button.small", { "data-click": "undo", "data-key": "undo" }, "Undo");
  note(h("span", {}, ...words), button);
  reversal = () => reverse().then((said) => succeeded(...said), failed("undoing it"));
  fadeAfter(UNDOABLE_MS);
}

export const undo = () => reversal?.();

/**
 * For `catch`. A failure stays until it is dismissed.
 * @param {Child[]} what Such as "lifting the silence".
 */
export const failed =
  (...what) =>
  (/** @type {unknown} */ error) =>
    note(
      h("span", {}, "Error ", ...what, `: ${explain(error)}.`),
      h("button.small", { "data-click": "dismiss" }, "Dismiss"),
    );

/**
 * Opens the dialog. It stays open, and says why, if `act` fails.
 * @param {{title: Child[], content: Child[], verb: string, dangerous?: boolean}} question
 * @param {(fields: Record<string, string>) => Promise<void>} act
 * @returns {Promise<unknown>} Once it is closed.
 */
export function ask({ title, content, verb, dangerous = false }, act) {
  const refusal = h("p.bad", { id: "refusal", role: "alert" });
  const cancel = h("button", { type: "button", autofocus: dangerous }, "Cancel");
  const form = /** @type {HTMLFormElement} */ (
    h(
      "form",
      {},
      h("h2", { id: "question-title" }, ...title),
      ...content,
      refusal,
      h("div.actions", {}, h(dangerous ? "button.danger" : "button.primary", {}, verb), cancel),
    )
  );
  cancel.addEventListener("click", () => dialog.close());
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (form.hasAttribute("aria-busy")) return;
    form.setAttribute("aria-busy", "true");
    try {
      await act(/** @type {Record<string, string>} */ (Object.fromEntries(new FormData(form))));
      dialog.close();
    } catch (error) {
      render(refusal, `Error: ${explain(error)}.`);
    } finally {
      form.removeAttribute("aria-busy");
    }
  });
  dialog.replaceChildren(form);
  if (!dialog.open) dialog.showModal();
  return new Promise((closed) => dialog.addEventListener("close", closed, { once: true }));
}
