// The title, the controls beside it, and the notices below.
import { ROUND_TRACK_TYPES, type TrackType, hasDetail } from "./chart";
import { byId, element, fill, part, run, showStatus } from "./dom";
import type { Model } from "./model";
import type { Row } from "./rows";
import { toggle } from "./state";
import { count, exactDuration, parseDuration, refusal } from "./units";

function watchLimit(model: Model, name: "waits" | "handlers"): void {
  const input = byId(`limit-${name}`, HTMLInputElement);
  input.addEventListener("change", () => {
    const limit = parseDuration(input.value);
    if (limit) model.jump({ limits: { ...model.state.limits, [name]: limit }, stepsRounds: false });
    else showStatus(refusal(input.value));
    input.value = exactDuration(model.state.limits[name]);
  });
  model.listen(() => {
    if (document.activeElement !== input) input.value = exactDuration(model.state.limits[name]);
  });
}

function watchSteps(model: Model): void {
  const choice = byId("steps", HTMLSelectElement);
  choice.hidden = !model.chart.tracks.some(({ type }) => ROUND_TRACK_TYPES.includes(type));
  choice.addEventListener("change", () => {
    model.jump({ stepsRounds: choice.value === "rounds" });
    choice.blur();
  });
  model.listen(() => (choice.value = model.state.stepsRounds ? "rounds" : "limits"));
}

function watchBox(model: Model, id: string, isOn: () => boolean, flip: () => void): void {
  const box = byId(id, HTMLInputElement);
  box.addEventListener("change", flip);
  model.listen(() => (box.checked = isOn()));
}

function watchFlag(model: Model, id: string, name: "arrows" | "fits" | "showsQuiet", checkedAs = true): void {
  const flip = (): void => model.jump({ [name]: !model.state[name] });
  watchBox(model, id, () => model.state[name] === checkedAs, flip);
}

function watchRowsMenu(model: Model): void {
  const rows = model.rows.groups.flatMap((group) => group.rows);
  const hide = (chooses: (row: Row) => boolean): void => {
    model.jump({ hidden: new Set(rows.filter(chooses).map(({ id }) => id)), search: "" });
  };
  const hideByActivity = async (wanted: boolean): Promise<void> => {
    const activity = await model.source.activity(model.state.view);
    hide(
      (row) => model.state.hidden.has(row.id) || row.tracks.some(({ number }) => activity[number]) === wanted,
    );
  };
  const actions: Record<string, () => void> = {
    "show-all": () => hide(() => false),
    "unpin-all": () => model.jump({ pinned: new Set() }),
    "hide-found": () => {
      const passes = model.rowFilter();
      hide((row) => model.state.hidden.has(row.id) || passes(row));
    },
    "hide-active": () => run(hideByActivity(true)),
    "hide-inactive": () => run(hideByActivity(false)),
    invert: () => hide(({ id }) => !model.state.hidden.has(id)),
  };
  for (const [id, action] of Object.entries(actions)) part(id).addEventListener("click", action);
  watchFlag(model, "hides-quiet", "showsQuiet", false);
  watchFlag(model, "fits", "fits");
  for (const type of ["queue", "idle", "freq"] satisfies TrackType[]) {
    const flip = (): void => model.jump({ hiddenTypes: toggle(model.state.hiddenTypes, type) });
    watchBox(model, `shows-${type}`, () => !model.state.hiddenTypes.has(type), flip);
  }
  model.listen(() =>
    fill(part("hidden-count"), model.state.hidden.size > 0 && ` (${count(model.state.hidden.size)} hidden)`),
  );
  addEventListener("pointerdown", ({ target }) => {
    if (target instanceof Node && !part("rows-menu").contains(target))
      byId("rows-menu", HTMLDetailsElement).open = false;
  });
}

function showNotices(model: Model): void {
  const { chart } = model;
  fill(part("warnings"), ...chart.warnings.map((warning) => element("p", "", `Warning: ${warning}`)));
  if (hasDetail(chart, { start: 0, end: chart.length })) return;
  model.listen(() => {
    fill(
      part("detail"),
      "This file has full detail only in the stretches that are green in the overview",
      hasDetail(chart, model.state.view)
        ? ", as here."
        : model.state.chosen && hasDetail(chart, model.answer ?? model.state.chosen)
          ? ", as here for all of what is chosen."
          : "; elsewhere in this view it has totals and the longest segments.",
      " For another stretch, use whylate view with --begin and --end.",
    );
  });
}

export function showToolbar(model: Model, press: (key: string) => void): void {
  const { chart } = model;
  const search = byId("search", HTMLInputElement);
  document.title = `${chart.title} · whylate`;
  fill(part("title"), chart.title);
  fill(part("about"), chart.about);
  fill(
    part("overview-key"),
    chart.overview.ofCpus ? "CPU load" : "Events",
    chart.histogram.length > 0 && `, longest ${chart.subject}`,
  );
  search.addEventListener("input", () => model.change({ search: search.value, scroll: 0 }));
  model.listen(() => {
    if (search.value !== model.state.search) search.value = model.state.search;
  });
  for (const button of document.querySelectorAll<HTMLElement>("[data-key]"))
    button.addEventListener("click", () => press(button.dataset.key ?? ""));
  watchFlag(model, "arrows", "arrows");
  watchLimit(model, "waits");
  watchLimit(model, "handlers");
  watchRowsMenu(model);
  showNotices(model);
  watchSteps(model);
}
