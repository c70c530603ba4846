"""Automake and libtool, with the verdict of `make check` for comparison."""

import re

import pytest

from harness import CC, CXX, PLUGIN, TIA, Checkout, names, run

SAMPLE = """
--- configure.ac
AC_INIT([sample], [1])
AM_INIT_AUTOMAKE([foreign])
AC_PROG_CC
AC_PROG_CXX
LT_INIT
AC_REQUIRE_AUX_FILE([tap-driver.sh])
AC_CONFIG_FILES([Makefile lib/Makefile tests/Makefile old/Makefile])
AC_OUTPUT
--- Makefile.am
SUBDIRS = lib tests old
export FROM_ABOVE = yes
check-local:
\tgrep -q good $(srcdir)/local.txt
--- local.txt
good
--- lib/Makefile.am
lib_LTLIBRARIES = libsample.la
noinst_LTLIBRARIES = libinner.la
libinner_la_SOURCES = inner.c
libsample_la_SOURCES = m.c
libsample_la_LIBADD = libinner.la
libsample_la_LDFLAGS = -version-info 1:0:0
BUILT_SOURCES = made.h
made.h: made.txt
\tsed 's/^/#define MADE /' $(srcdir)/made.txt >$@
--- lib/made.txt
3
--- lib/m.c
#include "made.h"
int a(void) { return 1; }
int b(void) { return 2; }
int c(void) { return MADE; }
--- lib/inner.c
int inner(void) { return 4; }
--- tests/Makefile.am
check_PROGRAMS = a b c broken unit
LDADD = ../lib/libsample.la
b_LDFLAGS = -static
unit_SOURCES = unit.cpp
unit_LDADD = $(LDADD) -lgtest_main -lgtest
TESTS = $(check_PROGRAMS) skips.sh writes.sh reads.sh plan.tap own.odd
XFAIL_TESTS = broken
TEST_EXTENSIONS = .sh .tap .odd
SH_LOG_COMPILER = $(SHELL)
TAP_LOG_COMPILER = $(SHELL)
TAP_LOG_DRIVER = env AM_TAP_AWK=$(AWK) $(SHELL) $(top_srcdir)/tap-driver.sh
ODD_LOG_DRIVER = $(SHELL) $(srcdir)/driver
AM_TESTS_ENVIRONMENT = . $(srcdir)/env; export WANTED;
reads.log: writes.log
--- tests/env
WANTED=1
--- tests/a.c
#include <stdlib.h>
int a(void);
int main(void) { return a() != atoi(getenv("WANTED")) || !getenv("FROM_ABOVE"); }
--- tests/b.c
int b(void);
int main(void) { return b() != 2; }
--- tests/c.c
int c(void);
int main(void) { return c() != 3; }
--- tests/broken.c
int main(void) { return 1; }
--- tests/unit.cpp
#include <gtest/gtest.h>
extern "C" int b(), inner();
TEST(Unit, B) { EXPECT_GT(b(), 0); }
TEST(Unit, Inner) { EXPECT_EQ(inner(), 4); }
--- tests/skips.sh
exit 77
--- tests/writes.sh
echo 1 >note
--- tests/reads.sh
grep 1 note && rm note
--- tests/plan.tap
echo 1..2; echo ok 1; echo ok 2
--- tests/own.odd
PASS
--- tests/driver
for last; do :; done
echo ":test-result: $(cat "$last")" >"$6"
echo ":global-test-result: PASS" >>"$6"
: >"$4"
--- old/Makefile.am
AUTOMAKE_OPTIONS = serial-tests
check_PROGRAMS = serial
LDADD = ../lib/libsample.la
TESTS = serial
TESTS_ENVIRONMENT = MODE=1 $(LIBTOOL) --mode=execute timeout 100
--- old/serial.c
int inner(void);
int main(void) { return inner() != 4; }
"""
ALL = {"tests/a", "tests/b", "tests/c", "tests/broken", "Unit.B", "Unit.Inner", "tests/skips.sh", "tests/writes.sh",
       "tests/reads.sh", "tests/plan.tap", "tests/own.odd", "old/serial", "check-local"}


class AutomakeCheckout(Checkout):
    def make(self):
        run("make", "-k", "check", "TEST_LOGS=", cwd=self.build, status=None)
        return self

    def change(self, name, old, new):
        self.put(name, (self.root / name).read_text().replace(old, new))
        return self.make()

    def next_tests(self, *words):
        """Without the one that skips itself, and so never has a pass."""
        return names(self.ask("affected", *words)) - {"tests/skips.sh"}

    def agree(self, passes):
        said = self.tia("run", status=0 if passes else 1)
        assert (run("make", "check", cwd=self.build, status=None).returncode == 0) == passes
        return said.stdout + said.stderr


@pytest.fixture(scope="module")
def configured(tmp_path_factory):
    project = AutomakeCheckout(tmp_path_factory.mktemp("automake")).write(SAMPLE)
    run("autoreconf", "-i", cwd=project.root)
    project.commit()
    run("../configure", f"CC={CC}", f"CXX={CXX}", f"CFLAGS={PLUGIN}", f"CXXFLAGS={PLUGIN}", cwd=project.build)
    return project


@pytest.fixture
def automake(configured):
    configured.git("checkout", ".")
    configured.make().tia("run")
    return configured


def test_the_harness_runs_and_judges_every_kind_of_test(automake):
    said = automake.tia("run", "--all", "-j2", "--junit", "build/all.xml")
    assert "Ran 13 tests" in said.stdout + said.stderr
    assert set(re.findall(r'<testcase[^>]* name="([^"]*)"', (automake.build / "all.xml").read_text())) >= {
        name for name in ALL if "/" in name}
    assert automake.next_tests() == set()

    automake.change("tests/broken.c", "return 1", "return 0").change("tests/plan.tap", "echo ok 2", "echo not ok 2")
    automake.change("tests/own.odd", "PASS", "FAIL").change("local.txt", "good", "bad")
    automake.change("tests/reads.sh", "grep 1", "grep -q 1")
    assert automake.next_tests() == {"tests/broken", "tests/plan.tap", "tests/own.odd", "check-local",
                                     "tests/reads.sh"}
    assert "4 failed" in automake.agree(False)


def test_an_edit_behind_libtool_selects_its_users(automake):
    automake.change("lib/inner.c", "return 4", "return 5")
    assert automake.next_tests() == {"Unit.Inner", "old/serial"}
    assert "2 failed" in automake.agree(False)
    automake.change("lib/inner.c", "return 5", "return 4").change("lib/m.c", "return 2", "return 7")
    assert automake.next_tests() == {"Unit.B", "tests/b"}

    automake.tia("cache", "clear")
    programs = automake.next_tests("--base", "HEAD", "-E", r"\.|check-local")
    assert programs == {"Unit.B", "tests/b"}
    automake.change("lib/made.txt", "3", "4")
    assert "tests/c" in automake.next_tests("--base", "HEAD")


def test_a_script_depends_on_what_its_programs_reach_and_on_the_bytes_that_it_reads(automake):
    automake.change("tests/plan.tap", "echo ok 2", "./c && echo ok 2").tia("run")
    assert "tests/plan.tap" not in automake.change("lib/m.c", "return 2", "return 2 + 0 * a()").next_tests()
    assert "tests/plan.tap" in automake.change("lib/m.c", "return MADE", "return 3 * a()").next_tests()
    automake.change("tests/plan.tap", "./c", "nm -D ../lib/.libs/libsample.so >/dev/null").tia("run")
    assert "tests/plan.tap" in automake.change("lib/m.c", "2 + 0 * a()", "2").next_tests()


def test_the_environment_of_the_harness_counts(automake):
    automake.change("tests/env", "1", "2")
    assert "tests/a" in automake.next_tests()
    assert "1 failed" in automake.agree(False)


@pytest.mark.parametrize("opened, selected", [("../tests/", False), ("../tests/a.log", True)])
def test_the_logs_of_the_harness_count_only_by_their_own_name(automake, opened, selected):
    automake.change("tests/c.c", "int main(void) {", f'#include <stdio.h>\nint main(void) {{ fopen("{opened}", "r");')
    run("make", "check", cwd=automake.build)
    automake.tia("snapshot", "-o", "build/base.tia")
    for log in (automake.build / "tests" / name for name in ("a.log", "a.trs", "test-suite.log")):
        log.write_text(log.read_text() + "\n")
    assert ("tests/c" in automake.next_tests("--no-cache", "--snapshot", "build/base.tia")) == selected


def test_asking_make_builds_nothing(automake):
    def times():
        return {path: path.stat().st_mtime_ns for path in automake.root.rglob("*")
                if path.is_file() and not {".tia", ".git"} & set(path.parts)}
    automake.put("lib/m.c", "broken")
    before = times()
    assert "the build is stale" in automake.tia("affected", status=1).stderr
    assert times() == before


def test_exec_as_log_compiler(automake):
    def check(status, *words):
        run("make", "check", f"LOG_COMPILER={TIA} exec", f"TAP_LOG_COMPILER={TIA} exec sh",
            f"SH_LOG_COMPILER={TIA} exec sh", *words, cwd=automake.build / "tests", status=status,
            env={"FROM_ABOVE": "yes"})
        return {log.stem for log in automake.build.glob("tests/*.log") if "already passed" in log.read_text()}
    check(0)
    spared = check(0)
    assert spared >= {"a", "b", "c", "unit"} and "writes" not in spared
    # The programs in old/ are not linked again.
    automake.put("lib/m.c", automake.files["lib/m.c"].replace("return 1", "return 0"))
    run("make", cwd=automake.build)
    assert "b" in check(2, "TESTS=a b")
    assert "FAIL" in (automake.build / "tests/a.trs").read_text()
