// Folded stacks, merged into a tree whose root stands for all of them.

export const STATES = ["running", "runnable", "blocked", "stopped", "sleeping"] as const;
export type FlameState = (typeof STATES)[number];

/** Nanoseconds, the state, and the frames from the outermost with semicolons between. */
export type FoldedRow = [number, FlameState, string];

export interface FlameNode {
  name: string;
  total: number;
  byState: Map<FlameState, number>;
  parent: FlameNode | null;
  children: Map<string, FlameNode>;
}

function newNode(name: string, parent: FlameNode | null): FlameNode {
  return { name, total: 0, byState: new Map(), parent, children: new Map() };
}

function addTime(node: FlameNode, state: FlameState, time: number): void {
  node.total += time;
  node.byState.set(state, (node.byState.get(state) ?? 0) + time);
}

export function buildTree(rows: FoldedRow[]): FlameNode {
  const root = newNode("all", null);
  for (const [time, state, frames] of rows) {
    let node = root;
    addTime(node, state, time);
    for (const name of frames.split(";")) {
      const child = node.children.get(name) ?? newNode(name, node);
      node.children.set(name, child);
      node = child;
      addTime(node, state, time);
    }
  }
  return root;
}

/** From the root down to the node itself. */
export function pathTo(node: FlameNode): FlameNode[] {
  return node.parent ? [...pathTo(node.parent), node] : [node];
}

export function mainState(node: FlameNode): FlameState {
  return [...node.byState].reduce((most, next) => (next[1] > most[1] ? next : most), ["running", 0])[0];
}

/** The time under the frames that match. A recursive function counts once. */
export function timeMatching(node: FlameNode, matches: (name: string) => boolean): number {
  if (node.parent && matches(node.name)) return node.total;
  return [...node.children.values()].reduce((sum, child) => sum + timeMatching(child, matches), 0);
}
