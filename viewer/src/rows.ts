// Gathers a chart's tracks into rows, and those into groups.
import { type Chart, type Track, type TrackType, NO_CPU } from "./chart";

export interface Row {
  /** Its first track's number. */
  id: number;
  type: TrackType;
  name: string;
  note: string;
  /** For searches and tables, where no row above explains it. */
  fullName: string;
  group: string;
  /** The whole name of its thread's process, or empty. */
  process: string;
  /** It adds to the row above. */
  minor: boolean;
  tracks: Track[];
  thread: number;
  cpu: number;
  order: (number | string)[];
}

export interface Group {
  name: string;
  rows: Row[];
  rank: number;
  startsClosed: boolean;
}

export interface Rows {
  groups: Group[];
  byTrack: Row[];
  /** Each thread's and each CPU's, with its main row first. */
  ofThread: Map<number, Row[]>;
  ofCpu: Map<number, Row[]>;
}

const OVERLAYS: Partial<Record<TrackType, TrackType>> = {
  cpuSoftirq: "cpu",
  cpuIrq: "cpu",
  interrupted: "states",
};
const OF_CPUS: Partial<Record<TrackType, string>> = {
  cpu: "",
  queue: "run queue",
  idle: "idle state",
  freq: "frequency",
  expected: "expected sleep",
  predicted: "predicted sleep",
  cpuCalls: "calls",
};
const OF_THREADS: Partial<Record<TrackType, string>> = {
  states: "",
  launches: "launches",
  frames: "frames",
  rounds: "rounds",
  binder: "binder calls",
  slices: "slices",
  functions: "calls",
  samples: "samples",
};
const NAMED: Partial<Record<TrackType, [group: string, note: string]>> = {
  disk: ["Disks", ""],
  lock: ["Locks", ""],
  async: ["Async slices", ""],
  counter: ["Counters", ""],
  irq: ["Interrupts", ""],
  nmi: ["Interrupts", "NMI"],
  softirq: ["Softirqs", ""],
  raised: ["Softirqs", "pending"],
  tasklet: ["Tasklets", ""],
  timer: ["Timers", ""],
  work: ["Work", ""],
  queued: ["Work", "queued"],
  status: ["Devices", ""],
  callback: ["Devices", "callbacks"],
  usage: ["Devices", "usage count"],
  wakelock: ["Wake locks", ""],
  spi: ["SPI", ""],
  instants: ["Other events", ""],
};
const RESIDENCY = "Power residency";
const LONE_THREADS = "Threads";
const PROCESS_RANK = 1;

const collator = new Intl.Collator("en", { numeric: true });

function compareRows(a: Row, b: Row): number {
  for (const [i, left] of a.order.entries()) {
    const right = b.order[i];
    const order = typeof left === "number" ? left - Number(right) : collator.compare(left, String(right));
    if (order) return order;
  }
  return 0;
}

/** Each thread's group, and the whole name of its process. */
function nameProcesses(chart: Chart): [group: string, process: string][] {
  const sizes = new Map<number, number>();
  const leaders = new Map(chart.threads.map((thread) => [thread.tid, thread.fullName || thread.name]));
  for (const { pid } of chart.threads) sizes.set(pid, (sizes.get(pid) ?? 0) + 1);
  return chart.threads.map(({ tid, pid, fullName }) => {
    const process = `${leaders.get(pid) ?? "Process"} (${pid})`;
    return pid < 0 || (sizes.get(pid) === 1 && tid === pid) ? [LONE_THREADS, fullName] : [process, process];
  });
}

function makeRow(
  chart: Chart,
  processes: [group: string, process: string][],
  track: Track,
  type: TrackType,
): [group: string, rank: number, row: Row] {
  const { subject } = track;
  const row = {
    id: track.number,
    type,
    note: "",
    group: "",
    process: "",
    minor: false,
    tracks: [],
    thread: 0,
    cpu: NO_CPU,
  };
  const cpuName = subject === NO_CPU ? "Unknown CPU" : `CPU ${subject}`;
  const ofCpu = OF_CPUS[type];
  const ofThread = OF_THREADS[type];
  if (ofCpu !== undefined) {
    const order = [subject, Object.keys(OF_CPUS).indexOf(type)];
    const names = { name: ofCpu || cpuName, fullName: `${cpuName} ${ofCpu}`.trim() };
    return ["CPUs", 0, { ...row, ...names, minor: ofCpu !== "", cpu: subject, order }];
  }
  if (ofThread !== undefined) {
    const { name, tid } = chart.threads[subject];
    const order = [tid, subject, Object.keys(OF_THREADS).indexOf(type)];
    const [group, process] = processes[subject];
    const rank = PROCESS_RANK + (group === LONE_THREADS ? 1 : 0);
    const names = ofThread
      ? { name: ofThread, fullName: `${name} (${tid}): ${ofThread}`, minor: true }
      : { name, fullName: `${name} (${tid})`, note: String(tid) };
    return [group, rank, { ...row, ...names, process, thread: subject, order }];
  }
  const named = NAMED[type];
  if (!named) {
    const name = `${cpuName} ${chart.labels[track.place]}`;
    return [RESIDENCY, 3, { ...row, name, fullName: name, cpu: subject, order: [name] }];
  }
  const [group, note] = named;
  const driver = track.driver ? `${chart.labels[track.driver]}: ` : "";
  const sort = type === "lock" || type === "disk" ? `${type} ` : "";
  const name = sort + driver + (chart.labels[subject] || "unnamed");
  const rank = Object.values(NAMED).findIndex(([other]) => other === group);
  const fullName = `${type === "irq" || type === "softirq" ? `${type} ` : ""}${name} ${note}`.trim();
  return [group, 4 + rank, { ...row, name, note, fullName, order: [name, Object.keys(NAMED).indexOf(type)] }];
}

/** A main row with those that add to it, or another by itself. */
export function familyOf(rows: Rows, row: Row): Row[] {
  const family = row.thread ? rows.ofThread.get(row.thread) : rows.ofCpu.get(row.cpu);
  return family?.at(0) === row && !row.minor ? family : [row];
}

function listUnder(lists: Map<number, Row[]>, key: number, row: Row): void {
  lists.set(key, [...(lists.get(key) ?? []), row]);
}

export function gatherRows(chart: Chart): Rows {
  const processes = nameProcesses(chart);
  const groups = new Map<string, Group>();
  const byKey = new Map<string, Row>();
  const byTrack = chart.tracks.map((track) => {
    const type = OVERLAYS[track.type] ?? track.type;
    const key = `${type} ${track.subject} ${type === "residency" ? track.place : ""}`;
    let row = byKey.get(key);
    if (!row) {
      const [name, rank, made] = makeRow(chart, processes, track, type);
      const group = groups.get(name) ?? { name, rows: [], rank, startsClosed: name === RESIDENCY };
      groups.set(name, group);
      made.group = name;
      group.rows.push(made);
      byKey.set(key, (row = made));
    }
    row.tracks.push(track);
    return row;
  });
  const rows: Rows = { groups: [...groups.values()], byTrack, ofThread: new Map(), ofCpu: new Map() };
  const layer = (track: Track): number => Object.keys(OVERLAYS).indexOf(track.type);
  for (const group of rows.groups) {
    for (const row of group.rows.sort(compareRows)) {
      row.tracks.sort((a, b) => layer(a) - layer(b) || a.place - b.place);
      if (row.thread) listUnder(rows.ofThread, row.thread, row);
      else if (row.type in OF_CPUS) listUnder(rows.ofCpu, row.cpu, row);
    }
  }
  rows.groups.sort((a, b) => a.rank - b.rank || compareRows(a.rows[0], b.rows[0]));
  return rows;
}
