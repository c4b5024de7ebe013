// One lane as pixels. A stay that is wide enough is a bar; all else adds up to columns, whose heights show how full they are.
import { CALL_LOOKS, type Chart, HANDLER_LOOKS, type Lane, type Stretch } from "./chart";
import { captionsOf, colourer, toneColours } from "./looks";
import type { Colour, Palette } from "./palette";
import { type Piece, Shade, TONE_COUNT, firstAfter, isWait, starOf, toneOf } from "./pieces";
import type { Raster } from "./raster";
import type { Limits } from "./source";

export interface Box {
  left: number;
  right: number;
  top: number;
  bottom: number;
}

export interface Caption extends Box {
  texts: string[];
  ink: string;
  isOverLines: boolean;
}

const NARROWEST_BAR = 1.5;
const NARROWEST_CAPTION = 22;
const LOWEST_CAPTION = 10;
/** Of a band's height, so that the briefest stay shows. */
const LOWEST_COLUMN = 0.3;
const STACKING = [Shade.Busy, Shade.Blocked, Shade.Preempted, Shade.Woken];

/** Paints one frame's lanes, and gathers what is to be drawn over them. Lengths are the screen's pixels. */
export class LanePainter {
  captions: Caption[] = [];
  spikes: Box[] = [];
  private readonly perNs: number;
  private readonly unit = Math.max(Math.round(devicePixelRatio), 1);
  private readonly shares: Float32Array;
  private readonly starLengths: Float32Array;
  private readonly stars: (Piece | null)[];

  constructor(
    private readonly chart: Chart,
    private readonly palette: Palette,
    private readonly raster: Raster,
    private readonly view: Stretch,
    private readonly limits: Limits,
  ) {
    this.perNs = raster.width / (view.end - view.start);
    this.shares = new Float32Array(raster.width * TONE_COUNT);
    this.starLengths = new Float32Array(raster.width);
    this.stars = new Array<Piece | null>(raster.width).fill(null);
  }

  /** Kept near the screen, as a long stay can be billions of pixels wide. */
  x(time: number): number {
    return Math.max(-2, Math.min((time - this.view.start) * this.perNs, this.raster.width + 2));
  }

  paint(lane: Lane, pieces: Piece[], top: number, bottom: number): void {
    const shown = pieces
      .slice(firstAfter(pieces, this.view.start), firstAfter(pieces, this.view.end) + 1)
      .filter(({ start }) => start < this.view.end);
    if (!shown.length) return;
    if (lane.look === "queue" || lane.look === "freq") this.paintSteps(lane, shown, top, bottom);
    else this.paintStays(lane, shown, top, bottom);
    if (lane.look === "states" || HANDLER_LOOKS.includes(lane.look))
      this.markSpikes(lane, shown, top, bottom);
  }

  private caption(lane: Lane, piece: Piece, box: Box, ink: string, isOverLines = false): void {
    if (
      box.right - box.left >= NARROWEST_CAPTION * devicePixelRatio &&
      box.bottom - box.top >= LOWEST_CAPTION * devicePixelRatio
    ) {
      this.captions.push({ ...box, texts: captionsOf(this.chart, lane, piece), ink, isOverLines });
    }
  }

  private paintSteps(lane: Lane, pieces: Piece[], top: number, bottom: number): void {
    const { palette, raster, unit } = this;
    const peak = Math.max(lane.peak, 2);
    let [lastRight, lastLevel] = [-Infinity, bottom];
    for (const piece of pieces) {
      const left = Math.floor(this.x(piece.start));
      const right = Math.max(Math.round(this.x(piece.end)), left + 1);
      const level = Math.min(bottom - Math.round(((bottom - top) * piece.who) / peak), bottom - unit);
      const step = left <= lastRight ? lastLevel : right - left > 3 ? bottom - unit : level;
      raster.fill(left, right, level, bottom, palette["level-fill"]);
      raster.fill(left, right, level, level + unit, palette.level);
      raster.fill(left, left + unit, Math.min(step, level), Math.max(step, level) + unit, palette.level);
      if (!piece.fold) this.caption(lane, piece, { left, right, top, bottom }, palette.ink.css, true);
      [lastRight, lastLevel] = [right, level];
    }
  }

  private spread(piece: Piece, left: number, right: number): void {
    const { shares } = this;
    const tones = piece.fold?.tones;
    const length = piece.end - piece.start;
    const tone = toneOf(piece.shade);
    const star = starOf(piece);
    const starLength = star && (tones ?? tone !== Shade.Asleep) ? star.end - star.start : 0;
    for (let x = Math.max(Math.floor(left), 0); x < Math.min(right, this.raster.width); x++) {
      const covered = Math.min(right, x + 1) - Math.max(left, x);
      if (tones)
        for (let i = 0; i < TONE_COUNT; i++) shares[x * TONE_COUNT + i] += (covered * tones[i]) / length;
      else shares[x * TONE_COUNT + tone] += covered;
      if (starLength > this.starLengths[x]) {
        this.starLengths[x] = starLength;
        this.stars[x] = piece;
      }
    }
  }

  private paintStays(lane: Lane, pieces: Piece[], top: number, bottom: number): void {
    const colourOf = colourer(this.chart, this.palette, lane.look);
    const bars: Piece[] = [];
    this.shares.fill(0);
    this.starLengths.fill(0);
    for (const piece of pieces) {
      const left = this.x(piece.start);
      const right = this.x(piece.end);
      const star = starOf(piece);
      if (star && piece.shade !== Shade.Instant && this.x(star.end) - this.x(star.start) >= NARROWEST_BAR)
        bars.push(piece);
      if (piece.fold || bars.at(-1) !== piece)
        this.spread(
          piece,
          left,
          piece.shade === Shade.Instant && !piece.fold ? Math.min(right, left + this.unit) : right,
        );
    }
    for (const piece of bars)
      if (toneOf(piece.shade) === Shade.Asleep)
        this.paintSleep(lane, this.x(piece.start), this.x(piece.end), top, bottom);
    if (lane.look === "states") this.paintStackedColumns(lane, top, bottom);
    else this.paintColumns(lane, colourOf, top, bottom);
    for (const piece of bars)
      if (toneOf(piece.shade) !== Shade.Asleep) this.paintBar(lane, piece, colourOf(piece), top, bottom);
  }

  /** An idle CPU covers the hatching that stands for what is not known. */
  private paintSleep(lane: Lane, left: number, right: number, top: number, bottom: number): void {
    if (lane.look === "cpu")
      this.raster.fill(Math.floor(left), Math.ceil(right), top, bottom, this.palette.paper);
    if (lane.look === "states")
      this.raster.fill(Math.floor(left), Math.ceil(right), bottom - this.unit, bottom, this.palette.sleeping);
  }

  private paintBar(lane: Lane, piece: Piece, colour: Colour, bandTop: number, bandBottom: number): void {
    const { start, end } = starOf(piece) ?? piece;
    const left = Math.round(this.x(start));
    const right = Math.round(this.x(end));
    const height = bandBottom - bandTop;
    const isParted = lane.look !== "states" && lane.look !== "interrupted";
    const top = piece.shade === Shade.Blocked ? bandBottom - Math.round(height * 0.7) : bandTop;
    const bottom =
      CALL_LOOKS.includes(lane.look) && height > 8 * this.unit ? bandBottom - this.unit : bandBottom;
    this.raster.fill(left, right, top, bottom, colour);
    if (isParted && right - left > 4 * this.unit)
      this.raster.fill(right - 1, right, top, bottom, this.palette.paper);
    this.caption(
      lane,
      piece.fold ? { ...piece, start, end, amount: 0 } : piece,
      { left, right, top, bottom },
      colour.ink,
    );
  }

  private columnHeight(share: number, height: number): number {
    return Math.round(height * (LOWEST_COLUMN + (1 - LOWEST_COLUMN) * Math.sqrt(Math.min(share, 1))));
  }

  private paintColumns(lane: Lane, colourOf: (piece: Piece) => Colour, top: number, bottom: number): void {
    for (let x = 0, at = 0; x < this.raster.width; x++, at += TONE_COUNT) {
      const star = this.starLengths[x] ? this.stars[x] : null;
      const share =
        lane.look === "instants" ? 1 : this.shares[at + Shade.Busy] + this.shares[at + Shade.Woken];
      if (lane.look === "cpu" && share + this.shares[at + Shade.Asleep] > 0.5)
        this.paintSleep(lane, x, x + 1, top, bottom);
      if (star)
        this.raster.fill(x, x + 1, bottom - this.columnHeight(share, bottom - top), bottom, colourOf(star));
    }
  }

  private paintStackedColumns(lane: Lane, top: number, bottom: number): void {
    const { shares } = this;
    const colours = toneColours(this.palette);
    for (let x = 0, at = 0; x < this.raster.width; x++, at += TONE_COUNT) {
      const active =
        shares[at] + shares[at + Shade.Woken] + shares[at + Shade.Preempted] + shares[at + Shade.Blocked];
      if (!active) {
        if (shares[at + Shade.Asleep]) this.paintSleep(lane, x, x + 1, top, bottom);
        continue;
      }
      const height = this.columnHeight(active, bottom - top);
      let [below, edge] = [0, bottom];
      for (const tone of STACKING) {
        if (!shares[at + tone]) continue;
        below += shares[at + tone];
        const next = bottom - Math.round((height * below) / active);
        this.raster.fill(x, x + 1, next, Math.max(edge, next + 1), colours[tone]);
        edge = next;
      }
    }
  }

  private markSpikes(lane: Lane, pieces: Piece[], top: number, bottom: number): void {
    const ofWaits = lane.look === "states";
    const limit = ofWaits ? this.limits.waits : this.limits.handlers;
    for (const piece of pieces) {
      const star = starOf(piece);
      if (!star || star.end - star.start < limit || (ofWaits && !isWait(piece.shade))) continue;
      const left = Math.floor(this.x(star.start));
      const right = Math.max(Math.round(this.x(star.end)), left + this.unit);
      if (right - left < 3 * this.unit) this.raster.fill(left, right, top, bottom, this.palette.spike);
      this.raster.fill(left, right, top - this.unit, top + this.unit, this.palette.spike);
      const last = this.spikes.at(-1);
      if (last?.top !== top || left - last.left > 8 * this.unit)
        this.spikes.push({ left, right, top, bottom });
    }
  }
}
