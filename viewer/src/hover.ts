// What lies under the pointer, and its details.
import { type Chart, type Gap, type Track, NO_CPU, type Place, ROUND_TRACK_TYPES, threadName } from "./chart";
import { element, fill, part } from "./dom";
import { type Entry, bandsOf } from "./layout";
import type { Model } from "./model";
import { SEGMENT_STATE_NAMES, lengthOf, nameOf, startOf } from "./track-types";
import { type Piece, SegmentState, isWait, longestOf, piecesIn, toneOf } from "./pieces";
import { type Scene, timeAt } from "./scene";
import { count, duration, seconds, share } from "./units";

/** How near the pointer must be to a segment that is too thin to hit. */
const REACH = 3;
const NO_PRIO = 0x80;

export interface Hit {
  track: Track;
  piece: Piece;
}

export type Pointer = Pick<MouseEvent, "offsetX" | "offsetY" | "clientX" | "clientY">;
export type Fact = [term: string, value: string];

/** A thin wait beats the running around it, and anything beats a sleep. */
function appeal(piece: Piece, time: number, reach: number): number {
  const isUnder = piece.start <= time && time < piece.end;
  const longest = longestOf(piece);
  const length = longest ? longest.end - longest.start : 0;
  if (!piece.summary && toneOf(piece.state) === SegmentState.Asleep) return isUnder ? 0.5 : 0;
  if (length >= reach) return isUnder ? (isWait(piece.state) ? 5 : 2) : 0;
  return (longest && isWait(piece.state) ? 3 : isUnder ? 1.5 : 1) + length / reach / 2;
}

export function entryAt(scene: Scene, y: number): Entry | undefined {
  return scene.entries.findLast(({ top, height }) => y >= top && y < top + height);
}

function gapAt(scene: Scene, x: number, y: number): Gap | undefined {
  const { row, shift = 0 } = entryAt(scene, y) ?? {};
  const [from, to] = [timeAt(scene, x - 1) + shift, timeAt(scene, x + 1) + shift];
  return scene.model.chart.gaps.find(
    ({ start, end, cpu }) => row && (row.cpu === NO_CPU || row.cpu === cpu) && start < to && end > from,
  );
}

export function hitAt(scene: Scene, x: number, y: number): Hit | null {
  const entry = entryAt(scene, y);
  if (!entry) return null;
  const time = timeAt(scene, x) + entry.shift;
  const reach = timeAt(scene, x + REACH) - timeAt(scene, x);
  const appealOf = (piece: Piece): number => appeal(piece, time, reach);
  for (const { track, top, height } of bandsOf(entry).reverse()) {
    if (y < entry.top + top - 0.5 || y > entry.top + top + height + 0.5) continue;
    const near = piecesIn(scene.piecesOf(track.number, entry.shift) ?? [], {
      start: time - reach,
      end: time + reach,
    });
    const best = near
      .filter(appealOf)
      .sort((a, b) => appealOf(b) - appealOf(a))
      .at(0);
    if (best) return { track, piece: best };
  }
  return null;
}

export function placeOf({ track, piece }: Hit): Place {
  const { start, end } = longestOf(piece) ?? piece;
  return { track: track.number, start: piece.summary ? start : startOf(track, piece), end };
}

function wakerOf(chart: Chart, { actor, who, amount }: Piece): string {
  const label = actor === "idle" ? "" : chart.labels[who];
  const name = actor === "thread" ? threadName(chart, who) : `${actor} ${label}`.trim();
  return amount % 2 ? `${name}?` : name;
}

function prioOf(piece: Piece): string {
  const prio = 120 + ((piece.flags << 24) >> 24);
  return `${prio}, ${prio < 0 ? "deadline" : prio <= 99 ? `RT ${99 - prio}` : `nice ${prio - 120}`}`;
}

export function segmentFacts(chart: Chart, { track, piece }: Hit): Fact[] {
  const ofThread = track.type === "states";
  const hasCpu = piece.cpu !== NO_CPU && !["cpu", "queue", "interrupted"].includes(track.type);
  const isInstant = track.type === "instants" || track.type === "samples";
  const hasPrio = ofThread && (piece.state === SegmentState.Busy || isWait(piece.state));
  const length = lengthOf(track, piece);
  const facts: [string, string | false][] = [
    ["Length", !isInstant && `${duration(length)} (${count(length)} ns)`],
    ["Count", track.type === "instants" && piece.who > 1 && count(piece.who)],
    [isInstant ? "At" : "From", seconds(chart.origin, startOf(track, piece))],
    ["To", piece.state !== SegmentState.Instant && seconds(chart.origin, piece.end)],
    ["CPU", hasCpu && String(piece.cpu)],
    ["Priority", hasPrio && piece.flags !== NO_PRIO && prioOf(piece)],
    ["Woken by", ofThread && piece.actor !== "unknown" && wakerOf(chart, piece)],
    ["Taken by", track.type === "wakelock" && piece.who > 0 && threadName(chart, piece.who)],
    ["Logged by", isInstant && piece.amount > 0 && threadName(chart, piece.amount)],
    ["Held by", track.type === "lock" && piece.amount > 0 && threadName(chart, piece.amount)],
    ["Served by", track.type === "binder" && piece.amount > 0 && threadName(chart, piece.amount)],
  ];
  return facts.filter((fact): fact is Fact => fact[1] !== false);
}

function summaryFacts(chart: Chart, { track, piece }: Hit): Fact[] {
  const length = piece.end - piece.start;
  const longest = longestOf(piece);
  const facts: Fact[] = [["From", seconds(chart.origin, piece.start)]];
  if (track.type === "instants" || track.type === "samples") return facts;
  const isOfRounds = ROUND_TRACK_TYPES.includes(track.type);
  piece.summary?.tones.forEach((time, tone: SegmentState) => {
    if (time && !isOfRounds && (track.type === "states" || tone !== SegmentState.Asleep))
      facts.push([track.type === "states" ? SEGMENT_STATE_NAMES[tone] : "Covered", share(time, length)]);
  });
  if (!longest) return facts;
  const name = nameOf(chart, track, piece);
  if (["queue", "freq", "usage", "counter"].includes(track.type)) return [...facts, ["Highest", name]];
  const term = track.type === "states" ? "Worst wait" : "Longest";
  return [...facts, [term, `${duration(longest.end - longest.start)} ${name}`]];
}

export function listFacts(facts: Fact[]): HTMLElement {
  return element(
    "dl",
    "",
    ...facts.flatMap(([term, value]) => [element("dt", "", term), element("dd", "", value)]),
  );
}

/** Its row's name, and what it is. */
export function titleOf({ chart, rows }: Model, { track, piece }: Hit): string {
  const name = nameOf(chart, track, piece);
  const what = piece.summary
    ? `${count(piece.summary.count)} in ${duration(piece.end - piece.start)}`
    : track.type === "interrupted"
      ? `interrupted by ${name}`
      : name;
  return rows.byTrack[track.number].fullName + (what && `: ${what}`);
}

function describeGap(chart: Chart, { start, end, cpu, lost }: Gap): [title: string, facts: Fact[]] {
  const facts: Fact[] = [
    ["Length", duration(end - start)],
    ["From", seconds(chart.origin, Math.max(start, 0))],
    ["To", seconds(chart.origin, end)],
    ["Lost events", lost ? count(lost) : "not known"],
  ];
  return [cpu === NO_CPU ? "A gap in the trace" : `A gap on CPU ${cpu}`, facts];
}

/** What lies at a point of the canvas, if anything does. */
function describe(scene: Scene, x: number, y: number): [title: string, facts: Fact[]] | undefined {
  const { chart } = scene.model;
  const hit = hitAt(scene, x, y);
  const gap = hit ? undefined : gapAt(scene, x, y);
  if (hit) return [titleOf(scene.model, hit), (hit.piece.summary ? summaryFacts : segmentFacts)(chart, hit)];
  return gap && describeGap(chart, gap);
}

export function showTip(scene: Scene, pointer: Pointer | null): void {
  const tip = part("tip");
  const found = pointer && describe(scene, pointer.offsetX, pointer.offsetY);
  tip.hidden = !found;
  if (!found) return;
  fill(tip, element("strong", "", found[0]), listFacts(found[1]));
  const isLow = pointer.clientY + 24 + tip.offsetHeight > innerHeight;
  tip.style.left = `${Math.max(Math.min(pointer.clientX + 14, innerWidth - tip.offsetWidth - 8), 0)}px`;
  tip.style.top = `${isLow ? pointer.clientY - 14 - tip.offsetHeight : pointer.clientY + 18}px`;
}
