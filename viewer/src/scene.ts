import type { Entry, Layout } from "./layout";
import type { Model } from "./model";
import type { Palette } from "./palette";
import type { Piece } from "./pieces";

/** What one frame shows. Lengths are CSS pixels. */
export interface Scene {
  model: Model;
  palette: Palette;
  layout: Layout;
  /** As onScreen() gives them. */
  entries: Entry[];
  width: number;
  height: number;
  /** For an entry with that shift. Undefined until they have come. */
  piecesOf: (track: number, shift?: number) => Piece[] | undefined;
}

export function xOf(scene: Scene, time: number): number {
  const { start, end } = scene.model.state.view;
  return Math.max(-20, Math.min(((time - start) / (end - start)) * scene.width, scene.width + 20));
}

export function timeAt(scene: Pick<Scene, "model" | "width">, x: number): number {
  const { start, end } = scene.model.state.view;
  return start + (x / scene.width) * (end - start);
}
