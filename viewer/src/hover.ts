// What lies under the pointer, and its details.
import { type Chart, type Lane, NO_CPU, type Place, threadName } from "./chart";
import { element, fill, part } from "./dom";
import { bandsOf } from "./layout";
import { SHADE_NAMES, lengthOf, nameOf, startOf } from "./looks";
import { Actor, type Piece, Shade, firstAfter, isWait, starOf, toneOf } from "./pieces";
import { type Scene, timeAt } from "./scene";
import { count, duration, seconds, share } from "./units";

/** How near the pointer must be to a stay that is too thin to hit. */
const REACH = 3;
const NO_PRIO = 0x80;

export interface Hit {
  lane: Lane;
  piece: Piece;
}

/** A thin wait beats the running around it, and anything beats a sleep. */
function appeal(piece: Piece, time: number, reach: number): number {
  const isUnder = piece.start <= time && time < piece.end;
  const star = starOf(piece);
  const length = star ? star.end - star.start : 0;
  if (!piece.fold && toneOf(piece.shade) === Shade.Asleep) return isUnder ? 0.5 : 0;
  if (length >= reach) return isUnder ? (isWait(piece.shade) ? 5 : 2) : 0;
  return (star && isWait(piece.shade) ? 3 : isUnder ? 1.5 : 1) + length / reach / 2;
}

export function hitAt(scene: Scene, x: number, y: number): Hit | null {
  const entry = scene.entries.findLast(({ top, height }) => y >= top && y < top + height);
  const time = timeAt(scene, x);
  const reach = timeAt(scene, x + REACH) - time;
  for (const { lane, top, height } of entry ? bandsOf(entry).reverse() : []) {
    if (!entry || y < entry.top + top - 0.5 || y > entry.top + top + height + 0.5) continue;
    const pieces = scene.piecesOf(lane.number);
    const near = pieces
      .slice(firstAfter(pieces, time - reach), firstAfter(pieces, time + reach) + 1)
      .filter((piece) => piece.start < time + reach && appeal(piece, time, reach));
    if (near.length)
      return {
        lane,
        piece: near.reduce((best, piece) =>
          appeal(piece, time, reach) > appeal(best, time, reach) ? piece : best,
        ),
      };
  }
  return null;
}

export function placeOf({ lane, piece }: Hit): Place {
  const { start, end } = starOf(piece) ?? piece;
  return { lane: lane.number, start: piece.fold ? start : startOf(lane, piece), end };
}

function wakerOf(chart: Chart, piece: Piece): string {
  const name =
    piece.actor === Actor.Thread
      ? threadName(chart, piece.who)
      : piece.actor === Actor.Idle
        ? "idle"
        : `${piece.actor === Actor.Irq ? "irq" : "softirq"} ${chart.labels[piece.who]}`.trim();
  return piece.amount % 2 ? `${name}?` : name;
}

function prioOf(piece: Piece): string {
  const prio = 120 + ((piece.flags << 24) >> 24);
  return `${prio}, ${prio < 0 ? "deadline" : prio <= 99 ? `RT ${99 - prio}` : `nice ${prio - 120}`}`;
}

function stayFacts(chart: Chart, { lane, piece }: Hit): [string, string][] {
  const ofThread = lane.look === "states";
  const hasCpu = piece.cpu !== NO_CPU && !["cpu", "queue", "interrupted"].includes(lane.look);
  const facts: [string, string | false][] = [
    [
      "Length",
      lane.look !== "instants" && `${duration(lengthOf(lane, piece))} (${count(lengthOf(lane, piece))} ns)`,
    ],
    ["Count", lane.look === "instants" && piece.who > 1 && count(piece.who)],
    [lane.look === "instants" ? "At" : "From", seconds(chart.origin, startOf(lane, piece))],
    ["To", piece.shade !== Shade.Instant && seconds(chart.origin, piece.end)],
    ["CPU", hasCpu && String(piece.cpu)],
    [
      "Priority",
      ofThread &&
        (piece.shade === Shade.Busy || isWait(piece.shade)) &&
        piece.flags !== NO_PRIO &&
        prioOf(piece),
    ],
    ["Woken by", ofThread && piece.actor !== Actor.Unknown && wakerOf(chart, piece)],
    ["Taken by", lane.look === "wakelock" && piece.who > 0 && threadName(chart, piece.who)],
    ["Thread", lane.look === "instants" && piece.amount > 0 && threadName(chart, piece.amount)],
  ];
  return facts.filter((fact): fact is [string, string] => fact[1] !== false);
}

function foldFacts(chart: Chart, { lane, piece }: Hit): [string, string][] {
  const length = piece.end - piece.start;
  const star = starOf(piece);
  const facts: [string, string][] = [["From", seconds(chart.origin, piece.start)]];
  if (lane.look === "instants") return facts;
  piece.fold?.tones.forEach((time, tone: Shade) => {
    if (time && (lane.look === "states" || tone !== Shade.Asleep))
      facts.push([lane.look === "states" ? SHADE_NAMES[tone] : "Covered", share(time, length)]);
  });
  if (!star) return facts;
  if (["queue", "freq", "usage"].includes(lane.look))
    return [...facts, ["Highest", nameOf(chart, lane, piece)]];
  return [
    ...facts,
    [
      lane.look === "states" ? "Worst wait" : "Longest",
      `${duration(star.end - star.start)} ${nameOf(chart, lane, piece)}`,
    ],
  ];
}

export function describe(scene: Scene, hit: Hit): HTMLElement[] {
  const { chart, rows } = scene.model;
  const { lane, piece } = hit;
  const name = nameOf(chart, lane, piece);
  const what = piece.fold
    ? `${count(piece.fold.count)} in ${duration(piece.end - piece.start)}`
    : lane.look === "interrupted"
      ? `interrupted by ${name}`
      : name;
  const facts = piece.fold ? foldFacts(chart, hit) : stayFacts(chart, hit);
  return [
    element("strong", "", rows.byLane[lane.number].fullName, what && `: ${what}`),
    element(
      "dl",
      "",
      ...facts.flatMap(([term, value]) => [element("dt", "", term), element("dd", "", value)]),
    ),
  ];
}

export function showTip(scene: Scene, hit: Hit | null, pointer: MouseEvent): void {
  const tip = part("tip");
  tip.hidden = !hit;
  if (!hit) return;
  fill(tip, ...describe(scene, hit));
  const isLow = pointer.clientY + 24 + tip.offsetHeight > innerHeight;
  tip.style.left = `${Math.max(Math.min(pointer.clientX + 14, innerWidth - tip.offsetWidth - 8), 0)}px`;
  tip.style.top = `${isLow ? pointer.clientY - 14 - tip.offsetHeight : pointer.clientY + 18}px`;
}
