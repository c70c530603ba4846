#!/usr/bin/env python3
"""Breaks a built project at random, and checks that tia selects every test that then fails.

For each mutant, every test that tia skips is run: one that fails is a miss. The
selected tests only show whether the mutant matters, so just the quickest of them
are run, within --cap. The sources are edited in place and restored.

If the project has a trace map, what it skips and what the static graph skips are both
judged. With --profiled, each selection is also compared with the tests that execute
the changed function.
"""

import argparse
import random
import re
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import mean

from executed import Test, executing_tests
from project import Project, TestId
from truth import Entry, measure_entries

OPERATORS = [
    (r" == ", " != "), (r" != ", " == "), (r" < ", " >= "), (r" > ", " <= "), (r" <= ", " > "), (r" >= ", " < "),
    (r" \+ ", " - "), (r" - ", " + "), (r" \+= ", " -= "), (r" && ", " || "), (r" \|\| ", " && "),
    (r"\btrue\b", "false"), (r"\bfalse\b", "true"), (r"\(!(?=\w)", "("),
    (r"(?<![\w.\\'])(\d+)(?![\w.'])", r"(\1 + 1)"),
    (r'"(\w[^"\\]*)"', r'"x\1"'),
    (r"^(\s+)[\w.>*-]+(\(.*\)| = .*);$", r"\1;"),
]


@dataclass(frozen=True)
class Mutant:
    file: Path
    line: int
    text: str


def mutants_of(file: Path) -> Iterator[Mutant]:
    for number, line in enumerate(file.read_text(encoding="latin-1").split("\n"), 1):
        code = line.partition("//")[0].rstrip()
        if code.lstrip().startswith(("#include", "#if", "#pragma", "*", "/*")):
            continue
        for pattern, replacement in OPERATORS:
            for found in re.finditer(pattern, code):
                yield Mutant(file, number, code[:found.start()] + found.expand(replacement) + code[found.end():])


def quickest(entry: Entry, names: list[str], cap: float) -> list[str]:
    chosen = []
    for name in sorted(names, key=entry.seconds.__getitem__):
        cap -= entry.seconds[name]
        if cap >= 0:
            chosen.append(name)
    return chosen


def judge(entries: list[Entry], selected: set[TestId], cap: float) -> tuple[bool, list[str]]:
    """Whether any test fails, and the failing tests that are not selected."""
    fails, missed = False, []
    for entry in entries:
        missed += entry.failures([name for name in entry.seconds if entry.test_id(name) not in selected])
        sample = quickest(entry, [name for name in entry.seconds if entry.test_id(name) in selected], cap)
        fails = fails or bool(sample) and not entry.passes(sample)
    return fails or bool(missed), missed


def builds(mutant: Mutant, original: bytes, project: Project) -> bool:
    lines = original.split(b"\n")
    lines[mutant.line - 1] = mutant.text.encode("latin-1")
    mutant.file.write_bytes(b"\n".join(lines))
    return project.rebuild()


def selection(project: Project, entries: list[Entry], *words: str | Path) -> set[TestId]:
    selected = {project.test_id(test) for test in project.ask("affected", *words)["tests"]}
    # A program that cannot list its tests is selected as one entry.
    return {entry.test_id(name) for entry in entries for name in entry.seconds
            if entry.test_id(name) in selected or entry.test_id(entry.name) in selected}


def executors(project: Project, baseline: Path, executed: dict[str, set[Test]]) -> set[Test] | None:
    """Nothing unless the mutant changes one function, or the instances of one template."""
    changed = [symbol for symbol in project.ask("changes", "--snapshot", baseline)["symbols"]
               if symbol["change"] == "changed"]
    if len({(symbol["file"], symbol["line"]) for symbol in changed}) != 1 or changed[0]["kind"] != "function" or (
            changed[0]["name"].startswith("the ")):
        return None
    return {test for symbol in changed for test in executed.get(symbol["name"], ())}


def report_distance(rows: list[tuple[float, float, float]]) -> None:
    static, traced, executed = (mean(column) for column in zip(*rows))
    gaps = [abs(row[1] - row[2]) * 100 for row in rows]
    print(f"{len(rows)} one-function changes: static {static:.1%}, traced {traced:.1%}, executed {executed:.1%}; "
          f"traced is {mean(gaps):.2f} points off on average, {max(gaps):.2f} at most, "
          f"and more than 2 for {sum(gap > 2 for gap in gaps)}")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    Project.add_arguments(parser)
    parser.add_argument("sources", nargs="+", type=Path, help="the files to mutate")
    parser.add_argument("--failing", type=int, default=50, help="stop after this many mutants that fail a test")
    parser.add_argument("--cap", type=float, default=2, help="seconds of selected tests per mutant and program")
    parser.add_argument("--leave-out", default="", metavar="REGEX", help="cases of a home-made runner not to run")
    parser.add_argument("--longest", type=float, default=60, help="seconds above which such a case is left out too")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--profiled", type=Path, help="a build of the same commit with -fprofile-instr-generate")
    parser.add_argument("--llvm", default="19", help="the version of llvm-profdata for it")
    arguments = parser.parse_args()
    project = Project.from_arguments(arguments)
    if not project.rebuild():
        raise SystemExit("the project does not build")
    entries = measure_entries(project.build, project.source, arguments.leave_out, arguments.longest)
    total = sum(len(entry.seconds) for entry in entries)
    mutants = [mutant for file in sorted(arguments.sources) for mutant in mutants_of(file)]
    random.Random(arguments.seed).shuffle(mutants)

    executed = arguments.profiled and executing_tests(entries, project.build, arguments.profiled.resolve(),
                                                      arguments.llvm)
    distances: list[tuple[float, float, float]] = []
    built = misses = 0
    shares: list[float] = []
    with tempfile.TemporaryDirectory() as scratch:
        baseline = Path(scratch, "base.tia")
        project.snapshot(baseline)
        for mutant in mutants:
            if len(shares) == arguments.failing:
                break
            original = mutant.file.read_bytes()
            try:
                if not builds(mutant, original, project):
                    continue
                static = selection(project, entries, "--snapshot", baseline, "--no-trace")
                selected = selection(project, entries, "--snapshot", baseline)
                really = executors(project, baseline, executed) if executed else None
                fails, missed = judge(entries, selected & static, arguments.cap)
            finally:
                mutant.file.write_bytes(original)
            built += 1
            if really is not None:
                distances.append((len(static) / total, len(selected) / total, len(really) / total))
            misses += len(missed)
            if fails:
                shares.append(min(len(selected) / total, 1))
            verdict = "MISSED " + " ".join(missed) if missed else "caught" if fails else "no failure seen"
            print(f"{mutant.file}:{mutant.line}: {mutant.text.strip()[:60]!r}: "
                  f"{len(selected)} of {total} selected, {len(static)} statically, "
                  f"{'?' if really is None else len(really)} execute it, {verdict}", flush=True)
    project.rebuild()
    if distances:
        report_distance(distances)
    print(f"{built} mutants built, {len(shares)} made a test fail, {misses} failing tests missed; "
          f"those mutants selected {sum(shares) / max(len(shares), 1):.0%} of the tests on average")
    return 1 if misses else 0


if __name__ == "__main__":
    sys.exit(main())
