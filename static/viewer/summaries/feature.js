// Where the time goes: by region, call path and location, and over time.

/** @import { Feature } from "../features.js" */

/** @typedef {object} Fields */

/** @type {Feature<Fields>} */
export const SUMMARIES = {
  codecs: {},
  panels: [
    {
      id: "profile",
      title: "Profile",
      dock: "bottom",
      load: async () => (await import("./profile.js")).profilePanel,
    },
  ],
};
