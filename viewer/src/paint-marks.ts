// What lies over the rows: the chosen segment and its answer, wake arrows, and the range.
import { type Track, type Stretch } from "./chart";
import { type Entry, bandsOf } from "./layout";
import { type Piece, SegmentState, piecesIn, toneOf } from "./pieces";
import type { Row } from "./rows";
import { type Scene, xOf } from "./scene";
import { duration } from "./units";

const ARROW_LIMIT = 3000;
const THINNEST_FRAME = 5;

type Context = CanvasRenderingContext2D;

/** The entries that show the view's own time. */
function inTime(scene: Scene): Entry[] {
  return scene.entries.filter(({ shift }) => !shift);
}

function mainRow(rows: Map<number, Row[]>, key: number): Row | undefined {
  return rows.get(key)?.at(0);
}

/** Adds arrows to the context's path. They may start at rows that are off the screen. */
class Arrows {
  private readonly middles = new Map<string, number>();
  /** By type and label. */
  private readonly handlers = new Map<string, Row>();

  constructor(
    private readonly context: Context,
    private readonly scene: Scene,
  ) {
    const { layout, model } = scene;
    for (const { key, top, height } of layout.entries)
      this.middles.set(key, top + height / 2 + layout.pinnedHeight - model.state.scroll);
    for (const { key, top, height } of layout.pinned) this.middles.set(key, top + height / 2);
    for (const { type, subject, number } of model.chart.tracks)
      if (type.endsWith("irq")) this.handlers.set(`${type} ${subject}`, model.rows.byTrack[number]);
  }

  /** A row may be shown more than once: this is the one that goes with the entry. */
  private middleNear({ section }: Entry, row: Row): number | undefined {
    const own = this.middles.get(`${section} ${row.id}`);
    return section === "focus" ? own : (own ?? this.middles.get(`all ${row.id}`));
  }

  private traceBetween(time: number, from: number, tip: number): void {
    const { context } = this;
    const x = Math.round(xOf(this.scene, time)) + 0.5;
    const direction = from < tip ? 1 : -1;
    context.moveTo(x - 3, from);
    context.lineTo(x + 3, from);
    context.moveTo(x, from);
    context.lineTo(x, tip);
    context.moveTo(x - 3.5, tip - direction * 6);
    context.lineTo(x, tip);
    context.lineTo(x + 3.5, tip - direction * 6);
  }

  /** From the first of the rows that is laid out. Gives whether one is. */
  trace(time: number, rows: (Row | undefined)[], entry: Entry): boolean {
    const from = rows.map((row) => row && this.middleNear(entry, row)).find((y) => y !== undefined);
    if (from === undefined) return false;
    this.traceBetween(time, from, from < entry.top ? entry.top + 3 : entry.top + entry.height - 3);
    return true;
  }

  /** To the thread that served a binder call, and back with the reply. Gives the number of arrows. */
  private traceCall(call: Piece, entry: Entry): number {
    const server = mainRow(this.scene.model.rows.ofThread, call.amount);
    const middle = server && this.middleNear(entry, server);
    if (middle === undefined) return 0;
    this.traceBetween(call.start, entry.top + entry.height / 2, middle);
    this.trace(call.end, [server], entry);
    return 2;
  }

  /** The rows that may stand for whoever started the segment, the best first. */
  private wakerRows({ type }: Track, { actor, who, cpu, amount, state }: Piece): (Row | undefined)[] {
    const { ofThread, ofCpu } = this.scene.model.rows;
    if (type === "wakelock") return [mainRow(ofThread, who)];
    if (type === "raised") return [mainRow(ofCpu, cpu)];
    if (type !== "states" || toneOf(state) !== SegmentState.Woken || actor === "unknown") return [];
    if (actor === "thread") return [mainRow(ofThread, who)];
    // Such a wait may start before its wake.
    if (this.scene.model.chart.fromTimer) return [];
    return [mainRow(ofCpu, Math.floor(amount / 2)), this.handlers.get(`${actor} ${who}`)];
  }

  traceWakes(wanted: (track: Track, piece: Piece) => boolean): void {
    const { view } = this.scene.model.state;
    let left = ARROW_LIMIT;
    for (const entry of inTime(this.scene)) {
      for (const { track } of bandsOf(entry)) {
        for (const piece of piecesIn(this.scene.piecesOf(track.number) ?? [], view)) {
          if (piece.summary || !wanted(track, piece)) continue;
          if (track.type === "binder") left -= this.traceCall(piece, entry);
          else if (piece.start >= view.start && this.trace(piece.start, this.wakerRows(track, piece), entry))
            left--;
          if (left <= 0) return;
        }
      }
    }
  }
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

function drawAnswer(context: Context, scene: Scene, arrows: Arrows): void {
  const { answer, rows } = scene.model;
  if (!answer) return;
  context.beginPath();
  for (const { row, top, height } of inTime(scene)) {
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
  for (const entry of inTime(scene)) {
    for (const [time, from, to] of entry.row?.type === "states" ? answer.wakes : [])
      if (to === entry.row?.thread) arrows.trace(time, [mainRow(rows.ofThread, from)], entry);
  }
  const first = answer.parts.at(0);
  const isOnPath = (track: Track, piece: Piece): boolean =>
    track.type === "binder"
      ? track.subject === answer.thread &&
        piece.start >= answer.start &&
        piece.end <= answer.end &&
        xOf(scene, piece.end) - xOf(scene, piece.start) >= THINNEST_FRAME
      : track.type === "states" && track.subject === first?.[2] && piece.start === first[0];
  arrows.traceWakes(isOnPath);
  stroke(context, scene, scene.palette.ink.css, 1.5);
}

/** A victim that sleeps while its wakers wait has nothing else in its box. */
function captionHeldUp(context: Context, scene: Scene): void {
  const { answer, state } = scene.model;
  if (answer?.question !== "delay" || !state.chosen) return;
  const pieces = scene.piecesOf(state.chosen.track) ?? [];
  const sleep = pieces.findLast(
    ({ start, end, state }) => state === SegmentState.Asleep && start < answer.end && end > answer.start,
  );
  if (!sleep || sleep.summary) return;
  const left = Math.max(xOf(scene, Math.max(sleep.start, answer.start)), 0);
  const right = Math.min(xOf(scene, sleep.end), scene.width);
  const text = `asleep, held up for ${duration(answer.end - answer.start)}`;
  context.textAlign = "center";
  for (const { row, top, height } of inTime(scene)) {
    const fits = height > 14 && context.measureText(text).width < right - left;
    if (fits && row?.type === "states" && row.thread === answer.thread)
      context.fillText(text, (left + right) / 2, top + height / 2);
  }
}

/** All but the usual round itself is veiled, as it would pass for a part of it. */
function drawUsual(context: Context, scene: Scene): void {
  const usual = scene.model.answer?.usual;
  for (const { shift, top, height } of scene.entries) {
    if (!shift || !usual) continue;
    const [left, right] = [xOf(scene, usual.start - shift), xOf(scene, usual.end - shift) + 1];
    const text = `usual: ${duration(usual.end - usual.start)}`;
    context.fillStyle = `${scene.palette.paper.css}d8`;
    context.fillRect(0, top + 1, Math.max(left, 0), height - 1);
    context.fillRect(right, top + 1, Math.max(scene.width - right, 0), height - 1);
    context.fillStyle = scene.palette.accent.css;
    context.fillRect(Math.round(right), top, 1, height);
    context.textAlign = "left";
    if (top === scene.entries.find((entry) => entry.shift)?.top)
      context.fillText(text, right + 6, top + height / 2);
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
  for (const entry of inTime(scene)) {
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
  drawUsual(context, scene);
  drawChosen(context, scene);
  if (state.arrows || answer) {
    const arrows = new Arrows(context, scene);
    context.beginPath();
    if (state.arrows) arrows.traceWakes(() => true);
    context.strokeStyle = `${scene.palette.ink.css}aa`;
    context.lineWidth = 1;
    context.stroke();
    drawAnswer(context, scene, arrows);
  }
  drawRange(context, scene, scene.height);
}
