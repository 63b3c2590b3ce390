// The headers that every reply must have.
import assert from "node:assert/strict";

/** @param {Headers} headers */
export function assertSafeHeaders(headers) {
  const policy = headers.get("Content-Security-Policy");
  assert.match(policy, /^default-src 'none';.*frame-ancestors 'none'/);
  assert.doesNotMatch(policy, /unsafe|\*|http/);
  assert.equal(headers.get("Referrer-Policy"), "no-referrer");
  assert.equal(headers.get("X-Content-Type-Options"), "nosniff");
}
