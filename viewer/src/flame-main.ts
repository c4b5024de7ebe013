// The page of whylate flame: a click zooms, Escape zooms out, and states can be left out.

import { byId, element, fill, part } from "./dom";
import { drawFlame } from "./flame-graph";
import { STATES, buildTree, pathTo, timeMatching } from "./flame-tree";
import type { FlameNode, FlameState, FoldedRow } from "./flame-tree";
import { duration, share } from "./units";

const HINT = "Callers are above. Click a frame to zoom in, and press Escape to zoom out.";

const { title, rows } = JSON.parse(part("data").textContent) as { title: string; rows: FoldedRow[] };
const search = byId("search", HTMLInputElement);
const shown = new Set<FlameState>(STATES);
let root = buildTree(rows);
let focus = root;

function matches(name: string): boolean {
  return search.value !== "" && name.toLowerCase().includes(search.value.toLowerCase());
}

function describe(node: FlameNode): void {
  const states = [...node.byState].map(([state, time]) => `${duration(time)} ${state}`).join(", ");
  fill(
    part("pointed"),
    `${node.name}: ${duration(node.total)}, ${share(node.total, root.total)} of all (${states})`,
  );
}

function draw(node: FlameNode): void {
  focus = node;
  drawFlame(part("graph"), { focus, matches, onChoose: draw, onPoint: describe });
  const found = timeMatching(root, matches);
  fill(
    part("found"),
    search.value && (found ? `${duration(found)}, ${share(found, root.total)} of all` : "no match"),
  );
  fill(part("pointed"), root.total ? HINT : "There is no time to show.");
}

/** The zoom stays as far in as the remaining stacks go. */
function showState(state: FlameState, isShown: boolean): void {
  const path = pathTo(focus).slice(1);
  if (isShown) shown.add(state);
  else shown.delete(state);
  root = buildTree(rows.filter((row) => shown.has(row[1])));
  let node = root;
  for (const { name } of path) {
    const child = node.children.get(name);
    if (!child) break;
    node = child;
  }
  draw(node);
}

function stateSwitch(state: FlameState, time: number): HTMLElement {
  const box = Object.assign(element("input"), { type: "checkbox", checked: true, name: state });
  box.addEventListener("change", () => showState(state, box.checked));
  return element("label", state, box, ` ${state} ${duration(time)}`);
}

document.title = `${title} - whylate flame`;
fill(part("title"), title);
fill(
  part("states"),
  ...STATES.map((state) => root.byState.has(state) && stateSwitch(state, root.byState.get(state) ?? 0)),
);
search.addEventListener("input", () => draw(focus));
addEventListener("resize", () => draw(focus));
addEventListener("keydown", (event) => {
  if (event.key === "Escape") draw(root);
});
draw(root);
