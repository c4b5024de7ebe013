// The rows of a frame: their tracks, gaps, captions and spikes.
import { NO_CPU } from "./chart";
import { type Entry, bandsOf } from "./layout";
import { type Box, type Caption, TrackPainter } from "./paint-track";
import { Raster } from "./raster";
import type { Scene } from "./scene";

const CAPTION_PADDING = 3;
const SHORTEST_CUT_CAPTION = 6;

let raster = new Raster(1, 1);
const textWidths = new Map<string, number>();

function widthOf(context: CanvasRenderingContext2D, text: string): number {
  if (textWidths.size > 1e4) textWidths.clear();
  const width = textWidths.get(text) ?? context.measureText(text).width;
  textWidths.set(text, width);
  return width;
}

function fitting(context: CanvasRenderingContext2D, texts: string[], room: number): string | undefined {
  const whole = texts.find((text) => widthOf(context, text) <= room);
  const last = texts.at(-1);
  if (whole !== undefined || !last || /^\d/.test(last)) return whole;
  const kept = Math.floor((last.length * room) / widthOf(context, last)) - 2;
  return kept >= SHORTEST_CUT_CAPTION ? `${last.slice(0, kept)}…` : undefined;
}

function drawCaption(context: CanvasRenderingContext2D, caption: Caption): void {
  const [left, right] = [Math.max(caption.left, 0), Math.min(caption.right, raster.width)].map(
    (x) => x / devicePixelRatio,
  );
  const room = right - left - 2 * CAPTION_PADDING;
  const text = fitting(context, caption.texts, room);
  if (!text) return;
  const [x, y] = [(left + right) / 2, (caption.top + caption.bottom) / 2 / devicePixelRatio + 0.5];
  context.fillStyle = caption.ink;
  if (caption.isOverLines) context.strokeText(text, x, y, room);
  context.fillText(text, x, y, room);
}

function traceSpike(context: CanvasRenderingContext2D, spike: Box): void {
  const [x, top] = [spike.left / devicePixelRatio + 0.5, spike.top / devicePixelRatio - 2];
  context.moveTo(x - 4, top);
  context.lineTo(x + 4, top);
  context.lineTo(x, top + 7);
}

/** Columns that hold any of a gap of the CPU, or with NO_CPU of any. */
function gapMask(scene: Scene, painter: TrackPainter, cpu: number): Uint8Array {
  const mask = new Uint8Array(raster.width);
  for (const gap of scene.model.chart.gaps) {
    if (gap.cpu === cpu || cpu === NO_CPU)
      mask.fill(1, Math.max(Math.floor(painter.x(gap.start)), 0), Math.max(Math.ceil(painter.x(gap.end)), 0));
  }
  return mask;
}

function paintEntry(scene: Scene, painter: TrackPainter, entry: Entry, masks: Map<string, Uint8Array>): void {
  const { palette, model } = scene;
  const { row } = entry;
  const y = (length: number): number => Math.round((entry.top + length) * devicePixelRatio);
  const [top, bottom] = [y(0), y(entry.height)];
  raster.fill(0, raster.width, top, bottom, row ? palette.paper : palette.heading);
  if (!entry.isUnder && entry.height > 8) raster.fill(0, raster.width, top, top + 1, palette.rule);
  if (!row) return;
  const { start, end } = model.state.view;
  painter.view = { start: start + entry.shift, end: end + entry.shift };
  const key = `${row.cpu} ${entry.shift}`;
  const gaps = masks.get(key) ?? gapMask(scene, painter, row.cpu);
  masks.set(key, gaps);
  raster.hatch(gaps, top + 1, bottom, palette.hatch, palette.paper);
  for (const { track, top: bandTop, height } of bandsOf(entry)) {
    const pieces = scene.piecesOf(track.number, entry.shift);
    if (!pieces) continue;
    if (track.type === "cpu" || track.type === "status") {
      const [left, right] = [Math.ceil(painter.x(0)), Math.floor(painter.x(model.chart.length))];
      const unknown = new Uint8Array(raster.width).fill(1, Math.max(left, 0), Math.max(right, 0));
      raster.hatch(unknown, y(bandTop), y(bandTop + height), palette.hatch, palette.paper);
    }
    painter.paint(track, pieces, y(bandTop), y(bandTop + height));
    if (track.type === "cpu") raster.hatch(gaps, top + 1, bottom, palette.hatch, palette.paper);
  }
}

export function paintRows(context: CanvasRenderingContext2D, scene: Scene): void {
  const { model, palette, layout } = scene;
  const { width, height } = context.canvas;
  if (raster.width !== width || raster.height !== height) raster = new Raster(width, height);
  const painter = new TrackPainter(model.chart, palette, raster, model.state.view, model.state.limits);
  const masks = new Map<string, Uint8Array>();
  const pinnedBottom = Math.round(layout.pinnedHeight * devicePixelRatio);
  const isUncovered = (box: Box): boolean => box.top >= pinnedBottom;
  const rowsBottom = layout.height - model.state.scroll;
  raster.fill(0, width, Math.floor(rowsBottom * devicePixelRatio), height, palette.paper);
  for (const entry of scene.entries) {
    if (entry === layout.pinned.at(0)) {
      painter.captions = painter.captions.filter(isUncovered);
      painter.spikes = painter.spikes.filter(isUncovered);
    }
    paintEntry(scene, painter, entry, masks);
  }
  if (pinnedBottom) raster.fill(0, width, pinnedBottom - 1, pinnedBottom + 1, palette.dim);
  context.putImageData(raster.image, 0, 0);
  context.textAlign = "center";
  context.strokeStyle = palette.paper.css;
  context.lineWidth = 4;
  context.lineJoin = "round";
  for (const caption of painter.captions) drawCaption(context, caption);
  context.beginPath();
  for (const spike of painter.spikes) traceSpike(context, spike);
  context.fillStyle = palette.spike.css;
  context.fill();
}
