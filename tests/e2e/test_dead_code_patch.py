"""`tia dead-code --format patch`.

Here and in catalogue/dead-code-patch.txt, each line of a file starts as in a diff: with `-` if the patch must delete
it, with `+` if it must add it, and else with a space. Lines that start with `left:` are all that it may say it leaves.
"""

import os
import re

import pytest
import yaml

from harness import CC, CXX, PLUGIN, PREFIX, REPOSITORY, Checkout, NinjaCheckout, run, split_files
from test_catalogue import fixtures

WARNINGS = "-Wall -Wextra -Werror"


def side(text, marks):
    """The fixture before the patch for the marks `- `, and after it for `+ `."""
    head, files = split_files(text)
    return head + "".join(f"--- {name}\n" + "".join(line[1:] + "\n" for line in body.rstrip("\n").split("\n")
                                                    if line[:1] in marks) for name, body in files.items())


def apply(project, *words, cwd=None):
    """Gives what the patch says it leaves."""
    done = project.tia("dead-code", "--format", "patch", "-o", "build/dead.patch", *words)
    patch = (project.build / "dead.patch").read_text(errors="replace")
    if not patch:
        assert "The patch is empty" in done.stderr
        return re.findall(r"^tia: (.* stays: .*)$", done.stderr, re.M)
    assert run("git", "apply", project.build / "dead.patch", cwd=cwd or project.root).stderr == ""
    return re.findall(r"^    (.*)$", re.split(r"^--- ", patch, flags=re.M)[0], re.M)


def check(project, text, *words):
    assert sorted(apply(project, *words)) == sorted(re.findall(r"^left: (.*)$", text, re.M))
    _, expected = split_files(side(text, "+ "))
    assert {name: (project.root / name).read_text() for name in project.files
            if (project.root / name).exists()} == expected
    project.files = expected


@pytest.mark.parametrize("text", fixtures("dead-code-patch"))
def test_findings_are_cut_exactly_and_leave_no_warning(tmp_path, prelude, text):
    project = NinjaCheckout(tmp_path, prelude, f"-O0 {WARNINGS}").write(side(text, "- ")).make()
    project.commit()
    check(project, text)
    for program in project.make().links():
        run(project.build / program)
    # Nothing more goes on the next night.
    assert project.tia("dead-code", "--format", "patch").stdout == ""
    for name in filter(lambda name: name.endswith((".c", ".cpp")), project.files):
        for compiler in ([CC], ["gcc"]) if name.endswith(".c") else ([CXX, "-std=c++20"], ["g++", "-std=c++20"]):
            run(*compiler, *WARNINGS.split(), *project.setting("flags").split(), "-DNDEBUG", "-S", "-o-", name,
                cwd=project.root)


class PlainCMake(Checkout):
    def make(self):
        if not (self.build / "CMakeCache.txt").exists():
            run("cmake", "-B", "build", "-GNinja", f"-DCMAKE_C_COMPILER={CC}", f"-DCMAKE_C_FLAGS={PLUGIN} {WARNINGS}",
                "-DCMAKE_C_COMPILER_WORKS=ON", cwd=self.root)
        run("cmake", "--build", self.build)
        return self


def dead_file(name, stays=False):
    word = re.sub(r"\W", "_", name)
    return f"--- {name}\n{' ' if stays else '-'}#include <stddef.h>\n-int {word}(void) {{ return 0; }}\n"


LISTS = """left: bazel.c: the file is emptied, but stays: BUILD:1 names it.
left: computed.c: the file is emptied, but stays: no list in a CMake script names it.
left: flagged.c: the file is emptied, but stays: CMakeLists.txt:16 names it.
left: glob/plain.c: the file is emptied, but stays: no list in a CMake script names it.
left: only.c: the file is emptied, but stays: the list at CMakeLists.txt:13 would have no source left.
left: unity.c: the file is emptied, but stays: what it includes defines more.
--- CMakeLists.txt
 cmake_minimum_required(VERSION 3.22)
 project(sample C)
 # Once there was only old.c.
 add_executable(app
   main.c
-  old.c  # With its comment.
-  "${CMAKE_CURRENT_SOURCE_DIR}/old.h"
-  "with space.c"
-  last.c)
+  )
-set(more one.c flagged.c two.c bazel.c unity.c)
+set(more flagged.c bazel.c unity.c)
-target_sources(app PRIVATE ${PROJECT_SOURCE_DIR}/added.c)
+target_sources(app PRIVATE)
 add_subdirectory(sub)
 add_library(alone OBJECT only.c)
 set(name computed)
 #[[ two.c ]]
 set_source_files_properties(flagged.c PROPERTIES COMPILE_OPTIONS -O1)
 file(GLOB plain glob/*.c)
 file(GLOB_RECURSE watched CONFIGURE_DEPENDS watched/*.c)
 target_sources(app PRIVATE ${more} ${name}.c ${plain} ${watched})
 target_link_libraries(app sub)
--- sub/CMakeLists.txt
-add_library(sub old.c one.c)
+add_library(sub old.c)
--- sub/old.c
 int in_sub(void) { return 0; }
--- BUILD
 cc_library(name = "old", srcs = ["bazel.c"])
--- README.md
 See old.c.
--- old.h
-#pragma once
-#include <stddef.h>
-struct other;
-int old(struct other *);
--- old.c
-// Copyright the project's authors.
-#include "old.h"
-int in_sub(void);
-int old(struct other *o) { return !o + in_sub(); }
--- part.inc
 int part(void) { return 0; }
--- unity.c
 #include "part.inc"
-int unity(void) { return 0; }
--- watched/live.c
 int watched(void) { return 0; }
--- main.c
 int in_sub(void), part(void), watched(void);
 int main(void) { return in_sub() + part() + watched(); }
""" + "".join(map(dead_file, ["with space.c", "last.c", "one.c", "two.c", "added.c", "sub/one.c", "watched/gone.c"])) \
    + "".join(dead_file(name, stays=True) for name in ["bazel.c", "computed.c", "flagged.c", "glob/plain.c", "only.c"])


def test_whole_files_go_with_their_entries(tmp_path):
    project = PlainCMake(tmp_path).write(side(LISTS, "- ")).make()
    project.commit()
    check(project, LISTS)
    run(project.make().build / "app")


SAVED = """--- CMakeLists.txt
 cmake_minimum_required(VERSION 3.22)
 project(sample C)
 add_executable(app main.c
-\t"ölig é.c"
 \t"sub dir/a b.c")
--- ölig é.c
-/* caf\udce9 */
-int old(void) { return 0; }
--- sub dir/a b.c
-int first(void) { return 0; }
-
 /* na\udcefve */
 int live(void) {
 \treturn 0;\x20
 }
-
-int last(void) {
-\treturn 0; /* \udcff */
-}
--- main.c
 int live(void);
-int spare(void) { return 0; }
 int main(void) { return live(); }
"""


@pytest.mark.parametrize("place", ["top", "autocrlf", "subfolder", "ignored", "no repository"])
def test_files_as_people_save_them(tmp_path, place):
    """With a BOM, CRLF, Latin-1, tabs, no last newline, odd names and the executable bit, all at once."""
    def saved(marks):
        end = "\n" if place == "subfolder" else "\r\n"
        return {name: ("\ufeff" + body.replace("\n", end)).encode(errors="surrogateescape")
                for name, body in split_files(side(SAVED, marks))[1].items()}

    project = PlainCMake(tmp_path if place in ("top", "autocrlf") else tmp_path / "my engine")
    (project.root / "sub dir").mkdir()
    for name, body in saved("- ").items():
        (project.root / name).write_bytes(body.rstrip(b"\r\n"))
        (project.root / name).chmod(0o755)
    if place != "no repository":
        run("git", "init", "-q", cwd=tmp_path)
        run("git", "config", "core.autocrlf", str(place == "autocrlf"), cwd=tmp_path)
    if place not in ("ignored", "no repository"):
        run("git", "add", *saved("- "), cwd=project.root)
    assert apply(project.make()) == []
    assert {path.relative_to(project.root).as_posix(): (path.read_bytes(), path.stat().st_mode & 0o100)
            for name in saved("- ") if (path := project.root / name).exists()} == {
        name: (body if name == "sub dir/a b.c" else body.rstrip(b"\r\n"), 0o100) for name, body in saved("+ ").items()}
    run(project.make().build / "app")
    if place == "subfolder":
        run("git", "apply", "--check", "--cached", project.build / "dead.patch", cwd=tmp_path)


@pytest.mark.parametrize("has_git", [True, False])
def test_a_file_that_loses_every_line_still_exists(project, has_git):
    project.write("link: app = main.c old.cpp\n--- main.c\nint main(void) {}\n--- old.cpp\nvoid old() {}\n").make()
    if has_git:
        project.commit()
    assert apply(project) == ["old.cpp: the file is emptied, but stays: no list in a CMake script names it."]
    assert (project.root / "old.cpp").read_bytes() == b""


def test_known_and_test_only_findings_stay(project):
    text = """link: libcore.a = core.c
link: app = main.c libcore.a
link: check = tests/check.c libcore.a
left: core.c:1: function 'for_known()' stays: 'known()' stays and needs it.
left: core.c:4: function 'user()' stays: without it, the compiler may warn that 'known_static()' is unused.
--- known.txt
 tia-known-findings 1
 dead core.c: known()
 dead core.c: known_static()
--- core.c
 static int for_known(void) { return 0; }
 int known(void) { return for_known(); }
 static int known_static(void) { return 0; }
 int user(void) { return known_static(); }
-int spare(void) { return known(); }
 int probe(void) { return 0; }
--- tests/check.c
 int probe(void);
 int main(void) { return probe(); }
--- main.c
 int excluded(void) { return 0; }
 int main(void) { return 0; }
"""
    check(project.write(side(text, "- ")).make(), text, "--known", "known.txt", "--exclude", "main.c")


def test_files_that_must_not_be_edited(project):
    text = """link: app = main.c
left: cr.h:2: function 'after_cr()' stays: cr.h has a line that ends with a lone CR.
left: link.h:1: function 'linked()' stays: link.h is read through a symbolic link.
left: main.c:6: function 'declared()' stays: git does not track new.h.
left: made.h:2: function 'made()' stays: made.h is generated.
--- made.h
 /* Generated by a script. DO NOT EDIT. */
 int made(void) { return 0; }
--- real.in
 int linked(void) { return 0; }
--- main.c
 #include "made.h"
 #include "new.h"
 #include "link.h"
 #include "cr.h"
-int spare(void) { return 0; }
 int declared(void) { return 0; }
 int main(void) { return 0; }
"""
    project.write(side(text, "- "))
    (project.root / "link.h").symlink_to("real.in")
    (project.root / "cr.h").write_bytes(b"/* old */\rint after_cr(void) { return 0; }\n")
    project.commit()
    project.put("new.h", "int declared(void);\n")
    check(project.make(), text)


def test_a_file_that_a_rule_writes_stays(tmp_path):
    project = PlainCMake(tmp_path).write("""
--- CMakeLists.txt
cmake_minimum_required(VERSION 3.22)
project(sample C)
add_custom_command(OUTPUT ${PROJECT_SOURCE_DIR}/main.c COMMAND cp main.in main.c
                   WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
add_executable(app ${PROJECT_SOURCE_DIR}/main.c)
--- main.in
int spare(void) { return 0; }
int main(void) { return 0; }
""")
    project.make().commit()
    assert apply(project) == ["main.c:1: function 'spare()' stays: main.c is generated."]


def test_an_edit_that_a_compiler_cache_hides(project):
    project.compilers = f"CCACHE_DIR={project.build}/cache ccache {CC}", CXX
    project.write("link: app = main.c\n--- main.c\nint spare(void) { return 0; } // {{old|new}}\nint main(void) {}\n")
    assert apply(project.make().edit()) == [
        "main.c:1: function 'spare()' stays: main.c was edited since it was compiled."]


def test_an_empty_patch_says_so(project):
    done = project.write("link: app = main.c\n--- main.c\nint main(void) {}\n").make().tia(
        "dead-code", "--format", "patch")
    assert done.stdout == ""
    assert done.stderr == "tia: The patch is empty: there is no dead code, or all of it is known.\n"
    assert "whole build" in project.tia("dead-code", "--format", "patch", "build/app", status=1).stderr


@pytest.mark.parametrize("service", ["GitHub", "GitLab"])
def test_the_nightly_recipe_offers_only_a_tested_patch(tmp_path, service):
    """Runs the manual's steps against a local remote, with a `gh` that remembers the pull request."""
    manual = (REPOSITORY / "docs/dead-code.md").read_text()
    github, gitlab = map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", manual.partition("## Nightly")[2], re.S))
    steps = ([step["run"] for step in github["jobs"]["dead-code"]["steps"] if "run" in step] if service == "GitHub"
             else ["\n".join(gitlab["dead-code"]["script"])])
    project = Checkout(tmp_path / "project").write(f"""
--- CMakeLists.txt
cmake_minimum_required(VERSION 3.22)
project(sample C)
add_compile_options({PLUGIN})
add_executable(app main.c old.c)
enable_testing()
add_test(NAME smoke COMMAND test ! -e ../../broken)
--- dead-code.txt
tia-known-findings 1
--- old.c
int old(void) {{ return 0; }}
--- main.c
int main(void) {{ return 0; }}
""")
    start, remote, opened = project.commit(), tmp_path / "remote", tmp_path / "opened"
    run("git", "init", "-q", "--bare", remote)
    run("git", "config", "receive.advertisePushOptions", "true", cwd=remote)
    project.git("remote", "add", "origin", remote)
    (tmp_path / "gh").write_text(f'#!/bin/sh\nif [ $2 = create ]; then echo 1 >> {opened}; else cat {opened}; fi\n')
    (tmp_path / "gh").chmod(0o755)
    environment = {"PATH": f"{tmp_path}:{PREFIX}/bin:{os.environ['PATH']}", "HOME": str(tmp_path),
                   "GITHUB_STEP_SUMMARY": "summary.md", "PUSH_URL": str(remote)}

    def night(commit):
        project.git("checkout", "-qf", commit)
        passed = all(run("sh", "-ec", step, cwd=project.root, status=None, env=environment).returncode == 0
                     for step in steps)
        return passed, run("git", "log", "--all", "--format=%s", cwd=remote).stdout

    (tmp_path / "broken").touch()
    assert night(start) == (False, "")
    (tmp_path / "broken").unlink()
    # The second night finds the request open, and the third has nothing to delete.
    for commit in start, start, "HEAD":
        assert night(commit) == (True, "Delete 1 dead definition\nWork\n")
    assert run("git", "ls-tree", "--name-only", "dead-code", cwd=remote).stdout.split() == [
        "CMakeLists.txt", "dead-code.txt", "main.c"]
    assert "@@" not in run("git", "log", "dead-code", cwd=remote).stdout
    assert service == "GitLab" or opened.read_text() == "1\n"
