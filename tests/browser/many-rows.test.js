// A trace with far more locations than the screen has rows.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { startServer } from "../support/server.js";
import {
  coloursAcross,
  generate,
  launchBrowser,
  newPage,
  openView,
  pack,
  rowY,
  settle,
  TIMELINE,
  viewParams,
} from "./browser.js";

let browser;
let server;
let record;

before(async () => {
  [browser, server] = await Promise.all([launchBrowser(), startServer()]);
  record = await server.upload(pack(generate("wide", "--events", "1")));
});
after(() => Promise.all([browser.close(), server.stop()]));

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
  const page = await newPage(t, browser);
  await openView(page, `${record.url}#v=1&arrows=0`);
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
