// The flame graph of the selected range.
import { element, fill, part } from "./dom";
import { ROW_HEIGHT, drawFlame } from "./flame-graph";
import { type FlameNode, type FoldedRow, buildTree } from "./flame-tree";
import { duration, share } from "./units";

function largestChild(node: FlameNode): FlameNode | undefined {
  return [...node.children.values()].sort((a, b) => b.total - a.total).at(0);
}

/** Most threads mostly sleep, so sleeps are shown only for one thread. */
export function showFlame(rows: FoldedRow[], isOfOneThread: boolean): void {
  const root = buildTree(rows.filter(([, state]) => isOfOneThread || state !== "sleeping"));
  const [pointed, graph] = [element("p", "hint"), element("div", "graph")];
  const onPoint = (node: FlameNode): void =>
    fill(pointed, `${node.name}: ${duration(node.total)}, ${share(node.total, root.total)} of all`);
  const draw = (focus: FlameNode): void =>
    drawFlame(graph, { focus, matches: () => false, onChoose: draw, onPoint });
  const scope = isOfOneThread ? "" : "Sleeps are left out. ";
  fill(
    pointed,
    root.total
      ? `${duration(root.total)} in all. ${scope}Click a frame to zoom in.`
      : "There is no time to show.",
  );
  fill(part("range-flame"), pointed, graph);
  draw(root);
  // The outermost frames are the same in every stack, so it opens at the innermost of the largest.
  let depth = 0;
  for (let node = largestChild(root); node; node = largestChild(node)) depth++;
  const box = part("range-flame").parentElement;
  if (box) box.scrollTop = (depth + 3) * ROW_HEIGHT - box.clientHeight;
}
