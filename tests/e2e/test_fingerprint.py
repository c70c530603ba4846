"""A fingerprint depends on a test's code alone, and decides whether the test is selected."""

import os

import pytest

from harness import NinjaCheckout
from test_property import FUNCTIONS, Program

SAMPLE = """--- lib.cpp
int twice(int n) { return {{2|3}} * n; }
int negated(int n) { return -n; }
--- test.cpp
int twice(int), negated(int);
TEST(T, Doubles) { EXPECT_EQ(twice(2), 4); }
TEST(T, Negates) { EXPECT_EQ(negated(2), -2); }
"""


def fingerprints(project, *words):
    tests = project.ask("fingerprint", "T.*", *words)["tests"]
    assert len(tests) == FUNCTIONS and all(test["trusted"] for test in tests)
    return {test["name"]: test["fingerprint"] for test in tests}


@pytest.mark.parametrize("seed", range(int(os.environ.get("TIA_PROPERTY_SEEDS", 3))))
def test_fingerprints_follow_the_code(tmp_path, prelude, seed):
    program = Program(seed)
    # A foreign object's bytes hold the path of its source, and `__LINE__` is code.
    while "foreign" in program.layout or "__LINE__" in program.text():
        seed += 1000
        program = Program(seed)
    project = NinjaCheckout(tmp_path / "here", prelude).start(program.text())
    before = fingerprints(project, "-j1")
    assert len(set(before.values())) == FUNCTIONS
    assert fingerprints(project, "-j4") == before
    assert fingerprints(NinjaCheckout(tmp_path / "some/other folder", prelude).write(program.text()).make()) == before
    commented = program.text().replace(".cpp\n#include", ".cpp\n// A comment.\n#include")
    assert commented != program.text() and fingerprints(project.write(commented).make()) == before

    partial = 0
    while partial < 2:
        project.tia("snapshot", "-o", "build/base.tia")
        program.mutate()
        after = fingerprints(project.write(program.text()).make())
        differing = {name for name in after if after[name] != before[name]}
        assert differing == project.selected(), program.text()
        partial, before = partial + (0 < len(differing) < FUNCTIONS), after


def test_leaves_show_what_changed(project):
    def leaves(name):
        return project.tia("fingerprint", name).stdout.splitlines()

    project.write(SAMPLE).make()
    doubles, negates = leaves("T.Doubles"), leaves("T.Negates")
    assert {line.split()[0] for line in doubles} >= {"compiler", "entry", "foreign", "hash-version", "link", "symbol"}
    project.edit()
    assert [line.split("  ")[0] for line in set(doubles) ^ set(leaves("T.Doubles"))] == ["symbol twice(int)"] * 2
    assert leaves("T.Negates") == negates
    assert "no enabled test is called T.Typo" in project.tia("fingerprint", "T.Typo", status=1).stderr
