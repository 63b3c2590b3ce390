// The toolbar's tools: the ruler, the way back through zooms, the Save menu and the help.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import {
  accessibilityFaults,
  drag,
  generate,
  pack,
  rowY,
  startBrowserAndServer,
  TIMELINE,
  timeX,
  viewParams,
} from "./browser.js";

const SECOND = { from: 1_000_000_000, to: 2_000_000_000 };

const { server, viewAt } = await startBrowserAndServer();
const record = await server.upload(pack(generate("demo")), { name: "demo" });

function open(t, params) {
  return viewAt(t, `${record.url}#${new URLSearchParams({ v: 1, ...SECOND, ...params })}`);
}

async function save(page, choice) {
  const started = page.waitForEvent("download");
  await page.getByRole("button", { name: "Save", exact: true }).click();
  await page.getByRole("button", { name: choice }).click();
  const download = await started;
  return { name: download.suggestedFilename(), bytes: readFileSync(await download.path()) };
}

const rulerOf = ({ ruler }) => ruler.split("-").map(Number);

test("the ruler measures a dragged stretch, and its ends move by keyboard", async (t) => {
  const page = await open(t, {});
  const y = await rowY(page, "MPI Rank 1");
  const [start, end] = await Promise.all([1.25e9, 1.5e9].map((time) => timeX(page, SECOND, time)));
  await page.keyboard.down("Control");
  await drag(page, { x: start, y }, { x: end, y });
  await page.keyboard.up("Control");
  const pixel = 1e9 / (await page.locator(TIMELINE).boundingBox()).width;
  const isAtEnd = (params) => params.ruler && Math.abs(rulerOf(params)[1] - 1.5e9) < pixel;
  const [from, to] = rulerOf(await viewParams(page, isAtEnd));
  assert.ok(Math.abs(from - 1.25e9) < pixel);
  const shown = await page.getByLabel("Length of the ruler").textContent();
  assert.ok(Math.abs(Number.parseFloat(shown) - (to - from) / 1e6) < 0.1, shown);
  assert.deepEqual(await accessibilityFaults(page), []);

  await page.getByRole("slider", { name: "End of the ruler" }).press("ArrowRight");
  const moved = await viewParams(page, (params) => rulerOf(params)[1] !== to);
  assert.equal(rulerOf(moved)[0], from);
  assert.equal(Math.round((rulerOf(moved)[1] - to) / pixel), 1);
});

test("the ruler opens on the selected state", async (t) => {
  const { states } = await server.json(
    `/api/v1/traces/${record.id}/states?region=MPI_Allreduce&from=1.5s&limit=1`,
  );
  const [{ id, start_ns, duration_ns }] = states;
  const page = await open(t, { state: id });
  await page.keyboard.press("t");
  const params = await viewParams(page, ({ ruler }) => ruler);
  assert.deepEqual(rulerOf(params), [start_ns, start_ns + duration_ns]);
});

test("the toolbar goes back and forward through zooms", async (t) => {
  const page = await open(t, {});
  const back = page.getByRole("button", { name: "Back to the last zoom" });
  assert.ok(await back.isDisabled());
  await page.keyboard.press("0");
  await viewParams(page, ({ from }) => from === "0");
  await back.click();
  assert.equal((await viewParams(page, ({ from }) => from !== "0")).to, String(SECOND.to));
  await page.keyboard.press("]");
  await viewParams(page, ({ from }) => from === "0");
});

test("a saved picture has the timeline's pixels, the rows' names and a caption", async (t) => {
  const page = await open(t, { arrows: 0 });
  const { name, bytes } = await save(page, "This view as PNG");
  assert.equal(name, "demo.png");
  const found = await page.locator(TIMELINE).evaluate(
    async (canvas, bytes) => {
      const image = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
      const saved = new OffscreenCanvas(image.width, image.height).getContext("2d");
      saved.drawImage(image, 0, 0);
      const charts = canvas.closest(".charts").getBoundingClientRect();
      const { x, y } = canvas.getBoundingClientRect();
      const pixels = (context, ...box) => new Uint32Array(context.getImageData(...box).data.buffer);
      const drawn = new Set(pixels(canvas.getContext("2d"), 0, 0, canvas.width, canvas.height));
      const copied = pixels(saved, x - charts.x, y - charts.y, canvas.width, canvas.height);
      return {
        sharedColours: copied.filter((colour) => drawn.has(colour)).length / copied.length,
        nameColours: new Set(pixels(saved, 0, y - charts.y, 100, 100)).size,
        captionHeight: image.height - charts.height,
      };
    },
    [...bytes],
  );
  assert.ok(found.sharedColours > 0.7, `${found.sharedColours} of the pixels are the timeline's`);
  assert.ok(found.nameColours > 20, "no text is beside the rows");
  assert.ok(found.captionHeight > 30);
});

test("the help lists the keys of every feature, fits a small screen and passes axe", async (t) => {
  const page = await open(t, {});
  await page.setViewportSize({ width: 1280, height: 720 });
  await page.keyboard.press("?");
  const help = page.getByRole("dialog");
  const keys = await help.locator("kbd").allTextContents();
  assert.ok(["W", "T", "[", "Alt + P"].every((key) => keys.includes(key)));
  assert.deepEqual(keys, [...new Set(keys)], "two commands share a key");
  assert.equal(await help.evaluate((box) => box.scrollHeight - box.clientHeight), 0);
  assert.deepEqual(await accessibilityFaults(page), []);
});
