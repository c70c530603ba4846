#!/usr/bin/env python3
"""Replays a project's latest commits, and compares what tia selects with whole programs and with the floor.

It takes two builds of one clean checkout: one with the plugin and its probes, and one for llvm-cov. For each commit
that touches code, it gives the share of the tests and of their time that these would run:

  whole    each program whose loaded bytes changed, or those of its libraries. A script runs if any binary changed,
           or a file that its command names.
  default  plain `tia run`, with its stored results and without the probes.
  probes   the same after `tia trace` at the parent.
  floor    the new tests, and those that executed an edited function or macro at the parent, unless their
           program's bytes are the same.

`own` is the time that `tia run` takes beyond its tests, as a share of the time of all tests.
"""

import argparse
import re
import subprocess
import tempfile
import time
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from statistics import mean

from edits import edited_lines
from executed import Coverage
from mutations import SOURCES
from project import Project
from replay import commits_to_replay, touches_code
from runners import list_entries, output_of
from truth import Entry

# A program's file name or nothing, and the name of a case or of an entry.
Test = tuple[str, str]
COLUMNS = ["whole", "default", "probes", "floor"]


class Replay:
    def __init__(self, project: Project, coverage: Coverage, scratch: Path) -> None:
        self.project, self.coverage = project, coverage
        # The passes of `tia trace` must not help the default.
        self.traced = replace(project, environment={"TIA_CACHE_DIR": str(scratch / "traced")})
        self.map = scratch / "map.json"
        self.entries: dict[Test, Entry] = {}
        self.seconds: dict[Test, float] = {}
        self.executed: dict[Test, dict[Path, set[int]]] = {}
        self.images: dict[Path, str] = {}
        # By way of use, the shares of time above the floor, summed for each reason.
        self.causes: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))

    def find_tests(self) -> None:
        """tia names the cases, so that every column counts the same ones."""
        entries = list_entries(self.coverage.project)
        whole = {name: entry for entry in entries for name in (Path(entry.name).name, entry.name)}
        programs = {Path(entry.command[0]).name: entry for entry in entries if entry.has_cases}
        self.entries = {}
        for test in self.project.ask("run", "--all", "--dry-run")["tests"]:
            program, name = Path(test["binary"]).name, test["name"] or ""
            if program in programs and (name not in whole or len(whole[name].command) > 1):
                self.entries[program, name] = replace(programs[program], command=programs[program].command[:1])
            elif name in whole:
                self.entries[program, name] = replace(whole[name], framework=None, runner={})
            elif program == "check":
                # A folder's `make check` that is not Automake's.
                continue
            else:
                raise SystemExit(f"cannot run {name} of {program} without tia")

    def selection(self, *words: str | Path) -> dict[Test, str]:
        return {own: test["reason"] for test in self.project.ask("affected", *words)["tests"]
                if (own := (Path(test["binary"]).name, test["name"] or "")) in self.entries}

    def changed_programs(self, files: set[Path]) -> set[Test]:
        before, self.images = self.images, {path: self.coverage.bytes_of(path) for path in self.coverage.binaries()}
        changed = {path for path, image in self.images.items() if before.get(path) != image}
        stale = {path for path in self.images if changed & {path, *self.coverage.libraries_of(path)}}
        return {test for test, entry in self.entries.items()
                if (entry.program in stale if entry.program in self.images else changed)
                or files & set(map(Path, entry.command)) or test not in self.executed}

    def advance(self, stale: set[Test]) -> float:
        """Brings results, traces and profiles up to date. Gives tia's own seconds."""
        start = time.monotonic()
        ran = self.project.ask("run", "--no-trace")["tests"]
        own: float = time.monotonic() - start - sum(test["seconds"] for test in ran)
        for test in ran:
            self.seconds.setdefault((Path(test["binary"]).name, test["name"] or ""), test["seconds"])
        self.traced.ask("trace", "--map", self.map)
        for test in stale & self.entries.keys():
            self.executed[test] = self.coverage.executed_by(self.entries[test], [test[1]])
        return own

    def build(self, commit: str) -> bool:
        # Some builds write tracked files.
        self.project.git("checkout", "--quiet", "--force", "--detach", commit)
        if self.project.system == "cmake":
            # Some projects copy their headers only while they are configured.
            for project in self.project, self.coverage.project:
                subprocess.run(["cmake", project.build], capture_output=True)
        return self.project.rebuild() and self.coverage.project.rebuild()

    def executing(self, edited: dict[Path, list[tuple[int, int]]]) -> set[Test]:
        """The tests that have executed an edited line's function."""
        # The build also holds the programs of other commits, whose lines are not those of this one.
        executed = {test: self.executed[test] for test in self.entries}
        used = sorted({binary for binaries in executed.values() for binary in binaries if binary.is_file()})
        regions = self.coverage.regions(used) if edited else {}
        changed = {function: touched for function, files in regions.items()
                   if (touched := {file for file in files.keys() & edited.keys() for start, end in files[file]
                                   for first, last in edited[file] if first <= end and start <= last})}
        # Each program has its own `main`, so the name alone does not tell.
        ambiguous = {function for function in changed if sum(file.suffix in SOURCES for file in regions[function]) > 1}
        held = {binary: self.coverage.files_in(binary) for binary in used if ambiguous}
        return {test for test, binaries in executed.items() for binary, functions in binaries.items()
                if any(function not in ambiguous or changed[function] & held.get(binary, set())
                       for function in functions & changed.keys())}

    def step(self, parent: str, commit: str) -> dict[str, float] | None:
        executing = self.executing(edited_lines(self.project, parent, commit))
        if not self.build(commit):
            self.build(parent)
            return None
        self.find_tests()
        names = self.project.git("diff", "--name-only", "-z", "--relative", parent, commit).split("\0")
        reasons = {"default": self.selection("--no-trace"), "probes": self.selection("--map", self.map)}
        chosen = {"whole": self.changed_programs({self.project.source / name for name in names if name}),
                  "floor": {test for test in self.entries if test in executing or test not in self.executed},
                  **{way: set(own) for way, own in reasons.items()}}
        chosen["floor"] &= chosen["whole"]
        own_seconds = self.advance(chosen["floor"] | chosen["probes"])
        total = sum(self.seconds.get(test, 0) for test in self.entries)
        for way, own in reasons.items():
            for test in own.keys() - chosen["floor"]:
                cause = re.sub(r"\(.*\)", "", own[test])[:150]
                self.causes[way][f"{commit[:7]} {cause}"] += self.seconds.get(test, 0) / total
        return {"own": own_seconds / total,
                **{f"{way} tests": len(tests) / len(self.entries) for way, tests in chosen.items()},
                **{f"{way} time": sum(self.seconds.get(test, 0) for test in tests) / total
                   for way, tests in chosen.items()}}


def describe(row: dict[str, float]) -> str:
    return "; ".join(f"{way} {row[f'{way} tests']:.1%}, {row[f'{way} time']:.1%}" for way in COLUMNS) + (
        f"; own {row['own']:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    Project.add_arguments(parser)
    parser.add_argument("covered", type=Path, help="the build with -fprofile-instr-generate -fcoverage-mapping")
    parser.add_argument("--llvm", default="19", help="the version of llvm-cov for it")
    parser.add_argument("--commits", type=int, default=20)
    arguments = parser.parse_args()
    project = Project.from_arguments(arguments)
    project.require_clean()
    coverage = Coverage(Project.at(arguments.covered, project.tia, project.jobs), arguments.llvm)
    commits = [commit for commit in commits_to_replay(project, arguments.commits) if touches_code(project, commit)]
    start = project.git("branch", "--show-current").strip() or project.git("rev-parse", "HEAD").strip()
    output_of(project.tia, "cache", "clear", "-p", project.build)
    rows = []
    try:
        with tempfile.TemporaryDirectory() as scratch:
            replay, parent = Replay(project, coverage, Path(scratch)), commits[0] + "^"
            if not replay.build(parent):
                raise SystemExit(f"{parent} does not build")
            replay.find_tests()
            replay.changed_programs(set())
            replay.advance(set(replay.entries))
            for commit in commits:
                row = replay.step(parent, commit)
                print(commit[:7], describe(row) if row else "does not build, and counts with the next", flush=True)
                if row:
                    rows.append(row)
                    parent = commit
    finally:
        project.git("checkout", "--quiet", "--force", start)
    print(f"{len(rows)} commits, {len(replay.entries)} tests, "
          f"{sum(replay.seconds.get(test, 0) for test in replay.entries):.1f} s:",
          describe({key: mean(row[key] for row in rows) for key in rows[0]}))
    for way, causes in replay.causes.items():
        print(f"{way}, points of time above the floor:")
        for cause in sorted(causes, key=causes.__getitem__, reverse=True)[:12]:
            print(f"{causes[cause] / len(rows) * 100:7.1f} {cause}")


if __name__ == "__main__":
    main()
