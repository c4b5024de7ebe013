// The events that a file holds (src/chart/page_events.c).
import { CALL_TRACK_TYPES, type Chart, type Stretch } from "./chart";
import { type Piece, SegmentState, Varints, isWait, longestOf, piecesIn } from "./pieces";
import { startOf } from "./track-types";

const NS_PER_S = 1_000_000_000n;
const OWN_SWITCH = ": context_switch: out=";

function seconds(time: bigint): string {
  return `${time / NS_PER_S}.${String(time % NS_PER_S).padStart(9, "0")}`;
}

export interface Cut {
  main: Stretch;
  /** Of a complete cut: the ends of the calls that reach beyond it. */
  moments?: Set<number>;
}

/** By the rules of src/report/complete_cut.c. */
export function completeCut(chart: Chart, piecesOf: (track: number) => Piece[], stretch: Stretch): Cut {
  const main = { ...stretch };
  const moments = new Set<number>();
  for (const track of chart.tracks) {
    const isOfCalls = CALL_TRACK_TYPES.includes(track.type);
    if (!isOfCalls && track.type !== "states") continue;
    const pieces = piecesIn(piecesOf(track.number), stretch);
    for (const piece of [pieces.at(0), pieces.at(-1)]) {
      const segment = piece && longestOf(piece);
      if (!segment) continue;
      if (isOfCalls) moments.add(startOf(track, piece)).add(piece.end);
      else if (isWait(piece.state) || piece.state === SegmentState.Blocked)
        Object.assign(main, {
          start: Math.min(main.start, segment.start),
          end: Math.max(main.end, segment.end),
        });
    }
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
    if (isShown) lines.push(decoder.decode(head) + seconds(origin + BigInt(time)) + decoder.decode(tail));
  }
  return lines.join("");
}
