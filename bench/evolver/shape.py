"""Reads the shapes, and fills in their holes.

A shape starts with `=== name`, and defines `unsigned f@(void)`. A line `unless: BUILD...` keeps it out of such builds.

    @                     the part's number
    $CALL                 a call of an earlier part
    $HOME                 the part's library
    $WANT                 the expected number, in a shape that adds its own test `t@` and prints `t@ got NUMBER`
    {{kind}}              a number. An edit to it is counted under that kind
    {{kind | a | b}}      one of these texts
    {{kind:x | a | b}}    the same, and all holes with the label x change together

Each file starts with `--- path`, and exists unless it is blank. `--- path +x` is executable, and `--- path ->` is a
symbolic link to its text. Some names stand for places that the parts share:

    unit.c, unit.cpp      a source of the part's library
    other.c, other.cpp    another one
    program.c             a source of each test program
    cmake                 CMakeLists.txt
    environment           lines of NAME=VALUE for whoever runs the tests
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

NUMBERS = tuple(str(number) for number in range(1, 98))
HOLE = re.compile(r"\{\{([a-z -]+?)(?::(\w+))?\s*(?:\|(.*?))?\}\}", re.S)


@dataclass(frozen=True)
class Hole:
    label: str
    kind: str
    choices: tuple[str, ...]

    @staticmethod
    def of(found: re.Match[str]) -> "Hole":
        choices = NUMBERS if found[3] is None else tuple(choice.strip() for choice in found[3].split("|"))
        return Hole(found[2] or str(found.start()), found[1], choices)


@dataclass(frozen=True)
class Shape:
    name: str
    text: str

    def holes(self) -> list[Hole]:
        return list({hole.label: hole for hole in map(Hole.of, HOLE.finditer(self.text))}.values())

    def files(self, choose: Callable[[Hole], str]) -> list[tuple[str, str]]:
        filled = HOLE.sub(lambda found: choose(Hole.of(found)), self.text)
        pieces = re.split(r"^--- (.+)\n", filled, flags=re.M)
        return [(name.strip(), body) for name, body in zip(pieces[1::2], pieces[2::2]) if body.strip()]

    def suits(self, build: str) -> bool:
        return not re.search(rf"^unless:.*\b{build}\b", self.text, re.M)

    @property
    def is_cxx(self) -> bool:
        return ".cpp" in self.text

    @property
    def has_own_test(self) -> bool:
        return "$WANT" in self.text


def parse_shapes(text: str) -> list[Shape]:
    pieces = re.split(r"^=== (.+)\n", text, flags=re.M)
    return [Shape(name, body.rstrip() + "\n") for name, body in zip(pieces[1::2], pieces[2::2])]


def all_shapes() -> list[Shape]:
    files = sorted(Path(__file__).with_name("shapes").glob("*.txt"))
    return [shape for file in files for shape in parse_shapes(file.read_text())]
