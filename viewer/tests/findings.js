// Findings, rounds, stacks and the rows of services.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { dirname, join } from "node:path";
import { test } from "node:test";
import { RELAY, SHARED, bothWays, browser, seconds, visit } from "./driver.js";
import { HOLD_UPS, PERIOD, USUAL, writeFrames, writePeriodic, writeServices } from "./stories.js";
import { PROGRAM, json, whylate } from "./support.js";

const periodic = writePeriodic();
const services = writeServices();
const START = 100e9;

/** Runs the panel's command as a shell would, and holds its last answer against the panel's. */
async function checkCommand(page, folder) {
  const command = await page.textContent("#answer code");
  const printed = execFileSync("sh", ["-c", command.replace(/^whylate/, '"$0"'), PROGRAM], {
    cwd: folder,
    encoding: "utf8",
    stdio: "pipe",
  });
  const last = printed
    .split(/^\d+\. /m)
    .at(-1)
    .replace(/\s+/g, " ");
  const told = await page.locator("#answer > p:not(.name)").allTextContents();
  for (const sentence of told) assert.ok(last.includes(sentence), `${command} lacks: ${sentence}\n${last}`);
  assert.equal(
    /only delay|delays of/.test(last),
    told.some((sentence) => /only delay|delays of/.test(sentence)),
  );
}

await bothWays(
  "it opens on the first finding, and steps through the late rounds",
  [periodic],
  async (user, page) => {
    const [finding] = json("why", periodic).answers;
    const late = (round) => [round * PERIOD * 1000, (round * PERIOD + USUAL + HOLD_UPS[round]) * 1000];
    assert.equal(await page.textContent(".verdict"), finding.verdict);
    assert.deepEqual((await user.cells("#findings tr"))[0][0], (USUAL + HOLD_UPS[20]) * 1000);
    assert.deepEqual(await user.names(".label.focus:has(.culprit)"), ["two (2)"]);
    assert.deepEqual(user.numbers("chosen").slice(1), late(20));
    await checkCommand(page, dirname(periodic));
    for (const [key, round] of [
      ["n", 30],
      ["n", 10],
      ["p", 30],
    ]) {
      await user.press(key);
      assert.deepEqual(user.numbers("chosen").slice(1), late(round));
    }
    assert.match(await page.textContent(".verdict"), /7\.20 ms/);
    await checkCommand(page, dirname(periodic));
    await user.press("0");
    const colours = async (time) =>
      user.colours(await user.point(time * 1000, "one (1): rounds", "focus"), 6, 6, ["round", "spike"]);
    assert.deepEqual(await colours(10 * PERIOD + 1000), ["spike"]);
    assert.deepEqual(await colours(5 * PERIOD - 500), ["round"]);
  },
);

await bothWays(
  "a late round is shown beside a usual one, from the same start",
  [periodic],
  async (user, page) => {
    await user.rest(page.check("#beside-usual"));
    const start = user.numbers("chosen")[1];
    await page.mouse.move(...(await user.point(start + USUAL * 500, "one (1): rounds", "usual")));
    assert.equal((await user.facts("#tip")).Length, "200 us (200,000 ns)");
    await page.mouse.move(...(await user.point(start + 4e6, "one (1)", "usual")));
    assert.match(await page.textContent("#tip strong"), /sleeping/);
    await page.mouse.move(...(await user.point(start + 4e6, "one (1)", "focus")));
    assert.match(await page.textContent("#tip strong"), /waiting/);
    await user.press("u");
    assert.deepEqual(await user.names(".label.usual"), []);
  },
);

await bothWays(
  "a click names a slice, a run and a sleep, with thread, process and stack",
  [services],
  async (user, page) => {
    await user.choose("one (1): slices", 100e3, 3100e3);
    assert.equal(await page.textContent("#answer .name"), "one (1): slices: load");
    await checkCommand(page, dirname(services));
    await user.choose("CPU 1", 2020e3, 2910e3);
    const { Thread, Process } = await user.facts();
    assert.deepEqual([Thread, Process], ["three (3)", "the.whole.name.of.two (2)"]);
    await user.choose("one (1)", 210e3, 1200e3);
    assert.equal(await page.textContent(".stack"), "take_lock\nload\nmain");
    await checkCommand(page, dirname(services));
  },
);

await bothWays("locks, binder calls and counters have rows", [services], async (user, page) => {
  const [lock] = json("top", "--of", "locks", services).rows;
  await user.choose(`lock ${lock.name}`, 200e3, 1220e3, "Locks");
  assert.equal((await user.facts())["Held by"], "two (2)");
  await checkCommand(page, dirname(services));
  await user.choose("depth (1)", 3200e3, 4000e3, "Counters");
  assert.equal(await page.textContent("#answer .name"), "depth (1): -3");
  await user.show("view=1500000,3500000");
  const between = async () => {
    const [[x, top], [, bottom]] = [
      await user.point(2000e3, "one (1): binder calls"),
      await user.point(0, "three (3)"),
    ];
    return user.colours([x - 2, (top + bottom) / 2], 5, 3, ["ink"]);
  };
  assert.deepEqual(await between(), []);
  await user.rest(page.mouse.click(...(await user.point(2500e3, "one (1): binder calls"))));
  assert.equal((await user.facts())["Served by"], "three (3)");
  assert.deepEqual(await between(), ["ink"]);
  await checkCommand(page, dirname(services));
});

await bothWays("a disk's row has each request, queued and then served", [services], async (user, page) => {
  await user.choose("disk 8:0", 3300e3, 3400e3, "Disks");
  assert.equal(await page.textContent("#answer .name"), "disk 8:0: write of 4 KiB by one (1), queued");
  await user.choose("disk 8:0", 3400e3, 3800e3, "Disks");
  assert.equal((await user.facts()).Length, "400 us (400,000 ns)");
});

const frames = writeFrames();

await bothWays("frames and launches have rows", [frames], async (user, page) => {
  assert.match(await page.textContent(".verdict"), /1 of 20 frames/);
  for (const row of ["frames", "launches"]) {
    await user.show("view=0,400000000");
    assert.ok((await user.names()).includes(`one (1): ${row}`), row);
  }
  await user.choose("one (1): frames", 1000e3, 5000e3);
  assert.match(await page.textContent(".verdict"), /4\.00 ms/);
  await checkCommand(page, dirname(frames));
});

await bothWays("a range has the flame graph that whylate flame gives", [periodic], async (user, page) => {
  const [start, end] = [95e6, 215e6];
  const { rows } = json(
    "flame",
    "--tid",
    1,
    "--begin",
    seconds(START + start),
    "--end",
    seconds(START + end),
    periodic,
  );
  await user.show(`view=0,400000000&chosen=${user.numbers("chosen").join()}&range=${start},${end}`);
  await user.rest(page.click("#tab-flame"));
  const width = async (name) => (await page.locator(`.frame >> text="${name}"`).first().boundingBox()).width;
  const napping = rows
    .filter(({ stack }) => stack === "main;nap")
    .reduce((sum, row) => sum + row.total_ns, 0);
  assert.equal(napping, end - start - 12 * (USUAL - 10) * 1000);
  assert.ok(Math.abs((await width("nap")) / (await width("one")) - napping / (end - start)) < 0.002);
  await user.rest(page.uncheck("#only-thread"));
  assert.ok((await width("two")) > 0);
});

await bothWays("a row's label has its running time", [services], async (user, page) => {
  await user.show("view=0,4000000");
  assert.equal(await page.textContent('.label.all[title="three (3)"] .total'), "890 us");
});

await bothWays(
  "two traces stand one above the other, on one scale",
  [RELAY, periodic],
  async (user, page) => {
    const [upper, lower] = [0, 1].map((place) => page.frameLocator("iframe").nth(place));
    const lengths = () =>
      Promise.all([upper, lower].map((frame) => frame.locator("#view-length").textContent()));
    for (const [frame, trace] of [
      [upper, RELAY],
      [lower, periodic],
    ])
      assert.equal(await frame.locator(".verdict").textContent(), json("why", trace).answers[0].verdict);
    await user.rest();
    const before = await lengths();
    assert.equal(before[0], before[1]);
    await lower.locator("#about").click();
    await user.press("w");
    const after = await lengths();
    assert.deepEqual([after[0] === after[1], after[0] === before[0]], [true, false]);
  },
);

await test("the command of each listed answer works from the folder where view was started", () =>
  visit("served", ["--comm", "leg-*", "../tests/traces/relay.dat"], async (user, page) => {
    for (const line of [
      "#findings tr >> nth=0",
      "#worst tr >> nth=0",
      "#worst tr >> nth=3",
      "#histogram tr >> nth=-1",
    ]) {
      await user.rest(page.click(line));
      await checkCommand(page, process.cwd());
    }
    await user.rest(page.selectOption("#steps", "limits"));
    await page.fill("#limit-waits", "1us");
    await user.rest(page.press("#limit-waits", "Enter"));
    await user.press("n", "n");
    await checkCommand(page, process.cwd());
  }));

if (SHARED) {
  const trace = join(SHARED, "traces/lab/funcs/uftrace.data");
  await test("the command for a call of uftrace works", () =>
    visit("served", [trace], async (user, page) => {
      await user.rest(page.click("#worst tr >> nth=2"));
      const words = (await page.textContent("#answer code")).split(" ").slice(1);
      assert.match(whylate(...words), /worker/);
      await user.press("n");
      await checkCommand(page, process.cwd());
    }));
}

await browser.close();
