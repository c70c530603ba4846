#!/usr/bin/env python3
"""Measures what recording costs a built project, as a ratio of CPU times.

With the plugin in the build, each unit is compiled with it and without it, in turn.
Otherwise a cold `tia index` is compared with Clang at -O0 over the same units.
Nothing is written into the build.
"""

import argparse
import json
import os
import resource
import shlex
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from project import Project


@dataclass(frozen=True)
class Unit:
    directory: str
    words: list[str]
    source: Path


def units_of(project: Project, scratch: Path) -> list[Unit]:
    units = []
    for entry in json.loads((project.build / "compile_commands.json").read_text()):
        words = entry.get("arguments") or shlex.split(entry["command"])
        words[words.index("-o") + 1] = str(scratch / "unit.o")
        units.append(Unit(entry["directory"], words, Path(entry["file"])))
    return units


def cpu_seconds(words: list[str], directory: str | Path, scratch: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(words, cwd=directory, check=True, capture_output=True,
                   env={**os.environ, "TIA_DB": str(scratch / "index.db"), "CCACHE_DISABLE": "1"})
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def is_plugin(word: str) -> bool:
    return word.startswith("-fplugin=") and word.endswith("libtia.so")


def measure_plugin(units: list[Unit], repeats: int, scratch: Path) -> None:
    recorded = plain = 0.0
    for unit in units:
        ways = unit.words, [word for word in unit.words if not is_plugin(word)]
        rounds = [[cpu_seconds(words, unit.directory, scratch) for words in ways] for _ in range(repeats)]
        recorded += min(seconds[0] for seconds in rounds)
        plain += min(seconds[1] for seconds in rounds)
    print(f"{len(units)} units: {recorded:.2f} s with the plugin, {plain:.2f} s without, {recorded / plain:.3f} times")


def measure_index(project: Project, units: list[Unit], clang: str, scratch: Path) -> None:
    command = [str(project.tia), "index", "-j", "1", "-p", str(project.build), "--format", "json",
               "-o", str(scratch / "report.json")]
    parsed = cpu_seconds(command, project.source, scratch)
    cold = json.loads((scratch / "report.json").read_text())
    cpu_seconds(command, project.source, scratch)
    warm = json.loads((scratch / "report.json").read_text())
    compiled = sum(cpu_seconds([clang, *["--driver-mode=g++"] * (unit.source.suffix != ".c"), *unit.words[1:],
                                "-O0", "-g0", "-w"], unit.directory, scratch) for unit in units)
    print(f"{len(units)} units: {parsed:.2f} s for a cold index, {compiled:.2f} s for {clang} -O0, "
          f"{parsed / compiled:.2f} times")
    print(f"cold: {cold['parsed']} parsed, {cold['foreign']} of them in vain; warm: {warm['parsed']} parsed")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    Project.add_arguments(parser)
    parser.add_argument("--repeats", type=int, default=3, help="of each compile with the plugin; the quickest counts")
    parser.add_argument("--every", type=int, default=1, metavar="N", help="with the plugin, take only each Nth unit")
    parser.add_argument("--clang", default="clang-19", help="to compare `tia index` with")
    arguments = parser.parse_args()
    project = Project.from_arguments(arguments)
    with tempfile.TemporaryDirectory() as folder:
        units = units_of(project, Path(folder))
        if recorded := [unit for unit in units if any(map(is_plugin, unit.words))]:
            measure_plugin(recorded[::arguments.every], arguments.repeats, Path(folder))
        else:
            measure_index(project, units, arguments.clang, Path(folder))


if __name__ == "__main__":
    main()
