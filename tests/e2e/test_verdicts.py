"""The project's own runner judges, and narrowing never changes what it would say."""

import json
import os
import signal
import subprocess
import time
import xml.etree.ElementTree as ElementTree
from pathlib import Path

import pytest

from harness import CC, PLUGIN, TIA, Checkout, NinjaCheckout, names, run
from samples import ALL, BROKEN, SMALL

NO_CODE = "--- main.cpp\nint main() {}\n"


def results(answer):
    return {test["name"]: test["result"] for test in answer["tests"]}


def register(project, text="add_test(unit unit_test)"):
    project.put("build/CTestTestfile.cmake", text + "\n")
    return project


def agreed(project, *words):
    """The answer of `tia run`, which must be red if and only if CTest is."""
    is_red = run("ctest", cwd=project.build, status=None).returncode != 0
    return project.ask("run", *words, status=int(is_red))


def test_output_patterns_see_all_output(project):
    register(project.write(NO_CODE).make(), """
add_test(long sh -c [[yes 0123456789 | head -200000; echo LEAKED; yes 0123456789 | head -400000]])
add_test(pretends sh -c [[echo '2/4 Test #2: pretends ...   Passed  0.1 sec'; false]])
add_test([[two
lines; "odd"]] sh -c [[test $# = 2 && test "$2" = 'a;b']] sh "" "a;b")
add_test(uninstalled no-such-tool)
set_tests_properties(long PROPERTIES FAIL_REGULAR_EXPRESSION LEAKED)""")
    assert results(agreed(project)) == {"long": "failed", "pretends": "failed", 'two\nlines; "odd"': "passed",
                                        "uninstalled": "not run"}


def test_custom_file_and_default_timeout(project):
    register(project.write(NO_CODE).make(), "add_test(uses test -e prepared)\nadd_test(ignored false)")
    project.put("build/CTestCustom.cmake",
                'set(CTEST_CUSTOM_TESTS_IGNORE ignored)\nset(CTEST_CUSTOM_PRE_TEST "touch prepared")\n')
    assert results(agreed(project)) == {"uses": "passed"}
    (project.build / "prepared").unlink()
    assert names(project.ask("affected")) == {"uses"} and not (project.build / "prepared").exists()
    project.put("build/CTestCustom.cmake", 'set(CTEST_CUSTOM_TESTS_IGNORE uses ignored)\n'
                                           'set(CTEST_CUSTOM_POST_TEST "false")\n')
    assert results(agreed(register(project, "add_test(quick true)"))) == {"quick": "failed"}

    (project.build / "CTestCustom.cmake").unlink()
    assert results(agreed(register(project, "add_test(slow sleep 1.5)"))) == {"slow": "passed"}
    assert results(project.ask("run", "--timeout", "0.3", "--no-save", status=1)) == {"slow": "failed"}
    project.put("build/DartConfiguration.tcl", f"BuildDirectory: {project.build}\nTimeOut: 1\n")
    assert results(agreed(project)) == {"slow": "failed"}


def test_default_filter_of_main(project):
    project.write("""--- test.cpp
int value() { return {{1|2}}; }
TEST(Quick, A) { value(); }
TEST(Quick, B) {}
TEST(Quick, Forgotten) {}
TEST(Manual, Fails) { value(); FAIL(); }
int main(int n, char **v) {
  testing::GTEST_FLAG(filter) = "-Manual.*";
  testing::InitGoogleTest(&n, v);
  return RUN_ALL_TESTS();
}
""").make()
    assert names(agreed(register(project))) == {"Quick.A", "Quick.B", "Quick.Forgotten"}
    assert results(agreed(project.edit())) == {"Quick.A": "passed"}
    answer = agreed(register(project, "add_test(a unit_test --gtest_filter=*.A:*.B)\n"
                                      "add_test(b unit_test --gtest_filter=Manual.*)"))
    assert results(answer) == {"Manual.Fails": "failed"}
    assert any("lists 1 test that no entry runs, such as Quick.Forgotten" in note for note in answer["notes"])


def test_names_that_change_and_odd_properties(project):
    register(project.write("""--- test.cpp
int value() { return {{1|2}}; }
struct Seeded : testing::TestWithParam<int> {};
TEST_P(Seeded, A) { EXPECT_EQ(value(), 1); }
INSTANTIATE_TEST_SUITE_P(Random, Seeded, testing::Values(getpid()), testing::PrintToStringParamName());
TEST(T, Counts) { RecordProperty("failures", 0); }
""").make())
    assert set(results(agreed(project)).values()) == {"passed"}
    assert not agreed(project.edit())["success"]


def test_filter_that_would_run_more_is_not_used(project):
    register(project.write("""--- test.cpp
int value() { return {{1|2}}; }
struct F : testing::Test {};
struct Good : F { void TestBody() override { value(); } };
struct Bad : F { void TestBody() override { FAIL(); } };
TEST(T, Other) {}
int main(int n, char **v) {
  testing::RegisterTest("S", "a-b", nullptr, nullptr, "", 1, []() -> F * { return new Good; });
  testing::RegisterTest("S", "a_b", nullptr, nullptr, "", 1, []() -> F * { return new Bad; });
  testing::InitGoogleTest(&n, v);
  return RUN_ALL_TESTS();
}
""").make(), "add_test(unit unit_test --gtest_filter=-S.a_b)").tia("run")
    run("sh", "-ec", project.edit().tia("affected", "--format", "args").stdout, cwd=project.root)
    assert results(agreed(project)) == {"S.a-b": "passed", "T.Other": "passed"}


def test_entry_keeps_its_skip_status_its_report_and_its_libraries(project):
    register(project.write(SMALL).make(), f"""add_test(unit unit_test --gtest_output=xml:reports/)
set_tests_properties(unit PROPERTIES SKIP_RETURN_CODE 4 ENVIRONMENT LD_LIBRARY_PATH={project.build}/libs)""")
    # The launcher loads none of these.
    for name in "libz.so.1", "libzstd.so.1", "libsqlite3.so.0":
        project.put(f"build/libs/{name}", "no library")
    assert names(agreed(project)) == ALL
    assert results(project.edit().ask("run", status=1)) == {"Math.Doubles": "failed"}
    assert {case.get("name") for case in ElementTree.parse(project.build / "reports/unit_test_2.xml").iter(
        "testcase")} == {"Doubles"}


LEAKS = """--- lib.cpp
extern int live;
int sum() { return SUM; }
void use() { int *volatile p = new int; ++live; if (TIDY) { --live; delete p; } p = nullptr; }
--- test.cpp
int live; int sum(); void use();
struct Pool : testing::Test { TEARDOWN };
TEST_F(Pool, Use) { use(); MORE }
TEST(Math, Sum) { EXPECT_EQ(sum(), 2); }
"""


@pytest.mark.parametrize("flags, teardown, more, rest", [
    ("-fsanitize=address", "", "", ""),
    ("", "static void TearDownTestSuite() { EXPECT_EQ(live, 0); }", "", ""),
    ("", "", "", "struct Check { ~Check() { if (live) _exit(1); } } check;"),
    ("", "", "atexit([] { if (live) _exit(1); });", ""),
    ("", "", "", "int main(int n, char **v) { testing::InitGoogleTest(&n, v); return RUN_ALL_TESTS() || live; }")])
def test_failure_behind_a_failure(tmp_path, prelude, flags, teardown, more, rest):
    project = register(NinjaCheckout(tmp_path, prelude, f"-O0 {flags}"))

    def build(total, tidy):
        text = LEAKS.replace("TEARDOWN", teardown).replace("MORE", more) + rest
        return project.write(text.replace("SUM", total).replace("TIDY", tidy)).make()

    assert agreed(build("2", "true"))["success"]
    assert not agreed(build("3", "false"))["success"]
    assert results(agreed(build("2", "false"))) == {"Pool.Use": "failed"}
    assert agreed(build("2", "true"))["success"]
    assert names(project.ask("affected")) == set()


@pytest.mark.parametrize("main", [
    "", "int main(int n, char **v) { testing::InitGoogleTest(&n, v); return RUN_ALL_TESTS(); }"])
def test_plain_failure_leaves_its_neighbours_passed(project, main):
    register(project.write(SMALL + "std::string text = \"destroyed at exit\";\n" + main, after=True).make())
    assert results(agreed(project)) == {"Math.Doubles": "failed", "Math.Negates": "passed"}
    assert names(project.ask("affected")) == BROKEN


def test_case_behind_an_exit_stays_selected(project):
    register(project.write("--- test.cpp\nTEST(T, A) { {{exit(0);|}} }\nTEST(T, B) { FAIL(); }\n").make())
    answer = agreed(project)
    assert answer["success"] and results(answer)["T.B"] == "not run" and "will run again" in answer["notes"][-1]
    assert results(agreed(project.edit())) == {"T.A": "passed", "T.B": "failed"}


class Compiled(Checkout):
    """Built from lib.cpp and test.cpp, which includes its own framework."""
    libraries = ""

    def make(self):
        self.put("build/build.ninja", f"""rule cxx
  command = clang++-19 -w {PLUGIN} $in -o $out $how
build lib.o: cxx ../lib.cpp
  how = -c
build test.o: cxx ../test.cpp
  how = -c
build unit_test: cxx lib.o test.o
  how = {self.libraries}
""")
        run("ninja", "-j1", cwd=self.build)
        return self


def test_catch2_banner_output_and_hidden_namesake(tmp_path):
    project = register(Compiled(tmp_path).write("""--- lib.cpp
int value() { return {{1|2}}; }
--- test.cpp
#define CATCH_CONFIG_RUNNER
#include <catch2/catch.hpp>
int value();
TEST_CASE("prints") { if (value() == 2) std::cout << "LEAKED\\n"; }
TEST_CASE("PRINTS", "[.]") { FAIL(); }
TEST_CASE("other") {}
int main(int n, char **v) { std::cout << "Starting... "; return Catch::Session().run(n, v); }
""").make())
    assert results(agreed(project)) == {"prints": "passed", "other": "passed"}
    assert agreed(project.edit())["success"]
    register(project, "add_test(unit unit_test)\nset_tests_properties(unit PROPERTIES FAIL_REGULAR_EXPRESSION LEAKED)")
    assert not agreed(project)["success"]


def test_doctest_letter_case_odd_names_and_hang(tmp_path):
    project = register(Compiled(tmp_path).write("""--- lib.cpp
int value() { return {{1|2}}; }
--- test.cpp
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>
#include <unistd.h>
int value();
TEST_CASE("parses hex") {}
TEST_CASE("parses HEX") { CHECK(value() == 1); }
TEST_CASE("a\\ttab") { CHECK(value() == 1); }
TEST_CASE("a\\nbreak, and \\xe4") { CHECK(value() == 1); }
TEST_CASE("hangs") { if (getenv("HANG")) sleep(60); }
""").make())
    assert set(results(agreed(project)).values()) == {"passed"}
    assert "FAILED  hangs: the program timed out during this test" in project.tia(
        "run", "--all", "--no-save", "--timeout", "1", env={"HANG": "1"}, status=1).stdout
    assert results(agreed(project)) == {"hangs": "passed"}
    assert len(names(project.edit().ask("affected"))) == 3
    assert "failed" in run("sh", "-ec", project.tia("affected", "--format", "args").stdout, cwd=project.root,
                           status=1).stdout
    register(project, 'add_test(unit unit_test "-tc=parses hex")')
    assert results(agreed(project, "--all")) == {"parses hex": "passed", "parses HEX": "failed"}


def test_boost_dependencies_and_suite_fixture(tmp_path):
    project = Compiled(tmp_path)
    project.libraries = "-lboost_unit_test_framework"
    text = """--- lib.cpp
int written() { return WRITTEN; }
int handles() { return HANDLES; }
--- test.cpp
#define BOOST_TEST_DYN_LINK
#define BOOST_TEST_MODULE m
#include <boost/test/unit_test.hpp>
int written(), handles(), state;
BOOST_AUTO_TEST_CASE_EXPECTED_FAILURES(known, 1)
BOOST_AUTO_TEST_CASE(known) { BOOST_TEST(false); }
BOOST_AUTO_TEST_CASE(writes) { state = written(); }
BOOST_AUTO_TEST_CASE(reads, *boost::unit_test::depends_on("writes")) { BOOST_TEST(state == 1); }
struct Db { void teardown() { BOOST_TEST(handles() == 0); } };
BOOST_AUTO_TEST_SUITE(db, *boost::unit_test::fixture<Db>())
BOOST_AUTO_TEST_CASE(query) {}
BOOST_AUTO_TEST_SUITE_END()
"""

    def build(written, handles):
        return register(project.write(text.replace("WRITTEN", written).replace("HANDLES", handles)).make())

    assert agreed(build("1", "0"))["success"]
    assert results(agreed(build("2", "0"))) == {"writes": "passed", "reads": "failed"}
    assert agreed(build("1", "0"))["success"]
    assert results(agreed(build("1", "1")))["db/query"] == "failed"


def test_depends_selects_and_runs_first(project):
    text = """link: writer = writer.c
link: reader = reader.c
--- writer.c
#include <stdio.h>
int main(void) { return fputs("WRITTEN", fopen("out", "w")) < 0; }
--- reader.c
#include <stdio.h>
int main(void) { int c = fgetc(fopen("out", "r")); remove("out"); return c != 'WANTED'; }
"""

    def build(written, wanted):
        return project.write(text.replace("WRITTEN", written).replace("WANTED", wanted)).make()

    register(build("1", "1"), "add_test(read reader)\nadd_test(write writer)\n"
                              "set_tests_properties(read PROPERTIES DEPENDS write)").tia("run")
    assert results(agreed(build("2", "1"))) == {"write": "passed", "read": "failed"}
    assert names(build("2", "2").ask("affected")) == {"read"}
    run("sh", "-ec", project.tia("affected", "--format", "args").stdout, cwd=project.root)
    assert results(project.ask("run", "build/reader")) == {"write": "passed", "read": "passed"}
    assert results(build("3", "2").ask("run", "-R", "^write$")) == {"write": "passed"}
    assert results(agreed(project))["read"] == "failed"


def test_arguments_are_part_of_a_pass(project):
    register(project.write("""--- test.cpp
static bool slow;
TEST(Db, Slow) { ASSERT_FALSE(slow); }
int main(int n, char **v) { testing::InitGoogleTest(&n, v); slow = n > 1; return RUN_ALL_TESTS(); }
""").make()).tia("run")
    assert results(project.ask("run", "--", "--slow", status=1)) == {"Db.Slow": "failed"}
    project.tia("run", "--", "--gtest_repeat=2")
    assert project.ask("run", "--", "--gtest_repeat=2")["tests"] == []


def test_filters_by_name_keep_other_failures(project):
    register(project.write(NO_CODE).make(), "add_test(good true)\nadd_test(bad false)").tia("run", status=1)
    assert results(project.ask("run", "--all", "-R", "go+d")) == {"good": "passed"}
    assert results(project.ask("run", "--all", "-E", "bad")) == {"good": "passed"}
    assert "no test matches `-R none`" in project.tia("run", "-R", "none", status=1).stderr
    project.tia("snapshot", "-o", "build/base.tia")
    assert project.selected() == {"bad"}


def test_scripts_are_listed_under_their_own_names(project):
    register(project.write(NO_CODE).make(), "add_test(lint sh -c true)")
    assert project.tia("affected").stdout.startswith("lint\n")
    assert project.ask("affected")["tests"][0]["binary"] == "lint"
    project.tia("run", "--junit", "build/results.xml")
    for text in ((project.build / "results.xml").read_text(), project.tia("status").stdout,
                 project.tia("affected", "--format", "markdown").stdout, project.tia("why", "lint").stdout):
        assert "lint" in text and "/bin/" not in text


def test_preset(cmake):
    presets = json.dumps({
        "version": 4, "include": ["presets/more.json"],
        "testPresets": [{"name": "ci", "inherits": "common", "environment": {"MODE": "$env{START}ict"},
                         "filter": {"include": {"index": {"start": 1, "end": 3}}}}]}, indent=1)
    more = json.dumps({
        "version": 4,
        "configurePresets": [{"name": "build", "generator": "Ninja", "binaryDir": "${sourceDir}/${presetName}",
                              "environment": {"START": "str"}}],
        "testPresets": [{"name": "common", "hidden": True, "configurePreset": "build", "output": {"quiet": True},
                         "execution": {"jobs": 2, "repeat": {"mode": "until-fail", "count": 2}},
                         "filter": {"exclude": {"name": "left"}}}]}, indent=1)
    cmake.write(SMALL + """TEST(Mode, IsSet) { EXPECT_STREQ(getenv("MODE"), "strict"); }
--- CMakeLists.txt
gtest(unit_test test.cpp math.cpp)
add_test(NAME left-out COMMAND false)
add_test(NAME unit COMMAND unit_test)
add_test(NAME other COMMAND true)
add_test(NAME third COMMAND true)
add_test(NAME fourth COMMAND false)
--- CMakePresets.json
""" + presets + "\n--- presets/more.json\n" + more).make()
    run("ctest", "--preset", "ci", cwd=cmake.root)
    # Without the preset, tia could not choose between the two.
    cmake.put("second/CMakeCache.txt", "")
    assert results(cmake.ask("run", "--preset", "ci")) == dict.fromkeys(ALL | {"Mode.IsSet", "other", "third"},
                                                                        "passed")
    assert results(cmake.edit().ask("run", "--preset", "ci", status=1)) == {"Math.Doubles": "failed"}
    assert "preset nope" in cmake.tia("run", "--preset", "nope", status=1).stderr


FLAKY = """--- test.cpp
TEST(T, Flaky) { EXPECT_NE(remove(getenv("ONCE")), 0); }
TEST(T, Steady) {}
"""


def test_retries_and_audit_tell_a_flaky_test(project):
    register(project.write(FLAKY).make())
    once = project.build / ".tia/once"

    def flaky(*words, status=0):
        once.parent.mkdir(exist_ok=True)
        once.touch()
        return project.tia(*words, env={"ONCE": str(once)}, status=status).stdout

    assert "FLAKY   T.Flaky" in (text := flaky("run", "--retries", "2", "--junit", "build/.tia/results.xml"))
    assert "2 passed; 1 flaky" in text and "T.Flaky is flaky" in project.tia("status").stdout
    case = ElementTree.parse(project.build / ".tia/results.xml").find(".//testcase[@name='T.Flaky']")
    assert case.find("failure") is None and "Failure" in case.find("flakyFailure").text
    answer = json.loads(flaky("run", "--retries", "1", "--format", "json"))
    assert [(test["name"], test["result"], test["flaky"]) for test in answer["tests"]] == [("T.Flaky", "passed", True)]
    project.tia("run", env={"ONCE": str(once)})
    assert "flaky" not in project.tia("status").stdout

    answer = json.loads(flaky("audit", "--format", "json", status=1))
    assert (answer["selected"], answer["missed"], answer["flaky"]) == (0, [], 1)


def test_retry_does_not_hide_a_case_that_its_neighbour_breaks(project):
    register(project.write("--- test.cpp\nint n;\nTEST(T, A) { ++n; }\nTEST(T, B) { EXPECT_EQ(n, 0); }\n").make())
    assert results(agreed(project, "--retries", "2")) == {"T.A": "passed", "T.B": "failed"}


def meson(root, tests):
    project = Checkout(root).write(f"""--- check.c
#include <stdlib.h>
int main(int n, char **v) {{ return getenv("STRICT") ? 1 : n > 1 ? atoi(v[1]) : 0; }}
--- meson.build
project('sample', 'c')
check = executable('check', 'check.c')
sh = find_program('sh')
{tests}
""")
    if not (project.build / "build.ninja").exists():
        run("meson", "setup", "build", cwd=root, env={"CC": CC, "CFLAGS": PLUGIN})
    run("ninja", cwd=project.build)
    return project


def test_meson_judges(tmp_path):
    tests = """test('passes', check)
test('expected', check, args: '1', should_fail: true)
test('unexpected', check, args: '0', should_fail: true)
test('skips', check, args: '77')
test('short', sh, args: ['-c', 'echo 1..2; echo ok 1'], protocol: 'tap')
test('twin [1]', check, args: '00', suite: 'a')
test('twin [1]', check, args: '000', suite: 'b')
"""
    project = meson(tmp_path, tests)
    assert results(project.ask("run", status=1)) == {
        "passes": "passed", "expected": "passed", "unexpected": "failed", "skips": "skipped", "short": "failed",
        "twin [1]": "passed"}
    for setting in "env: ['STRICT=1']", "exe_wrapper: ['env', 'STRICT=1']":
        meson(tmp_path, tests).tia("run", "-R", "passes")
        meson(tmp_path, f"{tests}add_test_setup('strict', is_default: true, {setting})")
        assert results(project.ask("run", "-R", "passes", status=1)) == {"passes": "failed"}


@pytest.mark.parametrize("entry", ["", "add_test(unit unit_test)"])
def test_hang_names_its_case(project, entry):
    project.write("--- test.cpp\nTEST(T, A) {}\nTEST(T, Hangs) { sleep(60); }\nTEST(T, Z) {}\n").make()
    if entry:
        register(project, entry)
    assert "FAILED  T.Hangs: the program timed out during this test" in project.tia(
        "run", "--timeout", "1", status=1).stdout
    assert names(project.ask("affected")) == {"T.A", "T.Hangs", "T.Z"}


def is_alive(pid):
    status = Path(f"/proc/{pid}/status")
    try:
        return "State:\tZ" not in status.read_text()
    except OSError:
        return False


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("runner", ["ctest", "meson"])
@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_interrupt_ends_all_children_and_keeps_passes(project, tmp_path, runner, how):
    pid = tmp_path / "pid"
    # An orphan in a session of its own, which ignores SIGTERM.
    (tmp_path / "stays.sh").write_text(f"(setsid sh -c 'trap \"\" TERM; echo $$ > {pid}; exec sleep 60' &); sleep 60")
    if runner == "meson":
        project = meson(project.root, f"test('first', check)\ntest('stays', sh, args: '{tmp_path}/stays.sh')")
    else:
        register(project.write(NO_CODE).make(), f"add_test(first true)\nadd_test(stays sh {tmp_path}/stays.sh)")
    tia = subprocess.Popen([TIA, "run"], cwd=project.root, start_new_session=True, stdout=subprocess.DEVNULL,
                           preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
    wait_for(lambda: pid.exists() and pid.read_text())
    (os.killpg if how == signal.SIGINT else os.kill)(tia.pid, how)
    assert tia.wait() == -how
    wait_for(lambda: not is_alive(int(pid.read_text())))
    assert names(project.ask("affected")) == ({"first", "stays"} if how == signal.SIGKILL else {"stays"})
