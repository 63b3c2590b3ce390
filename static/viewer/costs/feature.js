// Why a run is slow: the ranked costs, wait states, the critical path and efficiency.

/** @import { Feature } from "../features.js" */

/** @typedef {object} Fields */

/** @type {Feature<Fields>} */
export const COSTS = { codecs: {} };
