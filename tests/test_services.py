"""--of syscalls, disk and locks. Times are microseconds."""

from support import ORIGIN, Dat, Perf, Script, Test, columns, ctf_folder, ftrace, perf_script

DEVICE = 8 << 20 | 16


def running(*tids):
    script = Script()
    for cpu, tid in enumerate(tids):
        script.switch(0, cpu, 0, "R", tid)
    return script


class Services(Test):
    def intervals(self, trace, subject, *more):
        rows = self.rows("log", "--of", subject, self.file(trace))
        return [(row["tid"], row["name"], (row["start_ns"] - ORIGIN) / 1000, row["duration_ns"] / 1000,
                 *(row[key] for key in more)) for row in rows]

    def forms(self, script):
        """As trace.dat and perf.data, and what events makes of the first."""
        dat = Dat(script.events).v6()
        return [dat, Perf(script.events).file(), self.text("events", self.file(dat))]


class Calls(Services):
    def test_a_call_lasts_from_its_entry_to_its_exit_on_any_cpu(self):
        script = running(1).add(5, 0, "sys_enter_fsync", fd=3).switch(6, 0, 1, "D", 0).wakeup(40, 1, 1, 1)
        script.switch(41, 1, 0, "R", 1).add(45, 1, "sys_exit_fsync", ret=0).add(50, 1, "sys_exit_read", ret=0)
        for trace in *self.forms(script), perf_script(script.events):
            self.assertEqual(self.intervals(trace, "syscalls"), [(1, "fsync", 5, 40)])

    def test_the_kernels_own_wording(self):
        text = ftrace(running(1).say(5, 0, "sys_read", "(fd: 3)").say(9, 0, "sys_read", " -> 0x1").events)
        self.assertEqual(self.intervals(text.replace("sys_read: ", "sys_read"), "syscalls"),
                         [(1, "read", 5, 4)])

    def test_old_lttngs_exits_have_no_name(self):
        script = running(1).add(5, 0, "sys_read", fd=3).add(9, 0, "exit_syscall", ret=0)
        self.assertEqual(self.intervals(ctf_folder(script.events), "syscalls"), [(1, "read", 5, 4)])

    def test_a_call_over_lost_events_is_left_out(self):
        script = running(1).add(5, 0, "sys_enter_read", fd=3).lose(0, 9).add(50, 0, "sys_exit_read", ret=0)
        script.add(60, 0, "sys_enter_read", fd=3).add(62, 0, "sys_exit_read", ret=0)
        self.assertEqual(self.intervals(script, "syscalls"), [(1, "read", 60, 2)])


class Disks(Services):
    def block(self, script, time, event, sector, sectors=8, **how):
        return script.add(time, 0, f"block_{event}", dev=DEVICE, sector=sector, nr_sector=sectors, rwbs="W",
                          **how)

    def test_a_request_is_its_submitters_from_when_it_was_queued(self):
        script = running(1)
        self.block(script, 10, "bio_queue", 64)
        self.block(script, 11, "bio_queue", 72)
        self.block(script, 12, "bio_queue", 800)
        script.switch(13, 0, 1, "D", 2)
        self.block(script, 30, "rq_issue", 64, 16)
        self.block(script, 32, "rq_issue", 800)
        self.block(script, 70, "rq_complete", 800, context="irq")
        self.block(script, 90, "rq_complete", 64, 16, context="irq")
        for trace in self.forms(script):
            self.assertEqual(self.intervals(trace, "disk", "queued_ns"),
                             [(1, "8:16", 12, 58, 20_000), (1, "8:16", 10, 80, 20_000)])

    def test_the_kernels_own_wording(self):
        script = running(1).say(10, 0, "block_rq_issue", "8,16 WS 4096 () 64 + 8 [t1]")
        script.say(35, 0, "block_rq_complete", "8,16 WS () 64 + 8 [0]", context="irq")
        self.assertEqual(self.intervals(script, "disk"), [(1, "8:16", 10, 25)])
        self.run_whylate("check", "--of=disk", "--assert=max<20us", self.file(script), status=1)
        self.run_whylate("check", "--of=disk", "--assert=max<30us", self.file(script))

    def test_neither_a_retry_nor_a_flush_without_an_end_stays_open(self):
        script = running(1)
        for time, event, sector, sectors in [(1, "issue", 0, 0), (10, "issue", 64, 8), (20, "issue", 64, 8),
                                             (50, "complete", 64, 8)]:
            self.block(script, time, f"rq_{event}", sector, sectors)
        self.assertEqual(self.intervals(script.wait(9000, 1, tid=2, cpu=1), "disk", "service_ns"),
                         [(1, "8:16", 10, 40, 30_000)])
        self.run_whylate("check", "--of=disk", "--assert=max<1ms", self.file(script))

    def test_a_recording_names_the_disk(self):
        script = self.block(self.block(running(1), 1, "rq_issue", 0), 3, "rq_complete", 0)
        trace = Dat(script.events, options=[(2, b"Facts about the machine:\ndisk 8:16\tsdb\n\0")]).v6()
        self.assertEqual(self.intervals(trace, "disk"), [(1, "sdb", 1, 2)])


class Locks(Services):
    def blocked(self, script, start, end):
        return script.switch(start, 0, 1, "S", 0).waking(end - 1, 1, 1, 0).switch(end, 0, 0, "R", 1)

    def test_a_mutex_is_a_lock_and_a_condition_variable_is_not(self):
        script = running(1, 2)
        for start, operation, value in (10, 128, 2), (100, 137, 0), (200, 134, 0), (300, 137, 2):
            script.add(start, 0, "sys_enter_futex", uaddr=0x1000, op=operation, val=value)
            self.blocked(script, start + 1, start + 30).add(start + 31, 0, "sys_exit_futex", ret=0)
        for trace in self.forms(script):
            self.assertEqual(self.intervals(trace, "locks", "kind"),
                             [(1, "0x1000", start, 31, "futex") for start in (10, 200, 300)])

    def test_a_stack_tells_a_condition_variable_that_looks_like_a_mutex(self):
        script = running(1, 2)
        for start, user in (10, "__timedwait_cp pthread_cond_wait idle"), (100, "pthread_mutex_lock work"):
            script.add(start, 0, "sys_enter_futex", uaddr=4096, op=128, val=2).stack(start, 0, 1, user=user)
            self.blocked(script, start + 1, start + 30).add(start + 31, 0, "sys_exit_futex", ret=0)
        self.assertEqual(self.intervals(script, "locks"), [(1, "0x1000", 100, 31)])
        rows = self.rows("stats", "--of=syscalls", "--by=stack", "--sort=stack", self.file(script))
        self.assertEqual(columns(rows, "stack"),
                         ["idle;pthread_cond_wait;__timedwait_cp", "work;pthread_mutex_lock"])

    def test_a_kernel_mutex_counts_from_when_it_began_to_spin(self):
        script = running(1, 2).say(10, 0, "contention_begin", "00000000c0ffee00 (flags=SPIN|MUTEX)")
        script.say(14, 0, "contention_begin", "00000000c0ffee00 (flags=MUTEX)")
        self.blocked(script, 15, 50).say(51, 0, "contention_end", "00000000c0ffee00 (ret=0)")
        self.assertEqual(self.intervals(script, "locks", "kind"), [(1, "0xc0ffee00", 10, 41, "kernel")])

    def test_a_file_lock_counts_from_its_first_refusal(self):
        wording = "fl=00000000a1 dev=0x8:0x1 ino=0x2a fl_next=0 fl_pid=1 fl_type=F_WRLCK ret={}"
        script = running(1, 2).say(10, 0, "flock_lock_inode", wording.format(1))
        self.blocked(script, 11, 30).say(31, 0, "flock_lock_inode", wording.format(1))
        self.blocked(script, 32, 60).say(61, 0, "flock_lock_inode", wording.format(0))
        self.assertEqual(self.intervals(script, "locks", "kind"), [(1, "inode 42 on 8:1", 10, 51, "file")])


class Views(Services):
    def test_each_view_takes_each_subject(self):
        script = running(1).add(1, 0, "sys_enter_futex", uaddr=16, op=128, val=2)
        script.add(2, 0, "block_rq_issue", dev=DEVICE, sector=0, nr_sector=8, rwbs="R")
        script.add(9, 0, "block_rq_complete", dev=DEVICE, sector=0, nr_sector=8, rwbs="R")
        path = self.file(script.add(12, 0, "sys_exit_futex", ret=0))
        self.assertLessEqual({"syscalls", "disk", "locks"}, set(self.json("info", path)["of"]))
        for subject, length in ("syscalls", 11_000), ("disk", 7000), ("locks", 11_000):
            self.assertEqual(columns(self.rows("top", "--of", subject, path), "duration_ns"), [length])
            self.assertEqual(columns(self.rows("stats", "--of", subject, path), "max_ns")[0], length)
            self.assertEqual(sum(columns(self.rows("hist", "--of", subject, path), "count")), 1)
            self.assertTrue(self.rows("diff", "--of", subject, path, path))
