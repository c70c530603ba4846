"""`tia run --split` runs one entry's cases in several processes, with the verdicts of one."""

import pytest

from harness import names

# Each of the two waits until the other has begun, so they pass only in two processes at once.
MEETING = """--- test.cpp
static bool meet(const char *own, const char *other) {
  std::ofstream{own};
  for (int n = 0; n < 2000 && access(other, F_OK); ++n) usleep(10000);
  return !access(other, F_OK);
}
TEST(T, A) { EXPECT_TRUE(meet("a", "b")); }
TEST(T, B) { EXPECT_TRUE(meet("b", "a")); }
"""


def results(answer):
    return {test["name"]: test["result"] for test in answer["tests"]}


@pytest.mark.parametrize("runner", ["", "--- build/CTestTestfile.cmake\nadd_test(unit unit_test)\n"])
def test_cases_run_at_once(project, runner):
    project.write(MEETING + runner).make()
    assert results(project.ask("run", "--split", "-j2")) == {"T.A": "passed", "T.B": "passed"}
    assert "requires --jobs" in project.tia("run", "--split", status=1).stderr


NOTING = """--- test.cpp
struct T : testing::Test { T() { std::ofstream("pids", std::ios::app) << getpid() << "\\n"; } };
TEST_F(T, A) { %s; }
TEST_F(T, B) { %s; }
TEST_F(T, C) {}
--- build/CTestTestfile.cmake
add_test(unit unit_test)
set_tests_properties(unit PROPERTIES FAIL_REGULAR_EXPRESSION LEAK %s)
"""


def processes(project):
    return len(set((project.build / "pids").read_text().split()))


@pytest.mark.parametrize("body", ["FAIL() << 42", "abort()", "exit(0)", 'puts("LEAK")', "GTEST_SKIP()",
                                  "atexit([] { _exit(3); })"])
def test_verdicts_are_those_of_one_process(project, body):
    project.write(NOTING % ("", body, "")).make()
    whole = project.ask("run", "--no-save", status=None)
    split = project.ask("run", "--split", "-j3", status=int(not whole["success"]))
    assert results(split) == results(whole) and processes(project) >= 4
    assert "T.B" in names(project.ask("affected"))


def test_each_part_has_its_own_inputs(project):
    project.write(NOTING % ('std::ifstream("../a").get()', 'std::ifstream("../b").get()', "") + "--- a\n1\n--- b\n1\n")
    project.make().tia("run", "--split", "-j3")
    assert processes(project) == 3 and names(project.ask("affected")) == set()
    project.put("a", "2\n")
    assert names(project.ask("affected")) == {"T.A"}


@pytest.mark.parametrize("properties, words", [("RUN_SERIAL ON", ["--split"]), ("RESOURCE_LOCK db", ["--split"]),
                                               ("", [])])
def test_entries_that_stay_whole(project, properties, words):
    project.write(NOTING % ("", "", properties)).make().tia("run", "-j3", *words)
    assert processes(project) == 1
