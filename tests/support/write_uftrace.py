"""A uftrace directory, as a dict of files. Times are microseconds."""

from collections import Counter

from .tracepoints import Machine

ORIGIN = 50 * 10**9
ENTRY, EXIT, LOST = 0, 1, 2


class Uftrace:
    def __init__(self, functions, order="<", sizes=False):
        """With `sizes`, symbols have sizes and no mark at their end."""
        self.sizes, self.sessions, self.pack = sizes, Counter(), Machine(order).pack
        self.order, self.files, self.tasks, self.addresses = order, {}, "", {}
        self.files["info"] = b"Ftrace!\0" + self.pack("IHBBQQQ", 4, 40, 1 + (order == ">"), 2, 0x63, 0, 0)
        self.session(0, 10, "app", functions).thread(0, 10)

    def add_task_line(self, kind, time, rest):
        self.tasks += f"{kind} timestamp={(ORIGIN + time * 1000) / 10**9:.9f} {rest}\n"
        return self

    def module(self, path, base, functions, build_id):
        """As in uftrace, a second module of one name gets a suffix, and no file if that is taken too."""
        name = path.split("/")[-1]
        header = f"# symbols: {len(functions) + 1}\n# path name: {path}\n"
        header += f"# build-id: {build_id}\n" if build_id else ""
        if not self.files.get(f"{name}.sym", header).startswith(header):
            name += f"-{build_id[:4] or format(sum(path.encode()), '04x')}"
        size = "00000100 " if self.sizes else ""
        lines = [f"{0x1000 + 0x100 * at:016x} {size}T {function}\n" for at, function in enumerate(functions)]
        lines += [] if self.sizes else [f"{0x9000:016x} ? __sym_end\n"]
        self.files.setdefault(f"{name}.sym", header + "".join(lines))
        self.addresses.update({function: base + 0x1008 + 0x100 * at for at, function in enumerate(functions)})

    def session(self, time, pid, name, functions, folder="/opt", build_id=""):
        self.sessions[name] += 1
        path, sid = f"{folder}/{name}", f"{name}{self.sessions[name]}"
        self.module(path, 0x400000, functions, build_id)
        self.files[f"sid-{sid}.map"] = (f"00400000-00410000 r-xp 00000000 00:00 0    {path}"
                                        + (f" build-id:{build_id}\n" if build_id else "\n"))
        return self.add_task_line("SESS", time, f'pid={pid} sid={sid} exename="{path}"')

    def dlopen(self, time, name, functions, folder="/lib", build_id="", base=0x7F000000, tid=10):
        self.module(f"{folder}/{name}", base, functions, build_id)
        return self.add_task_line("DLOP", time, f'tid={tid} sid=app1 base={base:x} libname="{folder}/{name}"')

    def thread(self, time, tid):
        return self.add_task_line("TASK", time, f"tid={tid} pid=10")

    def fork(self, time, pid):
        return self.add_task_line("FORK", time, f"pid={pid} ppid=10")

    def append(self, name, data):
        self.files[name] = self.files.get(name, b"") + data
        return self

    def packed(self, time, kind, depth, function, more=False):
        address = self.addresses.get(function, function)
        word = kind | more << 2 | 5 << 3 | depth << 6 | address << 16
        if self.order == ">":
            word = kind << 62 | more << 61 | 5 << 58 | depth << 48 | address
        return self.pack("QQ", ORIGIN + round(time * 1000), word)

    def record(self, time, kind, depth, function, tid=10, payload=b""):
        return self.append(f"{tid}.dat", self.packed(time, kind, depth, function, bool(payload)) + payload)

    def calls(self, time, lengths, function):
        """One after another, a microsecond apart."""
        records = []
        for length in lengths:
            records += self.packed(time, ENTRY, 0, function), self.packed(time + length, EXIT, 0, function)
            time += length + 1
        return self.append("10.dat", b"".join(records))

    def call(self, start, end, depth, function, **how):
        return self.record(start, ENTRY, depth, function, **how).record(end, EXIT, depth, function, **how)

    def switch(self, time, leaves):
        return self.append("perf-cpu0.dat",
                           self.pack("IHHIIQ", 14, 0x2000 * leaves, 24, 10, 10, ORIGIN + time * 1000))

    def folder(self):
        return {**self.files, "task.txt": self.tasks}
