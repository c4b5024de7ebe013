// Text goes into the page only as text nodes, so no name from a trace can become markup.
import { count, duration } from "./units";

type Child = Node | string | null | false | undefined;

export function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = "",
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  if (className) made.className = className;
  fill(made, ...children);
  return made;
}

export function fill(parent: Element, ...children: Child[]): void {
  parent.replaceChildren(...children.filter((child): child is Node | string => Boolean(child)));
}

export function byId<Type extends HTMLElement>(id: string, type: new () => Type): Type {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`The page lacks ${id}.`);
  return found;
}

export function part(id: string): HTMLElement {
  return byId(id, HTMLElement);
}

/** A duration whose exact figure shows on hover. */
export function durationCell(ns: number, prefix = ""): HTMLElement {
  const cell = element("td", "number", prefix + duration(ns));
  cell.title = `${count(ns)} ns`;
  return cell;
}

/** It acts on a click or on Enter, but not when its text is being selected. */
export function actsOnClick<Type extends HTMLElement>(target: Type, action: () => void): Type {
  target.tabIndex = 0;
  target.addEventListener("click", () => {
    const selection = getSelection();
    if (!selection?.toString() || !target.contains(selection.anchorNode)) action();
  });
  target.addEventListener("keydown", (event) => {
    if (event.key === "Enter") action();
  });
  return target;
}

/** Gives the canvas a pixel for each of the screen's, and a context that counts in CSS pixels. */
export function sharpContext(
  canvas: HTMLCanvasElement,
  width: number,
  height: number,
): CanvasRenderingContext2D {
  const [across, down] = [width, height].map((size) => Math.max(Math.round(size * devicePixelRatio), 1));
  if (canvas.width !== across || canvas.height !== down)
    Object.assign(canvas, { width: across, height: down });
  Object.assign(canvas.style, { width: `${width}px`, height: `${height}px` });
  const context = canvas.getContext("2d");
  if (!context) throw new Error("The browser cannot draw on a canvas.");
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  context.font = '11px system-ui, "Segoe UI", "DejaVu Sans", sans-serif';
  context.textBaseline = "middle";
  return context;
}

function showFailure(failure: unknown): void {
  fill(part("failure"), failure instanceof Error ? failure.message : String(failure));
}

const STATUS_MS = 6000;
let statusTimer: number | undefined;

/** A remark on what the user has just done, which goes away by itself. */
export function showStatus(text: string): void {
  clearTimeout(statusTimer);
  fill(part("status"), text);
  statusTimer = setTimeout(() => fill(part("status")), STATUS_MS);
}

/** For work that no one waits for. */
export function run(work: Promise<unknown>): void {
  work.catch(showFailure);
}
