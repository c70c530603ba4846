"""Reasons and remedies fit the project that they are given to."""

import pytest

from harness import CC, PLUGIN, Checkout, NinjaCheckout, run
from test_static_inputs import Sample


def said(done):
    return done.stdout + done.stderr


def test_only_a_cmake_project_is_told_about_cmake(tmp_path):
    project = Checkout(tmp_path / "plain").write(
        "--- main.c\nint other(void);\nint main(void) { return other(); }\n--- other.c\nint other(void) { return 0; }")
    run(CC, "-c", "../other.c", cwd=project.build)
    run(CC, PLUGIN, "../main.c", "other.o", "-o", "check", cwd=project.build)
    status = said(project.tia("status", "-p", "build", "build/check"))
    index = said(project.tia("index", "-p", "build", status=1))
    assert "--dependency-file=check.link.d" in status and "bear" in index
    assert "cmake" not in (status + index).replace(str(tmp_path), "").lower()

    sample = Sample(tmp_path / "other", "-G", "Unix Makefiles", "-DCMAKE_EXPORT_COMPILE_COMMANDS=OFF")
    sample.write("--- CMakeLists.txt\n# Nothing more.\n").make()
    assert "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON" in said(sample.tia("index", status=1))


@pytest.mark.parametrize("edit, words", [("{{|-lm}}", "now links"), ("{{-lm|}}", "no longer links")])
def test_a_library_that_comes_or_goes_is_named(tmp_path, edit, words):
    sample = Sample(tmp_path).begin(f"""--- CMakeLists.txt
target_link_libraries(plain -Wl,--no-as-needed {edit})
""").edit()
    text = said(sample.tia("why", "--snapshot", "build/base.tia", "plain"))
    assert words in text and "libm.so" in text and "GLIBC" not in text and "_fini" not in text


def test_an_archive_is_read_and_a_program_is_started(tmp_path):
    text = """--- part.c
int part(void) { return {{0|1}}; }
--- tool.c
int part(void);
int main(void) { return part(); }
--- starts.c
#include <stdlib.h>
int main(void) { return system("true"); }
--- CMakeLists.txt
add_library(a STATIC part.c)
program(starts starts.c)
"""
    alone = str(Sample(tmp_path / "alone").begin(text).edit().affected())
    assert "liba.a changed, and a test that runs a tool such as a linker may have it read" in alone
    text += "add_executable(tool tool.c)\ntarget_link_libraries(tool a)\n"
    linked = str(Sample(tmp_path / "linked").begin(text).edit().affected())
    assert "build/tool changed, and any test that starts programs may use it" in linked


def test_status_names_what_would_save_most(tmp_path):
    def advice():
        return next(fact["text"] for fact in sample.ask("status")["facts"] if fact["label"] == "advice")

    sample = Sample(tmp_path).write("""--- CMakeLists.txt
add_test(NAME slow COMMAND sleep 0.5)
program(bare plain.c)
{{set_target_properties(bare PROPERTIES RULE_LAUNCH_COMPILE "sh ../bare.sh")|}}
--- bare.sh
exec $(echo "$@" | sed 's/-fplugin=[^ ]*//')
""").make()
    assert "1 test (33% of all)" in advice() and "build/bare has no records" in advice()
    sample.tia("run")
    assert "of the test time" in advice() and "depends:" in advice()
    sample.edit().put(".tia.yaml", "depends:\n  - tests: [slow]\n    files: []\n")
    assert "--hubs" in advice()


def test_an_edit_with_an_old_date_needs_more_than_a_build(tmp_path, prelude):
    checkout = NinjaCheckout(tmp_path, prelude).start("--- test.cpp\nTEST(T, A) { (void){{1|2}}; }\n")
    checkout.write(checkout.text, after=True)
    assert "touch" not in checkout.tia("affected", status=1).stderr
    run("touch", "-d", "2020-01-01", tmp_path / "test.cpp")
    assert "will not notice until you touch it" in checkout.make().tia("affected", status=1).stderr
