// Acknowledging, silencing and lifting a silence, and saying how each went.

import * as api from "./api.js";
import { byId, h, render } from "./dom.js";

const SHOWN_MS = 6000;

const dialog = /** @type {HTMLDialogElement} */ (byId("silence"));
const form = /** @type {HTMLFormElement} */ (dialog.querySelector("form"));
let fading = 0;

/** @param {string} text */
function succeeded(text) {
  clearTimeout(fading);
  render(byId("outcome"), text);
  fading = setTimeout(dismiss, SHOWN_MS);
}

/**
 * A failure stays until it is dismissed.
 * @param {string} text
 */
function failed(text) {
  clearTimeout(fading);
  render(byId("outcome"), text, h("button.small", { "data-action": "dismiss" }, "Dismiss"));
}

export const dismiss = () => render(byId("outcome"));

/** @param {string} id */
export const acknowledge = (id) =>
  api.acknowledge(id).then(
    () => succeeded(`Acknowledged ${id}.`),
    (error) => failed(`Error acknowledging ${id}: ${api.explain(error)}.`),
  );

/** @param {string} id */
export const lift = (id) =>
  api.liftSilence(id).then(
    () => succeeded("Lifted the silence."),
    (error) => failed(`Error lifting the silence: ${api.explain(error)}.`),
  );

/** @param {string} id */
export function askForSilence(id) {
  form.reset();
  // The match is a glob, and must fit this agent alone.
  form.match.value = id.replace(/[*?[]/g, "\\$&");
  render(byId("refusal"));
  dialog.showModal();
}

export const cancelSilence = () => dialog.close();

export async function submitSilence() {
  if (form.hasAttribute("aria-busy")) return;
  form.setAttribute("aria-busy", "true");
  try {
    const { match } = await api.addSilence(Object.fromEntries(new FormData(form)));
    dialog.close();
    succeeded(`Silenced ${match} for ${form.duration.value}.`);
  } catch (error) {
    render(byId("refusal"), `Error: ${api.explain(error)}.`);
  } finally {
    form.removeAttribute("aria-busy");
  }
}
