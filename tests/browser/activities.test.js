// Activities and attributes in the page, on a trace with a few overlapping ones and a crowd.
import assert from "node:assert/strict";
import { test } from "node:test";
import { mpiRun, region, TYPE, UNDEFINED, visit, writeOtf2 } from "../support/otf2.js";
import {
  accessibilityFaults,
  colourAt,
  pack,
  settle,
  startBrowserAndServer,
  timeX,
  viewParams,
} from "./browser.js";

const WHOLE = { from: 0, to: 1_000_001 };
const FILE = "<b>in.h5</b>";
const OVERLAPPING = 5;
const CROWD = 1500;
/** From the foot of a row to the middle of its last lane of activities. */
const LAST_LANE = 8;

const count = (length) => [...Array(length).keys()];
const begin = (at, time, id) => ["IoOperationBegin", at, time, 0, 0, 0, 1024, id];
const complete = (at, time, id) => ["IoOperationComplete", at, time, 0, 1024, id];
const RECORDS = [
  ...mpiRun(2),
  region(0, "load"),
  ["IoHandle", 0, FILE, UNDEFINED, UNDEFINED],
  ["Attribute", 0, "buffer", TYPE.uint64],
  ["With", 0, TYPE.uint64, 2n ** 63n + 1n],
  ["Enter", 0, 0, 0],
  ...count(OVERLAPPING).map((id) => begin(0, 100_000 + id, id)),
  ...count(OVERLAPPING).map((id) => complete(0, 600_000 + 10_000 * id, id)),
  ["Leave", 0, 1_000_000, 0],
  ...visit(1, 0, 0, 100_000),
  ...count(CROWD).flatMap((id) => [
    begin(1, 200_000 + 400 * id, id),
    complete(1, 200_300 + 400 * id, id),
  ]),
];

const { server, viewAt } = await startBrowserAndServer();
const record = await server.upload(pack(writeOtf2(RECORDS)));

function open(t, params = {}) {
  return viewAt(t, `${record.url}#${new URLSearchParams({ v: 1, ...params })}`);
}

async function inLastLane(page, rank, time) {
  const row = await page.getByRole("button", { name: `MPI Rank ${rank}` }).boundingBox();
  return { x: await timeX(page, WHOLE, time), y: row.y + row.height - LAST_LANE };
}

test("clicks go through the spans that share a lane, and the link keeps the choice", async (t) => {
  const page = await open(t, { panel: "selection" });
  const { x, y } = await inLastLane(page, 0, 400_000);
  await page.mouse.move(x, y);
  assert.match(await page.getByRole("tooltip").innerText(), /read · <b>in.h5<\/b>.*3 here/s);
  for (const id of ["2", "3", "4", "2"]) {
    await page.mouse.click(x, y);
    await viewParams(page, ({ activity }) => activity === id);
  }
  const other = await viewAt(t, page.url());
  assert.match(await other.locator(".details").innerText(), /<b>in.h5<\/b>.*1 KiB.*520.0 µs/s);
});

test("a crowd says how many it holds, and a click zooms into it", async (t) => {
  const page = await open(t);
  const { x, y } = await inLastLane(page, 1, 500_000);
  await page.mouse.move(x, y);
  assert.match(await page.getByRole("tooltip").innerText(), /1,500 I\/O operations/);
  await page.mouse.click(x, y);
  const { from, to } = await viewParams(page, ({ from }) => from > 0);
  assert.ok(from < 500_000 && to > 500_000 && to - from < 200_000);
});

test("they can be hidden", async (t) => {
  const page = await open(t);
  const point = await inLastLane(page, 1, 200_000 + 400 * (CROWD / 2));
  const tooltip = page.getByRole("tooltip");
  await page.mouse.move(point.x, point.y);
  assert.ok(await tooltip.isVisible());
  await page.keyboard.press("i");
  await viewParams(page, ({ activities }) => activities === "0");
  await settle(page);
  await page.mouse.move(point.x + 1, point.y);
  assert.ok(await tooltip.isHidden());
});

test("a span is drawn from its start to its end", async (t) => {
  const page = await open(t, { stacks: 0 });
  const isDrawn = async (time) => (await colourAt(page, await inLastLane(page, 0, time))) !== null;
  const drawn = await Promise.all([90_000, 110_000, 630_000, 650_000].map(isDrawn));
  assert.deepEqual(drawn, [false, true, true, false]);
});

test("a state shows its exact attributes, and leads to its activities", async (t) => {
  const page = await open(t, { state: 0, panel: "selection" });
  assert.match(await page.locator(".details").innerText(), /buffer\s+9223372036854775809/);
  await page.getByRole("button", { name: /^read/ }).nth(1).click();
  const { state } = await viewParams(page, ({ activity }) => activity === "1");
  assert.equal(state, undefined);
});

test("the list has pages, a choice of kind, and no faults of accessibility", async (t) => {
  const page = await open(t, { panel: "activities" });
  await page.getByText(/1 to 1,000, .*more follow/).waitFor();
  await page.getByRole("button", { name: "Next" }).click();
  await page.getByText("1,001 to 1,505, by location").waitFor();
  assert.deepEqual(await accessibilityFaults(page), []);
  await page.getByLabel("Kind of activity").selectOption("lock");
  await viewParams(page, ({ activity_kind }) => activity_kind === "lock");
  await page.reload();
  await page.getByText("No activities of this kind").waitFor();
  await page.getByLabel("Kind of activity").selectOption("io");
  await page.locator("tbody tr").first().click();
  await viewParams(page, ({ activity, panel }) => activity === "0" && panel === "selection");
});
