// Who sends what to whom, and what is read and written.

/** @import { Feature } from "../features.js" */

/** @typedef {object} Fields */

/** @type {Feature<Fields>} */
export const COMMUNICATION = { codecs: {} };
