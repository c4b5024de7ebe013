// The events that a file holds (src/chart/page_events.c).
import type { Stretch } from "./chart";
import { Varints } from "./pieces";

const NS_PER_S = 1_000_000_000n;

function seconds(time: bigint): string {
  return `${time / NS_PER_S}.${String(time % NS_PER_S).padStart(9, "0")}`;
}

/** The header, and up to `limit` events of the stretch, as `whylate events` prints them. */
export function eventsIn(bytes: Uint8Array, origin: bigint, stretch: Stretch, limit: number): string {
  const input = new Varints(bytes);
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const places: Uint8Array[] = [];
  const lines: string[] = [];
  const repeated = (): Uint8Array => {
    const code = input.next();
    return code % 2 ? (places[code >> 1] = input.section()) : places[code >> 1];
  };
  let isShown = true;
  for (let time = 0; !input.done && lines.length <= limit && time <= stretch.end;) {
    const step = input.next();
    if (!step) {
      const text = input.section();
      if (isShown) lines.push(decoder.decode(text));
      continue;
    }
    const [head, tail] = [repeated(), repeated()];
    time += step - 1;
    isShown = time >= stretch.start && time <= stretch.end;
    if (isShown) lines.push(decoder.decode(head) + seconds(origin + BigInt(time)) + decoder.decode(tail));
  }
  return lines.join("");
}
