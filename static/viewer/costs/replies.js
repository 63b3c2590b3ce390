// What the routes costs, efficiency, waits and critical_path give, as far as the page uses it.

/** @import { WaitKind } from "./feature.js" */

/**
 * @typedef {"complete" | "partial" | "unavailable"} Coverage
 *
 * @typedef {object} Worst The worst instance; all null where there is none.
 * @property {number | null} worst_start_ns
 * @property {number | null} worst_ns
 * @property {number | null} worst_location
 * @property {number | null} worst_state
 *
 * @typedef {Worst & {
 *   kind: string, sentence: string, lost_ns: number, share: number,
 *   pattern: WaitKind | null, region: number | null, cause: number | null,
 * }} Cost
 * @typedef {{costs: Cost[], lost_share: number | null, caveats: {sentence: string}[]}} CostsReply
 *
 * @typedef {object} EfficiencyReply
 * @property {number | null} load_balance
 * @property {number | null} communication
 * @property {number | null} parallel
 * @property {string | null} unavailable
 *
 * @typedef {Worst & {wait_ns: number | null, count: number | null}} WaitTotal
 * @typedef {WaitTotal & {
 *   kind: WaitKind, main_cause: number | null, main_cause_ns: number | null,
 * }} WaitGroup
 * @typedef {WaitGroup & {coverage: Coverage, note: string | null}} WaitPattern
 * @typedef {WaitGroup & {call_path: number, path: string[]}} WaitsOfCallPath
 * @typedef {WaitTotal & {location: number, worst_cause: number}} WaitsOfLocation
 *
 * @typedef {object} WaitsReply
 * @property {WaitPattern[]} patterns
 * @property {WaitsOfCallPath[]} call_paths
 * @property {WaitsOfLocation[]} locations
 * @property {WaitsOfLocation[]} causes
 *
 * @typedef {{id: number, location: number, start_ns: number, duration_ns: number}} PathSegment
 *
 * @typedef {object} PathReply
 * @property {Coverage} coverage
 * @property {number} path_ns
 * @property {PathSegment[]} segments
 * @property {boolean} sampled
 * @property {number} segment_count
 * @property {{id: number, path_ns: number}[]} regions
 * @property {{location: number, path_ns: number}[]} locations
 */

export {};
