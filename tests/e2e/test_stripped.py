"""Binaries that llvm-strip or a linker script has robbed of their records."""

import pytest

from harness import CC, PLUGIN, Checkout, run
from test_static_inputs import Sample

STRIP = """function(stripped name)
  add_custom_command(TARGET ${name} POST_BUILD COMMAND llvm-strip-19 $<TARGET_FILE:${name}>)
endfunction()
"""
PARTS = """--- used.c
int deep(void);
int used(void) { return deep(); }
int beside(void) { return {{1|2}}; }
--- deep.c
int deep(void) { return 0; }
--- spare.c
#include <stdlib.h>
__attribute__((constructor)) static void start(void) { exit({{1|2}}); }
--- uses.c
int used(void);
int main(void) { return used(); }
"""


def has_records(file):
    return ".tia" in run("readelf", "-S", file).stdout


@pytest.mark.parametrize("kind, flags", [("STATIC", ""), ("STATIC", "-O2 -flto=thin -fuse-ld=lld"), ("SHARED", "")])
def test_records_come_from_the_inputs_of_the_link(tmp_path, kind, flags):
    sample = Sample(tmp_path, flags=flags).begin(f"""{PARTS}--- value.c
int value(void) {{ return {{{{0|1}}}}; }}
--- breaks.c
int value(void);
int main(void) {{ return value(); }}
--- CMakeLists.txt
{STRIP}
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_library(low STATIC deep.c spare.c)
add_library(parts {kind} used.c value.c)
target_link_libraries(parts low)
foreach(name uses breaks)
  program(${{name}} ${{name}}.c)
  target_link_libraries(${{name}} parts)
  stripped(${{name}})
endforeach()
{"stripped(parts)" if kind == "SHARED" else ""}
""")
    assert not has_records(sample.build / "uses")
    sample.edit().expect("breaks")
    assert "strip" not in sample.tia("status").stdout


@pytest.mark.parametrize("option", ["-Wl,-u,anchor", "-Wl,--whole-archive"])
def test_a_member_that_an_option_takes(tmp_path, option):
    Sample(tmp_path).begin(f"""--- early.c
#include <stdlib.h>
int anchor;
__attribute__((constructor)) static void start(void) {{ exit({{{{0|1}}}}); }}
--- CMakeLists.txt
{STRIP}
add_library(early STATIC early.c)
program(breaks plain.c)
target_link_libraries(breaks {option} early -Wl,--no-whole-archive)
stripped(breaks)
""").edit().expect("breaks")


def test_an_object_that_is_newer_than_the_binary_is_not_believed(tmp_path):
    project = Checkout(tmp_path).write("--- main.c\nint main(void) { return 0; }\n")

    def compile():
        run(CC, PLUGIN, "-c", "../main.c", cwd=project.build)

    compile()
    run(CC, "main.o", "-o", "check", "-Wl,--dependency-file=check.link.d", cwd=project.build)
    run("llvm-strip-19", project.build / "check")
    project.tia("snapshot", "-p", "build", "-o", "build/base.tia", "build/check")
    assert project.selected("-p", "build", "build/check") == set()
    project.put("main.c", "int main(void) { return 1; }\n")
    compile()
    assert "stale" in project.tia("affected", "-p", "build", "build/check", status=1).stderr


MODULE = """--- module.c
int used(void) { return 1; }
int never_called(void) { return 2; }
__attribute__((visibility("default"))) int start(void) { return used(); }
"""


def test_dead_code_in_a_stripped_module(tmp_path):
    sample = Sample(tmp_path, flags="-fvisibility=hidden")
    sample.write(f"{MODULE}--- CMakeLists.txt\n{STRIP}add_library(m MODULE module.c)\nstripped(m)\n").make()
    assert [item["name"] for item in sample.ask("dead-code")["findings"]] == ["never_called()"]


@pytest.mark.parametrize("link, cause, status", [
    ([], "is stripped and has no records", 0),
    (["-Wl,--dependency-file=libm.so.link.d"], "was stripped of its records", 1)])
def test_each_command_names_records_that_are_lost(tmp_path, link, cause, status):
    project = Checkout(tmp_path).write(
        MODULE + "--- spare.c\nint spare;\n--- main.c\nint start(void);\nint main(void) { return !start(); }\n")
    where = "-p", "build"

    def make(*options):
        run(CC, PLUGIN, "-fPIC", "-c", "../module.c", "../spare.c", "../main.c", cwd=project.build)
        run("ar", "rc", "libspare.a", "spare.o", cwd=project.build)
        run(CC, "-shared", "module.o", "libspare.a", "-o", "libm.so", *link, cwd=project.build)
        run("llvm-strip-19", *options, "libm.so", cwd=project.build)
        run(CC, "main.o", project.build / "libm.so", "-o", "check", cwd=project.build)

    make()
    for command in "status", "affected", "run", "dead-code":
        done = project.tia(command, *where, "build/check", status=status if command == "dead-code" else 0)
        assert f"build/libm.so {cause}" in done.stdout + done.stderr, command
    make("--keep-section=.tia")
    assert "strip" not in project.tia("status", *where, "build/check").stdout


@pytest.mark.parametrize("linker", ["bfd", "lld"])
def test_the_documented_rule_for_a_strict_linker_script(tmp_path, linker):
    project = Checkout(tmp_path).write("--- main.c\nvoid _start(void) {}\n")
    run(CC, PLUGIN, "-fno-asynchronous-unwind-tables", "-c", "main.c", cwd=tmp_path)

    def link(rule, status):
        project.put("strict.ld", f"""SECTIONS {{
  .text : {{ *(.text*) }}
  .symtab 0 : {{ *(.symtab) }} .strtab 0 : {{ *(.strtab) }} .shstrtab 0 : {{ *(.shstrtab) }}
  {rule}
  /DISCARD/ : {{ *(.comment .note* .llvm_addrsig .data* .bss* .got* .igot* .iplt .plt* .rela*) }}
}}""")
        return run(CC, f"-fuse-ld={linker}", "-nostdlib", "-static", "main.o", "-Tstrict.ld",
                   "-Wl,--orphan-handling=error,--build-id=none,--no-eh-frame-hdr", cwd=tmp_path, status=status)

    assert ".tia" in link("", 1).stderr
    link(".tia 0 : { KEEP(*(.tia)) }", 0)
    assert has_records(tmp_path / "a.out")
