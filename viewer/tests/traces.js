// Writes text traces, in a folder that is removed when the tests end.
import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const folder = mkdtempSync(join(tmpdir(), "whylate-page-"));
process.on("exit", () => rmSync(folder, { recursive: true }));

/** Each of `lines` is [microseconds, CPU, body] and maybe the thread that logs it, or a line as it stands. */
export function writeTrace(name, lines) {
  const path = join(folder, name);
  const text = (line) =>
    typeof line === "string"
      ? line
      : `  ${line[3] ?? "t-1"} [00${line[1]}] ..... ${(100 + line[0] / 1e6).toFixed(6)}: ${line[2]}`;
  writeFileSync(path, `${lines.map(text).join("\n")}\n`);
  return path;
}

export function switching(from, state, to, names = ["idle", "one", "two"]) {
  return `sched_switch: prev_comm=${names[from]} prev_pid=${from} prev_prio=120 prev_state=${state} ==> next_comm=${names[to]} next_pid=${to} next_prio=120`;
}

/** Thread 1 is preempted by thread 2 for a microsecond in every ten, and for longer where `longer` says. */
export function takingTurns(turns, longer) {
  const lines = [];
  for (let turn = 0, time = 0; turn < turns; turn++) {
    lines.push([time, 0, switching(1, "R", 2)], [(time += longer[turn] ?? 1), 0, switching(2, "S", 1)]);
    time += 9;
  }
  return lines;
}

/** Such turns, too large for a file to hold whole, because its marks are noise that does not compress. */
export function writeLargeTrace(longer) {
  const noisy = takingTurns(10_000, longer).flatMap((line) => [
    line,
    [line[0], 1, `print: ${randomBytes(1000).toString("base64")}`],
  ]);
  return writeTrace("large.txt", noisy);
}
