"""The causes in docs/causes.md that go beyond the scheduler. Times are microseconds."""

from support import Dat, Scene, Test, columns

MUTEX = "uaddr: 1000, op: {:x}, val: 2, utime: 0, uaddr2: 0, val3: 0"
START, END = 200_000, 290_000


class Causes(Test):
    def late(self, **how):
        """Thread 1 works every 10 ms on CPU 0. The test tells the round at START, which ends near END."""
        scene = Scene(**how).beat(1, 0, 10_000, 500, 60, skip=range(20, 30))
        return scene.wake(START, 1, 0).switch(START + 50, 0, 0, "R", 1)

    def sleep(self, scene, state, by=None, kernel="", user=""):
        scene.switch(START + 200, 0, 1, state, 0).stack(START + 200, 0, 1, kernel, user)
        return scene.wake(END, 1, 0, by).switch(END + 50, 0, 0, "R", 1)

    def answer(self, scene, *expected):
        """`expected` are the cause, detail, via and culprit."""
        answer = self.json("why", "--tid=1", self.file(scene.switch(END + 400, 0, 1, "S", 0)))["answers"][0]
        self.assertEqual(columns([answer], "cause", "detail", "via", "culprit_tid"), [expected],
                         answer["verdict"])
        self.assertFalse(answer["routine"])
        return answer

    def sample(self, scene, cpu, tid, kernel="", user=""):
        for time in range(START + 1000, END, 4000):
            scene.say(time, cpu, "cpu_sample", "at the tick", by=tid).stack(time, cpu, tid, kernel, user)


class Locks(Causes):
    def futex(self, scene, time, cpu, tid, operation):
        return scene.say(time, cpu, "sys_enter_futex", MUTEX.format(operation), by=tid)

    def returned(self, scene, time=END + 60, cpu=0, tid=1):
        return scene.say(time, cpu, "sys_exit_futex", "0x0", by=tid)

    def test_a_mutex_leads_to_its_owners_code(self):
        scene = self.futex(self.late().run(START - 100, END + 9, 2, 1), START + 100, 0, 1, 128)
        self.sample(scene, 1, 2, user="save_snapshot main")
        self.sleep(scene, "S", (2, 1), "schedule futex_wait", "pthread_mutex_lock update_prices")
        answer = self.answer(self.returned(scene), "running", None, "lock", 2)
        self.assertIn("It waited in update_prices for a mutex that t2 (2) held.", answer["verdict"])
        self.assertIn("mostly in save_snapshot", answer["verdict"])
        self.assertEqual(answer["resource"], "0x1000")

    def test_a_waiter_that_spins_is_not_its_own_culprit(self):
        scene = self.futex(self.late().run(START - 100, END + 9, 2, 1), START + 100, 0, 1, 134)
        self.answer(self.returned(self.futex(scene, END, 1, 2, 135)), "running", None, "lock", 2)
        self.assertEqual(columns(self.rows("log", "--of=locks", self.file(scene)), "owner_tid"), [2])

    def test_a_sample_between_the_call_and_the_sleep_hides_no_stack(self):
        scene = self.futex(self.late().run(START - 100, END + 9, 2, 1), START + 100, 0, 1, 128)
        scene.stack(START + 101, 0, 1, user="update_prices").say(START + 150, 0, "cpu_sample", "", by=1)
        self.sleep(scene.stack(START + 150, 0, 1, "futex_hash"), "S", (2, 1))
        self.assertEqual(self.answer(self.returned(scene), "running", None, "lock", 2)["stack"],
                         "update_prices")

    def test_samples_show_a_spin_and_suggest_the_owner(self):
        scene = self.late().run(START - 100, END + 9, 2, 1)
        self.sample(scene, 0, 1, "rwsem_spin_on_owner down_write", "append")
        self.sample(scene, 1, 2, "copy_page vfs_write", "dump")
        self.assertTrue(self.answer(scene, "running", None, "lock", 2)["likely"])

    def test_the_owner_may_be_preempted_briefly(self):
        scene = self.late().run(START - 100, END + 9, 2, 1).wake(START + 70_000, 3, 1)
        scene.switch(START + 70_010, 1, 2, "R", 3).switch(START + 70_100, 1, 3, "S", 2)
        self.sample(scene, 0, 1, "rwsem_spin_on_owner down_write", "append")
        self.sample(scene, 1, 2, "copy_page vfs_write", "dump")
        self.answer(scene, "running", None, "lock", 2)

    def test_two_possible_owners_name_none(self):
        scene = self.late().run(START - 100, END + 9, 2, 1).run(START - 100, END + 9, 3, 2)
        self.sample(scene, 0, 1, "rwsem_spin_on_owner down_write")
        for cpu in 1, 2:
            self.sample(scene, cpu, cpu + 1, "copy_page vfs_write")
        self.assertIn("rwsem_spin_on_owner", self.answer(scene, "running", None, None, 1)["verdict"])

    def test_a_softirq_is_not_given_the_stack_that_it_interrupted(self):
        for stack, expected in [("slow_filter net_rx_action __do_softirq vfs_read", ["slow_filter"]),
                                ("vfs_read", [])]:
            scene = self.late().switch(END, 0, 1, "S", 0)
            scene.add(START + 100, 0, "softirq_entry", vec=3, by=1, context="softirq")
            scene.add(END - 10, 0, "softirq_exit", vec=3, by=1, context="softirq")
            self.sample(scene, 0, 1, stack, "read_config")
            functions = self.json("why", self.file(scene))["answers"][0]["functions"]
            self.assertEqual(functions[:1], expected)
            self.assertFalse({"vfs_read", "read_config"} & set(functions))

    def test_a_reply_from_a_server_that_sleeps_in_an_earlier_request(self):
        """The client's request then wakes nobody."""
        scene = Scene()
        for start in range(0, 400_000, 10_000):
            is_stalled = start == 200_000
            reply = start + (80_000 if is_stalled else 300)
            if 200_000 < start <= 280_000:
                continue
            scene.wake(start, 1, 0).run(start + 10, start + 100, 1, 0)
            if is_stalled:
                scene.job(start - 2000, 100, 2, 1).wake(reply - 200, 2, 1)
            else:
                scene.wake(start + 50, 2, 1, by=(1, 0))
            scene.run(reply - 190, reply + 10, 2, 1).job(reply, 100, 1, 0, by=(2, 1))
        answer = self.json("why", self.file(scene))["answers"][0]
        self.assertEqual(columns([answer], "tid", "cause", "via", "culprit_tid"),
                         [(1, "sleeping", "reply", 2)])

    def test_a_full_pipe(self):
        scene = self.sleep(self.late().run(START - 100, END + 9, 2, 1), "S", (2, 1), "schedule pipe_write")
        self.answer(scene, "running", None, "pipe", 2)


class Bursts(Causes):
    """Thread 1 has no beat, and holds CPU 0 from START to END. Only its own work is no finding."""

    def held(self, since=START + 50):
        scene = Scene(prios={2: 49}).job(900_000, 500, 1, 0)
        for burst in range(10):
            for offset in 0, 700, 3000, 12_000:
                scene.job(burst * 18_000 + offset, 500, 1, 0)
        return scene.wake(START, 1, 0).run(since, END + 400, 1, 0)

    def found(self, scene):
        return [row[1:] for row in columns(self.json("why", self.file(scene))["answers"],
                                           "tid", "cause", "via") if row[0] == 1]

    def test_its_own_work(self):
        self.assertEqual(self.found(self.held()), [])

    def test_a_wait_that_is_longer_than_the_extra_work(self):
        """It waits 45 ms and runs 45.4 ms, of which 0.45 ms is usual."""
        scene = self.held(START + 45_000).wake(START - 100, 2, 0).run(START - 90, START + 44_999, 2, 0)
        self.assertEqual(self.found(scene), [("outranked", None)])

    def test_an_interrupt(self):
        scene = self.held().add(START + 100, 0, "irq_handler_entry", irq=5, name="eth0", by=1)
        scene.add(END, 0, "irq_handler_exit", irq=5, by=1)
        self.assertEqual(self.found(scene), [("irq", None)])

    def test_reclaim(self):
        scene = self.held().say(START + 100, 0, "mm_vmscan_direct_reclaim_begin", "order=0", by=1)
        scene.say(END, 0, "mm_vmscan_direct_reclaim_end", "n=1", by=1)
        self.assertEqual(self.found(scene), [("blocked", None)])

    def test_a_spin_on_a_futex(self):
        scene = self.held().run(START - 100, END + 9, 2, 1)
        scene.say(START + 100, 0, "sys_enter_futex", MUTEX.format(134), by=1)
        scene.say(END, 1, "sys_enter_futex", MUTEX.format(135), by=2)
        self.assertEqual(self.found(scene.say(END + 60, 0, "sys_exit_futex", "0x0", by=1)),
                         [("running", "lock")])

    def test_a_spin_that_samples_show(self):
        scene = self.held().run(START - 100, END + 9, 2, 1)
        self.sample(scene, 0, 1, "rwsem_spin_on_owner down_write", "append")
        self.sample(scene, 1, 2, "copy_page vfs_write", "dump")
        self.assertEqual(self.found(scene), [("running", "lock")])


class Resources(Causes):
    def request(self, scene, start, end, tid, cpu, sector, sectors):
        scene.say(start, cpu, "block_rq_issue", f"8,0 W 0 () {sector} + {sectors} [t]", by=tid)
        scene.say(end, 0, "block_rq_complete", f"8,0 W () {sector} + {sectors} [0]", by=0, context="irq")

    def test_a_disk_names_who_was_ahead(self):
        scene = self.late().run(START - 100, START, 2, 1, "D")
        self.request(scene, START - 50, END - 1000, 2, 1, 4096, 20_000)
        self.request(scene, START + 100, END - 1, 1, 0, 0, 8)
        answer = self.answer(self.sleep(scene, "D"), "blocked", "disk", None, 2)
        self.assertIn("writing to disk 8:0 behind 10.2 MB from t2 (2)", answer["verdict"])
        self.assertEqual((answer["resource"], answer["likely"]), ("8:0", False))

    def test_a_major_fault(self):
        self.answer(self.sleep(self.late(), "D", kernel="io_schedule folio_wait_bit filemap_fault"),
                    "blocked", "page-fault", None, 1)

    def test_memory_high(self):
        scene = self.sleep(self.late(), "D", kernel="schedule_timeout mem_cgroup_handle_over_high")
        self.assertIn("memory.high", self.answer(scene, "blocked", "memory", None, 1)["remedy"])

    def test_memory_high_may_be_set_on_a_cgroup_above(self):
        scene = self.late().switch(START + 200, 0, 1, "D", 0).job(END, 400, 1, 0)
        scene.add(START + 100, 0, "mm_vmscan_memcg_reclaim_begin", by=1, order=0)
        scene.add(START + 150, 0, "mm_vmscan_memcg_reclaim_end", by=1, nr_reclaimed=0)
        facts = (b"Facts about the machine:\nthread 1 cgroup\t/shop/api\n"
                 b"cgroup /shop/api memory.high\tmax\ncgroup /shop memory.high\t4096000\n\0")
        trace = self.file(Dat(scene.in_order(), options=[(2, facts)]).v6())
        answer, = self.json("why", "--tid=1", trace)["answers"]
        self.assertEqual((answer["detail"], answer["resource"]), ("memory", "/shop"))
        self.assertIn("(now 4096000 bytes)", answer["remedy"])

    def test_reclaim_and_compaction_are_not_its_own_work(self):
        for event, words in ("mm_vmscan_direct_reclaim", "direct reclaim"), ("mm_compaction", "compacting"):
            scene = self.late().say(START + 100, 0, f"{event}_begin", "order=0", by=1)
            answer = self.answer(scene.say(END, 0, f"{event}_end", "n=1", by=1), "blocked", "memory", None, 1)
            self.assertIn(words, answer["verdict"])


class Weights(Causes):
    def test_weights_are_compared_where_the_cgroups_part(self):
        for own, other, weights, detail in [("/low/job", "/high/job", (1, 100), "weight"),
                                            ("/low/job", "/", (1, 100), "weight"),
                                            ("/low/job", "/high/job", (100, 100), None)]:
            scene = Scene().beat(1, 0, 10_000, 500, 60, skip=range(20, 30))
            scene.job_behind(START, END - START, 400, 1, 0, holder=2)
            facts = (f"Facts about the machine:\nthread 1 cgroup\t{own}\nthread 2 cgroup\t{other}\n"
                     "cgroup /low cpu.weight\t{}\ncgroup /high cpu.weight\t{}\n".format(*weights)
                     + "cgroup /low/job cpu.weight\t50\ncgroup /high/job cpu.weight\t100\n\0")
            trace = self.file(Dat(scene.in_order(), options=[(2, facts.encode())]).v6())
            self.assertEqual(columns(self.json("why", "--tid=1", trace)["answers"], "detail", "likely"),
                             [(detail, False)])


class Stops(Causes):
    def test_a_signal_is_its_senders(self):
        scene = self.late().run(START, START + 150, 2, 1).run(END - 9, END + 9, 3, 1)
        scene.say(START + 100, 1, "signal_generate", "sig=19 errno=0 code=0 comm=t1 pid=1 grp=1 res=0", by=2)
        self.answer(self.sleep(scene, "T", (3, 1)), "stopped", "signal", None, 2)

    def overdue(self, silence, cpus):
        """Thread 1 runs until END, but for a silence before that. Each CPU has a timer due in it."""
        scene = self.late()
        for time in range(START + 1000, END - silence + 1, 1000):
            scene.say(time, 0, "other_event", "")
        for cpu in cpus:
            due = scene.ns(END - silence + 100)
            scene.add(START, cpu, "hrtimer_start", hrtimer=16 + cpu, function="f", expires=due,
                      softexpires=due)
            scene.add(END + cpu, cpu, "hrtimer_expire_entry", context="irq", hrtimer=16 + cpu, function="f",
                      now=scene.ns(END + cpu))
            scene.add(END + cpu + 1, cpu, "hrtimer_expire_exit", context="irq", hrtimer=16 + cpu)
        return scene

    def test_a_pause_needs_a_long_silence_and_two_overdue_cpus(self):
        self.answer(self.overdue(80_000, [0, 1]), "paused", None, None, None)
        self.answer(self.overdue(80_000, [0]), "running", None, None, 1)
        rows = self.json("why", "--tid=1",
                         self.file(self.overdue(9000, [0, 1]).switch(END + 400, 0, 1, "S", 0)))
        self.assertNotIn("paused", columns(rows["rows"], "cause"))

    def test_a_timer_with_no_address_is_only_counted(self):
        text = self.text("events", self.file(self.late().say(
            START + 60, 0, "hrtimer_start", "hrtimer=0 function=f expires=90000000 softexpires=0")))
        self.assertEqual(self.text("events", self.file(text)), text)
