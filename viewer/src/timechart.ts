// Keeps the picture up with the model: lays the rows out, fetches what is on the screen, and draws it.
import type { Stretch } from "./chart";
import { byId, fill, part, run, sharpContext } from "./dom";
import { type Entry, type Layout, bandsOf, layOut, onScreen } from "./layout";
import { showLegend } from "./legend";
import type { Model } from "./model";
import { paintMarks } from "./paint-marks";
import { paintRows } from "./paint-rows";
import { paintOverview, paintRuler } from "./paint-strips";
import { readPalette } from "./palette";
import type { Piece } from "./pieces";
import { showRowLabels } from "./row-labels";
import type { Scene } from "./scene";
import { SETS } from "./state";
import { clamp, duration } from "./units";

interface Fetched extends Stretch {
  step: number;
  pieces: Piece[];
}

/** Fetched on each side, as a share of the view, so that a pan has something to show. */
const MARGIN = 0.15;
const KEPT_TRACKS = 600;
/** Rows do not come and go until a gesture has paused this long. */
const PAUSE_MS = 180;
/** A picture waits so long for what it lacks, and is then drawn with what there is. */
const PATIENCE_MS = 50;
/** The choices on which the layout depends. */
const LAYOUT_CHOICES = [
  "chosen",
  "search",
  ...SETS,
  "hiddenTypes",
  "besideUsual",
  "showsQuiet",
  "fits",
  "scale",
] as const;

/** A usual round's rows show another time, so their pieces are kept apart. */
function keyOf(track: number, shift = 0): number {
  return shift ? -1 - track : track;
}

export class Timechart {
  scene: Scene;
  /** The row at this height of the screen stays there when others come and go. */
  anchorY: number | null = null;
  onDrawn?: () => void;
  private readonly scroller = part("rows");
  /** By keyOf(). */
  private readonly fetched = new Map<number, Fetched>();
  private palette = readPalette();
  private activity: Uint8Array | null = null;
  private activityView: Stretch | null = null;
  private layout: Layout;
  private layoutInputs: unknown[] = [];
  private gesture?: number;
  private isFetching = false;
  private isStale = false;
  private frame = 0;
  private drawnScroll = 0;
  private patience?: number;
  private legendOf?: Layout;

  constructor(private readonly model: Model) {
    this.layout = layOut(model, null, 0);
    this.scene = this.makeScene();
    new ResizeObserver(() => this.refresh()).observe(this.scroller);
    this.scroller.addEventListener("scroll", () => {
      if (Math.abs(this.scroller.scrollTop - model.state.scroll) >= 1)
        model.change({ scroll: this.scroller.scrollTop });
    });
    model.listen(() => this.refresh());
  }

  readColours(): void {
    this.palette = readPalette();
    this.refresh();
  }

  /** Call it for each step of a zoom or a drag. */
  continueGesture(): void {
    clearTimeout(this.gesture);
    this.gesture = setTimeout(() => {
      this.gesture = undefined;
      this.refresh();
    }, PAUSE_MS);
  }

  private refresh(): void {
    this.scroller.setAttribute("aria-busy", "true");
    this.isStale = true;
    if (this.gesture !== undefined || this.model.state.scroll !== this.drawnScroll) this.drawSoon();
    this.patience ??= setTimeout(() => this.draw(), PATIENCE_MS);
    if (!this.isFetching) run(this.catchUp());
  }

  private async catchUp(): Promise<void> {
    const { model } = this;
    this.isFetching = true;
    try {
      while (this.isStale) {
        const { view } = model.state;
        this.isStale = false;
        if (this.gesture === undefined && view !== this.activityView) {
          this.activity = await model.source.activity(view);
          this.activityView = view;
        }
        const scene = this.makeScene();
        await Promise.all(
          [...new Set(scene.entries.map(({ shift }) => shift))].map((shift) =>
            this.fetchPieces(scene, shift),
          ),
        );
        this.drawSoon();
      }
    } finally {
      this.isFetching = false;
    }
    if (this.gesture !== undefined) return;
    this.draw();
    if (!model.awaitsAnswer) this.scroller.setAttribute("aria-busy", "false");
  }

  private async fetchPieces(scene: Scene, shift: number): Promise<void> {
    const [start, end] = [this.model.state.view.start + shift, this.model.state.view.end + shift];
    const step = (end - start) / scene.width;
    const tracksOf = (entry: Entry): number[] => bandsOf(entry).map(({ track }) => track.number);
    const lacking = [
      ...new Set(scene.entries.filter((entry) => entry.shift === shift).flatMap(tracksOf)),
    ].filter((track) => {
      const has = this.fetched.get(keyOf(track, shift));
      return !has || has.start > start || has.end < end || has.step > step * 1.01;
    });
    if (!lacking.length) return;
    const stretch = { start: start - (end - start) * MARGIN, end: end + (end - start) * MARGIN };
    const all = await this.model.source.pieces(lacking, stretch, step);
    if (this.fetched.size > KEPT_TRACKS) {
      const shown = new Set(
        scene.entries.flatMap((entry) => tracksOf(entry).map((track) => keyOf(track, entry.shift))),
      );
      for (const key of this.fetched.keys()) if (!shown.has(key)) this.fetched.delete(key);
    }
    lacking.forEach((track, place) =>
      this.fetched.set(keyOf(track, shift), { ...stretch, step, pieces: all[place] }),
    );
  }

  private scrollToWantedRow(height: number): void {
    const { model, layout } = this;
    const entry = layout.entries.find(({ row }) => row === model.wantedRow);
    if (model.awaitsAnswer || this.activityView !== model.state.view) return;
    if (entry) model.state.scroll = entry.top - (height - layout.pinnedHeight) / 3;
    model.wantedRow = null;
  }

  private updateLayout(height: number): void {
    const { model, layout: before, anchorY } = this;
    const { state } = model;
    const inputs = [this.activity, model.inspection, height, ...LAYOUT_CHOICES.map((name) => state[name])];
    if (inputs.every((input, place) => input === this.layoutInputs[place])) return;
    this.layoutInputs = inputs;
    this.layout = layOut(model, this.activity, height);
    if (anchorY === null) return;
    const tops = new Map(this.layout.entries.map(({ key, top }) => [key, top + this.layout.pinnedHeight]));
    for (const entry of onScreen(before, state.scroll, height)) {
      const now = tops.get(entry.key);
      if (now === undefined || entry.top + entry.height <= anchorY) continue;
      state.scroll = now - entry.top;
      break;
    }
  }

  private makeScene(): Scene {
    const { model, palette } = this;
    const height = this.scroller.clientHeight;
    this.updateLayout(height);
    const { layout } = this;
    if (model.wantedRow) this.scrollToWantedRow(height);
    if (this.activity && !model.awaitsAnswer)
      model.state.scroll = clamp(model.state.scroll, 0, layout.height - height);
    return {
      model,
      palette,
      layout,
      height,
      width: Math.max(this.scroller.clientWidth - part("labels").offsetWidth, 1),
      entries: onScreen(layout, model.state.scroll, height),
      piecesOf: (track, shift) => this.fetched.get(keyOf(track, shift))?.pieces,
    };
  }

  private drawSoon(): void {
    this.frame ||= requestAnimationFrame(() => this.draw());
  }

  private draw(): void {
    cancelAnimationFrame(this.frame);
    clearTimeout(this.patience);
    this.frame = 0;
    this.patience = undefined;
    const scene = (this.scene = this.makeScene());
    const { state } = this.model;
    const context = sharpContext(byId("canvas", HTMLCanvasElement), scene.width, scene.height);
    part("screen").style.height = `${scene.height}px`;
    part("sheet").style.height = `${Math.max(scene.layout.height, scene.height)}px`;
    if (Math.abs(this.scroller.scrollTop - state.scroll) >= 1) this.scroller.scrollTop = state.scroll;
    paintRows(context, scene);
    paintMarks(context, scene);
    paintOverview(scene);
    paintRuler(scene);
    showRowLabels(scene);
    fill(part("view-length"), `${duration(state.view.end - state.view.start)} in view`);
    part("no-rows").hidden = scene.entries.length > 0 || !this.activity;
    if (this.legendOf !== scene.layout) showLegend((this.legendOf = scene.layout));
    this.drawnScroll = state.scroll;
    this.onDrawn?.();
  }
}
