// Why a run is slow: the ranked costs, the wait states and the critical path, on a planted fault.
import assert from "node:assert/strict";
import { test } from "node:test";
import { fileOf, slice } from "../support/chrome.js";
import { steppedProgram } from "../support/mpi.js";
import {
  accessibilityFaults,
  pack,
  rowY,
  settle,
  startBrowserAndServer,
  TIMELINE,
  viewParams,
} from "./browser.js";

const { server, viewAt } = await startBrowserAndServer();
const extra = (rank, step) => (rank === 2 ? 3000 + 1000 * Number(step === 4) : 0);
const planted = await server.upload(pack(steppedProgram({ ranks: 4, steps: 10, extra })));

function open(t, params, record = planted) {
  return viewAt(t, `${record.url}#v=1&${params}`);
}

async function press(page, name) {
  await page.getByRole("tabpanel").getByRole("button", { name }).first().press("Enter");
  await settle(page);
}

async function firstRow(page) {
  const cells = await page.locator("tbody tr").first().getByRole("cell").allInnerTexts();
  return cells.map((text) => text.replace(/\s+/g, " "));
}

test("the top cost names the slow rank, and leads to its worst wait", async (t) => {
  const page = await open(t, "panel=costs");
  const top = await page.locator(".costs li").first().innerText();
  assert.match(top, /^17\.6%\s+MPI Rank 2 keeps 3 others waiting for 93 µs/);
  const efficiencies = await page.locator(".efficiencies dd").allInnerTexts();
  assert.deepEqual(efficiencies, ["82.3%", "99.2%", "81.6%"]);
  assert.deepEqual(await accessibilityFaults(page), []);

  await press(page, /^MPI Rank 2 keeps/);
  const { from, to } = await viewParams(page, ({ state }) => state);
  assert.deepEqual([from, to], ["61800", "67000"]);
  assert.equal(await page.locator(":focus").getAttribute("role"), "tabpanel");
  await press(page, "Waits");
  assert.equal((await firstRow(page))[1], "12.00 µs");
});

test("wait states drill down from a kind to those who wait, and the link keeps it", async (t) => {
  const page = await open(t, "panel=waits&locations=0-1");
  const figures = ["62.00 µs", "100.0%", "20", "4.000 µs"];
  assert.deepEqual(await firstRow(page), ["Wait at N×N", ...figures, "MPI Rank 2 100.0%"]);
  await press(page, "Wait at N×N");
  await press(page, "MPI_Allreduce");
  assert.deepEqual(await firstRow(page), ["MPI Rank 2", ...figures]);
  await press(page, "MPI Rank 2");
  await viewParams(page, ({ wait_cause }) => wait_cause === "2");
  await page.reload();
  await settle(page);
  assert.deepEqual((await firstRow(page)).slice(0, 3), ["MPI Rank 0", "31.00 µs", "50.0%"]);
  assert.deepEqual(await accessibilityFaults(page), []);
  const csv = await fetch(await page.getByRole("link", { name: "CSV" }).getAttribute("href"));
  assert.match(await csv.text(), /^location,.*\s+0,MPI Rank 0,0,31000,/);

  await page.getByRole("button", { name: "Caused by MPI Rank 2" }).click();
  await viewParams(page, ({ wait_cause }) => !wait_cause);
});

/** The page's y of the line of the timeline that has most of the path's yellow, or null. */
function yellowestLine(page) {
  return page.locator(TIMELINE).evaluate((canvas) => {
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const counts = new Array(canvas.height).fill(0);
    for (let at = 0; at < data.length; at += 4) {
      const isYellow = data[at] === 0xff && data[at + 1] === 0xe8 && data[at + 2] === 0x1f;
      counts[Math.floor(at / 4 / canvas.width)] += Number(isYellow);
    }
    const most = Math.max(...counts);
    return most > 0 ? canvas.getBoundingClientRect().top + counts.indexOf(most) : null;
  });
}

test("the critical path is listed, and P draws it along the slow rank", async (t) => {
  const page = await open(t, "panel=path");
  assert.deepEqual(await firstRow(page), ["work", "Application", "131.0 µs", "99.2%"]);
  assert.equal(await yellowestLine(page), null);
  await page.keyboard.press("p");
  await settle(page);
  const [y, own, next] = [
    await yellowestLine(page),
    await rowY(page, "MPI Rank 2"),
    await rowY(page, "MPI Rank 3"),
  ];
  assert.ok(Math.abs(y - own) < (next - own) / 2, `${y} is not in the row around ${own}`);
  assert.ok(await page.getByLabel("Draw it over the timeline").isChecked());
  await page.getByLabel("Group the path's time").selectOption("location");
  await settle(page);
  assert.equal((await firstRow(page))[0], "MPI Rank 2");
  assert.deepEqual(await accessibilityFaults(page), []);
});

test("the critical path's times follow the chosen locations", async (t) => {
  const page = await open(t, "panel=path&path_by=location&locations=0-1,3");
  assert.notEqual((await firstRow(page))[0], "MPI Rank 2");
  await page.getByText(/3 of 4 locations.* of the path's 132/).waitFor();
});

test("a trace without MPI says what it can't show, and shows no zero", async (t) => {
  const record = await server.upload(fileOf([slice("solve", 0, 50)]));
  const page = await open(t, "panel=costs&panel=waits", record);
  assert.match(await page.locator(".costs").innerText(), /solve, with 50 µs.*no MPI calls/s);
  assert.equal((await firstRow(page))[1], "not measured");
  assert.deepEqual(await accessibilityFaults(page), []);
});
