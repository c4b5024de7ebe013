// The chart, the user's choices and the answer at hand, which every part of the page shows.
import { type Answer, type Chart, type Place, type Stretch, isSamePlace } from "./chart";
import { fill, part, run } from "./dom";
import { type Inspection, inspect } from "./inspection";
import { type Row, type Rows, gatherRows } from "./rows";
import { searchFor } from "./search";
import type { Source } from "./source";
import { type State, addressOf, isRound, keepInTrace, stateOf, viewAround } from "./state";

/** So long the old answer stays, so that the page does not flicker on the way to the new one. */
const PATIENCE_MS = 150;
/** A run of changes, such as a drag, is one step for Back. */
const SETTLING_MS = 300;

export class Model {
  readonly chart: Chart;
  readonly rows: Rows;
  state: State;
  inspection: Inspection | null = null;
  awaitsAnswer = false;
  /** A row that the next picture is to scroll to. */
  wantedRow: Row | null = null;
  private readonly listeners: (() => void)[] = [];
  private settling?: number;
  private hasStepped = false;

  constructor(readonly source: Source) {
    this.chart = source.chart;
    this.rows = gatherRows(this.chart);
    this.state = stateOf(this.chart, location.hash);
    history.replaceState(null, "", addressOf(this.state));
    run(this.explain());
    addEventListener("popstate", () => {
      clearTimeout(this.settling);
      this.hasStepped = false;
      this.apply(stateOf(this.chart, location.hash));
    });
  }

  get answer(): Answer | null {
    return this.inspection?.answer ?? null;
  }

  listen(listener: () => void): void {
    this.listeners.push(listener);
    listener();
  }

  change(changes: Partial<State>): void {
    const isStep = Object.keys(changes).some((name) => name !== "scroll");
    if (changes.view) changes.view = keepInTrace(this.chart, changes.view);
    if (isStep) fill(part("failure"));
    this.apply(changes);
    if (isStep && !this.hasStepped) history.pushState(null, "", addressOf(this.state));
    this.hasStepped ||= isStep;
    clearTimeout(this.settling);
    this.settling = setTimeout(() => this.settle(), SETTLING_MS);
  }

  private settle(): void {
    if (this.hasStepped || this.settling) history.replaceState(null, "", addressOf(this.state));
    this.hasStepped = false;
  }

  /** A step of its own, however soon it follows the last. */
  jump(changes: Partial<State>): void {
    this.settle();
    this.change(changes);
  }

  /** A view that the other trace of a pair asks for, which is no step for Back. */
  follow(view: Stretch): void {
    this.apply({ view: keepInTrace(this.chart, view) });
    history.replaceState(null, "", addressOf(this.state));
  }

  /** Steps go on among things of its sort. */
  choose({ track, start, end }: Place, more: Partial<State> = {}): void {
    const chosen = { track, start, end };
    this.jump({ chosen, stepsRounds: isRound(this.chart, chosen), ...more });
  }

  /** Whatever would keep its row from being shown is undone. */
  goTo(place: Place): void {
    const row = this.rows.byTrack[place.track];
    const { search, hidden } = this.state;
    const family = this.rows.ofThread.get(row.thread) ?? [row];
    const isFound = searchFor(search)(row);
    this.wantedRow = search && isFound ? row : null;
    this.choose(place, {
      view: viewAround(this.chart, place),
      scroll: 0,
      search: isFound ? search : "",
      hidden: hidden.has(row.id)
        ? new Set([...hidden].filter((id) => !family.some((each) => each.id === id)))
        : hidden,
    });
  }

  zoomTo(stretch: Stretch): void {
    this.jump({ view: viewAround(this.chart, stretch, 0.05) });
  }

  zoom(factor: number, time: number): void {
    const { start, end } = this.state.view;
    const kept = keepInTrace(this.chart, { start: 0, end: (end - start) * factor });
    const allowed = (kept.end - kept.start) / (end - start);
    this.change({ view: { start: time - (time - start) * allowed, end: time + (end - time) * allowed } });
  }

  pan(time: number): void {
    this.change({ view: { start: this.state.view.start + time, end: this.state.view.end + time } });
  }

  /** Whether the user's search and hiding leave the row. */
  rowFilter(): (row: Row) => boolean {
    const { hidden, hiddenTypes, search } = this.state;
    const isFound = searchFor(search);
    return (row) => !hidden.has(row.id) && !hiddenTypes.has(row.type) && isFound(row);
  }

  private apply(changes: Partial<State>): void {
    const { chosen } = this.state;
    this.state = { ...this.state, ...changes };
    if (!isSamePlace(this.state.chosen, chosen)) run(this.explain());
    this.notify();
  }

  private async explain(): Promise<void> {
    const { chosen } = this.state;
    const show = (inspection: Inspection | null, awaitsAnswer: boolean): void => {
      if (!isSamePlace(chosen, this.state.chosen)) return;
      Object.assign(this, { inspection, awaitsAnswer });
      this.notify();
    };
    const patience = setTimeout(() => show(null, true), PATIENCE_MS);
    let inspection = null;
    this.awaitsAnswer = true;
    try {
      inspection = await (chosen && inspect(this.source, this.rows, chosen));
    } finally {
      clearTimeout(patience);
      show(inspection, false);
    }
  }

  private notify(): void {
    for (const listener of this.listeners) listener();
  }
}
