"""Reads the record in an object file without tia's code, as indexer/record/ describes it."""

import ctypes
import struct
from dataclasses import dataclass
from pathlib import Path

from harness import run

ZSTD = ctypes.CDLL("libzstd.so.1")
KINDS = ["function", "variable", "constant", "alias", "assembly"]
LINKAGES = [None, "local", "strong", "weak", "inline"]


class Fields:
    def __init__(self, data):
        self.data, self.at = data, 0

    def take(self, size):
        self.at += size
        return self.data[self.at - size:self.at]

    def number(self):
        byte = self.take(1)[0]
        return byte if byte < 128 else byte - 128 + (self.number() << 7)

    def hash(self):
        return self.take(8)[::-1].hex()

    def text(self):
        return self.take(self.number()).decode()

    def each(self, read):
        return [read() for _ in range(self.number())]


def parts(section):
    """The fields of each frame inside the record's own."""
    rest = section[24:]
    while rest:
        size, stored = struct.unpack("<II", rest[16:24])
        content = ctypes.create_string_buffer(size)
        assert ZSTD.ZSTD_decompress(content, ctypes.c_size_t(size), rest[24:], ctypes.c_size_t(stored)) == size
        yield Fields(content.raw)
        rest = rest[24 + stored:]


@dataclass
class Record:
    #: As the compiler spelled them, with the source first.
    files: list
    #: (mangled, kind, index of the file or None, line or None, hash, linkage) for each definition.
    symbols: list
    #: (source, target)
    edges: list


def read_record(object_file):
    section = Path(f"{object_file}.section")
    run("objcopy", f"--dump-section=.tia={section}", object_file, "/dev/null")
    head, outline, named, *_ = parts(section.read_bytes())
    section.unlink()
    head.number(), head.text(), head.text(), head.text(), head.each(head.text)
    files = head.each(lambda: (head.text(), head.hash())[0])
    outline.number()
    hashes, numbers = iter(outline.each(outline.hash)), iter(outline.each(outline.number))
    names, symbols, edges = [], [], []
    for _ in range(head.number()):
        names.append(named.text())
        next(hashes), next(numbers)
        flags = next(numbers)
        if not flags & 7:
            continue
        file, line = next(numbers), next(numbers)
        symbols.append((names[-1], KINDS[flags >> 3 & 7], file if line else None, line or None, next(hashes),
                        LINKAGES[flags & 7]))
        if flags & 1 << 9:
            named.text()
        for bit in 10, 11:
            if flags & 1 << bit:
                next(hashes)
        lists = [[next(numbers) for _ in range(next(numbers))] for _ in range(4 if flags & 1 << 12 else 1)]
        edges += [(names[-1], target) for target in lists[0]]
    return Record(files, symbols, [(source, names[target]) for source, target in edges])
