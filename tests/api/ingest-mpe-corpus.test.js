// Real CLOG2 and SLOG-2 files give the figures that Jumpshot's tools report.
import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { checkCount, describeCorpus } from "../support/corpus.js";
import { corpusPath, needsCorpus, scratchFolder } from "../support/folders.js";
import { ingest } from "../support/ingest.js";

const MPI_NAMES = {
  "UnknownType-3": "MPI_Allreduce",
  "UnknownType-71": "MPI_Irecv",
  "UnknownType-73": "MPI_Isend",
  "UnknownType-107": "MPI_Waitall",
  "UnknownType-252": "MPE_Irecv_waited",
  "UnknownType-281": "CLOG_Buffer_write2disk",
};
const ROMIO_PHASES = 56;
const CLEAN = /^(deep|threads|fpilog|romio_described)$/;

const figures = {
  instants: checkCount("SELECT count(*) FROM instants"),
  // Jumpshot drops unfinished states and unmatched messages, so they don't count here.
  duration_ns: checkCount(`
    WITH spans (first, last) AS (
      SELECT start_ns, start_ns + duration_ns FROM states WHERE NOT unfinished
      UNION ALL SELECT min(send_ns, receive_ns), max(send_ns, receive_ns) FROM messages
      UNION ALL SELECT time_ns, time_ns FROM instants)
    SELECT max(last) - min(first) FROM spans`),
};

function check(trace, name) {
  if (CLEAN.test(name)) assert.deepEqual(trace.findings(), {});
}

/** We name the ids that Jumpshot leaves unknown. */
function withInferredNames(expected, name) {
  const regions = Object.entries(expected.regions).map(([key, of]) => [MPI_NAMES[key] ?? key, of]);
  const phases = /^romio_(undescribed|reserved)$/.test(name) ? ROMIO_PHASES : 0;
  return {
    ...expected,
    regions: Object.fromEntries(regions),
    states: expected.states + phases,
    instants: expected.instants - 2 * phases,
  };
}

describeCorpus({ folder: "clog2", figures, check, adjust: withInferredNames });
describeCorpus({ folder: "slog2", figures, check });

describe("MPE's real logs", needsCorpus, () => {
  const open = (path) => ingest(corpusPath(path), "--clocks", "recorded");

  test("ROMIO's undefined phases lie within the collective read, as if they were defined", () => {
    const paths = `
      SELECT regions.name, callers.name AS caller, count(*) FROM states
      JOIN regions ON regions.id = states.region
      JOIN call_paths AS own ON own.id = call_path
      JOIN call_paths AS parents ON parents.id = own.parent
      JOIN regions AS callers ON callers.id = parents.region GROUP BY 1, 2`;
    const inferred = open("clog2/romio_undescribed.clog2").rows(paths);
    assert.deepEqual(inferred, open("clog2/romio_described.clog2").rows(paths));
    const offsets = inferred.find(([name]) => name === "ADIOI_Calc_my_off_len");
    assert.deepEqual(offsets, ["ADIOI_Calc_my_off_len", "MPI_File_read_at_all", 8]);
  });

  test("both formats give the same payloads and messages", () => {
    const queries = {
      user_states: `SELECT attributes FROM state_attributes
                    UNION ALL SELECT attributes FROM instants ORDER BY 1`,
      comm_split: "SELECT sender, receiver, send_ns, receive_ns, tag FROM messages",
    };
    for (const [name, sql] of Object.entries(queries)) {
      const rows = open(`clog2/${name}.clog2`).rows(sql);
      assert.ok(rows.length > 0);
      assert.deepEqual(open(`slog2/${name}.slog2`).rows(sql), rows);
    }
  });

  test("two spill files share their definitions and match their messages", () => {
    const folder = scratchFolder();
    for (const file of ["unfinished_rank0.clog2", "unfinished_rank1.clog2"]) {
      cpSync(corpusPath(`clog2/${file}`), join(folder, file));
    }
    const trace = ingest(folder, "--clocks", "recorded");
    assert.equal(trace.value("SELECT count(*) FROM states WHERE NOT unfinished"), 377 + 388);
    // The 68 receives of rank 0 and its 70 sends; rank 1 got further before its last spill.
    assert.equal(trace.value("SELECT count(*) FROM messages"), 68 + 70);
    assert.equal(trace.findings().undefined_reference, undefined);
  });
});
