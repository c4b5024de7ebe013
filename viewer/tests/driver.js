// What the tests of the page share: the browser, and a user's moves.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { ROOT, launch, serve, settled, whylate } from "./support.js";
import { folder } from "./traces.js";

export const RELAY = join(ROOT, "tests/traces/relay.dat");
export const SHARED = process.env.WHYLATE_SHARED;
export const browser = await launch();

/** A page, with the moves that a user makes on it. */
class Driver {
  constructor(page) {
    this.page = page;
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
    await this.rest();
  }

  /** Waits out the move, as the address follows only once a run of changes has ended. */
  async rest(move) {
    await move;
    await this.page.waitForTimeout(350);
    await settled(this.page);
  }

  numbers(name) {
    return new URLSearchParams(new URL(this.page.url()).hash.slice(1)).get(name)?.split(",").map(Number);
  }

  viewLength() {
    const [start, end] = this.numbers("view");
    return end - start;
  }

  async point(time, rowName, section = "all") {
    const [start, end] = this.numbers("view");
    const canvas = await this.page.locator("#canvas").boundingBox();
    const row = await this.page.locator(`.label.${section}[title="${rowName}"]`).boundingBox();
    return [canvas.x + ((time - start) / (end - start)) * canvas.width, row.y + row.height / 3];
  }

  /** Shows only the rows that the search finds, around a stretch of the trace, and clicks its middle. */
  async choose(rowName, start, end, search = rowName.split(" ")[0]) {
    await this.show(`view=${start},${end}&search=${encodeURIComponent(search)}`);
    await this.rest(this.page.mouse.click(...(await this.point((start + end) / 2, rowName))));
  }

  /** The terms and values of a list of facts. */
  async facts(within = "#answer") {
    const texts = await this.page.locator(`${within} dt, ${within} dd`).allTextContents();
    return Object.fromEntries(texts.flatMap((text, place) => (place % 2 ? [] : [[text, texts[place + 1]]])));
  }

  /** Gives the path of the file that Save downloads. */
  async save() {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.page.click("#save")]);
    return download.path();
  }

  async drag(from, to, options) {
    await this.page.mouse.move(...from);
    await this.page.mouse.down(options);
    await this.page.mouse.move(...to, { steps: 3 });
    await this.rest(this.page.mouse.up(options));
  }

  async show(address) {
    await this.rest(this.page.evaluate((hash) => (location.hash = hash), address));
  }

  /** Each cell's exact figure, or else its text. */
  cells(selector) {
    return this.page
      .locator(selector)
      .evaluateAll((rows) =>
        rows.map((row) =>
          [...row.cells].map((cell) =>
            / ns$/.test(cell.title) ? Number(cell.title.replace(/\D/g, "")) : cell.textContent,
          ),
        ),
      );
  }

  names(selector = ".label.all") {
    return this.page.locator(selector).evaluateAll((labels) => labels.map((label) => label.title));
  }

  /** The colours that a box of the canvas has. */
  pixels([x, y], width, height) {
    return this.page.evaluate(
      ([left, top, across, down]) => {
        const canvas = document.getElementById("canvas");
        const box = canvas.getBoundingClientRect();
        const scaled = [left - box.x, top - box.y, across, down].map((length) =>
          Math.round(length * devicePixelRatio),
        );
        const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
        copy.drawImage(canvas, 0, 0);
        const { data } = copy.getImageData(...scaled);
        const seen = new Set();
        for (let i = 0; i < data.length; i += 4)
          seen.add(
            `#${[...data.slice(i, i + 3)].map((byte) => byte.toString(16).padStart(2, "0")).join("")}`,
          );
        return [...seen];
      },
      [x, y, width, height],
    );
  }

  /** Those of the names in style.css that are among these. */
  async colours(corner, width, height, names = ["paper", "running", "woken", "preempted", "hatch", "spike"]) {
    const seen = await this.pixels(corner, width, height);
    const values = await this.page.evaluate(
      (all) =>
        all.map((name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim()),
      names,
    );
    return names.filter((_, place) => seen.includes(values[place]));
  }
}

/** With `mayFail`, the page may show a failure and log failed requests. */
export async function visit(way, words, use, { mayFail = false, ...options } = {}) {
  const file = join(folder, "page.html");
  const server = way === "served" ? await serve(...words) : (whylate("view", "-o", file, ...words), null);
  const address = server?.address ?? pathToFileURL(file).href;
  const page = await browser.newPage({ viewport: { width: 1500, height: 1100 }, ...options });
  const faults = [];
  const isOwn = (url) => url.startsWith(address) || /^(data|blob):/.test(url);
  page.on("console", (line) => ["error", "warning"].includes(line.type()) && faults.push(line.text()));
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("request", (request) => isOwn(request.url()) || faults.push(request.url()));
  try {
    await page.goto(address);
    await settled(page);
    await use(new Driver(page), page, server);
    if (!mayFail)
      for (const frame of page.frames())
        assert.equal((await frame.locator("#failure").allTextContents()).join(""), "");
    assert.deepEqual(
      faults.filter((fault) => !mayFail || !fault.startsWith("Failed to load resource")),
      [],
    );
  } finally {
    await page.close();
    if (server) assert.equal(await server.stop(), 0);
  }
}

export async function bothWays(name, words, use, options) {
  for (const way of ["served", "as a file"])
    await test(`${name}, ${way}`, () => visit(way, words, use, options));
}

export function seconds(ns) {
  return (ns / 1e9).toFixed(9);
}
