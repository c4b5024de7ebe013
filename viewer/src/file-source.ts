// Reads the chunks that the page holds when it is a file (src/cli/view_file.c).
import { type Answer, type Chart, HANDLER_LOOKS, type Place, type Stretch, parseChart } from "./chart";
import { type Piece, Shade, Varints, firstAfter, isWait, readPieces, starOf, toneOf } from "./pieces";
import type { LaneTotals, Limits, Question, Source } from "./source";

type Answers = Record<string, Answer | null | undefined>;

function chunk(name: string): Response {
  const binary = atob(document.getElementById(`chunk-${name}`)?.textContent ?? "");
  const packed = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) packed[i] = binary.charCodeAt(i);
  return new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate")));
}

function isActive(piece: Piece): boolean {
  if (!piece.fold) return toneOf(piece.shade) !== Shade.Asleep;
  return piece.fold.star !== null || piece.fold.tones[Shade.Busy] + piece.fold.tones[Shade.Blocked] > 0;
}

export class FileSource implements Source {
  private readonly lanes: (Piece[] | undefined)[] = [];
  private readonly answers = new Map<string, Promise<Answers>>();
  private stampedEvents?: Promise<string[]>;

  private constructor(
    readonly chart: Chart,
    private readonly sections: Uint8Array[],
  ) {}

  static isHere(): boolean {
    return document.getElementById("chunk-chart") !== null;
  }

  static async open(): Promise<FileSource> {
    const chart = parseChart(await chunk("chart").text());
    const input = new Varints(new Uint8Array(await chunk("pieces").arrayBuffer()));
    return new FileSource(
      chart,
      chart.lanes.map(() => input.section()),
    );
  }

  private lane(number: number): Piece[] {
    return (this.lanes[number] ??= readPieces(this.sections[number]));
  }

  private within(number: number, stretch: Stretch): Piece[] {
    const pieces = this.lane(number);
    const last = firstAfter(pieces, stretch.end);
    return pieces.slice(
      firstAfter(pieces, stretch.start),
      pieces.at(last) && pieces[last].start < stretch.end ? last + 1 : last,
    );
  }

  pieces(lanes: number[]): Promise<Piece[][]> {
    return Promise.resolve(lanes.map((number) => this.lane(number)));
  }

  activity(stretch: Stretch): Promise<Uint8Array> {
    return Promise.resolve(
      Uint8Array.from(this.chart.lanes, ({ number }) => Number(this.within(number, stretch).some(isActive))),
    );
  }

  private laneTotals(number: number, stretch: Stretch): LaneTotals | null {
    const totals = { count: 0, tones: [0, 0, 0, 0, 0], exact: true };
    for (const piece of this.within(number, stretch)) {
      const length = Math.min(piece.end, stretch.end) - Math.max(piece.start, stretch.start);
      if (piece.fold) {
        const share = length / (piece.end - piece.start);
        piece.fold.tones.forEach((time, tone) => (totals.tones[tone] += Math.round(time * share)));
        totals.count += Math.ceil(piece.fold.count * share);
        totals.exact &&= share === 1;
      } else {
        totals.tones[toneOf(piece.shade)] += piece.shade === Shade.Instant ? 0 : length;
        totals.count += this.chart.lanes[number].look === "instants" ? piece.who : 1;
      }
    }
    return totals.count ? totals : null;
  }

  totals(stretch: Stretch): Promise<(LaneTotals | null)[]> {
    return Promise.resolve(this.chart.lanes.map(({ number }) => this.laneTotals(number, stretch)));
  }

  spikes(limits: Limits, after: { start: number; lane: number }, backward: boolean): Promise<Place[]> {
    const order = (a: typeof after, b: typeof after): number =>
      (a.start - b.start || a.lane - b.lane) * (backward ? -1 : 1);
    const spikes: Place[] = [];
    for (const { number: lane, look } of this.chart.lanes) {
      if (look !== "states" && !HANDLER_LOOKS.includes(look)) continue;
      for (const piece of this.lane(lane)) {
        const star = look !== "states" || isWait(piece.shade) ? starOf(piece) : null;
        const isOver = star && star.end - star.start >= (look === "states" ? limits.waits : limits.handlers);
        if (isOver && order(after, { start: star.start, lane }) < 0)
          spikes.push({ lane, start: star.start, end: star.end });
      }
    }
    return Promise.resolve(spikes.sort(order));
  }

  async answer({ thread, at, start }: Question): Promise<Answer | null | undefined> {
    const key = start === undefined ? `${thread} ${at}` : `${thread} ${at} ${start}`;
    for (const name of ["listed", "answers"]) {
      const answers = this.answers.get(name) ?? (chunk(name).json() as Promise<Answers>);
      this.answers.set(name, answers);
      if (key in (await answers)) return (await answers)[key];
    }
    return undefined;
  }

  async events(stretch: Stretch, limit: number): Promise<string> {
    const parts = await (this.stampedEvents ??= chunk("events")
      .text()
      .then((text) => text.split("\0")));
    const lines = [parts[0]];
    for (let i = 1, time = 0; i < parts.length && lines.length <= limit; i += 2) {
      time += Number(parts[i]);
      if (time >= stretch.start && time <= stretch.end) lines.push(parts[i + 1]);
    }
    return lines.join("");
  }

  async eventsAddress(stretch: Stretch): Promise<string> {
    return URL.createObjectURL(new Blob([await this.events(stretch, Infinity)], { type: "text/plain" }));
  }
}
