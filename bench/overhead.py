#!/usr/bin/env python3
"""Measures what recording costs a built project, as a ratio of CPU times or instructions.

With the plugin in the build, each unit is compiled with it and without it, in turn.
Otherwise a cold `tia index` is compared with Clang at -O0 over the same units.
Nothing is written into the build.
"""

import argparse
import json
import os
import re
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


def instructions(words: list[str], directory: str | Path, scratch: Path) -> float:
    done = subprocess.run(["valgrind", "--tool=cachegrind", "--cache-sim=no", f"--cachegrind-out-file={scratch}/counts",
                           *words], cwd=directory, check=True, capture_output=True, text=True,
                          env={**os.environ, "TIA_DB": str(scratch / "index.db")})
    return float(re.findall(r"I\s+refs:\s+([\d,]+)", done.stderr)[0].replace(",", ""))


def measure_plugin(units: list[Unit], arguments: argparse.Namespace, scratch: Path) -> None:
    cost, repeats = (instructions, 1) if arguments.instructions else (cpu_seconds, arguments.repeats)
    costs, sizes = [0.0, 0.0], [0, 0]
    for unit in units:
        recorded = unit.words + shlex.split(arguments.flags)
        own = []
        for side, words in enumerate([recorded, [word for word in recorded if not is_plugin(word)]]):
            own.append(min(cost(words, unit.directory, scratch) for _ in range(repeats)))
            costs[side] += own[side]
            sizes[side] += (scratch / "unit.o").stat().st_size
        print(f"{unit.source.name}: {own[0] / own[1]:.4f} times", flush=True)
    print(f"{len(units)} units: {costs[0]:.4g} with the plugin, {costs[1]:.4g} without, "
          f"{costs[0] / costs[1]:.4f} times; their objects are {sizes[0] / sizes[1]:.2f} times as large")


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
    parser.add_argument("--instructions", action="store_true", help="with the plugin, count them with Valgrind")
    parser.add_argument("--flags", default="", help="with the plugin, more options for both sides, as --flags=-O2")
    parser.add_argument("--clang", default="clang-19", help="to compare `tia index` with")
    arguments = parser.parse_args()
    project = Project.from_arguments(arguments)
    with tempfile.TemporaryDirectory() as folder:
        units = units_of(project, Path(folder))
        if recorded := [unit for unit in units if any(map(is_plugin, unit.words))]:
            measure_plugin(recorded[::arguments.every], arguments, Path(folder))
        else:
            measure_index(project, units, arguments.clang, Path(folder))


if __name__ == "__main__":
    main()
