#!/usr/bin/env python3
"""Measures tia on generated projects of several sizes (bench/scale/Synthetic.h).

The objects are made up, but the linker, Ninja, the loader and tia are real. A test
program only gives its list, which also serves as its report. The listing
is timed by itself, and taken off `affected`.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from typing import Any

LISTER = r"""
#include <stdio.h>
#include <string.h>
#include <unistd.h>
int main(int count, char **words) {
  char list[4096];
  snprintf(list, sizeof list, "%s.xml", words[0]);
  return symlink(list, strchr(words[count - 1], ':') + 1);
}
"""
# By their units' numbers.
EDITS = {"a test": 305, "a library of 20 programs": 200, "a library of all programs": 90}


@dataclass(frozen=True)
class Cost:
    seconds: float
    cpu: float
    mebibytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.cpu:.2f} s of CPU, {self.mebibytes:.0f} MiB"

    def less(self, part: "Cost") -> "Cost":
        return Cost(self.seconds - part.seconds, self.cpu - part.cpu, self.mebibytes)

    def over(self, other: "Cost") -> str:
        return f"{self.seconds / other.seconds:.2f} times the time, {self.cpu / other.cpu:.2f} times the CPU time"


def cost_of(*words: str | Path, cwd: Path) -> Cost:
    start = time.monotonic()
    process = subprocess.Popen(words, cwd=cwd, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{' '.join(map(str, words[:6]))} failed in {cwd}")
    return Cost(time.monotonic() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def middle(costs: list[Cost]) -> Cost:
    return Cost(median(c.seconds for c in costs), median(c.cpu for c in costs), max(c.mebibytes for c in costs))


def listing_of(units: list[tuple[int, dict[str, Any]]]) -> str:
    suites = (f'<testsuite name="Suite{number}">'
              + "".join(f'<testcase name="Case{case}" status="run"/>' for case in range(plan["tests"]))
              + "</testsuite>"
              for number, plan in units)
    return f"<testsuites>{''.join(suites)}</testsuites>"


class Generated:
    def __init__(self, root: Path, units: int, tools: Path, clang: str):
        self.root, self.build, self.units, self.tools = root, root / "build", units, tools
        self.build.mkdir(parents=True)
        plans = json.loads(self.records("generate", root, str(units)))
        (root / "lister.c").write_text(LISTER)
        rules = ["rule compile\n  command = : " + clang + " -I/a/folder/of/headers" * 20
                 + " -c $in -o $out && touch $out",
                 f"rule lister\n  command = {clang} -xc -c $in -o $out",
                 f"rule link\n  command = {clang} -fuse-ld=lld -Wl,-rpath,{self.build} $flags $in -o $out",
                 "build lister.o: lister ../lister.c"]
        members = defaultdict(list)
        for number, plan in enumerate(plans):
            rules.append(f"build {plan['source']}.o: compile ../{plan['source']}")
            members[plan["binary"]].append((number, plan))
        self.binaries = []
        for name, own in members.items():
            inputs = [f"{plan['source']}.o" for _, plan in own] + [f"lib{n}.so" for n in own[0][1]["libraries"]]
            if name.startswith("lib"):
                self.binaries.append(f"{name}.so")
                rules.append(f"build {name}.so: link {' '.join(inputs)}\n  flags = -shared -Wl,-soname,{name}.so")
                continue
            self.binaries.append(f"{name}_test")
            rules.append(f"build {name}_test: link lister.o {' '.join(inputs)}")
            (self.build / f"{name}_test.xml").write_text(listing_of(own))
        (self.build / "build.ninja").write_text("\n".join(rules) + "\n")
        self.make()

    def make(self) -> None:
        subprocess.run(["ninja"], cwd=self.build, check=True, capture_output=True)

    def records(self, *words: str | Path) -> str:
        return subprocess.run([self.tools / "records", *words], cwd=self.build, check=True, capture_output=True,
                              text=True).stdout

    def tia(self, *words: str) -> Cost:
        return cost_of(self.tools / "tia", *words, "--root", ".", cwd=self.root)

    def listing(self) -> Cost:
        return cost_of(self.tools / "records", "list", *(name for name in self.binaries if name.endswith("_test")),
                       cwd=self.build)

    def decode(self) -> Cost:
        return cost_of(self.tools / "records", "decode", *self.binaries, cwd=self.build)


def in_turns(projects: list[Generated], repeats: int, measure: Callable[[Generated], list[Cost]]) -> list[list[Cost]]:
    """Each project's medians. They take turns, since a machine's speed drifts."""
    rounds = [[measure(project) for project in projects] for _ in range(repeats)]
    return [[middle(list(column)) for column in zip(*own)] for own in zip(*rounds)]


def report_growth(costs: list[Cost]) -> None:
    for smaller, larger in zip(costs, costs[1:]):
        print(f"  growth: {larger.over(smaller)}, {larger.mebibytes / smaller.mebibytes:.1f} times the memory",
              flush=True)


def measure_command(projects: list[Generated], repeats: int, *words: str) -> None:
    print(words[0])
    costs = [own[0] for own in in_turns(projects, repeats, lambda project: [project.tia(*words)])]
    for project, cost in zip(projects, costs):
        print(f"  {project.units} units: {cost}")
    report_growth(costs)


def measure_edit(projects: list[Generated], repeats: int, unit: int) -> None:
    question = "affected", "--snapshot", "build/base.tia", "--format", "json", "-o", "build/.tia/answer.json"
    firsts, costs = [], []
    for project in projects:
        project.records("edit", project.root, str(unit))
        project.make()
        firsts.append(project.tia(*question))
    medians = in_turns(projects, repeats, lambda each: [each.tia(*question), each.decode(), each.listing()])
    for project, first, (again, decoding, listing) in zip(projects, firsts, medians):
        first, again = first.less(listing), again.less(listing)
        costs.append(again)
        answer = json.loads((project.build / ".tia/answer.json").read_text())
        if answer["run_all"]:
            raise SystemExit(f"tia fell back to all tests: {answer['reason']}")
        print(f"  {project.units} units: it selects {len(answer['tests'])} of {answer['total']}; "
              f"decoding takes {decoding}\n"
              f"    first: {first}; {first.over(decoding)}\n    again: {again}; {again.over(decoding)}")
        project.records("restore", project.root, str(unit))
    report_growth(costs)


def measure_all(projects: list[Generated], repeats: int) -> None:
    snapshot = "snapshot", "-o", "build/base.tia"
    for project in projects:
        print(project.records("shape", *project.binaries), end="")
        print(f"  the first command after the build: {project.tia(*snapshot)}")
        print(f"  its snapshot has {(project.build / 'base.tia').stat().st_size / 1e6:.0f} MB")
    measure_command(projects, repeats, *snapshot)
    measure_command(projects, repeats, "dead-code")
    for title, unit in EDITS.items():
        print(f"affected, after an edit to {title}")
        measure_edit(projects, repeats, unit)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--units", type=int, nargs="+", default=[500, 5000], help="multiples of 500")
    parser.add_argument("--tools", type=Path, default=Path(__file__).parent.parent / "build/bin")
    parser.add_argument("--clang", default="clang++-19")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="generate into this new folder, and leave it")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = (arguments.keep or Path(scratch)).resolve()
        measure_all([Generated(folder / str(units), units, arguments.tools.resolve(), arguments.clang)
                     for units in arguments.units], arguments.repeats)


if __name__ == "__main__":
    main()
