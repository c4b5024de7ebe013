// The main paths in Debian's Firefox, which Playwright cannot drive.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";
import { writePeriodic, writeServices } from "./stories.js";
import { findProgram, json, serve, whylate } from "./support.js";
import { folder } from "./traces.js";

const browser = await puppeteer.launch({
  browser: "firefox",
  executablePath: findProgram("firefox-esr"),
  defaultViewport: { width: 1400, height: 900 },
});
const periodic = writePeriodic();

function shows(page, selector, text) {
  const has = (within, wanted) => document.querySelector(within)?.textContent.includes(wanted);
  return page.waitForFunction(has, {}, selector, text);
}

async function bothWays(name, traces, use) {
  for (const way of ["served", "as a file"])
    await test(`${name}, ${way}, in Firefox`, async () => {
      const file = join(folder, "page.html");
      const server =
        way === "served" ? await serve(...traces) : (whylate("view", "-o", file, ...traces), null);
      const page = await browser.newPage();
      const faults = [];
      page.on("pageerror", (error) => faults.push(String(error)));
      try {
        await page.goto(server?.address ?? pathToFileURL(file).href);
        await use(page);
        assert.deepEqual(faults, []);
      } finally {
        await page.close();
        await server?.stop();
      }
    });
}

/** The point of a row of those involved, at a share of the canvas's width. */
async function point(page, rowName, share) {
  await page.waitForSelector('#rows[aria-busy="false"]');
  const canvas = await (await page.$("#canvas")).boundingBox();
  const row = await (await page.$(`.label.focus[title="${rowName}"]`)).boundingBox();
  return [Math.round(canvas.x + canvas.width * share), Math.round(row.y + row.height / 2)];
}

await bothWays(
  "a finding is stepped through, compared, pointed at, clicked and measured",
  [periodic],
  async (page) => {
    await shows(page, ".verdict", json("why", periodic).answers[0].verdict);
    await page.keyboard.press("n");
    await shows(page, ".verdict", "7.20 ms");
    await page.keyboard.press("u");
    await shows(page, "#labels", "A usual round");
    await page.mouse.move(...(await point(page, "one (1)", 0.5)));
    await shows(page, "#tip", "7,010,000 ns");
    await page.mouse.click(...(await point(page, "one (1)", 0.5)));
    await shows(page, ".stack", "nap\nmain");
    await page.mouse.wheel({ deltaY: 300 });
    await page.waitForFunction(() => parseFloat(document.getElementById("view-length").textContent) > 20);
    await page.keyboard.press("r");
    await shows(page, "#range-table tbody tr", "two (2)");
    await page.click("#tab-flame");
    await shows(page, "#range-flame", "nap");
    await page.click("#tab-events");
    await shows(page, "#range-events", "sched_switch");
    await page.type("#search", "two");
    await page.waitForFunction(() => !document.getElementById("labels").textContent.includes("CPU"));
    assert.equal(await page.$eval("#failure", (failure) => failure.textContent), "");
  },
);

await bothWays("two traces open together", [periodic, writeServices()], async (page) => {
  await page.waitForSelector("iframe + iframe");
  const [upper, lower] = await Promise.all((await page.$$("iframe")).map((frame) => frame.contentFrame()));
  await shows(upper, ".verdict", "3 of 40 rounds");
  await shows(lower, "#title", "services.txt");
});

await browser.close();
