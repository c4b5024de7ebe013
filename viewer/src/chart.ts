// What the program says of a trace (src/chart/page_json.c). Times are nanoseconds from its start.

export interface Stretch {
  start: number;
  end: number;
}

// src/chart/chart_tracks.h says what each holds.
type OfCpu = "cpu" | "cpuSoftirq" | "cpuIrq" | "cpuCalls" | "queue";
type OfCpuPower = "idle" | "freq" | "residency" | "expected" | "predicted";
type OfThread = "states" | "interrupted" | "functions" | "slices";
type OfHandler = "irq" | "softirq" | "tasklet" | "nmi" | "timer" | "work" | "raised" | "queued";
type OfDevice = "status" | "usage" | "callback" | "wakelock" | "spi";
export type TrackType = OfCpu | OfCpuPower | OfThread | OfHandler | OfDevice | "instants";

export const CALL_TRACK_TYPES: readonly TrackType[] = ["functions", "slices", "cpuCalls"];
export const NO_CPU = 8192;

export interface Place extends Stretch {
  track: number;
}

export interface Ranked extends Place {
  length: number;
  name: string;
  cause: string;
}

export interface Bucket {
  low: number;
  high: number;
  count: number;
  longest?: Place;
}

export interface Track {
  number: number;
  type: TrackType;
  subject: number;
  place: number;
  /** The highest value, of a track that has values. */
  peak: number;
}

export interface Thread {
  tid: number;
  pid: number;
  name: string;
}

export interface Chart {
  title: string;
  /** The trace as a word for a shell. */
  argument: string;
  about: string;
  warnings: string[];
  origin: bigint;
  length: number;
  subject: string;
  fromTimer: boolean;
  window?: Stretch;
  gaps: (Stretch & { cpu: number })[];
  overview: { step: number; ofCpus: boolean; loads: number[]; longest: number[] };
  histogram: Bucket[];
  worst: Ranked[];
  /** Of any thread, whatever the filters. */
  longestWait: number;
  threads: Thread[];
  tracks: Track[];
  labels: string[];
  /** What a file has in full. */
  detail?: Stretch[];
}

interface SentChart extends Omit<Chart, "origin" | "threads" | "tracks"> {
  origin: string;
  threads: [tid: number, pid: number, label: number][];
  tracks: [type: TrackType, subject: number, place: number, peak: number][];
}

export function parseChart(json: string): Chart {
  const sent = JSON.parse(json) as SentChart;
  return {
    ...sent,
    origin: BigInt(sent.origin),
    threads: sent.threads.map(([tid, pid, label]) => ({ tid, pid, name: label ? sent.labels[label] : "?" })),
    tracks: sent.tracks.map(([type, subject, place, peak], number) => ({
      number,
      type,
      subject,
      place,
      peak,
    })),
  };
}

export function threadName(chart: Chart, id: number): string {
  const thread = chart.threads[id];
  return id ? `${thread.name} (${thread.tid})` : "idle";
}

export function hasDetail(chart: Chart, stretch: Stretch): boolean {
  const start = Math.max(stretch.start, 0);
  const end = Math.min(stretch.end, chart.length);
  return chart.detail?.some((detail) => detail.start <= start && detail.end >= end) ?? true;
}

export interface AnswerLine {
  length: number;
  what: string;
  part?: Stretch & {
    depth: number;
    thread: number;
    culprit: number;
    cpu: number;
    waits: boolean;
    main: boolean;
  };
}

/** What `whylate why` says of a stretch (src/chart/page_answer.c). */
export interface Answer extends Stretch {
  question: "delay" | "at" | "path";
  thread: number;
  verdict: string;
  notes: string[];
  lines: AnswerLine[];
  parts: [start: number, end: number, thread: number, culprit: number, cpu: number, waits: number][];
  wakes: [time: number, from: number, to: number][];
}
