// Makes elements. Strings become text nodes and attribute values, and are never parsed as HTML.

/** @typedef {Record<string, string | number | boolean | undefined | ((event: never) => unknown)>} Attributes */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Attributes} [attributes] A function, under a name such as onclick, is a listener.
 * @param {Child[]} children
 */
export const h = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 */
function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice(2), /** @type {EventListener} */ (value));
    else if (value !== undefined && value !== false) element.setAttribute(name, value === true ? "" : String(value));
  }
  replace(element, children);
  return element;
}

/**
 * @param {Child} child
 * @returns {(Node | string)[]}
 */
const flatten = (child) => (Array.isArray(child) ? child.flatMap(flatten) : child ? [child] : []);

/**
 * @param {Element} parent
 * @param {Child[]} children
 */
export const replace = (parent, ...children) => parent.replaceChildren(...flatten(children));

/** @param {Element} control */
const identity = (control) =>
  `${control.tagName} ${control.getAttribute("name") ?? control.ariaLabel ?? control.textContent}`;

/**
 * Redraws part of the page, and puts the keyboard's focus back on the same control.
 * @param {Element} container
 * @param {() => void} redraw
 */
export function keepFocus(container, redraw) {
  const focused = document.activeElement;
  const wanted = focused && container.contains(focused) && identity(focused);
  redraw();
  if (!wanted || document.activeElement === focused) return;
  const controls = [...container.querySelectorAll("a, button, input, select, [tabindex]")];
  const same = focused.isConnected ? focused : controls.find((control) => identity(control) === wanted);
  if (same instanceof HTMLElement) same.focus({ preventScroll: true });
}
