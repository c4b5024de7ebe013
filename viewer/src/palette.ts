// The colours of style.css, for a canvas.

const NAMES = [
  "paper",
  "heading",
  "rule",
  "ink",
  "dim",
  "accent",
  "hatch",
  "spike",
  "running",
  "woken",
  "preempted",
  "sleeping",
  "blocked",
  "irq",
  "softirq",
  "timer",
  "work",
  "power",
  "level",
  "level-fill",
  "instant",
  "round",
  "active",
  "resuming",
  "suspending",
  "suspended",
  "service",
] as const;
const SERIES_COUNT = 10;
const DEPTH_COUNT = 4;

export interface Colour {
  css: string;
  /** As ImageData has it. */
  pixel: number;
  /** For text on it. */
  ink: string;
}

type NamedColours = Record<(typeof NAMES)[number], Colour>;

export type Palette = NamedColours & {
  /** For threads and functions. It has nothing like the colours of waits and handlers. */
  series: Colour[];
  depths: Colour[];
};

function colourOf(name: string): Colour {
  const css = getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
  const [red, green, blue] = [1, 3, 5].map((at) => parseInt(css.slice(at, at + 2), 16));
  const pixel = new Uint32Array(Uint8Array.of(red, green, blue, 255).buffer)[0];
  return { css, pixel, ink: red * 0.3 + green * 0.59 + blue * 0.11 > 140 ? "#14181f" : "#ffffff" };
}

export function readPalette(): Palette {
  const numbered = (name: string, length: number): Colour[] =>
    Array.from({ length }, (_, place) => colourOf(`${name}-${place}`));
  const named = Object.fromEntries(NAMES.map((name) => [name, colourOf(name)])) as NamedColours;
  return { ...named, series: numbered("series", SERIES_COUNT), depths: numbered("depth", DEPTH_COUNT) };
}
