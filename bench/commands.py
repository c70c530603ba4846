#!/usr/bin/env python3
"""Times tia's commands on a built project, each against its yardstick in the same run.

  affected  after one edit to --edit, against linking the test programs with GNU ld
  run       `tia run --all`, which watches every test, against `ctest`
  idle      `tia run` with nothing changed, against that link
  question  `tia tests`, `callers` and `callees` for --about, against `tia affected` with nothing changed
  trace     `tia trace --all` on a build with probes, against running each test of --plain,
            a build of the same commit without them, in a process of its own
"""

import argparse
import os
import shlex
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from statistics import median

from mutations import mutants_of
from project import Project
from runners import list_entries
from truth import Entry


def seconds(action: Callable[[], object]) -> float:
    start = time.monotonic()
    action()
    return time.monotonic() - start


def compare(title: str, own: Callable[[], object], yardstick: Callable[[], object], repeats: int) -> None:
    rounds = [(seconds(own), seconds(yardstick)) for _ in range(repeats)]
    ratios = sorted(row[0] / row[1] for row in rounds)
    print(f"{title}: {median(row[0] for row in rounds):.3f} s against {median(row[1] for row in rounds):.3f} s, "
          f"{median(ratios):.3f} times (median of {repeats} rounds; "
          f"the middle half is {ratios[repeats // 4]:.2f} to {ratios[-1 - repeats // 4]:.2f})")


def start(entry: Entry, *flags: str) -> int:
    return subprocess.call([*entry.command, *flags], cwd=entry.directory, env={**os.environ, **entry.environment},
                           stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)


def link_commands(project: Project, scratch: Path) -> list[list[str]]:
    commands = []
    for program in sorted({Path(entry.command[0]) for entry in list_entries(project)}):
        if program.is_relative_to(project.build):
            line = subprocess.run(["ninja", "-t", "commands", "-s", str(program.relative_to(project.build))],
                                  cwd=project.build, check=True, capture_output=True, text=True).stdout
            words = shlex.split(next(part for part in line.split("&&") if " -o " in part))
            words[words.index("-o") + 1] = str(scratch / "linked")
            commands.append([*words, "-fuse-ld=bfd"])
    return commands


def measure_affected(project: Project, source: Path, repeats: int, scratch: Path) -> None:
    project.snapshot(scratch / "base.tia")
    original, links = source.read_bytes(), link_commands(project, scratch)
    try:
        for mutant in mutants_of(source, source):
            source.write_bytes(mutant.applied_to(original))
            if project.rebuild():
                break
        print(project.ask("affected", "--snapshot", scratch / "base.tia")["reason"])
        compare("affected", lambda: project.ask("affected", "--snapshot", scratch / "base.tia"),
                lambda: [subprocess.run(words, cwd=project.build, check=True) for words in links], repeats)
    finally:
        source.write_bytes(original)
        project.rebuild()


def measure_trace(project: Project, plain: Path, repeats: int, scratch: Path) -> None:
    """The two sides take turns, and each test counts with its quickest time on either."""
    traced: dict[tuple[int, str], list[float]] = defaultdict(list)
    direct: dict[tuple[int, str], list[float]] = defaultdict(list)
    whole = 0.0
    pairs = list(enumerate(zip(list_entries(project), list_entries(Project.at(plain, project.tia, project.jobs)))))
    for number, (entry, twin) in pairs * repeats:
        if Path(entry.command[0]).is_relative_to(project.build):
            began = time.monotonic()
            tests = project.ask("trace", "--all", "--map", scratch / "map.json", entry.command[0])["tests"]
            whole += time.monotonic() - began
            for test in tests:
                flags = [f"--gtest_filter={test['name']}"] * bool(twin.framework)
                traced[number, test["name"]].append(test["seconds"])
                direct[number, test["name"]].append(seconds(lambda: start(twin, *flags)))
    own, yardstick = (sum(min(times) for times in side.values()) for side in (traced, direct))
    print(f"trace: {len(traced)} tests took {own:.2f} s against {yardstick:.2f} s, {own / yardstick:.2f} times; "
          f"the whole command took {whole / sum(sum(times) for times in direct.values()):.2f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("command", choices=["affected", "run", "idle", "question", "trace"])
    Project.add_arguments(parser)
    parser.add_argument("--edit", type=Path, help="a source file")
    parser.add_argument("--about", help="a function or a file")
    parser.add_argument("--plain", type=Path, help="a build directory")
    parser.add_argument("--repeats", type=int, default=9)
    arguments = parser.parse_args()
    if needed := {"affected": "edit", "question": "about", "trace": "plain"}.get(arguments.command):
        if not getattr(arguments, needed):
            parser.error(f"{arguments.command} needs --{needed}")
    project = Project.from_arguments(arguments)
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.command == "affected":
            measure_affected(project, arguments.edit, arguments.repeats, Path(scratch))
        elif arguments.command == "trace":
            measure_trace(project, arguments.plain.resolve(), arguments.repeats, Path(scratch))
        elif arguments.command == "question":
            project.ask("run")
            for question in "tests", "callers", "callees":
                compare(question, lambda: project.ask(question, arguments.about), lambda: project.ask("affected"),
                        arguments.repeats)
        elif arguments.command == "idle":
            project.ask("run")
            links = link_commands(project, Path(scratch))
            compare("idle run", lambda: project.ask("run"),
                    lambda: [subprocess.run(words, cwd=project.build, check=True) for words in links],
                    arguments.repeats)
        else:
            compare("run --all", lambda: project.ask("run", "--all"),
                    lambda: subprocess.run(["ctest"], cwd=project.build, capture_output=True), arguments.repeats)


if __name__ == "__main__":
    main()
