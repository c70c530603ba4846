"""`tia run` and `tia audit`: running the selection, checking that it ran, and moving the baseline."""

import re

import pytest

from harness import TIA, names, run
from samples import ALL, BROKEN, SMALL


def results(answer):
    return {test["name"]: test["result"] for test in answer["tests"]}


def test_failed_test_stays_selected_until_it_passes(project):
    project.write(SMALL).make()
    assert re.fullmatch(r"Ran 2 tests in \d+ ms \(2 passed\); skipped 0\.\n", project.tia("run").stdout)
    assert re.fullmatch(r"Ran 0 tests .* skipped 2, saving .*\.\n", project.tia("run").stdout)
    done = project.edit().tia("run", status=1)
    assert done.stdout.startswith("FAILED  Math.Doubles\nRan 1 test ")
    assert "[1/1] Math.Doubles" in done.stderr and "test.cpp:2: Failure" in done.stderr
    assert results(project.ask("run", status=1)) == {"Math.Doubles": "failed"}
    project.tia("snapshot", "-o", "build/base.tia")
    assert project.selected() == BROKEN
    project.write(SMALL.replace("n * {{2|3}}", "n + n")).make()
    assert results(project.ask("run")) == {"Math.Doubles": "passed"}
    assert results(project.ask("run")) == {}


def test_the_quickest_test_has_a_known_duration(project):
    project.write("--- lib.cpp\nint value() { return {{1|2}}; }\n--- test.cpp\nint value();\n"
                  + "".join(f"TEST(T, N{n}) {{ value(); }}\n" for n in range(50))).make().tia("run")
    assert [test.get("seconds", 0) > 0 for test in project.edit().ask("affected")["tests"]] == [True] * 50


def test_only_a_saved_run_moves_the_baseline(project):
    project.write(SMALL).make()
    for words in ["affected"], ["run", "--dry-run"], ["run", "--no-save"], ["run"]:
        assert names(project.ask(*words)) == ALL
    assert names(project.ask("run", "--all")) == ALL


def test_each_program_has_its_own_last_run(project):
    project.write("""link: a_test = a_test.cpp lib.cpp
link: b_test = b_test.cpp lib.cpp
--- lib.cpp
int value() { return {{1|2}}; }
--- a_test.cpp
int value(); TEST(A, Uses) { value(); }
--- b_test.cpp
int value(); TEST(B, Uses) { value(); }
""").make().tia("run")
    assert names(project.edit().ask("run", "build/a_test")) == {"A.Uses"}
    assert names(project.ask("run")) == {"B.Uses"}


@pytest.mark.parametrize("end, cause", [("abort()", "was killed: Aborted"), ("exit(0)", "exited with status 0"),
                                        ("_exit(0)", "exited with status 0")])
def test_case_that_ends_the_process(project, end, cause):
    project.write(f"--- test.cpp\nTEST(T, A) {{}}\nTEST(T, B) {{ {end}; }}\nTEST(T, C) {{}}\n").make()
    assert f"FAILED  T.B: the program {cause} during this test" in project.tia("run", "--no-save", status=1).stdout
    assert results(project.ask("run", status=1)) == {"T.A": "passed", "T.B": "failed", "T.C": "passed"}
    assert names(project.ask("affected")) == {"T.B"}


@pytest.mark.parametrize("code, result", [
    ("struct E : testing::Environment { void TearDown() override { FAIL(); } };"
     "auto e = testing::AddGlobalTestEnvironment(new E);", "failed"),
    ("struct Last { ~Last() { _exit(23); } } last;", "failed"),
    ('int main(int n, char **v) { testing::InitGoogleTest(&n, v); if (!testing::GTEST_FLAG(list_tests))'
     'testing::GTEST_FLAG(filter) = "None"; return RUN_ALL_TESTS(); }', "not run")])
def test_green_cases_are_not_enough(project, code, result):
    project.write(f"--- test.cpp\n{code}\nTEST(T, A) {{}}\n").make()
    assert results(project.ask("run", status=1)) == {"T.A": result}
    assert re.search("although this test passed|without running it", project.tia("run", status=1).stdout)
    assert names(project.ask("affected")) == {"T.A"}


@pytest.mark.parametrize("code", [
    "TEST(T, A) { GTEST_SKIP(); }\nTEST(T, DISABLED_B) { FAIL(); }",
    "struct E : testing::Environment { void SetUp() override { GTEST_SKIP(); } };"
    "auto e = testing::AddGlobalTestEnvironment(new E); TEST(T, A) { FAIL(); }"])
def test_skipped_test_is_green_but_no_pass(project, code):
    project.write(f"--- test.cpp\n{code}\n").make()
    assert results(project.ask("run")) == {"T.A": "skipped"}
    assert names(project.ask("affected")) == {"T.A"}
    project.tia("snapshot", "-o", "build/base.tia")
    assert project.selected() == set()


def test_suite_that_loses_its_instantiation_fails(project):
    project.write("""--- test.cpp
struct P : testing::TestWithParam<int> {};
TEST_P(P, A) {}
{{INSTANTIATE_TEST_SUITE_P(One, P, testing::Values(1));|}}
""").make().tia("run")
    assert results(project.edit().ask("run", status=1)) == {
        "GoogleTestVerification.UninstantiatedParameterizedTestSuite<P>": "failed"}


def test_arguments_reach_the_program(project):
    project.write("--- test.cpp\nTEST(T, Once) { static int runs; EXPECT_EQ(++runs, 1); }\n").make().tia("run")
    assert results(project.ask("run", "--all", "--", "--gtest_repeat=2", status=1)) == {"T.Once": "failed"}


@pytest.mark.parametrize("variables", [{"GTEST_FILTER": "None"}, {"TESTBRIDGE_TEST_ONLY": "None"},
                                       {"GTEST_TOTAL_SHARDS": "9", "GTEST_SHARD_INDEX": "8"},
                                       {"GTEST_OUTPUT": "xml:/none/a.xml", "GTEST_BRIEF": "1", "GTEST_COLOR": "yes"}])
def test_inherited_variables_shrink_nothing(project, variables):
    project.write(SMALL, after=True).make()
    assert results(project.ask("run", env=variables, status=1)) == {"Math.Doubles": "failed", "Math.Negates": "passed"}


REGISTERS = """--- test.cpp
struct F : testing::Test {};
struct Made : F { void TestBody() override {} };
void add(std::string name) {
  testing::RegisterTest("S", name.c_str(), nullptr, nullptr, __FILE__, __LINE__, []() -> F * { return new Made; });
}
int main(int n, char **v) { testing::InitGoogleTest(&n, v); %s return RUN_ALL_TESTS(); }
"""


def test_odd_names(project):
    odd = ["a b", "a-b", "a:b", "a*", "a?", "[a]", 'q"uote', "it's", "back\\slash", "größe", "名前", "$(x)", "a.b", "#"]
    calls = "".join(f'add(R"~({name})~");' for name in odd)
    project.write(REGISTERS % calls).make()
    assert results(project.ask("run")) == {f"S.{name}": "passed" for name in odd}


def test_more_names_than_one_argument_holds(project):
    project.write(REGISTERS % 'for (int i = 0; i < 3000; ++i) add(std::string(60, \'n\') + std::to_string(i));').make()
    assert "Ran 3000 tests" in project.tia("run").stdout


def test_output_of_a_test_is_no_command_in_a_log(project):
    project.write('--- test.cpp\nTEST(T, A) { puts("::error::x\\n##vso[task.complete]"); FAIL(); }\n').make()
    log = project.tia("run", status=1).stderr
    assert "error::x" in log and "##vso[" not in log and not re.search(r"^\s*::", log, re.M)


HIDDEN = """--- app.cpp
#include <tia/markers.h>
int admin() { return {{1|2}}; }
int route() { TIA_COMPOSITION_ROOT(); return admin(); }
--- test.cpp
int admin(); int route();
TEST(T, Direct) { admin(); }
TEST(T, Routed) { EXPECT_EQ(route(), 1); }
"""


def test_audit_lists_what_the_selection_would_miss(project):
    base = "--snapshot", "build/base.tia", "--no-save"
    assert "Selecting 0 would have missed 0 failures, and saved" in project.start(HIDDEN).tia("audit", *base).stdout
    assert project.edit().tia("audit", *base, status=1).stdout.startswith(
        "MISSED  T.Routed failed, and would be skipped: admin() changed, but behind the composition root route()")
    answer = project.ask("audit", *base, status=1)
    assert answer["missed"] == [{"binary": "build/unit_test", "name": "T.Routed"}] and answer["seconds_saved"] > 0


def test_mistyped_argument_for_the_framework(project):
    project.start(SMALL)
    assert "does not accept `--gtest_shufle`" in project.tia("run", "--", "--gtest_shufle", status=1).stderr


def test_another_baseline_proves_nothing_about_what_it_skips(project):
    project.start(SMALL).tia("run")
    project.edit().commit()
    assert project.ask("run", "--base", "HEAD")["tests"] == []
    assert project.ask("run", "--base", "HEAD")["tests"] == []
    assert names(project.ask("run", status=1)) == BROKEN


def test_from_a_subfolder(project):
    project.start(SMALL + "--- src/README.md\nWords\n").commit()
    assert "2 passed" in run(TIA, "run", cwd=project.root / "src").stdout
