"""A built project, as the benchmark tools see it."""

import argparse
import json
import os
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

# A program's real path, and a test's name as `tia affected` gives it.
TestId = tuple[Path, str]

SOURCE_FOLDERS = [("CMakeCache.txt", r"^CMAKE_HOME_DIRECTORY:INTERNAL=(.*)"),
                  ("meson-info/meson-info.json", r'"source": "(.*?)"'), ("Makefile", r"^abs_top_srcdir = (.*)")]


@dataclass(frozen=True)
class Project:
    source: Path
    build: Path
    tia: Path
    jobs: int
    # For tia and the tests, on top of ours.
    environment: dict[str, str] = field(default_factory=dict)

    @staticmethod
    def add_arguments(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("build", type=Path, help="a build directory of CMake, Meson or Automake")
        parser.add_argument("--tia", type=Path, default=Path(__file__).parent.parent / "build/bin/tia")
        parser.add_argument("-j", "--jobs", type=int, default=2, help="for building")

    @staticmethod
    def from_arguments(arguments: argparse.Namespace) -> "Project":
        return Project.at(arguments.build, arguments.tia, arguments.jobs)

    @staticmethod
    def at(build: Path, tia: Path, jobs: int) -> "Project":
        for name, pattern in SOURCE_FOLDERS:
            if (build / name).is_file() and (found := re.search(pattern, (build / name).read_text(), re.M)):
                return Project(Path(found[1]).resolve(), build.resolve(), tia.resolve(), jobs)
        raise SystemExit(f"{build} is no build directory of CMake, Meson or Automake")

    @property
    def system(self) -> str:
        return ("cmake" if (self.build / "CMakeCache.txt").exists() else
                "meson" if (self.build / "meson-info").exists() else "automake")

    def rebuild(self) -> bool:
        commands = {"cmake": [["cmake", "--build", "."]], "meson": [["ninja", "all", "meson-test-prereq"]],
                    "automake": [["make"], ["make", "check", "TESTS="]]}[self.system]
        return all(subprocess.run([*command, "-j", str(self.jobs)], cwd=self.build, capture_output=True).returncode == 0
                   for command in commands)

    def git(self, *words: str) -> str:
        return subprocess.run(["git", *words], cwd=self.source, check=True, capture_output=True,
                              encoding="utf-8", errors="surrogateescape").stdout

    def require_clean(self) -> None:
        if self.git("status", "--porcelain", "--untracked-files=no", "--ignore-submodules"):
            raise SystemExit(f"{self.source} has uncommitted changes")

    def run_tia(self, *words: str | Path) -> "subprocess.CompletedProcess[str]":
        return subprocess.run([self.tia, words[0], "-p", self.build, *words[1:]],
                              cwd=self.source, env={**os.environ, **self.environment}, capture_output=True,
                              text=True, errors="replace")

    def snapshot(self, file: Path) -> None:
        done = self.run_tia("snapshot", "-o", file)
        if done.returncode:
            raise SystemExit(done.stderr)

    def ask(self, *words: str | Path) -> dict[str, Any]:
        done = self.run_tia(*words, *["--format", "json"] * ("--format" not in words))
        if not done.stdout:
            raise SystemExit(done.stderr)
        answer: dict[str, Any] = json.loads(done.stdout)
        return answer

    def test_id(self, test: dict[str, Any]) -> TestId:
        return (self.source / test["binary"]).resolve(), test["name"] or ""
