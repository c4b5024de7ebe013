// What lies over the rows: the chosen segment and its answer, wake arrows, and the range.
import { type Track, type Stretch } from "./chart";
import { type Entry, bandsOf } from "./layout";
import { Actor, type Piece, SegmentState, firstAfter, piecesIn, toneOf } from "./pieces";
import type { Row } from "./rows";
import { type Scene, xOf } from "./scene";
import { duration } from "./units";

const ARROW_LIMIT = 3000;
const THINNEST_FRAME = 5;

type Context = CanvasRenderingContext2D;
/** By type and label. */
type Handlers = Map<string, Row>;

function mainRow(rows: Map<number, Row[]>, key: number): Row | undefined {
  return rows.get(key)?.at(0);
}

/** Where rows are, on the screen or off it. */
class Places {
  private readonly middles = new Map<string, number>();

  constructor({ layout, model }: Scene) {
    for (const { key, top, height } of layout.entries)
      this.middles.set(key, top + height / 2 + layout.pinnedHeight - model.state.scroll);
    for (const { key, top, height } of layout.pinned) this.middles.set(key, top + height / 2);
  }

  /** A row may be shown more than once: this is the one that goes with the entry. */
  near(entry: Entry, row: Row | undefined): number | undefined {
    return (
      row &&
      (this.middles.get(`${entry.section} ${row.id}`) ??
        (entry.section === "focus" ? undefined : this.middles.get(`all ${row.id}`)))
    );
  }
}

function traceArrow(context: Context, x: number, from: number, entry: Entry): void {
  const direction = from < entry.top ? 1 : -1;
  const tip = entry.top + entry.height / 2 - direction * (entry.height / 2 - 3);
  context.moveTo(x - 3, from);
  context.lineTo(x + 3, from);
  context.moveTo(x, from);
  context.lineTo(x, tip);
  context.moveTo(x - 3.5, tip - direction * 6);
  context.lineTo(x, tip);
  context.lineTo(x + 3.5, tip - direction * 6);
}

/** With a margin in the paper's colour, so that it shows on any bar. */
function stroke(context: Context, scene: Scene, colour: string, width: number): void {
  context.lineJoin = "round";
  context.strokeStyle = scene.palette.paper.css;
  context.lineWidth = width + 1.5;
  context.stroke();
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.stroke();
}

/** The rows that may stand for whoever started the segment, the best first. */
function wakerRows(scene: Scene, handlers: Handlers, track: Track, piece: Piece): (Row | undefined)[] {
  const { ofThread, ofCpu } = scene.model.rows;
  if (track.type === "wakelock") return [mainRow(ofThread, piece.who)];
  if (track.type === "raised") return [mainRow(ofCpu, piece.cpu)];
  if (track.type !== "states" || toneOf(piece.state) !== SegmentState.Woken || piece.actor === Actor.Unknown)
    return [];
  if (piece.actor === Actor.Thread) return [mainRow(ofThread, piece.who)];
  // Such a wait may start before its wake.
  if (scene.model.chart.fromTimer) return [];
  return [
    mainRow(ofCpu, Math.floor(piece.amount / 2)),
    handlers.get(`${piece.actor === Actor.Irq ? "irq" : "softirq"} ${piece.who}`),
  ];
}

function traceWakes(
  context: Context,
  scene: Scene,
  places: Places,
  wanted: (track: Track, piece: Piece) => boolean,
): void {
  const { chart, rows, state } = scene.model;
  const handlers = new Map(
    chart.tracks
      .filter(({ type }) => type.endsWith("irq"))
      .map((track) => [`${track.type} ${track.subject}`, rows.byTrack[track.number]]),
  );
  let left = ARROW_LIMIT;
  for (const entry of scene.entries) {
    for (const { track } of bandsOf(entry)) {
      for (const piece of piecesIn(scene.piecesOf(track.number), state.view)) {
        if (piece.summary || piece.start < state.view.start || !wanted(track, piece)) continue;
        const from = wakerRows(scene, handlers, track, piece)
          .map((row) => places.near(entry, row))
          .find((y) => y !== undefined);
        if (from === undefined) continue;
        traceArrow(context, Math.round(xOf(scene, piece.start)) + 0.5, from, entry);
        if (!--left) return;
      }
    }
  }
}

function traceBox(context: Context, scene: Scene, stretch: Stretch, top: number, height: number): void {
  const left = xOf(scene, stretch.start);
  context.rect(left, top, Math.max(xOf(scene, stretch.end) - left, 1), height);
}

/** Frames that would touch become one, and those too thin to frame anything go. */
function joinNear(scene: Scene, stretches: Stretch[]): Stretch[] {
  const joined: Stretch[] = [];
  for (const { start, end } of stretches) {
    const last = joined.at(-1);
    if (last && xOf(scene, start) - xOf(scene, last.end) < THINNEST_FRAME) last.end = end;
    else joined.push({ start, end });
  }
  return joined.filter(({ start, end }) => xOf(scene, end) - xOf(scene, start) >= THINNEST_FRAME);
}

function drawAnswer(context: Context, scene: Scene, places: Places): void {
  const { answer, rows } = scene.model;
  if (!answer) return;
  context.beginPath();
  for (const { row, top, height } of scene.entries) {
    if (row?.type !== "states" && row?.type !== "cpu") continue;
    const held = answer.parts
      .filter(
        ([, , , culprit, cpu, waits]) => waits && (row.thread ? row.thread === culprit : row.cpu === cpu),
      )
      .map(([start, end]) => ({ start, end }));
    for (const stretch of joinNear(scene, held)) traceBox(context, scene, stretch, top + 1.5, height - 3);
  }
  stroke(context, scene, scene.palette.ink.css, 1.5);
  context.beginPath();
  for (const entry of scene.entries) {
    for (const [time, from, to] of entry.row?.type === "states" ? answer.wakes : []) {
      const y = to === entry.row?.thread ? places.near(entry, mainRow(rows.ofThread, from)) : undefined;
      if (y !== undefined) traceArrow(context, Math.round(xOf(scene, time)) + 0.5, y, entry);
    }
  }
  const first = answer.parts.at(0);
  const isFirst = (track: Track, piece: Piece): boolean =>
    track.type === "states" && track.subject === first?.[2] && piece.start === first[0];
  traceWakes(context, scene, places, isFirst);
  stroke(context, scene, scene.palette.ink.css, 1.5);
}

/** A victim that sleeps while its wakers wait has nothing else in its box. */
function captionHeldUp(context: Context, scene: Scene): void {
  const { answer, state } = scene.model;
  if (answer?.question !== "delay" || !state.chosen) return;
  const pieces = scene.piecesOf(state.chosen.track);
  const sleep = pieces.at(firstAfter(pieces, (answer.start + answer.end) / 2));
  if (sleep?.state !== SegmentState.Asleep || sleep.summary) return;
  const left = Math.max(xOf(scene, Math.max(sleep.start, answer.start)), 0);
  const right = Math.min(xOf(scene, sleep.end), scene.width);
  const text = `asleep, held up for ${duration(answer.end - answer.start)}`;
  context.textAlign = "center";
  for (const { row, top, height } of scene.entries) {
    const fits = height > 14 && context.measureText(text).width < right - left;
    if (fits && row?.type === "states" && row.thread === answer.thread)
      context.fillText(text, (left + right) / 2, top + height / 2);
  }
}

function drawChosen(context: Context, scene: Scene): void {
  const { chosen } = scene.model.state;
  if (!chosen) return;
  const stretch = scene.model.answer ?? chosen;
  const [left, right] = [xOf(scene, stretch.start), xOf(scene, stretch.end)];
  context.fillStyle = scene.palette.accent.css;
  context.globalAlpha = 0.035;
  if (left > 0 || right < scene.width) context.fillRect(left, 0, right - left, scene.height);
  context.globalAlpha = 0.45;
  for (const x of [left, right]) context.fillRect(Math.round(x), 0, 1, scene.height);
  context.globalAlpha = 1;
  context.beginPath();
  for (const entry of scene.entries) {
    const band = bandsOf(entry).find(({ track }) => track.number === chosen.track);
    if (band) traceBox(context, scene, chosen, entry.top + band.top - 0.5, band.height + 1);
  }
  stroke(context, scene, scene.palette.accent.css, 2);
  captionHeldUp(context, scene);
}

/** Veils what lies outside it. */
export function drawRange(context: Context, scene: Scene, height: number): void {
  const { range } = scene.model.state;
  if (!range) return;
  const [left, right] = [xOf(scene, range.start), xOf(scene, range.end)];
  context.fillStyle = `${scene.palette.paper.css}99`;
  context.fillRect(0, 0, Math.max(left, 0), height);
  context.fillRect(right, 0, Math.max(scene.width - right, 0), height);
  context.fillStyle = scene.palette.accent.css;
  for (const x of [left, right]) context.fillRect(Math.round(x) - 1, 0, 2, height);
}

export function paintMarks(context: Context, scene: Scene): void {
  const { state, answer } = scene.model;
  drawChosen(context, scene);
  if (state.arrows || answer) {
    const places = new Places(scene);
    context.beginPath();
    if (state.arrows) traceWakes(context, scene, places, () => true);
    context.strokeStyle = `${scene.palette.ink.css}aa`;
    context.lineWidth = 1;
    context.stroke();
    drawAnswer(context, scene, places);
  }
  drawRange(context, scene, scene.height);
}
