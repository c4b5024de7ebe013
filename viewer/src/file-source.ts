// Reads the chunks that the page holds when it is a file (src/chart/page_chunks.h).
import {
  type Answer,
  type Chart,
  type Place,
  type Stretch,
  type Track,
  ROUND_TRACK_TYPES,
  hasDetail,
  parseChart,
} from "./chart";
import { completeCut, eventsIn } from "./file-events";
import { foldRows } from "./file-flame";
import type { FoldedRow } from "./flame-tree";
import { tracePlace } from "./pair";
import { type Piece, SegmentState, Varints, piecesIn, readPieces, toneOf } from "./pieces";
import type { Position, Question, Source, Spikes, TrackTotals } from "./source";
import { lateRoundsOf, spikesOf } from "./track-types";

type Answers = Record<string, Answer | null | undefined>;

function chunk(name: string): Response {
  const binary = atob(document.querySelectorAll(`.chunk-${name}`)[tracePlace() ?? 0].textContent);
  const packed = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) packed[i] = binary.charCodeAt(i);
  return new Response(new Blob([packed]).stream().pipeThrough(new DecompressionStream("deflate")));
}

function isActive(piece: Piece): boolean {
  if (!piece.summary) return toneOf(piece.state) !== SegmentState.Asleep;
  return (
    piece.summary.longest !== null ||
    piece.summary.tones[SegmentState.Busy] + piece.summary.tones[SegmentState.Blocked] > 0
  );
}

export class FileSource implements Source {
  private readonly tracks: (Piece[] | undefined)[] = [];
  private readonly answers = new Map<string, Promise<Answers>>();
  private packedEvents?: Promise<ArrayBuffer>;
  private stacks?: Promise<string[]>;

  private constructor(
    readonly chart: Chart,
    private readonly sections: Uint8Array[],
  ) {}

  static isHere(): boolean {
    return document.querySelector(".chunk-chart") !== null;
  }

  static async open(): Promise<FileSource> {
    const chart = parseChart(await chunk("chart").text());
    const input = new Varints(new Uint8Array(await chunk("pieces").arrayBuffer()));
    const sections = chart.tracks.map(() => input.section());
    return new FileSource(chart, sections);
  }

  private track(number: number): Piece[] {
    return (this.tracks[number] ??= readPieces(this.sections[number]));
  }

  pieces(tracks: number[]): Promise<Piece[][]> {
    return Promise.resolve(tracks.map((number) => this.track(number)));
  }

  activity(stretch: Stretch): Promise<Uint8Array> {
    return Promise.resolve(
      Uint8Array.from(this.chart.tracks, ({ number }) =>
        Number(piecesIn(this.track(number), stretch).some(isActive)),
      ),
    );
  }

  private trackTotals(number: number, stretch: Stretch): TrackTotals | null {
    const totals = { count: 0, tones: [0, 0, 0, 0, 0], exact: true };
    for (const piece of piecesIn(this.track(number), stretch)) {
      const length = Math.min(piece.end, stretch.end) - Math.max(piece.start, stretch.start);
      if (piece.summary) {
        const share = length / (piece.end - piece.start);
        piece.summary.tones.forEach((time, tone) => (totals.tones[tone] += Math.round(time * share)));
        totals.count += Math.ceil(piece.summary.count * share);
        totals.exact &&= share === 1;
      } else {
        totals.tones[toneOf(piece.state)] += piece.state === SegmentState.Instant ? 0 : length;
        totals.count += this.chart.tracks[number].type === "instants" ? piece.who : 1;
      }
    }
    return totals.count ? totals : null;
  }

  totals(stretch: Stretch): Promise<(TrackTotals | null)[]> {
    return Promise.resolve(this.chart.tracks.map(({ number }) => this.trackTotals(number, stretch)));
  }

  private spikesIn(track: Track, wanted: Spikes): Stretch[] {
    if (!("rounds" in wanted)) return spikesOf(track, () => this.track(track.number), wanted);
    const { type, subject } = wanted.rounds === null ? track : this.chart.tracks[wanted.rounds];
    const isWanted = ROUND_TRACK_TYPES.includes(type) && track.type === type && track.subject === subject;
    return isWanted ? lateRoundsOf(this.track(track.number)) : [];
  }

  spikes(wanted: Spikes, after: Position, backward: boolean): Promise<Place[]> {
    const order = (a: Position, b: Position): number =>
      (a.start - b.start || a.track - b.track) * (backward ? -1 : 1);
    const spikes: Place[] = [];
    for (const track of this.chart.tracks)
      for (const { start, end } of this.spikesIn(track, wanted))
        spikes.push({ track: track.number, start, end });
    return Promise.resolve(spikes.filter((spike) => order(after, spike) < 0).sort(order));
  }

  async answer({ thread, at, start, round }: Question): Promise<Answer | null | undefined> {
    const key = `${round === undefined ? "" : "round "}${thread} ${at}${start === undefined ? "" : ` ${start}`}`;
    for (const name of ["listed", "answers"]) {
      const answers = this.answers.get(name) ?? (chunk(name).json() as Promise<Answers>);
      this.answers.set(name, answers);
      if (key in (await answers)) return (await answers)[key];
    }
    return undefined;
  }

  private async eventBytes(): Promise<Uint8Array> {
    return new Uint8Array(await (this.packedEvents ??= chunk("events").arrayBuffer()));
  }

  async events(stretch: Stretch, limit: number): Promise<string> {
    return eventsIn(await this.eventBytes(), this.chart.origin, { main: stretch }, limit);
  }

  async cut(stretch: Stretch): Promise<Blob> {
    const cut = completeCut(this.chart, (number) => this.track(number), stretch);
    if (!hasDetail(this.chart, cut.main))
      throw new Error(
        "The range was not saved: its waits extend beyond this file's detail. Run whylate events --complete on the trace instead.",
      );
    return new Blob([eventsIn(await this.eventBytes(), this.chart.origin, cut, Infinity)], {
      type: "text/plain",
    });
  }

  private allStacks(): Promise<string[]> {
    return (this.stacks ??= chunk("stacks").json() as Promise<string[]>);
  }

  async stack(number: number): Promise<string> {
    return (await this.allStacks())[number];
  }

  async flame(stretch: Stretch, thread: number): Promise<FoldedRow[]> {
    const stacks = await this.allStacks();
    return foldRows({ chart: this.chart, piecesOf: (number) => this.track(number), stacks }, stretch, thread);
  }
}
