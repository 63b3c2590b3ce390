// Paints a part of the page onto a canvas: its backgrounds, borders, texts and canvases.
//
// A browser can't photograph its own page. The charts use little enough of CSS that this is close.

/** What only serves the pointer and the keyboard. */
const LEFT_OUT = "svg, .button, .time-cursor, .advice, [popover]";

/**
 * @param {CanvasRenderingContext2D} context
 * @param {DOMRect} box
 * @param {CSSStyleDeclaration} style
 */
function paintBox(context, { x, y, width, height }, style) {
  const [top, right, bottom] = [
    style.borderTopWidth,
    style.borderRightWidth,
    style.borderBottomWidth,
  ].map(Number.parseFloat);
  context.fillStyle = style.backgroundColor;
  context.fillRect(x, y, width, height);
  context.fillStyle = style.borderTopColor;
  context.fillRect(x, y, width, top);
  context.fillStyle = style.borderRightColor;
  context.fillRect(x + width - right, y, right, height);
  context.fillStyle = style.borderBottomColor;
  context.fillRect(x, y + height - bottom, width, bottom);
}

/**
 * @param {CanvasRenderingContext2D} context
 * @param {string} text
 * @param {DOMRect | undefined} line
 * @param {CSSStyleDeclaration} style
 */
function paintText(context, text, line, style) {
  if (line) {
    context.font = `${style.fontWeight} ${style.fontSize} ${style.fontFamily}`;
    context.fillStyle = style.color;
    context.textBaseline = "middle";
    context.fillText(text, line.x, line.y + line.height / 2);
  }
}

/** @param {Node} node */
function firstLineOf(node) {
  const range = new Range();
  range.selectNodeContents(node);
  return range.getClientRects()[0];
}

/**
 * @param {CanvasRenderingContext2D} context Its origin is the window's.
 * @param {Element} element
 */
export function paintElement(context, element) {
  if (element.matches(LEFT_OUT) || !element.checkVisibility({ visibilityProperty: true })) {
    return;
  }
  const box = element.getBoundingClientRect();
  const style = getComputedStyle(element);
  context.save();
  paintBox(context, box, style);
  if (style.overflow !== "visible" || style.contain === "strict") {
    context.beginPath();
    context.rect(box.x, box.y, box.width, box.height);
    context.clip();
  }
  if (element instanceof HTMLCanvasElement && element.width * element.height > 0) {
    context.drawImage(element, box.x, box.y, box.width, box.height);
  } else if (element instanceof HTMLSelectElement) {
    paintText(context, ` ${element.selectedOptions[0]?.text ?? ""}`, box, style);
  }
  for (const child of element.childNodes) {
    if (child instanceof Element) {
      paintElement(context, child);
    } else {
      paintText(context, child.textContent ?? "", firstLineOf(child), style);
    }
  }
  context.restore();
}
