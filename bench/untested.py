#!/usr/bin/env python3
"""Checks `tia untested --all` against llvm-cov: it must name no function that a test executes.

It runs all tests in both builds, which are of one checkout.
"""

import argparse
import sys
from collections import defaultdict
from functools import cache
from pathlib import Path

from executed import Coverage
from project import Project
from runners import list_entries


@cache
def content(file: Path) -> bytes:
    return file.read_bytes()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    Project.add_arguments(parser)
    parser.add_argument("covered", type=Path, help="a build with -fprofile-instr-generate -fcoverage-mapping")
    parser.add_argument("--llvm", default="19", help="the version of llvm-cov for it")
    arguments = parser.parse_args()
    project = Project.from_arguments(arguments)
    coverage = Coverage(Project.at(arguments.covered, project.tia, project.jobs), arguments.llvm)
    if not (project.rebuild() and coverage.project.rebuild()):
        raise SystemExit("the project does not build")
    executed: set[int] = set()
    for entry in list_entries(coverage.project):
        entry.framework, entry.runner, entry.seconds = None, {}, {entry.name: 3600}
        executed.update(*coverage.executed_by(entry, [entry.name]).values())
    # By the content of a file, since a build may copy a header:
    # where each function's body starts and ends, and whether some instance of it ran.
    bodies: dict[bytes, dict[tuple[int, int], bool]] = defaultdict(lambda: defaultdict(bool))
    for name, places in coverage.regions(coverage.binaries()).items():
        file, regions = next(iter(places.items()))
        bodies[content(file)][min(regions, key=lambda lines: (lines[0], -lines[1]))] |= name in executed

    project.ask("run")
    top = Path(project.git("rev-parse", "--show-toplevel").strip())
    wrong = 0
    for words in (["--no-trace"], list[str]()):
        named = project.ask("untested", "--all", "--format", "sarif", *words)["runs"][0]["results"]
        ran = []
        for result in named:
            place = result["locations"][0]["physicalLocation"]
            first, last = place["region"]["startLine"], place["region"]["endLine"]
            if any(did and first <= start <= last for (start, _), did in
                   bodies[content(top / place["artifactLocation"]["uri"])].items()):
                ran.append(result["message"]["text"])
        print(f"{'static' if words else 'with probes, if the build has them'}: {len(named)} named, "
              f"of which tests execute {len(ran)}", *ran, sep="\n  ")
        wrong += len(ran)
    files = {content(top / result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]) for result in named}
    print(f"in the files of those, llvm-cov has {sum(not did for file in files for did in bodies[file].values())} "
          "functions that never ran")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main())
