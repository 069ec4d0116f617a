// Keeps the page in step with heartwatch and with the URL, and hands out what the reader does.

import { ACTIONS } from "./actions.js";
import { explain } from "./api.js";
import { audit } from "./audit.js";
import { detail } from "./detail.js";
import { succeeded } from "./dialog.js";
import { byId, render } from "./dom.js";
import { explanation } from "./explanation.js";
import { form } from "./form.js";
import { count } from "./format.js";
import { contact, sections, warnings } from "./health.js";
import { onCall } from "./on-call.js";
import { overview } from "./overview.js";
import { guardClicks, letGo, steadily } from "./pointer.js";
import { report } from "./report.js";
import { readRoute } from "./route.js";

/** @typedef {import("./types.js").View} View */

const RETRY_MS = 2000;
const TYPING_MS = 150;

let route = readRoute();
/** @type {Record<string, import("./types.js").Screen>} */
const SCREENS = { report, "on-call": onCall, new: form, edit: form, explain: explanation, audit };
const screen = () => SCREENS[route.view] ?? (route.agent ? detail : overview);

/** Views that differ only in their filters are one place. The overview's is "". */
const place = () => (screen() === overview ? "" : `${route.view}/${route.agent}`);

/**
 * What is known of this place, and of the overview, which is kept for coming back to.
 * @type {Map<string, Partial<View>>}
 */
const views = new Map();
/** @type {import("./health.js").Trouble} */
const trouble = {};
/** @type {import("./types.js").Overview | undefined} */
let service;
let overviewScroll = 0;

const draw = () => steadily(drawView);

function drawView() {
  const view = views.get(place());
  const stale = Boolean(trouble.live);
  const down = service?.fleet.down;
  const alarm = stale ? "No contact" : down && `${count(down)} down`;
  document.title = [alarm, screen().title(route), "heartwatch"].filter(Boolean).join(" · ");
  document.body.classList.toggle("stale", stale);
  render(byId("sections"), ...sections(service, route));
  render(byId("contact"), ...contact(service, trouble));
  render(byId("warnings"), ...warnings(service, trouble));
  byId("overview").hidden = place() !== "";
  byId("detail").hidden = place() === "";
  const latest = view?.overview ?? service;
  const content = latest ? screen().draw({ ...view, overview: latest }, route, stale) : [];
  render(byId(place() ? "detail" : "overview"), ...content);
}

/**
 * Loads one part of the view again and again. Returns what starts it afresh, which drops an answer
 * that is still on its way.
 * @param {keyof typeof trouble} part @param {() => number} pause
 */
function poll(part, pause) {
  let timer = 0;
  let latestTurn = 0;
  async function load() {
    const turn = latestTurn;
    const result = await screen()[part](route).catch(explain);
    if (turn !== latestTurn) return;
    restart(typeof result === "string" ? RETRY_MS : pause());
    trouble[part] = typeof result === "string" ? result : undefined;
    if (typeof result !== "string") {
      views.set(place(), { ...views.get(place()), ...result });
      service = result.overview ?? service;
    }
    draw();
  }
  /** @param {number} wait */
  function restart(wait) {
    ++latestTurn;
    clearTimeout(timer);
    timer = setTimeout(load, wait);
  }
  return restart;
}

const pace = () => (service ? 1000 * service.refreshSeconds : RETRY_MS);

// The records need the store, and who is down must show without it.
const polls = [poll("live", pace), poll("records", () => screen().recordsLast?.(route) ?? pace())];
const refresh = (wait = 0) => polls.forEach((restart) => restart(wait));

function navigate() {
  const left = { place: place(), agent: route.agent };
  route = readRoute();
  letGo();
  refresh(document.activeElement?.matches("#search") ? TYPING_MS : 0);
  if (place() === left.place) return draw();
  if (left.place) views.delete(left.place);
  trouble.records = undefined;
  render(byId("detail"));
  draw();
  const link = !place() && document.querySelector(`[data-agent="${CSS.escape(left.agent)}"]`);
  const start = link || document.querySelector("main > :not([hidden]) h1");
  if (start instanceof HTMLElement) start.focus({ preventScroll: true });
  scrollTo(0, place() ? 0 : overviewScroll);
}

/** @type {WeakSet<Element>} Buttons whose last click is still being worked on. */
const busy = new WeakSet();

/**
 * An element names its handler in `data-click`, `data-input` and so on. A handler that gives a
 * promise has changed something at heartwatch, or fetched something.
 * @param {Event} event
 */
async function handle(event) {
  const element = event.target instanceof Element && event.target.closest(`[data-${event.type}]`);
  const view = views.get(place());
  if (!(element instanceof HTMLElement)) return;
  // Opening the page anew is what makes a proxy send its reader to sign in.
  if (element.dataset.click === "signIn") return location.reload();
  if (!service || busy.has(element)) return;
  if (event.type === "submit") event.preventDefault();
  const handler = { ...ACTIONS, ...screen().handlers }[element.dataset[event.type] ?? ""];
  const work = handler(/** @type {any} */ (element), { overview: service, ...view }, route);
  draw();
  if (!(work instanceof Promise)) return;
  if (event.type === "click") busy.add(element);
  await work.finally(() => busy.delete(element));
  draw();
  refresh(event.type === "input" ? TYPING_MS : 0);
}

guardClicks(() => succeeded("Nothing was done: the page changed under the pointer."));
for (const type of ["click", "input", "change", "submit", "toggle"]) {
  addEventListener(type, handle, { capture: true });
}
addEventListener("keydown", (event) => {
  const typing = event.target instanceof Element && event.target.closest("input, textarea, dialog");
  if (event.key !== "/" || typing || place()) return;
  event.preventDefault();
  document.getElementById("search")?.focus();
});
addEventListener("scroll", () => {
  if (!place()) overviewScroll = scrollY;
});
addEventListener("hashchange", navigate);
// A phone that wakes, or finds its network again, must not go on showing what was true before.
addEventListener("online", () => refresh());
document.addEventListener("visibilitychange", () => document.hidden || refresh());

history.scrollRestoration = "manual";
refresh();
