// What each sort of track's segments are called, and their colours.
import {
  CALL_TRACK_TYPES,
  type Chart,
  type Stretch,
  type Track,
  type TrackType,
  NO_CPU,
  ROUND_TRACK_TYPES,
  threadName,
} from "./chart";
import type { Colour, Palette } from "./palette";
import { type Piece, SegmentState, isWait, longestOf, toneOf } from "./pieces";
import type { Rows } from "./rows";
import type { Limits } from "./source";
import { clamp, count, duration } from "./units";

export const HANDLER_TRACK_TYPES: readonly TrackType[] = [
  "irq",
  "softirq",
  "tasklet",
  "nmi",
  "timer",
  "work",
];
/** Their segments' `who` is a label. */
const LABELLED = [...CALL_TRACK_TYPES, "cpuIrq", "cpuSoftirq", "interrupted", "status", "callback", "binder"];
const OPERATIONS = ["request", "read", "write", "flush", "discard"];
export const STATUSES = ["active", "resuming", "suspending", "suspended"] as const;

export const SEGMENT_STATE_NAMES = [
  "running",
  "waiting after a wake-up",
  "waiting, preempted",
  "sleeping",
  "blocked",
  "waiting, new thread",
  "stopped",
];

export function toneColours(palette: Palette, type: TrackType): Colour[] {
  if (ROUND_TRACK_TYPES.includes(type)) return [palette.round, palette.spike, palette.spike];
  return [palette.running, palette.woken, palette.preempted, palette.sleeping, palette.blocked];
}

function statusColour(palette: Palette, status: string): Colour {
  return palette[STATUSES.find((known) => known === status) ?? "spike"];
}

export function colourer(chart: Chart, palette: Palette, type: TrackType): (piece: Piece) => Colour {
  const { series, depths } = palette;
  const tones = toneColours(palette, type);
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
    samples: palette.instant,
    lock: palette.blocked,
    binder: palette.service,
    async: palette.service,
    wakelock: palette.service,
    spi: palette.service,
  };
  const depth = (level: number): Colour => depths[clamp(level, 0, depths.length - 1)];
  if (type === "states" || ROUND_TRACK_TYPES.includes(type)) return (piece) => tones[toneOf(piece.state)];
  if (type === "disk")
    return (piece) => (isWait(piece.state) ? palette.woken : series[(piece.who * 3) % series.length]);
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

export function lateRoundsOf(pieces: Piece[]): Stretch[] {
  return pieces.flatMap((piece) => (isWait(piece.state) ? (longestOf(piece) ?? []) : []));
}

/** The thread that a segment is of, or 0. */
export function threadOf(rows: Rows, { type, number }: Track, piece: Piece): number {
  if (["cpu", "disk", "lock", "async", "wakelock"].includes(type)) return piece.who;
  return type === "instants" ? piece.amount : rows.byTrack[number].thread;
}

const levelBits = new DataView(new ArrayBuffer(4));

/** How high a step is drawn. A counter's is the top of a float (src/chart/chart_services.c). */
export function levelOf({ type }: Track, who: number): number {
  if (type !== "counter") return who;
  levelBits.setUint32(0, who << 2);
  return levelBits.getFloat32(0);
}

function counterValue(track: Track, { summary, who, amount }: Piece): string {
  if (summary || amount > Number.MAX_SAFE_INTEGER) return `about ${count(levelOf(track, who))}`;
  return count(amount % 2 ? -(amount + 1) / 2 : amount / 2);
}

function requestName(chart: Chart, { state, flags, amount, who, summary }: Piece): string {
  const size = amount ? ` of ${count(amount / 2)} KiB` : "";
  const by = who ? ` by ${threadName(chart, who)}` : "";
  return `${OPERATIONS[summary ? 0 : flags]}${size}${by}${isWait(state) ? ", queued" : ""}`;
}

/** What it is, without its row's name. */
export function nameOf(chart: Chart, track: Track, piece: Piece): string {
  switch (track.type) {
    case "states":
      return SEGMENT_STATE_NAMES[piece.state];
    case "cpu":
      return threadName(chart, piece.who);
    case "rounds":
    case "frames":
    case "launches":
      return `${isWait(piece.state) ? "late " : ""}${{ rounds: "round", frames: "frame", launches: "launch" }[track.type]}`;
    case "lock":
      return `${threadName(chart, piece.who)} waits`;
    case "disk":
      return requestName(chart, piece);
    case "counter":
      return counterValue(track, piece);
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
  if (ROUND_TRACK_TYPES.includes(track.type)) return [`${name}, ${length}`, length];
  if (track.type === "lock" || track.type === "disk") return [name, chart.threads[piece.who].name];
  if (track.type === "queue") return [name, String(piece.who)];
  return [name || length];
}
