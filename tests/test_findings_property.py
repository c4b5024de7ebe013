"""One slow round, planted in a random schedule among decoys, is found. With none planted, nothing is."""

import random

from support import Dat, Scene, Test, columns

VICTIM, CLIENT, CULPRIT, SERVER = 1, 2, 3, 4
FAULTS = {"hog": ("outranked", CULPRIT), "lock": ("running", CULPRIT), "disk": ("blocked", VICTIM),
          "work": ("running", VICTIM), "stop": ("stopped", CULPRIT), "server": ("running", SERVER)}


class Story:
    """The period is anything from 100 us to 50 ms, and every other time is a multiple of it."""

    def __init__(self, seed, fault):
        self.chance = random.Random(seed)
        self.period = 100 * 500 ** self.chance.random()
        self.rounds = self.chance.randint(40, 120)
        self.end = self.rounds * self.period
        self.scene = Scene(prios={VICTIM: self.chance.choice([120, 110, 69]), CULPRIT: 19})
        self.planted = None
        self.add_victim(fault)
        for cpu, decoy in enumerate([self.add_pool, self.add_batch, self.add_bursts, self.add_sensor,
                                     self.add_parent, self.add_helper_and_tracer], start=4):
            decoy(cpu * 10, cpu)

    def periods(self, least, most):
        return self.period * self.chance.uniform(least, most)

    def add_victim(self, fault):
        scene, is_served = self.scene, self.chance.random() < 0.5
        calls = fault == "server" or self.chance.random() < 0.3
        slow = self.chance.randrange(5, self.rounds - 12) if fault else None
        number = 0
        while number < self.rounds:
            start = (number + self.chance.uniform(0, 0.2) * is_served) * self.period
            length = self.periods(.04, .08)
            extra = self.periods(3, 8) if number == slow else 0
            if is_served:
                scene.job(start - length / 2, length, CLIENT, 1)
            end = self.add_round(start, length, (CLIENT, 1) if is_served else None, fault if extra else None,
                                 extra)
            if calls:
                end = self.add_call(end, length, extra if fault == "server" else 0)
            self.planted = (scene.ns(start), scene.ns(end)) if extra else self.planted
            number = int(end / self.period + 0.2) + 1

    def add_round(self, start, length, by, fault, extra):
        scene, middle, end = self.scene, start + length / 2, start + length + extra
        if fault == "hog":
            scene.wake(start - length / 8, CULPRIT, 0).switch(start - length / 9, 0, 0, "R", CULPRIT)
            scene.waking(start, by[1] if by else 0, VICTIM, 0, by=by[0] if by else CULPRIT,
                         context="task" if by else "irq")
            scene.switch(start + extra, 0, CULPRIT, "S", VICTIM).switch(end, 0, VICTIM, "S", 0)
        elif fault in ("lock", "disk", "stop"):
            scene.job(start, length / 2, VICTIM, 0, by, {"lock": "S", "disk": "D", "stop": "T"}[fault])
            if fault != "disk":
                scene.job(start if fault == "lock" else middle + extra - length / 4,
                          extra + length if fault == "lock" else length, CULPRIT, 2)
            scene.job(middle + extra, length / 2, VICTIM, 0, None if fault == "disk" else (CULPRIT, 2))
        else:
            end = start + length + extra * (fault == "work")
            scene.wake(start, VICTIM, 0, by).run(start + length / 10, end, VICTIM, 0)
        return end

    def add_call(self, time, length, extra):
        sent, answered = time - length / 20, time + length + extra
        self.scene.wake(sent, SERVER, 3, (VICTIM, 0)).run(time, answered + length / 20, SERVER, 3)
        self.scene.job(answered, length, VICTIM, 0, (SERVER, 3))
        return answered + length

    def times(self, least, most):
        time = self.periods(0, most)
        while time < self.end:
            yield time
            time += self.periods(least, most)

    def add_pool(self, tid, cpu):
        """A dispatcher hands jobs of any size to workers that sleep for long."""
        for time in self.times(3, 9):
            worker, handed = tid + self.chance.randint(1, 3), time + self.period / 20
            self.scene.wake(time, tid, cpu).switch(time + self.period / 100, cpu, 0, "R", tid)
            self.scene.wake(handed, worker, cpu, (tid, cpu)).switch(handed + self.period / 100, cpu, tid,
                                                                    "S", worker)
            self.scene.switch(handed + self.periods(0.1, 2), cpu, worker, "S", 0)

    def add_batch(self, tid, cpu):
        """A job at nice 19 waits for longer than the victim ever does."""
        self.scene.prios[tid] = 139
        for number, time in enumerate(self.times(2, 3)):
            if number < 12:
                self.scene.job(time, self.periods(0.1, 0.2), tid, cpu)
        self.scene.job_behind(max(self.end, 40 * self.period), 12 * self.period, self.period, tid, cpu,
                              tid + 1)

    def add_bursts(self, tid, cpu):
        for time in self.times(5, 15):
            self.scene.beat(tid, cpu, self.period / 10, self.period / 50, self.chance.randint(3, 30),
                            start=time)

    def add_sensor(self, tid, cpu):
        """It keeps a beat, rightly stops, and is started again by another thread."""
        self.scene.beat(tid, cpu, self.period, self.period / 20, self.rounds, skip=range(20, 31))
        self.scene.job(29.9 * self.period, self.period / 5, tid + 1, cpu + 10)
        self.scene.job(30 * self.period, self.period / 20, tid, cpu, (tid + 1, cpu + 10))

    def add_parent(self, tid, cpu):
        for number, time in enumerate(self.times(5, 6)):
            child, ends = 1000 + number, time + self.periods(0.5, 4)
            self.scene.job(time, self.period / 10, tid, cpu)
            self.scene.about(time + self.period / 20, cpu, "sched_wakeup_new", child, by=tid,
                             target_cpu=cpu + 10)
            self.scene.run(time + self.period / 10, ends + self.period / 50, child, cpu + 10, "X")
            self.scene.job(ends, self.period / 10, tid, cpu, (child, cpu + 10))

    def add_helper_and_tracer(self, tid, cpu):
        for name in "kworker/9:1", "trace-cmd":
            self.scene.names[tid] = name
            self.scene.beat(tid, cpu, self.period / 4, self.period / 50, 100, skip=range(50, 57))
            self.scene.job_behind(12.5 * self.period, 1.5 * self.period, self.period / 50, tid, cpu, tid + 1)
            tid, cpu = tid + 2, cpu + 10


class Property(Test):
    def verdicts(self, story):
        return self.json("summary", self.file(Dat(story.scene.in_order()).v6()))["verdicts"]

    def test_the_planted_round_is_the_only_finding(self):
        for seed in range(60):
            fault = list(FAULTS)[seed % len(FAULTS)]
            story = Story(seed, fault)
            with self.subTest(seed=seed, fault=fault, period=story.period):
                found = columns(self.verdicts(story), "tid", "start_ns", "end_ns", "cause", "culprit_tid")
                self.assertEqual(found, [(VICTIM, *story.planted, *FAULTS[fault])])

    def test_with_none_planted_there_is_none(self):
        for seed in range(100, 140):
            with self.subTest(seed=seed):
                self.assertEqual(columns(self.verdicts(Story(seed, None)), "verdict"), [])
