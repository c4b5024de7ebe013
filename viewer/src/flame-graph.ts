// Draws a tree from the top down. Frames that are too thin to see are left out with all below them.

import { element } from "./dom";
import { type FlameNode, mainState, pathTo } from "./flame-tree";

export const ROW_HEIGHT = 19;
const THINNEST_PIXELS = 1;

export interface FlameView {
  /** It fills the width, under its callers. */
  focus: FlameNode;
  matches: (name: string) => boolean;
  onChoose: (node: FlameNode) => void;
  onPoint: (node: FlameNode) => void;
}

export function drawFlame(host: HTMLElement, view: FlameView): void {
  const frames = document.createDocumentFragment();
  const thinnest = THINNEST_PIXELS / Math.max(host.clientWidth, 1);
  let rows = 0;

  function addFrame(node: FlameNode, depth: number, left: number, width: number): HTMLElement {
    const frame = element("button", `frame ${mainState(node)}`, node.name);
    frame.classList.toggle("found", node.parent !== null && view.matches(node.name));
    Object.assign(frame.style, {
      top: `${depth * ROW_HEIGHT}px`,
      left: `${left * 100}%`,
      width: `${width * 100}%`,
    });
    frame.addEventListener("click", () => view.onChoose(node));
    for (const event of ["pointerenter", "focus"]) frame.addEventListener(event, () => view.onPoint(node));
    rows = Math.max(rows, depth + 1);
    return frames.appendChild(frame);
  }

  function addBranch(node: FlameNode, depth: number, left: number): void {
    addFrame(node, depth, left, node.total / view.focus.total);
    for (const child of [...node.children.values()].sort((a, b) => b.total - a.total)) {
      const width = child.total / view.focus.total;
      if (width < thinnest) break;
      addBranch(child, depth + 1, left);
      left += width;
    }
  }

  const callers = pathTo(view.focus).slice(0, -1);
  callers.forEach((node, depth) => addFrame(node, depth, 0, 1).classList.add("caller"));
  if (view.focus.total) addBranch(view.focus, callers.length, 0);
  host.style.height = `${rows * ROW_HEIGHT}px`;
  host.replaceChildren(frames);
}
