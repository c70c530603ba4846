"""Many quick tests run without GoogleTest's report, and get the verdicts that it would have given."""

import json
import shutil

import pytest

from harness import CONDA, CMakeCheckout, NinjaCheckout

# MISHAP picks what goes wrong. Each start of a run adds a line to build/starts, which says if it has a report.
QUICK = r"""--- test.cpp
#include <gtest/gtest.h>
#include <fstream>
static bool mishap(std::string name) {
  return getenv("MISHAP") && (std::string(", ") + getenv("MISHAP") + ",").find(", " + name + ",") != std::string::npos;
}
static bool isFirstStart;
static int hiddenOutput = -1;
struct Q : testing::TestWithParam<int> {
  static void SetUpTestSuite() {
    if (mishap("suite fails")) FAIL();
    if (mishap("suite skips")) GTEST_SKIP();
  }
  static void TearDownTestSuite() { if (mishap("suite exits")) exit(0); }
};
TEST_P(Q, A) {
  if (GetParam() == 40 && (mishap("another fails") || mishap("late listener"))) FAIL();
  if (GetParam() == 10 && (mishap("gap") || (mishap("gap once") && isFirstStart))) {
    hiddenOutput = dup(1);
    dup2(fileno(fopen("/dev/null", "w")), 1);
  }
  if (GetParam() == 11 && hiddenOutput >= 0) dup2(hiddenOutput, 1);
  if (GetParam() == 20 && mishap("starts another")) system(("/proc/" + std::to_string(getpid()) +
      "/exe --gtest_list_tests >/dev/null").c_str());
  if (GetParam() != 30) return;
  if (mishap("dies once") && isFirstStart) _exit(1);
  if (mishap("fails") || (mishap("fails once") && isFirstStart)) FAIL() << "why";
  if (mishap("skips")) GTEST_SKIP();
  if (mishap("aborts")) abort();
  if (mishap("exits") || (mishap("exits once") && isFirstStart)) exit(0);
  if (mishap("exits with 1")) exit(1);
  if (mishap("redirects")) freopen("/dev/null", "w", stdout);
  if (mishap("no newline")) printf("text");
  if (mishap("pretends")) { puts("[       OK ] N/Q.A/30 (0 ms)"); FAIL(); }
}
INSTANTIATE_TEST_SUITE_P(N, Q, testing::Range(0, 60));
struct World : testing::Environment {
  void SetUp() override { if (mishap("environment skips")) GTEST_SKIP(); }
  void TearDown() override { if (mishap("environment fails")) FAIL(); }
};
struct Late : testing::EmptyTestEventListener {
  void OnTestEnd(const testing::TestInfo &test) override { if (test.name() == std::string("A/30")) FAIL(); }
};
int main(int n, char **v) {
  if (mishap("brief")) testing::GTEST_FLAG(brief) = true;
  if (mishap("fail fast")) testing::GTEST_FLAG(fail_fast) = true;
  testing::InitGoogleTest(&n, v);
  if (testing::GTEST_FLAG(list_tests)) return RUN_ALL_TESTS();
  isFirstStart = !std::ifstream(getenv("STARTS"));
  std::ofstream(getenv("STARTS"), std::ios::app)
      << (testing::GTEST_FLAG(output).empty() ? "console" : "report") << "\n";
  auto &listeners = testing::UnitTest::GetInstance()->listeners();
  if (mishap("no printer")) delete listeners.Release(listeners.default_result_printer());
  if (mishap("late listener")) {
    auto printer = listeners.Release(listeners.default_result_printer());
    listeners.Append(new Late);
    listeners.Append(printer);
  }
  if (mishap("filters")) testing::GTEST_FLAG(filter) = "-*/30";
  testing::AddGlobalTestEnvironment(new World);
  int status = RUN_ALL_TESTS();
  return mishap("leaks") || (mishap("leaks once") && isFirstStart) ? 23 : mishap("status ignored") ? 0 : status;
}
"""


LATEST = f"""flags: -isystem {CONDA}/include
link: unit_test = test.cpp -L{CONDA}/lib -Wl,-rpath,{CONDA}/lib
"""


@pytest.fixture(scope="module", params=["", LATEST], ids=["system", "latest"])
def quick(request, tmp_path_factory, prelude):
    if request.param and not (CONDA / "include/gtest").exists():
        pytest.skip("needs GoogleTest from conda-forge")
    return NinjaCheckout(tmp_path_factory.mktemp("quick"), prelude).write(request.param + QUICK).make()


def outcome(project, mishap="", *words):
    """The exit status, the results and the starts of one `tia run --all`."""
    starts = project.build / "starts"
    starts.unlink(missing_ok=True)
    done = project.tia("run", "--all", "--format", "json", *words, status=None,
                       env={"MISHAP": mishap, "STARTS": str(starts)})
    results = {test["name"]: test["result"] for test in json.loads(done.stdout)["tests"]}
    return done.returncode, results, starts.read_text().split()


def forget(project):
    shutil.rmtree(project.build / ".tia", ignore_errors=True)


@pytest.mark.parametrize("mishap, status, starts", [
    ("", 0, "console"), ("skips", 0, "console"), ("no newline", 0, "console"), ("fails", 1, "console"),
    ("fails, status ignored", 1, "console"), ("leaks", 1, "console"), ("suite skips", 0, "console"),
    ("environment fails", 1, "console"), ("late listener", 1, "console"), ("pretends", 1, "console"),
    ("pretends, status ignored", 1, "console"), ("aborts", 1, "console console"),
    ("exits", 1, "console console"), ("exits with 1", 1, "console console"), ("exits once", 1, "console console"),
    ("starts another", 0, "console"), ("starts another, exits once", 1, "console report console"),
    ("suite exits", 1, "console"), ("gap", 0, "console report"), ("gap once", 0, "console report"),
    ("gap, exits once", 1, "console console"), ("gap, dies once, another fails", 1, "console console"),
    ("gap, fails once, another fails", 1, "console report"), ("gap, leaks once, another fails", 1, "console report"),
    ("environment skips", 1, "console report"), ("filters", 1, "console report"),
    ("suite fails", 1, "console report"), ("suite fails, status ignored", 1, "console report"),
    ("fails, fail fast", 1, "console report"), ("fails, fail fast, status ignored", 1, "console report"),
    ("skips, another fails", 1, "console report"),
    ("fails, brief", 1, "console report"), ("fails, no printer", 1, "console report"),
    ("redirects", 0, "console report"), ("redirects, another fails", 1, "console report")])
def test_the_console_gives_the_verdicts_of_the_report(quick, mishap, status, starts):
    forget(quick)
    reported = outcome(quick, mishap, "--no-save")
    assert reported[0] == status and set(reported[2]) == {"report"}
    assert outcome(quick)[0] == 0
    assert outcome(quick, mishap) == (status, reported[1], starts.split())


def test_only_a_skip_that_is_meant_counts_as_done(quick):
    forget(quick)
    outcome(quick)
    assert outcome(quick, "fails, fail fast")[1]["N/Q.A/31"] == "not run"
    assert outcome(quick, "skips, another fails")[1]["N/Q.A/30"] == "skipped"
    # GoogleTest 1.12 runs the suite all the same.
    assert outcome(quick, "suite skips")[1]["N/Q.A/0"] == ("skipped" if quick.head else "passed")


def test_a_second_run_hides_no_failure_of_the_first(quick):
    forget(quick)
    outcome(quick)
    status, results, starts = outcome(quick, "no printer, fails once")
    assert (status, results["N/Q.A/30"], starts) == (1, "failed", ["console", "report"])


def test_a_console_with_gaps_costs_one_second_run(quick):
    forget(quick)
    assert [outcome(quick, mishap)[2] for mishap in ("", "redirects", "redirects", "", "")] == [
        ["report"], ["console", "report"], ["report"], ["report"], ["console"]]
    assert outcome(quick, "", "--", "--gtest_brief=1")[2] == ["report"]


def test_few_tests_and_slow_ones_keep_the_report(tmp_path, prelude):
    project = CMakeCheckout(tmp_path, prelude).write(QUICK.replace("Range(0, 60));", """Range(0, 60));
TEST(Slow, A) { usleep(700000); }""") + """--- CMakeLists.txt
gtest(unit_test test.cpp)
add_test(NAME few COMMAND unit_test --gtest_filter=*/1?)
add_test(NAME slow COMMAND unit_test)
""").make()
    assert [outcome(project)[2] for _ in range(2)] == [["report", "report"]] * 2
