// Keeps the picture up with the model: lays the rows out, fetches what is on the screen, and draws it.
import type { Stretch } from "./chart";
import { byId, fill, part, run, sharpContext } from "./dom";
import { type Layout, bandsOf, layOut, onScreen } from "./layout";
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
/** The choices on which the layout depends. */
const LAYOUT_CHOICES = ["chosen", "search", ...SETS, "hiddenTypes", "showsQuiet", "fits", "scale"] as const;

export class Timechart {
  scene: Scene;
  /** The row at this height of the screen stays there when others come and go. */
  anchorY: number | null = null;
  private readonly scroller = part("rows");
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
    if (this.gesture !== undefined) this.drawSoon();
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
        await this.fetchPieces(this.makeScene());
        if (this.gesture !== undefined) this.drawSoon();
      }
    } finally {
      this.isFetching = false;
    }
    if (this.gesture !== undefined) return;
    this.draw();
    if (!model.awaitsAnswer) this.scroller.setAttribute("aria-busy", "false");
  }

  private async fetchPieces(scene: Scene): Promise<void> {
    const { start, end } = this.model.state.view;
    const step = (end - start) / scene.width;
    const shown = new Set(scene.entries.flatMap((entry) => bandsOf(entry).map(({ track }) => track.number)));
    const lacking = [...shown].filter((track) => {
      const has = this.fetched.get(track);
      return !has || has.start > start || has.end < end || has.step > step * 1.01;
    });
    if (!lacking.length) return;
    const stretch = { start: start - (end - start) * MARGIN, end: end + (end - start) * MARGIN };
    const all = await this.model.source.pieces(lacking, stretch, step);
    if (this.fetched.size > KEPT_TRACKS)
      for (const track of this.fetched.keys()) if (!shown.has(track)) this.fetched.delete(track);
    lacking.forEach((track, place) => this.fetched.set(track, { ...stretch, step, pieces: all[place] }));
  }

  private updateLayout(height: number): void {
    const { model, layout: before, anchorY } = this;
    const { state } = model;
    const inputs = [this.activity, model.answer, height, ...LAYOUT_CHOICES.map((name) => state[name])];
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
    if (this.activity && !model.awaitsAnswer)
      model.state.scroll = clamp(model.state.scroll, 0, layout.height - height);
    return {
      model,
      palette,
      layout,
      height,
      width: Math.max(this.scroller.clientWidth - part("labels").offsetWidth, 1),
      entries: onScreen(layout, model.state.scroll, height),
      piecesOf: (track) => this.fetched.get(track)?.pieces ?? [],
    };
  }

  private drawSoon(): void {
    this.frame ||= requestAnimationFrame(() => this.draw());
  }

  private draw(): void {
    cancelAnimationFrame(this.frame);
    this.frame = 0;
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
    part("no-rows").hidden = scene.entries.length > 0;
  }
}
