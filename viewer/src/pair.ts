// Two traces, one above the other. Each is this page in a frame, and they keep one scale.
import { element, fill } from "./dom";
import type { Model } from "./model";

interface Scale {
  length: number;
  /** It has just opened, and the longer of the two first views is to hold. */
  isFirst: boolean;
}

/** Of the trace that this frame shows; null outside a pair's frames. */
export function tracePlace(): number | null {
  const place = new URLSearchParams(location.search).get("trace");
  return place === null ? null : Number(place === "1");
}

/** Gives whether the page is of a pair, and so has nothing more to do. */
export function showPair(): boolean {
  const traces = [...document.querySelectorAll(".trace")];
  if (traces.length < 2 || tracePlace() !== null) return false;
  const frames = traces.map((_, place) =>
    Object.assign(element("iframe"), {
      src: `?trace=${place}`,
      title: place ? "Second trace" : "First trace",
    }),
  );
  document.body.className = "pair";
  fill(document.body, ...frames);
  return true;
}

export function shareScale(model: Model): void {
  const place = tracePlace();
  if (place === null || parent === window) return;
  const length = (): number => model.state.view.end - model.state.view.start;
  const other = (): Window => parent.frames[1 - place];
  const tell = (isFirst: boolean): void =>
    other().postMessage({ length: length(), isFirst } satisfies Scale, "*");
  let known = length();
  let isFollowing = false;
  addEventListener("message", ({ data, source }: MessageEvent<Scale>) => {
    if (source !== other() || (data.isFirst && data.length > model.chart.length)) return;
    if (data.isFirst && data.length < length()) {
      tell(false);
      return;
    }
    const { start, end } = model.state.view;
    isFollowing = true;
    model.follow({ start: (start + end - data.length) / 2, end: (start + end + data.length) / 2 });
    isFollowing = false;
  });
  model.listen(() => {
    if (!isFollowing && Math.abs(length() / known - 1) > 1e-6) tell(false);
    known = length();
  });
  tell(true);
}
