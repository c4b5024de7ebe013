// What each sort of track's segments are called, and their colours.
import {
  CALL_TRACK_TYPES,
  type Chart,
  type Stretch,
  type Track,
  type TrackType,
  NO_CPU,
  threadName,
} from "./chart";
import type { Colour, Palette } from "./palette";
import { type Piece, SegmentState, isWait, longestOf, toneOf } from "./pieces";
import type { Limits } from "./source";
import { clamp, duration } from "./units";

const HANDLER_TRACK_TYPES: readonly TrackType[] = ["irq", "softirq", "tasklet", "nmi", "timer", "work"];
/** Their segments' `who` is a label. */
const LABELLED = [...CALL_TRACK_TYPES, "cpuIrq", "cpuSoftirq", "interrupted", "status", "callback"];

export const SEGMENT_STATE_NAMES = [
  "running",
  "waiting after a wake-up",
  "waiting, preempted",
  "sleeping",
  "blocked",
  "waiting, newly made",
  "stopped",
];

export function toneColours(palette: Palette): Colour[] {
  return [palette.running, palette.woken, palette.preempted, palette.sleeping, palette.blocked];
}

function statusColour(palette: Palette, status: string): Colour {
  return status === "active" ? palette.power : status.endsWith("ing") ? palette.depths[1] : palette.spike;
}

export function colourer(chart: Chart, palette: Palette, type: TrackType): (piece: Piece) => Colour {
  const { series, depths } = palette;
  const tones = toneColours(palette);
  const plain: Partial<Record<TrackType, Colour>> = {
    cpuIrq: palette.irq,
    irq: palette.irq,
    nmi: palette.irq,
    interrupted: palette.irq,
    cpuSoftirq: palette.softirq,
    softirq: palette.softirq,
    tasklet: palette.softirq,
    timer: palette.timer,
    work: palette.work,
    raised: palette.woken,
    queued: palette.woken,
    expected: depths[1],
    predicted: depths[2],
    instants: palette.instant,
  };
  const depth = (level: number): Colour => depths[clamp(level, 0, depths.length - 1)];
  if (type === "states") return (piece) => tones[toneOf(piece.state)];
  if (type === "idle") return (piece) => depth(piece.who);
  if (type === "usage") return (piece) => (piece.who ? depth(piece.who - 2) : palette.spike);
  if (type === "status") return (piece) => statusColour(palette, chart.labels[piece.who]);
  if (type === "cpu" || type === "callback" || CALL_TRACK_TYPES.includes(type))
    return (piece) => series[(piece.who * 3) % series.length];
  const colour = plain[type] ?? palette.power;
  return () => colour;
}

/** A segment's own start: a call's may have been cut where it overlapped the one before. */
export function startOf(track: Track, piece: Piece): number {
  return CALL_TRACK_TYPES.includes(track.type) ? piece.start - piece.amount : piece.start;
}

export function lengthOf(track: Track, piece: Piece): number {
  return piece.state === SegmentState.Instant ? 0 : piece.end - startOf(track, piece);
}

/** The waits and the runs of handlers that are over their limit. */
export function spikesOf({ type }: Track, pieces: () => Piece[], limits: Limits): Stretch[] {
  if (type !== "states" && !HANDLER_TRACK_TYPES.includes(type)) return [];
  const limit = type === "states" ? limits.waits : limits.handlers;
  const spikes: Stretch[] = [];
  for (const piece of pieces()) {
    const longest = longestOf(piece);
    if (longest && longest.end - longest.start >= limit && (type !== "states" || isWait(piece.state)))
      spikes.push(longest);
  }
  return spikes;
}

/** What it is, without its row's name. */
export function nameOf(chart: Chart, track: Track, piece: Piece): string {
  switch (track.type) {
    case "states":
      return SEGMENT_STATE_NAMES[piece.state];
    case "cpu":
      return threadName(chart, piece.who);
    case "queue":
      return `${piece.who} waiting`;
    case "freq":
      return `${piece.who / 1000} MHz`;
    case "idle":
      return `state ${piece.who}`;
    case "usage":
      return piece.who ? `usage ${piece.who - 1}` : "usage below 0";
    default:
      return LABELLED.includes(track.type) ? chart.labels[piece.who] || "unnamed" : "";
  }
}

/** For its bar: the first that fits is drawn. */
export function captionsOf(chart: Chart, track: Track, piece: Piece): string[] {
  const length = duration(lengthOf(track, piece));
  if (track.type === "states") {
    if (piece.state === SegmentState.Busy)
      return piece.cpu === NO_CPU ? [] : [`CPU ${piece.cpu}`, String(piece.cpu)];
    const word =
      piece.state === SegmentState.Preempted ? "preempted" : isWait(piece.state) ? "waiting" : "blocked";
    return [`${word} ${length}`, length];
  }
  const name = nameOf(chart, track, piece);
  if (track.type === "cpu") return [name, chart.threads[piece.who].name];
  if (track.type === "queue") return [name, String(piece.who)];
  return [name || length];
}
