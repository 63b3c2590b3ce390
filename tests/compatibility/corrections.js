// Recorded answers that were wrong. Correcting one is no break, and fixtures never change, so the
// correction is listed here, with the request and the place that the failing test prints:
//
//   { version: "0.1.0", request: /\/efficiency/, place: "reply.parallel", reason: "…" }
export const CORRECTIONS = [];
