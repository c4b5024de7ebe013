"""A uftrace directory, as a dict of files. Times are microseconds."""

import struct

ORIGIN = 50 * 10**9
ENTRY, EXIT, LOST = 0, 1, 2


def seconds(time):
    return f"{(ORIGIN + time * 1000) / 10**9:.9f}"


class Uftrace:
    def __init__(self, functions, order="<"):
        self.order, self.files, self.tasks, self.addresses = order, {}, "", {}
        self.files["info"] = b"Ftrace!\0" + self.pack("IHBBQQQ", 4, 40, 1 + (order == ">"), 2, 0x63, 0, 0)
        self.session(0, 10, "app", functions)
        self.tasks += f"TASK timestamp={seconds(0)} tid=10 pid=10\n"

    def pack(self, form, *values):
        return struct.pack(self.order + form, *values)

    def module(self, name, base, functions):
        lines = [f"{0x1000 + 0x100 * place:016x} T {function}\n" for place, function in enumerate(functions)]
        self.files[f"{name}.sym"] = "".join(lines) + f"{0x9000:016x} ? __sym_end\n"
        self.addresses.update({function: base + 0x1008 + 0x100 * at for at, function in enumerate(functions)})

    def session(self, time, pid, name, functions):
        self.module(name, 0x400000, functions)
        self.files[f"sid-{name}1.map"] = f"00400000-00410000 r-xp 00000000 00:00 0    /opt/{name}\n"
        self.tasks += f'SESS timestamp={seconds(time)} pid={pid} sid={name}1 exename="/opt/{name}"\n'
        return self

    def dlopen(self, time, name, functions):
        self.module(name, 0x7F000000, functions)
        self.tasks += f'DLOP timestamp={seconds(time)} tid=10 sid=app1 base=7f000000 libname="/lib/{name}"\n'
        return self

    def fork(self, time, pid):
        self.tasks += f"FORK timestamp={seconds(time)} pid={pid} ppid=10\n"
        return self

    def append(self, name, data):
        self.files[name] = self.files.get(name, b"") + data
        return self

    def record(self, time, kind, depth, function, tid=10, payload=b""):
        address, more = self.addresses.get(function, function), bool(payload)
        word = kind | more << 2 | 5 << 3 | depth << 6 | address << 16
        if self.order == ">":
            word = kind << 62 | more << 61 | 5 << 58 | depth << 48 | address
        return self.append(f"{tid}.dat", self.pack("QQ", ORIGIN + time * 1000, word) + payload)

    def call(self, start, end, depth, function, **how):
        return self.record(start, ENTRY, depth, function, **how).record(end, EXIT, depth, function, **how)

    def switch(self, time, leaves):
        return self.append("perf-cpu0.dat",
                           self.pack("IHHIIQ", 14, 0x2000 * leaves, 24, 10, 10, ORIGIN + time * 1000))

    def folder(self):
        return {**self.files, "task.txt": self.tasks}
