// Pixels that are set directly: a row may have thousands of bars, too many for a canvas's own calls.
import type { Colour } from "./palette";

export class Raster {
  readonly image: ImageData;
  private readonly pixels: Uint32Array;

  constructor(
    readonly width: number,
    readonly height: number,
  ) {
    this.image = new ImageData(width, height);
    this.pixels = new Uint32Array(this.image.data.buffer);
  }

  fill(left: number, right: number, top: number, bottom: number, colour: Colour): void {
    const { pixels, width } = this;
    const from = Math.max(left, 0);
    const to = Math.min(right, width);
    const end = Math.min(bottom, this.height) * width;
    if (to - from > 8) {
      for (let line = Math.max(top, 0) * width; line < end; line += width)
        pixels.fill(colour.pixel, line + from, line + to);
      return;
    }
    for (let x = from; x < to; x++)
      for (let at = Math.max(top, 0) * width + x; at < end; at += width) pixels[at] = colour.pixel;
  }

  /** Stripes the columns that the mask has. */
  hatch(mask: Uint8Array, top: number, bottom: number, stripe: Colour, paper: Colour): void {
    const thickness = Math.max(Math.round(devicePixelRatio), 1);
    for (let x = mask.indexOf(1); x >= 0; x = mask.indexOf(1, x + 1)) {
      for (let y = Math.max(top, 0); y < Math.min(bottom, this.height); y++) {
        this.pixels[y * this.width + x] = ((x + y) % (6 * thickness) < thickness ? stripe : paper).pixel;
      }
    }
  }
}
