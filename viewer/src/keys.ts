// The keys, and the list of them that ? shows.
import { byId, element, fill, part, run } from "./dom";
import type { Gestures } from "./gestures";
import type { Model } from "./model";
import { stepToSpike } from "./spikes";
import { wholeView } from "./state";
import type { Timechart } from "./timechart";

type Binding = [keys: string[], meaning: string, action: () => void];

const ZOOM_PER_PRESS = 1.3;
const PAN_PER_PRESS = 0.12;
const SCROLL_PER_PRESS = 60;

const POINTER_USES = [
  ["wheel", "zoom; with Shift, scroll; with Alt, also the rows' height"],
  ["drag", "pan and scroll"],
  ["Shift+drag", "select a range; so does a right-drag, or a drag on the ruler"],
  ["click", "identify anything, and explain a round, a wait, a sleep or a call; a double click zooms to it"],
];

function bindings(model: Model, timechart: Timechart, gestures: Gestures): Binding[] {
  const length = (): number => model.state.view.end - model.state.view.start;
  const moving = (move: () => void) => (): void => {
    timechart.continueGesture();
    move();
  };
  const zoom = (factor: number): (() => void) =>
    moving(() => model.zoom(factor, model.state.view.start + gestures.pointer * length()));
  const pan = (share: number): (() => void) => moving(() => model.pan(share * length()));
  const scroll = (pixels: number) => (): void => model.change({ scroll: model.state.scroll + pixels });
  const spike = (backward: boolean) => (): void => {
    timechart.anchorY = null;
    run(stepToSpike(model, backward));
  };
  const selectView = (): void => {
    const { start, end } = model.state.view;
    model.jump({
      range: { start: Math.max(Math.round(start), 0), end: Math.min(Math.round(end), model.chart.length) },
    });
  };
  return [
    [["w", "PageUp"], "zoom in", zoom(1 / ZOOM_PER_PRESS)],
    [["s", "PageDown"], "zoom out", zoom(ZOOM_PER_PRESS)],
    [["a", "ArrowLeft"], "pan left", pan(-PAN_PER_PRESS)],
    [["d", "ArrowRight"], "pan right", pan(PAN_PER_PRESS)],
    [["ArrowUp"], "scroll up", scroll(-SCROLL_PER_PRESS)],
    [["ArrowDown"], "scroll down", scroll(SCROLL_PER_PRESS)],
    [
      ["f"],
      "zoom to the range, or to the selection",
      () => model.zoomTo(model.state.range ?? model.answer ?? model.state.chosen ?? model.state.view),
    ],
    [["0", "Home"], "show the whole trace", () => model.jump({ view: wholeView(model.chart) })],
    [["n"], "the next late round, or wait or handler over its limit", spike(false)],
    [["p"], "the previous one", spike(true)],
    [["r"], "select the view as a range", selectView],
    [
      ["u"],
      "a usual round beside the selected one, on or off",
      () => model.jump({ besideUsual: !model.state.besideUsual, scroll: 0 }),
    ],
    [
      ["e"],
      "all arrows of wakes and binder calls, on or off",
      () => model.jump({ arrows: !model.state.arrows }),
    ],
    [["/"], "search the rows", () => part("search").focus()],
    [
      ["Escape"],
      "clear the range, then the selection, then the zoom",
      () => {
        const { range, chosen } = model.state;
        model.jump(range ? { range: null } : chosen ? { chosen: null } : { view: wholeView(model.chart) });
      },
    ],
    [["?"], "this list", () => byId("help", HTMLDialogElement).showModal()],
  ];
}

/** Gives what presses a key, for buttons that do the same. */
export function watchKeys(model: Model, timechart: Timechart, gestures: Gestures): (key: string) => boolean {
  const all = bindings(model, timechart, gestures);
  const press = (key: string): boolean => {
    const binding = all.find(([keys]) => keys.includes(key) || keys.includes(key.toLowerCase()));
    binding?.[2]();
    return binding !== undefined;
  };
  const line = (keys: string[], meaning: string): HTMLElement => {
    const caps = keys.map((key) => element("kbd", "", key.replace("Arrow", "")));
    return element("tr", "", element("td", "", ...caps), element("td", "", meaning));
  };
  fill(
    part("keys"),
    ...POINTER_USES.map(([use, meaning]) => line([use], meaning)),
    ...all.map(([keys, meaning]) => line(keys, meaning)),
  );
  addEventListener("keydown", (event) => {
    const { target } = event;
    const isModified = event.ctrlKey || event.metaKey || event.altKey;
    const menu = byId("rows-menu", HTMLDetailsElement);
    if (event.key === "Escape" && menu.open) {
      menu.open = false;
    } else if (
      (target instanceof HTMLInputElement && target.type !== "checkbox") ||
      target instanceof HTMLSelectElement
    ) {
      if (event.key === "Escape" || event.key === "Enter") target.blur();
    } else if (!isModified && !byId("help", HTMLDialogElement).open && press(event.key)) {
      event.preventDefault();
    }
  });
  return press;
}
