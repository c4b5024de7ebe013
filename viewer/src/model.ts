// The chart, the user's choices and the answer at hand, which every part of the page shows.
import { type Answer, CALL_TRACK_TYPES, type Chart, type Place, type Stretch } from "./chart";
import { run } from "./dom";
import { type Row, type Rows, gatherRows } from "./rows";
import type { Question, Source } from "./source";
import { type State, addressOf, keepInTrace, stateOf, viewAround } from "./state";

/** A run of changes, such as a drag, is one step for Back. */
const SETTLING_MS = 300;

export class Model {
  readonly chart: Chart;
  readonly rows: Rows;
  state: State;
  /** Undefined where a file lacks it. */
  answer: Answer | null | undefined = null;
  awaitsAnswer = false;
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

  listen(listener: () => void): void {
    this.listeners.push(listener);
    listener();
  }

  change(changes: Partial<State>): void {
    const isStep = Object.keys(changes).some((name) => name !== "scroll");
    if (changes.view) changes.view = keepInTrace(this.chart, changes.view);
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

  goTo({ track, start, end }: Place): void {
    this.jump({ chosen: { track, start, end }, view: viewAround(this.chart, { start, end }), scroll: 0 });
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
    let pattern: RegExp | null = null;
    try {
      pattern = new RegExp(search, "i");
    } catch {
      // Half a pattern, or a name with a bracket in it, is searched for as it stands.
    }
    const text = search.toLowerCase();
    return (row) =>
      !hidden.has(row.id) &&
      !hiddenTypes.has(row.type) &&
      (!search || row.fullName.toLowerCase().includes(text) || (pattern?.test(row.fullName) ?? false));
  }

  question(): Question | null {
    const { chosen } = this.state;
    const row = chosen && this.rows.byTrack[chosen.track];
    if (!row?.thread || !chosen) return null;
    if (row.type === "states") return { thread: row.thread, at: chosen.end - 1 };
    return CALL_TRACK_TYPES.includes(row.type)
      ? { thread: row.thread, at: chosen.end - 1, start: chosen.start }
      : null;
  }

  private apply(changes: Partial<State>): void {
    const chosen = JSON.stringify(this.state.chosen);
    this.state = { ...this.state, ...changes };
    if (JSON.stringify(this.state.chosen) !== chosen) run(this.explain());
    this.notify();
  }

  private async explain(): Promise<void> {
    const question = this.question();
    this.awaitsAnswer = question !== null;
    const answer = question && (await this.source.answer(question));
    if (JSON.stringify(question) !== JSON.stringify(this.question())) return;
    this.answer = answer;
    this.awaitsAnswer = false;
    this.notify();
  }

  private notify(): void {
    for (const listener of this.listeners) listener();
  }
}
