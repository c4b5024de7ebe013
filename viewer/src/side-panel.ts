// The lists of the side panel: the findings, the worst delays, and the histogram.
import { showAnswer } from "./answer-panel";
import { type Bucket, type Ranked, isSamePlace } from "./chart";
import { actsOnClick, durationCell, element, fill, part } from "./dom";
import type { Model } from "./model";
import { count, duration } from "./units";

/** Its length is the verdict's. A delay is ranked by its waiting, which is said if it is less. */
function rankedLine(model: Model, entry: Ranked): HTMLElement {
  const length = durationCell(entry.length);
  const { waiting = entry.length } = entry;
  if (duration(waiting) !== duration(entry.length))
    length.append(element("div", "cause", `${duration(waiting)} waiting`));
  const line = element(
    "tr",
    "",
    length,
    element("td", "", element("strong", "", entry.name), " ", element("span", "cause", entry.cause)),
  );
  model.listen(() => line.classList.toggle("chosen", isSamePlace(model.state.chosen, entry)));
  return actsOnClick(line, () => model.goTo(entry));
}

function showLists(model: Model): void {
  const { findings, noFindings, worst, subject } = model.chart;
  fill(part("findings"), ...findings.map((entry) => rankedLine(model, entry)));
  fill(part("no-findings"), noFindings);
  part("findings-section").hidden = !findings.length && !noFindings;
  fill(part("worst-title"), subject === "waits" ? "Worst delays, by their waiting" : `Longest ${subject}`);
  fill(part("worst"), ...worst.map((entry) => rankedLine(model, entry)));
  part("worst-section").hidden = !worst.length;
}

/** Bars are on a log scale, or the few long ones would not show. */
function bucketLine(model: Model, { low, high, count: size, longest }: Bucket, most: number): HTMLElement {
  const bar = element("div", "bar");
  const cells = [durationCell(low), element("td", "number", count(size)), element("td", "", bar)];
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
  showLists(model);
  showHistogram(model);
}
