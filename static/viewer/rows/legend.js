// The colours of the regions in the window, by category. A click makes one stand out.

/** @import { ProfileReply } from "../../shared/replies.js" */
/** @import { ShownRegion } from "../trace.js" */
/** @import { Viewer } from "../viewer.js" */
/** @import { PanelContent } from "../panels/panels.js" */
import { filterBox, textButton } from "../../shared/controls.js";
import { div, el, fill, span } from "../../shared/dom.js";
import { formatCount, formatPercent } from "../../shared/format.js";
import { whenChanged } from "../../shared/pacing.js";
import { regionName } from "../panels/cells.js";
import { withShares } from "../panels/shares.js";

const FIRST_REGIONS = 8;
const MORE_REGIONS = 100;

/** @typedef {{name: string, share: number, regions: ShownRegion[]}} Category */

/**
 * @param {ProfileReply} profile
 * @param {ShownRegion[]} regions
 * @returns {Category[]} The most time first, as are their regions.
 */
function categoriesOf(profile, regions) {
  /** @type {Map<string, Category>} */
  const categories = new Map();
  for (const { id, share } of withShares(profile)) {
    const name = regions[id].category;
    const category = categories.get(name) ?? { name, share: 0, regions: [] };
    category.share += share;
    category.regions.push(regions[id]);
    categories.set(name, category);
  }
  return [...categories.values()].sort((a, b) => b.share - a.share);
}

/**
 * @param {Viewer} viewer
 * @returns {PanelContent}
 */
export function legendPanel(viewer) {
  const { trace, store } = viewer;
  const filter = filterBox("Filter the legend", store.redraw);
  const list = div("legend-list");
  /** @type {ReadonlyMap<string, number>} How many regions the reader wants of a category. */
  let limits = new Map();
  /** @type {Map<string, HTMLElement>} By region. */
  const entries = new Map();

  /** @param {ShownRegion} region */
  const entry = (region) => {
    const element = textButton(() => viewer.toggleHighlight(region.name), regionName(region));
    element.classList.add("legend-entry");
    entries.set(region.name, element);
    return element;
  };

  /** @param {Category} category */
  const section = ({ name, share, regions }) => {
    const matches = regions.filter((region) => filter.matches(region.name));
    const limit = limits.get(name) ?? FIRST_REGIONS;
    const showMore = () => {
      limits = new Map([...limits, [name, limit + MORE_REGIONS]]);
      store.redraw();
    };
    const rest = matches.length - limit;
    return (
      matches.length > 0 &&
      div(
        "legend-category",
        el("h2", {}, span("clipped", name), span("soft", formatPercent(share))),
        ...matches.slice(0, limit).map(entry),
        rest > 0 && textButton(showMore, span("more", `${formatCount(rest)} more`)),
      )
    );
  };

  const show = whenChanged((/** @type {ProfileReply} */ profile, /** @type {unknown[]} */ ..._) => {
    entries.clear();
    fill(list, ...categoriesOf(profile, trace.regions).map(section));
    if (entries.size === 0) {
      fill(list, el("p", { class: "soft" }, "No regions to show here."));
    }
  });
  return {
    element: div("legend", filter.element, list),
    render(view) {
      const { reply } = viewer.profile(view);
      if (reply) {
        show(reply, filter.element.value, limits);
      }
      for (const [name, element] of entries) {
        element.ariaPressed = String(name === view.region);
      }
    },
  };
}
