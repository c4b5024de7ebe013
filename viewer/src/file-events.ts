// The events that a file holds (src/chart/page_events.c).
import { CALL_TRACK_TYPES, type Chart, type Stretch, type TrackType } from "./chart";
import { type Piece, SegmentState, Varints, firstAfter, isWait, longestOf, piecesIn } from "./pieces";
import { HANDLER_TRACK_TYPES, startOf } from "./track-types";
import { seconds } from "./units";

const WIDENING: TrackType[] = ["states", "disk", "lock", "binder", ...HANDLER_TRACK_TYPES];
const WITH_TWO_ENDS: TrackType[] = [...CALL_TRACK_TYPES, "idle", "freq", "status", "wakelock"];
const OWN_SWITCH = ": context_switch: out=";

export interface Cut {
  main: Stretch;
  /** Of a complete cut: the ends of the calls that reach beyond it. */
  moments?: Set<number>;
}

/** By the rules of src/report/complete_cut.c. */
export function completeCut(chart: Chart, piecesOf: (track: number) => Piece[], stretch: Stretch): Cut {
  const main = { ...stretch };
  const moments = new Set<number>();
  for (const { type, number } of chart.tracks) {
    const pieces = WIDENING.includes(type) ? piecesOf(number) : [];
    for (
      let at = firstAfter(pieces, stretch.start);
      at < pieces.length && pieces[at].start < stretch.end;
      at++
    ) {
      const { state } = pieces[at];
      // A request's time in the queue and its time in service are two pieces.
      const first =
        type === "disk" && at && isWait(pieces[at - 1].state) && pieces[at - 1].end === pieces[at].start
          ? at - 1
          : at;
      const last =
        type === "disk" && isWait(state) && pieces.at(at + 1)?.start === pieces[at].end ? at + 1 : at;
      if (type === "states" && !isWait(state) && state !== SegmentState.Blocked) continue;
      main.start = Math.min(main.start, (longestOf(pieces[first]) ?? main).start);
      main.end = Math.max(main.end, (longestOf(pieces[last]) ?? main).end);
    }
  }
  for (const track of chart.tracks) {
    const pieces = WITH_TWO_ENDS.includes(track.type)
      ? piecesIn(piecesOf(track.number), { start: main.start - 1, end: main.end + 1 })
      : [];
    for (const piece of pieces)
      if (!piece.summary && (piece.start < main.start || piece.end > main.end))
        moments.add(startOf(track, piece)).add(piece.end);
  }
  return { main, moments };
}

/** The header, and up to `limit` events of the cut, as `whylate events` prints them. */
export function eventsIn(bytes: Uint8Array, origin: bigint, { main, moments }: Cut, limit: number): string {
  const first = Math.min(main.start, ...(moments ?? []));
  const last = Math.max(main.end, ...(moments ?? []));
  const input = new Varints(bytes);
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const places: Uint8Array[] = [];
  const lines: string[] = [];
  const repeated = (): Uint8Array => {
    const code = input.next();
    return code % 2 ? (places[code >> 1] = input.section()) : places[code >> 1];
  };
  let isShown = true;
  for (let time = 0; !input.done && lines.length <= limit && time <= last;) {
    const step = input.next();
    if (!step) {
      const text = input.section();
      if (isShown) lines.push(decoder.decode(text));
      continue;
    }
    const [head, tail] = [repeated(), repeated()];
    time += step - 1;
    isShown = time >= main.start && time <= main.end;
    if (!isShown && moments && time >= first && time <= last) {
      const body = decoder.decode(tail.subarray(0, OWN_SWITCH.length));
      isShown = body === OWN_SWITCH || (moments.has(time) && !body.startsWith(": sched_"));
    }
    if (isShown) lines.push(decoder.decode(head) + seconds(origin, time) + decoder.decode(tail));
  }
  return lines.join("");
}
