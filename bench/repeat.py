"""Makes a recording longer by playing it again and again."""

import struct
from pathlib import Path

PAGE_SIZE = 4096
SEAM_NS = 1_000_000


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
