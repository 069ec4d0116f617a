// Builds elements and updates the page to match them. Strings only ever become text, never markup.

/** @typedef {Element | string | false | null | undefined} Child */

const SVG_TAGS = new Set(["svg", "g", "title", "path", "rect", "line", "circle", "text"]);

/** @param {Child[]} children */
const present = (children) => /** @type {(Element | string)[]} */ (children.filter(Boolean));

/**
 * @param {string} selector A tag and its classes, such as "p.quiet".
 * @param {Record<string, string | boolean>} attributes `data-key` tells an item from its siblings.
 * @param {Child[]} children
 * @returns {Element}
 */
export function h(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag)
    : document.createElement(tag);
  element.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== false) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...present(children));
  return element;
}

/** @param {string} id */
export const byId = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/**
 * Changes only what differs, so that focus, selected text and scroll positions survive. If the
 * focused control goes, focus moves to the card or section that held it.
 * @param {Element} parent @param {Child[]} children
 */
export function render(parent, ...children) {
  const holders = [];
  for (let at = document.activeElement; at; at = at.parentElement) holders.push(at);
  patchChildren(parent, h("div", {}, ...children));
  const heir = holders.find((one, i) => one.isConnected && (i === 0 || one.matches("[tabindex]")));
  if (heir instanceof HTMLElement && heir !== document.activeElement) {
    heir.focus({ preventScroll: true });
  }
}

/** @param {Element} parent Children without a key are told apart by their order. */
function childrenByKey(parent) {
  /** @type {Map<string, ChildNode>} */
  const nodes = new Map();
  /** @type {Map<string, number>} */
  const seen = new Map();
  for (const node of parent.childNodes) {
    const own = node instanceof Element ? node.getAttribute("data-key") : null;
    const key = `${node.nodeName}/${own}`;
    seen.set(key, (seen.get(key) ?? 0) + 1);
    nodes.set(`${seen.get(key)}/${key}`, node);
  }
  return nodes;
}

/** @type {Element | undefined} */
let held;

/**
 * While `draw` runs, this item of a list and those before it keep their places. New ones come after
 * it, and one that should go stays behind with `data-gone`.
 * @param {Element | undefined} item @param {() => void} draw
 */
export function holding(item, draw) {
  held = item;
  try {
    draw();
  } finally {
    held = undefined;
  }
}

/** @param {Map<string, ChildNode>} existing @param {Map<string, ChildNode>} wanted */
function aroundHeld(existing, wanted) {
  const nodes = [...existing];
  const last = held ? nodes.findIndex(([, node]) => node.contains(held ?? null)) : -1;
  if (last < 0 || (nodes[last][1] !== held && wanted.has(nodes[last][0]))) return wanted;
  const staying = nodes.slice(0, last + 1);
  for (const [key, node] of staying) {
    if (!wanted.has(key) && node instanceof Element) node.setAttribute("data-gone", "");
  }
  return new Map([...staying, ...wanted]);
}

/** @param {Element} parent @param {Element} model */
function patchChildren(parent, model) {
  const existing = childrenByKey(parent);
  const wanted = aroundHeld(existing, childrenByKey(model));
  for (const [key, node] of existing) {
    if (!wanted.has(key)) node.remove();
  }
  let next = parent.firstChild;
  for (const [key, fresh] of wanted) {
    const node = existing.get(key) ?? fresh;
    if (node === next) next = node.nextSibling;
    else parent.insertBefore(node, next);
    if (node instanceof Element && fresh instanceof Element) {
      if (node !== fresh) patchElement(node, fresh);
    } else if (node.nodeValue !== fresh.nodeValue) {
      node.nodeValue = fresh.nodeValue;
    }
  }
}

/** @param {Element} element @param {Element} model */
function patchElement(element, model) {
  // A field is set only when what it is drawn with changes, so a refresh loses nothing typed.
  const field = element.matches("input, select, textarea");
  const drawn = field && drawnValue(element) !== drawnValue(model);
  const { value } = /** @type {HTMLInputElement} */ (model);
  for (const name of element.getAttributeNames()) {
    // What the reader has unfolded stays so.
    if (!model.hasAttribute(name) && name !== "open") element.removeAttribute(name);
  }
  for (const { name, value } of model.attributes) {
    if (element.getAttribute(name) !== value) element.setAttribute(name, value);
  }
  patchChildren(element, model);
  const input = /** @type {HTMLInputElement} */ (element);
  if (drawn && input.value !== value) input.value = value;
}

/** @param {Element} field */
const drawnValue = (field) =>
  (field.querySelector("[selected]") ?? field).getAttribute("value") ?? field.textContent;
