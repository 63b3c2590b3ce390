// A trace with far more locations than the screen has rows.
import assert from "node:assert/strict";
import { test } from "node:test";
import {
  coloursAcross,
  generate,
  newPage,
  openView,
  pack,
  rowY,
  settle,
  startBrowserAndServer,
  TIMELINE,
  viewParams,
} from "./browser.js";

const { browser, server, viewAt } = await startBrowserAndServer();
const record = await server.upload(pack(generate("wide", "--events", "1")));

test("only the rows in sight are fetched and built, and the link keeps the place", async (t) => {
  const page = await newPage(t, browser);
  const replies = [];
  page.on("response", (reply) => reply.url().includes("/timeline?") && replies.push(reply));
  await openView(page, `${record.url}#v=1&arrows=0`);
  await page.locator(".row-names").hover();
  await page.mouse.wheel(0, 200_000);
  const { top } = await viewParams(page, (view) => view.top > 1000);
  await page.reload();
  await settle(page);
  const y = await rowY(page, `MPI Rank ${top}`);
  assert.ok(y - (await page.locator(TIMELINE).boundingBox()).y < 20);
  assert.ok((await coloursAcross(page, y)).some(Boolean));
  assert.ok((await page.locator(".row-name").count()) < 100);
  assert.ok((await replies.at(-1).json()).rows.length < 100);
});

test("fitting all rows says that it samples, and a name leads back to its row", async (t) => {
  const page = await viewAt(t, `${record.url}#v=1&arrows=0`);
  await page.getByRole("button", { name: "Fit all rows" }).click();
  await settle(page);
  await page.getByText(/Sampled: \d+ of 16,384 rows/).waitFor();
  const box = await page.locator(TIMELINE).boundingBox();
  assert.ok((await coloursAcross(page, box.y + box.height - 2)).some(Boolean));
  const name = await page.locator(".row-name").nth(10).innerText();
  await page.getByRole("button", { name, exact: true }).click();
  await settle(page);
  assert.ok((await rowY(page, name)) - box.y < 20);
  assert.equal(await page.getByText("Sampled:").count(), 0);
});

test("a scattered choice of thousands keeps every request short, and can be sorted", async (t) => {
  const page = await newPage(t, browser);
  const replies = [];
  page.on("response", (reply) => replies.push(reply));
  await openView(page, `${record.url}#v=1&panel=rows&row_sort=category:MPI`);
  await page.getByRole("searchbox", { name: "Filter the rows" }).fill("rank *7");
  await settle(page);
  const chosen = [...Array(16384).keys()].filter((rank) => String(rank).includes("7"));
  await page
    .locator(".timeline")
    .getByText(/ of 16,384 locations/)
    .waitFor();
  const { locations } = await viewParams(page, (view) => view.locations);
  assert.match(locations, /^bits\./);
  const ranking = await server.json(
    `/api/v1/traces/${record.id}/ranking?category=MPI&locations=${locations}`,
  );
  const ids = ranking.locations.map(({ location }) => location);
  assert.ok(chosen.every((id) => ids.includes(id)) && ids.length < 16384);
  assert.equal(await page.locator(".row-name .clipped").first().innerText(), `MPI Rank ${ids[0]}`);
  assert.ok(replies.every((reply) => reply.status() < 400 && reply.url().length < 4000));
});
