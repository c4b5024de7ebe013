"""A real program, and traces in which a thread sleeps in it."""

import re
import struct
import subprocess
from collections import namedtuple
from pathlib import Path

from .events import Script
from .write_dat import CPU_STATS, Dat
from .write_perf import CALLCHAIN, SAMPLE, Perf, padded

SOURCE = Path(__file__).with_name("prices.c")
MMAP2, HAS_BUILD_ID, IN_USER, USER_MARK = 10, 1 << 14, 2, 2**64 - 512
USER_REGISTERS, USER_STACK, REGISTERS_BP_SP_IP = 1 << 12, 1 << 13, 0b111 << 6
FEATURE_ARCH = 6
PID = 7
Mapping = namedtuple("Mapping", "start end offset inode path")


class Program:
    """prices.c, built without frame pointers and run once."""

    def __init__(self, path, *flags):
        self.path = path
        subprocess.run(["cc", "-O1", "-g", "-D_GNU_SOURCE", "-Wl,--build-id", *flags, "-o", path, SOURCE],
                       check=True)
        registers, stack, returns, *maps = subprocess.check_output([path], text=True).splitlines()
        self.registers = [int(word, 16) for word in registers.split()]
        self.stack = bytes.fromhex(stack)
        self.chain = [int(word, 16) for word in returns.split()]
        found = re.findall(r"^(\w+)-(\w+) r-xp (\w+) \S+ (\d+) +(/.*)", "\n".join(maps), re.M)
        self.mappings = [Mapping(*(int(word, 16) for word in words), int(inode), path)
                         for *words, inode, path in found]
        notes = subprocess.check_output(["readelf", "-n", path], text=True)
        self.build_id = re.search(r"Build ID: (\w+)", notes)[1]


def sleeping():
    """Thread 7 is blocked for 90 microseconds."""
    script = Script().switch(0, 0, 0, "R", PID).switch(10, 0, PID, "D", 0)
    return script.wakeup(100, 0, PID, 0).switch(101, 0, 0, "R", PID).switch(110, 0, PID, "S", 0)


class SampledPerf(Perf):
    """`sleeping`, with a user stack at the switch: a chain, or else a copy of the program's stack."""

    def __init__(self, mappings, chain=None, program=None, build_id=None, path=None):
        super().__init__(sleeping().events)
        self.mappings, self.chain, self.program = mappings, chain, program
        self.build_id, self.path = build_id, path

    def attr(self, name):
        attr = bytearray(super().attr(name))
        sampled, = struct.unpack_from("Q", attr, 24)
        struct.pack_into("Q", attr, 24,
                         sampled | (USER_REGISTERS | USER_STACK if self.program else CALLCHAIN))
        struct.pack_into("Q", attr, 80, REGISTERS_BP_SP_IP)
        return bytes(attr)

    def mapping_record(self, mapping, event):
        """`path` and `build_id` are the first mapping's."""
        is_first = mapping is self.mappings[0]
        has_id = is_first and self.build_id
        body = self.pack("IIQQQ", PID, PID, mapping.start, mapping.end - mapping.start, mapping.offset)
        body += self.pack("B3x20s", 20, bytes.fromhex(has_id)) if has_id else self.pack("3Q", 0,
                                                                                        mapping.inode, 0)
        path = self.path if is_first and self.path else mapping.path
        body += self.pack("II", 5, 2) + padded(path.encode() + b"\0")
        return self.side_record(MMAP2, body, event, misc=IN_USER | (HAS_BUILD_ID if has_id else 0))

    def records_of(self, event):
        is_sampled = event.fields.get("prev_state") == "D"
        body = self.pack("QQIIQIIQ", self.ids(event.name)[0], 0, event.pid, event.tid, event.time, 0, 0, 1)
        if not self.program:
            chain = [USER_MARK, *self.chain] if is_sampled else []
            body += self.pack(f"{len(chain) + 1}Q", len(chain), *chain)
        raw = self.tracepoints.record(event)
        body += self.machine.sized("I", raw + bytes((4 - len(raw)) % 8))
        if self.program and is_sampled:
            stack = self.program.stack
            body += self.pack("5Q", 2, *self.program.registers, len(stack)) + stack + self.pack("Q",
                                                                                                len(stack))
        elif self.program:
            body += bytes(16)
        mappings = self.mappings if event is self.events[0] else []
        return b"".join(self.mapping_record(each, event) for each in mappings) + self.record(SAMPLE, body, 1)

    def file(self):
        return super().file(features={FEATURE_ARCH: self.machine.sized("I", b"x86_64".ljust(64, b"\0"))})


def stacked_dat(chain, code, facts=""):
    """`sleeping` as record writes it, with these lines for the code and the facts."""
    script = sleeping().add(10.5, 0, "user_stack", by=PID, tgid=PID, caller=chain)
    options = [(CPU_STATS, f"The code in user stacks:\n{code}\0".encode()),
               (CPU_STATS, f"Facts about the machine:\n{facts}\0".encode())]
    return Dat(sorted(script.events, key=lambda event: event.time), options=options).v6()
