"""Asks a project's own runner, CTest, Meson or Automake's harness, for its tests and for their verdicts."""

import json
import os
import re
import signal
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import yaml  # type: ignore[import]
from project import Project
from truth import Entry, framework_of, limit_resources

# With one of these, the exit status is not the verdict.
JUDGING = {"WILL_FAIL", "PASS_REGULAR_EXPRESSION", "FAIL_REGULAR_EXPRESSION"}


def output_of(*words: str | Path, cwd: Path | None = None) -> str:
    return subprocess.run(words, cwd=cwd, check=True, capture_output=True, text=True, errors="replace").stdout


def ctest_entries(project: Project) -> list[Entry]:
    entries = []
    for test in json.loads(output_of("ctest", "--show-only=json-v1", cwd=project.build))["tests"]:
        properties = {item["name"]: item["value"] for item in test.get("properties", [])}
        if "command" in test and not properties.get("DISABLED"):
            entries.append(Entry(test["name"], test["command"], properties["WORKING_DIRECTORY"],
                                 dict(setting.split("=", 1) for setting in properties.get("ENVIRONMENT", [])),
                                 None if JUDGING & properties.keys() else framework_of(Path(test["command"][0]))))
    return entries


def meson_entries(project: Project) -> list[Entry]:
    return [Entry(test["name"], test["cmd"], test["workdir"] or str(project.build), test["env"],
                  framework_of(Path(test["cmd"][0])))
            for test in json.loads((project.build / "meson-info/intro-tests.json").read_text())]


def automake_folders(project: Project) -> list[Path]:
    return [file.parent for file in sorted(project.build.rglob("Makefile"))
            if re.search("^TESTS =", file.read_text(), re.M)]


def automake_entries(project: Project) -> list[Entry]:
    return [Entry(str((folder / name).relative_to(project.build)), ["make", "check-TESTS", f"TESTS={name}"],
                  str(folder), {})
            for folder in automake_folders(project)
            for name in output_of("make", "-s", "--eval=print-tests: ; @echo $(TESTS)", "print-tests",
                                  cwd=folder).split()]


def list_entries(project: Project) -> list[Entry]:
    entries = {"cmake": ctest_entries, "meson": meson_entries, "automake": automake_entries}[project.system](project)
    settings = project.source / ".tia.yaml"
    content: dict[str, Any] = settings.exists() and yaml.safe_load(settings.read_text()) or {}
    for entry in entries:
        for runner in content.get("runners", []):
            if any(Path(entry.command[0]).match(str(project.source / pattern.replace("<build>", str(project.build))))
                   for pattern in runner["programs"]):
                entry.framework, entry.runner = None, runner
    return entries


def run_runner(project: Project, folder: Path, end: float, *words: str) -> str:
    """Gives its output. Raises TimeoutExpired if it is still running at `end`."""
    with subprocess.Popen(words, cwd=folder, env={**os.environ, **project.environment}, preexec_fn=limit_resources,
                          stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True,
                          errors="replace", start_new_session=True) as runner:
        try:
            return runner.communicate(timeout=end - time.monotonic())[0]
        except subprocess.TimeoutExpired:
            # Meson's tests are in other groups, and it ends them on this signal.
            os.killpg(runner.pid, signal.SIGTERM)
            raise


def ctest_failures(project: Project, end: float, only: str) -> set[str]:
    with tempfile.NamedTemporaryFile() as report:
        run_runner(project, project.build, end, "ctest", "--output-junit", report.name,
                   *["-R", "^" + re.sub(r"([][\\^$.*+?()|])", r"\\\1", only) + "$"] * bool(only))
        cases = ElementTree.parse(report.name).iter("testcase") if Path(report.name).stat().st_size else iter([])
        return {case.attrib["name"] for case in cases if case.attrib["status"] == "fail"}


def meson_failures(project: Project, end: float, only: str) -> set[str]:
    log = project.build / "meson-logs/truth.json"
    log.unlink(missing_ok=True)
    run_runner(project, project.build, end, "meson", "test", "--no-rebuild", "--logbase=truth", "--num-processes=1",
               *[only] * bool(only))
    return {re.sub(r"^.* / |^[\w-]+:", "", test["name"]) for test in map(json.loads, log.read_text().splitlines())
            if test["result"] not in ("OK", "SKIP", "EXPECTEDFAIL")}


def automake_failures(project: Project, end: float, only: str) -> set[str]:
    runs = ([(Path(entry.directory), entry.command) for entry in automake_entries(project) if entry.name == only]
            if only else [(folder, ["make", "check-TESTS"]) for folder in automake_folders(project)])
    return {str((folder / name).relative_to(project.build)) for folder, command in runs
            for name in re.findall(r"^(?:FAIL|XPASS|ERROR): (\S+)$", run_runner(project, folder, end, *command), re.M)}


def failing_entries(project: Project, longest: float, only: str = "") -> set[str] | None:
    """Runs all tests, or the one named. Gives nothing if that takes more than `longest` seconds."""
    failures = {"cmake": ctest_failures, "meson": meson_failures, "automake": automake_failures}[project.system]
    try:
        return failures(project, time.monotonic() + longest, only)
    except subprocess.TimeoutExpired:
        return None
