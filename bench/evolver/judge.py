"""Compares one answer of tia with the truth."""

import json
from dataclasses import dataclass
from subprocess import CompletedProcess

from .case import RESULTS
from .runner import Truth, failures

MISS, WRONG_VERDICT, NO_ANSWER, FLAKY = "miss", "wrong verdict", "no answer", "flaky"


@dataclass(frozen=True)
class Finding:
    what: str
    way: str
    # Empty if it concerns the whole answer.
    test: str
    detail: str

    def __str__(self) -> str:
        return f"{self.what} with {self.way}: {self.test or 'the run'} {self.detail}"


@dataclass(frozen=True)
class Judgement:
    selected: set[str]
    findings: list[Finding]


def tests_named(name: str, truth: Truth) -> set[str]:
    """tia names a case, with or without its suite, or else an entry that runs whole."""
    return {test for test, outcome in truth.items() if name.rpartition(".")[2] == test or name == outcome.entry}


def judge(way: str, done: "CompletedProcess[str]", truth: Truth, due: set[str]) -> Judgement:
    """`due` are the failures that this way of use has to select."""
    if not done.stdout or (way != RESULTS and done.returncode):
        return Judgement(set(), [Finding(NO_ANSWER, way, "", f"exited with {done.returncode}: {done.stderr}")])
    answer = json.loads(done.stdout)
    selected: set[str] = set()
    findings = []
    for listed in answer["tests"]:
        tests = tests_named(listed["name"] or "", truth)
        selected |= tests
        expected = {truth[test].result for test in tests & failures(truth) or tests}
        if way == RESULTS and tests and listed["result"] not in expected:
            findings.append(Finding(WRONG_VERDICT, way, min(tests), f"is reported as {listed['result']}"))
    findings += [Finding(MISS, way, test, f"fails, and is not selected ({answer['reason']})")
                 for test in sorted(due - selected)]
    if way == RESULTS and not findings and done.returncode != bool(failures(truth)):
        findings.append(Finding(WRONG_VERDICT, way, "", f"exited with {done.returncode}"))
    return Judgement(selected, findings)
