// Stepping through late rounds, or through the waits and handlers that are over their limits.
import type { Place } from "./chart";
import { showStatus } from "./dom";
import type { Model } from "./model";
import type { Position, Spikes } from "./source";
import { isRound } from "./state";

const LAST_TRACK = 2 ** 32 - 1;

function edge(time: number, backward: boolean): Position {
  return backward ? { start: Math.ceil(time), track: 0 } : { start: Math.floor(time) - 1, track: LAST_TRACK };
}

/** From the chosen one if that is in view, and else from the view's edge. */
function origin(model: Model, backward: boolean): Position {
  const { chosen, view } = model.state;
  if (chosen && chosen.end > view.start && chosen.start < view.end) return chosen;
  return edge(backward ? view.end : view.start, backward);
}

async function find(
  model: Model,
  wanted: Spikes,
  from: Position,
  backward: boolean,
): Promise<Place | undefined> {
  const passes = model.rowFilter();
  for (let after: Position | undefined = from; after;) {
    const spikes: Place[] = await model.source.spikes(wanted, after, backward);
    const next = spikes.find(({ track }) => passes(model.rows.byTrack[track]));
    if (next) return next;
    after = spikes.at(-1);
  }
  return undefined;
}

function wantedSpikes(model: Model): Spikes {
  const { chosen, limits, stepsRounds } = model.state;
  const isShown =
    chosen && isRound(model.chart, chosen) && model.rowFilter()(model.rows.byTrack[chosen.track]);
  return stepsRounds ? { rounds: isShown ? chosen.track : null } : limits;
}

async function step(model: Model, backward: boolean): Promise<void> {
  const wanted = wantedSpikes(model);
  const near = await find(model, wanted, origin(model, backward), backward);
  const next =
    near ?? (await find(model, wanted, edge(backward ? model.chart.length + 1 : 0, backward), backward));
  if (next) model.goTo(next);
  if (near) showStatus("");
  else if (next)
    showStatus(backward ? "Wrapped around to the last one." : "Wrapped around to the first one.");
  else
    showStatus(
      "rounds" in wanted ? "No round of these rows is late." : "Nothing in these rows is over its limit.",
    );
}

let latest = Promise.resolve();

/** Each waits for the one before, so that no quick press is lost. */
export function stepToSpike(model: Model, backward: boolean): Promise<void> {
  const next = (): Promise<void> => step(model, backward);
  return (latest = latest.then(next, next));
}
