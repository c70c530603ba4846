"""Runs single cases of a test program without tia, so that tia can be judged."""

import html
import os
import re
import resource
import signal
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Framework:
    # Only its programs hold these bytes.
    mark: bytes
    # The arguments that make it report each case, and those that choose some.
    report: list[str]
    only: Callable[[list[str]], list[str]]
    # Finds the name and the time of each case that passed, and the seconds in a unit of that time.
    passed: str
    unit: float
    # A variable that chooses one case, where no argument can.
    variable: str = ""


def listed(names: list[str], special: str) -> str:
    return ",".join(re.sub(f"([{special}])", r"\\\1", name) for name in names)


FRAMEWORKS = [
    Framework(b"Note: %s filter", [], lambda names: ["--gtest_filter=" + ":".join(names)],
              r"\[ +(?:OK|SKIPPED) \] (\S+) \((\d+) ms\)", 0.001),
    Framework(b"_ZN5Catch7AutoReg", ["-r", "xml", "-d", "yes"], lambda names: [listed(names, r'][,"\\~')],
              r'<TestCase name="([^"]*)"(?:(?!<TestCase ).)*?<OverallResult success="true"[^>]*?Seconds="(.*?)"', 1),
    Framework(b"[doctest] ", ["-r=xml", "-d"], lambda names: ["--test-case=" + listed(names, r",\\")],
              r'<TestCase name="([^"]*)"(?:(?!<TestCase ).)*?test_case_success="true" duration="(.*?)"', 1),
    Framework(b"_ZN21CommandLineTestRunner11RunAllTests", ["-v"],
              lambda names: [word for name in names for word in ("-sg", name.split(".")[0], "-sn", name.split(".")[1])],
              r"(?<!IGNORE_)TEST\((\w+, \w+)\) - (\d+) ms", 0.001),
    Framework(b"No Test String to Include", [], lambda names: ["-n", ",".join(names)], r":\d+:(\w+):PASS()", 0),
    Framework(b"TIA_UNITY_CASE=", [], lambda names: [], r":\d+:(\w+):PASS()", 0, "TIA_UNITY_CASE"),
]


def framework_of(program: Path) -> Framework | None:
    content = program.read_bytes() if program.is_file() else b""
    return next((own for own in FRAMEWORKS if content.startswith(b"\x7fELF") and own.mark in content), None)


@dataclass
class Entry:
    """One test of the project's runner, with the seconds that each of its passing cases takes."""

    name: str
    command: list[str]
    directory: str
    environment: dict[str, str]
    framework: Framework | None = None
    seconds: dict[str, float] = field(default_factory=dict)
    # The item of `runners` in .tia.yaml, for a home-made runner.
    runner: dict[str, Any] = field(default_factory=dict)

    @property
    def program(self) -> Path:
        """What the runner starts. An entry of Automake has the command of its harness."""
        if "check-TESTS" in self.command:
            return Path(self.directory, self.command[-1].removeprefix("TESTS="))
        return Path(self.command[0])

    @property
    def has_cases(self) -> bool:
        return bool(self.framework or self.runner)

    def run(self, flags: list[str], timeout: float | None) -> tuple[bool, str]:
        """Whether the program passed in time, and the start of its output."""
        with tempfile.TemporaryFile() as output:
            process = subprocess.Popen(
                self.command + flags, cwd=self.directory, stdin=subprocess.DEVNULL,
                stdout=output, stderr=subprocess.DEVNULL, start_new_session=True,
                env={**os.environ, **self.environment}, preexec_fn=limit_resources)
            try:
                process.wait(timeout)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
            output.seek(0)
            return process.returncode == 0, output.read(1 << 24).decode(errors="replace")

    def passing_cases(self, output: str) -> dict[str, float]:
        assert self.framework
        grouped = "TEST" in self.framework.passed
        return {html.unescape(name.replace(", ", ".") if grouped else name): float(taken or 0) * self.framework.unit
                for name, taken in re.findall(self.framework.passed, output, re.S)}

    def passes(self, names: list[str]) -> bool:
        """A run that takes five times as long as it did before counts as a failure."""
        timeout = 5 + 5 * sum(self.seconds.get(name, 60) for name in names)
        if self.runner:
            return all(self.run([word.replace("{name}", name) for word in self.runner["run"]], timeout)[0]
                       for name in names)
        if not self.framework:
            return self.run([], timeout)[0]
        if variable := self.framework.variable:
            alone = (replace(self, environment={**self.environment, variable: name}) for name in names)
            return all(name in self.passing_cases(own.run([], timeout)[1]) for name, own in zip(names, alone))
        # An argument may have 128 KiB.
        if len(names) > 500:
            return self.passes(names[:500]) and self.passes(names[500:])
        passed, output = self.run(self.framework.only(names) + self.framework.report, timeout)
        # Some filters also match other cases.
        passing = self.passing_cases(output).keys()
        return set(names) <= passing and (passed or len(passing) != len(names))

    def failures(self, names: list[str]) -> list[str]:
        """Those that also fail in a process of their own."""
        if not names or self.passes(names):
            return []
        if len(names) == 1:
            return names
        half = len(names) // 2
        return self.failures(names[:half]) + self.failures(names[half:])

    def measure(self) -> None:
        """Finds its cases. Those that fail even now are left out."""
        if self.framework:
            self.seconds = self.passing_cases(self.run(self.framework.report, None)[1])
            return
        for name in self.home_made_cases() if self.runner else [self.name]:
            start = time.monotonic()
            if self.passes([name]):
                self.seconds[name] = time.monotonic() - start

    def home_made_cases(self) -> list[str]:
        return [line.split()[0] for line in self.run(self.runner["list"], None)[1].splitlines() if line.strip()]


def limit_resources() -> None:
    """A mutant may loop while it allocates or prints."""
    for kind, most in (resource.RLIMIT_AS, 4 << 30), (resource.RLIMIT_FSIZE, 1 << 30), (resource.RLIMIT_CORE, 0):
        resource.setrlimit(kind, (most, most))
