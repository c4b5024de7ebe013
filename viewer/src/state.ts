// All that the user has chosen. The address holds it, so a view can be shared and Back works.
import { type Chart, type Place, ROUND_TRACK_TYPES, type Stretch, type TrackType } from "./chart";
import type { Limits } from "./source";
import { clamp, roundDown } from "./units";

export interface State {
  view: Stretch;
  range: Stretch | null;
  chosen: Place | null;
  scroll: number;
  search: string;
  limits: Limits;
  pinned: Set<number>;
  hidden: Set<number>;
  /** Rows whose tracks are drawn thin. */
  squeezed: Set<number>;
  /** The places of groups that are not as they start, open or closed. */
  toggled: Set<number>;
  hiddenTypes: Set<TrackType>;
  arrows: boolean;
  /** Whether n and p go to late rounds, and not to what is over its limit. */
  stepsRounds: boolean;
  besideUsual: boolean;
  showsQuiet: boolean;
  fits: boolean;
  scale: number;
}

const SHORTEST_VIEW = 10;
const LEAST_FIRST_LIMIT = 1e5;
const MARGIN = 0.01;
export const SCALE_RANGE = [0.15, 3] as const;

export function wholeView(chart: Chart): Stretch {
  const length = Math.max(chart.length, SHORTEST_VIEW);
  return { start: -length * MARGIN, end: length * (1 + MARGIN) };
}

export function keepInTrace(chart: Chart, view: Stretch): Stretch {
  const whole = wholeView(chart);
  const length = clamp(view.end - view.start, SHORTEST_VIEW, whole.end - whole.start);
  const start = clamp((view.start + view.end - length) / 2, whole.start, whole.end - length);
  return { start, end: start + length };
}

/** With room on each side, as a share of its length. */
export function viewAround(chart: Chart, stretch: Stretch, room = 0.4): Stretch {
  const margin = (stretch.end - stretch.start) * room;
  return keepInTrace(chart, { start: stretch.start - margin, end: stretch.end + margin });
}

export function toggle<Type>(set: Set<Type>, member: Type): Set<Type> {
  const changed = new Set(set);
  if (!changed.delete(member)) changed.add(member);
  return changed;
}

export function isRound(chart: Chart, place: Place | null): boolean {
  return place !== null && ROUND_TRACK_TYPES.includes(chart.tracks[place.track].type);
}

/** It opens on the first finding, or else on the worst delay. The limit marks only waits of the worst one's order. */
function firstState(chart: Chart): State {
  const worst = chart.worst.at(0);
  const first = chart.findings.at(0) ?? worst;
  const chosen = first ? { track: first.track, start: first.start, end: first.end } : null;
  const waits = Math.max(
    roundDown(Math.min(worst?.waiting ?? worst?.length ?? Infinity, chart.longestWait) / 2),
    LEAST_FIRST_LIMIT,
  );
  const view = chosen ? viewAround(chart, chosen) : wholeView(chart);
  return {
    view: chart.window ? viewAround(chart, chart.window, 0) : view,
    range: null,
    chosen,
    scroll: 0,
    search: "",
    limits: { waits, handlers: 1e6 },
    pinned: new Set(),
    hidden: new Set(),
    squeezed: new Set(),
    toggled: new Set(),
    hiddenTypes: new Set(),
    arrows: false,
    stepsRounds: isRound(chart, chosen),
    besideUsual: false,
    showsQuiet: false,
    fits: false,
    scale: 1,
  };
}

export const SETS = ["pinned", "hidden", "squeezed", "toggled"] as const;
const FLAGS = ["arrows", "stepsRounds", "besideUsual", "showsQuiet", "fits"] as const;

export function addressOf(state: State): string {
  const { view, range, chosen, limits } = state;
  const members: Record<string, (number | string)[]> = {
    view: [Math.round(view.start), Math.round(view.end)],
    range: range ? [range.start, range.end] : [],
    chosen: chosen ? [chosen.track, chosen.start, chosen.end] : [],
    limits: [limits.waits, limits.handlers],
    scroll: state.scroll ? [Math.round(state.scroll)] : [],
    scale: state.scale === 1 ? [] : [state.scale.toFixed(2)],
    search: state.search ? [encodeURIComponent(state.search)] : [],
    hiddenTypes: [...state.hiddenTypes],
  };
  for (const name of SETS) members[name] = [...state[name]];
  for (const name of FLAGS) members[name] = state[name] ? [1] : [];
  return `#${Object.entries(members)
    .filter(([, values]) => values.length)
    .map(([name, values]) => `${name}=${values.join()}`)
    .join("&")}`;
}

export function stateOf(chart: Chart, address: string): State {
  const members = new URLSearchParams(address.slice(1));
  const state = firstState(chart);
  const numbers = (name: string): number[] =>
    members.get(name)?.split(",").map(Number).filter(Number.isSafeInteger) ?? [];
  const [view, range, chosen, limits] = ["view", "range", "chosen", "limits"].map(numbers);
  if (view.length !== 2) return state;
  state.view = keepInTrace(chart, { start: view[0], end: view[1] });
  state.range = range.length === 2 && range[0] < range[1] ? { start: range[0], end: range[1] } : null;
  state.chosen =
    chosen.length === 3 && chosen[0] in chart.tracks
      ? { track: chosen[0], start: chosen[1], end: chosen[2] }
      : null;
  if (limits.length === 2) state.limits = { waits: Math.max(limits[0], 1), handlers: Math.max(limits[1], 1) };
  state.scroll = numbers("scroll").at(0) ?? 0;
  state.scale = clamp(Number(members.get("scale")) || 1, ...SCALE_RANGE);
  state.search = members.get("search") ?? "";
  state.hiddenTypes = new Set(members.get("hiddenTypes")?.split(",") as TrackType[] | undefined);
  for (const name of SETS) state[name] = new Set(numbers(name).filter((number) => number in chart.tracks));
  for (const name of FLAGS) state[name] = members.has(name);
  return state;
}
