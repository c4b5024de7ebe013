// Asks the program (src/chart/page_api.c).
import { type Answer, type Chart, type Place, type Stretch, parseChart } from "./chart";
import { part } from "./dom";
import type { FoldedRow } from "./flame-tree";
import { tracePlace } from "./pair";
import { type Piece, Varints, readPieces } from "./pieces";
import type { Position, Question, Source, Spikes, TrackTotals } from "./source";

const TRACKS_PER_CALL = 500;
const RETRY_MS = 700;
/** The last line of a listing that has failed under way (src/cli/serving.c). */
const FAILED_LISTING = /^# whylate: (the trace .*)\n$/m;

type Arguments = Record<string, number | number[]>;

function address(path: string, given: Arguments): string {
  return `${path}?${Object.entries({ ...given, trace: tracePlace() ?? 0 })
    .map(([name, value]) => `${name}=${String(value)}`)
    .join("&")}`;
}

function wholeNumbers(stretch: Stretch): Arguments {
  return { start: Math.floor(stretch.start), end: Math.ceil(stretch.end) };
}

/** Null if the link is down. */
async function tryCall<Body>(
  path: string,
  given: Arguments,
  read: (response: Response) => Promise<Body>,
): Promise<Body | null> {
  const response = await fetch(address(path, given)).catch(() => null);
  if (response && !response.ok) throw new Error(await response.text());
  const body = response && (await read(response).catch(() => null));
  part("link").hidden = body !== null;
  return body;
}

/** It waits for the link to return, so that the page then goes on where it was. */
async function call(path: string, given: Arguments): Promise<Uint8Array> {
  for (;;) {
    const body = await tryCall(path, given, (response) => response.arrayBuffer());
    if (body) return new Uint8Array(body);
    await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
  }
}

async function callForNumbers(path: string, given: Arguments): Promise<Varints> {
  return new Varints(await call(path, given));
}

async function callForText(path: string, given: Arguments): Promise<string> {
  return new TextDecoder().decode(await call(path, given));
}

async function callForJson<Type>(path: string, given: Arguments): Promise<Type> {
  return JSON.parse(await callForText(path, given)) as Type;
}

function checkListing(end: string): void {
  const failure = FAILED_LISTING.exec(end);
  if (failure) throw new Error(`The events cannot be listed: ${failure[1]}.`);
}

export class ServerSource implements Source {
  private constructor(readonly chart: Chart) {}

  static async open(): Promise<ServerSource> {
    return new ServerSource(parseChart(await callForText("chart", {})));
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

  async spikes(wanted: Spikes, { start, track }: Position, backward: boolean): Promise<Place[]> {
    const given: Arguments = { waits: 1, handlers: 1, start, track, backward: Number(backward) };
    if ("rounds" in wanted)
      Object.assign(given, { rounds: 1 }, wanted.rounds !== null && { row: wanted.rounds });
    const input = await callForNumbers("spikes", "rounds" in wanted ? given : { ...given, ...wanted });
    const spikes: Place[] = [];
    while (!input.done) {
      const spike = { track: input.next(), start: input.next() };
      spikes.push({ ...spike, end: spike.start + input.next() });
    }
    return spikes;
  }

  answer({ round, ...question }: Question): Promise<Answer | null> {
    if (round === undefined) return callForJson("answer", question);
    return callForJson("round", { track: round, start: question.start ?? 0, end: question.at + 1 });
  }

  async events(stretch: Stretch, limit: number): Promise<string> {
    const text = await callForText("events", { ...wholeNumbers(stretch), limit });
    checkListing(text);
    return text;
  }

  /** It is not tried again, as a download that starts minutes later would be a surprise. */
  async cut(stretch: Stretch): Promise<Blob> {
    const given = { ...wholeNumbers(stretch), limit: Number.MAX_SAFE_INTEGER, complete: 1 };
    const body = await tryCall("events", given, (response) => response.blob());
    if (!body) throw new Error("The range was not saved, because whylate view is not responding.");
    checkListing(await body.slice(-1000).text());
    return body;
  }

  stack(number: number): Promise<string> {
    return callForJson("stack", { number });
  }

  flame(stretch: Stretch, thread: number): Promise<FoldedRow[]> {
    return callForJson("flame", { ...wholeNumbers(stretch), thread });
  }
}
