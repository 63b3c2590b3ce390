// What a page says, as the `shows` and `hides` of views.js name it.

/** Runs in the page. */
function readPage() {
  const nameOf = (control) =>
    control.ariaLabel ?? (control.labels?.[0] ?? control).firstChild?.textContent.trim();
  const inSight = (selector) =>
    [...document.querySelectorAll(selector)].filter((each) => each.checkVisibility());
  const on = inSight(
    "[aria-pressed=true], [aria-selected=true], [aria-current=true], input:checked",
  );
  const filled = inSight("select, textarea, input:not([type=checkbox])");
  const texts = [
    // biome-ignore lint/performance/useDomNodeTextContent: only what is shown counts
    document.body.innerText,
    ...on.map(
      (control) => `[${control.ariaLabel ?? (control.labels?.[0] ?? control).textContent}]`,
    ),
    ...filled.map((control) => `[${nameOf(control)}: ${control.value}]`),
  ];
  return texts.join(" ").replace(/\s+/g, " ");
}

export function pageText(page) {
  return page.evaluate(readPage);
}
