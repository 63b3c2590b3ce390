// What earlier releases stored and promised holds today. See docs/compatibility.md.
import assert from "node:assert/strict";
import { test } from "node:test";
import { differences, replay } from "../compatibility/answers.js";
import { CORRECTIONS } from "../compatibility/corrections.js";
import { listReleases, openLibrary } from "../compatibility/releases.js";
import { currentSurface } from "../compatibility/surface.js";

const SHOWN_BREAKS = 20;
const releases = listReleases();

test("the first release has its fixtures", () => {
  assert.ok(releases.some(({ version }) => version === "0.1.0"));
});

for (const release of releases) {
  const { version } = release;

  test(`the data folder of ${version} opens, and gives the answers that it gave`, async (t) => {
    const library = await openLibrary(release);
    t.after(() => library.server.stop());
    const corrections = CORRECTIONS.filter((each) => each.version === version);
    const breaks = [];
    for await (const { request, answer, isChanged } of replay(library, release.answers)) {
      const asked = `${request.method} ${request.path} ${request.body ?? ""}`;
      for (const { place, recorded, actual } of differences(request.answer, answer, isChanged)) {
        if (!corrections.some((each) => each.place === place && each.request.test(asked))) {
          breaks.push(`${asked}: ${place} was ${recorded}, and is ${actual}`);
        }
      }
    }
    assert.deepEqual(breaks.slice(0, SHOWN_BREAKS), []);
  });

  test(`every command, flag, route, parameter, field and column of ${version} is there`, () => {
    const current = new Set(currentSurface());
    assert.deepEqual(
      release.surface.filter((line) => !current.has(line)),
      [],
    );
  });
}

test("a reply may gain fields and be reworded, but lose and change nothing", () => {
  const recorded = { rows: [{ id: "a", share: 0.5, note: "old words" }], next: null };
  const placesWith = (row, rest = { next: null }) =>
    differences(recorded, { rows: [{ ...recorded.rows[0], ...row }], ...rest }).map(
      ({ place }) => place,
    );
  assert.deepEqual(placesWith({ added: 1, note: "new words" }), []);
  assert.deepEqual(placesWith({ id: "b", share: 0.51 }), ["rows.[].id", "rows.[].share"]);
  assert.deepEqual(placesWith({ note: undefined }), ["rows.[].note"]);
  assert.deepEqual(placesWith({}, { rows: [] }), ["rows.length", "next"]);
});
