// A track's segments, or summary nodes of them (src/chart/page_pieces.c).
import type { Stretch } from "./chart";

/** The first five are the tones, in which time is added up. */
export const SegmentState = {
  Busy: 0,
  Woken: 1,
  Preempted: 2,
  Asleep: 3,
  Blocked: 4,
  New: 5,
  Stopped: 6,
  Instant: 7,
};
export type SegmentState = number;

export const TONE_COUNT = 5;
const { Busy, Woken, Preempted, Asleep, Blocked } = SegmentState;
const TONES = [Busy, Woken, Preempted, Asleep, Blocked, Woken, Asleep, Busy];

const ACTORS = ["unknown", "thread", "idle", "irq", "softirq"] as const;

export interface Totals {
  count: number;
  tones: number[];
}

export interface SummaryNode extends Totals {
  /** The segment that must not vanish. The piece's `state` and `who` are this one's. */
  longest: Stretch | null;
}

export interface Piece extends Stretch {
  state: SegmentState;
  who: number;
  actor: (typeof ACTORS)[number];
  cpu: number;
  amount: number;
  flags: number;
  summary: SummaryNode | null;
}

export function toneOf(state: SegmentState): SegmentState {
  return TONES[state];
}

export function isWait(state: SegmentState): boolean {
  return toneOf(state) === Woken || state === Preempted;
}

export class Varints {
  at = 0;

  constructor(readonly bytes: Uint8Array) {}

  get done(): boolean {
    return this.at >= this.bytes.length;
  }

  next(): number {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      const byte = this.bytes[this.at++];
      value += (byte & 127) * scale;
      if (!(byte & 128)) return value;
    }
  }

  /** Bytes that follow their own size. */
  section(): Uint8Array {
    const size = this.next();
    return this.bytes.subarray(this.at, (this.at += size));
  }

  tones(): number[] {
    return [this.next(), this.next(), this.next(), this.next(), this.next()];
  }
}

const HAS_WHO = 8;
const HAS_MORE = 16;
const HAS_GAP = 32;
const IS_SUMMARY = 64;

function readSummaryNode(input: Varints, start: number): SummaryNode {
  const count = input.next();
  const tones = input.tones();
  const length = input.next();
  const longestStart = length ? start + input.next() : 0;
  return { count, tones, longest: length ? { start: longestStart, end: longestStart + length } : null };
}

export function readPieces(bytes: Uint8Array): Piece[] {
  const input = new Varints(bytes);
  const pieces: Piece[] = [];
  for (let end = 0, cpu = 0; !input.done;) {
    const head = input.next();
    const start = end + (head & HAS_GAP ? input.next() : 0);
    end = start + input.next();
    const who = head & HAS_WHO ? input.next() : 0;
    cpu = head & HAS_MORE ? input.next() : cpu;
    const amount = head & HAS_MORE ? input.next() : 0;
    const flags = head & HAS_MORE ? input.next() : 0;
    const summary = head & IS_SUMMARY ? readSummaryNode(input, start) : null;
    const actor = ACTORS[who & 7];
    pieces.push({ start, end, state: head & 7, who: who >>> 3, actor, cpu, amount, flags, summary });
  }
  return pieces;
}

/** The place of the first piece that ends after the time. */
export function firstAfter(pieces: Piece[], time: number): number {
  let low = 0;
  for (let high = pieces.length; low < high;) {
    const middle = (low + high) >>> 1;
    if (pieces[middle].end > time) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Those that reach into the stretch. */
export function piecesIn(pieces: Piece[], { start, end }: Stretch): Piece[] {
  const last = firstAfter(pieces, end);
  const isCut = last < pieces.length && pieces[last].start < end;
  return pieces.slice(firstAfter(pieces, start), isCut ? last + 1 : last);
}

/** The segment that a piece is, or that stands for it. */
export function longestOf(piece: Piece): Stretch | null {
  return piece.summary ? piece.summary.longest : piece;
}
