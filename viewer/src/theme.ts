// Light or dark: the system's, until the user chooses. The browser keeps the choice, if it may.
import { part } from "./dom";

const KEY = "whylate-theme";

function withStorage(use: (storage: Storage) => string | null | undefined): string | null | undefined {
  try {
    return use(localStorage);
  } catch {
    return null;
  }
}

export function watchTheme(changed: () => void): void {
  const system = matchMedia("(prefers-color-scheme: dark)");
  const { classList } = document.documentElement;
  const show = (theme = withStorage((storage) => storage.getItem(KEY))): void => {
    classList.toggle("dark", theme ? theme === "dark" : system.matches);
    changed();
  };
  system.addEventListener("change", () => show());
  addEventListener("storage", () => show());
  part("theme").addEventListener("click", () => {
    const theme = classList.contains("dark") ? "light" : "dark";
    withStorage((storage) => (storage[KEY] = theme));
    show(theme);
  });
  show();
}
