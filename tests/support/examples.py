"""Runs a command of the help or the manual in a test's folder."""

import shutil
import socket

from .cli import ROOT
from .events import Script
from .server import Server
from .write_android import perfetto
from .write_uftrace import Uftrace


def lay_out_examples(test):
    """The files that examples name."""
    for name, source in ("trace", "before"), ("before", "before"), ("after", "after"):
        shutil.copy(ROOT / "examples" / f"{source}.dat", test.folder / f"{name}.dat")
    (test.folder / "tests").symlink_to(ROOT / "tests")
    test.file(Uftrace(["read"]).call(0, 5, 0, "read").folder(), "uftrace.data")
    frame = Script().switch(0, 0, 0, "R", 1).add(1, 0, "print", buf="B|1|frame").add(9, 0, "print", buf="E|1")
    test.file(perfetto(frame.events), "android.pftrace")


def run_example(test, words):
    """Gives its output."""
    if words[0] == "record":
        # Only its options are read: it must never run here.
        return test.text("record", "--help", *words[1:])
    if words[0] == "view" and "-o" not in words:
        if "--port" in words:
            with socket.create_server(("127.0.0.1", 0)) as free:
                words[words.index("--port") + 1] = free.getsockname()[1]
        server = Server(test, *words, cwd=test.folder)
        test.assertTrue(server.chart()["tracks"])
        test.assertEqual(server.stop(), 0)
        return ""
    result = test.run_whylate(*words, cwd=test.folder, status=(0, 1) if words[0] == "check" else 0,
                              env={"LC_ALL": "C.UTF-8"})
    test.assertTrue(result.out or "-o" in words or "matches" in result.err, words)
    return result.out
