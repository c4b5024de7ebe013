"""What tests/other-builds asks of the programs that `make test` does not build."""

import bz2
import gzip
import lzma

from support import EXAMPLE, ROOT, Script, Test, columns, ftrace

NAME = "线程😀"
TEXT = ftrace(Script(names={1: NAME}).wait(0, 5, tid=1).events)


class Static(Test):
    def test_it_names_the_function_from_a_recording(self):
        self.assertIn("in update_prices", self.text(ROOT / "examples" / "mutex-disk.dat"))

    def test_it_unpacks_and_converts_with_no_locale(self):
        packed = [method.compress(TEXT.encode()) for method in (gzip, bz2, lzma)]
        for content in *packed, TEXT.encode("utf-16"), b"\xfe\xff" + TEXT.encode("utf-16-be"):
            rows = self.rows("log", self.file(content), env={"LOCPATH": str(self.folder)})
            self.assertEqual(columns(rows, "comm", "duration_ns"), [(NAME, 5000)])

    def test_it_writes_the_timechart_but_has_no_server(self):
        self.text("view", "-o", self.folder / "page.html", EXAMPLE)
        self.assertIn("<canvas", (self.folder / "page.html").read_text())
        self.assert_refused("write a file with -o", "view", EXAMPLE)


class Bare(Test):
    def test_it_analyses_a_plain_trace(self):
        self.assertIn("while rt-hog", self.text(EXAMPLE))

    def test_each_missing_library_is_named(self):
        self.assert_refused("libtracefs", "record", "--duration", "1ms", cwd=self.folder)
        self.assert_refused("libmicrohttpd", "view", EXAMPLE)
        self.assert_refused("libarchive", self.file(gzip.compress(TEXT.encode())))

    def test_it_does_not_overwrite_what_it_cannot_unpack(self):
        content = gzip.compress(TEXT.encode())
        self.run_whylate("export", "-o", self.file(content), EXAMPLE, status=2)
        self.assertEqual((self.folder / "trace").read_bytes(), content)
