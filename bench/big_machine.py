"""Writes the binary traces of a machine with 128 busy CPUs, with its interrupts and timers."""

import importlib
import operator
import random
import sys
from pathlib import Path
from typing import Any

CPUS = 128
THREADS_PER_CPU = 8


def add_round(script: Any, chance: random.Random, cpu: int, time: float) -> float:
    """A timer or a device wakes a thread, which takes the CPU. Gives the time at which that ends."""
    current = script.current.get(cpu, 0)
    first = 1000 + cpu * THREADS_PER_CPU
    woken = chance.choice([tid for tid in range(first, first + THREADS_PER_CPU) if tid != current])
    if chance.random() < 0.7:
        script.add(time, cpu, "local_timer_entry", context="irq", vector=236).expire_timer(time + 1, cpu)
        script.waking(time + 2, cpu, woken, cpu, context="irq").wakeup(time + 3, cpu, woken, cpu,
                                                                       context="irq")
        script.end_timer(time + 4, cpu).add(time + 5, cpu, "local_timer_exit", context="irq", vector=236)
    else:
        script.add(time, cpu, "irq_handler_entry", context="irq", irq=40 + cpu, name=f"eth0-{cpu}")
        script.add(time + 1, cpu, "irq_handler_exit", context="irq", irq=40 + cpu, ret=1)
        script.add(time + 2, cpu, "softirq_entry", context="softirq", vec=3)
        script.waking(time + 3, cpu, woken, cpu, context="softirq")
        script.wakeup(time + 4, cpu, woken, cpu, context="softirq")
        script.add(time + 5, cpu, "softirq_exit", context="softirq", vec=3)
    time += 6 + chance.expovariate(1 / 20)
    script.start_timer(time, cpu, time + 500).switch(time + 1, cpu, current, "S" if current else "R", woken)
    return time + 2 + chance.expovariate(1 / 200)


def write_big_machine(folder: Path, rounds: int) -> None:
    sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))
    support = importlib.import_module("support")
    script, chance = support.Script(), random.Random(1)
    for cpu in range(CPUS):
        time = chance.uniform(0, 100)
        for _ in range(rounds):
            time = add_round(script, chance, cpu, time)
    events = sorted(script.events, key=operator.attrgetter("time"))
    folder.mkdir(exist_ok=True)
    (folder / "perf.data").write_bytes(support.perf_file(events))
    (folder / "trace.dat").write_bytes(support.dat_file(events))
