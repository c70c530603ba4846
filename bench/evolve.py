#!/usr/bin/env python3
"""Edits generated projects at random, and checks that tia selects each test that fails under CTest.

    bench/evolve.py run --seeds 0 20 --log evolve.jsonl
    bench/evolve.py sum evolve.jsonl
    bench/evolve.py alone --only module --build gcc
    bench/evolve.py replay build/evolve/seed-7/case.json

A miss or a wrong verdict is shrunk to a small case, which stays on disk. The exit status is then 1.
"""

import argparse
import os
import re
import shlex
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from evolver.case import BUILDS, Case
from evolver.checkout import Broken
from evolver.generate import each_hole_alone, generate
from evolver.judge import FLAKY
from evolver.play import Played, play
from evolver.shape import all_shapes, parse_shapes
from evolver.shrink import shrink
from evolver.tally import Row, append_row, has_failed, read_rows, row_of, summary

BUILD = Path(__file__).resolve().parent.parent / "build"


def cpu_seconds() -> float:
    return sum(os.times()[:4])


def replay(file: Path, prefix: Path) -> bool:
    """Whether the case passes. Its project stays beside the file, as it is after the last step."""
    findings = [finding for played in play(Case.load(file), file.parent, prefix) for finding in played.findings]
    for finding in findings:
        print(finding)
    return all(finding.what == FLAKY for finding in findings)


def keep(case: Case, folder: Path, prefix: Path) -> Path:
    folder.mkdir(parents=True, exist_ok=True)
    case.save(file := folder / "case.json")
    print("To play it again:", shlex.join([sys.argv[0], "--prefix", str(prefix), "replay", str(file)]), flush=True)
    return file


def examine(seed: int, case: Case, arguments: argparse.Namespace, scratch: Path) -> Row:
    start, problem, folder = cpu_seconds(), "", arguments.keep / f"seed-{seed}"
    played: list[Played] = []
    try:
        for step in play(case, scratch, arguments.prefix):
            played.append(step)
    except Broken as error:
        problem = str(error)
    row = row_of(seed, case, played, cpu_seconds() - start, problem)
    findings = [finding for step in played for finding in step.findings]
    print(f"Seed {seed}, {case.build}: {len(played)} edits.", *findings, *filter(None, [problem]), sep="\n", flush=True)
    if finding := next((finding for finding in findings if finding.what != FLAKY), None):
        small = shrink(case, played, finding, scratch, arguments.prefix)
        print(f"Shrunk to {len(small.steps)} of {len(played)} steps, and to these of {len(case.parts)} parts:",
              "; ".join(part.shape.name for part in small.parts))
        replay(keep(small, folder, arguments.prefix), arguments.prefix)
    elif problem:
        keep(case, folder, arguments.prefix)
    return row


def cases(arguments: argparse.Namespace) -> Iterator[tuple[int, Case]]:
    shapes = parse_shapes(arguments.shapes.read_text()) if arguments.shapes else all_shapes()
    if arguments.command == "run":
        for seed in range(*arguments.seeds):
            yield seed, generate(seed, arguments.parts, arguments.steps, shapes)
    else:
        for position, shape in enumerate(shapes):
            if re.search(arguments.only, shape.name) and shape.suits(arguments.build):
                yield position, each_hole_alone(shape, arguments.build)


def run(arguments: argparse.Namespace) -> list[Row]:
    rows = []
    for seed, case in cases(arguments):
        with tempfile.TemporaryDirectory(prefix="evolve-") as scratch:
            rows.append(examine(seed, replace(case, settings=arguments.settings), arguments, Path(scratch).resolve()))
        if arguments.log:
            append_row(arguments.log, rows[-1])
    return rows


def absolute(text: str) -> Path:
    return Path(text).resolve()


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--prefix", type=absolute, default=BUILD, help="the folder with bin/tia and lib/libtia.so")
    commands = parser.add_subparsers(dest="command", required=True)
    running = commands.add_parser("run", help="generates a project for each seed, and edits it")
    running.add_argument("--seeds", type=int, nargs=2, default=[0, 5], metavar=("FIRST", "END"))
    running.add_argument("--parts", type=int, default=18, help="the number of parts, and so of tests, in each project")
    running.add_argument("--steps", type=int, default=50, help="the number of edits to each project")
    alone = commands.add_parser("alone", help="gives each shape a project, and edits one of its holes at a time")
    alone.add_argument("--only", default="", metavar="REGEX", help="the names of the shapes")
    alone.add_argument("--build", choices=BUILDS, default=BUILDS[0])
    for command in running, alone:
        command.add_argument("--log", type=Path, help="a file that gets one more line for each seed")
        command.add_argument("--keep", type=absolute, default=BUILD / "evolve", help="the folder for cases that fail")
        command.add_argument("--shapes", type=Path, help="a file of shapes to use in place of all")
        command.add_argument("--settings", default="", help="more lines for each project's .tia.yaml")
    commands.add_parser("sum", help="sums up logs").add_argument("logs", type=Path, nargs="+")
    commands.add_parser("replay", help="plays a kept case again").add_argument("case", type=absolute)
    return parser.parse_args()


def main() -> int:
    arguments = parse_arguments()
    if arguments.command == "replay":
        return int(not replay(arguments.case, arguments.prefix))
    rows = read_rows(arguments.logs) if arguments.command == "sum" else run(arguments)
    print(summary(rows))
    return int(any(map(has_failed, rows)))


if __name__ == "__main__":
    sys.exit(main())
