// Asks the program (src/chart/page_api.c).
import { type Answer, type Chart, type Place, type Stretch, parseChart } from "./chart";
import { type Piece, Varints, readPieces } from "./pieces";
import type { TrackTotals, Limits, Position, Question, Source } from "./source";

const TRACKS_PER_CALL = 500;

type Arguments = Record<string, number | number[]>;

function address(path: string, given: Arguments): string {
  return `${path}?${Object.entries(given)
    .map(([name, value]) => `${name}=${String(value)}`)
    .join("&")}`;
}

function wholeNumbers(stretch: Stretch): Arguments {
  return { start: Math.floor(stretch.start), end: Math.ceil(stretch.end) };
}

async function call(path: string, given: Arguments): Promise<Response> {
  const response = await fetch(address(path, given)).catch(() => {
    throw new Error("whylate view no longer answers. Start it again, and open the address that it prints.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

async function callForNumbers(path: string, given: Arguments): Promise<Varints> {
  return new Varints(new Uint8Array(await (await call(path, given)).arrayBuffer()));
}

export class ServerSource implements Source {
  private constructor(readonly chart: Chart) {}

  static async open(): Promise<ServerSource> {
    return new ServerSource(parseChart(await (await call("chart", {})).text()));
  }

  async pieces(tracks: number[], stretch: Stretch, step: number): Promise<Piece[][]> {
    const given = { ...wholeNumbers(stretch), step: Math.floor(step) };
    const all: Piece[][] = [];
    while (all.length < tracks.length) {
      const some = tracks.slice(all.length, all.length + TRACKS_PER_CALL);
      const input = await callForNumbers("pieces", { ...given, tracks: some });
      all.push(...some.map(() => readPieces(input.section())));
    }
    return all;
  }

  async activity(stretch: Stretch): Promise<Uint8Array> {
    return (await callForNumbers("activity", wholeNumbers(stretch))).bytes;
  }

  async totals(stretch: Stretch): Promise<(TrackTotals | null)[]> {
    const input = await callForNumbers("totals", wholeNumbers(stretch));
    return this.chart.tracks.map(() => {
      const count = input.next();
      return count ? { count, tones: input.tones(), exact: true } : null;
    });
  }

  async spikes(limits: Limits, { start, track }: Position, backward: boolean): Promise<Place[]> {
    const input = await callForNumbers("spikes", { ...limits, start, track, backward: Number(backward) });
    const spikes: Place[] = [];
    while (!input.done) {
      const spike = { track: input.next(), start: input.next() };
      spikes.push({ ...spike, end: spike.start + input.next() });
    }
    return spikes;
  }

  async answer(question: Question): Promise<Answer | null> {
    return (await (await call("answer", { ...question })).json()) as Answer | null;
  }

  async events(stretch: Stretch, limit: number): Promise<string> {
    return (await call("events", { ...wholeNumbers(stretch), limit })).text();
  }

  eventsAddress(stretch: Stretch): Promise<string> {
    return Promise.resolve(address("events", { ...wholeNumbers(stretch), limit: Number.MAX_SAFE_INTEGER }));
  }
}
