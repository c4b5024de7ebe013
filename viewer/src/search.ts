// Which rows a search finds: by their own names, their processes' and their groups'.
import type { Row } from "./rows";

/** A shorter text would find a whole group by chance. */
const SHORTEST_GROUP_NAME = 3;

export function searchFor(search: string): (row: Row) => boolean {
  const text = search.toLowerCase();
  let pattern: RegExp | null = null;
  try {
    pattern = new RegExp(search, "i");
  } catch {
    // Half a pattern, or a name with a bracket in it, is searched for as it stands.
  }
  const matches = (name: string): boolean =>
    name.toLowerCase().includes(text) || (pattern?.test(name) ?? false);
  return ({ fullName, process, group }) =>
    !search ||
    matches(fullName) ||
    (process !== "" && matches(process)) ||
    (text.length >= SHORTEST_GROUP_NAME && group.toLowerCase().startsWith(text));
}
