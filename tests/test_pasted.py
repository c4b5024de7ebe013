"""Text as people quote, number and wrap it gives the waits and gaps of the clean text."""

import textwrap

from support import Script, Test, ftrace, perf_script, report


def prefixed(text, prefix):
    return "".join(prefix.format(number, number / 100) + line
                   for number, line in enumerate(text.splitlines(True), start=7))


def wrapped(text, width):
    return "".join(textwrap.fill(line, width, break_on_hyphens=False) + "\n" for line in text.splitlines())


PREFIXES = ["> ", ">> ", "> > ", "{}:", "{}-", "trace-1.txt:{}:", "{:6}\t", "> {}:", "[{1:12.6f}] ",
            "[{1:12.6f}][    T1] ", "Jan  1 12:00:{0:02} board kernel: "]


class Pasted(Test):
    def setUp(self):
        trace = Script(names={1: "Web Content"})
        trace.wait(0, 20, tid=1).wait(100, 500, tid=2, cpu=1).wakeup(900, 0, 1, 0).lose(0, 9)
        trace.switch(5000, 0, 0, "R", 1).switch(5001, 0, 1, "S", 0).wait(6000, 30, tid=1)
        self.events = trace.events

    def answer(self, text):
        result = self.run_whylate("log", "--format", "json", self.file(text))
        return result.out, result.err

    def check(self, change):
        for write in ftrace, report, perf_script:
            clean = self.answer(write(self.events))
            self.assertEqual(clean[0].count('"woken"'), 3)
            self.assertEqual(self.answer(change(write(self.events))), clean, write)

    def test_prefixes(self):
        for prefix in PREFIXES:
            with self.subTest(prefix):
                self.check(lambda text: prefixed(text, prefix))

    def test_wrapped_lines(self):
        for width in 68, 72, 76, 80, 120:
            with self.subTest(width):
                self.check(lambda text: wrapped(text, width))
                self.check(lambda text: prefixed(wrapped(text, width), "> "))

    def test_lines_that_a_terminal_broke_within_words(self):
        def folded(text, width):
            return "".join(line[at : at + width] + "\n"
                           for line in text.splitlines() for at in range(0, len(line), width))

        for width in 80, 100:
            with self.subTest(width):
                self.check(lambda text: folded(text, width))

    def test_a_quoted_header_still_counts(self):
        header = "# tracer: nop\n# entries-in-buffer/entries-written: 12/52   #P:2\n"
        text = ftrace(self.events, header=header)
        self.assertEqual(self.answer(prefixed(text, "> ")), self.answer(text))

    def test_grep_of_two_files_gives_two_recordings(self):
        first = ftrace(Script().switch(0, 0, 1, "R", 2).switch(4, 0, 2, "R", 1).events, header="")
        second = first.replace(" 100.", " 700.")
        rows = self.rows("log", self.file(prefixed(first, "a.txt:{}:") + prefixed(second, "b.txt:{}:")))
        self.assertEqual([row["duration_ns"] for row in rows], [4000, 4000])

    def test_a_buffer_may_be_named_by_a_number(self):
        text = report(self.events, buffer_of=lambda event: "12")
        self.assertEqual(self.answer(text), self.answer(report(self.events)))
