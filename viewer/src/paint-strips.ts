// The two strips above the rows: the whole trace, and the ruler of the view.
import { byId, sharpContext } from "./dom";
import { drawRange } from "./paint-marks";
import { type Scene, xOf } from "./scene";
import { duration, roundDown, seconds } from "./units";

const OVERVIEW_HEIGHT = 48;
const RULER_HEIGHT = 24;
const TICK_ROOM = 260;
const WIDEST_TIME = 16;

function blankStrip({ palette, width }: Scene, id: string, height: number): CanvasRenderingContext2D {
  const context = sharpContext(byId(id, HTMLCanvasElement), width, height);
  context.fillStyle = palette.paper.css;
  context.fillRect(0, 0, width, height);
  return context;
}

export function paintOverview(scene: Scene): void {
  const { palette, width } = scene;
  const { chart, state } = scene.model;
  const context = blankStrip(scene, "overview", OVERVIEW_HEIGHT);
  const { step, loads, longest } = chart.overview;
  const x = (time: number): number => (time / Math.max(chart.length, 1)) * width;
  const worst = Math.max(...longest, 1);
  const limit = chart.subject === "waits" ? state.limits.waits : state.limits.handlers;
  const room = OVERVIEW_HEIGHT - 4;
  context.beginPath();
  context.moveTo(0, OVERVIEW_HEIGHT);
  loads.forEach((load, i) => {
    context.lineTo(x((i + 0.5) * step), OVERVIEW_HEIGHT - (room * load) / 1000);
  });
  context.lineTo(x(loads.length * step), OVERVIEW_HEIGHT);
  context.fillStyle = palette["level-fill"].css;
  context.fill();
  longest.forEach((length, i) => {
    const height = (room * length) / worst;
    context.fillStyle = (length >= limit ? palette.spike : palette.woken).css;
    if (height >= 1)
      context.fillRect(Math.min(Math.floor(x(i * step)), width - 1), OVERVIEW_HEIGHT - height, 1, height);
  });
  context.fillStyle = palette.spike.css;
  for (const { start, end } of chart.findings)
    context.fillRect(x(start), 5, Math.max(x(end) - x(start), 2), 3);
  context.fillStyle = palette.hatch.css;
  for (const { start, end } of chart.gaps) context.fillRect(x(start), 0, Math.max(x(end) - x(start), 1), 4);
  context.fillStyle = palette.power.css;
  for (const { start, end } of chart.detail ?? [])
    if (start > 0 || end < chart.length) context.fillRect(x(start), 0, Math.max(x(end) - x(start), 2), 4);
  const left = Math.max(x(state.view.start), 1);
  const right = Math.min(x(state.view.end), width - 1);
  const box = [left, 1, Math.max(right - left, 2), OVERVIEW_HEIGHT - 2] as const;
  context.fillStyle = `${palette.accent.css}1c`;
  context.fillRect(...box);
  context.strokeStyle = palette.accent.css;
  context.lineWidth = 1.5;
  context.strokeRect(...box);
}

export function paintRuler(scene: Scene): void {
  const { palette, width } = scene;
  const { chart, state } = scene.model;
  const context = blankStrip(scene, "ruler", RULER_HEIGHT);
  const step = roundDown(((state.view.end - state.view.start) * TICK_ROOM) / width);
  const decimals = Math.max(9 - Math.floor(Math.log10(step) + 1e-9), 0);
  const phase = Number(chart.origin % BigInt(step));
  context.fillStyle = palette.dim.css;
  context.textAlign = "left";
  const first = Math.floor((state.view.start + phase) / step) * step - phase;
  for (let time = first; time < state.view.end; time += step) {
    const x = Math.round(xOf(scene, time));
    const text = seconds(chart.origin, time, decimals);
    if (time < state.view.start || chart.origin + BigInt(time) < 0n) continue;
    context.fillRect(x, 4, 1, RULER_HEIGHT);
    const shown = text.length > WIDEST_TIME - 2 ? `…${text.slice(3 - WIDEST_TIME)}` : text;
    context.fillText(shown, x + 4, RULER_HEIGHT / 2);
  }
  drawRange(context, scene, RULER_HEIGHT);
  if (!state.range) return;
  const left = Math.max(xOf(scene, state.range.start), 0);
  const right = Math.min(xOf(scene, state.range.end), width);
  const text = duration(state.range.end - state.range.start);
  context.fillRect(left, 3, Math.max(right - left, 0), RULER_HEIGHT - 6);
  context.fillStyle = palette.accent.ink;
  context.textAlign = "center";
  if (context.measureText(text).width < right - left)
    context.fillText(text, (left + right) / 2, RULER_HEIGHT / 2);
}
