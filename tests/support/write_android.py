"""Events as a Perfetto trace, after its .proto files, and text in Android's wrappers."""

import random
import zlib

from .events import STATE_BITS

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
}
GENERIC = 327
FLAGS = {"task": 0x01, "irq": 0x09, "softirq": 0x11}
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


def values_of(event):
    return {key: STATE_BITS[value] if key == "prev_state" else value for key, value in event.fields.items()}


def ftrace_event(event):
    if event.name in MESSAGES:
        number, names = MESSAGES[event.name]
        body = b"".join(field(names.split().index(key) + 1, value) for key, value in values_of(event).items())
    else:
        number, body = GENERIC, field(1, event.name)
        for key, value in event.fields.items():
            body += field(2, field(1, key) + field(4 if isinstance(value, int) else 3, value))
    return field(1, event.time) + field(2, event.tid) + field(5, FLAGS[event.context]) + field(number, body)


def compact_sched(events):
    names = sorted({e.fields.get("next_comm", e.fields.get("comm")) for e in events})
    data = b"".join(field(5, name) for name in names)
    layouts = {"sched_switch": {1: "delta", 2: "prev_state", 3: "next_pid", 4: "next_prio", 6: "next_comm"},
               "sched_waking": {7: "delta", 8: "pid", 9: "target_cpu", 10: "prio", 11: "comm", 12: "flags"}}
    for name, layout in layouts.items():
        rows, last = [], 0
        for event in (event for event in events if event.name == name):
            rows.append({**values_of(event), "delta": event.time - last, "flags": FLAGS[event.context]})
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


def perfetto(events, compact=False, compress=False, shuffle=False, more=(), interned=b""):
    """`more` are further packets, and `interned` goes with each bundle."""
    packets = []
    for cpu in sorted({event.cpu for event in events}):
        groups = []
        for event in (event for event in events if event.cpu == cpu):
            if not groups or event.lost_before or len(groups[-1]) == EVENTS_PER_BUNDLE:
                groups.append([])
            groups[-1].append(event)
        packets += [field(1, bundle(group, compact)) + interned for group in groups]
    if shuffle:
        random.Random(1).shuffle(packets)
    framed = [field(1, packet + field(10, 1)) for packet in [*packets, *more]]
    if not compress:
        return b"".join(framed)
    groups = (b"".join(framed[at : at + 7]) for at in range(0, len(framed), 7))
    return b"".join(field(1, field(50, zlib.compress(group))) for group in groups)


def atrace(text):
    return b"capturing trace... done\nTRACE:\n" + zlib.compress(text.encode())


def systrace(text):
    return (
        "<!DOCTYPE html>\n<html>\n<head><script>var a = '# tracer: nop';</script></head>\n<body>\n"
        '<!-- BEGIN TRACE -->\n  <script class="trace-data" type="application/text">\nPROCESS DUMP\n'
        f'  </script>\n  <script class="trace-data" type="application/text">\n{text}  </script>\n'
        '  <script class="trace-data" type="application/text">\n{"traceEvents": []}  </script>\n'
        "<!-- END TRACE -->\n</body>\n</html>\n"
    )


def old_systrace(text):
    """It escaped nothing but the ends of lines."""
    lines = text.replace("\n", "\\n\\\n")
    return (f'<!DOCTYPE HTML>\n<html>\n<body>\n<!-- BEGIN TRACE -->\n<script>\nvar linuxPerfData = "\\\n'
            f'{lines}";\n</script>\n<!-- END TRACE -->\n</body>\n</html>\n')
