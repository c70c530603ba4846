"""`tia tests`, `tia callers` and `tia callees`."""

import pytest

from harness import NinjaCheckout, names, run

SHOP = """link: unit_test = lib.cpp test.cpp
link: tool = lib.cpp tool.cpp
--- lib.h
namespace shop {
int tax(int); int tax(double); int total(int); int banner();
template <class T> T same(T value) { return value; }
struct Shape { virtual int sides() const; int operator()(int) const; };
}
int total();
--- lib.cpp
#include <cstdlib>
#include "lib.h"
int shop::tax(int cents) {
  return cents / 10;
}

int shop::tax(double) { return a64l("1"); }
int shop::total(int cents) { return cents + tax(cents); }
int total() { return 0; }
int shop::banner() { return 0; }
int shop::Shape::sides() const { return 3; }
int shop::Shape::operator()(int) const { return 0; }
int unused() { return 1; }
--- tool.cpp
#include "lib.h"
int main() { return shop::banner(); }
--- test.cpp
#include "lib.h"
TEST(T, Total) { shop::total(shop::same(1)); }
TEST(T, Rate) {
  shop::tax(shop::same(1.0));
}
TEST(T, Shape) { shop::Shape one, &any = one; any(any.sides()); }
TEST(T, Starts) { (void)!system("./tool"); }
"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory, prelude):
    return NinjaCheckout(tmp_path_factory.mktemp("shop"), prelude).write(SHOP).make()


@pytest.mark.parametrize("subject, tests", [
    ("tax(int)", "Total"), ("shop::tax( double )", "Rate"), ("_ZN4shop3taxEi", "Total"), ("lib.cpp:4", "Total"),
    ("lib.cpp:5", "Total"),
    ("same", "Total Rate"), ("lib.h", "Total Rate Shape"), ("test.cpp:4", "Rate"), ("Shape::sides()", "Shape"),
    ("Shape::operator()", "Shape"), ("a64l", "Rate"), ("::total", ""), ("unused", ""), ("banner", "")])
def test_tests_that_reach(shop, subject, tests):
    answer = shop.ask("tests", subject)
    assert {test["name"] for test in answer["tests"] if test["reason"].startswith("it reaches")} == {
        f"T.{name}" for name in tests.split()}


def test_a_test_that_starts_programs_may_reach_their_code(shop):
    test, = shop.ask("tests", "banner")["tests"]
    assert (test["name"], test["reason"]) == ("T.Starts", "it may use build/tool, which reaches banner")
    assert names(shop.ask("tests", "unused")) == set()


def test_callers_and_callees(shop):
    assert shop.ask("callers", "tax(int)")["symbols"] == [{"name": "shop::total(int)", "file": "lib.cpp", "line": 8}]
    assert shop.ask("callees", "tax(double)")["symbols"] == [{"name": "a64l", "file": None, "line": None}]
    assert shop.tia("callers", "banner").stdout == "main  tool.cpp:2\n1 caller.\n"
    assert "vtable for shop::Shape" in shop.tia("callers", "sides").stdout
    assert shop.tia("callers", "unused").stdout == "0 callers.\n"


@pytest.mark.parametrize("subject, words", [
    ("tax", "2 symbols: shop::tax(int) at lib.cpp:3; shop::tax(double) at lib.cpp:7."), ("total", "2 symbols"),
    ("lib.cpp:1", "no compiled function"), ("missing", "nothing in this build"), ("", "nothing in this build")])
def test_a_subject_must_mean_one_thing(shop, subject, words):
    assert words in shop.tia("callers", subject, status=1).stderr


@pytest.mark.parametrize("command, subject, edges", [("tests", "banner", 2), ("callees", "shop::total", 1)])
def test_graphviz_draws_the_answer(shop, command, subject, edges):
    drawn = run("dot", "-Tplain", input=shop.tia(command, subject, "--format", "dot").stdout).stdout
    assert drawn.count("\nedge ") == edges
