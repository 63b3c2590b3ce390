// Finding states by name and length.

/** @import { Feature } from "../features.js" */

/** @typedef {object} Fields */

/** @type {Feature<Fields>} */
export const SEARCH = { codecs: {} };
