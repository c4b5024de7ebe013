// The flame graph of the selected range.
import { element, fill, part } from "./dom";
import { drawFlame } from "./flame-graph";
import { type FlameNode, type FoldedRow, buildTree } from "./flame-tree";
import { duration, share } from "./units";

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
}
