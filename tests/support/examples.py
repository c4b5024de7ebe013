"""Runs a command of the help or the manual in a test's folder."""

import socket

from .server import Server


def run_example(test, words):
    if words[0] == "view" and "-o" not in words:
        if "--port" in words:
            with socket.create_server(("127.0.0.1", 0)) as free:
                words[words.index("--port") + 1] = free.getsockname()[1]
        server = Server(test, *words, cwd=test.folder)
        test.assertTrue(server.chart()["lanes"])
        test.assertEqual(server.stop(), 0)
    else:
        test.run_whylate(*words, cwd=test.folder)
