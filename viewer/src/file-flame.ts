// A stretch's time by stack, from a file's own pieces, as src/aggregate/flame.c divides it.
import { type Chart, NO_CPU, type Stretch, type Track } from "./chart";
import type { FlameState, FoldedRow } from "./flame-tree";
import { type Piece, SegmentState, firstAfter, piecesIn } from "./pieces";

export interface StackedChart {
  chart: Chart;
  piecesOf: (track: number) => Piece[];
  stacks: string[];
}

const STATES: FlameState[] = [
  "running",
  "runnable",
  "runnable",
  "sleeping",
  "blocked",
  "runnable",
  "stopped",
];

function rowsOfThread(data: StackedChart, states: Track, samples: Piece[], stretch: Stretch): FoldedRow[] {
  const { name } = data.chart.threads[states.subject];
  const pieces = data.piecesOf(states.number);
  const rows: FoldedRow[] = [];
  const add = (time: number, state: FlameState, stack: number): void => {
    const frames = [
      name.replaceAll(";", ":"),
      data.stacks[stack],
      (!stack || state !== "running") && `[${state}]`,
    ];
    if (time) rows.push([time, state, frames.filter(Boolean).join(";")]);
  };
  let running = 0;
  for (
    let at = firstAfter(pieces, stretch.start);
    at < pieces.length && pieces[at].start < stretch.end;
    at++
  ) {
    const { start, end, state, cpu, who } = pieces[at];
    const time = Math.min(end, stretch.end) - Math.max(start, stretch.start);
    const isWakeUp = state === SegmentState.Woken || state === SegmentState.New;
    if (state === SegmentState.Busy) running += time;
    else if (isWakeUp) add(time, "runnable", at && state === SegmentState.Woken ? pieces[at - 1].who : 0);
    else if (start > 0 || cpu !== NO_CPU) add(time, STATES[state], who);
  }
  const sampled = Math.min(running, samples.length * 2 * (data.chart.samplePeriod || running));
  for (const { who } of samples) add(sampled / samples.length, "running", who);
  add(running - sampled, "running", 0);
  return rows;
}

export function foldRows(data: StackedChart, stretch: Stretch, thread: number): FoldedRow[] {
  const tracks = data.chart.tracks.filter(({ subject }) => !thread || subject === thread);
  const samples = new Map(
    tracks
      .filter(({ type }) => type === "samples")
      .map(({ subject, number }) => [subject, piecesIn(data.piecesOf(number), stretch)]),
  );
  return tracks
    .filter(({ type }) => type === "states")
    .flatMap((track) => rowsOfThread(data, track, samples.get(track.subject) ?? [], stretch));
}
