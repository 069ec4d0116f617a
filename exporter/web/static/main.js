// Keeps the page in step with heartwatch and with the URL, and hands out what the reader does.

import * as actions from "./actions.js";
import * as api from "./api.js";
import { detail } from "./detail.js";
import { byId, render } from "./dom.js";
import { count } from "./format.js";
import { contact, warnings } from "./health.js";
import { overview } from "./overview.js";
import { hrefWith, readRoute } from "./route.js";

/** @typedef {import("./types.js").View} View */

const REFRESH_MS = 2000;
const TYPING_MS = 150;

let route = readRoute();
/**
 * The open agent's by its id, and the overview's, which is kept for coming back to, by "".
 * @type {Map<string, View>}
 */
const views = new Map();
/** @type {import("./health.js").Trouble} */
const trouble = {};
let timer = 0;
let latestTurn = 0;
let overviewScroll = 0;

function draw() {
  const view = views.get(route.agent);
  const stale = Boolean(trouble.live);
  const down = view?.summary.states.down;
  const alarm = stale ? "No contact" : down && `${count(down)} down`;
  document.title = [alarm, route.agent, "heartwatch"].filter(Boolean).join(" · ");
  document.body.classList.toggle("stale", stale);
  render(byId("contact"), ...contact(view?.summary, trouble));
  render(byId("warnings"), ...warnings(view?.summary, trouble));
  byId("overview").hidden = Boolean(route.agent);
  byId("detail").hidden = !route.agent;
  if (route.agent) render(byId("detail"), ...detail(view, route.agent));
  else render(byId("overview"), ...overview(view, route, stale));
}

// The records come second: they need the store, and who is down must show without it.
async function refresh() {
  const turn = latestTurn;
  const { agent } = route;
  /**
   * @param {keyof typeof trouble} part
   * @param {Promise<Partial<View>>} loading
   * @returns {Promise<boolean>} Whether it loaded, and is still wanted.
   */
  async function show(part, loading) {
    const result = await loading.catch(api.explain);
    if (turn !== latestTurn) return false;
    trouble[part] = typeof result === "string" ? result : undefined;
    if (typeof result !== "string") views.set(agent, Object.assign({}, views.get(agent), result));
    draw();
    return !trouble[part];
  }
  try {
    if (await show("live", api.getLive(route))) await show("records", api.getRecords(agent));
  } finally {
    if (turn === latestTurn) refreshIn(REFRESH_MS);
  }
}

/**
 * Answers that are still on their way are dropped.
 * @param {number} milliseconds
 */
function refreshIn(milliseconds) {
  ++latestTurn;
  clearTimeout(timer);
  timer = setTimeout(refresh, milliseconds);
}

function navigate() {
  const left = route.agent;
  route = readRoute();
  refreshIn(0);
  if (route.agent === left) return;
  if (left) views.delete(left);
  draw();
  const link =
    !route.agent && document.querySelector(`#overview [data-agent="${CSS.escape(left)}"]`);
  const start = link || document.querySelector("main > :not([hidden]) h1");
  if (start instanceof HTMLElement) start.focus({ preventScroll: true });
  scrollTo(0, route.agent ? 0 : overviewScroll);
}

/**
 * Filters leave no trail for the Back button.
 * @param {Record<string, string>} changes
 */
function filter(changes, wait = 0) {
  history.replaceState(null, "", hrefWith({ limit: "", ...changes }));
  route = readRoute();
  refreshIn(wait);
}

/**
 * By `data-action`.
 * @type {Record<string, (button: HTMLButtonElement) => unknown>}
 */
const BUTTONS = {
  acknowledge: ({ value }) => actions.acknowledge(value).then(() => refreshIn(0)),
  lift: ({ value }) => actions.lift(value).then(() => refreshIn(0)),
  silence: ({ value }) => actions.askForSilence(value),
  cancel: actions.cancelSilence,
  dismiss: actions.dismiss,
  filter: ({ name, value, ariaPressed }) =>
    filter({ show: "", reason: "", [name]: ariaPressed === "true" ? "" : value }),
  clear: () => filter({ q: "", show: "", kind: "", reason: "" }),
  more: ({ value }) => filter({ limit: value }),
};

addEventListener("click", ({ target }) => {
  const button = target instanceof Element && target.closest("button");
  if (button && button.dataset.action) BUTTONS[button.dataset.action](button);
});
byId("overview").addEventListener("input", ({ target }) => {
  const { name, value } = /** @type {HTMLInputElement} */ (target);
  filter({ [name]: value }, TYPING_MS);
});
addEventListener("submit", (event) => {
  event.preventDefault();
  actions.submitSilence().then(() => refreshIn(0));
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.target instanceof HTMLInputElement) return;
  event.preventDefault();
  document.getElementById("search")?.focus();
});
addEventListener("scroll", () => {
  if (!route.agent) overviewScroll = scrollY;
});
addEventListener("hashchange", navigate);
// A phone that wakes, or finds its network again, must not go on showing what was true before.
addEventListener("online", () => refreshIn(0));
document.addEventListener("visibilitychange", () => document.hidden || refreshIn(0));

history.scrollRestoration = "manual";
refresh();
