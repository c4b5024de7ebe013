"""Events in the text dialects, after the tools' own print formats."""

from .events import SOFTIRQS

FLAGS = {"task": "d..2.", "irq": "d.h3.", "softirq": "d.s3."}
RT_FLAGS = {"task": "d.L.211", "irq": "dN.h3..", "softirq": "d..s3.1"}
PLUGIN_LETTERS = {"R+": "R", "I": "W", "P": "x", "X": "Z", "Z": "X"}
FORMS = {"target_cpu": "{:03}", "clone_flags": "{:x}", "ret": "handled", "hrtimer": "{:x}"}
SYSTEMS = {"sched": "sched", "task": "task", "irq": "irq", "softirq": "irq", "cpu": "power",
           "hrtimer": "timer", "print": "ftrace", "block": "block", "sys": "syscalls", "contention": "lock"}


def system_of(event_name):
    return SYSTEMS.get(event_name.split("_")[0], "irq_vectors")


def pairs(fields):
    return " ".join(f"{key}={value}" for key, value in fields.items())


def kernel_wording(event):
    fields = dict(event.fields)
    if "wording" in fields:
        return fields["wording"]
    if event.name == "sched_switch":
        items = list(fields.items())
        return f"{pairs(dict(items[:4]))} ==> {pairs(dict(items[4:]))}"
    if event.name == "sched_process_fork":
        return pairs({key.removeprefix("parent_"): value for key, value in fields.items()})
    if event.name == "binder_transaction":
        return ("transaction={debug_id} dest_node={target_node} dest_proc={to_proc} dest_thread={to_thread} "
                "reply={reply} flags={flags:#x} code={code:#x}").format(**fields)
    if event.name == "binder_transaction_received":
        return "transaction={debug_id}".format(**fields)
    if event.name == "nmi_handler":
        return "{handler}() delta_ns: {delta_ns} handled: 1".format(**fields)
    if "vec" in fields:
        return f"vec={fields['vec']} [action={SOFTIRQS[fields['vec']]}]"
    for key, form in FORMS.items():
        if key in fields:
            fields[key] = form.format(fields[key])
    return pairs(fields)


def raw_wording(event):
    fields = event.raw_fields()
    if "clone_flags" in fields:
        fields["clone_flags"] = hex(fields["clone_flags"])
    return " " + pairs(fields)


def plugin_wording(event):
    if event.name == "sched_switch":
        state = event.fields["prev_state"]
        form = "{prev_comm}:{prev_pid} [{prev_prio}] {0} ==> {next_comm}:{next_pid} [{next_prio}]"
        return form.format(PLUGIN_LETTERS.get(state, state), **event.fields)
    if event.name in ("sched_wakeup", "sched_wakeup_new"):
        return "{comm}:{pid} [{prio}] CPU:{target_cpu:03}".format(**event.fields)
    return kernel_wording(event)


def seconds(time, digits):
    return f"{time // 10**9:5}.{time % 10**9 // 10 ** (9 - digits):0{digits}}"


def column(name, width):
    """As C pads it, by bytes."""
    return " " * (width - len(name.encode(errors="surrogateescape"))) + name


def ftrace(events, flags=FLAGS, tgid=False, digits=6, header="# tracer: nop\n#\n"):
    lines = [header]
    for event in events:
        if event.lost_before:
            lines.append(f"CPU:{event.cpu} [LOST {event.lost_before} EVENTS]\n")
        process = f"({event.pid or '-------':>7}) " if tgid else ""
        lines.append(
            f"{column(event.comm, 16)}-{event.tid:<7} {process}[{event.cpu:03}] "
            f"{flags[event.context] if flags else ''} {seconds(event.time, digits)}: "
            f"{event.name}{'' if event.name.startswith('<') else ': '}{kernel_wording(event)}\n"
        )
    return "".join(lines)


def latency(events):
    lines = ["# tracer: nop\n#\n"]
    for number, event in enumerate(events):
        lines.append(
            f"{event.comm[:8]:>8}-{event.tid:<7} {event.cpu:3}{FLAGS[event.context]} "
            f"{event.time // 1000:4}us{' +!#'[number % 4]}: {event.name}: {kernel_wording(event)}\n"
        )
    return "".join(lines)


def report(events, wording=plugin_wording, digits=6, short=False, buffer_of=lambda event: ""):
    lines = [f"cpus={max(event.cpu for event in events) + 1}\n"]
    for event in events:
        prefix = f"{buffer_of(event)}: " if buffer_of(event) else ""
        if event.lost_before:
            lines.append(f"{prefix}CPU:{event.cpu} [{event.lost_before} EVENTS DROPPED]\n")
        if short:
            task = f"{event.comm[:8]:>8}-{event.tid:<5} {event.cpu:3}{FLAGS[event.context]}"
        else:
            task = f"{column(event.comm, 16)}-{event.tid:<5} [{event.cpu:03}]"
        label = f"{event.name}:"
        lines.append(f"{prefix}{task} {seconds(event.time, digits)}: {label:21} {wording(event)}\n")
    return "".join(lines)


def perf_script(events, digits=6, cpu=True, stacks=False, pids=False):
    lines = []
    for event in events:
        name = event.comm if event.tid else "swapper"
        ids = f"{event.pid:5}/{event.tid:<5}" if pids else f"{event.tid:5}"
        start = f"{name if stacks else column(name, 16)} {ids} "
        start += f"[{event.cpu:03}] " * cpu + f"{seconds(event.time, digits)}: "
        if event.lost_before:
            lines.append(f"{start}PERF_RECORD_LOST lost {event.lost_before}\n")
        label = f"{system_of(event.name)}:{event.name}"
        lines.append(f"{start}{label:>26}: {kernel_wording(event)}\n")
        if stacks:
            lines.append("\tffffffffa865b038 __schedule+0x4f8 ([kernel.kallsyms])\n")
            lines.append("\t    7f3c1a2b4e10 [unknown] (/usr/lib/libc.so.6)\n\n")
    return "".join(lines)
