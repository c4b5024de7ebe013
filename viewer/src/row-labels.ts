// The names beside the rows. Only those on the screen are in the page.
import { actsOnClick, element, part } from "./dom";
import { type Entry, isStacked } from "./layout";
import type { Model } from "./model";
import type { Row } from "./rows";
import type { Scene } from "./scene";
import { toggle } from "./state";
import { count } from "./units";

const LOWEST_TEXT = 11;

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

function rowLabel({ model, layout }: Scene, entry: Entry, row: Row): HTMLElement {
  const role = layout.roles.get(row);
  const button = (text: string, title: string, set: "pinned" | "hidden" | "squeezed"): HTMLElement => {
    const made = element("button", "", text);
    made.title = title;
    made.addEventListener("click", () => model.jump({ [set]: toggle(model.state[set], row.id) }));
    return made;
  };
  const label = element(
    "div",
    `label ${entry.section}${entry.isUnder ? " under" : ""}${row.type === "cpu" ? " cpu" : ""}`,
    element("span", "name", row.minor && !entry.isUnder ? row.fullName : row.name),
    row.note && element("span", "note", row.note),
    role && element("span", `role ${role}`, role),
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
    labels.set(key, label);
  }
  const order = [...labels.values()];
  const { children } = part("labels");
  if (order.length !== children.length || order.some((label, place) => label !== children[place]))
    part("labels").replaceChildren(...order);
  shown = labels;
}
