"""Events as trace.dat, after trace-cmd.dat.v6(5) and trace-cmd.dat.v7(5)."""

import random
import zlib

from .compress import zstd
from .tracepoints import Machine, Tracepoints, cmdlines

PADDING, TIME_EXTEND, TIME_STAMP = 29, 30, 31
DATE, CPU_STATS, BUFFER, TRACE_CLOCK, OFFSET, CPU_COUNT, TIME_SHIFT, TSC2NSEC = 1, 2, 3, 4, 7, 8, 12, 14
PAGES_PER_CHUNK = 3


class Ring:
    """Fills pages as the kernel does, and uses every type of record now and then."""

    def __init__(self, tracepoints):
        self.tracepoints, self.machine = tracepoints, tracepoints.machine
        self.random = random.Random(1)

    def header(self, kind, delta):
        big = self.machine.order == ">"
        return self.machine.pack("I", kind << 27 | delta if big else delta << 5 | kind)

    def split(self, kind, time):
        return self.header(kind, time % 2**27) + self.machine.pack("I", time >> 27)

    def frame(self, event, last):
        record, delta, data = self.tracepoints.record(event), event.time - last, b""
        if self.random.random() < 0.03:
            data, delta = self.split(TIME_STAMP, event.time % 2**59), 0
        elif delta >= 2**27:
            data, delta = self.split(TIME_EXTEND, delta), 0
        elif delta > 1 and self.random.random() < 0.05:
            data = self.header(PADDING, 1) + self.machine.pack("I", 12) + b"\xee" * 8
            delta -= 1
        if len(record) > 112 or self.random.random() < 0.05:
            return data + self.header(0, delta) + self.machine.pack("I", len(record) + 4) + record
        return data + self.header(len(record) // 4, delta) + record

    def page(self, first, data):
        long = "Q" if self.machine.long_size == 8 else "I"
        commit = len(data) | (3 << 30 if first.lost_before else 0)
        page = self.machine.pack("Q" + long, first.time, commit) + data
        page += self.machine.pack(long, first.lost_before)
        return page.ljust(self.tracepoints.page_size, b"\0")

    def pages(self, events):
        room = self.tracepoints.page_size - 8 - 2 * self.machine.long_size
        pages, first, data, last = [], None, b"", 0
        for event in events:
            framed = self.frame(event, last if first else event.time)
            if first and (event.lost_before or len(data) + len(framed) > room):
                filler = self.header(PADDING, 0) if len(data) + 4 <= room else b""
                pages.append(self.page(first, data + filler * (len(pages) % 2)))
                first, data, framed = None, b"", self.frame(event, event.time)
            first, data, last = first or event, data + framed, event.time
        return pages + [self.page(first, data)] if first else []


class Dat:
    def __init__(self, events, machine=None, buffer_of=lambda event: "", clock="mono", options=(),
                 kallsyms="", strings="", page_size=4096, unkept=()):
        """`unkept` are events that trace-cmd record -m read and then dropped."""
        self.machine = machine or Machine()
        self.tracepoints = Tracepoints(events, self.machine, page_size)
        self.cpus = max(event.cpu for event in events) + 1
        self.clock, self.options = clock, [*options]
        self.buffers = {"": [[] for _ in range(self.cpus)]}
        for event in events:
            tracks = self.buffers.setdefault(buffer_of(event), [[] for _ in range(self.cpus)])
            tracks[event.cpu].append(event)
        self.options.append((TRACE_CLOCK, f"local [{clock}]\n\0".encode()))
        for name, tracks in self.buffers.items():
            self.options += [(CPU_STATS, f"\nBuffer: {name}\n\n\0".encode())] * bool(name)
            for cpu, track in enumerate(tracks):
                lost = sum(event.lost_before for event in track)
                read = len(track) + sum(event.cpu == cpu for event in unkept)
                stats = f"CPU: {cpu}\nentries: 0\noverrun: {lost}\nread events: {read}\n\0"
                self.options.append((CPU_STATS, stats.encode()))
        sized = self.machine.sized
        self.parts = [self.tracepoints.headers(), self.machine.pack("I", 0),
                      self.tracepoints.systems(), sized("I", kallsyms.encode()),
                      sized("I", strings.encode()), sized("Q", cmdlines(events))]
        self.data = bytearray()

    def option(self, number, data):
        return self.machine.pack("H", number) + self.machine.sized("I", data)

    def point_here(self, at):
        self.data[at : at + 8] = self.machine.pack("Q", len(self.data))

    def align(self):
        self.data += bytes(-len(self.data) % self.tracepoints.page_size)

    def v6(self):
        pack = self.machine.pack
        self.data = bytearray(self.tracepoints.preamble("6") + b"".join(self.parts))
        self.data += pack("I", self.cpus) + b"options  \0"
        self.data += b"".join(self.option(*option) for option in self.options)
        pointers = {}
        for name in list(self.buffers)[1:]:
            pointers[name] = len(self.data) + 6
            self.data += self.option(BUFFER, bytes(8) + name.encode() + b"\0")
        self.data += pack("H", 0)
        for name, tracks in self.buffers.items():
            if name:
                self.point_here(pointers[name])
            index = len(self.data) + 10
            self.data += b"flyrecord\0" + bytes(16 * self.cpus)
            self.data += self.machine.sized("Q", f"[{self.clock}]".encode())
            for cpu, track in enumerate(tracks):
                self.align()
                pages = b"".join(Ring(self.tracepoints).pages(track))
                at = index + 16 * cpu
                self.data[at : at + 16] = pack("QQ", len(self.data), len(pages))
                self.data += pages
        return bytes(self.data)

    def v7(self, compression="none"):
        pack = self.machine.pack
        squeeze = {"zlib": zlib.compress, "zstd": zstd}.get(compression)

        def block(data):
            return pack("II", len(squeeze(data)), len(data)) + squeeze(data)

        def add_options(pointer, options):
            self.point_here(pointer)
            body = b"".join(self.option(*option) for option in [*options, (0, bytes(8))])
            self.data += pack("HHIQ", 0, 0, 0, len(body)) + body
            return len(self.data) - 8

        self.data = bytearray(self.tracepoints.preamble("7") + f"{compression}\0\0".encode())
        pointer, options = len(self.data), [(CPU_COUNT, pack("I", self.cpus))]
        self.data += bytes(8)
        for number, part in enumerate(self.parts, start=16):
            options.append((number, pack("Q", len(self.data))))
            body = block(part) if squeeze else part
            self.data += pack("HHIQ", number, bool(squeeze), 0, len(body)) + body
        pointer = add_options(pointer, options + self.options)
        for name, tracks in self.buffers.items():
            start, index = len(self.data), []
            self.data += pack("HHIQ", BUFFER, bool(squeeze), 0, 0)
            for cpu, track in enumerate(tracks):
                pages = Ring(self.tracepoints).pages(track)
                if not pages:
                    continue
                self.align()
                chunks = [b"".join(pages[i : i + PAGES_PER_CHUNK])
                          for i in range(0, len(pages), PAGES_PER_CHUNK)]
                body = b"".join(map(block, chunks) if squeeze else chunks)
                index.append(pack("IQQ", cpu, len(self.data), len(body)))
                self.data += (pack("I", len(chunks)) if squeeze else b"") + body
            self.data[start + 8 : start + 16] = pack("Q", len(self.data) - start - 16)
            about = pack("Q", start) + f"{name}\0{self.clock}\0".encode()
            about += pack("II", self.tracepoints.page_size, len(index)) + b"".join(index)
            pointer = add_options(pointer, [(BUFFER, about)])
        return bytes(self.data)


def dat_file(events):
    return Dat(events).v6()
