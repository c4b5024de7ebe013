// Stepping through the waits and handlers that are over their limits.
import type { Place } from "./chart";
import { fill, part } from "./dom";
import type { Model } from "./model";
import type { Position } from "./source";

const LAST_TRACK = 2 ** 32 - 1;

/** From the chosen one if that is in view, and else from the view's edge. */
function origin(model: Model, backward: boolean): Position {
  const { chosen, view } = model.state;
  if (chosen && chosen.end > view.start && chosen.start < view.end) return chosen;
  return backward
    ? { start: Math.ceil(view.end), track: 0 }
    : { start: Math.floor(view.start) - 1, track: LAST_TRACK };
}

async function step(model: Model, backward: boolean): Promise<void> {
  const passes = model.rowFilter();
  for (let after: Position | undefined = origin(model, backward); after;) {
    const spikes: Place[] = await model.source.spikes(model.state.limits, after, backward);
    const next = spikes.find(({ track }) => passes(model.rows.byTrack[track]));
    if (next) {
      fill(part("status"));
      model.goTo(next);
      return;
    }
    after = spikes.at(-1);
  }
  fill(part("status"), `Nothing ${backward ? "earlier" : "later"} is over its limit.`);
}

let latest = Promise.resolve();

/** Each waits for the one before, so that no quick press is lost. */
export function stepToSpike(model: Model, backward: boolean): Promise<void> {
  const next = (): Promise<void> => step(model, backward);
  return (latest = latest.then(next, next));
}
