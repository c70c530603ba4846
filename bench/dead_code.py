#!/usr/bin/env python3
"""Compares `tia dead-code` with cppcheck's unusedFunction on a built project, and checks both by deletion.

The sources are edited in place and then restored.
"""

import argparse
import json
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from project import Project

Result = TypeVar("Result")
# A file relative to the sources, and a line counted from 1.
Line = tuple[str, int]


def timed(action: Callable[[], Result], repeats: int) -> tuple[Result, float]:
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = action()
        seconds.append(time.perf_counter() - start)
    return result, statistics.median(seconds)


def run_cppcheck(project: Project, skipped: list[str]) -> dict[Line, str]:
    """Gives the names of the unused functions."""
    commands = json.loads((project.build / "compile_commands.json").read_text())
    own = [entry for entry in commands
           if not any(Path(entry["file"]).is_relative_to(project.source / folder) for folder in skipped)]
    with tempfile.NamedTemporaryFile("w", suffix=".json") as file:
        json.dump(own, file)
        file.flush()
        # Without the library, cppcheck gives up on each file that holds a test.
        done = subprocess.run(["cppcheck", "-q", "--enable=unusedFunction", "--library=googletest",
                               f"--project={file.name}", "--template={id}\t{file}\t{line}\t{message}"],
                              cwd=project.source, capture_output=True, text=True, check=True)
    # With it, every test becomes an unused function `__Suite_Name`, which is not held against it.
    return {(str((project.source / path).relative_to(project.source)), int(line)): name for path, line, name
            in re.findall(r"^unusedFunction\t(.*)\t(\d+)\t.*?'(?!__)(.*)'", done.stderr, re.M)}


def outcome(project: Project) -> str:
    if not project.rebuild():
        return "the build fails"
    done = subprocess.run(["ctest", "--no-tests=error", "-j", str(project.jobs)], cwd=project.build,
                          capture_output=True)
    return "tests fail" if done.returncode else "builds and passes its tests"


def outcome_of_patch(project: Project) -> str:
    with tempfile.TemporaryDirectory() as folder:
        patch = Path(folder) / "dead-code.patch"
        done = project.run_tia("dead-code", "--format", "patch", "-o", patch)
        if done.returncode:
            raise SystemExit(done.stderr)
        print(done.stderr, end="")
        apply = ["git", "apply", "--allow-empty", str(patch)]
        subprocess.run(apply, cwd=project.source, check=True)
        try:
            return outcome(project)
        finally:
            subprocess.run([*apply, "--reverse"], cwd=project.source, check=True)


def outcome_without_function(project: Project, start: Line) -> str:
    """cppcheck gives only the line of the name, so the body is found by its braces."""
    file = project.source / start[0]
    original = file.read_bytes()
    lines = original.split(b"\n")
    before, text, after = lines[:start[1] - 1], b"", lines[start[1] - 1:]
    while after and not text.count(b"{") == text.count(b"}") > 0:
        text += after.pop(0)
    try:
        file.write_bytes(b"\n".join(before + after))
        return outcome(project)
    finally:
        file.write_bytes(original)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    Project.add_arguments(parser)
    parser.add_argument("--skip", action="append", default=[], metavar="FOLDER", help="vendored; cppcheck skips it")
    parser.add_argument("--repeats", type=int, default=5, help="of each timing, for the median")
    parser.add_argument("--no-delete", action="store_true", help="only list and time the findings")
    arguments = parser.parse_args()
    project = Project.from_arguments(arguments)
    if not project.rebuild():
        raise SystemExit(f"{project.build} does not build")

    answer, our_time = timed(lambda: project.ask("dead-code"), arguments.repeats)
    unused, their_time = timed(lambda: run_cppcheck(project, arguments.skip), arguments.repeats)
    dead = [item for item in answer["findings"] if item["status"] == "dead"]
    print(f"tia: {len(dead)} dead and {len(answer['findings']) - len(dead)} test-only in {our_time:.3f} s")
    print(f"cppcheck: {len(unused)} unused in {their_time:.3f} s, {their_time / our_time:.1f} times as long")

    doomed = {(part["file"], number) for item in dead for part in item["ranges"]
              for number in range(part["first_line"], part["last_line"] + 1)}
    if not arguments.no_delete:
        print(f"with tia's patch: {outcome_of_patch(project)}", flush=True)
    for place, name in sorted(unused.items()):
        verdict = ("tia agrees" if place in doomed else "not dead for tia" if arguments.no_delete
                   else f"without it: {outcome_without_function(project, place)}")
        print(f"cppcheck: {place[0]}:{place[1]}: {name}: {verdict}", flush=True)
    project.rebuild()


if __name__ == "__main__":
    main()
