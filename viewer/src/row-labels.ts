// The names beside the rows. Only those on the screen are in the page.
import type { TrackType } from "./chart";
import { actsOnClick, element, part } from "./dom";
import { type Entry, isStacked } from "./layout";
import type { Model } from "./model";
import { type Row, familyOf } from "./rows";
import type { Scene } from "./scene";
import { toggle } from "./state";
import { count, duration } from "./units";

const LOWEST_TEXT = 11;
const WITH_TOTALS: TrackType[] = ["states", "cpu", "irq", "softirq", "tasklet", "nmi", "timer", "work"];

let shown = new Map<string, HTMLElement>();

function headingLabel(
  model: Model,
  { name, count: rows, place, closed }: NonNullable<Entry["heading"]>,
): HTMLElement {
  const label = element(
    "div",
    "label heading",
    element("span", "fold", place === undefined ? "" : closed ? "▸" : "▾"),
    element("span", "name", name),
    element("span", "note", count(rows)),
  );
  if (place === undefined) return label;
  label.setAttribute("aria-expanded", String(!closed));
  return actsOnClick(label, () => model.jump({ toggled: toggle(model.state.toggled, place) }));
}

/** In the whole trace. */
function totalOf(row: Row): HTMLElement | null {
  const time = row.tracks.reduce((sum, { type, total }) => sum + (type === row.type ? total : 0), 0);
  if (!time || !WITH_TOTALS.includes(row.type)) return null;
  return Object.assign(element("span", "total", duration(time)), { title: "Running, in the whole trace" });
}

function rowLabel({ model, layout }: Scene, entry: Entry, row: Row): HTMLElement {
  const role = entry.section === "focus" ? layout.roles.get(row) : undefined;
  const button = (text: string, title: string, set: "pinned" | "hidden" | "squeezed"): HTMLElement => {
    const made = element("button", "", text);
    made.title = title;
    made.addEventListener("click", () => {
      const ids = (set === "squeezed" ? [row] : familyOf(model.rows, row)).map(({ id }) => id);
      const others = [...model.state[set]].filter((id) => !ids.includes(id));
      model.jump({ [set]: new Set(model.state[set].has(row.id) ? others : [...others, ...ids]) });
    });
    return made;
  };
  const label = element(
    "div",
    `label ${entry.section}${entry.isUnder ? " under" : ""}`,
    element("span", "name", row.minor && !entry.isUnder ? row.fullName : row.name),
    row.note && element("span", "note", row.note),
    role ? element("span", `role ${role}`, role) : totalOf(row),
    element(
      "span",
      "tools",
      isStacked(row) &&
        button(model.state.squeezed.has(row.id) ? "expand" : "collapse", "Thin or full tracks", "squeezed"),
      button(model.state.pinned.has(row.id) ? "unpin" : "pin", "Keep it at the top", "pinned"),
      entry.section !== "pinned" && button("hide", "The Rows menu shows it again", "hidden"),
    ),
  );
  label.title = row.fullName;
  label.tabIndex = 0;
  return label;
}

export function showRowLabels(scene: Scene): void {
  const { model, layout } = scene;
  const labels = new Map<string, HTMLElement>();
  for (const entry of scene.entries) {
    const { row, heading } = entry;
    const key = JSON.stringify([
      entry.key,
      heading,
      entry.isUnder,
      row && [layout.roles.get(row), model.state.pinned.has(row.id), model.state.squeezed.has(row.id)],
    ]);
    const label =
      shown.get(key) ?? (row ? rowLabel(scene, entry, row) : heading && headingLabel(model, heading));
    if (!label) continue;
    label.style.top = `${entry.top}px`;
    label.style.height = `${entry.height}px`;
    label.style.lineHeight = `${Math.min(entry.height, 28) - 1}px`;
    label.classList.toggle("thin", entry.height < LOWEST_TEXT);
    label.dataset.key = entry.key;
    labels.set(key, label);
  }
  const order = [...labels.values()];
  const { children } = part("labels");
  if (order.length !== children.length || order.some((label, place) => label !== children[place])) {
    // The keyboard stays with its row, or else with the one that takes its place.
    const focused = document.activeElement?.closest<HTMLElement>(".label");
    const place = focused ? [...children].indexOf(focused) : -1;
    part("labels").replaceChildren(...order);
    const successor = order.find(({ dataset }) => dataset.key === focused?.dataset.key) ?? order.at(place);
    if (focused) successor?.focus({ preventScroll: true });
  }
  shown = labels;
}
