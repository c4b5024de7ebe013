// One track as pixels. A segment that is wide enough is a bar. All else adds up to columns, whose
// heights show how full they are.
import { CALL_TRACK_TYPES, ROUND_TRACK_TYPES, type Chart, type Track, type Stretch } from "./chart";
import { captionsOf, colourer, lateRoundsOf, levelOf, spikesOf, toneColours } from "./track-types";
import type { Colour, Palette } from "./palette";
import { type Piece, SegmentState, TONE_COUNT, longestOf, piecesIn, toneOf } from "./pieces";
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
/** Of a band's height, so that the briefest segment shows. */
const LOWEST_COLUMN = 0.3;
const SPACED = [...CALL_TRACK_TYPES, "lock", "disk", "async", "binder"];
const STACKING = [SegmentState.Busy, SegmentState.Blocked, SegmentState.Preempted, SegmentState.Woken];

/** Paints one frame's tracks, and gathers what is to be drawn over them. Lengths are the screen's pixels. */
export class TrackPainter {
  captions: Caption[] = [];
  spikes: Box[] = [];
  private readonly perNs: number;
  private readonly unit = Math.max(Math.round(devicePixelRatio), 1);
  private readonly shares: Float32Array;
  private readonly longestLengths: Float32Array;
  private readonly longestPieces: (Piece | null)[];

  constructor(
    private readonly chart: Chart,
    private readonly palette: Palette,
    private readonly raster: Raster,
    /** Of the entry at hand; all have one length. */
    public view: Stretch,
    private readonly limits: Limits,
  ) {
    this.perNs = raster.width / (view.end - view.start);
    this.shares = new Float32Array(raster.width * TONE_COUNT);
    this.longestLengths = new Float32Array(raster.width);
    this.longestPieces = new Array<Piece | null>(raster.width).fill(null);
  }

  /** Kept near the screen, as a long segment can be billions of pixels wide. */
  x(time: number): number {
    return Math.max(-2, Math.min((time - this.view.start) * this.perNs, this.raster.width + 2));
  }

  paint(track: Track, pieces: Piece[], top: number, bottom: number): void {
    const shown = piecesIn(pieces, this.view);
    if (!shown.length) return;
    if (["queue", "freq", "counter"].includes(track.type)) this.paintSteps(track, shown, top, bottom);
    else this.paintSegments(track, shown, top, bottom);
    const isOfRounds = ROUND_TRACK_TYPES.includes(track.type);
    for (const spike of isOfRounds ? lateRoundsOf(shown) : spikesOf(track, () => shown, this.limits))
      this.markSpike(spike, top, bottom);
  }

  private caption(track: Track, piece: Piece, box: Box, ink: string, isOverLines = false): void {
    if (
      box.right - box.left >= NARROWEST_CAPTION * devicePixelRatio &&
      box.bottom - box.top >= LOWEST_CAPTION * devicePixelRatio
    ) {
      this.captions.push({ ...box, texts: captionsOf(this.chart, track, piece), ink, isOverLines });
    }
  }

  private paintSteps(track: Track, pieces: Piece[], top: number, bottom: number): void {
    const { palette, raster, unit } = this;
    const peak = Math.max(levelOf(track, track.peak), 2);
    let [lastRight, lastLevel] = [-Infinity, bottom];
    for (const piece of pieces) {
      const left = Math.floor(this.x(piece.start));
      const right = Math.max(Math.round(this.x(piece.end)), left + 1);
      const level = Math.min(
        bottom - Math.round(((bottom - top) * levelOf(track, piece.who)) / peak),
        bottom - unit,
      );
      const step = left <= lastRight ? lastLevel : right - left > 3 ? bottom - unit : level;
      raster.fill(left, right, level, bottom, palette["level-fill"]);
      raster.fill(left, right, level, level + unit, palette.level);
      raster.fill(left, left + unit, Math.min(step, level), Math.max(step, level) + unit, palette.level);
      if (!piece.summary) this.caption(track, piece, { left, right, top, bottom }, palette.ink.css, true);
      [lastRight, lastLevel] = [right, level];
    }
  }

  private spread(piece: Piece, left: number, right: number): void {
    const { shares } = this;
    const tones = piece.summary?.tones;
    const length = piece.end - piece.start;
    const tone = toneOf(piece.state);
    const longest = longestOf(piece);
    const longestLength =
      longest && (tones ?? tone !== SegmentState.Asleep) ? longest.end - longest.start : 0;
    for (let x = Math.max(Math.floor(left), 0); x < Math.min(right, this.raster.width); x++) {
      const covered = Math.min(right, x + 1) - Math.max(left, x);
      if (tones)
        for (let i = 0; i < TONE_COUNT; i++) shares[x * TONE_COUNT + i] += (covered * tones[i]) / length;
      else shares[x * TONE_COUNT + tone] += covered;
      if (longestLength > this.longestLengths[x]) {
        this.longestLengths[x] = longestLength;
        this.longestPieces[x] = piece;
      }
    }
  }

  private paintSegments(track: Track, pieces: Piece[], top: number, bottom: number): void {
    const colourOf = colourer(this.chart, this.palette, track.type);
    const bars: Piece[] = [];
    this.shares.fill(0);
    this.longestLengths.fill(0);
    for (const piece of pieces) {
      const left = this.x(piece.start);
      const right = this.x(piece.end);
      const longest = longestOf(piece);
      const isInstant = piece.state === SegmentState.Instant;
      const isBar = longest && !isInstant && this.x(longest.end) - this.x(longest.start) >= NARROWEST_BAR;
      if (isBar) bars.push(piece);
      if (piece.summary) this.spread(piece, left, right);
      else if (!isBar) this.spread(piece, left, isInstant ? Math.min(right, left + this.unit) : right);
    }
    for (const piece of bars)
      if (toneOf(piece.state) === SegmentState.Asleep) {
        const box = { left: this.x(piece.start), right: this.x(piece.end), top, bottom };
        this.paintSleep(track, box.left, box.right, top, bottom);
        if (track.type === "status") this.caption(track, piece, box, this.palette.suspended.ink);
      }
    if (track.type === "states" || ROUND_TRACK_TYPES.includes(track.type))
      this.paintStackedColumns(track, top, bottom);
    else this.paintColumns(track, colourOf, top, bottom);
    for (const piece of bars)
      if (toneOf(piece.state) !== SegmentState.Asleep)
        this.paintBar(track, piece, colourOf(piece), top, bottom);
  }

  /** An idle CPU or a suspended device covers the hatching that stands for what is not known. */
  private paintSleep(track: Track, left: number, right: number, top: number, bottom: number): void {
    if (track.type === "cpu")
      this.raster.fill(Math.floor(left), Math.ceil(right), top, bottom, this.palette.paper);
    if (track.type === "status")
      this.raster.fill(Math.floor(left), Math.ceil(right), top, bottom, this.palette.suspended);
    if (track.type === "states")
      this.raster.fill(Math.floor(left), Math.ceil(right), bottom - this.unit, bottom, this.palette.sleeping);
  }

  private paintBar(track: Track, piece: Piece, colour: Colour, bandTop: number, bandBottom: number): void {
    const { start, end } = longestOf(piece) ?? piece;
    const left = Math.round(this.x(start));
    const right = Math.round(this.x(end));
    const height = bandBottom - bandTop;
    const isParted = track.type !== "states" && track.type !== "interrupted";
    const top = piece.state === SegmentState.Blocked ? bandBottom - Math.round(height * 0.7) : bandTop;
    const isSpaced = SPACED.includes(track.type) && height > 8 * this.unit;
    const bottom = isSpaced ? bandBottom - this.unit : bandBottom;
    const segment = piece.summary ? { ...piece, start, end, amount: 0 } : piece;
    this.raster.fill(left, right, top, bottom, colour);
    if (isParted && right - left > 4 * this.unit)
      this.raster.fill(right - 1, right, top, bottom, this.palette.paper);
    this.caption(track, segment, { left, right, top, bottom }, colour.ink);
  }

  private columnHeight(share: number, height: number): number {
    return Math.round(height * (LOWEST_COLUMN + (1 - LOWEST_COLUMN) * Math.sqrt(Math.min(share, 1))));
  }

  private paintColumns(track: Track, colourOf: (piece: Piece) => Colour, top: number, bottom: number): void {
    for (let x = 0, at = 0; x < this.raster.width; x++, at += TONE_COUNT) {
      const longest = this.longestLengths[x] ? this.longestPieces[x] : null;
      const busy = this.shares[at + SegmentState.Busy] + this.shares[at + SegmentState.Woken];
      if (
        (track.type === "cpu" || track.type === "status") &&
        busy + this.shares[at + SegmentState.Asleep] > 0.5
      )
        this.paintSleep(track, x, x + 1, top, bottom);
      if (!longest) continue;
      const height = this.columnHeight(
        track.type === "instants" || track.type === "samples" ? 1 : busy,
        bottom - top,
      );
      this.raster.fill(x, x + 1, bottom - height, bottom, colourOf(longest));
    }
  }

  private paintStackedColumns(track: Track, top: number, bottom: number): void {
    const { shares } = this;
    const colours = toneColours(this.palette, track.type);
    for (let x = 0, at = 0; x < this.raster.width; x++, at += TONE_COUNT) {
      let active = 0;
      for (const tone of STACKING) active += shares[at + tone];
      if (!active) {
        if (shares[at + SegmentState.Asleep]) this.paintSleep(track, x, x + 1, top, bottom);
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

  private markSpike(spike: Stretch, top: number, bottom: number): void {
    const left = Math.floor(this.x(spike.start));
    const right = Math.max(Math.round(this.x(spike.end)), left + this.unit);
    if (right - left < 3 * this.unit) this.raster.fill(left, right, top, bottom, this.palette.spike);
    this.raster.fill(left, right, top - this.unit, top + this.unit, this.palette.spike);
    const last = this.spikes.at(-1);
    if (last?.top !== top || left - last.left > 8 * this.unit) this.spikes.push({ left, right, top, bottom });
  }
}
