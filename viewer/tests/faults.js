// Edge cases: each test is one way in which the page could mislead or be awkward.
import assert from "node:assert/strict";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { RELAY, bothWays, browser, seconds, visit } from "./driver.js";
import { folder, writeLargeTrace, writeTrace } from "./traces.js";
import { turn, wake, writeCrowd, writePeriodic, writePower, writeServices } from "./stories.js";
import { json, settled, whylate } from "./support.js";

const origin = json("info", RELAY).start_ns;
const [periodic, services, crowd] = [writePeriodic(), writeServices(), writeCrowd(200)];
const SMALL = { viewport: { width: 1280, height: 720 } };

function served(name, words, use, options) {
  return test(name, () => visit("served", words, use, options));
}

function delayReplies(page, pattern, ms) {
  return page.route(pattern, (route) => setTimeout(() => route.continue().catch(() => {}), ms));
}

await bothWays("a saved range has the whole of the waits that reach into it", [RELAY], async (user) => {
  const [start, end] = [29_929_079_000, 29_957_369_000];
  const waits = (trace) =>
    json("log", trace)
      .rows.filter((wait) => wait.end_ns > start && wait.start_ns < end)
      .map(({ tid, start_ns, end_ns }) => [tid, start_ns, end_ns]);
  await user.show(`view=0,${end - origin}&range=${start - origin},${end - origin}`);
  const saved = await user.save();
  assert.deepEqual(waits(saved), waits(RELAY));
  assert.equal(json("why", "--of", "waits", "--comm", "leg-2", saved).answers[0].by_name, "bully");
});

await bothWays("a saved range has the ends of the slices that it lies in", [services], async (user) => {
  await user.show("view=0,4000000&range=1500000,1600000");
  const saved = await user.save();
  assert.deepEqual(
    json("top", "--of", "calls", saved).rows.map(({ name, duration_ns }) => [name, duration_ns]),
    [["load", 3e6]],
  );
  assert.equal(
    readFileSync(saved, "utf8"),
    whylate("events", "--complete", "--begin", "+1.5ms", "--end", "+1.6ms", services),
  );
});

await bothWays(
  "in a range's table only threads run, and not while they are interrupted",
  [services],
  async (user) => {
    await user.show("view=0,4000000&range=0,1250000");
    const table = await user.cells("#range-table tbody tr");
    assert.deepEqual(
      table.slice(0, 2).map((row) => [row[0], row[1], row[4]]),
      [
        ["two (2)", 1150e3, 100e3],
        ["one (1)", 250e3, ""],
      ],
    );
    assert.deepEqual(
      table.slice(2).filter((row) => row[1]),
      [],
    );
    assert.equal(table.find(([name]) => name === "one (1): slices")[6], 1150e3);
  },
);

/** One sleeps while its waker, two, waits for the CPU behind three. Later it sleeps for no reason. */
const heldUp = writeTrace("held-up.txt", [
  turn(0, 1, 0, "R", 3),
  turn(0, 0, 1, "S", 0),
  "  <idle>-0 (-------) [000] d.h.. 100.000100: sched_waking: comm=two pid=2 prio=120 target_cpu=001",
  turn(5000, 1, 3, "S", 2),
  wake(5010, 1, 2, 1, 0),
  turn(5020, 0, 0, "R", 1),
  turn(5030, 1, 2, "S", 0),
  turn(5100, 0, 1, "S", 0),
  wake(90_000, 0, 0, 1),
  turn(90_010, 0, 0, "R", 1),
]);

await served(
  "the caption of a held-up sleep stays with it",
  ["--of", "waits", "--tid", "1", heldUp],
  async (user) => {
    const chosen = user.numbers("chosen").join();
    const pixels = async (start) => {
      await user.show(`view=${start},${start + 6e6}&chosen=${chosen}`);
      return (await user.pixels(await user.point(start + 1.5e6, "one (1)", "focus"), 400, 8)).length;
    };
    assert.ok((await pixels(0)) > 5);
    assert.equal(await pixels(40e6), 1);
  },
);

await served(
  "the tip is made anew when a key moves the view under the pointer",
  [periodic],
  async (user, page) => {
    const [, start, end] = user.numbers("chosen");
    await page.mouse.move(...(await user.point((start + end) / 2, "one (1)", "focus")));
    assert.match((await user.facts("#tip")).Length, /^8\.01 ms/);
    await user.press("p");
    assert.match((await user.facts("#tip")).Length, /^6\.01 ms/);
  },
);

await served(
  "without its server it shows no old figures, and goes on when the link returns",
  [periodic],
  async (user, page) => {
    await user.show(`view=0,400000000&chosen=${user.numbers("chosen").join()}&range=0,50000000`);
    await page.route("**/*", (route) => route.abort());
    await page.click("#worst tr >> nth=1");
    await page.keyboard.press("r");
    await page.click("#save");
    await page.waitForSelector("#answer >> text=Waiting for the answer");
    await page.waitForSelector("#failure >> text=not saved");
    assert.ok(await page.isVisible("#link"));
    assert.equal(await page.locator("#range-table tr").count(), 0);
    await page.unroute("**/*");
    await settled(page);
    assert.ok(await page.isHidden("#link"));
    assert.match(await page.textContent(".verdict"), /7\.01 ms/);
    assert.ok(await page.locator("#range-table tbody tr").count());
  },
  { mayFail: true },
);

await served("a slow answer does not replace a later one", [periodic], async (user, page) => {
  await delayReplies(page, "**/answer?*", 700);
  await page.click("#worst tr >> nth=2");
  await page.waitForSelector("#answer >> text=Waiting for the answer");
  await user.rest(page.click("#findings tr"));
  await page.waitForTimeout(700);
  assert.match(await page.textContent(".verdict"), /3 of 40 rounds/);
});

const overwritten = join(folder, "overwritten.dat");
copyFileSync(RELAY, overwritten);

await served(
  "a trace that is overwritten gives an error, and no empty file",
  [overwritten],
  async (user, page) => {
    await user.press("r");
    writeFileSync(overwritten, "# tracer: nop\n");
    for (const button of ["#tab-events", "#save"]) {
      await user.rest(page.click(button));
      assert.match(await page.textContent("#failure"), /has changed since/);
    }
    assert.equal(await page.textContent("#range-events"), "");
  },
  { mayFail: true },
);

await bothWays(
  "idle states, frequencies and each status of a device show, and are in the legend",
  [writePower()],
  async (user, page) => {
    const statuses = ["resuming", "active", "suspending", "suspended"];
    const at = async (us, row, names) => user.colours(await user.point(us * 1000, row), 8, 3, names);
    await user.show("view=0,1000000");
    assert.deepEqual(await at(980, "CPU 0 idle state", ["paper", "depth-2"]), ["depth-2"]);
    assert.deepEqual(await at(500, "CPU 1", ["hatch"]), ["hatch"]);
    for (const [place, status] of ["hatch", ...statuses].entries())
      assert.deepEqual(await at(place * 200 + 10, "mmc: card0", ["hatch", ...statuses]), [status]);
    const legend = await page.locator("#legend span").allTextContents();
    for (const meaning of [...statuses, "idle, to deeper", "level", "lost or unknown"])
      assert.ok(legend.includes(meaning), meaning);
    const swatches = await page
      .locator("#legend i")
      .evaluateAll((all) => all.map((each) => [each.className, getComputedStyle(each).backgroundColor]));
    const own = swatches.filter(([name]) => statuses.includes(name)).map(([, colour]) => colour);
    assert.equal(new Set(own).size, 4);
    await page.mouse.move(...(await user.point(500e3, "CPU 0 frequency")));
    assert.match(await page.textContent("#tip"), /1600 MHz/);
    await user.press("r");
    const names = (await user.cells("#range-table tbody tr")).map(([name]) => name);
    assert.deepEqual(
      names.filter((name) => /state/.test(name)),
      ["CPU 0 state 2"],
    );
  },
);

const lossy = writeTrace("gap.txt", [
  turn(0, 0, 0, "R", 1),
  turn(300, 0, 1, "S", 0),
  "CPU:0 [LOST 7 EVENTS]",
  turn(600, 0, 0, "R", 1),
  turn(700, 0, 1, "S", 0),
]);

await bothWays("a gap's tip has its times and its count", [lossy], async (user, page) => {
  await user.show("view=0,700000");
  await page.mouse.move(...(await user.point(450e3, "CPU 0")));
  assert.deepEqual(await user.facts("#tip"), {
    Length: "300 us",
    From: seconds(100.0003e9),
    To: seconds(100.0006e9),
    "Lost events": "7",
  });
});

const tenDelays = Object.fromEntries(Array.from({ length: 10 }, (_, at) => [500 + at * 1000, 500 + at]));

await test("a large file has the detail of each of the ten worst delays", () =>
  visit("as a file", ["--of", "waits", writeLargeTrace(tenDelays)], async (user, page) => {
    for (let rank = 0; rank < 10; rank++) {
      await user.rest(page.click(`#worst tr >> nth=${rank}`));
      assert.match(await page.textContent("#detail"), /as here/);
    }
  }));

await test("a small file explains a short sleep too", () =>
  visit("as a file", [services], async (user, page) => {
    await user.choose("one (1)", 2010e3, 2901e3);
    assert.equal(
      await page.textContent(".verdict"),
      json("why", "--tid", 1, "--at", "+2.5ms", services).answers[0].verdict,
    );
  }));

await served(
  "the picture follows the scrollbar and a held key, however slow the replies are",
  [crowd],
  async (user, page) => {
    const first = async () => (await user.names()).at(0);
    await user.show("view=0,4000000");
    await delayReplies(page, "**/pieces?*", 1500);
    const box = await page.locator("#rows").boundingBox();
    const seen = [await first()];
    await page.mouse.move(box.x + box.width - 7, box.y + 35);
    await page.mouse.down();
    await page.mouse.move(box.x + box.width - 7, box.y + 200, { steps: 5 });
    await page.waitForTimeout(200);
    seen.push(await first());
    await page.mouse.up();
    for (let i = 0; i < 5; i++) await page.keyboard.down("ArrowDown");
    await page.waitForTimeout(200);
    seen.push(await first());
    await page.mouse.move(box.x + 50, box.y + 100);
    await page.mouse.wheel(0, 300);
    await page.waitForTimeout(300);
    assert.equal(new Set([...seen, await first()]).size, 4);
    await page.unrouteAll({ behavior: "ignoreErrors" });
  },
  SMALL,
);

await served(
  "with a search, n and the side panel go to rows that are on the screen",
  [crowd],
  async (user, page) => {
    const isOnScreen = async () => (await user.names(".label")).includes((await user.facts()).Thread);
    await user.show("view=1500000,1600000&search=t&limits=1000,1000");
    await user.press("n");
    assert.ok(await isOnScreen());
    await user.rest(page.fill("#search", "t199"));
    await user.rest(page.click("#worst tr >> nth=0"));
    assert.ok(await isOnScreen());
  },
  SMALL,
);

await served(
  "a search finds a process's threads, a group's rows and a sleeping thread",
  [services],
  async (user) => {
    const found = async (search, view = "0,4000000") => {
      await user.show(`view=${view}&search=${search}`);
      return user.names(".label.all:not(.heading):not(.under)");
    };
    assert.deepEqual(await found("name.of"), ["two (2)", "three (3)"]);
    assert.deepEqual(await found("interrupts"), ["irq net"]);
    assert.deepEqual(await found("three", "3500000,3600000"), ["three (3)"]);
  },
);

await served("the keyboard pins and hides a thread with its slices", [services], async (user, page) => {
  const use = async (tabs) => {
    await page.focus('.label.all[title="one (1)"]');
    await user.press(...Array(tabs).fill("Tab"), "Enter");
  };
  await user.show("view=0,4000000");
  await use(1);
  assert.ok((await user.names(".label.pinned")).includes("one (1): slices"));
  await page.click("#rows-menu summary");
  await user.rest(page.click("#unpin-all"));
  assert.deepEqual(await user.names(".label.pinned"), []);
  await user.press("Escape");
  assert.equal(await page.isVisible("#unpin-all"), false);
  await use(2);
  assert.deepEqual(
    (await user.names()).filter((name) => name.startsWith("one")),
    [],
  );
});

await served(
  "many pinned rows scroll",
  [crowd],
  async (user) => {
    const pinned = Array.from({ length: 60 }, (_, track) => track).join();
    await user.show(`view=0,4000000&pinned=${pinned}`);
    const before = await user.names(".label.pinned");
    await user.press(...Array(5).fill("ArrowDown"));
    assert.notDeepEqual(await user.names(".label.pinned"), before);
  },
  SMALL,
);

await served(
  "at 1280 pixels nothing is cut off, and a list's duration is its verdict's",
  ["--of", "waits", "--comm", "leg-5", RELAY],
  async (user, page) => {
    await user.press("n", "n", "n", "n", "n", "n");
    await user.rest(page.fill("#search", "nobody"));
    await page.keyboard.press("Enter");
    await user.press("n");
    assert.match(await page.textContent("#status"), /^Nothing .* limit\.$/);
    const cut = await page
      .locator("#status, .ranked td")
      .evaluateAll((all) => all.filter((each) => each.scrollWidth > each.clientWidth).length);
    assert.equal(cut, 0);
    await user.rest(page.click("#worst tr >> nth=0"));
    const length = await page
      .locator("#worst td")
      .first()
      .evaluate((cell) => cell.firstChild.textContent);
    assert.ok((await page.textContent(".verdict")).includes(`${length} late`));
  },
  SMALL,
);

await bothWays("the theme outlives a reload", [services], async (user, page) => {
  await page.click("#theme");
  await page.reload();
  await settled(page);
  assert.equal(await page.getAttribute("html", "class"), "dark");
});

await served(
  "a double click on nothing stays, and what is no duration is refused aloud",
  [periodic],
  async (user, page) => {
    await user.press("0", "r");
    const view = user.numbers("view");
    await user.rest(page.mouse.dblclick(...(await user.point(55e6, "CPU 0 run queue"))));
    assert.deepEqual(user.numbers("view"), view);
    for (const box of ["#limit-waits", "#least-time"]) {
      const before = await page.inputValue(box);
      await page.fill(box, `${box.length}`);
      await user.rest(page.press(box, "Enter"));
      assert.match(await page.textContent("#status"), new RegExp(`^"${box.length}" is not a duration`));
      assert.equal(await page.inputValue(box), before);
    }
  },
);

await browser.close();
