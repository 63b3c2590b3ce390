// Building elements. Strings only ever become text nodes, so a trace's names cannot become markup.

/** @typedef {Node | string | null | false} Child Null and false are left out. */
/** @typedef {{x: number, y: number}} Point */

/** @param {Child[]} children */
function present(children) {
  return children.filter((child) => child !== null && child !== false);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} [attributes]
 * @param {Child[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function el(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, value);
  }
  element.append(...present(children));
  return element;
}

/**
 * @param {string} className
 * @param {Child[]} children
 */
export function div(className, ...children) {
  return el("div", { class: className }, ...children);
}

/**
 * @param {string} className
 * @param {Child[]} children
 */
export function span(className, ...children) {
  return el("span", { class: className }, ...children);
}

/**
 * Replaces an element's children.
 * @param {Element} element
 * @param {Child[]} children
 */
export function fill(element, ...children) {
  element.replaceChildren(...present(children));
}

/**
 * Leaves an unchanged text alone, which spares a layout and a screen reader's repetition.
 * @param {Element} element
 * @param {string} text
 */
export function setText(element, text) {
  if (element.textContent !== text) {
    element.textContent = text;
  }
}

/**
 * Makes `children` the children of `parent` without detaching those that stay in order, so that
 * they keep the focus and a click in progress.
 * @param {Element} parent
 * @param {Element[]} children
 */
export function keepChildren(parent, children) {
  const wanted = new Set(children);
  for (const child of [...parent.children]) {
    if (!wanted.has(child)) {
      child.remove();
    }
  }
  children.forEach((child, index) => {
    if (parent.children[index] !== child) {
      parent.insertBefore(child, parent.children[index] ?? null);
    }
  });
}

/**
 * Follows one pointer from its press until its release, also outside the element.
 * @param {HTMLElement} element
 * @param {(press: PointerEvent) => {move: (event: PointerEvent) => void, end?: (event: PointerEvent) => void}} begin
 */
export function onDrag(element, begin) {
  element.addEventListener("pointerdown", (press) => {
    if (press.button !== 0 || !press.isPrimary) {
      return;
    }
    const drag = begin(press);
    const listening = new AbortController();
    /** @type {(type: "pointermove" | "pointerup" | "pointercancel", act: (event: PointerEvent) => void) => void} */
    const listen = (type, act) =>
      element.addEventListener(type, (event) => event.isPrimary && act(event), {
        signal: listening.signal,
      });
    element.setPointerCapture(press.pointerId);
    listen("pointermove", drag.move);
    listen("pointercancel", () => listening.abort());
    listen("pointerup", (event) => {
      listening.abort();
      drag.end?.(event);
    });
  });
}

/**
 * Where a pointer is, from an element's top left corner.
 * @param {Element} element
 * @param {MouseEvent} event
 */
export function pointIn(element, event) {
  const box = element.getBoundingClientRect();
  return { x: event.clientX - box.left, y: event.clientY - box.top };
}
