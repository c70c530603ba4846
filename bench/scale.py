#!/usr/bin/env python3
"""Measures tia on generated projects of several sizes (bench/scale/Synthetic.h).

The objects are made up, but the linker, Ninja, the loader and tia are real. A test
program only prints its list. That is timed by itself, and taken off `affected`.
"""

import argparse
import json
import os
import shutil
import subprocess
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from statistics import median

LISTER = r"""
#include <stdio.h>
#include <string.h>
#include <unistd.h>
int main(int count, char **words) {
  char list[4096];
  snprintf(list, sizeof list, "%s.json", words[0]);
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


class Generated:
    def __init__(self, root: Path, units: int, tools: Path, clang: str):
        self.root, self.build, self.tools = root, root / "build", tools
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
            (self.build / f"{name}_test.json").write_text(json.dumps({"testsuites": [
                {"name": f"Suite{number}", "testsuite": [{"name": f"Case{case}"} for case in range(plan["tests"])]}
                for number, plan in own]}))
        (self.build / "build.ninja").write_text("\n".join(rules) + "\n")
        self.make()

    def make(self) -> None:
        subprocess.run(["ninja"], cwd=self.build, check=True, capture_output=True)

    def records(self, *words: str | Path) -> str:
        return subprocess.run([self.tools / "records", *words], cwd=self.build, check=True, capture_output=True,
                              text=True).stdout

    def tia(self, *words: str) -> Cost:
        return cost_of(self.tools / "tia", *words, "--root", ".", cwd=self.root)

    def without_layers(self, *words: str) -> Cost:
        """Puts them back afterwards."""
        layers = self.build / ".tia/layers"
        kept = layers.rename(layers.with_name("kept"))
        cost = self.tia(*words)
        shutil.rmtree(layers)
        kept.rename(layers)
        return cost

    def listing(self) -> Cost:
        return cost_of(self.tools / "records", "list", *(name for name in self.binaries if name.endswith("_test")),
                       cwd=self.build)

    def decode(self) -> Cost:
        return cost_of(self.tools / "records", "decode", *self.binaries, cwd=self.build)


def measure(project: Generated, repeats: int) -> dict[str, Cost]:
    print(project.records("shape", *project.binaries), end="")
    print(f"  the first command after the build: {project.tia('snapshot', '-o', 'build/base.tia')}")
    costs = {"snapshot": middle([project.tia("snapshot", "-o", "build/base.tia") for _ in range(repeats)]),
             "dead-code": middle([project.tia("dead-code") for _ in range(repeats)])}
    layers = sum(file.stat().st_size for file in (project.build / ".tia/layers").iterdir())
    print(f"  snapshot: {costs['snapshot']}; {(project.build / 'base.tia').stat().st_size / 1e6:.0f} MB, "
          f"and {layers / 1e6:.0f} MB of layers")
    print(f"  dead-code: {costs['dead-code']}", flush=True)
    question = "affected", "--snapshot", "build/base.tia", "--format", "json", "-o", "build/.tia/answer.json"
    for title, unit in EDITS.items():
        project.records("edit", project.root, str(unit))
        project.make()
        first = project.tia(*question)
        rounds = [(project.tia(*question), project.decode(), project.listing()) for _ in range(repeats)]
        again, decoding, listing = (middle(list(column)) for column in zip(*rounds))
        first, again, bare = (cost.less(listing) for cost in (first, again, project.without_layers(*question)))
        costs[f"affected, {title}"] = again
        answer = json.loads((project.build / ".tia/answer.json").read_text())
        print(f"  an edit to {title} selects {len(answer['tests'])} of {answer['total']}; decoding takes {decoding}\n"
              f"    first: {first}; {first.over(decoding)}\n    again: {again}; {again.over(decoding)}\n"
              f"    with no stored layers: {bare}; {bare.over(decoding)}", flush=True)
        project.records("restore", project.root, str(unit))
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--units", type=int, nargs="+", default=[500, 5000], help="multiples of 500")
    parser.add_argument("--tools", type=Path, default=Path(__file__).parent.parent / "build/bin")
    parser.add_argument("--clang", default="clang++-19")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="generate into this new folder, and leave it")
    arguments = parser.parse_args()
    previous: dict[str, Cost] = {}
    for units in arguments.units:
        with tempfile.TemporaryDirectory() as scratch:
            root = (arguments.keep or Path(scratch)).resolve() / str(units)
            costs = measure(Generated(root, units, arguments.tools.resolve(), arguments.clang), arguments.repeats)
        for name, cost in previous.items():
            print(f"growth of {name}: {costs[name].over(cost)}, {costs[name].mebibytes / cost.mebibytes:.1f} times "
                  "the memory")
        previous = costs


if __name__ == "__main__":
    main()
