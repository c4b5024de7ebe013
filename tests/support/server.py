"""Runs `whylate view`, and reads what it serves."""

import http.client
import json
import os
import signal
import subprocess
from collections import namedtuple
from contextlib import closing
from urllib.parse import urlencode, urlsplit

from .cli import program

Segment = namedtuple("Segment", "start end state who")
Summary = namedtuple("Summary", "start end count tones longest")


def varints(data):
    value = shift = 0
    for byte in data:
        value |= (byte & 127) << shift
        shift += 7
        if byte < 128:
            yield value
            value = shift = 0


def take(numbers, count):
    return [next(numbers) for _ in range(count)]


def read_pieces(data):
    numbers = varints(data)
    next(numbers)
    end = 0
    for head in numbers:
        start = end + (next(numbers) if head & 32 else 0)
        end = start + next(numbers)
        who = next(numbers) >> 3 if head & 8 else 0
        take(numbers, 3 if head & 16 else 0)
        if head & 64:
            count, *tones, length = take(numbers, 7)
            yield Summary(start, end, count, tones, (start + next(numbers), length) if length else None)
        else:
            yield Segment(start, end, head & 7, who)


class Server:
    def __init__(self, test, *arguments, env=None, **how):
        quiet = {name: value for name, value in os.environ.items()
                 if name not in ("DISPLAY", "WAYLAND_DISPLAY", "BROWSER")}
        self.process = subprocess.Popen([program(), *map(str, arguments)], stdout=subprocess.PIPE,
                                        stderr=subprocess.PIPE, text=True, env=quiet | (env or {}), **how)
        test.addCleanup(self.process.communicate)
        test.addCleanup(self.process.kill)
        self.address = urlsplit(self.process.stdout.readline().strip())
        test.assertTrue(self.address.port, "no address")

    def call(self, path, method="GET", **headers):
        with closing(http.client.HTTPConnection("127.0.0.1", self.address.port, timeout=100)) as connection:
            connection.request(method, path, headers=headers)
            response = connection.getresponse()
            response.body = response.read()
            return response

    def get(self, path, **arguments):
        response = self.call(f"{self.address.path}{path}?{urlencode(arguments)}")
        assert response.status == 200, response.body
        return response.body

    def chart(self):
        return json.loads(self.get("chart"))

    def pieces(self, track, start=0, end=10**18, step=0):
        return list(read_pieces(self.get("pieces", tracks=track, start=start, end=end, step=step)))

    def totals(self, start, end):
        """By track: the time in each tone."""
        numbers = varints(self.get("totals", start=start, end=end))
        return [take(numbers, 5) if count else [0] * 5 for count in numbers]

    def stop(self, number=signal.SIGINT):
        self.process.send_signal(number)
        return self.process.wait(timeout=60)
