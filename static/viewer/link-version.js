// The version of a link's parameters, which is its `v`.
//
// Links are kept for ever. A parameter may be added, but never change its meaning; if one must,
// raise LINK_VERSION and translate older links in `parseView` and `parseChoices`.
import { button, placeholder } from "../shared/controls.js";

export const LINK_VERSION = 1;

/**
 * The highest version in an address, where each of several views has its own, such as `a.v`.
 * @param {string} url
 */
function versionOf(url) {
  const params = [...new URLSearchParams(new URL(url).hash.slice(1))];
  const versions = params.filter(([name]) => /^(\w\.)?v$/.test(name));
  return Math.max(0, ...versions.map(([, text]) => Number.parseInt(text, 10) || 0));
}

/** @param {string} url */
function goTo(url) {
  history.replaceState(null, "", url);
  location.reload();
}

/**
 * Starts a page, unless its link is from a later release: this one would show something else than
 * the sender saw. Such a link stays in the address bar as it came.
 * @param {HTMLElement} main Where the refusal goes.
 * @param {() => void} start
 */
export function startUnlessNewer(main, start) {
  const version = versionOf(location.href);
  const isRefused = version > LINK_VERSION;
  addEventListener("hashchange", (event) => {
    if (isRefused || versionOf(event.newURL) > LINK_VERSION) {
      event.stopImmediatePropagation();
      goTo(event.newURL);
    }
  });
  if (!isRefused) {
    start();
    return;
  }
  main.replaceChildren(
    placeholder(
      "This link is from a newer Tracedeck",
      `The link has format version ${version}, and this server reads up to version ${LINK_VERSION}.`,
      button("Open without the link's view", () => goTo(location.pathname)),
    ),
  );
}
