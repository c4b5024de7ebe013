// Runs the program under test, and opens its page in Chromium.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const PROGRAM = process.env.WHYLATE ?? join(ROOT, "build/whylate");

export function whylate(...words) {
  return execFileSync(PROGRAM, words.map(String), { encoding: "utf8", stdio: "pipe", maxBuffer: 1 << 30 });
}

export function json(...words) {
  return JSON.parse(whylate(...words, "--format", "json"));
}

export function findProgram(name) {
  return process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);
}

export function launch() {
  return chromium.launch({
    executablePath: process.env.CHROMIUM ?? findProgram("chromium"),
    ignoreDefaultArgs: ["--hide-scrollbars"],
    args: ["--disable-background-networking", "--disable-component-update"],
  });
}

export async function serve(...words) {
  const child = spawn(PROGRAM, ["view", "--no-browser", ...words], { stdio: ["ignore", "pipe", "ignore"] });
  const ended = once(child, "exit");
  const [address] = await Promise.race([once(child.stdout, "data"), ended]);
  const stop = async () => {
    child.kill("SIGINT");
    return (await ended)[0];
  };
  return { address: String(address).trim(), pid: child.pid, stop };
}

/** Once all that was asked for is drawn. */
export function settled(page) {
  return page.waitForFunction(() => !document.querySelector('[aria-busy="true"]:not([hidden])'));
}
