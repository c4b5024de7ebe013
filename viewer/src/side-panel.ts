// The answer for what is chosen, the worst delays, and the histogram.
import type { Answer, AnswerLine, Place } from "./chart";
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
function commandFor(
  { chart }: Model,
  thread: number,
  asked: Pick<Answer, "question" | "start" | "end">,
): string {
  const [start, end] = [asked.start, asked.end].map((time) => seconds(chart.origin, time));
  const options = {
    at: `--at ${start}`,
    path: `--path --begin ${start} --end ${end}`,
    delay: `--begin ${start} --end ${end} --limit 1`,
  };
  return `whylate why --tid ${chart.threads[thread].tid} ${options[asked.question]}${chart.fromTimer ? " --from timer" : ""} ${chart.argument}`;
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
  return actsOnClick(line, () => model.jump({ view: viewAround(model.chart, found, 0.4), scroll: 0 }));
}

function answerParts(model: Model, answer: Answer): HTMLElement[] {
  return [
    element("p", "verdict", answer.verdict),
    element(
      "div",
      "parts scrolls",
      element(
        "table",
        "",
        element("tbody", "", ...answer.lines.map((line) => answerLine(model, answer, line))),
      ),
    ),
    ...answer.notes.map((note) => element("p", "", note)),
    element("code", "", commandFor(model, answer.thread, answer)),
  ];
}

function chosenParts(model: Model, chosen: Place): (HTMLElement | null)[] {
  const { chart, rows } = model;
  const row = rows.byTrack[chosen.track];
  const question = model.answer === undefined ? model.question() : null;
  return [
    element("p", "verdict", `${row.fullName}: ${duration(chosen.end - chosen.start)}`),
    element("p", "", `From ${seconds(chart.origin, chosen.start)} to ${seconds(chart.origin, chosen.end)}.`),
    question && element("p", "", "This file explains only the longest waits. With the trace at hand, ask:"),
    question &&
      element(
        "code",
        "",
        commandFor(model, row.thread, { ...chosen, question: question.start === undefined ? "at" : "path" }),
      ),
  ];
}

function showAnswer(model: Model): void {
  let shown: unknown[] = [];
  model.listen(() => {
    const {
      answer,
      state: { chosen },
    } = model;
    if (model.awaitsAnswer || (shown[0] === answer && shown[1] === chosen)) return;
    shown = [answer, chosen];
    if (!chosen) fill(part("answer"), element("p", "hint", "Click a wait to see why it happened."));
    else fill(part("answer"), ...(answer ? answerParts(model, answer) : chosenParts(model, chosen)));
    part("answer").querySelector(".main")?.scrollIntoView({ block: "nearest" });
  });
}

function showWorst(model: Model): void {
  const { worst, subject } = model.chart;
  const lines = worst.map((entry) =>
    actsOnClick(
      element(
        "tr",
        "",
        durationCell(entry.length),
        element("td", "", element("strong", "", entry.name), " ", element("span", "cause", entry.cause)),
      ),
      () => model.goTo(entry),
    ),
  );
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
function showHistogram(model: Model): void {
  const { histogram, subject } = model.chart;
  const most = Math.max(...histogram.map((bucket) => bucket.count));
  fill(part("histogram-title"), `Lengths of ${subject}`);
  part("histogram-section").hidden = !histogram.length;
  fill(
    part("histogram"),
    ...histogram.map((bucket) => {
      const bar = element("div", "bar");
      const line = element(
        "tr",
        "",
        durationCell(bucket.low),
        element("td", "number", count(bucket.count)),
        element("td", "wide", bar),
      );
      const { longest } = bucket;
      bar.style.width = `${(100 * Math.log1p(bucket.count)) / Math.log1p(most)}%`;
      if (!longest) return line;
      bar.title = `Below ${duration(bucket.high)}. Click for the longest, of ${duration(longest.end - longest.start)}.`;
      return actsOnClick(line, () => model.goTo(longest));
    }),
  );
}

export function showSidePanel(model: Model): void {
  showAnswer(model);
  showWorst(model);
  showHistogram(model);
}
