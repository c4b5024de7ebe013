// What the program says of a trace (src/chart/page_json.c). Times are nanoseconds from its start.

export interface Stretch {
  start: number;
  end: number;
}

// src/chart/chart_tracks.h says what each holds.
type OfCpu = "cpu" | "cpuSoftirq" | "cpuIrq" | "cpuCalls" | "queue";
type OfCpuPower = "idle" | "freq" | "residency" | "expected" | "predicted";
type OfThread = "states" | "interrupted" | "functions" | "slices" | "samples" | "binder";
type OfRounds = "rounds" | "frames" | "launches";
type OfHandler = "irq" | "softirq" | "tasklet" | "nmi" | "timer" | "work" | "raised" | "queued";
type OfDevice = "status" | "usage" | "callback" | "wakelock" | "spi";
type OfService = "disk" | "lock" | "counter" | "async";
export type TrackType =
  OfCpu | OfCpuPower | OfThread | OfRounds | OfHandler | OfDevice | OfService | "instants";

export const CALL_TRACK_TYPES: readonly TrackType[] = ["functions", "slices", "cpuCalls"];
export const ROUND_TRACK_TYPES: readonly TrackType[] = ["rounds", "frames", "launches"];
export const NO_CPU = 8192;

export interface Place extends Stretch {
  track: number;
}

export interface Ranked extends Place {
  length: number;
  name: string;
  cause: string;
  /** Of a delay: the waiting on its path, by which it is ranked. */
  waiting?: number;
  /** Of a finding. */
  answer?: Answer;
}

export interface Gap extends Stretch {
  cpu: number;
  lost: number;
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
  /** All of its busy time; of rounds, that of the late ones. */
  total: number;
  /** A device's, as a label. */
  driver: number;
}

export interface Thread {
  tid: number;
  pid: number;
  name: string;
  /** Of its process, where the kernel has cut that; or empty. */
  fullName: string;
}

export interface Chart {
  title: string;
  /** The trace and the options for reading it, as words for a shell that each start with a space. */
  argument: string;
  /** A file may be passed on, so that names no folder from the root. */
  lacksFolders: boolean;
  about: string;
  warnings: string[];
  origin: bigint;
  length: number;
  subject: string;
  fromTimer: boolean;
  window?: Stretch;
  gaps: Gap[];
  overview: { step: number; ofCpus: boolean; loads: number[]; longest: number[] };
  histogram: Bucket[];
  findings: Ranked[];
  /** What stands in for them if they were looked for in vain. */
  noFindings: string;
  worst: Ranked[];
  samplePeriod: number;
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
  threads: [tid: number, pid: number, label: number, fullLabel: number][];
  tracks: [type: TrackType, subject: number, place: number, peak: number, total: number, driver: number][];
}

export function parseChart(json: string): Chart {
  const sent = JSON.parse(json) as SentChart;
  return {
    ...sent,
    origin: BigInt(sent.origin),
    threads: sent.threads.map(([tid, pid, label, fullLabel]) => ({
      tid,
      pid,
      name: label ? sent.labels[label] : "?",
      fullName: sent.labels[fullLabel],
    })),
    tracks: sent.tracks.map(([type, subject, place, peak, total, driver], number) => ({
      number,
      type,
      subject,
      place,
      peak,
      total,
      driver,
    })),
  };
}

export function threadName(chart: Chart, id: number): string {
  const thread = chart.threads[id];
  return id ? `${thread.name} (${thread.tid})` : "idle";
}

/** Empty if the trace does not tell. */
export function processName(chart: Chart, id: number): string {
  const { pid } = chart.threads[id];
  const leader = chart.threads.find(({ tid }) => tid === pid);
  return pid <= 0 ? "" : `${leader ? leader.fullName || leader.name : "Process"} (${pid})`;
}

export function isSamePlace(a: Place | null, b: Place | null): boolean {
  return a?.track === b?.track && a?.start === b?.start && a?.end === b?.end;
}

export function hasDetail(chart: Chart, stretch: Stretch): boolean {
  const start = Math.max(stretch.start, 0);
  const end = Math.min(stretch.end, chart.length);
  return chart.detail?.some((detail) => detail.start <= start && detail.end >= end) ?? true;
}

export interface AnswerLine {
  length: number;
  usual?: number;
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
  question: "delay" | "at" | "path" | "round";
  /** Of the `whylate why` that ends with this answer; empty if they follow from the question. */
  options: string;
  usual?: Stretch;
  isLate: boolean;
  /** The thread that the verdict blames, or 0. */
  culprit: number;
  /** The tracks of the locks and disks that it waited for. */
  resources: number[];
  thread: number;
  verdict: string;
  notes: string[];
  lines: AnswerLine[];
  parts: [start: number, end: number, thread: number, culprit: number, cpu: number, waits: number][];
  wakes: [time: number, from: number, to: number][];
}
