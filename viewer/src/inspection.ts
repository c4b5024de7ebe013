// All that the page finds out about what is chosen: its segment, its stack, and why it took so long.
import {
  type Answer,
  CALL_TRACK_TYPES,
  type Place,
  ROUND_TRACK_TYPES,
  type Track,
  isSamePlace,
} from "./chart";
import { type Piece, SegmentState, firstAfter, piecesIn } from "./pieces";
import type { Rows } from "./rows";
import type { Question, Source } from "./source";
import { threadOf } from "./track-types";

/** A run's samples are looked at in about so many steps. */
const SAMPLE_STEPS = 200;

export interface Inspection {
  /** Null where a file has only a summary. */
  piece: Piece | null;
  thread: number;
  /** From the innermost frame. */
  stack: string[];
  question: Question | null;
  /** Undefined where a file lacks it. */
  answer: Answer | null | undefined;
}

function questionOf(track: Track, thread: number, { start, end }: Place): Question | null {
  const { type, number } = track;
  if (!thread) return null;
  if (type === "states") return { thread, at: end - 1 };
  if (ROUND_TRACK_TYPES.includes(type)) return { thread, at: end - 1, start, round: number };
  return [...CALL_TRACK_TYPES, "binder", "lock"].includes(type) ? { thread, at: end - 1, start } : null;
}

async function pieceEndingAt(source: Source, track: number, end: number): Promise<Piece | null> {
  const [pieces] = await source.pieces([track], { start: end - 1, end }, 0);
  const piece = pieces.at(firstAfter(pieces, end - 1));
  return piece?.end === end && !piece.summary ? piece : null;
}

async function commonestSample(source: Source, rows: Rows, thread: number, run: Piece): Promise<number> {
  const samples = rows.ofThread.get(thread)?.find(({ type }) => type === "samples");
  if (!samples) return 0;
  const [pieces] = await source.pieces([samples.id], run, (run.end - run.start) / SAMPLE_STEPS);
  const counts = new Map<number, number>();
  for (const { who, summary } of piecesIn(pieces, run))
    counts.set(who, (counts.get(who) ?? 0) + (summary?.count ?? 1));
  return [...counts].sort((a, b) => b[1] - a[1]).at(0)?.[0] ?? 0;
}

/** A woken thread still has the stack of its sleep. */
async function stackNumber(source: Source, rows: Rows, track: Track, piece: Piece): Promise<number> {
  if (track.type === "samples") return piece.who;
  if (track.type !== "states" && track.type !== "cpu") return 0;
  if (piece.state === SegmentState.Busy)
    return commonestSample(source, rows, threadOf(rows, track, piece), piece);
  if (track.type === "cpu" || piece.state === SegmentState.New) return 0;
  if (piece.state !== SegmentState.Woken) return piece.who;
  return (await pieceEndingAt(source, track.number, piece.start))?.who ?? 0;
}

export async function inspect(source: Source, rows: Rows, chosen: Place): Promise<Inspection> {
  const track = source.chart.tracks[chosen.track];
  const own = rows.byTrack[chosen.track].thread;
  const finding = source.chart.findings.find((each) => isSamePlace(each, chosen));
  if (finding) return { piece: null, thread: own, stack: [], question: null, answer: finding.answer };
  const piece = await pieceEndingAt(source, chosen.track, chosen.end);
  const thread = piece ? threadOf(rows, track, piece) : own;
  const isRun = track.type === "states" && piece?.state === SegmentState.Busy;
  const question = isRun ? null : questionOf(track, thread, chosen);
  const [answer, number] = await Promise.all([
    question && source.answer(question),
    piece && stackNumber(source, rows, track, piece),
  ]);
  const stack = number ? (await source.stack(number)).split(";").filter(Boolean).reverse() : [];
  return { piece, thread, stack, question, answer };
}
