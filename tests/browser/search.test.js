// The search panel, its marks in the timeline, and the SQL console.
import assert from "node:assert/strict";
import { text } from "node:stream/consumers";
import { test } from "node:test";
import { EXAMPLES } from "../../static/viewer/sql/examples.js";
import { fileOf } from "../support/text.js";
import {
  accessibilityFaults,
  coloursAcross,
  rowY,
  settle,
  startBrowserAndServer,
  viewParams,
} from "./browser.js";

const SECOND_US = 1e6;
const INK = "#18202b";

// Ten seconds of work, with calls far too short to see: 10, 900 and 30 µs at 2, 5 and 8 s.
const at = { pid: 1, tid: 1, ph: "X" };
const events = [
  { ...at, name: "work", ts: 0, dur: 10 * SECOND_US, args: { size: 4 } },
  { ...at, name: "MPI_Wait", ts: 2 * SECOND_US, dur: 10 },
  { ...at, name: "MPI_Waitall", ts: 5 * SECOND_US, dur: 900 },
  { ...at, name: "MPI_Wait", ts: 8 * SECOND_US, dur: 30 },
];

const { server, viewAt } = await startBrowserAndServer();
const record = await server.upload(fileOf(JSON.stringify(events)), { name: "run" });

function open(t, params) {
  return viewAt(t, `${record.url}#v=1&${params}`);
}

async function column(page, table, index) {
  await settle(page);
  return page.getByRole("table", { name: table }).locator(`td:nth-child(${index})`).allInnerTexts();
}

async function selects(page, key, state) {
  await page.keyboard.press(key);
  return viewParams(page, (params) => params.state === String(state));
}

/** The seconds at which the only row is underlined. */
async function underlinedSeconds(page) {
  const middle = await rowY(page, "Process 1");
  const seconds = new Set();
  for (let y = middle; y < middle + 16; y += 2) {
    const colours = await coloursAcross(page, y);
    colours.forEach((colour, x) => {
      if (colour === INK) seconds.add(Math.round((10 * x) / colours.length));
    });
  }
  return [...seconds].sort();
}

test("a search counts, lists and marks its matches, and keys step through them", async (t) => {
  const page = await open(t, "");
  await page.keyboard.press("/");
  await page.getByLabel("Name or pattern").and(page.locator(":focus")).fill("mpi_w");
  assert.deepEqual(await column(page, "Matches", 4), ["900.0 µs", "30.00 µs", "10.00 µs"]);
  await page.getByText(/^3 matches/).waitFor();
  assert.deepEqual(await underlinedSeconds(page), [2, 5, 8]);
  assert.deepEqual(await accessibilityFaults(page), []);

  await selects(page, "Enter", 1);
  await selects(page, "n", 2);
  await selects(page, "b", 1);
  const { from, to } = await selects(page, "l", 2);
  assert.ok(from < 5e9 && to > 5e9 && to - from < 2e6);
  await selects(page, "l", 3);
  assert.equal((await column(page, "Matches", 4)).length, 3);
});

test("a whole name, a duration and a bar of the histogram narrow a search", async (t) => {
  const page = await open(t, 'panel=search&find="MPI_Wait"');
  assert.deepEqual(await column(page, "Matches", 4), ["30.00 µs", "10.00 µs"]);
  await page.getByLabel("At least").fill("10.001 us");
  assert.deepEqual(await column(page, "Matches", 4), ["30.00 µs"]);
  await page.getByText(/^1 match /).waitFor();
  await page.getByRole("toolbar", { name: "Durations" }).getByRole("button").first().click();
  assert.deepEqual(await column(page, "Matches", 4), ["10.00 µs"]);
  assert.deepEqual(await underlinedSeconds(page), [2]);
  await viewParams(page, ({ find_min, find_max }) => find_min === "8192" && find_max === "10239");
});

test("SQL runs by key, follows the window, leads to the timeline and saves CSV", async (t) => {
  const page = await open(t, "panel=sql&from=3000000000&to=9000000000");
  await page.locator("summary", { hasText: "sender, receiver, send_ns" }).waitFor();
  const editor = page.getByLabel("SQL query");
  await editor.fill("SELECT wrong");
  await editor.press("Control+Enter");
  await page.getByRole("alert").getByText("no such column: wrong").waitFor();

  const sql = "SELECT id AS state, start_ns, '<b>' AS t FROM states WHERE start_ns >= :from";
  await editor.fill(sql);
  await editor.press("Control+Enter");
  assert.deepEqual(await column(page, "Result", 2), ["5,000,000,000", "8,000,000,000"]);
  assert.deepEqual(await column(page, "Result", 3), ["<b>", "<b>"]);
  assert.deepEqual(await accessibilityFaults(page), []);

  await page.getByRole("cell", { name: "8,000,000,000" }).click();
  const params = await viewParams(page, ({ state }) => state === "3");
  assert.equal(params.sql, sql);
  assert.ok(params.from > 7e9 && params.to > 8e9);

  const saving = page.waitForEvent("download");
  await page.getByRole("button", { name: "CSV" }).click();
  const csv = await text(await (await saving).createReadStream());
  assert.equal(csv, "state,start_ns,t\n2,5000000000,<b>\n3,8000000000,<b>\n");
});

test("every example query runs", async () => {
  const results = {};
  for (const [title, sql] of Object.entries(EXAMPLES)) {
    const options = { method: "POST", body: JSON.stringify({ sql }) };
    results[title] = (await server.json(`/api/v1/traces/${record.id}/sql`, options)).rows;
  }
  assert.deepEqual(results["Time by region"].at(-1), ["MPI_Wait", 2, 40_000, 30_000]);
  assert.deepEqual(results["The longest MPI calls"][0], ["MPI_Waitall", 2, 0, 5e9, 900_000]);
  assert.equal(results["Time by location, outside MPI"][0][2], 10e9 - 940_000);
});
