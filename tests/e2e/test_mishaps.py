"""What can go wrong in a GoogleTest program, with no runner and under CTest."""

import json
import shutil

import pytest

from harness import CONDA, NinjaCheckout, run

# MISHAP picks what goes wrong. Each start of a run makes the file build/starts.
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
  std::ofstream(getenv("STARTS")) << "started";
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


def variables(project, mishap):
    (project.build / "starts").unlink(missing_ok=True)
    return {"MISHAP": mishap, "STARTS": str(project.build / "starts")}


def outcome(project, mishap=""):
    """The exit status and the tests of one `tia run --all`."""
    shutil.rmtree(project.build / ".tia", ignore_errors=True)
    done = project.tia("run", "--all", "--format", "json", status=None, env=variables(project, mishap))
    return done.returncode, {test["name"]: test for test in json.loads(done.stdout)["tests"]}


@pytest.mark.parametrize("mishap, status", [
    ("", 0), ("skips", 0), ("no newline", 0), ("fails", 1), ("fails, status ignored", 1), ("leaks", 1),
    ("suite skips", 0), ("environment fails", 1), ("late listener", 1), ("pretends", 1),
    ("pretends, status ignored", 1), ("aborts", 1), ("exits", 1), ("exits with 1", 1), ("exits once", 1),
    ("starts another", 0), ("starts another, exits once", 1), ("suite exits", 1), ("gap", 0), ("gap once", 0),
    ("gap, exits once", 1), ("gap, dies once, another fails", 1), ("gap, fails once, another fails", 1),
    ("gap, leaks once, another fails", 1), ("environment skips", 0), ("filters", 1), ("suite fails", 1),
    ("suite fails, status ignored", 1), ("fails, fail fast", 1), ("fails, fail fast, status ignored", 1),
    ("skips, another fails", 1), ("fails, brief", 1), ("fails, no printer", 1), ("no printer, fails once", 1),
    ("redirects", 0), ("redirects, another fails", 1)])
def test_the_runner_decides_or_else_the_report(quick, mishap, status):
    listing = quick.build / "CTestTestfile.cmake"
    listing.unlink(missing_ok=True)
    if mishap == "suite fails, status ignored" and not quick.head:
        status = 0  # GoogleTest 1.12 leaves a suite's own failure out of its report, so nothing shows it.
    assert outcome(quick, mishap)[0] == status

    listing.write_text("add_test(unit unit_test)\n")
    is_red = run("ctest", cwd=quick.build, env=variables(quick, mishap), status=None).returncode != 0
    found, tests = outcome(quick, mishap)
    listing.unlink()
    assert found == is_red
    # What CTest overlooks is not forgotten.
    assert any(test.get("pending") for test in tests.values()) == bool(status)


def test_only_a_skip_that_is_meant_counts_as_done(quick):
    assert outcome(quick, "fails, fail fast")[1]["N/Q.A/31"]["pending"]
    assert outcome(quick, "skips, another fails")[1]["N/Q.A/30"]["result"] == "skipped"
    assert "pending" not in outcome(quick, "skips")[1]["N/Q.A/30"]
    # GoogleTest 1.12 runs the suite all the same.
    assert outcome(quick, "suite skips")[1]["N/Q.A/0"]["result"] == ("skipped" if quick.head else "passed")
