// The wheel and the pointer, on the rows and on the two strips.
import type { Place, Stretch } from "./chart";
import { part } from "./dom";
import { type Pointer, entryAt, hitAt, placeOf, showTip } from "./hover";
import type { Model } from "./model";
import { timeAt, xOf } from "./scene";
import { SCALE_RANGE } from "./state";
import type { Timechart } from "./timechart";
import { clamp } from "./units";

const CLICK_SLACK = 4;
const GRIP = 6;
const ZOOM_PER_PIXEL = 1.0025;
const PIXELS_PER_LINE = 33;

type PointerEventName = "pointermove" | "pointerup" | "lostpointercapture";
type Mover = (x: number, y: number) => void;

/** `begin` gives what follows the drag. A press that does not move is a click. */
function onDrag(target: HTMLElement, begin: (event: PointerEvent) => Mover, click: Mover): void {
  target.addEventListener("pointerdown", (down) => {
    const { left, top } = target.getBoundingClientRect();
    const ended = new AbortController();
    let move: Mover | null = null;
    const listen = (name: PointerEventName, listener: (event: PointerEvent) => void): void =>
      target.addEventListener(name, listener, { signal: ended.signal });
    target.setPointerCapture(down.pointerId);
    listen("pointermove", (event) => {
      if (Math.hypot(event.clientX - down.clientX, event.clientY - down.clientY) > CLICK_SLACK)
        move ??= begin(down);
      move?.(event.clientX - left, event.clientY - top);
    });
    listen("pointerup", () => {
      if (!move && down.button === 0) click(down.clientX - left, down.clientY - top);
    });
    listen("lostpointercapture", () => ended.abort());
  });
  target.addEventListener("contextmenu", (event) => event.preventDefault());
}

export class Gestures {
  /** Where the pointer is along the view, from 0 to 1; keys zoom there. */
  pointer = 0.5;
  /** While it rests on the rows, its tip is made anew for each picture. */
  private resting: Pointer | null = null;

  constructor(
    private readonly model: Model,
    private readonly timechart: Timechart,
  ) {
    for (const id of ["canvas", "ruler"])
      part(id).addEventListener("wheel", (event) => this.turnWheel(event), { passive: false });
    this.watchRows();
    onDrag(
      part("ruler"),
      (down) => this.beginRange(down.offsetX, true),
      () => model.jump({ range: null }),
    );
    onDrag(
      part("overview"),
      (down) => this.beginOverviewDrag(down.offsetX),
      (x) => {
        const { start, end } = model.state.view;
        model.pan(this.overviewTime(x) - (start + end) / 2);
      },
    );
  }

  private turnWheel(event: WheelEvent): void {
    const { model, timechart } = this;
    const [across, down] = [event.deltaX, event.deltaY].map(
      (delta) => delta * (event.deltaMode ? PIXELS_PER_LINE : 1),
    );
    const factor = ZOOM_PER_PIXEL ** clamp(down, -400, 400);
    event.preventDefault();
    timechart.continueGesture();
    if (event.shiftKey) model.change({ scroll: model.state.scroll + down + across });
    else if (Math.abs(across) > Math.abs(down))
      model.pan(timeAt(timechart.scene, across) - model.state.view.start);
    else model.zoom(factor, timeAt(timechart.scene, event.offsetX));
    if (event.altKey)
      model.change({ scale: clamp(model.state.scale / Math.sqrt(factor), ...SCALE_RANGE), fits: false });
  }

  private watchRows(): void {
    const { model, timechart } = this;
    const canvas = part("canvas");
    let clicked: Place | null = null;
    onDrag(
      canvas,
      (down) =>
        down.shiftKey || down.button === 2 ? this.beginRange(down.offsetX, false) : this.beginPan(down),
      (x, y) => {
        const hit = hitAt(timechart.scene, x, y);
        timechart.anchorY = y;
        clicked = hit && placeOf(hit);
        if (clicked && entryAt(timechart.scene, y)?.shift) model.goTo(clicked);
        else if (clicked) model.choose(clicked);
      },
    );
    canvas.addEventListener("dblclick", () => {
      if (clicked) model.zoomTo(clicked);
    });
    canvas.addEventListener("pointermove", ({ offsetX, offsetY, clientX, clientY, buttons }) => {
      this.resting = buttons ? null : { offsetX, offsetY, clientX, clientY };
      this.pointer = offsetX / timechart.scene.width;
      timechart.anchorY = offsetY;
      canvas.style.cursor = buttons ? "grabbing" : hitAt(timechart.scene, offsetX, offsetY) ? "pointer" : "";
      showTip(timechart.scene, this.resting);
    });
    canvas.addEventListener("pointerleave", () => {
      showTip(timechart.scene, (this.resting = null));
      timechart.anchorY = null;
      this.pointer = 0.5;
    });
    timechart.onDrawn = () => showTip(timechart.scene, this.resting);
  }

  private beginPan(down: PointerEvent): Mover {
    let [lastX, lastY] = [down.offsetX, down.offsetY];
    return (x, y) => {
      this.timechart.continueGesture();
      this.model.pan(timeAt(this.timechart.scene, lastX - x) - this.model.state.view.start);
      this.model.change({ scroll: this.model.state.scroll + lastY - y });
      [lastX, lastY] = [x, y];
    };
  }

  /** On the ruler, a range that is there can be moved, or taken by an end. */
  private beginRange(fromX: number, grips: boolean): Mover {
    const { model, timechart } = this;
    const old = grips ? model.state.range : null;
    const from = timeAt(timechart.scene, fromX);
    const isAt = (time: number): boolean => Math.abs(xOf(timechart.scene, time) - fromX) <= GRIP;
    const fixed = old && isAt(old.start) ? old.end : old && isAt(old.end) ? old.start : from;
    return (x) => {
      const time = timeAt(timechart.scene, x);
      const moves = old && fixed === from && from > old.start && from < old.end;
      const ends = moves
        ? [old.start + time - from, old.end + time - from]
        : [Math.min(fixed, time), Math.max(fixed, time)];
      const [start, end] = ends.map((each) => clamp(Math.round(each), 0, model.chart.length));
      timechart.continueGesture();
      model.change({ range: start < end ? { start, end } : null });
    };
  }

  private overviewTime(x: number): number {
    return (x / this.timechart.scene.width) * this.model.chart.length;
  }

  /** The view's frame is moved; anywhere else, a new one is drawn. */
  private beginOverviewDrag(fromX: number): Mover {
    const { start, end } = this.model.state.view;
    const from = this.overviewTime(fromX);
    const grip = this.overviewTime(GRIP / 2);
    const moves = from > start - grip && from < end + grip && end - start < this.model.chart.length;
    return (x) => {
      const time = this.overviewTime(x);
      const view: Stretch = moves
        ? { start: start + time - from, end: end + time - from }
        : { start: Math.min(from, time), end: Math.max(from, time) };
      this.timechart.continueGesture();
      this.model.change({ view });
    };
  }
}
