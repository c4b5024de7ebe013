import { run } from "./dom";
import { FileSource } from "./file-source";
import { Gestures } from "./gestures";
import { watchKeys } from "./keys";
import { Model } from "./model";
import { shareScale, showPair } from "./pair";
import { RangePanel } from "./range-panel";
import { ServerSource } from "./server-source";
import { showSidePanel } from "./side-panel";
import { watchTheme } from "./theme";
import { Timechart } from "./timechart";
import { showToolbar } from "./toolbar";

async function open(): Promise<void> {
  const model = new Model(await (FileSource.isHere() ? FileSource.open() : ServerSource.open()));
  const timechart = new Timechart(model);
  watchTheme(() => timechart.readColours());
  showToolbar(model, watchKeys(model, timechart, new Gestures(model, timechart)));
  showSidePanel(model);
  new RangePanel(model);
  shareScale(model);
}

if (!showPair()) run(open());
