// Which rows are shown, and where. Lengths are CSS pixels.
import { CALL_TRACK_TYPES, ROUND_TRACK_TYPES, type Track, type TrackType } from "./chart";
import type { Model } from "./model";
import type { Row } from "./rows";
import { SCALE_RANGE } from "./state";
import { clamp } from "./units";

export type Section = "pinned" | "usual" | "focus" | "all";
export type Role = "late" | "waker" | "culprit" | "ran";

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
  /** It shows what happened so much later than the view says. */
  shift: number;
  heading?: { name: string; count: number; place?: number; closed?: boolean };
}

export interface Layout {
  /** The pinned ones stay at the top, unless they are so many that they must scroll. The others' tops count from below those. */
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
const HEIGHTS: Partial<Record<TrackType, number>> = {
  cpu: 28,
  states: 22,
  queue: 18,
  idle: 16,
  freq: 24,
  counter: 24,
  samples: 12,
};
const STACKED: readonly TrackType[] = [
  ...CALL_TRACK_TYPES,
  ...ROUND_TRACK_TYPES,
  "expected",
  "predicted",
  "callback",
  "spi",
  "binder",
  "async",
  "disk",
  "lock",
];
/** A disk's or a lock's tracks get thinner as its queue gets deeper. */
const HIGHEST_QUEUE = 96;
const MOST_PINNED = 0.5;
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
  const own = chosen.thread ? [] : [chosen];
  if (!answer)
    return { rows: [...own, ...(rows.ofThread.get(model.inspection?.thread ?? chosen.thread) ?? [])], roles };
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
      threads.set(culprit, main && !answer.culprit ? "culprit" : (threads.get(culprit) ?? "ran"));
  if (answer.culprit && !threads.has(answer.culprit)) threads.set(answer.culprit, "culprit");
  const owner = model.inspection?.piece?.amount;
  if (owner && (chosen.type === "binder" || chosen.type === "lock") && !threads.has(owner))
    threads.set(owner, "waker");
  const mainThread = parts.find(({ main }) => main)?.thread;
  const shown = [...threads]
    .filter(([thread], place) => place < FOCUS_THREADS || thread === mainCulprit || thread === answer.culprit)
    .flatMap(([thread, role]) => {
      const family = rows.ofThread.get(thread) ?? [];
      const isCulprit = thread !== answer.thread && thread === answer.culprit;
      if (family.length && (role !== "late" || answer.isLate))
        roles.set(family[0], isCulprit ? "culprit" : role);
      if (
        thread === answer.thread &&
        (chosen.type === "rounds" || !family.some(({ type }) => type === "frames"))
      )
        return family;
      return [answer.thread, mainCulprit, mainThread].includes(thread)
        ? family.filter(({ type }) => type !== "rounds")
        : family.slice(0, 1);
    });
  const cpus = [...new Set(waits.map(({ cpu }) => cpu))].slice(0, FOCUS_CPUS);
  const resources = answer.resources.map((track) => rows.byTrack[track]);
  const ofCpus = cpus.flatMap((cpu) => rows.ofCpu.get(cpu) ?? []);
  return { rows: [...new Set([...shown, ...own, ...resources, ...ofCpus])], roles };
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

function heightOf(row: Row, levels: number, isSqueezed: boolean): number {
  if (!isStacked(row)) return HEIGHTS[row.type] ?? 20;
  const height = Math.max(levels * (isSqueezed ? SQUEEZED_LEVEL_HEIGHT : LEVEL_HEIGHT), LEVEL_HEIGHT);
  return (
    4 +
    (row.type === "disk" || row.type === "lock" ? Math.min(height, Math.max(HIGHEST_QUEUE, levels)) : height)
  );
}

function headingOf(section: Section, heading: NonNullable<Entry["heading"]>): Entry {
  const key = `${section} group ${heading.place ?? ""}`;
  return { key, section, top: 0, height: HEADING_HEIGHT, levels: 0, shift: 0, heading };
}

/** `activity` is by track, or null if it is not known yet. */
export function layOut(model: Model, activity: Uint8Array | null, room: number): Layout {
  const { state, answer } = model;
  const passes = model.rowFilter();
  const isActive = (track: Track): boolean => state.showsQuiet || (activity?.[track.number] ?? 0) > 0;
  const isLively = (row: Row): boolean => row.type === "cpu" || row.tracks.some(isActive);
  // Nearly every thread has rounds, so outside a search only those with a late one are listed.
  const isListed = (row: Row): boolean =>
    state.search
      ? !row.minor || isLively(row)
      : isLively(row) && (row.type !== "rounds" || row.tracks.some(({ total }) => total));
  const entriesOf = (rows: Row[], section: Section, shift = 0): Entry[] =>
    rows.map((row, place) => {
      const above = place ? rows[place - 1] : null;
      const levels = isStacked(row)
        ? row.tracks.reduce((most, track) => (isActive(track) ? track.place + 1 : most), 1)
        : 1;
      const height = heightOf(row, levels, state.squeezed.has(row.id));
      const isUnder = row.minor && above?.thread === row.thread && above.cpu === row.cpu;
      return { key: `${section} ${row.id}`, section, top: 0, height, row, isUnder, levels, shift };
    });
  const sectionOf = (name: string, rows: Row[], section: Section, shift = 0): Entry[] =>
    rows.length ? [headingOf(section, { name, count: rows.length }), ...entriesOf(rows, section, shift)] : [];

  const focus = focusOn(model);
  const focused = state.search
    ? []
    : focus.rows.filter((row) => passes(row) && (!row.minor || isLively(row)));
  const sections = [sectionOf("Involved", focused, "focus")];
  if (state.besideUsual && answer?.usual) {
    const rows = focused.filter(({ thread }) => thread === answer.thread);
    sections.unshift(sectionOf("A usual round", rows, "usual", answer.usual.start - answer.start));
  }
  for (const [place, group] of model.rows.groups.entries()) {
    const rows = group.rows.filter((row) => passes(row) && isListed(row));
    const closed = group.startsClosed !== state.toggled.has(place) && !state.search;
    if (rows.length)
      sections.push(
        [headingOf("all", { name: group.name, count: rows.length, place, closed })],
        entriesOf(closed ? [] : rows, "all"),
      );
  }
  const pinnedRows = [...state.pinned]
    .map((id) => model.rows.byTrack[id])
    .filter(
      (row, place, all) => !row.minor || isLively(row) || !place || all[place - 1].thread !== row.thread,
    );
  let pinned = entriesOf(pinnedRows, "pinned");
  if (!state.fits && pinned.reduce((sum, { height }) => sum + height, 0) * state.scale > room * MOST_PINNED) {
    sections.unshift(sectionOf("Pinned", pinnedRows, "pinned"));
    pinned = [];
  }
  const entries = sections.flat();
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
