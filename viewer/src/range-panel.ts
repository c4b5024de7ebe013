// What happened in the selected range: each row's time, and the events themselves.
import { type Stretch, hasDetail } from "./chart";
import { actsOnClick, byId, element, fill, part, run } from "./dom";
import { isStacked } from "./layout";
import type { Model } from "./model";
import { SegmentState } from "./pieces";
import type { Row } from "./rows";
import { durationCell } from "./side-panel";
import type { TrackTotals } from "./source";
import { count, duration, parseDuration, seconds, share } from "./units";

const ROWS_SHOWN = 300;
const EVENTS_SHOWN = 2000;
const PAUSE_MS = 120;

interface Line {
  row: Row;
  exact: boolean;
  figures: Record<"running" | "waiting" | "interrupted" | "blocked" | "count", number>;
}

type Column = keyof Line["figures"] | "name" | "share";

const COLUMNS: [Column, string][] = [
  ["name", "Row"],
  ["running", "Running"],
  ["share", "Share"],
  ["waiting", "Waiting"],
  ["interrupted", "Interrupted"],
  ["blocked", "Blocked"],
  ["count", "Segments"],
];

/** A flame's deeper tracks lie within its first, and a CPU's handlers have rows of their own. */
function lineOf(row: Row, totals: (TrackTotals | null)[]): Line {
  const line = {
    row,
    exact: true,
    figures: { running: 0, waiting: 0, interrupted: 0, blocked: 0, count: 0 },
  };
  const { figures } = line;
  for (const { number, type, place } of row.tracks) {
    const sum = totals[number];
    if (!sum) continue;
    line.exact &&= sum.exact;
    if (type === "interrupted") figures.interrupted = sum.tones[SegmentState.Busy];
    if (type !== row.type) continue;
    figures.count += sum.count;
    figures.running += place && isStacked(row) && row.type !== "spi" ? 0 : sum.tones[SegmentState.Busy];
    figures.waiting += sum.tones[SegmentState.Woken] + sum.tones[SegmentState.Preempted];
    figures.blocked += sum.tones[SegmentState.Blocked];
  }
  return line;
}

export class RangePanel {
  private range: Stretch | null = null;
  private lines: Line[] = [];
  private sort: Column = "running";
  private reversed = false;
  private showsEvents = false;
  private listed: Stretch | null = null;
  private pause?: number;
  private filter: unknown[] = [];

  constructor(private readonly model: Model) {
    for (const id of ["least-time", "least-count"])
      part(id).addEventListener("input", () => this.showTable());
    part("tab-table").addEventListener("click", () => this.chooseTab(false));
    part("tab-events").addEventListener("click", () => this.chooseTab(true));
    part("range-close").addEventListener("click", () => model.jump({ range: null }));
    part("save").addEventListener("click", () => run(this.save()));
    this.chooseTab(false);
    model.listen(() => this.follow());
  }

  private follow(): void {
    const { chart } = this.model;
    const { range, search, hidden } = this.model.state;
    if (this.filter[0] !== search || this.filter[1] !== hidden) this.showTable();
    this.filter = [search, hidden];
    if (range === this.range) return;
    this.range = range;
    clearTimeout(this.pause);
    part("range").hidden = !range;
    if (!range) return;
    part("range").setAttribute("aria-busy", "true");
    fill(part("range-length"), duration(range.end - range.start));
    fill(
      part("range-ends"),
      `from ${seconds(chart.origin, range.start)} to ${seconds(chart.origin, range.end)}`,
    );
    byId("save", HTMLButtonElement).disabled = !hasDetail(chart, range);
    this.pause = setTimeout(() => run(this.load(range)), PAUSE_MS);
  }

  private chooseTab(showsEvents: boolean): void {
    this.showsEvents = showsEvents;
    part("tab-table").setAttribute("aria-pressed", String(!showsEvents));
    part("tab-events").setAttribute("aria-pressed", String(showsEvents));
    part("range-table").hidden = part("range-filters").hidden = showsEvents;
    part("range-events").hidden = !showsEvents;
    if (this.range) run(this.load(this.range));
  }

  private async load(range: Stretch): Promise<void> {
    const { source, rows } = this.model;
    part("range").setAttribute("aria-busy", "true");
    if (this.showsEvents && this.listed !== range) await this.listEvents(range);
    const totals = await source.totals(range);
    if (range !== this.range) return;
    this.lines = rows.groups
      .flatMap((group) => group.rows)
      .filter(({ type }) => type !== "queue" && type !== "freq")
      .map((row) => lineOf(row, totals))
      .filter(
        ({ row, figures }) =>
          figures.running + figures.waiting + figures.blocked || (row.type === "instants" && figures.count),
      );
    this.showTable();
    part("range").setAttribute("aria-busy", "false");
  }

  private async listEvents(range: Stretch): Promise<void> {
    const { source, chart } = this.model;
    if (!hasDetail(chart, range)) {
      fill(part("range-events"), "This file does not have all the events of this range.");
      return;
    }
    fill(part("range-events"), "Reading the trace…");
    const lines = (await source.events(range, EVENTS_SHOWN + 1))
      .split("\n")
      .filter((line) => line && !line.startsWith("# ") && line !== "#");
    if (range !== this.range) return;
    this.listed = range;
    const more = lines.length > EVENTS_SHOWN ? "\n… and more. Save the range to get them all." : "";
    fill(part("range-events"), lines.slice(0, EVENTS_SHOWN).join("\n") + more || "It has no events.");
  }

  private async save(): Promise<void> {
    const { source, chart } = this.model;
    if (!this.range) return;
    const link = element("a");
    link.download = `${chart.title}-${seconds(chart.origin, this.range.start, 6)}.txt`;
    link.href = await source.eventsAddress(this.range);
    link.click();
  }

  private heading([column, title]: [Column, string]): HTMLElement {
    const cell = element("th", column === "name" ? "" : "number", title);
    if (column === this.sort)
      cell.setAttribute("aria-sort", this.reversed === (column === "name") ? "descending" : "ascending");
    return actsOnClick(cell, () => {
      this.reversed = column === this.sort && !this.reversed;
      this.sort = column;
      this.showTable();
    });
  }

  private showTable(): void {
    const { range, sort } = this;
    if (!range) return;
    const passes = this.model.rowFilter();
    const leastTime = parseDuration(byId("least-time", HTMLInputElement).value) ?? 0;
    const leastCount = Number(byId("least-count", HTMLInputElement).value) || 0;
    const key = sort === "share" ? "running" : sort;
    const lines = this.lines
      .filter(
        ({ row, figures }) => passes(row) && figures.running >= leastTime && figures.count >= leastCount,
      )
      .sort(
        (a, b) =>
          (this.reversed ? -1 : 1) *
          (key === "name"
            ? a.row.fullName.localeCompare(b.row.fullName, "en", { numeric: true })
            : b.figures[key] - a.figures[key]),
      );
    const body = lines.slice(0, ROWS_SHOWN).map(({ row, exact, figures }) => {
      const about = exact ? "" : "~";
      const time = (ns: number): HTMLElement => (ns ? durationCell(ns, about) : element("td"));
      return element(
        "tr",
        "",
        element("td", "", row.fullName),
        time(figures.running),
        element(
          "td",
          "number",
          figures.running > 0 && about + share(figures.running, range.end - range.start),
        ),
        time(figures.waiting),
        time(figures.interrupted),
        time(figures.blocked),
        element("td", "number", about + count(figures.count)),
      );
    });
    if (lines.length > ROWS_SHOWN)
      body.push(element("tr", "rest", element("td", "", `… and ${count(lines.length - ROWS_SHOWN)} more`)));
    fill(
      part("range-table"),
      element("thead", "", element("tr", "", ...COLUMNS.map((column) => this.heading(column)))),
      element("tbody", "", ...body),
    );
  }
}
