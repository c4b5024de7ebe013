"""Events as perf.data, after perf.data-file-format.txt and perf_event_open(2)."""

from dataclasses import replace

from .compress import zstd
from .tracepoints import Machine, Tracepoints

LOST, COMM, SAMPLE, LOST_SAMPLES, SWITCH, SWITCH_CPU_WIDE = 2, 3, 9, 13, 14, 15
SAMPLE_ID_ALL, WRITE_BACKWARD = 18, 27
SWITCH_OUT, SWITCH_OUT_PREEMPT = 1 << 13, 1 << 14
ATTR, TRACING_DATA, FINISHED_ROUND, COMPRESSED = 64, 66, 68, 81
IP, TID, TIME, CALLCHAIN, CPU, PERIOD, RAW, IDENTIFIER = (1 << n for n in (0, 1, 2, 5, 7, 8, 10, 16))
FEATURE_TRACING, FEATURE_CPUS, FEATURE_DIRECTORY, FEATURE_COMPRESSED = 1, 7, 24, 27
FEATURE_SIMPLEPERF_META = 129
MAGIC = int.from_bytes(b"PERFILE2", "little")


def padded(data):
    return data + bytes(-len(data) % 8)


class Perf:
    def __init__(self, events, machine=None, attr_size=128, stacks=False, compress=False, backward=False,
                 loss_delay=0, events_per_round=200):
        """`backward` is perf record --overwrite. Older kernels stamp a loss `loss_delay` ns late."""
        self.backward, self.loss_delay, self.events_per_round = backward, loss_delay, events_per_round
        self.events, self.machine = events, machine or Machine()
        self.attr_size, self.stacks, self.compress = attr_size, stacks, compress
        self.pack = self.machine.pack
        self.tracepoints = Tracepoints(events, self.machine)
        self.cpus = max(event.cpu for event in events) + 1
        self.names = {}

    def ids(self, name):
        return [self.tracepoints.layouts[name][0] * 100 + cpu for cpu in range(self.cpus)]

    def attr(self, name):
        bits = [SAMPLE_ID_ALL] + [WRITE_BACKWARD] * self.backward
        flags = sum(1 << (63 - bit if self.machine.order == ">" else bit) for bit in bits)
        sampled = IP | TID | TIME | CPU | PERIOD | RAW | IDENTIFIER | CALLCHAIN * self.stacks
        number = self.tracepoints.layouts[name][0]
        start = self.pack("IIQQQQQ", 2, self.attr_size, number, 1, sampled, 0, flags)
        return start.ljust(self.attr_size, b"\0")

    def tracing_data(self):
        tracepoints = self.tracepoints
        return padded(tracepoints.preamble("0.6") + tracepoints.headers() + self.pack("I", 0)
                      + tracepoints.systems() + self.pack("IIQ", 0, 0, 0))

    def record(self, kind, body, misc=0):
        return self.pack("IHH", kind, misc, 8 + len(body)) + body

    def side_record(self, kind, body, event, delay=0, misc=0):
        sample_id = self.ids(event.name)[event.cpu]
        trailer = self.pack("IIQIIQ", event.pid, event.tid, event.time + delay, event.cpu, 0, sample_id)
        return self.record(kind, body + trailer, misc)

    def sampled_ids(self, event):
        return event.pid, event.tid

    def chain_of(self, event):
        return self.pack("QQQQ", 3, 2**64 - 128, 0x1000, 0x2000)

    def records_of(self, event):
        data, sample_id = b"", self.ids(event.name)[event.cpu]
        if event.lost_before:
            data += self.side_record(LOST, self.pack("QQ", sample_id, event.lost_before), event,
                                     self.loss_delay)
        if event.tid and self.names.get(event.tid) != (event.comm, event.pid):
            self.names[event.tid] = event.comm, event.pid
            name = padded(event.comm.encode(errors="surrogateescape") + b"\0")
            data += self.side_record(COMM, self.pack("II", event.pid, event.tid) + name, event)
        body = self.pack("QQIIQIIQ", sample_id, 0x1000, *self.sampled_ids(event), event.time, event.cpu, 0, 1)
        body += self.chain_of(event) * self.stacks
        raw = self.tracepoints.record(event)
        return data + self.record(SAMPLE, body + self.machine.sized("I", raw + bytes((4 - len(raw)) % 8)))

    def squeezed(self, data):
        """perf cuts the stream where it likes, in mid-record too."""
        if not self.compress:
            return data
        pieces = (data[at : at + 5001] for at in range(0, len(data), 5001))
        return b"".join(self.record(COMPRESSED, zstd(piece)) for piece in pieces)

    def rounds(self):
        """Each drains the CPUs' buffers in turn."""
        records = [(event, self.records_of(event)) for event in self.events]
        size = len(records) if self.backward else self.events_per_round
        for start in range(0, len(records), size):
            part = records[start : start + size][:: -1 if self.backward else 1]
            yield [self.squeezed(b"".join(data for event, data in part if event.cpu == cpu))
                   for cpu in range(self.cpus)]

    def data(self):
        data = b"".join(b"".join(buffers) + self.record(FINISHED_ROUND, b"") for buffers in self.rounds())
        # perf repeats the total at the end.
        if lost := sum(event.lost_before for event in self.events):
            data += self.side_record(LOST_SAMPLES, self.pack("Q", lost), self.events[-1])
        return data

    def file(self, data=None, features=None):
        data = self.data() if data is None else data
        features = {FEATURE_TRACING: self.tracing_data(),
                    FEATURE_CPUS: self.pack("II", self.cpus, self.cpus), **(features or {})}
        features = {number: section for number, section in features.items() if section is not None}
        if self.compress:
            features[FEATURE_COMPRESSED] = self.pack("IIIII", 0, 1, 1, 4, 1 << 20)
        ids, attrs = b"", b""
        for name in self.tracepoints.layouts:
            attrs += self.attr(name) + self.pack("QQ", 104 + len(ids), 8 * self.cpus)
            ids += self.pack("Q" * self.cpus, *self.ids(name))
        data_at = 104 + len(ids) + len(attrs)
        header = self.pack("9Q", MAGIC, 104, self.attr_size + 16, 104 + len(ids), len(attrs), data_at,
                           len(data), 0, 0)
        header += self.pack("4Q", *(sum(1 << number for number in features) >> bit & 2**64 - 1
                                    for bit in (0, 64, 128, 192)))
        index, sections = b"", b""
        for number in sorted(features):
            at = data_at + len(data) + 16 * len(features) + len(sections)
            index += self.pack("QQ", at, len(features[number]))
            sections += features[number]
        return header + ids + attrs + data + index + sections

    def pipe(self, records=None):
        data = self.pack("QQ", MAGIC, 16)
        for name in self.tracepoints.layouts:
            data += self.record(ATTR, self.attr(name) + self.pack("Q" * self.cpus, *self.ids(name)))
        tracing = self.tracing_data()
        data += self.record(TRACING_DATA, self.pack("II", len(tracing), 0)) + tracing
        return data + (self.data() if records is None else records)

    def directory(self):
        """As `perf record --threads` writes it."""
        files = {f"data.{cpu}": b"".join(parts) for cpu, parts in enumerate(zip(*self.rounds()))}
        start = self.record(FINISHED_ROUND, b"")
        return {**files, "data": self.file(start, {FEATURE_DIRECTORY: self.pack("Q", 1)})}


class SwitchRecords(Perf):
    """perf record --switch-events of the switches among the events: with -a, or else for these `tids`."""

    def __init__(self, events, tids=None):
        self.switches = [event for event in events if event.name == "sched_switch"]
        self.tids = tids
        super().__init__([replace(event, name="cpu_idle", fields={"state": 1, "cpu_id": 0})
                          for event in self.switches])
        self.switch_of = dict(zip(map(id, self.events), self.switches))

    def records_of(self, event):
        fields, data = self.switch_of[id(event)].fields, b""
        out = SWITCH_OUT | SWITCH_OUT_PREEMPT * (fields["prev_state"] in ("R", "R+"))
        for side, other, misc in ("prev", "next", out), ("next", "prev", 0):
            tid, other_tid = fields[f"{side}_pid"], fields[f"{other}_pid"]
            own = replace(event, tid=tid, pid=tid)
            name = padded(fields[f"{side}_comm"].encode() + b"\0")
            data = self.side_record(COMM, self.pack("II", tid, tid) + name, own) + data
            if self.tids is None:
                body = self.pack("II", other_tid, other_tid)
                data += self.side_record(SWITCH_CPU_WIDE, body, own, misc=misc)
            elif tid in self.tids:
                data += self.side_record(SWITCH, b"", own, misc=misc)
        return data


class Simpleperf(SwitchRecords):
    """simpleperf record --trace-offcpu: no formats, and a sample with no fields before each switch out."""

    def attr(self, name):
        sampled = IP | TID | TIME | CPU | PERIOD | IDENTIFIER
        return self.pack("IIQQQQQ", 2, self.attr_size, 91, 1, sampled, 0,
                         1 << SAMPLE_ID_ALL).ljust(self.attr_size, b"\0")

    def records_of(self, event):
        tid = self.switch_of[id(event)].tid
        body = self.pack("QQIIQIIQ", self.ids(event.name)[event.cpu], 0x1000, tid, tid, event.time, event.cpu,
                         0, 1)
        return self.record(SAMPLE, body) * (tid in self.tids) + super().records_of(event)

    def file(self):
        meta = b"event_type_info\0sched:sched_switch,2,91\0system_wide_collection\0false\0"
        return super().file(features={FEATURE_TRACING: None, FEATURE_SIMPLEPERF_META: meta})


def perf_file(events):
    return Perf(events).file()
