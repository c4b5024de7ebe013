// What happened in the selected range: each row's time, the flame graph, and the events themselves.
import { type Stretch, hasDetail, threadName } from "./chart";
import { byId, element, fill, part, run, showStatus } from "./dom";
import type { Model } from "./model";
import { showFlame } from "./range-flame";
import { RangeTable } from "./range-table";
import { duration, seconds } from "./units";

const EVENTS_SHOWN = 2000;
const PAUSE_MS = 120;
const TABS = ["table", "flame", "events"] as const;
/** A download has long begun by then. */
const ADDRESS_LIFE_MS = 60_000;

type Tab = (typeof TABS)[number];

export class RangePanel {
  private readonly table: RangeTable;
  private readonly onlyThread = byId("only-thread", HTMLInputElement);
  private range: Stretch | null = null;
  private thread = 0;
  private tab: Tab = "table";
  private pause?: number;
  /** Counts the loads, so that a late reply can tell that it is no longer wanted. */
  private loads = 0;
  private filter: unknown[] = [];

  constructor(private readonly model: Model) {
    this.table = new RangeTable(model);
    for (const tab of TABS) part(`tab-${tab}`).addEventListener("click", () => this.chooseTab(tab));
    this.onlyThread.addEventListener("change", () => this.reload(0));
    part("range-close").addEventListener("click", () => model.jump({ range: null }));
    part("save").addEventListener("click", () => run(this.save()));
    this.chooseTab("table");
    model.listen(() => this.follow());
  }

  private follow(): void {
    const { chart, inspection } = this.model;
    const { range, search, hidden } = this.model.state;
    const thread = inspection?.thread ?? 0;
    const isOtherFlame = thread !== this.thread && this.tab === "flame";
    if (this.filter[0] !== search || this.filter[1] !== hidden) this.table.show();
    this.filter = [search, hidden];
    this.thread = thread;
    part("flame-scope").hidden = this.tab !== "flame" || !thread;
    fill(part("flame-thread"), threadName(chart, thread));
    if (range === this.range && !isOtherFlame) return;
    this.range = range;
    part("range").hidden = !range;
    this.reload(PAUSE_MS);
    if (!range) return;
    fill(part("range-length"), duration(range.end - range.start));
    fill(
      part("range-ends"),
      `from ${seconds(chart.origin, range.start)} to ${seconds(chart.origin, range.end)}`,
    );
    byId("save", HTMLButtonElement).disabled = !hasDetail(chart, range);
  }

  private chooseTab(chosen: Tab): void {
    this.tab = chosen;
    for (const tab of TABS) {
      part(`tab-${tab}`).setAttribute("aria-pressed", String(tab === chosen));
      part(`range-${tab}`).hidden = tab !== chosen;
    }
    part("range-filters").hidden = chosen !== "table";
    part("flame-scope").hidden = chosen !== "flame" || !this.thread;
    this.reload(0);
  }

  /** What is shown is of another range, so it goes at once. */
  private reload(pause: number): void {
    const { range } = this;
    const load = ++this.loads;
    clearTimeout(this.pause);
    this.table.set(null);
    for (const tab of ["flame", "events"]) fill(part(`range-${tab}`));
    part("range").setAttribute("aria-busy", String(range !== null));
    if (range) this.pause = setTimeout(() => run(this.load(range, load)), pause);
  }

  private async load(range: Stretch, load: number): Promise<void> {
    try {
      const show = await this.fetch(range);
      if (load === this.loads) show();
    } finally {
      if (load === this.loads) part("range").setAttribute("aria-busy", "false");
    }
  }

  /** Gives what shows the tab's content. */
  private async fetch(range: Stretch): Promise<() => void> {
    const { source, chart } = this.model;
    if (this.tab === "table") {
      const totals = await source.totals(range);
      return () => this.table.set(range, totals);
    }
    if (!hasDetail(chart, range))
      return () => fill(part(`range-${this.tab}`), "This file does not have all the events of this range.");
    if (this.tab === "flame") {
      const thread = this.onlyThread.checked ? this.thread : 0;
      const rows = await source.flame(range, thread);
      return () => showFlame(rows, thread !== 0);
    }
    const lines = (await source.events(range, EVENTS_SHOWN + 1))
      .split("\n")
      .filter((line) => line && !line.startsWith("# ") && line !== "#");
    const more = lines.length > EVENTS_SHOWN ? "\n… and more. Save the range to get them all." : "";
    return () =>
      fill(part("range-events"), lines.slice(0, EVENTS_SHOWN).join("\n") + more || "It has no events.");
  }

  private async save(): Promise<void> {
    const { source, chart } = this.model;
    if (!this.range) return;
    const link = element("a");
    fill(part("failure"));
    link.download = `${chart.title}-${seconds(chart.origin, this.range.start, 6)}.txt`;
    link.href = URL.createObjectURL(await source.cut(this.range));
    link.click();
    showStatus(
      "Saved, with complete waits. A short trace cannot show what is usual, so its findings may differ.",
    );
    setTimeout(() => URL.revokeObjectURL(link.href), ADDRESS_LIFE_MS);
  }
}
