import type { Answer, Chart, Place, Stretch } from "./chart";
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
}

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
  /** Some of the next that are over their limit. */
  spikes(limits: Limits, after: Position, backward: boolean): Promise<Place[]>;
  /** Undefined if a file does not have it. */
  answer(question: Question): Promise<Answer | null | undefined>;
  events(stretch: Stretch, limit: number): Promise<string>;
  /** From which all of them can be saved. */
  eventsAddress(stretch: Stretch): Promise<string>;
}
