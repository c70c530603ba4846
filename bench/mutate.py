#!/usr/bin/env python3
"""Breaks a built project at random, and checks that tia selects every test that then fails.

The kinds of mutant in bench/mutations.py take turns. The truth is one run of all tests by the project's own runner, and
it judges each way to use tia. An entry that fails must be selected. If it has cases, each one that some way skips is
run again, and must pass. A suspect is a miss if it fails twice more, and passes three times without the mutant. A
mutant that makes the tests hang gives no truth, and is dropped.

The checkout must be clean. It is edited in place and restored, and its stored results are replaced.
"""

import argparse
import random
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from mutations import HEADERS, SOURCES, Mutant, mutants_of
from project import Project
from runners import failing_entries, list_entries, output_of
from truth import Entry


@dataclass(frozen=True)
class Way:
    name: str
    project: Project
    words: list[str | Path]
    # Only a stored result knows the variables that tests inherit.
    sees_variables: bool = False


class Selection:
    def __init__(self, project: Project, *words: str | Path) -> None:
        done = project.ask("affected", *words)
        self.share: float = len(done["tests"]) / max(done["total"], 1)
        self.tests = {(Path(test["binary"]).name, test["name"]) for test in done["tests"]}
        self.names = {name for _, name in self.tests}

    def runs_whole(self, entry: Entry) -> bool:
        return bool({entry.name, Path(entry.name).name} & self.names) or (
            Path(entry.command[0]).name, None) in self.tests

    def skipped_cases(self, entry: Entry) -> set[str]:
        """For an entry without cases, its own name."""
        if self.runs_whole(entry):
            return set()
        return {name for name in entry.seconds if (Path(entry.command[0]).name, name) not in self.tests}


class Judge:
    def __init__(self, project: Project, others: dict[str, Project], scratch: Path) -> None:
        self.project, self.builds = project, [project, *others.values()]
        if not all(build.rebuild() for build in self.builds):
            raise SystemExit("the project does not build")
        start = time.monotonic()
        broken = failing_entries(project, 86400) or set()
        self.entries = {entry.name: entry for entry in list_entries(project) if entry.name not in broken}
        self.longest = 5 + 3 * (time.monotonic() - start)
        for entry in self.entries.values():
            if entry.has_cases:
                entry.measure()
            else:
                entry.seconds = {entry.name: self.longest}
        if "GCC" in others:
            others["GCC"].ask("index")
        for build in self.builds:
            output_of(build.tia, "cache", "clear", "-p", build.build)
            build.ask("run")
        project.snapshot(scratch / "base.tia")
        self.ways = [Way("results", project, ["--no-trace"], True),
                     Way("--snapshot", project, ["--no-trace", "--no-cache", "--snapshot", scratch / "base.tia"]),
                     Way("--base", project, ["--no-trace", "--no-cache", "--base", "HEAD"]),
                     *(Way(name, build, [], True) for name, build in others.items())]
        traced = replace(project, environment={"TIA_CACHE_DIR": str(scratch / "traced")})
        if traced.run_tia("trace", "--map", scratch / "map.json").stdout:
            self.ways.append(Way("probes", traced, ["--map", scratch / "map.json"], True))

    @contextmanager
    def mutated(self, mutant: Mutant) -> Iterator[dict[str, str]]:
        """Gives the variables to set."""
        if not mutant.file:
            yield dict([mutant.text.split("=", 1)])
            return
        original = mutant.file.read_bytes()
        try:
            mutant.file.write_bytes(mutant.applied_to(original))
            yield {}
        finally:
            mutant.file.write_bytes(original)
            # Configuring may copy sources, and must not copy the next mutant.
            if mutant.kind in ("build script", "generator input"):
                for build in self.builds:
                    build.rebuild()

    def fails(self, entry: Entry, names: list[str], variables: dict[str, str]) -> list[str]:
        if entry.has_cases and names != [entry.name]:
            return replace(entry, environment={**variables, **entry.environment}).failures(names)
        failed = failing_entries(replace(self.project, environment=variables), self.longest, entry.name)
        return [] if failed == set() else names

    def suspects(self, failed: set[str], chosen: dict[str, Selection],
                 variables: dict[str, str]) -> dict[tuple[str, str], list[str]]:
        """For each entry and case that fails, the ways that skip it."""
        found = {}
        for entry in (self.entries[name] for name in sorted(failed)):
            skipped = {way: selection.skipped_cases(entry) for way, selection in chosen.items()}
            cases = sorted(set().union(*skipped.values())) if entry.has_cases else []
            for case in self.fails(entry, cases, variables) if cases else []:
                found[entry.name, case] = [way for way, own in skipped.items() if case in own]
            if ways := [way for way, own in skipped.items() if own and len(own) == len(entry.seconds)]:
                found[entry.name, entry.name] = ways
        return {(name, case): ways for (name, case), ways in islice(found.items(), 5)
                if all(self.fails(self.entries[name], [case], variables) for _ in range(2))}

    def judge(self, mutant: Mutant) -> tuple[dict[str, Selection], list[str]] | None:
        """What each way selects, and the misses. Nothing unless a test fails."""
        with self.mutated(mutant) as variables:
            if not self.project.rebuild():
                return None
            truth = failing_entries(replace(self.project, environment=variables), self.longest)
            if not (failed := self.entries.keys() & (truth or set())):
                return None
            chosen = {way.name: Selection(replace(way.project, environment=way.project.environment | variables),
                                          *way.words)
                      for way in self.ways if (mutant.file or way.sees_variables) and way.project.rebuild()}
            suspects = self.suspects(failed, chosen, variables)
        if suspects:
            self.project.rebuild()
        return chosen, [f"{case} with {', '.join(ways)}" for (name, case), ways in suspects.items()
                        if not any(self.fails(self.entries[name], [case], {}) for _ in range(3))]


def mutants_by_kind(project: Project, patterns: list[str], seed: int) -> dict[str, list[Mutant]]:
    rules = (output_of("ninja", "-t", "deps", cwd=project.build) if (project.build / "build.ninja").exists() else
             " ".join(file.read_text() for file in project.build.rglob(".deps/*.P*o")))
    compiled = {Path(word).name for word in rules.split()}
    by_kind: dict[str, list[Mutant]] = defaultdict(list)
    for name in map(Path, filter(None, project.git("ls-files", "-z", "--", *patterns).split("\0"))):
        file = project.source / name
        if file.is_file() and not file.is_symlink() and (name.suffix not in SOURCES | HEADERS or name.name in compiled):
            for mutant in mutants_of(file, name):
                by_kind[mutant.kind].append(mutant)
    chance = random.Random(seed)
    return {kind: chance.sample(list(dict.fromkeys(own)), len(set(own))) for kind, own in sorted(by_kind.items())}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    Project.add_arguments(parser)
    parser.add_argument("patterns", nargs="*", help="git's patterns for the files to mutate; by default, all")
    parser.add_argument("--gcc", type=Path, help="a second build of the same checkout, by GCC")
    parser.add_argument("--failing", type=int, default=50, help="stop after this many mutants that fail a test")
    parser.add_argument("--minutes", type=float, default=600, help="or after this time")
    parser.add_argument("--kinds", nargs="+", default=[], metavar="KIND", help="by default, all")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_intermixed_args()
    project = Project.from_arguments(arguments)
    project.require_clean()
    end = time.monotonic() + 60 * arguments.minutes
    misses = 0
    tried: Counter[str] = Counter()
    kinds: Counter[str] = Counter()
    spent: dict[str, float] = defaultdict(float)
    shares: dict[str, list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as scratch:
        judge = Judge(project, {"GCC": Project.at(arguments.gcc, project.tia, project.jobs)} if arguments.gcc else {},
                      Path(scratch))
        waiting = {kind: own for kind, own in mutants_by_kind(project, arguments.patterns, arguments.seed).items()
                   if kind in (arguments.kinds or [kind])}
        while any(waiting.values()) and kinds.total() < arguments.failing and time.monotonic() < end:
            # A kind whose mutants take long, or seldom matter, gets fewer turns.
            mutant = waiting[min((kind for kind, own in waiting.items() if own),
                                 key=lambda kind: spent[kind] * (tried[kind] + 1) / (kinds[kind] + 1))].pop()
            tried[mutant.kind] += 1
            start = time.monotonic()
            verdict = judge.judge(mutant)
            spent[mutant.kind] += time.monotonic() - start
            if verdict:
                chosen, missed = verdict
                kinds[mutant.kind] += 1
                misses += bool(missed)
                for way, selection in chosen.items():
                    shares[way].append(selection.share)
                print(f"{mutant}: {', '.join(f'{way} {own.share:.0%}' for way, own in chosen.items())}",
                      *(f"\n  MISSED {miss}" for miss in missed), flush=True)
    for build in judge.builds:
        build.rebuild()
    print(f"{tried.total()} mutants, {kinds.total()} made a test fail, {misses} had a miss")
    print("by kind:", ", ".join(f"{kind} {kinds[kind]} of {count}" for kind, count in sorted(tried.items())))
    for way, own in shares.items():
        print(f"{way}: judged {len(own)}, skipped a test for {sum(share < 1 for share in own)} of them, "
              f"and selected {sum(own) / len(own):.0%} of the tests on average")
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
