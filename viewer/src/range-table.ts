// Each row's time in the selected range. Threads come first, from the one that ran most.
import type { Stretch, TrackType } from "./chart";
import { actsOnClick, byId, durationCell, element, fill, part, showStatus } from "./dom";
import { isStacked } from "./layout";
import type { Model } from "./model";
import type { Row } from "./rows";
import type { TrackTotals } from "./source";
import { count, parseDuration, refusal, share } from "./units";

const ROWS_SHOWN = 300;
/** Their time means nothing, or is that of other rows. */
const UNLISTED: TrackType[] = [
  "queue",
  "freq",
  "counter",
  "usage",
  "idle",
  "expected",
  "predicted",
  "samples",
  "rounds",
];
/** Their tracks hold segments that overlap, and not ones that nest. */
const SIDE_BY_SIDE: TrackType[] = ["spi", "disk", "lock", "async", "frames", "launches"];

interface Line {
  row: Row;
  exact: boolean;
  figures: Record<"running" | "waiting" | "interrupted" | "blocked" | "active" | "count", number>;
}

type Column = keyof Line["figures"] | "name" | "share";

const COLUMNS: [Column, string][] = [
  ["name", "Row"],
  ["running", "Running"],
  ["share", "Share"],
  ["waiting", "Waiting"],
  ["interrupted", "Interrupted"],
  ["blocked", "Blocked"],
  ["active", "Active"],
  ["count", "Segments"],
];

/** Only a thread runs. A flame's deeper tracks lie within its first, and a CPU's handlers have rows of their own. */
function lineOf(row: Row, totals: (TrackTotals | null)[]): Line {
  const figures = { running: 0, waiting: 0, interrupted: 0, blocked: 0, active: 0, count: 0 };
  let exact = true;
  for (const { number, type, place } of row.tracks) {
    const sum = totals[number];
    if (!sum) continue;
    const [busy, woken, preempted, , blocked] = sum.tones;
    exact &&= sum.exact;
    if (type === "interrupted") figures.interrupted = busy;
    if (type !== row.type) continue;
    figures.count += sum.count;
    figures.waiting += woken;
    figures.blocked += blocked;
    if (type === "states") Object.assign(figures, { running: busy, waiting: woken + preempted });
    else if (!place || !isStacked(row) || SIDE_BY_SIDE.includes(type)) figures.active += busy + preempted;
  }
  figures.running = Math.max(figures.running - figures.interrupted, 0);
  return { row, exact, figures };
}

export class RangeTable {
  private range: Stretch | null = null;
  private lines: Line[] = [];
  private sort: Column = "running";
  private reversed = false;
  private leastTime = 0;

  constructor(private readonly model: Model) {
    const box = byId("least-time", HTMLInputElement);
    box.addEventListener("input", () => {
      this.leastTime = parseDuration(box.value) ?? 0;
      this.show();
    });
    box.addEventListener("change", () => {
      if (!box.value.trim() || parseDuration(box.value) !== null) return;
      showStatus(refusal(box.value));
      box.value = "";
    });
    part("least-count").addEventListener("input", () => this.show());
  }

  /** With null, it shows nothing. */
  set(range: Stretch | null, totals: (TrackTotals | null)[] = []): void {
    this.range = range;
    this.lines = this.model.rows.groups
      .flatMap((group) => group.rows)
      .filter(({ type }) => range && !UNLISTED.includes(type))
      .map((row) => lineOf(row, totals))
      .filter(
        ({ row, figures: { count: size, ...times } }) =>
          Object.values(times).some(Boolean) || (row.type === "instants" && size),
      );
    this.show();
  }

  private heading([column, title]: [Column, string]): HTMLElement {
    const cell = element("th", column === "name" ? "" : "number", title);
    if (column === this.sort)
      cell.setAttribute("aria-sort", this.reversed === (column === "name") ? "descending" : "ascending");
    return actsOnClick(cell, () => {
      this.reversed = column === this.sort && !this.reversed;
      this.sort = column;
      this.show();
    });
  }

  private compare(a: Line, b: Line): number {
    const key = this.sort === "share" ? "running" : this.sort;
    if (key === "name") return a.row.fullName.localeCompare(b.row.fullName, "en", { numeric: true });
    const isThread = (line: Line): number => Number(line.row.type === "states");
    return (
      b.figures[key] - a.figures[key] || isThread(b) - isThread(a) || b.figures.active - a.figures.active
    );
  }

  show(): void {
    const { range } = this;
    if (!range) {
      fill(part("range-table"));
      return;
    }
    const passes = this.model.rowFilter();
    const leastCount = Number(byId("least-count", HTMLInputElement).value) || 0;
    const lines = this.lines
      .filter(
        ({ row, figures }) =>
          passes(row) && figures.running + figures.active >= this.leastTime && figures.count >= leastCount,
      )
      .sort((a, b) => (this.reversed ? -1 : 1) * this.compare(a, b));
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
        ...[figures.waiting, figures.interrupted, figures.blocked, figures.active].map(time),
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
