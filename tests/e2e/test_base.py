"""--base: a baseline from git or jj. test_catalogue.py also asks each of its fixtures this way."""

import os
import re
import shutil

import pytest
from harness import CMakeCheckout, NinjaCheckout, names, run
from samples import ALL, BROKEN, SMALL


def since(project, revision="HEAD", **options):
    return project.ask("affected", "--base", revision, **options)


def said(answer):
    return "\n".join([answer["reason"], *answer["notes"]])


def state(root):
    files = (file for file in root.rglob("*") if file.is_file() and "build" not in file.relative_to(root).parts)
    return {file: (file.stat().st_mtime_ns, file.read_bytes()) for file in files}


def test_merge_base_and_default_bases(project):
    first = project.write(SMALL).make().commit()
    project.git("checkout", "-qb", "other")
    project.put("later.csv", "1")
    project.commit()
    project.git("update-ref", "refs/remotes/origin/other", "HEAD")
    project.git("checkout", "-q", "main")
    project.edit()
    before = state(project.root)
    assert names(since(project)) == BROKEN
    assert state(project.root) == before

    project.commit()
    assert names(since(project)) == set()
    assert names(since(project, "other")) == BROKEN and "later.csv" not in said(since(project, "other"))
    for variable in ({"GITHUB_BASE_REF": "other"}, {"SYSTEM_PULLREQUEST_TARGETBRANCH": "refs/heads/other"},
                     {"CI_MERGE_REQUEST_DIFF_BASE_SHA": first}):
        assert names(project.ask("affected", env=variable)) == BROKEN
        project.tia("snapshot", "-o", "build/base.tia", env=variable)
        assert project.selected(env=variable) == set()

    project.put(".tia.yaml", "base: other\n")
    assert ".tia.yaml changed" in project.ask("affected")["reason"]
    assert names(project.ask("affected", "--base", project.commit())) == set()


def test_bases_that_cannot_serve(project, tmp_path, prelude):
    project.write(SMALL).make().commit()
    project.git("branch", "old")
    project.edit().commit()
    project.git("checkout", "-q", "--orphan", "stranger")
    project.git("commit", "-qm", "Other work")
    project.git("checkout", "-q", "main")
    for revision, cause in [("0" * 40, "all zeros"), ("stranger", "no history in common"), ("1" * 40, "fetch")]:
        answer = since(project, revision)
        assert answer["run_all"] and names(answer) == ALL and cause in answer["reason"]
    assert project.ask("affected", env={"GITHUB_BASE_REF": "unfetched"})["run_all"]
    assert "no revision mian" in project.tia("affected", "--base", "mian", status=1).stderr
    assert names(project.ask("run", "--all", "--base", "mian", status=1)) == ALL
    assert "not a revision" in project.tia("affected", "--base=--output=x", status=1).stderr
    assert "excludes" in project.tia("affected", "--base", "HEAD", "--snapshot", "a", status=1).stderr

    run("git", "clone", "-q", "--depth=1", "--no-single-branch", f"file://{project.root}", tmp_path / "shallow")
    shallow = NinjaCheckout(tmp_path / "shallow", prelude)
    shallow.files = project.files
    answer = since(shallow.make(), "origin/old")
    assert answer["run_all"] and "fetch-depth: 0" in answer["reason"]

    run("git", "clone", "-q", "--single-branch", f"file://{project.root}", tmp_path / "single")
    single = NinjaCheckout(tmp_path / "single", prelude)
    single.files = project.files
    pull_request = {"GITHUB_BASE_REF": "old"}
    remedies = re.findall(r"`(git .*?)`", single.make().ask("affected", env=pull_request)["reason"])
    for remedy in reversed(remedies):
        run("sh", "-c", remedy, cwd=single.root)
    assert names(single.ask("affected", env=pull_request)) == BROKEN

    shutil.rmtree(project.root / ".git")
    assert "needs git or jj" in project.tia("affected", "--base", "HEAD", status=1).stderr


def test_hidden_edits_worktrees_and_a_root_below_the_top(tmp_path, prelude):
    top = NinjaCheckout(tmp_path / "top", prelude)
    NinjaCheckout(top.root / "cpp", prelude).write(SMALL)
    top.commit()
    top.git("worktree", "add", "-q", tmp_path / "tree")
    project = NinjaCheckout(tmp_path / "tree/cpp", prelude).write(SMALL)
    project.git("update-index", "--assume-unchanged", "math.cpp")
    project.git("config", "diff.relative", "true")
    assert names(project.edit().ask("affected", "--base", "HEAD", "--root", ".")) == BROKEN


def test_submodule(project, tmp_path, prelude):
    inner = NinjaCheckout(tmp_path / "inner", prelude)
    inner.write("--- factor.h\nconst int factor = 2;\n").commit()
    project.write(SMALL.replace("{{2|3}}", "factor")
                  .replace("--- math.cpp\n", '--- math.cpp\n#include "in/factor.h"\n'))
    project.commit()
    project.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", inner.root, "in")
    project.make().commit()
    project.put("in/factor.h", "const int factor = 3;\n")
    assert names(since(project.make())) == BROKEN
    project.git("-C", "in", "commit", "-qam", "Triple")
    project.commit()
    assert names(since(project, "HEAD~")) == BROKEN


@pytest.mark.parametrize("how", ["--colocate", "--no-colocate"])
def test_jj(project, conda, how):
    env = {"PATH": f"{conda}/bin:{os.environ['PATH']}", "JJ_USER": "test", "JJ_EMAIL": "test@example.com",
           "XDG_CONFIG_HOME": str(project.build)}
    project.write(SMALL + "--- .gitignore\n/build/\n").make()
    for words in ["git", "init", how], ["commit", "-m", "Work"], ["bookmark", "create", "start", "-r", "@-"]:
        run("jj", *words, cwd=project.root, env=env)
    assert names(since(project, "@-", env=env)) == set()
    assert names(since(project.edit(), "@-", env=env)) == BROKEN
    run("jj", "commit", "-m", "More", cwd=project.root, env=env)
    assert names(since(project, "start", env=env)) == BROKEN
    assert names(since(project, "@-", env=env)) == set()
    project.tia("affected", "--base", "strat", env=env, status=1)


TESTS = """--- test.cpp
int value(); int other();
TEST(T, Uses) { value(); }
TEST(T, Other) { other(); }
--- other.cpp
int other() { return 1; }
"""
PLAIN = "--- lib.cpp\nint value() { return 1; }\n"
PROGRAM = "gtest(unit_test test.cpp other.cpp lib.cpp)\nadd_test(NAME unit COMMAND unit_test)\n"
USES, BOTH = {"T.Uses"}, {"T.Uses", "T.Other"}
CHANGES = {
    "comment": (f"{PLAIN}--- CMakeLists.txt\n{{{{|# A comment.}}}}\n{PROGRAM}", set(), ""),
    "definition": ("--- lib.cpp\nint value() { return VALUE; }\n--- CMakeLists.txt\n"
                   "set_source_files_properties(lib.cpp PROPERTIES COMPILE_DEFINITIONS VALUE={{1|2}})\n" + PROGRAM,
                   USES, ""),
    "configured header": ('--- lib.cpp\n#include "build/n.h"\nint value() { return N; }\n--- n.h.in\n#define N @n@\n'
                          "--- CMakeLists.txt\nset(n {{1|2}})\nconfigure_file(n.h.in n.h)\n" + PROGRAM, USES, ""),
    "rename": ("--- {{lib|moved}}.cpp\nint value() { return {{1|2}}; }\n--- CMakeLists.txt\n"
               + PROGRAM.replace("lib", "{{lib|moved}}"), USES, ""),
    "deleted initialiser": (PLAIN + "--- gone.cpp\n{{#include <cstdlib>\nint early = rand();|}}\n"
                            "--- CMakeLists.txt\n" + PROGRAM.replace("lib.cpp", "lib.cpp {{gone.cpp|}}"), BOTH,
                            "initialiser"),
    "untracked test": (PLAIN + "--- new_test.cpp\n{{|TEST(T, New) {} }}\n--- CMakeLists.txt\n"
                       + PROGRAM.replace("lib.cpp", "lib.cpp {{|new_test.cpp}}"), {"T.New"}, ""),
    "new discovery": (PLAIN + f"--- CMakeLists.txt\n{PROGRAM}"
                      "{{|gtest_discover_tests(unit_test DISCOVERY_MODE PRE_TEST TEST_FILTER T.None)}}\n", set(), ""),
    "link option": (f"{PLAIN}--- CMakeLists.txt\nadd_link_options({{{{|-Wl,-z,now}}}})\n{PROGRAM}", BOTH, "link"),
    "environment": (f"{PLAIN}--- CMakeLists.txt\n{PROGRAM}"
                    "set_tests_properties(unit PROPERTIES ENVIRONMENT A={{1|2}})\n", BOTH, "environment"),
    "preset": (f'{PLAIN}--- CMakePresets.json\n{{"version": {{{{2|3}}}} }}\n--- CMakeLists.txt\n{PROGRAM}', BOTH,
               "CMakePresets.json changed"),
    "generator": ('--- make.cpp\n#include <cstdio>\nint main() { std::puts("int value() { return {{1|2}}; }"); }\n'
                  "--- CMakeLists.txt\nadd_executable(make make.cpp)\n"
                  "add_custom_command(OUTPUT lib.cpp COMMAND make > lib.cpp DEPENDS make)\n" + PROGRAM, BOTH,
                  "make.cpp changed, and build/lib.cpp is generated from it"),
}


@pytest.mark.parametrize("change, generator", [*((name, "Ninja") for name in CHANGES), ("rename", "Unix Makefiles"),
                                               ("generator", "Unix Makefiles")])
def test_change_to_the_build(tmp_path, prelude, change, generator):
    text, expected, reason = CHANGES[change]
    project = CMakeCheckout(tmp_path, prelude, "-G", generator)
    project.write(TESTS + text).make().commit()
    answer = since(project.edit())
    assert names(answer) == expected and reason in said(answer)
