"""Events as a Perfetto trace, after its .proto files, and text in Android's wrappers."""

import random
import zlib
from dataclasses import dataclass

from .compress import zstd
from .events import CONTEXT_FLAGS

WAKE = "comm pid prio success target_cpu"
MESSAGES = {
    "sched_switch": (4, "prev_comm prev_pid prev_prio prev_state next_comm next_pid next_prio"),
    "print": (3, "ip buf"), "cpu_idle": (13, "state cpu_id"), "sched_wakeup": (17, WAKE),
    "sched_waking": (20, WAKE), "softirq_entry": (24, "vec"), "softirq_exit": (25, "vec"),
    "irq_handler_entry": (36, "irq name"), "irq_handler_exit": (37, "irq ret"),
    "sched_wakeup_new": (114, WAKE), "task_newtask": (235, "pid comm clone_flags oom_score_adj"),
    "task_rename": (236, "pid oldcomm newcomm oom_score_adj"),
    "sched_process_exit": (238, "comm pid tgid prio"),
    "sched_process_fork": (239, "parent_comm parent_pid child_comm child_pid"),
    "sched_blocked_reason": (18, "pid caller io_wait"),
    "sched_migrate_task": (491, "comm pid prio orig_cpu dest_cpu"),
    "sched_pi_setprio": (353, "comm newprio oldprio pid"), "cpu_frequency": (11, "state cpu_id"),
    "binder_transaction": (50, "debug_id target_node to_proc to_thread reply code flags"),
    "binder_transaction_received": (51, "debug_id"),
}
GENERIC = 327
EVENTS_PER_BUNDLE = 30


def varint(value):
    value %= 2**64
    data = bytearray()
    while value > 127:
        data.append(value & 127 | 128)
        value >>= 7
    return bytes(data) + bytes([value])


def field(number, value):
    if isinstance(value, int):
        return varint(number << 3) + varint(value)
    data = value.encode(errors="surrogateescape") if isinstance(value, str) else value
    return varint(number << 3 | 2) + varint(len(data)) + data


def ftrace_event(event):
    fields, flags = event.raw_fields().items(), CONTEXT_FLAGS[event.context]
    if event.name in MESSAGES:
        number, names = MESSAGES[event.name]
        body = b"".join(field(names.split().index(key) + 1, value) for key, value in fields)
    else:
        number, body = GENERIC, field(1, event.name)
        for key, value in fields:
            body += field(2, field(1, key) + field(4 if isinstance(value, int) else 3, value))
    return field(1, event.time) + field(2, event.tid) + field(5, flags) + field(number, body)


def compact_sched(events):
    names = sorted({e.fields.get("next_comm", e.fields.get("comm")) for e in events})
    data = b"".join(field(5, name) for name in names)
    layouts = {"sched_switch": {1: "delta", 2: "prev_state", 3: "next_pid", 4: "next_prio", 6: "next_comm"},
               "sched_waking": {7: "delta", 8: "pid", 9: "target_cpu", 10: "prio", 11: "comm", 12: "flags"}}
    for name, layout in layouts.items():
        rows, last = [], 0
        for event in (event for event in events if event.name == name):
            rows.append(dict(event.raw_fields(), delta=event.time - last, flags=CONTEXT_FLAGS[event.context]))
            last = event.time
        for number, key in layout.items():
            column = (names.index(row[key]) if "comm" in key else row[key] for row in rows)
            data += field(number, b"".join(map(varint, column)))
    return data


def bundle(events, compact):
    packed = [e for e in events if compact and e.name in ("sched_switch", "sched_waking")]
    data = field(1, events[0].cpu) + field(3, 1) * bool(events[0].lost_before)
    data += b"".join(field(2, ftrace_event(event)) for event in events if event not in packed)
    return data + field(4, compact_sched(packed)) * bool(packed)


def process_tree(pid_of):
    return field(2, b"".join(field(2, field(1, tid) + field(3, pid)) for tid, pid in pid_of.items()))


def trace_config(ftrace_buffer=0):
    return field(33, field(1, field(1, 1024)) * 2
                 + field(2, field(1, field(1, "linux.ftrace") + field(2, ftrace_buffer))))


def service_stats(buffer, counter):
    """Of two buffers, one of which has counted something."""
    return field(35, b"".join(field(1, field(counter, 40 * (each == buffer))) for each in range(2)))


def bundles_of(events, drain_ns=None):
    """Lists of one CPU's events. With `drain_ns`, the CPUs are read in turn that often."""
    def turn(event):
        return drain_ns and (event.time - events[0].time) // drain_ns, event.cpu

    groups = []
    for event in sorted(events, key=turn):
        if (not groups or event.lost_before or len(groups[-1]) == EVENTS_PER_BUNDLE
                or turn(event) != turn(groups[-1][0])):
            groups.append([])
        groups[-1].append(event)
    return groups


@dataclass
class Loss:
    """
    What becomes of some of bundles_of(): the first are "overwritten", the last are "discarded", a
    writer "dropped" them, or each has a parse "error" that costs the middle of it.
    """
    kind: str
    bundles: range

    def missing(self, place, group):
        if place not in self.bundles:
            return []
        return group[len(group) // 3 : len(group) * 2 // 3 + 1] if self.kind == "error" else group


def bundle_packets(groups, compact, loss, end_field):
    ends, after_drop = {}, False
    for place, group in enumerate(groups):
        cpu, missing = group[0].cpu, loss.missing(place, group)
        kept = [event for event in group if event not in missing]
        data = bundle(kept, compact) if kept else field(1, cpu)
        data += field(end_field, ends.get(cpu, 0)) if end_field else b""
        if missing and loss.kind != "error":
            ends[cpu], after_drop = group[-1].time, True
            continue
        if missing:
            data += field(8, field(1, group[len(group) // 4].time) + field(2, 15))
        if kept:
            ends[cpu] = kept[-1].time
        yield field(1, data) + field(42, 1) * after_drop
        after_drop = False


def packets(*contents, sequence=1):
    return b"".join(field(1, content + field(10, sequence)) for content in contents)


def perfetto(events, compact=False, compress=False, shuffle=False, more=(), interned=b"",
             drain_ns=None, loss=None, end_field=None, buffer=0):
    """
    `more` are further packets, and `interned` goes with each bundle. `compress` may be "zstd".
    `end_field` states where the previous bundle ended: 9 in v44 to v46, and 10 since. A `loss`
    happens in that `buffer`, and comes with the config and statistics that tell of it.
    """
    groups = bundles_of(events, drain_ns)
    contents = [each + interned for each in bundle_packets(groups, compact, loss or Loss("", []), end_field)]
    if shuffle:
        random.Random(1).shuffle(contents)
    if loss:
        counter = {"overwritten": 3, "discarded": 18, "dropped": 19, "error": 2}[loss.kind]
        flush = [field(34, field(1, 2))] * (loss.kind != "discarded")
        contents = [trace_config(buffer), *contents, *flush, service_stats(buffer, counter)]
    framed = [packets(content) for content in [*contents, *more]]
    if not compress:
        return b"".join(framed)
    number, pack = (133, zstd) if compress == "zstd" else (50, zlib.compress)
    groups = (b"".join(framed[at : at + 7]) for at in range(0, len(framed), 7))
    return b"".join(field(1, field(number, pack(group))) for group in groups)


def atrace(text):
    return b"capturing trace... done\nTRACE:\n" + zlib.compress(text.encode())


def systrace(text, processes=()):
    """`processes` are full names, by pid."""
    dump = "USER PID PPID VSZ RSS WCHAN PC S NAME COMM\n"
    dump += "".join(f"u0_a1 {pid} 1 9000 800 0 0 S {name} app_process64\n" for pid,
                    name in dict(processes).items())
    return (
        "<!DOCTYPE html>\n<html>\n<head><script>var a = '# tracer: nop';</script></head>\n<body>\n"
        '<!-- BEGIN TRACE -->\n  <script class="trace-data" type="application/text">\nPROCESS DUMP\n'
        f'{dump}  </script>\n  <script class="trace-data" type="application/text">\n{text}  </script>\n'
        '  <script class="trace-data" type="application/text">\n{"traceEvents": []}  </script>\n'
        "<!-- END TRACE -->\n</body>\n</html>\n"
    )


def old_systrace(text):
    """It escaped nothing but the ends of lines."""
    lines = text.replace("\n", "\\n\\\n")
    return (f'<!DOCTYPE HTML>\n<html>\n<body>\n<!-- BEGIN TRACE -->\n<script>\nvar linuxPerfData = "\\\n'
            f'{lines}";\n</script>\n<!-- END TRACE -->\n</body>\n</html>\n')
