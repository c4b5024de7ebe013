"""Makes a recording longer by playing it again and again."""

import re
import struct
from array import array
from pathlib import Path

PAGE_SIZE = 4096
SEAM_NS = 1_000_000
PERF_SAMPLE = 9
PERF_FIELDS_BEFORE_TIME = 1 << 16 | 3  # identifier, ip and tid


def repeat_dat(source: Path, target: Path, times: int, length_ns: int) -> None:
    """For version 6, little-endian: only each page's header has an absolute time."""
    data = source.read_bytes()
    table = data.index(b"flyrecord\0") + len(b"flyrecord\0")
    tracks = [struct.unpack_from("<QQ", data, table)]
    while sum(tracks[-1]) < len(data):
        tracks.append(struct.unpack_from("<QQ", data, table + 16 * len(tracks)))
    head = bytearray(data[: tracks[0][0]])
    for cpu, (offset, size) in enumerate(tracks):
        struct.pack_into("<QQ", head, table + 16 * cpu, len(head) + (offset - len(head)) * times,
                         size * times)
    with open(target, "wb") as out:
        out.write(head)
        for offset, size in tracks:
            pages = bytearray(data[offset : offset + size])
            stamps = memoryview(pages).cast("Q")
            for _ in range(times):
                out.write(pages)
                for place in range(0, len(stamps), PAGE_SIZE // 8):
                    stamps[place] += length_ns + SEAM_NS


def repeat_perf(source: Path, target: Path, times: int, length_ns: int) -> None:
    """For a little-endian file from perf sched record. Only its samples are played again."""
    data = source.read_bytes()
    attrs, _, start, size = struct.unpack_from("<4Q", data, 24)
    sample_type = struct.unpack_from("<Q", data, attrs + 24)[0]
    words_before_time = 1 + (sample_type & PERF_FIELDS_BEFORE_TIME).bit_count()
    samples, places, offset = bytearray(), array("I"), start
    while offset < start + size:
        kind, _, length = struct.unpack_from("<IHH", data, offset)
        if kind == PERF_SAMPLE:
            places.append(len(samples) // 8 + words_before_time)
            samples += data[offset : offset + length]
        offset += length
    added = len(samples) * (times - 1)
    head, tail = bytearray(data[:start]), bytearray(data[start + size :])
    struct.pack_into("<Q", head, 48, size + added)
    for feature in range(int.from_bytes(data[72:104], "little").bit_count()):
        struct.pack_into("<Q", tail, 16 * feature, struct.unpack_from("<Q", tail, 16 * feature)[0] + added)
    with open(target, "wb") as out:
        out.write(head + data[start : start + size])
        stamps = memoryview(samples).cast("Q")
        for _ in range(times - 1):
            for place in places:
                stamps[place] += length_ns + SEAM_NS
            out.write(samples)
        out.write(tail)


def repeat_ctf(source: Path, target: Path, times: int, length_ns: int) -> None:
    """Each copy links to the same streams, and has a clock that starts later."""
    metadata = (source / "metadata").read_bytes()
    offset = re.findall(rb"\toffset = (\d+);", metadata)[0]
    for copy in range(times):
        folder = target / str(copy)
        folder.mkdir(parents=True)
        later = b"%d" % (int(offset) + copy * (length_ns + SEAM_NS))
        (folder / "metadata").write_bytes(metadata.replace(offset, later))
        for stream in source.glob("chan*"):
            (folder / stream.name).symlink_to(stream)
