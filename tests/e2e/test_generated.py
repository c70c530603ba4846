"""Code that protoc, rcc or a script generates, and the data that it registers at start-up."""

import os

import pytest

from harness import CMakeCheckout, names, run
from test_static_inputs import Sample


def change(project, name, old, new):
    project.put(name, (project.root / name).read_text().replace(old, new))
    return project.make()


def both(project):
    """What the snapshot selects, which --base must match."""
    selected = project.selected()
    assert names(project.ask("affected", "--base", "HEAD")) == selected
    return selected


def fails(project, test):
    return run(project.build / "unit_test", f"--gtest_filter={test}", status=None).returncode != 0


def test_protobuf(cmake):
    cmake.write("""--- item.proto
syntax = "proto2";
import "google/protobuf/timestamp.proto";
// The first wording.
message Item { optional int32 count = 1; optional google.protobuf.Timestamp made = 2; extensions 9; }
extend Item { optional int32 extra = 9; }
--- test.cpp
#include <google/protobuf/descriptor.h>
TEST(T, LooksUp) {
  EXPECT_TRUE(google::protobuf::DescriptorPool::generated_pool()->FindFieldByName("Item.count"));
}
TEST(T, Adds) { EXPECT_EQ(std::vector<int>(2).size() + std::string("a").size(), 3); }
int main(int count, char **words) {
  GOOGLE_PROTOBUF_VERIFY_VERSION;
  testing::InitGoogleTest(&count, words);
  return RUN_ALL_TESTS();
}
--- CMakeLists.txt
find_package(Protobuf REQUIRED)
protobuf_generate_cpp(sources headers item.proto)
gtest(unit_test test.cpp ${sources})
target_link_libraries(unit_test PRIVATE protobuf::libprotobuf)
""").commit()
    cmake.start(cmake.text)
    # The library could open the file.
    assert both(change(cmake, "item.proto", "first", "second")) == {"T.LooksUp"}
    assert both(change(cmake, "item.proto", "count", "total")) == {"T.LooksUp"} and fails(cmake, "T.LooksUp")
    assert "through protobuf" in cmake.tia("why", "--base", "HEAD", "T.LooksUp").stdout


QT = """--- .tia.yaml
ignore: [greeting.txt]
--- greeting.txt
hello
--- resources.qrc
<RCC><qresource><file>greeting.txt</file></qresource></RCC>
--- read.cpp
#include <QFile>
char first() { QFile file(":/greeting.txt"); char c = 0; file.open(QFile::ReadOnly); file.getChar(&c); return c; }
--- test.cpp
char first();
TEST(T, Reads) { EXPECT_EQ(first(), 'h'); }
TEST(T, Adds) { EXPECT_EQ(1 + 1, 2); }
--- CMakeLists.txt
find_package(Qt6 REQUIRED COMPONENTS Core)
set(CMAKE_AUTORCC ON)
add_library(reader read.cpp)
set_target_properties(reader PROPERTIES RULE_LAUNCH_COMPILE "sh ../bare.sh")
target_link_libraries(reader Qt6::Core)
gtest(unit_test test.cpp resources.qrc)
target_link_libraries(unit_test PRIVATE reader)
--- bare.sh
# The test gets at Qt only through code without a record.
exec $(echo "$@" | sed 's/-fplugin=[^ ]*//')
"""


def test_qt_resources(tmp_path, prelude, monkeypatch):
    monkeypatch.delenv("SOURCE_DATE_EPOCH", raising=False)
    project = CMakeCheckout(tmp_path, prelude).write(QT)
    os.utime(tmp_path / "greeting.txt", (1e9, 1e9))
    project.commit()
    project.start(QT)
    os.utime(tmp_path / "greeting.txt")
    assert project.make().selected() == {"T.Reads"}
    assert both(change(project, "greeting.txt", "hello", "bye")) == {"T.Reads"} and fails(project, "T.Reads")

    # Once start-up reads a resource, it concerns every test.
    change(project, "test.cpp", "char first();", 'char first();\nint early = setenv("FIRST", "", first());').commit()
    project.tia("snapshot", "-o", "build/base.tia")
    os.utime(tmp_path / "greeting.txt")
    assert project.make().selected() == {"T.Reads", "T.Adds"}


TABLE = """--- values.txt
# {{One|Two}}
same 0
other {{0|1}}
--- make.sh
sed -n 's/^\\([a-z]*\\) \\(.*\\)/int \\1(void) { return \\2; }/p' "$1"
--- same.c
int same(void);
int main(void) { return same(); }
--- breaks.c
int other(void);
int main(void) { return other(); }
--- CMakeLists.txt
add_library(table table.c)
link_libraries(table)
program(same same.c)
program(breaks breaks.c)
set(here ${CMAKE_SOURCE_DIR})
"""
DIRECT = "add_custom_command(OUTPUT table.c COMMAND sh ${here}/make.sh ${here}/values.txt > table.c DEPENDS values.txt)"
CHAINED = """add_custom_command(OUTPUT sorted.txt COMMAND sort ../values.txt -o sorted.txt DEPENDS values.txt)
add_custom_command(OUTPUT table.c COMMAND sh ../make.sh sorted.txt > ${CMAKE_BINARY_DIR}/table.c DEPENDS sorted.txt)"""


def state_of(folder):
    return {file: file.stat().st_mtime_ns for file in folder.rglob("*")
            if file.is_file() and not {".tia", ".git", "Testing"} & set(file.parts)}


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
@pytest.mark.parametrize("rules", [DIRECT, CHAINED], ids=["direct", "chained"])
def test_a_generator_runs_on_the_inputs_of_the_base(tmp_path, generator, rules):
    sample = Sample(tmp_path, "-G", generator).begin(f"{TABLE}{rules}\n")
    assert both(change(sample, "values.txt", "One", "Two")) == set()
    before = state_of(sample.edit().root)
    sample.expect("breaks")
    assert state_of(sample.root) == before


@pytest.mark.parametrize("command", [
    "sh ../make.sh ../values.txt > table.c COMMAND date +//%N >> table.c",
    "sh ../../outside.sh > table.c",
    "sh ${here}/../outside.sh > table.c",
    "sh ../make.sh ../values.txt > LINK/build/table.c"], ids=["unstable", "missing", "real-input", "link"])
def test_a_generator_that_cannot_be_repeated(tmp_path, command):
    root = tmp_path / "sample"
    (tmp_path / "link").symlink_to(root)
    (tmp_path / "outside.sh").write_text(f"sh {root}/make.sh {root}/values.txt\n")
    command = command.replace("LINK", str(tmp_path / "link")).replace("${here}/..", str(tmp_path))
    sample = Sample(root).begin(f"{TABLE}add_custom_command(OUTPUT table.c COMMAND {command} DEPENDS values.txt)\n")
    before = state_of(sample.edit().root)
    answer = sample.ask("affected", "--base", "HEAD")
    assert names(answer) == {"same", "breaks"} and "cannot repeat" in str(answer)
    assert state_of(root) == before


def test_another_command_is_not_run_for_the_base(tmp_path):
    Sample(tmp_path).begin(TABLE.replace("{{0|1}}", "0") + """
add_custom_command(OUTPUT table.c COMMAND sh ../make.sh ../values.txt | sed /other/s/0/{{0|1}}/ > table.c
                   DEPENDS values.txt)
""").edit()
    assert "breaks" in Sample(tmp_path).since()
