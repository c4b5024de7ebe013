// Traces in which the tests know what happened. Their times are microseconds, and the page's nanoseconds.
import { switching, writeTrace } from "./traces.js";

const NAMES = ["idle", "one", "two", "three"];
const TASKS = ["<idle>-0 (-------)", "one-1 (      1)", "two-2 (      2)", "three-3 (      2)"];

export const PERIOD = 10_000;
export const USUAL = 200;
/** How long two keeps one from its CPU, by the number of the round. */
export const HOLD_UPS = { 10: 6000, 20: 8000, 30: 7000 };

export function by(thread, time, cpu, body) {
  return [time, cpu, body, TASKS[thread]];
}

export function turn(time, cpu, from, state, to) {
  return by(from, time, cpu, switching(from, state, to, NAMES));
}

export function wake(time, cpu, waker, woken, target = cpu) {
  return by(
    waker,
    time,
    cpu,
    `sched_waking: comm=${NAMES[woken]} pid=${woken} prio=120 target_cpu=00${target}`,
  );
}

function mark(time, cpu, thread, text) {
  return by(thread, time, cpu, `tracing_mark_write: ${text}`);
}

function stack(time, cpu, thread, ...frames) {
  return by(thread, time, cpu, `<user stack trace>${frames.map((name) => `\n => ${name}`).join("")}`);
}

/** A timer wakes one for 200 us of work in each period. */
export function writePeriodic() {
  const lines = [turn(0, 0, 1, "S", 0)];
  for (let round = 1; round <= 40; round++) {
    const [time, held] = [round * PERIOD, HOLD_UPS[round] ?? 0];
    const current = held ? 2 : 0;
    if (held) lines.push(wake(time - 60, 0, 0, 2), turn(time - 50, 0, 0, "R", 2));
    lines.push(
      by(current, time - 1, 0, "irq_handler_entry: irq=9 name=tick"),
      wake(time, 0, current, 1),
      by(current, time + 1, 0, "irq_handler_exit: irq=9 ret=handled"),
      turn(time + 10 + held, 0, current, held ? "S" : "R", 1),
      turn(time + USUAL + held, 0, 1, "S", 0),
      stack(time + USUAL + held, 0, 1, "nap", "main"),
    );
  }
  const makeRealTime = ([time, cpu, body, task]) => [
    time,
    cpu,
    body
      .replace(/(pid=1 \w*prio=)120/, (_, head) => `${head}40`)
      .replace(/(pid=2 \w*prio=)120/, (_, head) => `${head}30`),
    task,
  ];
  return writeTrace("periodic.txt", lines.map(makeRealTime));
}

function binder(id, to, reply) {
  return `binder_transaction: transaction=${id} dest_node=1 dest_proc=${to} dest_thread=${reply ? to : 0} reply=${reply} flags=0x0 code=0x1`;
}

/** Within a slice, one waits for a mutex that two holds, and calls three by binder. Then it writes to a disk. */
export function writeServices() {
  return writeTrace("services.txt", [
    "# process 2: the.whole.name.of.two",
    turn(0, 0, 0, "R", 1),
    turn(0, 1, 0, "R", 2),
    mark(50, 0, 1, "C|1|depth|7"),
    mark(100, 0, 1, "B|1|load"),
    by(1, 200, 0, "contention_begin: 00000000abcd0000 (flags=MUTEX)"),
    turn(210, 0, 1, "D", 0),
    stack(210, 0, 1, "take_lock", "load", "main"),
    by(2, 300, 1, "irq_handler_entry: irq=9 name=net"),
    by(2, 400, 1, "irq_handler_exit: irq=9 ret=handled"),
    wake(1200, 1, 2, 1, 0),
    turn(1210, 0, 0, "R", 1),
    by(1, 1220, 0, "contention_end: 00000000abcd0000 (ret=0)"),
    turn(1300, 1, 2, "S", 0),
    by(1, 2000, 0, binder(5, 2, 0)),
    wake(2001, 0, 1, 3, 1),
    turn(2010, 0, 1, "S", 0),
    turn(2020, 1, 0, "R", 3),
    by(3, 2030, 1, "binder_transaction_received: transaction=5"),
    by(3, 2900, 1, binder(6, 1, 1)),
    wake(2901, 1, 3, 1, 0),
    turn(2910, 1, 3, "S", 0),
    turn(2950, 0, 0, "R", 1),
    by(1, 3000, 0, "binder_transaction_received: transaction=6"),
    mark(3100, 0, 1, "E|1"),
    mark(3200, 0, 1, "C|1|depth|-3"),
    by(1, 3300, 0, "block_bio_queue: 8,0 W 64 + 8 [one]"),
    by(1, 3400, 0, "block_rq_issue: 8,0 W 4096 () 64 + 8 [one]"),
    by(1, 3800, 0, "block_rq_complete: 8,0 W () 64 + 8 [0]"),
    turn(4000, 0, 1, "S", 0),
    turn(4000, 1, 0, "R", 2),
  ]);
}

/** An app's launch, and then frames of 4 ms, of which the tenth takes 40. */
export function writeFrames() {
  const lines = [turn(0, 0, 0, "R", 1), turn(0, 1, 0, "R", 2), mark(10, 1, 2, "S|2|launching: one|0")];
  lines.push(mark(900, 1, 2, "F|2|launching: one|0"), turn(950, 0, 1, "S", 0));
  for (let frame = 0, time = 1000; frame < 20; frame++) {
    const length = frame === 10 ? 40_000 : 4000;
    const draw = (at, text) => [time + at, 2, `tracing_mark_write: ${text}`, "RenderThread-4 (      1)"];
    lines.push(
      wake(time - 20, 0, 0, 1),
      turn(time - 10, 0, 0, "R", 1),
      mark(time, 0, 1, `B|1|Choreographer#doFrame ${frame + 1}`),
      draw(length - 1000, `B|1|DrawFrames ${frame + 1}`),
      mark(time + length - 500, 0, 1, "E|1"),
      turn(time + length - 400, 0, 1, "S", 0),
      draw(length, "E|1"),
    );
    time += Math.ceil(length / 16_667) * 16_667;
  }
  return writeTrace("frames.txt", [...lines, turn(400_000, 1, 2, "S", 0)]);
}

/** CPU 0 idles from 600 us to the end. CPU 1 logs nothing, and the device goes through each status. */
export function writePower() {
  const status = (time, word) => by(1, time, 2, `runtime_pm_status: driver=mmc dev=card0 status=${word}`);
  return writeTrace("power.txt", [
    turn(0, 0, 0, "R", 1),
    by(1, 10, 0, "cpu_frequency: state=800000 cpu_id=0"),
    turn(100, 0, 1, "S", 0),
    turn(150, 2, 0, "R", 1),
    status(200, "RESUMING"),
    by(1, 300, 2, "cpu_frequency: state=1600000 cpu_id=0"),
    status(400, "ACTIVE"),
    by(0, 600, 0, "cpu_idle: state=2 cpu_id=0"),
    status(600, "SUSPENDING"),
    status(800, "SUSPENDED"),
    turn(1000, 2, 1, "S", 0),
  ]);
}

/** So many threads take turns on one CPU that their rows need a scrollbar. */
export function writeCrowd(size) {
  const names = Array.from({ length: size + 1 }, (_, tid) => `t${tid}`);
  const lines = Array.from({ length: 2 * size }, (_, at) => [
    at * 10,
    0,
    switching((at % size) + 1, "R", ((at + 1) % size) + 1, names),
  ]);
  return writeTrace("crowd.txt", lines);
}
