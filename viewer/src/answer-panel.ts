// What is chosen: why it took so long, what it is, and its stack.
import { type Answer, type AnswerLine, type Place, processName, threadName } from "./chart";
import { actsOnClick, durationCell, element, fill, part } from "./dom";
import { type Fact, listFacts, segmentFacts, titleOf } from "./hover";
import type { Inspection } from "./inspection";
import type { Model } from "./model";
import { SegmentState, isWait } from "./pieces";
import { viewAround } from "./state";
import { duration, seconds, share } from "./units";

const INDENT_LIMIT = 5;

/** Those of a `whylate why` about the chosen stretch. */
function optionsFor({ chart }: Model, chosen: Place, { thread, piece, answer }: Inspection): string {
  const [start, end] = [(answer ?? chosen).start, (answer ?? chosen).end].map((time) =>
    seconds(chart.origin, time),
  );
  const { type } = chart.tracks[chosen.track];
  const subjects: Record<string, string | undefined> = {
    functions: "calls",
    slices: "calls",
    lock: "locks",
    binder: "binder",
  };
  const subject = subjects[type];
  const length = chosen.end - chosen.start;
  const tid = ` --tid ${chart.threads[thread].tid}`;
  if (subject)
    return `${tid} --of ${subject} --begin ${end} --end ${end} --min ${length}ns --max ${length}ns --limit 1`;
  if (type !== "states")
    return `${tid} --of rounds --begin ${start} --end ${end} --min ${length}ns --max ${length}ns`;
  const isDelay = answer ? answer.question === "delay" : piece === null || isWait(piece.state);
  return isDelay ? `${tid} --of waits --begin ${start} --end ${end} --limit 1` : `${tid} --at ${start}`;
}

/** What gives the same answer in a terminal. */
function commandFor(model: Model, chosen: Place, inspection: Inspection): HTMLElement {
  const options = inspection.answer?.options ?? "";
  const command = `whylate why${options || optionsFor(model, chosen, inspection)}${model.chart.argument}`;
  const hint =
    model.chart.lacksFolders &&
    element("small", "", "Run it in the trace's folder, with any --symfs and --kallsyms.");
  return element("div", "", element("code", "", command), hint);
}

function answerLine(
  model: Model,
  answer: Answer,
  { length, usual, what, part: found }: AnswerLine,
): HTMLElement {
  const words = element(
    "td",
    "",
    what,
    usual ? element("span", "cause", ` (usually ${duration(usual)})`) : null,
  );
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
  return actsOnClick(line, () => model.jump({ view: viewAround(model.chart, found), scroll: 0, search: "" }));
}

function usualSwitch(model: Model): HTMLElement {
  const box = Object.assign(element("input"), {
    type: "checkbox",
    id: "beside-usual",
    checked: model.state.besideUsual,
  });
  box.addEventListener("change", () => model.jump({ besideUsual: box.checked, scroll: 0, search: "" }));
  return Object.assign(element("label", "", box, " Show it beside a usual round"), { title: "Key: u" });
}

function answerParts(model: Model, answer: Answer): (HTMLElement | undefined)[] {
  const lines = answer.lines.map((line) => answerLine(model, answer, line));
  return [
    element("p", "verdict", answer.verdict),
    answer.usual && usualSwitch(model),
    element("div", "parts scrolls", element("table", "", element("tbody", "", ...lines))),
    ...answer.notes.map((note) => element("p", "", note)),
  ];
}

function namingParts(model: Model, chosen: Place, { piece, thread, answer }: Inspection): HTMLElement[] {
  const { chart, rows } = model;
  const track = chart.tracks[chosen.track];
  const facts: Fact[] = piece
    ? segmentFacts(chart, { track, piece })
    : [
        ["Length", duration(chosen.end - chosen.start)],
        ["From", seconds(chart.origin, chosen.start)],
        ["To", seconds(chart.origin, chosen.end)],
      ];
  const process = thread ? processName(chart, thread) : "";
  if (process) facts.unshift(["Process", process]);
  if (thread) facts.unshift(["Thread", threadName(chart, thread)]);
  const title = piece ? titleOf(model, { track, piece }) : rows.byTrack[chosen.track].fullName;
  return [element("p", answer ? "name" : "name verdict", title), listFacts(facts)];
}

function stackParts({ stack, piece }: Inspection): HTMLElement[] {
  if (!stack.length) return [];
  const title = piece?.state === SegmentState.Busy ? "Its most frequent sample" : "Its stack";
  return [element("h2", "", title), element("pre", "stack scrolls", stack.join("\n"))];
}

function chosenParts(
  model: Model,
  chosen: Place,
  inspection: Inspection,
): (HTMLElement | false | undefined)[] {
  const { answer, question, piece } = inspection;
  const isLacking = answer === undefined;
  const isCall = model.chart.tracks[chosen.track].type !== "states" && question?.round === undefined;
  const naming = piece || !answer ? namingParts(model, chosen, inspection) : [];
  const why = answer ? answerParts(model, answer) : [];
  return [
    ...(isCall ? [...naming, ...why] : [...why, ...naming]),
    ...stackParts(inspection),
    isLacking && element("p", "", "This file does not include this answer. To get it, run:"),
    (answer !== null || (question !== null && isCall)) && commandFor(model, chosen, inspection),
  ];
}

export function showAnswer(model: Model): void {
  let shown: unknown[] = [];
  model.listen(() => {
    const { inspection, awaitsAnswer } = model;
    const { chosen, besideUsual } = model.state;
    const box = document.getElementById("beside-usual");
    if (box instanceof HTMLInputElement) box.checked = besideUsual;
    if ((awaitsAnswer && inspection) || (shown[0] === inspection && shown[1] === awaitsAnswer)) return;
    shown = [inspection, awaitsAnswer];
    const hint = awaitsAnswer
      ? "Waiting for the answer…"
      : "Click anything to see what it is, and why it took so long.";
    if (chosen && inspection) fill(part("answer"), ...chosenParts(model, chosen, inspection));
    else fill(part("answer"), element("p", "hint", hint));
    const [parts, main] = [".parts", ".main"].map((name) => part("answer").querySelector<HTMLElement>(name));
    if (parts && main) parts.scrollTop = main.offsetTop + main.offsetHeight - parts.clientHeight;
    part("answer").scrollTop = 0;
  });
}
