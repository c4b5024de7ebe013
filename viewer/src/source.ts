import type { Answer, Chart, Place, Stretch } from "./chart";
import type { FoldedRow } from "./flame-tree";
import type { Piece, Totals } from "./pieces";

export interface Limits {
  waits: number;
  handlers: number;
}

/** Spikes are in the order of their starts, and then of their tracks. */
export type Position = Pick<Place, "start" | "track">;

export interface Question {
  thread: number;
  at: number;
  /** For the whole path from then on, as of a call. */
  start?: number;
  /** The track, if that stretch is a round. */
  round?: number;
}

/** What is stepped through: all that is over its limit, or the late rounds of one track's row or of all. */
export type Spikes = Limits | { rounds: number | null };

export interface TrackTotals extends Totals {
  exact: boolean;
}

/** Where the page gets its data: from the program, or from the file that it is. */
export interface Source {
  chart: Chart;
  /** Pieces may be summarised up to the length of a step. */
  pieces(tracks: number[], stretch: Stretch, step: number): Promise<Piece[][]>;
  /** By track: whether it does anything but sleep. */
  activity(stretch: Stretch): Promise<Uint8Array>;
  /** By track, clipped to the stretch. */
  totals(stretch: Stretch): Promise<(TrackTotals | null)[]>;
  /** Some of the next. */
  spikes(wanted: Spikes, after: Position, backward: boolean): Promise<Place[]>;
  /** Undefined if a file does not have it. */
  answer(question: Question): Promise<Answer | null | undefined>;
  events(stretch: Stretch, limit: number): Promise<string>;
  /** As `whylate events --complete` gives it. */
  cut(stretch: Stretch): Promise<Blob>;
  /** From the outermost frame, with semicolons between. */
  stack(number: number): Promise<string>;
  /** Of one thread, or with 0 of all. */
  flame(stretch: Stretch, thread: number): Promise<FoldedRow[]>;
}
