// view.js TRACE LARGER: times the first picture beside stats, and views of both traces in turn.
import { readFileSync } from "node:fs";
import { json, launch, serve, settled, whylate } from "../tests/support.js";

const ROUNDS = Number(process.env.ROUNDS ?? 7);
const VIEW_SECONDS = [Infinity, 100, 10, 1, 0.1, 1e-3, 1e-6];
const traces = process.argv.slice(2);

const median = (times) => [...times].sort((a, b) => a - b)[times.length >> 1];

async function timed(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

async function timeFirstPicture(page) {
  const [stats, pictures] = [[], []];
  for (let round = 0; round <= ROUNDS; round++) {
    let server;
    stats.push(await timed(() => whylate("stats", traces[0])));
    pictures.push(
      await timed(async () => {
        server = await serve(traces[0]);
        await page.goto(server.address, { waitUntil: "commit" });
        await page.waitForFunction(() => document.querySelector('#rows[aria-busy="false"]'), null, {
          polling: 2,
        });
      }),
    );
    await page.goto("about:blank");
    await server.stop();
  }
  const [ours, allowed] = [median(pictures.slice(1)), 3 * median(stats.slice(1)) + 1000];
  console.log(
    `First picture: ${ours.toFixed(0)} ms, ${(ours / allowed).toFixed(2)} of three times stats plus a second.\n`,
  );
}

/** In the page: from a new address until it is drawn. */
function timeView(address) {
  const rows = document.getElementById("rows");
  return new Promise((resolve) => {
    const start = performance.now();
    const observer = new MutationObserver(() => {
      if (rows.getAttribute("aria-busy") === "true") return;
      observer.disconnect();
      resolve(performance.now() - start);
    });
    observer.observe(rows, { attributeFilter: ["aria-busy"] });
    location.hash = address;
  });
}

/** A view of a few nanoseconds comes first, so that the page has nothing that it could use again. */
async function timeViews(opened, seconds) {
  const times = opened.map(() => []);
  for (let round = 0; round < 3 * ROUNDS; round++) {
    for (const [place, { page, length }] of opened.entries()) {
      const span = Math.min(seconds * 1e9, length);
      const start = Math.round(
        ((opened[0].length - Math.min(span, opened[0].length)) * (round + 0.5)) / (3 * ROUNDS),
      );
      await page.evaluate(timeView, `view=${round},${round + 10}`);
      times[place].push(await page.evaluate(timeView, `view=${start},${start + span}`));
    }
  }
  return times.map(median);
}

const browser = await launch();
const newPage = () => browser.newPage({ viewport: { width: 1600, height: 1000 } });
await timeFirstPicture(await newPage());
const opened = [];
for (const trace of traces) {
  const { start_ns: start, end_ns: end } = json("info", trace);
  const [server, page] = [await serve(trace), await newPage()];
  page.setDefaultTimeout(600_000);
  await page.goto(server.address);
  await settled(page);
  opened.push({ server, page, length: end - start });
}
console.log("In view          ms   Ten times the trace: ms   Ratio");
for (const seconds of VIEW_SECONDS) {
  const [small, large] = await timeViews(opened, seconds);
  const cells = [
    [small.toFixed(0), 8],
    [large.toFixed(0), 26],
    [(large / small).toFixed(2), 8],
  ];
  console.log(
    (seconds === Infinity ? "all" : `${seconds} s`).padEnd(11) +
      cells.map(([text, width]) => text.padStart(width)).join(""),
  );
}
const peaks = opened.map(
  ({ server }) => /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, "utf8"))[1] / 1024,
);
console.log(`The server was resident in ${peaks.map((peak) => peak.toFixed(0)).join(" and ")} MB.`);
await browser.close();
for (const { server } of opened) await server.stop();
