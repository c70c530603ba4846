"""What a test depends on besides its code, judged from a snapshot and from a revision, with nothing watched.

As in the catalogue, a test called `breaks` passes before the edit and fails after it, as CTest shows, one called `also`
is selected although it still passes, and all others must not be selected.
"""

import re
import shutil

import pytest
from harness import CC, CXX, PLUGIN, Checkout, NinjaCheckout, names, run

READER = """--- reads.c
#include <stdio.h>
#include <stdlib.h>
int main(void) { FILE *file = fopen(%s, "r"); return !file || fgetc(file) != '1'; }
"""
BYSTANDER = "--- plain.c\nint main(void) { return 0; }\n"
# No literal spells this name, or a folder on the way to it.
COMPUTED = 'getenv("NO_SUCH_VARIABLE") ? "" : (char[]){%s, 0}'


def reader(path, is_computed=False):
    spelled = ", ".join(f"'{letter}' + !!getenv(\"\")" for letter in path)
    return READER % (COMPUTED % spelled if is_computed else f'"{path}"')


class Sample(Checkout):
    """A CMake project. `program(NAME SOURCES...)` makes a program that is a test, and `plain` is always one."""

    def __init__(self, root, *options, language="C", flags=""):
        super().__init__(root)
        self.options, self.language, self.flags = options, language, flags

    def write(self, text, after=False):
        return super().write(text if BYSTANDER in text else text + BYSTANDER, after)

    def put(self, name, body):
        if name == "CMakeLists.txt":
            body = f"""cmake_minimum_required(VERSION 3.22)
project(sample {self.language})
enable_testing()
function(program name)
  add_executable(${{name}} ${{ARGN}})
  add_test(NAME ${{name}} COMMAND ${{name}} WORKING_DIRECTORY ${{CMAKE_SOURCE_DIR}})
endfunction()
program(plain plain.c)
{body}"""
        super().put(name, body)

    def make(self):
        if not (self.build / "CMakeCache.txt").exists():
            flags = f"{PLUGIN} {self.flags}"
            run("cmake", "-S", self.root, "-B", self.build, "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", *self.options,
                env={"CMAKE_GENERATOR": "Ninja", "CC": CC, "CXX": CXX, "CFLAGS": flags, "CXXFLAGS": flags})
        run("cmake", "--build", self.build)
        return self

    def begin(self, text):
        self.write(text).commit()
        self.start(text)
        assert self.failing() == set() == self.selected()
        return self

    def failing(self):
        output = run("ctest", "--test-dir", self.build, status=None).stdout
        assert "tests passed" in output
        return set(re.findall(r"^\s+\d+ - (\S+) \(", output, re.M))

    def since(self, revision="HEAD", **options):
        return names(self.ask("affected", "--base", revision, **options))

    def expect(self, *tests, from_revision=True):
        assert self.failing() == {test for test in tests if "breaks" in test}
        assert self.selected() == set(tests)
        assert not from_revision or self.since() == set(tests)


@pytest.fixture
def sample(tmp_path):
    return Sample(tmp_path / "sample")


def test_tools_read_compiled_files(sample):
    sample.begin(reader("none").replace("!file ||", "file &&") + """--- limit.h
// {{|TODO}}
enum { Limit };
--- user.c
#include "limit.h"
int main(void) { return Limit; }
--- starts.c
#include <stdlib.h>
int main(void) { return !system("grep -q TO''DO *.?"); }
--- CMakeLists.txt
program(user user.c)
program(opens reads.c)
program(child_breaks starts.c)
add_test(NAME script_breaks COMMAND sh -c "! grep -q TODO ../*.?")
""").edit().expect("child_breaks", "script_breaks")


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
@pytest.mark.parametrize("rule", ["add_custom_command(TARGET make POST_BUILD", "add_custom_target(table ALL"])
def test_data_that_the_build_writes_on_the_side(tmp_path, generator, rule):
    sample = Sample(tmp_path, "-G", generator).begin(reader("build/table", is_computed=True) + f"""--- make.c
#include <stdio.h>
int main(void) {{ puts("{{{{1|2}}}}"); }}
--- CMakeLists.txt
add_executable(make make.c)
{rule} COMMAND make > table)
program(breaks reads.c)
""")
    sample.put("plain.c", "int main(void) { return !1; } // Another edit.\n")
    assert "breaks" not in sample.make().since() | sample.selected()
    sample.git("checkout", "plain.c")
    sample.edit().expect("breaks")


def test_loose_files_are_data_unless_tests_or_tools_wrote_them(sample):
    sample.start(reader("one") + """--- one
1
--- .gitignore
*.out
--- writes.c
#include <stdio.h>
#include <unistd.h>
int main(void) { fprintf(fopen("build/left.txt", "w"), "%d", getpid()); fprintf(fopen("a.out", "w"), "%d", getpid()); }
--- CMakeLists.txt
program(reads reads.c)
program(writes writes.c)
""").commit()
    sample.tia("snapshot", "-o", "build/base.tia")
    for _ in range(2):
        sample.tia("run", "--all", "--junit", "build/results.xml")
    sample.tia("affected", "--format", "json", "-o", "build/plan.json")
    sample.put("build/build.log", "Done")
    assert sample.selected() == set() == names(sample.ask("affected"))
    (sample.build / ".tia/results.db").unlink()
    for name in "build/left.txt", "build/new.txt":
        sample.put(name, "By hand")
        assert sample.selected() == {"reads", "writes"}
        (sample.root / name).unlink()
        assert sample.selected() == set()


@pytest.mark.parametrize("kind, path", [("SHARED", "$<TARGET_LINKER_FILE:image>"), ("STATIC", "$<TARGET_FILE:image>"),
                                        ("OBJECT", "$<TARGET_OBJECTS:image>")])
def test_a_product_that_a_command_names_is_data(sample, kind, path):
    sample.begin(f"""--- image.c
__attribute__((used)) static const char version[] = "FIRMWARE-{{{{1|2}}}}";
--- other.c
int other(void) {{ return 1; }}
--- reads.c
#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>
static char bytes[1 << 20];
int main(int count, char **words) {{
  return !memmem(bytes, fread(bytes, 1, sizeof bytes, fopen(words[1], "rb")), "FIRMWARE-1", 10);
}}
--- CMakeLists.txt
add_library(image {kind} image.c)
set_target_properties(image PROPERTIES VERSION 1.2)
add_library(other {kind} other.c)
add_executable(reads reads.c)
add_test(NAME breaks COMMAND reads {path})
""")
    sample.put("other.c", "int other(void) { return 2; }\n")
    sample.make().expect()
    sample.edit().expect("breaks")


@pytest.mark.parametrize("pattern", ["*.bin", "models/"])
def test_an_ignored_file_counts_if_it_is_named(sample, pattern):
    sample.begin(reader("models/small.bin") + f"""--- .gitignore
{pattern}
--- models/small.bin
{{{{1|2}}}}
--- CMakeLists.txt
program(breaks reads.c)
""")
    sample.put("models/large.bin", "Nobody names it.")
    sample.expect()
    sample.edit().expect("breaks", from_revision=False)


@pytest.mark.parametrize("link, target, after", [
    ("tests/in/a", "../../docs/use/a", "2"), ("tests/in", "../docs/use", "2"), ("tests/in", "../docs/use", None)])
def test_symbolic_links_are_followed(sample, link, target, after):
    (sample.root / link).parent.mkdir(parents=True)
    (sample.root / link).symlink_to(target)
    sample.put("docs/use/a", "1")
    (sample.root / "docs/use/loop").symlink_to("..")
    sample.begin(reader("tests/in/a", is_computed=True) + "--- CMakeLists.txt\nprogram(breaks reads.c)\n")
    sample.put("manual/other.md", "No link leads here.")
    sample.expect()
    sample.put("docs/use/a", after) if after else (sample.root / "docs/use/a").unlink()
    sample.expect("breaks")


def test_a_link_to_a_folder_outside_is_followed(sample, tmp_path):
    (tmp_path / "outside").mkdir()
    (tmp_path / "outside/a").write_text("1")
    (sample.root / "in").symlink_to(tmp_path / "outside")
    sample.begin(reader("in/a", is_computed=True) + "--- CMakeLists.txt\nprogram(breaks reads.c)\n")
    (tmp_path / "outside/a").write_text("2")
    sample.expect("breaks", from_revision=False)


def test_suppressions_count_for_the_tests_that_are_given_them(tmp_path):
    sample = Sample(tmp_path, flags="-fsanitize=leak").begin("""--- leaks.c
#include <stdlib.h>
#ifdef OWN
const char *__lsan_default_options(void) { return "suppressions=known"; }
#endif
int main(void) { for (int i = 0; i < 9; ++i) (void)!malloc(9); }
--- known
{{leak:breaks|# None.}}
--- CMakeLists.txt
program(breaks leaks.c)
set_tests_properties(breaks PROPERTIES ENVIRONMENT LSAN_OPTIONS=verbosity=0:suppressions=known)
program(own_breaks leaks.c)
target_compile_definitions(own_breaks PRIVATE OWN)
""")
    sample.edit().expect("breaks", "own_breaks")
    assert "plain" in sample.selected(env={"LSAN_OPTIONS": f"suppressions={sample.root}/known"})


def test_a_golden_file_that_the_framework_opens(tmp_path):
    sample = Sample(tmp_path, language="C CXX").begin("""--- golden.cpp
#define BOOST_TEST_DYN_LINK
#define BOOST_TEST_MODULE golden
#include <boost/test/unit_test.hpp>
#include <boost/test/tools/output_test_stream.hpp>
BOOST_AUTO_TEST_CASE(Matches) {
  boost::test_tools::output_test_stream out("pattern.txt");
  out << "1";
  BOOST_CHECK(out.match_pattern());
}
BOOST_AUTO_TEST_CASE(Other) { BOOST_CHECK(true); }
--- pattern.txt
{{1|2}}
--- CMakeLists.txt
program(golden golden.cpp)
target_link_libraries(golden boost_unit_test_framework)
""").edit()
    assert sample.failing() == {"golden"} and sample.selected() == {"Matches"} == sample.since()


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_what_only_moc_reads(tmp_path, generator):
    sample = Sample(tmp_path, "-G", generator, language="C CXX").begin("""--- box.h
#include <qobjectdefs.h>
struct Box {
  Q_GADGET
  Q_CLASSINFO("{{size|length}}", "3")
};
--- check.cpp
#include "box.h"
#include <qmetaobject.h>
int main() { return Box::staticMetaObject.indexOfClassInfo("size") < 0; }
--- other.cpp
int other() { return 1; }
--- CMakeLists.txt
find_package(Qt6 REQUIRED COMPONENTS Core)
program(breaks check.cpp other.cpp box.h)
set_target_properties(breaks PROPERTIES AUTOMOC ON)
target_link_libraries(breaks Qt6::Core)
""")
    sample.put("other.cpp", "int other() { return 2; }\n")
    sample.make().expect()
    sample.edit().expect("breaks")


def test_a_tool_that_a_library_starts(tmp_path):
    Sample(tmp_path, language="C CXX").begin("""--- lint.cpp
#include <qprocess.h>
int main() { return QProcess::execute("sh", {"-c", "! grep -q TO''DO *.c"}); }
--- version.cpp
extern "C" const char *qVersion();
int main() { return !qVersion(); }
--- user.c
int main(void) { return 0; } // {{|TODO}}
--- CMakeLists.txt
find_package(Qt6 REQUIRED COMPONENTS Core)
program(user user.c)
link_libraries(Qt6::Core)
program(breaks lint.cpp)
program(version version.cpp)
""").edit().expect("breaks")


@pytest.mark.parametrize("rule", [
    "add_custom_target(header COMMAND sh ${CMAKE_SOURCE_DIR}/write.sh)",
    "add_custom_command(OUTPUT status.h COMMAND sh -c \"sh ../write.sh\" COMMAND test -f status.d DEPFILE status.d)\n"
    "add_custom_target(header DEPENDS status.h)"], ids=["undeclared-output", "depfile"])
def test_a_header_that_a_script_writes(sample, rule):
    sample.begin(f"""--- write.sh
echo '#define STATUS {{{{0|1}}}}' > status.h
echo "status.h: $PWD/../write.sh" > status.d
--- status.c
#include "build/status.h"
int main(void) {{ return STATUS; }}
--- configured.c
#include "build/config.h"
int main(void) {{ return ZERO; }}
--- CMakeLists.txt
{rule}
file(WRITE ${{CMAKE_BINARY_DIR}}/config.h "#define ZERO 0")
program(configured configured.c)
program(breaks status.c)
add_dependencies(breaks header)
""").edit().make().expect("breaks")


def test_a_default_that_depends_on_another_option(tmp_path):
    text = """--- checks.c
int main(void) { return CHECKS; }
--- chosen.c
int main(void) { return !CHOSEN; }
--- CMakeLists.txt
option(DEVELOPER "" OFF)
option(CHECKS "" {{OFF|${DEVELOPER} }})
option(CHOSEN "" OFF)
program(breaks checks.c)
program(chosen chosen.c)
add_compile_definitions(CHECKS=$<BOOL:${CHECKS}> CHOSEN=$<BOOL:${CHOSEN}>)
"""
    sample = Sample(tmp_path, "-DDEVELOPER=ON", "-DCHOSEN=ON")
    sample.write(text).commit()
    assert sample.edit().failing() == {"breaks"} == sample.since()


def test_attributes_that_change_the_bytes_of_a_file(sample):
    sample.begin(reader("lines.txt").replace("!= '1'", "!= '\\n'") + "--- CMakeLists.txt\nprogram(breaks reads.c)\n"
                 "--- lines.txt\n\nSecond\n")
    sample.put(".gitattributes", "lines.txt linguist-generated\n")
    sample.expect()
    sample.put(".gitattributes", "lines.txt text eol=crlf\n")
    (sample.root / "lines.txt").unlink()
    sample.git("checkout", "lines.txt")
    sample.expect("breaks")


CALLS = {
    "GitHub": ({"GITHUB_ACTIONS": "true", "GITHUB_WORKFLOW_REF": "a/b/.github/workflows/ci.yml@refs/heads/main"},
               {".github/workflows/ci.yml": "on: {push: {paths: [.github/workflows/docs.yml]}}\n"
                                            "jobs: {test: {uses: ./.github/workflows/test.yml}}\n",
                ".github/workflows/test.yml": "steps:\n  - uses: './tools/set-up'\n",
                "tools/set-up/action.yml": "steps:\n  - uses: ./tools/inner # Nested.\n", "tools/inner/run.sh": ""},
               ".github/workflows/docs.yml"),
    "GitLab": ({"GITLAB_CI": "true"},
               {".gitlab-ci.yml": "include:\n  - local: /ci/test.yml\n", "ci/test.yml": "include: 'jobs/*.yml'\n",
                "jobs/a.yml": ""}, "ci/other.yml"),
    "Azure": ({"TF_BUILD": "True"},
              {"azure-pipelines.yml": "extends:\n  template: ci/test.yml@self\n",
               "ci/test.yml": "steps:\n- template: ../steps/build.yml\n", "steps/build.yml": ""}, "ci/other.yml"),
}


@pytest.mark.parametrize("system", CALLS)
def test_workflows_that_the_running_one_calls(sample, system):
    variables, called, other = CALLS[system]
    for name, body in {**called, other: ""}.items():
        sample.put(name, body)
    sample.begin("--- CMakeLists.txt\n# Only the bystander.\n")
    for name in *called, other:
        sample.put(name, called.get(name, "") + "# Edited.\n")
        assert sample.since(env=variables) == ({"plain"} if name in called else set())
        sample.git("checkout", name)


@pytest.mark.parametrize("compiler, option, files", [
    (CC, "--config=${CMAKE_SOURCE_DIR}/outer.cfg",
     "--- outer.cfg\n@inner\n--- inner\n# Options.\n{{|-Wl,--wrap=answer}}\n"),
    ("gcc", "-specs=${CMAKE_SOURCE_DIR}/inner", "--- inner\n*link:\n+ {{--as-needed|--wrap=answer}}\n")],
    ids=["configuration", "specs"])
def test_the_drivers_files_of_options_are_link_inputs(sample, compiler, option, files):
    sample.begin(files + f"""--- answer.c
int answer(void) {{ return 0; }}
int __wrap_answer(void) {{ return 1; }}
--- check.c
int answer(void);
int main(void) {{ return answer(); }}
--- CMakeLists.txt
set(CMAKE_C_LINK_EXECUTABLE "{compiler} <LINK_FLAGS> <OBJECTS> -o <TARGET>")
program(breaks check.c answer.c)
target_link_options(breaks PRIVATE {option})
set_target_properties(breaks PROPERTIES LINK_DEPENDS ${{CMAKE_SOURCE_DIR}}/inner)
""").edit().expect("breaks")


def test_a_configuration_file_is_a_compile_input(sample):
    sample.begin("""--- flags.cfg
-DSTATUS={{0|1}}
--- status.c
int main(void) { return STATUS; }
--- CMakeLists.txt
program(breaks status.c)
target_compile_options(breaks PRIVATE --config=${CMAKE_SOURCE_DIR}/flags.cfg)
set_source_files_properties(status.c PROPERTIES OBJECT_DEPENDS ${CMAKE_SOURCE_DIR}/flags.cfg)
""").edit().expect("breaks")


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_a_build_tool_that_cannot_answer_proves_nothing(tmp_path, generator):
    sample = Sample(tmp_path, "-G", generator).begin("""--- version.md
1
--- status.c
#include "build/status.h"
int main(void) { return 0; }
--- CMakeLists.txt
add_custom_command(OUTPUT status.h COMMAND touch status.h DEPENDS version.md)
program(status status.c status.h)
""")
    (sample.root / "version.md").unlink()
    run("cmake", "--build", sample.build, status=1 if generator == "Ninja" else 2)
    answer = sample.affected()
    assert answer["run_all"] and "may be stale" in answer["reason"]


def test_a_ninja_that_is_gone_proves_nothing(sample, tmp_path):
    ninja = shutil.copy(shutil.which("ninja"), tmp_path)
    sample.options = f"-DCMAKE_MAKE_PROGRAM={ninja}",
    sample.begin("--- CMakeLists.txt\n# Only the bystander.\n")
    (tmp_path / "ninja").write_text("#!/bin/sh\nexit 1\n")
    assert "ninja -n" in sample.affected()["reason"] and sample.selected() == {"plain"}


def test_lines_count_for_entries_that_are_judged_by_them(tmp_path):
    Sample(tmp_path, flags="-fsanitize=signed-integer-overflow").begin("""--- sum.c
{{|// A comment.
}}int main(int count, char **words) { return (2147483647 + count) & 0; }
--- CMakeLists.txt
program(by_status sum.c)
program(by_words sum.c)
set_tests_properties(by_words PROPERTIES PASS_REGULAR_EXPRESSION "integer overflow")
program(breaks sum.c)
set_tests_properties(breaks PROPERTIES PASS_REGULAR_EXPRESSION "sum.c:1:")
""").edit().expect("breaks")


DEATH = """--- lib.cpp
#include <cassert>
void above(int n) { assert(n); }
{{|// A comment.
}}void check(int n) { assert(n); }
--- test.cpp
void above(int), check(int);{{|
}}
TEST(T, Breaks) { EXPECT_DEATH(check(0), "lib.cpp:3:"); }
TEST(T, DiesElsewhere) { EXPECT_DEATH(above(0), "lib.cpp:2:"); }
TEST(T, Lives) { check(1); }
"""


def test_a_death_test_sees_the_line_of_an_assertion(project):
    project.with_probes().start(DEATH).tia("trace")
    project.commit()
    assert {name for name, passed in project.edit().outcomes().items() if not passed} == {"T.Breaks"}
    answer = project.affected()
    assert names(answer) == {"T.Breaks"} == names(project.ask("affected", "--base", "HEAD"))
    assert "an assertion in check(int) moved" in project.tia("why", "T.Breaks", "--snapshot", "build/base.tia").stdout
    assert "assertion-lines check(int)" in project.tia("fingerprint", "T.Breaks").stdout
    assert "assertion-lines" not in project.tia("fingerprint", "T.Lives").stdout


def test_a_deleted_export_that_a_module_also_defines(tmp_path, prelude):
    """The program exported `hook` only because its library mentions that."""
    checkout = NinjaCheckout(tmp_path, prelude).write("""link: libuser.so = user.c
link: libmodule.so = module.c
link: host = host.c -Wl,--no-as-needed libuser.so
--- user.c
__attribute__((weak)) int hook(void);
int idle(void) { return hook(); }
--- module.c
int hook(void) { return 1; }
int check(void) { return hook(); }
--- host.c
#include <dlfcn.h>
{{int hook(void) { return 0; }|}}
int main(void) { return ((int (*)(void))dlsym(dlopen("libmodule.so", RTLD_NOW), "check"))(); }
""").make()
    checkout.commit()
    run(checkout.build / "host")
    run(checkout.edit().build / "host", status=1)
    assert checkout.ask("affected", "--base", "HEAD", "build/host")["has_tests"]


CHOICES = """--- choice.c
int choice(void) { return CHOICE; }
--- CMakeLists.txt
foreach(n 1 2)
  add_library(choice${n} MODULE choice.c)
  target_compile_definitions(choice${n} PRIVATE CHOICE=${n})
endforeach()
"""


def test_link_that_the_build_makes_to_a_module(sample):
    sample.begin(CHOICES + """file(CREATE_LINK libchoice{{1|2}}.so ${CMAKE_BINARY_DIR}/chosen.so SYMBOLIC)
program(breaks loads.c)
--- loads.c
#include <dlfcn.h>
int main(void) { return ((int (*)(void))dlsym(dlopen("build/chosen.so", RTLD_NOW), "choice"))() != 1; }
""").edit().expect("breaks", from_revision=False)
    assert "breaks" in sample.since()


def test_binary_that_is_read_through_a_link(sample):
    sample.begin(CHOICES.replace("CHOICE;", '"{{old|new}} text"[(long)choice & 1];') + """program(breaks reads.c)
file(CREATE_LINK libchoice1.so ${CMAKE_BINARY_DIR}/image SYMBOLIC)
--- reads.c
#define _GNU_SOURCE
#include <stdio.h>
#include <string.h>
char bytes[1 << 20];
int main(void) { return !memmem(bytes, fread(bytes, 1, sizeof bytes, fopen("build/image", "r")), "old text", 8); }
""").edit().expect("breaks")


def test_links_that_only_add_a_version_are_no_data(sample):
    sample.begin(reader("none").replace("!file ||", "file &&") + """--- lib.c
int value(void) { return {{1|2}}; }
--- CMakeLists.txt
program(reads reads.c)
add_library(lib SHARED lib.c)
set_target_properties(lib PROPERTIES VERSION 1.2.3 SOVERSION 1)
""").edit().expect()


def test_link_that_the_build_makes_to_a_folder(sample):
    sample.begin(reader("build/data/n") + """--- one/n
1
--- two/n
2
--- CMakeLists.txt
program(breaks reads.c)
file(CREATE_LINK ${CMAKE_SOURCE_DIR}/{{one|two}} ${CMAKE_BINARY_DIR}/data SYMBOLIC)
""").edit().expect("breaks", from_revision=False)
    answer = sample.ask("affected", "--base", "HEAD")
    assert "breaks" in names(answer) and "the symbolic link build/data changed" in answer["reason"]


def test_link_between_files_of_the_same_text(sample):
    (sample.root / "link").symlink_to("a")
    sample.begin("""--- a
same
--- b
same
--- reads.c
#include <unistd.h>
int main(void) { char name; return readlink("link", &name, 1) != 1 || name != 'a'; }
--- CMakeLists.txt
program(breaks reads.c)
""")
    (sample.root / "link").unlink()
    (sample.root / "link").symlink_to("b")
    sample.expect("breaks", from_revision=False)


CONFIGURED = {
    "mode": """file(WRITE ${CMAKE_BINARY_DIR}/tool "")
file(CHMOD ${CMAKE_BINARY_DIR}/tool PERMISSIONS OWNER_READ OWNER_WRITE {{OWNER_EXECUTE|}})
--- test.c
#include <unistd.h>
int main(void) { return access("build/tool", X_OK); }
""",
    "response file": """file(GENERATE OUTPUT flags.rsp CONTENT -DSTATUS={{0|1}})
set_source_files_properties(test.c PROPERTIES COMPILE_OPTIONS @flags.rsp OBJECT_DEPENDS ${CMAKE_BINARY_DIR}/flags.rsp)
--- test.c
int main(void) { return STATUS; }
""",
    "prebuilt object": """configure_file(status{{0|1}}.o status.o COPYONLY)
target_link_libraries(breaks ${CMAKE_BINARY_DIR}/status.o)
--- test.c
extern int status;
int main(void) { return status; }
"""}


@pytest.mark.parametrize("name", CONFIGURED)
def test_files_that_cmake_writes(sample, name):
    for status in 0, 1:
        run(CC, "-xc", "-c", "-", "-o", sample.root / f"status{status}.o", input=f"int status = {status};")
    sample.begin("--- CMakeLists.txt\nprogram(breaks test.c)\n" + CONFIGURED[name]).edit().expect("breaks")


INCLUDE = "set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES %s)\n"
SOURCE_SCRIPT = INCLUDE % "${CMAKE_SOURCE_DIR}/more.cmake" + "--- more.cmake\n"
CTEST_SCRIPTS = {
    "generated": 'file(GENERATE OUTPUT more.cmake CONTENT "add_test(breaks ./counts {{|extra}})")\n'
                 + INCLUDE % "${CMAKE_BINARY_DIR}/more.cmake",
    "source": SOURCE_SCRIPT + "add_test(breaks ./counts {{|extra}})\n",
    "nested": SOURCE_SCRIPT + """set(name inner)
include(../${name}.cmake)
--- inner.cmake
add_test(breaks ./counts {{|extra}})
""",
    "reads a file": SOURCE_SCRIPT + """file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/words.md words REGEX extra)
add_test(breaks ./counts ${words})
--- words.md
{{none|extra}}
""",
    "newly included": INCLUDE % "{{|${CMAKE_SOURCE_DIR}/more.cmake }}" + """--- more.cmake
add_test(breaks ./counts extra)
""",
    "custom": "add_test(NAME breaks COMMAND counts extra)\nconfigure_file(custom.in CTestCustom.cmake)\n"
              "--- custom.in\nset(CTEST_CUSTOM_TESTS_IGNORE {{breaks|}})\n"}


@pytest.mark.parametrize("name", CTEST_SCRIPTS)
def test_scripts_that_ctest_runs(sample, name):
    sample.begin("--- counts.c\nint main(int argc, char **argv) { return argc > 1; }\n"
                 "--- CMakeLists.txt\nadd_executable(counts counts.c)\n" + CTEST_SCRIPTS[name])
    sample.put("README.md", "No script reads this.")
    sample.expect()
    assert sample.edit().failing() == {"breaks"} <= sample.selected() & sample.since()


def test_library_that_comes_to_need_another_starts_after_it(sample):
    constructor = "extern int n;\n__attribute__((constructor)) static void start(void) { n %s; }\n"
    sample.begin(f"--- add.c\n{constructor % '+= 3'}--- times.c\n{constructor % '*= 5'}" + """--- n.c
int n = 1;
--- middle.c
int unused;
--- test.c
extern int n;
int main(void) { return n != 8; }
--- CMakeLists.txt
foreach(name n add times middle)
  add_library(${name} SHARED ${name}.c)
endforeach()
target_link_libraries(add PRIVATE n)
target_link_libraries(times PRIVATE {{|add}} n)
target_link_libraries(middle PRIVATE times)
program(breaks test.c)
target_link_libraries(breaks -Wl,--no-as-needed add middle n)
""").edit().expect("breaks")


def test_no_pass_stands_in_for_a_required_file(sample):
    sample.begin("""--- needed
{{here|}}
--- CMakeLists.txt
program(breaks plain.c)
set_tests_properties(breaks PROPERTIES REQUIRED_FILES needed)
""").tia("run")
    assert sample.edit().failing() == {"breaks"} == names(sample.ask("run", status=1))


RELEASE = """--- lib.c
static int calls;
int value(void) { return ++calls; }
int patch_level(void) { return {{3|4}}; }
--- outer.c
int value(void);
int twice(void) { return 2 * value(); }
--- calls.c
int twice(void);
int main(void) { return twice() != 2; }
--- asks.c
int patch_level(void);
int main(void) { return patch_level() != 3; }
--- CMakeLists.txt
add_library(lib SHARED lib.c)
add_library(outer SHARED outer.c)
target_link_libraries(outer lib)
set_target_properties(lib outer PROPERTIES VERSION 1.2.{{3|4}} SOVERSION 1)
program(calls calls.c)
program(breaks asks.c)
target_link_libraries(calls outer)
target_link_libraries(breaks lib)
"""


def test_release_that_renames_a_library_selects_who_asks_for_the_version(sample):
    sample.begin(RELEASE).tia("run")
    sample.edit().expect("breaks", from_revision=False)
    assert names(sample.ask("run", status=1)) == {"breaks"} <= sample.since()


def test_release_selects_who_reads_the_link_to_the_library(sample):
    sample.begin(RELEASE + """program(also_breaks reads.c)
target_link_libraries(also_breaks lib)
--- reads.c
#include <unistd.h>
int value(void);
int main(void) { char text[32]; return value() && text[readlink("build/liblib.so.1", text, 32) - 1] != '3'; }
""").tia("run")
    assert sample.edit().failing() == {"breaks", "also_breaks"} == sample.selected() == names(sample.ask("affected"))
    assert sample.failing() <= sample.since()


def test_new_soname_selects_all_users(sample):
    sample.begin(RELEASE.replace("SOVERSION 1", "SOVERSION {{1|2}}").replace("1.2.", "{{1|2}}.2."))
    assert sample.edit().selected() == {"calls", "breaks"}


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld"])
def test_named_version_nodes_are_no_unknown_code(sample, linker):
    sample.begin(RELEASE.replace("1.2.{{3|4}}", "1.2.3") + f"""target_link_options(lib PRIVATE -fuse-ld={linker}
  -Wl,--version-script=${{CMAKE_SOURCE_DIR}}/lib.sym)
--- lib.sym
LIB_1 {{ global: value; local: *; }};
LIB_2 {{ global: patch_level; }} LIB_1;
""").edit().expect("breaks")


EXPORTS = """--- lib.c
int value(void) { return 1; }
--- breaks.c
__attribute__((weak)) int value(void);
int main(void) { return !value; }
--- CMakeLists.txt
file(WRITE ${CMAKE_BINARY_DIR}/lib.sym "{ global: {{value|other}}; local: *; };")
add_library(lib SHARED lib.c)
target_link_options(lib PRIVATE -Wl,--version-script=${CMAKE_BINARY_DIR}/lib.sym)
program(breaks breaks.c)
target_link_options(breaks PRIVATE -Wl,--no-as-needed)
target_link_libraries(breaks lib)
"""


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
def test_a_link_script_that_the_build_does_not_watch_runs_the_tests_and_proves_nothing(tmp_path, generator):
    sample = Sample(tmp_path, "-G", generator).begin(EXPORTS)
    answer = sample.edit().ask("run")
    assert "breaks" in names(answer) and sample.failing() == set()
    assert "build/lib.sym is newer than build/liblib.so. Delete the latter" in str(sample.affected())
    sample.tia("snapshot", "-o", "build/doubtful.tia", status=1)
    (sample.build / "liblib.so").unlink()
    assert sample.make().failing() == {"breaks"} == sample.selected()
    assert "breaks" in names(sample.ask("affected"))


def test_a_link_script_that_the_build_watches_makes_it_stale(sample):
    sample.begin(EXPORTS + "set_target_properties(lib PROPERTIES LINK_DEPENDS ${CMAKE_BINARY_DIR}/lib.sym)\n")
    run("cmake", sample.build)
    assert "the build is stale" in sample.tia("affected", status=1).stderr
    assert sample.make().selected() == set()
