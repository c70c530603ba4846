"""Asks a project's own runner, CTest, Meson or Automake's harness, for its tests and for their verdicts."""

import json
import os
import re
import subprocess
import tempfile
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


def automake_entries(project: Project) -> list[Entry]:
    return [Entry(str((file.parent / name).relative_to(project.build)), ["make", "check-TESTS", f"TESTS={name}"],
                  str(file.parent), {})
            for file in sorted(project.build.rglob("Makefile")) if re.search("^TESTS =", file.read_text(), re.M)
            for name in output_of("make", "-s", "--eval=print-tests: ; @echo $(TESTS)", "print-tests",
                                  cwd=file.parent).split()]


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


def failing_entries(project: Project, longest: float, only: str = "") -> set[str]:
    """Runs all tests, or the one named. Each gets at most `longest` seconds."""
    def run(*words: str | Path) -> None:
        subprocess.run(words, cwd=project.build, env={**os.environ, **project.environment}, preexec_fn=limit_resources,
                       stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    if project.system == "automake":
        entries = [entry for entry in automake_entries(project) if only in ("", entry.name)]
        for entry in entries:
            entry.environment = project.environment
        return {entry.name for entry in entries if not entry.run([], longest)[0]}
    if project.system == "meson":
        log = project.build / "meson-logs/truth.json"
        log.unlink(missing_ok=True)
        # Meson has only a factor for the limits of its tests, which are 30 s by default.
        run("meson", "test", "--no-rebuild", "--logbase=truth", "--num-processes=1", f"-t{longest / 30}",
            *[only] * bool(only))
        return {re.sub(r"^.* / |^[\w-]+:", "", test["name"]) for test in map(json.loads, log.read_text().splitlines())
                if test["result"] not in ("OK", "SKIP", "EXPECTEDFAIL")}
    with tempfile.NamedTemporaryFile() as report:
        run("ctest", "--timeout", str(int(longest) + 1), "--output-junit", report.name,
            *["-R", "^" + re.sub(r"([][\\^$.*+?()|])", r"\\\1", only) + "$"] * bool(only))
        cases = ElementTree.parse(report.name).iter("testcase") if Path(report.name).stat().st_size else iter([])
        return {case.attrib["name"] for case in cases if case.attrib["status"] == "fail"}
