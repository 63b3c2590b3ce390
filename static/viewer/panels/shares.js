// Shares of a profile, for the panels that rank regions.

/** @import { ProfileReply, RegionTotals } from "../../shared/replies.js" */

/**
 * @param {ProfileReply} profile
 * @returns {(RegionTotals & {share: number})[]} Each region with its share of all exclusive time.
 */
export function withShares({ regions }) {
  const total = regions.reduce((sum, { exclusive_ns }) => sum + exclusive_ns, 0);
  return regions.map((totals) => ({ ...totals, share: totals.exclusive_ns / (total || 1) }));
}
