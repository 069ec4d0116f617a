// Asking before something is done, and saying how it went.

import { explain } from "./api.js";
import { byId, h, render } from "./dom.js";

/** @typedef {import("./dom.js").Child} Child */

const SHOWN_MS = 6000;

const dialog = /** @type {HTMLDialogElement} */ (byId("question"));
let fading = 0;

export const dismiss = () => render(byId("outcome"));

/** @param {Child[]} words */
export function succeeded(...words) {
  clearTimeout(fading);
  render(byId("outcome"), h("span", {}, ...words));
  fading = setTimeout(dismiss, SHOWN_MS);
}

/**
 * For `catch`. A failure stays until it is dismissed.
 * @param {Child[]} what Such as "lifting the silence".
 */
export const failed =
  (...what) =>
  (/** @type {unknown} */ error) => {
    clearTimeout(fading);
    render(
      byId("outcome"),
      h("span", {}, "Error ", ...what, `: ${explain(error)}.`),
      h("button.small", { "data-click": "dismiss" }, "Dismiss"),
    );
  };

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
