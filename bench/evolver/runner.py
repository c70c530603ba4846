"""Learns the truth from a full run of CTest, without tia."""

import re
from dataclasses import dataclass
from xml.etree import ElementTree

from .checkout import Broken, Checkout

RESULTS = {"run": "passed", "fail": "failed", "notrun": "not run"}


@dataclass(frozen=True)
class Outcome:
    entry: str
    # In tia's words: "passed", "failed" or "not run". CTest takes the last for a failure too.
    result: str
    # Empty if the test printed none.
    number: str


# By test.
Truth = dict[str, Outcome]


def run_everything(checkout: Checkout) -> Truth:
    report = checkout.root.with_name("ctest.xml")
    report.unlink(missing_ok=True)
    done = checkout.run("ctest", "--test-dir", checkout.build, "--output-junit", report, "--no-tests=error",
                        "--test-output-size-passed", "100000")
    truth: Truth = {}
    for entry in ElementTree.parse(report).iter("testcase"):
        name, result = entry.attrib["name"], RESULTS[entry.attrib["status"]]
        printed = re.findall(r"\b(t\d+) got (\d+)( wrongly)?", entry.findtext("system-out", ""))
        if re.fullmatch(r"t\d+", name):
            truth[name] = Outcome(name, result, printed[0][1] if printed else "")
        elif (result == "passed") == any(wrong for _, _, wrong in printed):
            raise Broken(f"The cases of {name} do not explain its verdict:\n{entry.findtext('system-out')}")
        else:
            truth |= {test: Outcome(name, "failed" if wrong else "passed", number) for test, number, wrong in printed}
    if bool(done.returncode) != bool(failures(truth)):
        raise Broken(f"The tests do not explain CTest's verdict:\n{done.stdout}{done.stderr}")
    return truth


def failures(truth: Truth) -> set[str]:
    return {test for test, outcome in truth.items() if outcome.result != "passed"}
