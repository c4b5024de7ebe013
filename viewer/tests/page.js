// Drives the page in Chromium, served and as a file, and compares it with the command line.
import assert from "node:assert/strict";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { RELAY, SHARED, bothWays, browser, seconds, visit } from "./driver.js";
import { folder, switching, takingTurns, writeLargeTrace, writeTrace } from "./traces.js";
import { json, settled, whylate } from "./support.js";

const LEG_5 = ["--of", "waits", "--comm", "leg-5", RELAY];
const origin = json("info", RELAY).start_ns;

await bothWays("with --of waits it opens on the worst delay, as why tells it", LEG_5, async (user, page) => {
  const { answers, rows } = json("why", "--limit", 20, ...LEG_5);
  const [start, end] = user.numbers("view");
  assert.equal(await page.textContent(".verdict"), answers[0].verdict);
  assert.ok(start < answers[0].start_ns - origin && answers[0].end_ns - origin < end);
  assert.ok(user.viewLength() < 2 * answers[0].duration_ns);
  const parts = await user.cells(".parts tr");
  assert.equal(parts.pop()[0], answers[0].duration_ns);
  assert.equal(
    parts.reduce((sum, [length]) => sum + length, 0),
    answers[0].duration_ns,
  );
  assert.deepEqual(await user.names(".label.focus:has(.culprit)"), [
    `${answers[0].by_name} (${answers[0].by_tid})`,
  ]);
  for (const { comm, tid } of rows.filter(({ answer }) => answer === 1))
    assert.ok((await user.names(".label.focus")).includes(`${comm} (${tid})`));
  assert.deepEqual(
    (await user.cells("#worst tr")).map(([length]) => length),
    answers.map((answer) => answer.duration_ns),
  );
  await user.rest(page.locator("#worst tr").nth(2).click());
  assert.equal(await page.textContent(".verdict"), answers[2].verdict);
});

await bothWays("the histogram is hist's, and a bar leads to its longest", [RELAY], async (user, page) => {
  const buckets = json("hist", RELAY).rows;
  const shown = await user.cells("#histogram tr");
  assert.deepEqual(
    shown.map(([low, count]) => [low, Number(count.replace(",", ""))]),
    buckets.map((bucket) => [bucket.low_ns, bucket.count]),
  );
  const place = buckets.findIndex(({ count }) => count > 10);
  const [longest] = json("top", "--max", `${buckets[place].high_ns - 1}ns`, RELAY).rows;
  await user.rest(page.locator("#histogram tr").nth(place).click());
  assert.deepEqual(user.numbers("chosen").slice(1), [longest.start_ns - origin, longest.end_ns - origin]);
  assert.ok((await page.textContent(".verdict")).startsWith(`${longest.comm} (${longest.tid})`));
});

await bothWays("a wait has details, and a click explains it", [RELAY], async (user, page) => {
  const wait = json("top", "--comm", "leg-3", RELAY).rows[3];
  const [start, end] = [wait.start_ns - origin, wait.end_ns - origin];
  await user.show(`view=${start - wait.duration_ns},${end + wait.duration_ns}&search=leg`);
  const middle = await user.point((start + end) / 2, `leg-3 (${wait.tid})`);
  await page.mouse.move(...middle);
  const tip = await page.textContent("#tip");
  for (const fact of [
    `${wait.duration_ns.toLocaleString("en-US")} ns`,
    seconds(wait.start_ns),
    `${wait.waker} (${wait.waker_tid})`,
  ])
    assert.ok(tip.includes(fact), tip);
  await user.rest(page.mouse.click(...middle));
  const command = (await page.textContent("#answer code")).split(" ").slice(1, -1);
  const answer = json(...command, RELAY).answers.at(-1);
  assert.deepEqual([await page.textContent(".verdict"), answer.end_ns], [answer.verdict, wait.end_ns]);
  assert.deepEqual(await user.point((start + end) / 2, `leg-3 (${wait.tid})`), middle);
});

await bothWays("it zooms to nanoseconds and pans, and Back undoes each", [RELAY], async (user, page) => {
  const first = user.numbers("view");
  const time = first[0] + user.viewLength() / 4;
  const before = await user.point(time, "CPU 0");
  await page.mouse.move(...before);
  await user.rest(page.mouse.wheel(0, -300));
  assert.ok(user.viewLength() < (first[1] - first[0]) / 2);
  assert.ok(Math.abs((await user.point(time, "CPU 0"))[0] - before[0]) < 1.5);
  const zoomed = user.numbers("view");
  await user.drag(before, [before[0] + 200, before[1]]);
  assert.ok(Math.abs((await user.point(time, "CPU 0"))[0] - before[0] - 200) < 2);
  for (const view of [zoomed, first]) {
    await user.rest(page.goBack());
    assert.deepEqual(user.numbers("view"), view);
  }
  await user.press("d");
  assert.ok(user.numbers("view")[0] > first[0]);
  await user.press(...Array(70).fill("w"));
  assert.equal(await page.textContent("#view-length"), "10 ns in view");
  await user.press("0");
  assert.ok(user.viewLength() >= json("info", RELAY).end_ns - origin);
  await user.press("?");
  assert.ok(await page.isVisible("#help >> text=zoom in"));
});

await bothWays(
  "a range has each row's time and its events, and saves as a trace",
  [RELAY],
  async (user, page) => {
    const along = (share) => user.point(user.numbers("view")[0] + user.viewLength() * share, "CPU 0");
    await user.drag(await along(0.3), await along(0.9), { button: "right" });
    const [start, end] = user.numbers("range").map((time) => time + origin);
    const expected = new Map();
    for (const row of json("log", "--of", "states", "--comm", "leg-*,bully", RELAY).rows) {
      const overlap = Math.min(row.end_ns, end) - Math.max(row.start_ns, start);
      const column = { running: 0, woken: 1, preempted: 1 }[row.kind];
      const name = `${row.comm} (${row.tid})`;
      if (overlap <= 0 || column === undefined) continue;
      if (!expected.has(name)) expected.set(name, [0, 0]);
      expected.get(name)[column] += overlap;
    }
    const table = await user.cells("#range-table tbody tr");
    assert.ok(expected.size > 3);
    assert.deepEqual(
      new Map(
        table
          .filter(([name]) => /^(leg-|bully).*\)$/.test(name))
          .map((row) => [row[0], [(row[1] || 0) + (row[4] || 0), row[3] || 0]]),
      ),
      expected,
    );
    await page.click("th >> text=Waiting");
    assert.equal(
      (await user.cells("#range-table tbody tr"))[0][3],
      Math.max(...table.map((row) => row[3] || 0)),
    );
    const events = whylate("events", "--begin", seconds(start), "--end", seconds(end), RELAY);
    await user.rest(page.click("#tab-events"));
    assert.equal(await page.textContent("#range-events"), events.replace(/^#.*\n/gm, "").trimEnd());
    const cut = whylate("events", "--complete", "--begin", seconds(start), "--end", seconds(end), RELAY);
    assert.equal(readFileSync(await user.save(), "utf8"), cut);
    await user.press("f");
    assert.ok(user.viewLength() < (end - start) * 1.2);
  },
);

await bothWays(
  "rows are searched, pinned, hidden and collapsed, and the address keeps that",
  [RELAY],
  async (user, page) => {
    const tool = async (title, text) => {
      await page.hover(`.label.all:not(.under)[title^="${title}"]`);
      await user.rest(page.click(`.label.all:not(.under)[title^="${title}"] >> text="${text}"`));
    };
    const lively = await user.names();
    await user.rest(page.fill("#search", "^leg-[24]"));
    assert.deepEqual(
      (await user.names(".label.all:not(.under)")).map((name) => name.slice(0, 5)),
      ["leg-2", "leg-4"],
    );
    await tool("leg-2", "pin");
    await tool("leg-4", "hide");
    await page.fill("#search", "");
    await user.rest(page.click(".label.heading >> text=CPUs"));
    await page.reload();
    await settled(page);
    assert.deepEqual(
      await user.names(),
      lively.filter((name) => !/^(CPU|leg-4)/.test(name)),
    );
    assert.match((await user.names(".label.pinned:not(.under)")).join(), /^leg-2 \(\d+\)$/);
    await page.click("#rows-menu summary");
    await user.rest(page.uncheck("#hides-quiet"));
    assert.ok((await user.names()).some((name) => !lively.includes(name)));
  },
);

const spiky = writeTrace("spiky.txt", takingTurns(60_000, { 10_000: 150, 30_000: 90, 50_000: 120 }));

await bothWays(
  "a spike far thinner than a pixel shows, and n and p step through them and around",
  [spiky],
  async (user, page) => {
    await user.show("view=0,600000000&limits=100000,1000000");
    const at = async (time) =>
      user.colours(
        (await user.point(time, "one (1)")).map((length) => length - 3),
        7,
        12,
      );
    assert.ok((await at(100e6)).includes("spike"));
    assert.deepEqual(
      (await at(300e6)).filter((name) => name !== "paper"),
      ["running", "preempted"],
    );
    await page.fill("#limit-waits", "80us");
    await user.rest(page.press("#limit-waits", "Enter"));
    assert.ok((await at(300e6)).includes("spike"));
    for (const [key, length] of [
      ["n", 150],
      ["n", 90],
      ["n", 120],
      ["n", 150],
      ["p", 120],
      ["p", 90],
    ]) {
      await user.press(key);
      assert.equal(user.numbers("chosen")[2] - user.numbers("chosen")[1], length * 1000);
    }
  },
  { deviceScaleFactor: 2, colorScheme: "dark" },
);

await test("a large trace's file has the detail around its worst delays, and says so", () =>
  visit("as a file", ["--of", "waits", "--limit", 1, writeLargeTrace({ 9_900: 500 })], async (user, page) => {
    assert.match(await page.textContent("#detail"), /full detail only.*as here/);
    assert.ok(statSync(join(folder, "page.html")).size < 20e6);
    assert.match(await page.textContent(".verdict"), /500 us late/);
    await user.show("view=0,3000000&range=1234567,2345678");
    assert.match(await page.textContent("#detail"), /elsewhere/);
    assert.match(await page.textContent("#range-table tbody tr"), /~/);
    assert.ok(await page.isDisabled("#save"));
  }));

const lossy = writeTrace("lossy.txt", [
  [0, 0, switching(0, "R", 1)],
  [100, 0, switching(1, "S", 0)],
  [200, 0, switching(0, "R", 1)],
  [300, 0, switching(1, "S", 0)],
  "CPU:0 [LOST 7 EVENTS]",
  [600, 0, switching(0, "R", 1)],
  [700, 0, switching(1, "S", 0)],
]);

await bothWays("a gap is hatched, and idling is not", [lossy], async (user, page) => {
  assert.deepEqual(await user.colours(await user.point(150e3, "CPU 0"), 12, 8), ["paper"]);
  for (const row of ["CPU 0", "one (1)"])
    assert.deepEqual(await user.colours(await user.point(450e3, row), 12, 8), ["paper", "hatch"]);
  assert.match(await page.textContent("#warnings"), /7 events were lost/);
});

async function checkNames(trace, user, page) {
  const terminal = whylate("stats", "--all", trace);
  await user.show("view=0,999999999999&showsQuiet=1&fits=1&range=0,999999999999");
  const names = (await user.names()).flatMap((name) => /^(.*) \(\d+\)$/s.exec(name)?.[1] ?? []);
  assert.ok(names.length >= 2);
  for (const name of names) assert.ok(terminal.includes(name), name);
  assert.equal(
    await page.locator("body img, body b, body svg, body script:not([class]) ~ script").count(),
    0,
  );
  return names;
}

const MARKUP = ["idle", "<img src=x>", "</script><b>\x1b"];
const marked = writeTrace("<b>.txt", [
  [0, 0, switching(1, "R", 2, MARKUP)],
  [50, 0, switching(2, "S", 1, MARKUP)],
]);

await bothWays("names stay text", [marked], async (user, page) => {
  assert.match(await page.textContent(".verdict"), /^<img src=x> \(1\) .* <\/script><b>\\x1b \(2\)/);
  assert.deepEqual(await checkNames(marked, user, page), ["<img src=x>", "</script><b>\\x1b"]);
});

for (const name of SHARED ? ["lifecycle", "control-names"] : []) {
  const trace = join(SHARED, "traces/lab", name, "trace.dat");
  await bothWays(`the names of ${name} stay text`, [trace], (user, page) => checkNames(trace, user, page));
}

await test("a flame graph zooms, searches and leaves states out", async () => {
  const stack = (time, ...names) => [
    time,
    0,
    `<user stack trace>${names.map((name) => `\n => ${name}`).join("")}`,
  ];
  const trace = writeTrace("stacks.txt", [
    [0, 0, switching(0, "R", 1)],
    [10, 0, switching(1, "D", 0)],
    stack(10, "load<b>", "main"),
    [70, 0, switching(0, "R", 1)],
    [80, 0, switching(1, "S", 0)],
    stack(80, "idle", "main"),
    [100, 0, switching(0, "R", 1)],
  ]);
  const file = join(folder, "flame.html");
  whylate("flame", "-o", file, trace);
  const page = await browser.newPage();
  await page.goto(pathToFileURL(file).href);
  const frame = (name) => page.getByRole("button", { name, exact: true });
  const share = async (name) =>
    Math.round((100 * (await frame(name).boundingBox()).width) / (await frame("one").boundingBox()).width);

  assert.deepEqual([await share("main"), await share("idle")], [80, 20]);
  await page.fill("#search", "idle");
  assert.match(await page.textContent("#found"), /^20\.0 us, 20\.0% of all/);
  await frame("main").click();
  assert.equal(await share("idle"), 25);
  await page.keyboard.press("Escape");
  await page.uncheck("input[name=blocked]");
  assert.equal(await share("idle"), 50);
  assert.equal(await page.locator("body b").count(), 0);
  await page.close();
});

await browser.close();
