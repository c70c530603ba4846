"""A built project, as the benchmark tools see it."""

import argparse
import json
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

# A program's real path, and a test's name as `tia affected` gives it.
TestId = tuple[Path, str]


@dataclass(frozen=True)
class Project:
    source: Path
    build: Path
    tia: Path
    jobs: int

    @staticmethod
    def add_arguments(parser: argparse.ArgumentParser) -> None:
        parser.add_argument("build", type=Path, help="a CMake build directory that uses the plugin")
        parser.add_argument("--tia", type=Path, default=Path(__file__).parent.parent / "build/bin/tia")
        parser.add_argument("-j", "--jobs", type=int, default=2, help="for building")

    @staticmethod
    def from_arguments(arguments: argparse.Namespace) -> "Project":
        build: Path = arguments.build.resolve()
        cache = build / "CMakeCache.txt"
        if not cache.is_file():
            raise SystemExit(f"{build} is not a CMake build directory")
        home = cache.read_text().partition("CMAKE_HOME_DIRECTORY:INTERNAL=")[2].partition("\n")[0]
        return Project(Path(home), build, arguments.tia.resolve(), arguments.jobs)

    def rebuild(self) -> bool:
        command = ["cmake", "--build", str(self.build), "-j", str(self.jobs)]
        return subprocess.run(command, capture_output=True).returncode == 0

    def run_tia(self, *words: str | Path) -> "subprocess.CompletedProcess[str]":
        return subprocess.run([self.tia, words[0], "-p", self.build, *words[1:]],
                              cwd=self.source, capture_output=True, text=True)

    def snapshot(self, file: Path) -> None:
        done = self.run_tia("snapshot", "-o", file)
        if done.returncode:
            raise SystemExit(done.stderr)

    def ask(self, *words: str | Path) -> dict[str, Any]:
        done = self.run_tia(*words, "--format", "json")
        if not done.stdout:
            raise SystemExit(done.stderr)
        answer: dict[str, Any] = json.loads(done.stdout)
        return answer

    def test_id(self, test: dict[str, Any]) -> TestId:
        return (self.source / test["binary"]).resolve(), test["name"] or ""
