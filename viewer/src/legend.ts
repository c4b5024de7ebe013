// What the colours of the rows at hand stand for.
import { CALL_TRACK_TYPES, ROUND_TRACK_TYPES, type TrackType } from "./chart";
import { element, fill, part } from "./dom";
import type { Layout } from "./layout";
import { STATUSES } from "./track-types";

/** A class of style.css, its meaning, and the tracks that can have it. */
type Key = [swatch: string, meaning: string, types: readonly TrackType[]];

const KEYS: Key[] = [
  ["running", "running", ["states"]],
  ["woken", "waiting, woken", ["states"]],
  ["preempted", "waiting, preempted", ["states"]],
  ["blocked", "blocked", ["states", "lock"]],
  ["sleeping", "sleeping", ["states"]],
  ["round", "round", ROUND_TRACK_TYPES],
  ["late", "late", ROUND_TRACK_TYPES],
  ["series", "by thread or name", ["cpu", "disk", "callback", ...CALL_TRACK_TYPES]],
  ["woken", "queued", ["disk", "raised", "queued"]],
  ["irq", "interrupt", ["cpuIrq", "irq", "nmi", "interrupted"]],
  ["softirq", "softirq", ["cpuSoftirq", "softirq", "tasklet"]],
  ["timer", "timer", ["timer"]],
  ["work", "work item", ["work"]],
  ["service", "in progress", ["binder", "async", "wakelock", "spi"]],
  ["level", "level", ["queue", "freq", "counter"]],
  ["depth", "idle, to deeper", ["idle", "expected", "predicted"]],
  ["power", "in that state", ["residency"]],
  ...STATUSES.map((status): Key => [status, status, ["status"]]),
  ["depth", "usage, to higher", ["usage"]],
  ["late", "error", ["usage", "status"]],
  ["instant", "event", ["instants", "samples"]],
];

let shown = "";

export function showLegend(layout: Layout): void {
  const types = new Set<TrackType>();
  for (const { row } of [...layout.pinned, ...layout.entries])
    for (const { type } of row?.tracks ?? []) types.add(type);
  const keys = KEYS.filter((key) => key[2].some((type) => types.has(type)));
  if (shown === String(keys) && shown) return;
  shown = String(keys);
  fill(
    part("legend"),
    ...[...keys, ["hatch", "lost or unknown"]].map(([swatch, meaning]) =>
      element("span", "", element("i", swatch), meaning),
    ),
  );
}
