// Which rows are shown, and where. Lengths are CSS pixels.
import { CALL_TRACK_TYPES, type Track, type TrackType } from "./chart";
import type { Model } from "./model";
import type { Row } from "./rows";
import { SCALE_RANGE } from "./state";
import { clamp } from "./units";

export type Section = "pinned" | "focus" | "all";
export type Role = "late" | "waker" | "culprit";

export interface Entry {
  key: string;
  section: Section;
  top: number;
  height: number;
  row?: Row;
  /** It follows another row of the same thread or CPU. */
  isUnder?: boolean;
  /** How many of its tracks lie one above another. */
  levels: number;
  heading?: { name: string; count: number; place?: number; closed?: boolean };
}

export interface Layout {
  /** The pinned ones stay at the top. The others' tops count from below those. */
  pinned: Entry[];
  entries: Entry[];
  pinnedHeight: number;
  /** With the pinned ones. */
  height: number;
  roles: Map<Row, Role>;
}

/** A track's strip of its row, from the row's top. */
export interface Band {
  track: Track;
  top: number;
  height: number;
}

const HEADING_HEIGHT = 24;
const LEVEL_HEIGHT = 16;
const SQUEEZED_LEVEL_HEIGHT = 3;
const HEIGHTS: Partial<Record<TrackType, number>> = { cpu: 28, states: 22, queue: 18, idle: 16, freq: 24 };
const STACKED: readonly TrackType[] = [...CALL_TRACK_TYPES, "expected", "predicted", "callback", "spi"];
/** Handlers lie on the lower part of what they interrupt. */
const OVERLAY_SHARES: Partial<Record<TrackType, number>> = {
  cpuSoftirq: 0.5,
  cpuIrq: 0.34,
  interrupted: 0.45,
};
/** The share of the main cause from which a wait's culprit and CPU are involved. */
const NOTABLE = 0.1;
const FOCUS_THREADS = 12;
const FOCUS_CPUS = 4;

export function isStacked(row: Row): boolean {
  return STACKED.includes(row.type);
}

export function bandsOf(entry: Entry): Band[] {
  const padding = entry.height >= 12 ? 2 : 0.5;
  const inner = entry.height - 2 * padding;
  const { row, levels } = entry;
  if (!row) return [];
  if (isStacked(row)) {
    const height = inner / levels;
    return row.tracks
      .filter(({ place }) => place < levels)
      .map((track) => ({ track, top: padding + track.place * height, height }));
  }
  return row.tracks.map((track) => {
    const height = inner * (OVERLAY_SHARES[track.type] ?? 1);
    return { track, top: padding + inner - height, height };
  });
}

/** The rows that the chosen segment and its answer are about. */
function focusOn(model: Model): { rows: Row[]; roles: Map<Row, Role> } {
  const { answer, rows, state } = model;
  const roles = new Map<Row, Role>();
  if (!state.chosen) return { rows: [], roles };
  const chosen = rows.byTrack[state.chosen.track];
  if (!answer) return { rows: rows.ofThread.get(chosen.thread) ?? [chosen], roles };
  const parts = answer.lines.flatMap(({ part, length }) => (part ? { ...part, length } : []));
  const { length: largest = 0, culprit: mainCulprit } = parts.find(({ main }) => main) ?? {};
  const waits = parts
    .filter((part) => part.waits && part.length >= largest * NOTABLE)
    .sort((a, b) => b.length - a.length);
  const threads = new Map<number, Role>([[answer.thread, "late"]]);
  for (const { thread } of [...parts].sort((a, b) => a.depth - b.depth))
    threads.set(thread, threads.get(thread) ?? "waker");
  for (const { culprit, main } of waits)
    if (culprit && culprit !== answer.thread && (main || !threads.has(culprit)))
      threads.set(culprit, "culprit");
  const shown = [...threads]
    .filter(([thread], place) => place < FOCUS_THREADS || thread === mainCulprit)
    .flatMap(([thread, role]) => {
      const own = rows.ofThread.get(thread) ?? [];
      if (own.length && (role !== "late" || answer.question === "delay")) roles.set(own[0], role);
      return thread === answer.thread || thread === mainCulprit ? own : own.slice(0, 1);
    });
  const cpus = [...new Set(waits.map(({ cpu }) => cpu))].slice(0, FOCUS_CPUS);
  return { rows: [...shown, ...cpus.flatMap((cpu) => rows.ofCpu.get(cpu) ?? [])], roles };
}

function stack(entries: Entry[], scale: number): number {
  let top = 0;
  for (const entry of entries) {
    if (entry.row) entry.height = Math.max(Math.round(entry.height * scale), 2);
    entry.top = top;
    top += entry.height;
  }
  return top;
}

function fittingScale(entries: Entry[], room: number): number {
  const headings = entries.filter(({ heading }) => heading).length * HEADING_HEIGHT;
  const rows = entries.reduce((sum, { row, height }) => sum + (row ? height : 0), 0);
  return clamp((room - headings - entries.length / 2) / rows, SCALE_RANGE[0], 1.5);
}

/** `activity` is by track, or null if it is not known yet. */
export function layOut(model: Model, activity: Uint8Array | null, room: number): Layout {
  const { state } = model;
  const passes = model.rowFilter();
  const isActive = (track: Track): boolean => state.showsQuiet || (activity?.[track.number] ?? 0) > 0;
  const isLively = (row: Row): boolean => row.type === "cpu" || row.tracks.some(isActive);
  const entriesOf = (rows: Row[], section: Section): Entry[] =>
    rows.map((row, place) => {
      const above = place ? rows[place - 1] : null;
      const levels = isStacked(row)
        ? row.tracks.reduce((most, track) => (isActive(track) ? track.place + 1 : most), 1)
        : 1;
      const levelHeight = state.squeezed.has(row.id) ? SQUEEZED_LEVEL_HEIGHT : LEVEL_HEIGHT;
      const height = isStacked(row)
        ? Math.max(levels * levelHeight, LEVEL_HEIGHT) + 4
        : (HEIGHTS[row.type] ?? 20);
      const isUnder = row.minor && above?.thread === row.thread && above.cpu === row.cpu;
      return { key: `${section} ${row.id}`, section, top: 0, height, row, isUnder, levels };
    });
  const headingOf = (section: Section, heading: NonNullable<Entry["heading"]>): Entry => ({
    key: `${section} group ${heading.place ?? ""}`,
    section,
    top: 0,
    height: HEADING_HEIGHT,
    levels: 0,
    heading,
  });

  const focus = focusOn(model);
  const focused = state.search
    ? []
    : focus.rows.filter((row) => passes(row) && (!row.minor || isLively(row)));
  const sections = focused.length
    ? [[headingOf("focus", { name: "Involved", count: focused.length })], entriesOf(focused, "focus")]
    : [];
  for (const [place, group] of model.rows.groups.entries()) {
    const rows = group.rows.filter((row) => passes(row) && isLively(row));
    const closed = group.startsClosed !== state.toggled.has(place) && !state.search;
    if (rows.length)
      sections.push(
        [headingOf("all", { name: group.name, count: rows.length, place, closed })],
        entriesOf(closed ? [] : rows, "all"),
      );
  }
  const entries = sections.flat();
  const pinned = entriesOf(
    [...state.pinned].map((id) => model.rows.byTrack[id]),
    "pinned",
  );
  const scale = state.fits ? fittingScale([...pinned, ...entries], room) : state.scale;
  const pinnedHeight = stack(pinned, scale);
  return { pinned, entries, pinnedHeight, height: pinnedHeight + stack(entries, scale), roles: focus.roles };
}

/** Those on the screen, with tops counted from its own. Pinned ones lie on top, and so come last. */
export function onScreen(layout: Layout, scroll: number, room: number): Entry[] {
  const shown: Entry[] = [];
  for (const entry of layout.entries) {
    const top = entry.top + layout.pinnedHeight - scroll;
    if (top >= room) break;
    if (top + entry.height > layout.pinnedHeight) shown.push({ ...entry, top });
  }
  return [...shown, ...layout.pinned.filter(({ top }) => top < room)];
}
