// The answer for what is chosen, the worst delays, and the histogram.
import type { Answer, AnswerLine, Bucket, Place } from "./chart";
import { actsOnClick, element, fill, part } from "./dom";
import type { Model } from "./model";
import { viewAround } from "./state";
import { count, duration, seconds, share } from "./units";

const INDENT_LIMIT = 5;

/** A duration whose exact figure shows on hover. */
export function durationCell(ns: number, prefix = ""): HTMLElement {
  const cell = element("td", "number", prefix + duration(ns));
  cell.title = `${count(ns)} ns`;
  return cell;
}

/** What gives the same answer in a terminal. */
function commandFor({ chart }: Model, asked: Pick<Answer, "thread" | "question" | "start" | "end">): string {
  const [start, end] = [asked.start, asked.end].map((time) => seconds(chart.origin, time));
  const options = {
    at: `--at ${start}`,
    path: `--path --begin ${start} --end ${end}`,
    delay: `--of waits --begin ${start} --end ${end} --limit 1`,
  };
  return `whylate why --tid ${chart.threads[asked.thread].tid} ${options[asked.question]}${chart.fromTimer ? " --from timer" : ""} ${chart.argument}`;
}

function answerLine(model: Model, answer: Answer, { length, what, part: found }: AnswerLine): HTMLElement {
  const words = element("td", "", what);
  const line = element(
    "tr",
    found ? (found.main ? "main" : found.waits ? "waits" : "") : "rest",
    durationCell(length),
    element("td", "number", share(length, answer.end - answer.start)),
    words,
  );
  if (!found) return line;
  words.style.paddingLeft = `${8 + 8 * Math.min(found.depth, INDENT_LIMIT)}px`;
  words.title = `From ${seconds(model.chart.origin, found.start)}`;
  return actsOnClick(line, () => model.jump({ view: viewAround(model.chart, found), scroll: 0 }));
}

function answerParts(model: Model, answer: Answer): HTMLElement[] {
  const lines = answer.lines.map((line) => answerLine(model, answer, line));
  return [
    element("p", "verdict", answer.verdict),
    element("div", "parts scrolls", element("table", "", element("tbody", "", ...lines))),
    ...answer.notes.map((note) => element("p", "", note)),
    element("code", "", commandFor(model, answer)),
  ];
}

function chosenParts(model: Model, chosen: Place): HTMLElement[] {
  const { chart, rows } = model;
  const row = rows.byTrack[chosen.track];
  const question = model.answer === undefined ? model.question() : null;
  const parts = [
    element("p", "verdict", `${row.fullName}: ${duration(chosen.end - chosen.start)}`),
    element("p", "", `From ${seconds(chart.origin, chosen.start)} to ${seconds(chart.origin, chosen.end)}.`),
  ];
  if (!question) return parts;
  const asked = { ...chosen, question: question.start === undefined ? "at" : "path" } as const;
  const hint = element("p", "", "This file explains only the longest waits. With the trace at hand, ask:");
  return [...parts, hint, element("code", "", commandFor(model, { ...asked, thread: row.thread }))];
}

function showAnswer(model: Model): void {
  let shown: unknown[] = [];
  model.listen(() => {
    const { answer } = model;
    const { chosen } = model.state;
    if (model.awaitsAnswer || (shown[0] === answer && shown[1] === chosen)) return;
    shown = [answer, chosen];
    if (!chosen) fill(part("answer"), element("p", "hint", "Click a wait to see why it happened."));
    else fill(part("answer"), ...(answer ? answerParts(model, answer) : chosenParts(model, chosen)));
    part("answer").querySelector(".main")?.scrollIntoView({ block: "nearest" });
  });
}

function showWorst(model: Model): void {
  const { worst, subject } = model.chart;
  const lines = worst.map((entry) => {
    const words = [element("strong", "", entry.name), " ", element("span", "cause", entry.cause)];
    const line = element("tr", "", durationCell(entry.length), element("td", "", ...words));
    return actsOnClick(line, () => model.goTo(entry));
  });
  fill(part("worst-title"), subject === "waits" ? "Worst delays, by their waiting" : `Longest ${subject}`);
  fill(part("worst"), ...lines);
  part("worst-section").hidden = !worst.length;
  model.listen(() => {
    const { chosen } = model.state;
    worst.forEach(({ track, end }, place) =>
      lines[place].classList.toggle("chosen", chosen?.track === track && chosen.end === end),
    );
  });
}

/** Bars are on a log scale, or the few long ones would not show. */
function bucketLine(model: Model, { low, high, count: size, longest }: Bucket, most: number): HTMLElement {
  const bar = element("div", "bar");
  const cells = [durationCell(low), element("td", "number", count(size)), element("td", "wide", bar)];
  const line = element("tr", "", ...cells);
  bar.style.width = `${(100 * Math.log1p(size)) / Math.log1p(most)}%`;
  if (!longest) return line;
  bar.title = `Below ${duration(high)}. Click for the longest, of ${duration(longest.end - longest.start)}.`;
  return actsOnClick(line, () => model.goTo(longest));
}

function showHistogram(model: Model): void {
  const { histogram, subject } = model.chart;
  const most = Math.max(...histogram.map((bucket) => bucket.count));
  fill(part("histogram-title"), `Lengths of ${subject}`);
  part("histogram-section").hidden = !histogram.length;
  fill(part("histogram"), ...histogram.map((bucket) => bucketLine(model, bucket, most)));
}

export function showSidePanel(model: Model): void {
  showAnswer(model);
  showWorst(model);
  showHistogram(model);
}
