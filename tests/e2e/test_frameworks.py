"""Catch2 2 and 3, doctest and Boost.Test, each built once and then questioned in several ways."""

import re
import shlex

import pytest
from harness import CONDA, CXX, PLUGIN, Checkout, names, run

LIBRARY = """--- lib.cpp
#include <cstdlib>
int parse() { return {{1|2}}; }
int print() { return 1; }
int risky() { {{|std::exit(0);}} return 1; }
int fatal() { {{|std::abort();}} return 1; }
"""
USES = "int parse(); int print(); int risky(); int fatal();\nstruct Parsed { int n = parse(); };\n"

# The case that is added first moves every line and counter below it.
CATCH = USES + r"""{{|TEST_CASE("Also new") { CHECK(print() == 1); } }}
TEST_CASE("Breaks, with [brackets], \\ and \"quotes\"", "[tag]") { SECTION("inner") { REQUIRE(parse() == 1); } }
TEST_CASE("~Breaks; ü $HOME") { CHECK(parse() == 1); }
TEST_CASE_METHOD(Parsed, "Breaks in a fixture") { CHECK(n == 1); }
SCENARIO("Breaks") { GIVEN("a number") { CHECK(parse() == 1); } }
TEMPLATE_TEST_CASE("Breaks for", "", int, long) { CHECK(TestType(parse()) == 1); }
TEST_CASE("Breaks by exit") { CHECK(risky() == 1); }
TEST_CASE("Breaks by abort") { CHECK(fatal() == 1); }
TEST_CASE("Prints", "[tag]") { SECTION("a") { CHECK(print() == 1); } SECTION("b") { CHECK_NOTHROW(print()); } }
TEST_CASE("Generates") { CHECK(GENERATE(1, 2) >= print()); }
TEST_CASE_METHOD(std::string, "Prints in a fixture") { CHECK(print() == 1); }
TEMPLATE_TEST_CASE("Prints for", "", int, long) { CHECK(TestType(print()) == 1); }
TEST_CASE("Hidden", "[.]") { FAIL(parse()); }
"""
DOCTEST = USES + r"""{{|TEST_CASE("Also new") { CHECK(print() == 1); } }}
TEST_CASE("Breaks, with a comma and \\") { SUBCASE("inner") { REQUIRE(parse() == 1); } }
TEST_CASE_FIXTURE(Parsed, "Breaks in a fixture") { CHECK(n == 1); }
SCENARIO("Breaks") { GIVEN("a number") { CHECK(parse() == 1); } }
TEST_CASE_TEMPLATE("Breaks for", T, int, long) { CHECK(T(parse()) == 1); }
TEST_SUITE("suite") { TEST_CASE("Breaks ü $HOME" * doctest::timeout(99)) { CHECK(parse() == 1); } }
TEST_CASE("Breaks by exit") { CHECK(risky() == 1); }
TEST_CASE("Breaks by abort") { CHECK(fatal() == 1); }
TEST_CASE("Prints") { SUBCASE("a") { CHECK(print() == 1); } SUBCASE("b") { CAPTURE(1); CHECK_NOTHROW(print()); } }
TEST_CASE_FIXTURE(std::string, "Prints in a fixture") { CHECK(print() == 1); }
TEST_CASE_TEMPLATE("Prints for", T, int, long) { CHECK(T(print()) == 1); }
TEST_SUITE("suite") { TEST_CASE("Prints in a suite") { CHECK(print() == 1); } }
TEST_CASE("Skipped" * doctest::skip()) { FAIL(parse()); }
"""
BOOST = USES + """{{|BOOST_AUTO_TEST_CASE(AlsoNew) { BOOST_TEST(print() == 1); } }}
using Types = std::tuple<int, long>;
BOOST_AUTO_TEST_CASE(Breaks) { BOOST_TEST(parse() == 1); }
BOOST_FIXTURE_TEST_SUITE(Fixture, Parsed)
BOOST_AUTO_TEST_CASE(Breaks) { BOOST_TEST(n == 1); }
BOOST_AUTO_TEST_SUITE_END()
BOOST_AUTO_TEST_SUITE(Outer)
BOOST_AUTO_TEST_CASE_TEMPLATE(BreaksFor, T, Types) { BOOST_CHECK_EQUAL(T(parse()), 1); }
BOOST_DATA_TEST_CASE(BreaksWith, boost::unit_test::data::xrange(2), i) { BOOST_CHECK_EQUAL(parse() + i, 1 + i); }
BOOST_AUTO_TEST_CASE(BreaksByExit) { BOOST_TEST(risky() == 1); }
BOOST_AUTO_TEST_CASE(BreaksByAbort) { BOOST_TEST(fatal() == 1); }
BOOST_AUTO_TEST_CASE(Prints) { BOOST_TEST(print() == 1); BOOST_CHECK_NO_THROW(print()); }
BOOST_AUTO_TEST_CASE_TEMPLATE(PrintsFor, T, Types) { BOOST_CHECK_EQUAL(T(print()), 1); }
BOOST_DATA_TEST_CASE(PrintsWith, boost::unit_test::data::xrange(2), i) { BOOST_TEST(print() >= i); }
BOOST_AUTO_TEST_CASE(Disabled, *boost::unit_test::disabled()) { BOOST_FAIL(parse()); }
BOOST_AUTO_TEST_SUITE_END()
"""

# The text of main.cpp, of test.cpp, the options, how many cases break, and a filter for one that does not.
FRAMEWORKS = {
    "Catch2 2": ("#define CATCH_CONFIG_MAIN\n#include <catch2/catch.hpp>\n", "#include <catch2/catch.hpp>\n" + CATCH,
                 "", 8, "Prints"),
    "Catch2 3": ("// The library has main.\n", "#include <catch2/catch_all.hpp>\n" + CATCH,
                 f"-isystem {CONDA}/include -L{CONDA}/lib -Wl,-rpath,{CONDA}/lib -lCatch2Main -lCatch2", 8, "Prints"),
    "doctest": ("#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN\n#include <doctest/doctest.h>\n",
                "#include <doctest/doctest.h>\n#include <string>\n" + DOCTEST, "", 8, "-tc=Prints"),
    "Boost.Test": ("#define BOOST_TEST_MODULE sample\n#include <boost/test/unit_test.hpp>\n",
                   "#include <boost/test/unit_test.hpp>\n#include <boost/test/data/test_case.hpp>\n" + BOOST,
                   "-DBOOST_TEST_DYN_LINK -lboost_unit_test_framework", 8, "--run_test=Outer/Prints"),
}


class FrameworkCheckout(Checkout):
    options = ""

    def make(self):
        rules = [f"rule cxx\n  command = {CXX} -std=c++17 -w {PLUGIN} $in -o $out $how {self.options}\n",
                 *(f"build {name}.o: cxx ../{name}.cpp\n  how = -c\n" for name in ("main", "lib", "test")),
                 "build unit_test: cxx main.o lib.o test.o\n"]
        self.put("build/build.ninja", "".join(rules))
        run("ninja", "-j1", cwd=self.build)
        return self


@pytest.mark.parametrize("framework", FRAMEWORKS)
def test_framework(tmp_path, request, framework):
    if framework == "Catch2 3":
        request.getfixturevalue("conda")
    main, tests, options, breaking, own_filter = FRAMEWORKS[framework]
    project = FrameworkCheckout(tmp_path)
    project.options = options
    project.start(f"{LIBRARY}--- main.cpp\n{main}--- test.cpp\n{tests}").commit()
    assert f"({framework})" in project.tia("status").stdout
    first = project.ask("run")
    assert {test["result"] for test in first["tests"]} == {"passed"}
    assert not any(re.search("Hidden|Skipped|Disabled", name) for name in names(first))
    assert project.selected() == set()

    broken = {name for name in names(first) if "Breaks" in name}
    assert len(broken) == breaking and len(names(first)) >= breaking + 5
    selected = project.edit().selected()
    assert {name for name in selected if "Also" not in name} == broken and len(selected) == breaking + 1
    assert names(project.ask("affected", "--base", "HEAD")) == selected

    # What ends the process is found, and hides no other result.
    second = project.ask("run", "--all", status=1)
    assert {test["name"] for test in second["tests"] if test["result"] != "passed"} == broken
    assert {test["name"] for test in second["tests"] if test["result"] == "failed"} == broken
    assert names(project.ask("affected")) == broken

    command = project.tia("affected", "--format", "args").stdout
    assert "Prints" not in command and "Breaks" in command

    # An entry of CTest keeps its own filter.
    project.put("build/CTestTestfile.cmake", f'add_test(one "{project.build}/unit_test" {shlex.quote(own_filter)})\n')
    only = project.ask("run", "--all")
    assert [(test["name"].split("/")[-1], test["result"]) for test in only["tests"]] == [("Prints", "passed")]
