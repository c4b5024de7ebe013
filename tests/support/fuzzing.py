"""The fuzzer's targets: what each starts from, and the command lines that it runs."""

import gzip
import re
import tempfile
from collections import namedtuple
from functools import partial
from pathlib import Path

from . import write_android, write_dat, write_text
from .cli import ROOT
from .events import Script
from .programs import PID, Mapping, Program, SampledPerf, stacked_dat
from .phone import PACKAGE, SERVER, Phone, frame_timeline, thread_track, track_event
from .simulator import Simulation
from .tracepoints import Machine
from .write_ctf import Ctf
from .write_dat import Dat
from .write_perf import Perf
from .write_uftrace import ENTRY, EXIT, LOST, Uftrace

FOUND = ROOT / "tests" / "fuzz" / "found"
FILE_MARK = b"\n--file "
Target = namedtuple("Target", "seeds commands")

ON_TRACES = [
    "summary FILE", "events FILE", "why FILE", "why --from timer FILE",
    "blame --of rounds --by cause FILE", "top --of rounds --name * FILE", "why --period :1==1 FILE",
    "info --format json FILE",
    "hist --blame FILE", "stats --of states --by cpu FILE", "blame --by cause FILE",
    "why --of calls FILE", "log --of irqs --format csv FILE", "stats --of power FILE",
    "export -o /dev/null FILE", "view -o /dev/null FILE", "top --of calls --period :1==1 FILE",
]
ON_STACKS = ["flame FILE", "flame -o /dev/null FILE", "stats --of states --by stack FILE",
             "why --comm * FILE",
             "events FILE", "log --of disk FILE", "top --of locks FILE", "hist --of syscalls FILE"]


def as_bytes(content):
    """A folder becomes one run of bytes, as tests/fuzz/fuzzer.c takes it."""
    if isinstance(content, dict):
        return b"".join(FILE_MARK + name.split("/")[-1].encode() + b"\n" + as_bytes(data)
                        for name, data in content.items())
    return content.encode(errors="surrogateescape") if isinstance(content, str) else bytes(content)


def as_content(data):
    if not data.startswith(FILE_MARK):
        return data
    parts = [re.fullmatch(rb"([\w.-]*).?(.*)", part, re.S) for part in data.split(FILE_MARK)]
    return {part[1].decode()[:72]: part[2] for part in parts if part[1].strip(b".")}


def of_every_kind():
    script = Script().wait(0, 5, tid=1).switch(6, 0, 0, "R", 1).mark(7, "B|1|frame")
    script.add(8, 0, "softirq_raise", vec=3).add(10, 0, "softirq_entry", vec=3)
    script.add(20, 0, "irq_handler_entry", irq=5, name="eth0").add(25, 0, "irq_handler_exit", irq=5, ret=1)
    script.add(50, 0, "softirq_exit", vec=3).add(51, 1, "cpu_idle", state=1, cpu_id=1)
    script.add(52, 0, "cpu_frequency", state=800000, cpu_id=0).add(53, 1, "cpu_idle", state=-1, cpu_id=1)
    script.add(54, 0, "workqueue_execute_start", work=16, function=32).start_timer(55, 0, 70)
    script.add(56, 0, "workqueue_execute_end", work=16, function=32).mark(57, "E")
    return script.switch(58, 0, 1, "D", 0).lose(1, 3).wait(60, 5, tid=2, cpu=1).events


def schedules():
    return [of_every_kind(), Simulation(1, steps=50, cpus=2, threads=3).events]


def trace_dat():
    shift = Machine().pack("QIII6Q", 1, 1, 1, 2, 10**9, 10**9 + 8000, 100, 900, 1, 1)
    options = [(write_dat.TIME_SHIFT, shift), (write_dat.DATE, b"0x10\0"),
               (write_dat.TSC2NSEC, Machine().pack("IIQ", 256, 10, 5))]
    for events, machine in zip(schedules(), [Machine(), Machine(">", 4)]):
        dat = partial(Dat, events, kallsyms="00000020 t work_fn\n", strings='0x10 : "why"\n')
        yield from (dat(machine=machine).v6(), dat(options=options).v7(), dat().v7("zstd"),
                    dat(buffer_of=lambda event: "a" * event.cpu).v6())


def perf_data():
    for events in schedules():
        yield from (Perf(events).file(), Perf(events, stacks=True).pipe(), Perf(events).directory(),
                    Perf(events, compress=True).file(), Perf(events, Machine(">", 4)).file())


def ctf():
    calls = Script().add(0, 0, "lttng_ust_cyg_profile:func_entry", addr=16)
    yield Ctf(calls.add(4, 0, "lttng_ust_cyg_profile:func_exit", addr=16).events, user=True).v1()
    for events in schedules():
        yield from (Ctf(events).v1(packets=False), Ctf(events, ">", large=True).v1(), Ctf(events).v2())


def phone():
    story = Phone().smooth(2).frame(40_000, 27_000, 1000, 3, pause=(41_020, 65_990), by=(SERVER, 2))
    story.call(41_000, 66_000).slice(100, 200, "monitor contention with owner loader (102) at void a.b()")
    for time, letter in (10, "S"), (60_000, "F"):
        story.marker(time, 2, SERVER, letter, f"launching: {PACKAGE}", 0)
    return story


def perfetto():
    yield phone().as_perfetto(*frame_timeline(4, 1, 3, 40_020, 69_000, 64), thread_track(5, 102),
                              track_event(10, 1, 5, write_android.field(23, "f")), track_event(20, 2, 5))
    tree = [write_android.process_tree({1: 50, 2: 50})]
    for events in schedules():
        yield from (write_android.perfetto(events, more=tree), write_android.perfetto(events, compact=True),
                    write_android.perfetto(events, compress=True))


def text():
    yield phone().as_text()
    for name in "osnoise", "hwlat":
        yield gzip.decompress((ROOT / "tests" / "traces" / "latency-tracers" / f"{name}.txt.gz").read_bytes())
    for events in schedules():
        plain = write_text.ftrace(events).replace("print: ip=1 buf=", "tracing_mark_write: ")
        yield from (plain, write_text.latency(events), write_text.report(events), plain.encode("utf-16"),
                    write_text.perf_script(events, stacks=True), plain.replace("\n", "\r"),
                    write_android.atrace(plain), write_android.systrace(plain),
                    write_android.old_systrace(plain))
    yield ("# tracer: function_graph\n 1.5 |  0)  a-1  |             |  f() {\n"
           " 1.6 |  0)  a-1  |  2.000 us   |    leaf();\n 0)  a-1  =>  b-2\n"
           " 1.7 |  0)  a-1  | + 50.000 us |  } /* f */\n")
    yield "".join(f"  t-5 [000] ..... 100.{time:06}: {event}\n" for time, event in enumerate([
        "nmi_handler: handler() delta_ns: 1000 handled: 1", "tasklet_entry: tasklet=0xf1 function=bh",
        "tasklet_exit: tasklet=0xf1 function=bh", "rpm_status: usb1 status=RPM_ACTIVE",
        "rpm_suspend: usb1 flags-4 cnt-0  dep-0  auto-1 p-0 irq-0 child-0", "<stack trace>\n => schedule",
        "rpm_return_int: rpm_suspend+0x1/0x2:usb1 ret=0", "wakeup_source_activate: lock state=0x1",
        "sched_blocked_reason: pid=5 iowait=1 caller=io+0x1/0x2", "power_start: type=1 state=2 cpu_id=0",
    ]))
    yield from (path.read_bytes() for path in sorted((ROOT / "tests" / "cases").glob("*/trace*")))


def uftrace():
    for order in "<>":
        data = Uftrace(["main", "_Z3addi"], order).record(0, ENTRY, 0, "main").fork(2, 11)
        data.call(1, 3, 1, "_Z3addi", payload=bytes(16)).switch(4, True).switch(5, False)
        data.dlopen(7, "libx.so", ["plugin"]).call(8, 10, 1, "plugin").record(11, LOST, 0, 12)
        data.dlopen(12, "libx.so", ["again"], "/opt", "ab12cd").call(13, 14, 1, "again")
        data.session(20, 11, "other", ["start"], build_id="ef34").call(21, 25, 0, "start", tid=11)
        yield data.record(30, EXIT, 0, "main").folder()


def stacks():
    """Stacks, mappings, saved names and the events of locks and disks, in each format that has them."""
    mappings = [Mapping(0x1000, 0x2000, 0, 5, "/no/prices"), Mapping(0x1800, 0x3000, 0, 0, "//anon")]
    yield SampledPerf(mappings, [0x1010, 0x1801, 0x2801], build_id="ab" * 20).file()
    yield stacked_dat([0x1010, 0x9001], f"file ab12 /no/prices\nmap 0 0 1000 2000 {PID} 0\ngenerated {PID}\n"
                      "function 0 10 update\tprices.c:8\nfunction 1 9000 run\t\n",
                      f"thread {PID} cpus\t0-1,3\nthread {PID} cgroup\t/a/b\ncgroup /a cpu.max\t100 1000\n")
    script = Script().switch(0, 0, 0, "R", 1).switch(0, 1, 0, "R", 2)
    script.add(1, 0, "sys_enter_futex", uaddr=16, op=128, val=2).add(2, 0, "contention_begin", lock_addr=32,
                                                                     flags=4)
    script.add(3, 1, "block_rq_issue", dev=8 << 20, sector=0, nr_sector=8, rwbs="W").switch(4, 0, 1, "D", 0)
    script.add(5, 1, "block_rq_complete", dev=8 << 20, sector=0, nr_sector=8, rwbs="W").waking(6, 1, 1, 0)
    script.switch(7, 0, 0, "R", 1).add(8, 0, "contention_end", lock_addr=32).add(9, 0, "sys_exit_futex",
                                                                                 ret=0)
    yield from (Dat(script.events).v6(), Perf(script.events, stacks=True).file(),
                write_text.perf_script(script.events, stacks=True))
    script.switch(10, 0, 1, "D", 0).stack(10, 0, 1, "schedule io_schedule", "<00401000> /no/prices[+0x10]")
    yield write_text.ftrace(script.events)


def binaries():
    """Folders for --symfs, with a trace in each."""
    with tempfile.TemporaryDirectory() as folder:
        program = Program(Path(folder) / "prices")
        files = {"prices": program.path.read_bytes()}
    for how in {}, {"program": program}:
        trace = SampledPerf(program.mappings[:1], program.chain, path="/prices", **how).file()
        yield {"perf.data": trace, **files}


def option_values():
    return [
        'job : $evt.$name == "sched_waking" : $evt.next_pid == $begin.$evt.pid',
        'b(a) : !($evt.$payload.prio >= 100 || $evt.comm =* "t*") && $evt.$ctx.cpu_id != 0x1',
        'c(a) : $evt.$name == "sched_switch" : $parent.$begin.$evt.pid < 2.5', "p99<200us",
        "max <= 1.5ms", "count>0", "+1.5s", "100.000020", "2026-01-01 10:00:00.5", "1,2-4",
        "t*", "thread,cpu",
    ]


TAKING_VALUES = ["stats --period", "stats --period a:1==1 --period", "check --assert", "log --begin",
                 "why --at", "hist --min", "log --cpu", "log --comm", "stats --by", "log --prio"]
SMALL_TRACE = ROOT / "tests" / "cases" / "rt-flags" / "trace.txt"

FORMATS = [trace_dat, perf_data, ctf, perfetto, text, uftrace]
TARGETS = {
    **{seeds.__name__: Target(seeds, ON_TRACES) for seeds in FORMATS},
    "stacks": Target(stacks, ON_STACKS),
    "binaries": Target(binaries, [f"why --tid {PID} --path --symfs FILE folder/perf.data",
                                  "flame --symfs FILE folder/perf.data"]),
    "options": Target(option_values, [f"{words} TEXT {SMALL_TRACE}" for words in TAKING_VALUES]),
}
