"""The tools behind the measurements give the right figures for a project whose figures are known."""

import re
import sys

import pytest

from harness import CC, REPOSITORY, TIA, TRACING, Checkout, run

SAMPLE = """--- CMakeLists.txt
cmake_minimum_required(VERSION 3.22)
project(sample C)
enable_testing()
add_library(lib SHARED lib.c)
foreach(name enters reaches links alone)
  add_executable(${name} tests/${name}.c)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
endforeach()
foreach(name enters reaches links)
  target_link_libraries(${name} lib)
endforeach()
--- configure.ac
AC_INIT([sample], [1])
AM_INIT_AUTOMAKE([foreign subdir-objects])
AC_PROG_CC
AC_PROG_RANLIB
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
--- Makefile.am
noinst_LIBRARIES = lib.a
lib_a_SOURCES = lib.c
LDADD = lib.a
check_PROGRAMS = tests/enters tests/reaches tests/links tests/alone
TESTS = $(check_PROGRAMS)
AM_CPPFLAGS = -DSOURCE='"$(abs_srcdir)/"'
--- lib.c
static int rare(int n) {
  return n * {{1|n / n}};
}
int scale(int n) {
  return n > 9 ? rare(n) : n;
}
int other(void) {
  return 0;
}
--- tests/enters.c
int scale(int);
int main(void) { return scale(10) - 10; }
--- tests/reaches.c
int scale(int);
int main(void) { return scale(1) - 1; }
--- tests/links.c
int other(void);
int main(void) { return other(); }
--- tests/alone.c
#include <stdio.h>
#ifndef SOURCE
#define SOURCE
#endif
int main(void) { return fgetc(fopen(SOURCE "tests/letter.txt", "r")) != 'a'; }
--- tests/letter.txt
a
"""


def build(checkout, folder, flags):
    settings = {"CC": CC, "CFLAGS": flags}
    if (checkout.root / "configure").exists():
        (checkout.root / folder).mkdir(exist_ok=True)
        run("../configure", cwd=checkout.root / folder, env=settings)
    else:
        run("cmake", "-B", folder, "-G", "Ninja", cwd=checkout.root, env=settings)


def bench(checkout, tool, *words, status=0):
    return run(sys.executable, REPOSITORY / "bench" / tool, "build", *words, "--tia", TIA, cwd=checkout.root,
               status=status).stdout


@pytest.fixture(params=["cmake", "automake"])
def sample(tmp_path, request):
    checkout = Checkout(tmp_path).write(SAMPLE)
    if request.param == "automake":
        run("autoreconf", "-i", cwd=checkout.root)
    checkout.commit()
    build(checkout, "build", TRACING)
    return checkout


def test_distance(sample):
    sample.put(".gitignore", "/covered/\n")
    sample.commit()
    sample.write(SAMPLE, after=True).commit()
    sample.put("lib.c", "// This changes no code.\n" + sample.files["lib.c"])
    sample.commit()
    build(sample, "covered", "-fprofile-instr-generate -fcoverage-mapping")
    edit, comment, *_ = bench(sample, "distance.py", "covered", "--commits", 2).splitlines()
    assert dict(re.findall(r"(\w+) ([\d.]+)%,", edit)) == {
        "whole": "75.0", "default": "50.0", "probes": "25.0", "floor": "25.0"}
    assert re.findall(r"([\d.]+)%,", comment) == ["0.0"] * 4


@pytest.mark.parametrize("sample", ["cmake"], indirect=True)
def test_mutants_are_judged_in_each_way(sample):
    output = bench(sample, "mutate.py", "--failing", 2, "--kinds", "statement", "data")
    assert "2 made a test fail, 0 had a miss" in output
    assert re.findall(r"^(\S+): judged 2", output, re.M) == ["results", "--snapshot", "--base", "probes"]
    assert not sample.git("status", "--porcelain")


def test_planted_miss_is_caught(sample):
    sample.put(".tia.yaml", "ignore: [tests/letter.txt]\n")
    sample.commit()
    output = bench(sample, "mutate.py", "--failing", 1, "--kinds", "data", status=1)
    assert re.search("MISSED (tests/)?alone with results, --snapshot, --base, probes", output)
