// Which rows the timeline has, in what order, and how they are coloured.

/** @import { Feature } from "../features.js" */

/** @typedef {object} Fields */

/** @type {Feature<Fields>} */
export const ROWS = {
  codecs: {},
  panels: [
    {
      id: "legend",
      title: "Legend",
      dock: "side",
      load: async () => (await import("./legend.js")).legendPanel,
    },
  ],
};
