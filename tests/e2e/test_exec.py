"""Behind `tia exec`, a runner skips what has passed, and gives the verdicts that it gives without."""

import json
import os
import re
import socket
import subprocess

import pytest

from harness import CC, CONDA, PLUGIN, PREFIX, TIA, Checkout, names, run

HOOK = PREFIX / "lib/cmake/tia/TiaExec.cmake"
# Each case and script notes its name when it really runs.
NOTE = '#define RAN std::ofstream("ran", std::ios::app) << test_info_->name() << "\\n"\n'
TWO = f"""--- math.cpp
int twice(int n) {{ return n * {{{{2|3}}}}; }}
--- test.cpp
{NOTE}int twice(int);
TEST(T, A) {{ RAN; EXPECT_EQ(twice(2), 4); }}
TEST(T, B) {{ RAN; }}
"""
NO_CODE = "--- main.cpp\nint main() {}\n"


@pytest.fixture
def project(project):
    """No CMake says where its root is."""
    project.put(".tia.yaml", "")
    return project


def register(project, text):
    project.put("build/CTestTestfile.cmake", f"set(tia_build [[{project.build}]])\n"
                f"include({HOOK.with_name('TiaExecTests.cmake')})\n{text}\n".replace("@", f"{project.build}/"))
    return project


def ran(project, *words, **options):
    """The names that were noted."""
    log = project.build / "ran"
    log.unlink(missing_ok=True)
    run(*words, cwd=project.build, **options)
    return " ".join(sorted(log.read_text().split())) if log.exists() else ""


def verdicts(project, *words, **options):
    said = run("ctest", *words, cwd=project.build, status=None, **options).stdout
    return dict(re.findall(r"Test +#\d+: (\S+) \.+ *\**(\w+)", said))


@pytest.mark.parametrize("way", ["hook", "discovery", "command", "variable"])
def test_plain_ctest_runs_what_has_no_pass(way, cmake, request):
    ctest = "ctest"
    cmake.options = [f"-DCMAKE_PROJECT_INCLUDE={HOOK}"] * (way in ("hook", "discovery"))
    if way == "variable":
        ctest = request.getfixturevalue("conda") / "bin/ctest"
        request.getfixturevalue("monkeypatch").setenv("PATH", f"{CONDA}/bin:{os.environ['PATH']}")
        cmake.options = [f"-DCMAKE_TEST_LAUNCHER={TIA};exec", "-DCMAKE_POLICY_DEFAULT_CMP0178=NEW"]
    entries = {"hook": "add_test(NAME unit COMMAND unit)",
               "command": f"add_test(NAME unit COMMAND {TIA} exec -- $<TARGET_FILE:unit>)"}
    cmake.write(f"{TWO}--- CMakeLists.txt\ngtest(unit math.cpp test.cpp)\n"
                f"{entries.get(way, 'gtest_discover_tests(unit DISCOVERY_TIMEOUT 60)')}\n").make()
    assert ran(cmake, ctest, "-j2") == "A B"
    assert ran(cmake, ctest) == ran(cmake, TIA, "run") == ""
    for words, env in [([TIA, "run", "--all"], {}), ([ctest], {"TIA_NO_CACHE": "1"})]:
        assert ran(cmake, *words, env=env) == "A B"
    assert ran(cmake, ctest, "--repeat", "until-fail:2") == "A A B B"
    cmake.edit()
    assert ran(cmake, ctest, status=8) == ran(cmake, ctest, status=8) == "A"
    assert ran(cmake, TIA, "run", status=1) == "A"
    assert not (cmake.build / ".tia/exec.log").exists()


JUDGED = {
    "required": ("echo all good; exit 3", "PASS_REGULAR_EXPRESSION [[^all (g|h)ood\n$]]", "Passed"),
    "lacking": ("echo all bad", "PASS_REGULAR_EXPRESSION good", "Failed"),
    "to_stderr": ("echo good >&2", 'PASS_REGULAR_EXPRESSION "other;good"', "Passed"),
    "forbidden": ("echo LEAK", "FAIL_REGULAR_EXPRESSION LE.K", "Failed"),
    "clean": ("echo fine", 'FAIL_REGULAR_EXPRESSION "tia|passed"', "Passed"),
    "inverted": ("exit 4", "WILL_FAIL ON", "Passed"),
    "not_inverted": ("exit 0", "WILL_FAIL ON", "Failed"),
    "inverted_text": ("echo LEAK", "WILL_FAIL ON FAIL_REGULAR_EXPRESSION LEAK", "Passed"),
    "skip_status": ("exit 5", "SKIP_RETURN_CODE 5", "Skipped"),
    "skip_text": ("echo SKIP", "SKIP_REGULAR_EXPRESSION SKIP", "Skipped"),
    "must_speak": ("echo words", "FAIL_REGULAR_EXPRESSION ^$", "Passed"),
    "crashes": ("kill -SEGV $$", "WILL_FAIL ON", "Exception"),
    "hangs": ("sleep 60", "TIMEOUT 1", "Timeout")}


def test_verdicts_are_the_runners(project):
    text = "".join(f"add_test({name} sh -c [[echo {name} >>ran; {script}]])\n"
                   f"set_tests_properties({name} PROPERTIES {properties})\n"
                   for name, (script, properties, _) in JUDGED.items())
    expected = {name: verdict for name, (_, _, verdict) in JUDGED.items()}
    project.write(NO_CODE).make().put("build/CTestTestfile.cmake", text)
    assert verdicts(project) == expected
    assert verdicts(register(project, text)) == expected
    (project.build / "ran").unlink()
    assert verdicts(project) == expected
    unpassed = {name for name in JUDGED if expected[name] != "Passed"}
    assert set((project.build / "ran").read_text().split()) == unpassed | {"must_speak"}
    assert names(project.ask("affected")) == unpassed


def test_narrowing_prints_nothing_that_the_runner_could_hold_against_it(project):
    register(project.write(TWO.replace("{{2|3}}", "{{2|2 + 0 * n}}")).make(),
             "add_test(unit @unit_test)\nset_tests_properties(unit PROPERTIES FAIL_REGULAR_EXPRESSION [[filter =]])")
    assert ran(project, "ctest") == "A B"
    assert ran(project.edit(), "ctest") == "A A B"
    assert ran(project, "ctest") == ""


def test_what_others_need_always_runs(project):
    register(project.write(NO_CODE + "--- source\n1\n").make(), """
add_test(setup sh -c [[echo setup >>ran; cat ../source >made]])
add_test(user sh -c [[echo user >>ran; grep -q 1 made]])
add_test(cleanup sh -c [[echo cleanup >>ran; rm made]])
add_test(producer sh -c [[echo producer >>ran; echo >product]])
add_test(consumer sh -c [[echo consumer >>ran; cat product && rm product]])
add_test(first sh -c [[echo first >>ran]])
add_test(second sh -c [[echo second >>ran]])
set_tests_properties(setup PROPERTIES FIXTURES_SETUP f)
set_tests_properties(user PROPERTIES FIXTURES_REQUIRED f)
set_tests_properties(cleanup PROPERTIES FIXTURES_CLEANUP f)
set_tests_properties(producer PROPERTIES FIXTURES_REQUIRED g)
set_tests_properties(consumer PROPERTIES FIXTURES_CLEANUP g)
set_tests_properties(second PROPERTIES DEPENDS first)""")
    assert len(ran(project, "ctest").split()) == 7
    assert ran(project, "ctest") == "cleanup consumer first producer setup"
    project.put("source", "2\n")
    assert ran(project, "ctest", status=8) == "cleanup consumer first producer setup user"


def test_a_case_must_pass_in_all_its_entries(project):
    register(project.write(f'--- test.cpp\n{NOTE}TEST(T, A) {{ RAN; EXPECT_STRNE(getenv("MODE"), "bad"); }}\n').make(),
             "add_test(good @unit_test)\nadd_test(bad @unit_test)\n"
             "set_tests_properties(good PROPERTIES ENVIRONMENT MODE=good)\n"
             "set_tests_properties(bad PROPERTIES ENVIRONMENT MODE=bad)")
    for _ in range(2):
        assert verdicts(project) == {"good": "Passed", "bad": "Failed"}
    assert ran(project, "ctest", "-I", "1,1") == ran(project, "ctest", "-I", "1,1") == "A"
    assert verdicts(project, "-I", "2,2") == {"bad": "Failed"}


def test_where_it_is_unsure_it_skips_nothing(project):
    register(project.write(TWO).make(), f"""add_test(one sh -c [[echo twin >>ran]])
add_test(two sh -c [[echo twin >>ran]])
set_tests_properties(two PROPERTIES WILL_FAIL ON)
add_test(unit @unit_test)
add_test(nested /bin/sh -c [[{TIA} exec ./unit_test --gtest_filter=T.B | grep -q OK]])""")
    for _ in range(2):
        assert verdicts(project) == {"one": "Passed", "two": "Failed", "unit": "Passed", "nested": "Passed"}
    assert ran(project, "ctest", "-R", "one|two|unit", env={"GTEST_FILTER": "T.B"}, status=8) == "B twin twin"
    assert "T." in run(TIA, "exec", "./unit_test", "--gtest_list_tests", cwd=project.build).stdout
    project.put("math.cpp", "int twice(int) { return 4; }\n")
    assert ran(project, "ctest", "-R", "unit") == "A B"
    assert "stale" in (project.build / ".tia/exec.log").read_text()
    assert "tia exec [-p DIR]" in run(TIA, "exec", "--mistyped", "true", status=1).stderr


def test_many_entries_share_one_reading_of_the_build(project):
    project.write("--- test.cpp\nstruct P : testing::TestWithParam<int> {}; TEST_P(P, C) {}\n"
                  "INSTANTIATE_TEST_SUITE_P(N, P, testing::Range(0, 40));\n"
                  "int main(int n, char **v) { testing::InitGoogleTest(&n, v);\n"
                  '  std::ofstream("ran", std::ios::app) << (GTEST_FLAG_GET(list_tests) ? "list\\n" : "run\\n");\n'
                  "  return RUN_ALL_TESTS(); }\n").make()
    register(project, "".join(f"add_test(c{n} @unit_test --gtest_filter=N/P.C/{n})\n" for n in range(40)))
    assert ran(project, "ctest", "-j4") == "list" + " run" * 40
    assert ran(project, "ctest", "-j4") == "list"
    assert json.loads(project.tia("cache", "stats", "--format", "json").stdout)["cached"] == 40


def test_shared_store_and_its_secrets(project, tmp_path):
    register(project.write(TWO).make(), 'add_test(unit @unit_test)\nadd_test(blind sh -c [[test -z "$TIA_REMOTE"]])')
    env = {"TIA_REMOTE": f"file://{tmp_path}/store"}
    assert ran(project, "ctest", env=env) == "A B"
    assert ran(project, "ctest", env={**env, "TIA_CACHE_DIR": str(tmp_path / "other")}) == ""
    assert ran(project, "ctest", env={"TIA_REMOTE": "nonsense"}) == "A B"


def test_a_slow_store_does_not_time_a_test_out(project):
    register(project.write(TWO).make(), "add_test(unit @unit_test)\nset_tests_properties(unit PROPERTIES TIMEOUT 6)")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        assert ran(project, "ctest", env={"TIA_REMOTE": f"http://127.0.0.1:{silent.getsockname()[1]}"}) == "A B"


def test_a_time_out_withdraws_a_pass(project):
    register(project.write(NO_CODE).make(),
             f"add_test(slow sh -c [[test $(nice) = {os.nice(0)} || sleep 60]])\nadd_test(quick /bin/true)")
    assert verdicts(project) == {"slow": "Passed", "quick": "Passed"}
    assert verdicts(project, "--timeout", "5", env={"TIA_NO_CACHE": "1"}, preexec_fn=lambda: os.nice(1)) == {
        "slow": "Timeout", "quick": "Passed"}
    assert names(project.ask("affected")) == {"slow"}


def test_by_hand(project):
    project.write(TWO + "--- data\n1\n").make()
    assert ran(project, TIA, "exec", "./unit_test", stdin=subprocess.DEVNULL) == "A B"
    assert "2 tests already passed" in run(TIA, "exec", "./unit_test", cwd=project.build, input="").stderr
    assert ran(project, TIA, "exec", "--no-cache", "-p", ".", "--", "./unit_test", input="") == "A B"
    assert ran(project.edit(), TIA, "exec", "./unit_test", status=1, input="") == "A"
    reads = TIA, "exec", "sh", "-c", "echo reads >>ran; ! grep -q bad"
    assert [ran(project, *reads, input=text, status=int(text == "bad")) for text in ("", "", "bad")] == [
        "reads", "", "reads"]


CHECK = """--- check.c
#include <stdio.h>
#include <stdlib.h>
int main(int n, char **v) {
  const char *name = n > 1 ? v[1] : NAME;
  fprintf(fopen("ran", "a"), "%s\\n", name);
  puts(*name == 't' ? "1..1\\nok 1" : "1..2\\nok 1");
  return *name == 'f' || *name == 'x';
}
"""


def test_meson_wrapper(tmp_path):
    project = Checkout(tmp_path).write(CHECK + """--- meson.build
project('sample', 'c')
check = executable('check', 'check.c', c_args: '-DNAME=0')
test('passes', check, args: 'passes')
test('fails', check, args: 'fails')
test('xfails', check, args: 'xfails', should_fail: true)
test('tap', check, args: 'tap', protocol: 'tap')
test('short', check, args: 'short', protocol: 'tap')
""")
    run("meson", "setup", "build", cwd=project.root, env={"CC": CC, "CFLAGS": PLUGIN})
    words = "meson", "test", "--wrapper", f"{TIA} exec", "-t", "5"
    assert ran(project, *words, status=None) == "fails passes short tap xfails"
    assert ran(project, *words, status=None) == "fails short"

    def totals(*more):
        return run("meson", "test", *more, cwd=project.build, status=None).stdout.partition("\nOk:")[2].split()[:14]
    assert totals(*words[2:]) == totals() != []


def test_make_check(tmp_path):
    programs = {"passes": "", "fails": "", "xfails": "", "tap": ".tap", "short": ".tap"}
    project = Checkout(tmp_path).write(CHECK + """--- configure.ac
AC_INIT([sample], [1])
AM_INIT_AUTOMAKE([foreign])
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_PROG_CC
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
--- Makefile.am
TEST_EXTENSIONS = .tap
TAP_LOG_DRIVER = $(SHELL) $(top_srcdir)/tap-driver.sh
XFAIL_TESTS = xfails
TESTS = $(check_PROGRAMS)
""" + f"check_PROGRAMS = {' '.join(name + ending for name, ending in programs.items())}\n" + "".join(
        f"{name}{ending.replace('.', '_')}_{key}\n" for name, ending in programs.items()
        for key in ("SOURCES = check.c", f"CFLAGS = -DNAME='\"{name}\"'")))
    run("autoreconf", "-i", cwd=project.root)
    project.commit()
    run("../configure", f"CC={CC}", f"CFLAGS={PLUGIN}", cwd=project.build)
    plain = run("make", "check", cwd=project.build, status=2).stdout
    words = "make", "check", f"LOG_COMPILER={TIA} exec", f"TAP_LOG_COMPILER={TIA} exec"
    assert ran(project, *words, status=2, input="") == "fails passes short tap xfails"
    assert ran(project, *words, status=2, input="") == "fails short xfails"
    behind = run(*words, cwd=project.build, status=2).stdout
    assert re.findall("^# .*", behind, re.M) == re.findall("^# .*", plain, re.M)
