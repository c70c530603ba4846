"""`tia untested`, and its part in the summary of a run and in the Markdown report."""

import json

import jsonschema
import pytest

from harness import PREFIX, CMakeCheckout, NinjaCheckout

SHOP = """link: libshop.a = lib.cpp spare.cpp vendor/zip.cpp
link: unit_test = test.cpp libshop.a
link: tool = tool.cpp libshop.a
--- lib.h
int tax(int); int banner();
template <class T> T same(T value) { return value; }
template <class T> T never(T value) { return value; }
constexpr int folded() { return 4; }
struct Shape {
  Shape() = default;
  Shape(int) = delete;
  virtual int sides() const;
  virtual int corners() const;
  int label = tax(1);
};
inline int oldInline() { return 1; }
{{|inline int newInline() { return 2; }
}}--- lib.cpp
#include "lib.h"
{{|// Moves every line.
}}static int atStart() { return 1; }
int started = atStart();
int tax(int cents) { return cents / {{10|5}}; }
int Shape::sides() const { return 3; }
int Shape::corners() const { return 3; }
int banner() { return same('{{a|b}}'); }
int spare(int a) {
  int b = a + 1;
  auto twice = [](int c) { return c * {{2|3}}; };
  return twice(b){{| + 1}};
}
int untouched() { return 1; }
{{int removed() { return 1; }|int added() { return oldInline(); } }}
--- spare.cpp
int neverLinked() { return {{1|2}}; }
--- vendor/zip.cpp
int zip() { return {{1|2}}; }
--- tool.cpp
#include "lib.h"
int main() { return banner(); }
--- test.cpp
#include "lib.h"
int helper() { return {{1|2}}; }
TEST(T, Tax) { static_assert(folded() == 4); tax(same(1)); }
TEST(T, Shape) { Shape one, &any = one; any.sides(); }
"""
CHANGED = ["banner()", "spare(int)", "added()", "neverLinked()"]


def listed(checkout, *words):
    return [symbol["name"] for symbol in checkout.ask("untested", *words)["symbols"]]


@pytest.fixture(scope="module")
def shop(tmp_path_factory, prelude):
    checkout = NinjaCheckout(tmp_path_factory.mktemp("shop"), prelude).start(SHOP)
    checkout.commit()
    assert "--base REV, or --all" in checkout.tia("untested", status=1).stderr
    checkout.tia("run")
    assert checkout.tia("untested", "--exit-code").stdout == "Found no changed function without a test.\n"
    return checkout.edit()


def test_only_changed_functions_that_no_test_reaches(shop):
    assert listed(shop) == listed(shop, "--snapshot", "build/base.tia") == CHANGED
    assert shop.ask("untested")["symbols"][0] == {"name": "banner()", "file": "lib.cpp", "line": 8, "reached": False}


def test_a_revision_also_shows_new_code_that_was_never_compiled(shop):
    assert set(listed(shop, "--base", "HEAD")) == {*CHANGED, "newInline()"}


def test_the_whole_project(shop):
    assert {name.partition("(")[0] for name in listed(shop, "--all")} == {
        "banner", "spare", "added", "neverLinked", "untouched", "Shape::corners", "never", "oldInline", "newInline",
        "main"}
    assert listed(shop, "--all", "--only", "*.cpp", "--exclude", "lib.cpp") == ["neverLinked()", "main"]


def test_the_gate(shop):
    assert shop.tia("untested", "--exit-code", status=1).stdout.endswith(
        "neverLinked()  spare.cpp:1\n4 changed functions without a test.\n")
    shop.tia("untested", "--exit-code", "--only", "tool.cpp")
    assert "cannot tell which functions changed" in shop.tia("untested", "--snapshot", "lib.h", status=1).stderr


def test_annotations_lie_on_the_changed_lines(shop):
    def regions(*words):
        document = json.loads(shop.tia("untested", "--format", "sarif", *words).stdout)
        if (schema := PREFIX / "sarif-schema.json").exists():
            jsonschema.validate(document, json.loads(schema.read_text()))
        return {result["message"]["text"]: result["locations"][0]["physicalLocation"]["region"]
                for result in document["runs"][0]["results"]}

    assert regions("--base", "HEAD")["No test reaches spare(int)."] == {"startLine": 11, "endLine": 12}
    assert regions()["No test reaches spare(int)."] == {"startLine": 9, "endLine": 13}
    issues = json.loads(shop.tia("untested", "--format", "gitlab", "--base", "HEAD").stdout)
    assert len({issue.pop("fingerprint") for issue in issues}) == 5
    assert issues[1] == {"check_name": "tia/untested", "description": "No test reaches spare(int).",
                         "severity": "minor", "location": {"path": "lib.cpp", "lines": {"begin": 11}}}


def test_a_run_and_its_report_name_them(shop):
    assert "NO TEST neverLinked()  spare.cpp:1\nRan 2 tests" in shop.tia("run", "--no-save").stdout
    assert [symbol["name"] for symbol in shop.ask("run", "--no-save")["untested"]] == CHANGED
    for words in ["affected"], ["untested"]:
        report = shop.tia(*words, "--format", "markdown").stdout
        assert "4 changed functions without a test" in report and "neverLinked" in report
    assert "NO TEST" not in shop.tia("run", "--no-save", "build/unit_test").stdout


def test_no_selection_is_not_good_news(tmp_path, prelude):
    checkout = NinjaCheckout(tmp_path, prelude).start("""--- lib.cpp
{{|#include "new.h"}}
int tested() { return 1; }
int gap(int a) {
  a++;
{{  a *= 2;
|}}  return a;
}
--- new.h
{{|inline int fresh() { return 1; } }}
--- test.cpp
int tested();
TEST(T, A) { tested(); }
""")
    checkout.commit()
    assert checkout.edit().tia("affected", "--snapshot", "build/base.tia").stdout.startswith(
        "NO TEST gap(int)  lib.cpp:3\nNO TEST fresh()  new.h:1\n0 of 1 test selected")
    issue, _ = json.loads(checkout.tia("untested", "--base", "HEAD", "--format", "gitlab").stdout)
    assert issue["location"]["lines"] == {"begin": 5}


PROBED = """--- lib.cpp
static int atStart() { return 1; }
int unread = atStart();
int rare() { return {{1|2}}; }
int common(int a) { return a > 9 ? rare() : 0; }
--- test.cpp
int common(int);
TEST(T, Small) { common(1); }
"""


@pytest.mark.parametrize("learn", ["run", "trace"])
def test_probes_show_what_no_test_enters(tmp_path, prelude, learn):
    checkout = NinjaCheckout(tmp_path, prelude).with_probes().start(PROBED)
    assert listed(checkout, "--all") == []
    checkout.tia(learn)
    assert checkout.tia("untested", "--all").stdout.startswith("rare()  lib.cpp:3  (reached, but never entered)\n1 ")
    assert listed(checkout, "--all", "--no-trace") == []
    assert "NO TEST rare()" in checkout.edit().tia("run", "--snapshot", "build/base.tia").stdout
    checkout.put("test.cpp", "int common(int);\nTEST(T, Small) { common(10); }\n")
    assert listed(checkout.make(), "--all") == []


def test_a_pass_tells_which_programs_a_script_runs(tmp_path, prelude):
    checkout = CMakeCheckout(tmp_path, prelude).write("""--- CMakeLists.txt
add_library(shop SHARED lib.cpp)
foreach(name used idle)
  add_executable(${name} ${name}.cpp)
  target_link_libraries(${name} shop)
endforeach()
add_test(NAME script COMMAND sh -c ./used)
--- lib.cpp
int ofUsed() { return 0; }
int ofIdle() { return 0; }
__attribute__((visibility("hidden"))) int ofNobody() { return 0; }
int exported() { return 0; }
--- used.cpp
int ofUsed(); int main() { return ofUsed(); }
--- idle.cpp
int ofIdle(); int main() { return ofIdle(); }
""").make()
    answer = checkout.ask("untested", "--all")
    assert "ofUsed()" not in [symbol["name"] for symbol in answer["symbols"]]
    assert "but script may run it in another program" in answer["notes"][0]
    checkout.tia("run")
    assert listed(checkout, "--all") == ["main", "ofIdle()", "ofNobody()", "exported()"]


def test_a_header_that_the_build_copies_is_one_file(tmp_path, prelude):
    checkout = CMakeCheckout(tmp_path, prelude).write("""--- CMakeLists.txt
configure_file(lib.h public/copy.h COPYONLY)
add_executable(check check.cpp lib.cpp)
target_include_directories(check PRIVATE ${CMAKE_BINARY_DIR}/public)
add_test(NAME check COMMAND check)
--- lib.h
static inline int used() { return 0; }
static inline int idle() { return 0; }
--- lib.cpp
#include "lib.h"
--- check.cpp
#include <copy.h>
int main() { return used(); }
""").make()
    assert listed(checkout, "--all") == ["idle()"]


def test_a_name_alone_does_not_make_test_code(tmp_path, prelude):
    checkout = NinjaCheckout(tmp_path, prelude).write("""link: libnet.a = speed_test.c tests/fake.c
link: unit_test = test.cpp libnet.a
--- speed_test.c
int measure(void) { return 1; }
--- tests/fake.c
int fake(void) { return 1; }
--- test.cpp
TEST(T, A) {}
""").make()
    assert listed(checkout, "--all") == ["measure"]


def test_no_answer_without_records(tmp_path, prelude):
    checkout = NinjaCheckout(tmp_path, prelude).write("foreign: test.cpp lib.cpp\n" + PROBED).make()
    (checkout.build / "compile_commands.json").unlink()
    assert "cannot tell what the tests reach" in checkout.tia("untested", "--all", "build/unit_test", status=1).stderr
