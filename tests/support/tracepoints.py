"""Raw tracepoint records and their `format` files, as trace.dat and perf.data hold them."""

import struct
from dataclasses import dataclass

from .events import CONTEXT_FLAGS
from .write_text import system_of

SIGNATURE = b"\x17\x08\x44tracing"
LONGS = {"prev_state", "clone_flags"}
POINTERS = {"handler", "reason", "function", "hrtimer", "timer", "work", "tasklet", "func", "ip",
            "lock_addr", "uaddr"}
WIDE = {"delta_ns", "now", "expires", "softexpires"}
MODERN_STATES = (
    '(REC->prev_state & ((((0x00 | 0x01 | 0x02 | 0x04 | 0x08 | 0x10 | 0x20 | 0x40) + 1) << 1) - 1)) ? '
    '__print_flags(REC->prev_state & 0xff, "|", { 0x01, "S" }, { 0x02, "D" }, { 0x04, "T" }, '
    '{ 0x08, "t" }, { 0x10, "X" }, { 0x20, "Z" }, { 0x40, "P" }, { 0x80, "I" }) : "R", '
    'REC->prev_state & (((0x00 | 0x01 | 0x3e | 0x40) + 1) << 1) ? "+" : ""'
)


@dataclass
class Machine:
    order: str = "<"
    long_size: int = 8
    dynamic_names: bool = False  # as since Linux 6.16
    states: str = MODERN_STATES

    def pack(self, form, *values):
        return struct.pack(self.order + form, *values)

    def sized(self, form, data):
        return self.pack(form, len(data)) + data


class Tracepoints:
    """A layout for each type among the events, taken from its first instance."""

    def __init__(self, events, machine, page_size=4096):
        self.machine, self.page_size = machine, page_size
        self.layouts = {}
        for event in events:
            if event.name not in self.layouts:
                self.layouts[event.name] = (300 + len(self.layouts), *self.lay_out(event))

    def lay_out(self, event):
        offset, fields = 8, []
        for key, value in event.fields.items():
            if key in LONGS or key in POINTERS:
                size = self.machine.long_size
                declaration = f"long {key}" if key in LONGS else f"void * {key}"
            elif isinstance(value, list):
                size, declaration = 8, f"unsigned long {key}[]"
            elif isinstance(value, int):
                size, declaration = (8, f"s64 {key}") if key in WIDE else (4, f"int {key}")
            elif "comm" in key and (not self.machine.dynamic_names or "switch" in event.name):
                size, declaration = 16, f"char {key}[16]"
            else:
                size, declaration = 4, f"__data_loc char[] {key}"
            offset += -offset % (1 if size == 16 else size)
            fields.append((key, declaration, offset, size))
            offset += size
        return fields, offset

    def format_file(self, name):
        number, fields, _ = self.layouts[name]
        common = [("unsigned short common_type", 0, 2), ("unsigned char common_flags", 2, 1),
                  ("unsigned char common_preempt_count", 3, 1), ("int common_pid", 4, 4)]
        text = f"name: {name}\nID: {number}\nformat:\n"
        for group in common, [field[1:] for field in fields]:
            for declaration, offset, size in group:
                signed = int(not declaration.startswith(("unsigned", "void")))
                text += f"\tfield:{declaration};\toffset:{offset};\tsize:{size};\tsigned:{signed};\n"
            text += "\n"
        printed = f'"%s%s", {self.machine.states}' if name == "sched_switch" else '""'
        return f"{text}print fmt: {printed}\n".encode()

    def record(self, event):
        pack = self.machine.pack
        number, fields, size = self.layouts[event.name]
        data = bytearray(pack("HBBi", number, CONTEXT_FLAGS[event.context], 2, event.tid))
        data += bytes(size - len(data))
        values = event.raw_fields()
        for key, declaration, offset, width in fields:
            value = values[key]
            if isinstance(value, int):
                raw = pack("Q" if width == 8 else "I", value % 2 ** (8 * width))
            elif isinstance(value, list):
                raw = pack("Q" * len(value), *value)
            elif declaration.startswith("__data_loc"):
                text = value.encode(errors="surrogateescape") + b"\0"
                raw = pack("I", len(text) << 16 | len(data))
                data += text
            else:
                # The kernel leaves whatever was there after a name's NUL.
                raw = (value.encode(errors="surrogateescape") + b"\0" + b"junk" * 4)[:16]
            data[offset : offset + width] = raw
        return bytes(data) + bytes(-len(data) % 4)

    def preamble(self, version):
        machine = self.machine
        flags = bytes([machine.order == ">", machine.long_size])
        return SIGNATURE + version.encode() + b"\0" + flags + machine.pack("I", self.page_size)

    def headers(self):
        long_size = self.machine.long_size
        page = (
            "\tfield: u64 timestamp;\toffset:0;\tsize:8;\tsigned:0;\n"
            f"\tfield: local_t commit;\toffset:8;\tsize:{long_size};\tsigned:1;\n"
            "\tfield: int overwrite;\toffset:8;\tsize:1;\tsigned:1;\n"
            f"\tfield: char data;\toffset:{8 + long_size};"
            f"\tsize:{self.page_size - 8 - long_size};\tsigned:1;\n"
        )
        sized = self.machine.sized
        return b"header_page\0" + sized("Q", page.encode()) + b"header_event\0" + sized("Q", b"#\n")

    def systems(self):
        by_system = {}
        for name in self.layouts:
            by_system.setdefault(system_of(name), []).append(self.format_file(name))
        data = self.machine.pack("I", len(by_system))
        for system, files in by_system.items():
            data += system.encode() + b"\0" + self.machine.pack("I", len(files))
            data += b"".join(self.machine.sized("Q", file) for file in files)
        return data


def cmdlines(events):
    names = {event.tid: event.comm for event in events if event.tid}
    return "".join(f"{tid} {comm}\n" for tid, comm in names.items()).encode(errors="surrogateescape")
