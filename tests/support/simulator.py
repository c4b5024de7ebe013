"""
Random schedules whose waits and holders are known by construction. The simulator decides what
happens and logs it as the kernel would; it never reads its own events back.
"""

import random
from collections import Counter
from dataclasses import dataclass, field, replace

from .events import SOFTIRQS, Event

NAMES = ["audio", "a b", "x:1 [120] S", "pid=1 x", "a ==> b", "[br] [001]", "dash-12-34", "(p) ( 1)",
         "żółć", "# hash", "12345", "kworker/0:1", "q\"u,o'te\\", "<idle>"]
DEVICES = {27: "eth0", 31: "nvme0q1"}
SLEEPS = {"S": "sleeping", "I": "sleeping", "D": "blocked", "T": "stopped"}
DOING_AT_FIRST = {"woken": "waking", "new": "queued", "preempted": "queued", "running": "running"}


@dataclass(eq=False)
class Thread:
    tid: int
    pid: int
    comm: str
    prio: int
    cpu: int
    doing: str = "asleep"  # or waking, queued, running
    span: object = None


@dataclass
class Span:
    thread: Thread
    kind: str
    start: int
    queued_at: int = None
    waker: tuple = None
    end: int = None
    comm: str = None
    prio: int = None
    cpu: int = None
    interrupted: int = 0
    held: Counter = field(default_factory=Counter)
    held_since_wakeup: Counter = field(default_factory=Counter)

    @property
    def is_wait(self):
        return self.kind in ("woken", "new", "preempted")


class Simulation:
    """`tick` is the precision of the clock, in nanoseconds."""

    def __init__(self, seed, steps=1500, tick=1000, cpus=None, threads=None, without=(),
                 opening_switches=False):
        self.random = random.Random(seed)
        self.tick = tick
        self.now = self.random.randrange(1, 10**6) * 10**9
        self.cpus = range(cpus or self.random.randint(1, 6))
        self.current = [None for _ in self.cpus]
        self.handlers = [[] for _ in self.cpus]
        self.events, self.spans, self.free_tids = [], [], []
        self.next_tid = 100
        self.threads = [self.make_thread(None) for _ in range(threads or self.random.randint(2, 14))]
        for cpu in self.cpus:
            self.log(cpu, "cpu_idle", state=1, cpu_id=cpu)
            if opening_switches:
                self.current[cpu] = Thread(10 + cpu, 10 + cpu, "tracer", 120, cpu)
                self.switch(cpu, "S")
        actions = [self.wake] * 6 + [self.switch] * 8 + [self.finish_wake] * 8 + [self.migrate] * 2
        actions += [self.wake_awake, self.race, self.change, self.fork] + [self.interrupt] * 3
        actions = [action for action in actions if action.__name__ not in without]
        self.thread_limit = len(self.threads) + 6
        for _ in range(steps):
            self.advance()
            self.random.choice(actions)(self.random.choice(self.cpus))

    @property
    def waits(self):
        return [span for span in self.spans if span.is_wait]

    @property
    def wait_times(self):
        return [(wait.start, wait.end, wait.thread.tid) for wait in self.waits]

    def events_on(self, cpu):
        return [event for event in self.events if event.cpu == cpu]

    def with_hole(self, cpu, first, count):
        """The events, less so many after the CPU's `first`, and the times on each side of that loss."""
        before, *lost, after = self.events_on(cpu)[first : first + count + 2]
        gone = set(map(id, lost))
        events = [replace(event, lost_before=count) if event is after else event
                  for event in self.events if id(event) not in gone]
        return events, before.time, after.time

    def make_thread(self, pid):
        if self.free_tids and self.random.random() < 0.5:
            tid = self.free_tids.pop()
        else:
            self.next_tid = tid = self.next_tid + self.random.choice([1, 7, 40000])
        prio = self.random.choice([120, 120, 120, 100, 139, 49, 9, 0])
        return Thread(tid, pid or tid, self.random.choice(NAMES), prio, self.random.choice(self.cpus))

    def pick(self, *doing, cpu=None):
        found = [t for t in self.threads if t.doing in doing and cpu in (None, t.cpu)]
        return self.random.choice(found) if found else None

    def holder(self, cpu):
        if self.handlers[cpu]:
            return self.handlers[cpu][-1][:2]
        return ("thread", self.current[cpu]) if self.current[cpu] else ("idle", None)

    def advance(self, longest=400_000_000):
        size = self.random.choices([20_000, 2_000_000, 400_000_000], [70, 29, 1])[0]
        step = (self.random.randrange(min(size, longest)) // self.tick + 1) * self.tick
        for thread in self.threads:
            span = thread.span
            if span and span.is_wait:
                span.held[self.holder(thread.cpu)] += step
                if span.queued_at is not None:
                    span.held_since_wakeup[self.holder(thread.cpu)] += step
            elif span and span.kind == "running" and self.handlers[thread.cpu]:
                span.interrupted += step
        self.now += step

    def log(self, on, event, **fields):
        thread = self.current[on]
        who = (thread.tid, thread.comm, thread.pid) if thread else (0, "<idle>", 0)
        context = self.handlers[on][-1][0] if self.handlers[on] else "task"
        self.events.append(Event(self.now, on, event, fields, *who, context))

    def log_about(self, on, event, thread, **more):
        self.log(on, event, comm=thread.comm, pid=thread.tid, prio=thread.prio, **more)

    def begin(self, thread, kind, cpu=None, **more):
        span = thread.span
        if span:
            span.end, span.comm, span.prio, span.cpu = self.now, thread.comm, thread.prio, cpu
            self.spans.append(span)
        thread.span = Span(thread, kind, self.now, **more) if kind else None
        thread.doing = DOING_AT_FIRST.get(kind, "asleep")

    def log_move(self, on, thread):
        dest = self.random.choice(self.cpus)
        self.log_about(on, "sched_migrate_task", thread, orig_cpu=thread.cpu, dest_cpu=dest)
        thread.cpu = dest

    def wake(self, cpu):
        if thread := self.pick("asleep"):
            self.log_about(cpu, "sched_waking", thread, target_cpu=thread.cpu)
            self.begin(thread, "woken", waker=self.holder(cpu))
            if self.random.random() < 0.3:
                self.log_move(cpu, thread)

    def finish_wake(self, cpu):
        if thread := self.pick("waking"):
            self.log_about(cpu, "sched_wakeup", thread, target_cpu=thread.cpu)
            thread.doing, thread.span.queued_at = "queued", self.now

    def wake_awake(self, cpu):
        """A thread that had set a sleep state, but is still on its CPU or was preempted."""
        thread = self.pick("running", "queued")
        if thread and thread.span.kind in ("running", "preempted"):
            self.log_about(cpu, "sched_waking", thread, target_cpu=thread.cpu)
            self.advance(5000)
            self.log_about(cpu, "sched_wakeup", thread, target_cpu=thread.cpu)

    def race(self, cpu):
        """The waker finds the thread dequeued, before its switch is logged."""
        thread = self.pick("running")
        if thread and thread.cpu != cpu and not self.handlers[thread.cpu]:
            self.log_about(cpu, "sched_waking", thread, target_cpu=thread.cpu)
            waker = self.holder(cpu)
            self.advance(5000)
            self.switch(thread.cpu, "S")
            self.begin(thread, "woken", waker=waker)
            self.advance(5000)
            self.log_about(cpu, "sched_wakeup", thread, target_cpu=thread.cpu)
            thread.doing, thread.span.queued_at = "queued", self.now

    def migrate(self, cpu):
        # Too late to be taken for the waker's own choice, were sched_wakeup not recorded.
        thread = self.pick("queued")
        if thread and (thread.span.kind != "woken" or self.now - thread.span.start > 1_000_000):
            self.log_move(cpu, thread)

    def switch(self, cpu, state=None):
        prev, to = self.current[cpu], self.pick("queued", cpu=cpu)
        if self.handlers[cpu] or not (prev or to):
            return
        if not state:
            states = ["R", "R+", "S", "S", "S", "S", "D", "I", "T"] + ["X"] * (len(self.threads) > 4)
            state = self.random.choice(states) if prev else "R"
        if state == "X":
            self.log_about(cpu, "sched_process_exit", prev)
        fields = {}
        for side, thread in ("prev", prev), ("next", to):
            fields[f"{side}_comm"] = thread.comm if thread else f"swapper/{cpu}"
            fields[f"{side}_pid"] = thread.tid if thread else 0
            fields[f"{side}_prio"] = thread.prio if thread else 120
            fields.setdefault("prev_state", state)
        self.log(cpu, "sched_switch", **fields)
        if prev:
            self.leave(prev, cpu, state)
        if to:
            self.begin(to, "running", cpu)
        self.current[cpu] = to

    def leave(self, thread, cpu, state):
        if state == "X":
            self.begin(thread, None, cpu)
            self.threads.remove(thread)
            self.free_tids.append(thread.tid)
        elif state in SLEEPS:
            self.begin(thread, SLEEPS[state], cpu)
        else:
            self.begin(thread, "preempted", cpu, queued_at=self.now)

    def change(self, cpu):
        thread = self.current[cpu]
        if not thread or self.handlers[cpu]:
            return
        if self.random.random() < 0.5:
            name = self.random.choice(NAMES)
            self.log(cpu, "task_rename", pid=thread.tid, oldcomm=thread.comm, newcomm=name,
                     oom_score_adj=0)
            thread.comm = name
        else:
            prio = self.random.choice([120, 19, -1])
            self.log(cpu, "sched_pi_setprio", comm=thread.comm, pid=thread.tid,
                     oldprio=thread.prio, newprio=prio)
            thread.prio = prio

    def fork(self, cpu):
        parent = self.current[cpu]
        if not parent or self.handlers[cpu] or len(self.threads) == self.thread_limit:
            return
        shares = self.random.random() < 0.5
        child = self.make_thread(parent.pid if shares else None)
        child.comm = parent.comm
        flags = 0x3D0F00 if shares else 0x1200000
        self.log(cpu, "task_newtask", pid=child.tid, comm=child.comm, clone_flags=flags,
                 oom_score_adj=0)
        self.log(cpu, "sched_process_fork", parent_comm=parent.comm, parent_pid=parent.tid,
                 child_comm=child.comm, child_pid=child.tid)
        self.log_about(cpu, "sched_wakeup_new", child, target_cpu=child.cpu)
        self.threads.append(child)
        self.begin(child, "new", waker=("thread", parent), queued_at=self.now)

    def interrupt(self, cpu):
        stack = self.handlers[cpu]
        if stack and (stack[-1][0] == "irq" or self.random.random() < 0.7):
            _, _, event, fields = stack[-1]
            self.log(cpu, event, **fields)
            stack.pop()
            return
        sort = self.random.choice(["device", "vector"] + ["softirq"] * (not stack))
        if sort == "device":
            irq = self.random.choice(list(DEVICES))
            stack.append(("irq", DEVICES[irq], "irq_handler_exit", {"irq": irq, "ret": 1}))
            self.log(cpu, "irq_handler_entry", irq=irq, name=DEVICES[irq])
        elif sort == "vector":
            stack.append(("irq", "local_timer", "local_timer_exit", {"vector": 236}))
            self.log(cpu, "local_timer_entry", vector=236)
        else:
            vec = self.random.randrange(len(SOFTIRQS))
            stack.append(("softirq", SOFTIRQS[vec], "softirq_exit", {"vec": vec}))
            self.log(cpu, "softirq_entry", vec=vec)
