"""Finds and runs a CTest project's tests without tia, so that tia can be judged."""

import html
import json
import os
import re
import resource
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml  # type: ignore[import]
from project import TestId

CATCH_REPORT = ["-r", "xml", "-d", "yes"]


@dataclass
class Entry:
    """One CTest entry, with the seconds that each of its passing tests takes."""

    name: str
    command: list[str]
    directory: str
    environment: dict[str, str]
    framework: str
    seconds: dict[str, float] = field(default_factory=dict)
    # The item of `runners` in .tia.yaml, for a home-made runner.
    runner: dict[str, Any] = field(default_factory=dict)

    def test_id(self, name: str) -> TestId:
        return Path(self.command[0]).resolve(), name

    def run(self, flags: list[str], timeout: float | None) -> tuple[bool, str]:
        """Whether the program passed in time, and the start of its output."""
        with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as output:
            process = subprocess.Popen(
                self.command + flags, cwd=self.directory, stdin=subprocess.DEVNULL,
                stdout=output, stderr=subprocess.DEVNULL, start_new_session=True,
                env={**os.environ, "TEST_TMPDIR": scratch, **self.environment}, preexec_fn=limit_resources)
            try:
                process.wait(timeout)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
            output.seek(0)
            return process.returncode == 0, output.read(1 << 24).decode(errors="replace")

    def passes(self, names: list[str]) -> bool:
        """A run that takes five times as long as it did before counts as a failure."""
        timeout = 3 + 5 * sum(self.seconds[name] for name in names)
        if not self.framework:
            return self.run([], timeout)[0]
        if self.runner:
            return all(self.passes_alone(name, 3 + 5 * self.seconds[name]) for name in names)
        if self.framework == "Unity":
            return set(names) <= passing_unity_cases(self.run(["-n", ",".join(names)], timeout)[1]).keys()
        if self.framework == "Catch2":
            escaped = ",".join(re.sub(r'([][,"\\~])', r"\\\1", name) for name in names)
            passed, output = self.run([escaped, *CATCH_REPORT], timeout)
            return passed and set(names) <= passing_cases(output).keys()
        with tempfile.NamedTemporaryFile("w") as flags:
            print("--gtest_filter=" + ":".join(names), file=flags, flush=True)
            passed, output = self.run([f"--gtest_flagfile={flags.name}"], timeout)
        return passed and set(names) <= passing_tests(output).keys()

    def passes_alone(self, name: str, timeout: float) -> bool:
        return self.run([word.replace("{name}", name) for word in self.runner["run"]], timeout)[0]

    def measure_alone(self, leave_out: str, longest: float) -> None:
        for name in (line.split()[0] for line in self.run(self.runner["list"], None)[1].splitlines() if line.strip()):
            start = time.monotonic()
            if not (leave_out and re.search(leave_out, name)) and self.passes_alone(name, longest):
                self.seconds[name] = time.monotonic() - start

    def failures(self, names: list[str]) -> list[str]:
        """Those that also fail in a process of their own."""
        if not names or self.passes(names):
            return []
        if len(names) == 1:
            return names
        half = len(names) // 2
        return self.failures(names[:half]) + self.failures(names[half:])


def limit_resources() -> None:
    """A mutant may loop while it allocates or prints."""
    for kind, most in (resource.RLIMIT_AS, 4 << 30), (resource.RLIMIT_FSIZE, 1 << 30), (resource.RLIMIT_CORE, 0):
        resource.setrlimit(kind, (most, most))


def passing_tests(output: str) -> dict[str, float]:
    found = re.findall(r"\[ +(?:OK|SKIPPED) \] (\S+) \((\d+) ms\)", output)
    return {name: int(milliseconds) / 1000 for name, milliseconds in found}


def passing_cases(report: str) -> dict[str, float]:
    found = re.findall(r'<TestCase name="(.*?)".*?<OverallResult success="(\w+)".*?durationInSeconds="(.*?)"', report,
                       re.S)
    return {html.unescape(name): float(seconds) for name, success, seconds in found if success == "true"}


def passing_unity_cases(output: str) -> dict[str, float]:
    return dict.fromkeys(re.findall(r":\d+:(\w+):PASS", output), 0.0)


def declared_runner(program: Path, source: Path, build: Path) -> dict[str, Any]:
    settings = source / ".tia.yaml"
    content = settings.exists() and yaml.safe_load(settings.read_text()) or {}
    return next((runner for runner in content.get("runners", []) for pattern in runner["programs"]
                 if program.match(str(source / pattern.replace("<build>", str(build))))), {})


def framework_of(program: Path) -> str:
    """Empty for any other than these three, and for Unity without its command line."""
    content = program.read_bytes()
    if b"No Test String to Include" in content:
        return "Unity"
    return "GoogleTest" if b"Note: %s filter" in content else "Catch2" if b"_ZN5Catch7AutoReg" in content else ""


def list_entries(build: Path) -> list[Entry]:
    listing = subprocess.run(["ctest", "--show-only=json-v1"], cwd=build, check=True, capture_output=True)
    entries = []
    for test in json.loads(listing.stdout)["tests"]:
        properties = {item["name"]: item["value"] for item in test.get("properties", [])}
        if properties.get("DISABLED"):
            continue
        entries.append(Entry(test["name"], test["command"], properties["WORKING_DIRECTORY"],
                             dict(setting.split("=", 1) for setting in properties.get("ENVIRONMENT", [])),
                             framework_of(Path(test["command"][0]))))
    return entries


def measure_entries(build: Path, source: Path | None = None, leave_out: str = "", longest: float = 60) -> list[Entry]:
    """Runs everything once. Tests that fail even now are left out.

    So are the cases of a home-made runner that match `leave_out`, or take more than `longest` seconds.
    """
    entries = list_entries(build)
    for entry in entries:
        if source and (runner := declared_runner(Path(entry.command[0]), source, build)):
            entry.framework, entry.runner = "home-made", runner
            entry.measure_alone(leave_out, longest)
            continue
        start = time.monotonic()
        passed, output = entry.run(CATCH_REPORT if entry.framework == "Catch2" else [], None)
        if entry.framework == "Unity":
            entry.seconds = passing_unity_cases(output)
        elif entry.framework:
            entry.seconds = passing_cases(output) if entry.framework == "Catch2" else passing_tests(output)
        elif passed:
            entry.seconds = {entry.name: time.monotonic() - start}
    return entries
