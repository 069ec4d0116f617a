// Makes a click do what its reader meant, on a page that changes by itself.
//
// What is under the pointer stays where it is. Where it cannot, as for a finger that is still on
// its way, a button that has taken another's place takes no click for a moment.

import { holding } from "./dom.js";

/** Those that only change the view may be clicked as fast as one likes. */
const ACTING = "button:not(.chip, .pager *)";

const REACTION_MS = 700;
const JITTER_PX = 6;
// A mouse that is left lying on a list must not keep it out of order for long.
const MOUSE_HOLDS_MS = 30_000;
const FINGER_HOLDS_MS = 2000;

/**
 * `misled` is set once the button that it came to rest on has given way to another.
 * @type {{x: number, y: number, mouse: boolean, until: number, misled: boolean} | undefined}
 */
let pointer;
let lastClick = { x: 0, y: 0, at: -Infinity, meaning: "" };

/** @param {{x: number, y: number}} from @param {MouseEvent} to */
const isNear = (from, to, reach = JITTER_PX) =>
  Math.hypot(from.x - to.clientX, from.y - to.clientY) <= reach;

/** @param {Element | null | undefined} button */
const meaningOf = (button) =>
  button instanceof HTMLButtonElement
    ? JSON.stringify([button.dataset.click, button.name, button.value, button.dataset.asOf])
    : "";

const underPointer = () => pointer && document.elementFromPoint(pointer.x, pointer.y);

/** @param {DOMRect} one @param {DOMRect} other */
const overlap = (one, other) =>
  one.left < other.right &&
  other.left < one.right &&
  one.top < other.bottom &&
  other.top < one.bottom;

const buttonsInSight = () =>
  [...document.querySelectorAll(`:is(main, #outcome) ${ACTING}`)]
    .map((button) => ({ button, meaning: meaningOf(button), box: button.getBoundingClientRect() }))
    .filter(({ box }) => box.bottom > 0 && box.top < innerHeight);

/**
 * Scrolls, and makes room to do so if the page has none.
 * @param {number} distance
 */
function follow(distance) {
  const { style } = document.body;
  const to = scrollY + distance;
  if (to < 0) style.paddingTop = `${parseFloat(style.paddingTop || "0") - to}px`;
  else style.minHeight = `${Math.ceil(to) + innerHeight}px`;
  scrollTo(scrollX, Math.max(to, 0));
}

/** @param {() => void} change Anything that draws. */
export function steadily(change) {
  const under = underPointer();
  const aimedAt = meaningOf(under?.closest(ACTING));
  const { y = 0, until = 0 } = pointer ?? {};
  const held = performance.now() < until ? under : undefined;
  const items = [...(held?.closest("main ul:has(button)")?.children ?? [])];
  const item = items.find((one) => one.getBoundingClientRect().bottom >= y);
  const button = held?.closest(`main ${ACTING}`);
  const anchors = (button ? [button, item ?? button] : []).map((one) => ({
    one,
    top: one.getBoundingClientRect().top,
  }));
  const before = buttonsInSight();

  holding(item, change);
  const anchor = anchors.find(({ one }) => one.isConnected);
  const drift = anchor ? anchor.one.getBoundingClientRect().top - anchor.top : 0;
  if (Math.abs(drift) >= 1) follow(drift);
  if (!anchor && !item) Object.assign(document.body.style, { paddingTop: "", minHeight: "" });

  for (const { button, meaning, box } of buttonsInSight()) {
    if (before.some((old) => old.meaning !== meaning && overlap(old.box, box))) {
      const stayed = before.some((old) => old.meaning === meaning && old.box.top === box.top);
      if (!stayed) button.animate({ opacity: [0.3, 1] }, REACTION_MS);
    }
  }
  if (pointer?.mouse && aimedAt && aimedAt !== lastClick.meaning) {
    pointer.misled ||= meaningOf(underPointer()?.closest(ACTING)) !== aimedAt;
  }
}

/** For when the reader asks for another view, or turns to the keyboard. */
export const letGo = () => void (pointer = undefined);

/** @param {PointerEvent} event */
function track(event) {
  const mouse = event.pointerType === "mouse";
  if (mouse && pointer?.misled && isNear(pointer, event)) return;
  const until = performance.now() + (mouse ? MOUSE_HOLDS_MS : FINGER_HOLDS_MS);
  pointer = { x: event.clientX, y: event.clientY, mouse, until, misled: false };
}

/** @param {MouseEvent} event @param {number} within */
const followsClick = (event, within) =>
  event.timeStamp - lastClick.at < within && isNear(lastClick, event, 4 * JITTER_PX);

/** @param {MouseEvent} event A browser does not count a finger's taps. */
const isSecondClick = (event) =>
  event.detail > 1 || (!pointer?.mouse && followsClick(event, REACTION_MS));

/**
 * Starts watching. It must come before any other listener for clicks.
 * @param {() => void} onMiss Is told of a click that was stopped, unless it was a mere repeat.
 */
export function guardClicks(onMiss) {
  addEventListener("pointermove", track, true);
  addEventListener("pointerdown", track, true);
  addEventListener("keydown", letGo, true);
  addEventListener("wheel", () => pointer && (pointer.misled = false), { passive: true });
  document.documentElement.addEventListener("mouseleave", letGo);
  /** @param {MouseEvent} event */
  function judge(event) {
    const button = event.target instanceof Element && event.target.closest(ACTING);
    if (!button) return;
    // The keyboard's focus follows its button, wherever that goes.
    const pointed = event.detail > 0;
    const repeat = pointed && isSecondClick(event);
    const missed = pointed && (pointer?.misled || button.getAnimations().length > 0);
    if (pointer) pointer.misled = false;
    if (!repeat && !missed && !button.closest("[data-gone]")) {
      const at = pointed ? event.timeStamp : -Infinity;
      lastClick = { x: event.clientX, y: event.clientY, at, meaning: meaningOf(button) };
      return;
    }
    event.preventDefault();
    event.stopImmediatePropagation();
    // The note of the reader's own last click has its Undo, and must stay.
    if (missed && !repeat && !followsClick(event, FINGER_HOLDS_MS)) onMiss();
  }
  addEventListener("click", judge, true);
}
