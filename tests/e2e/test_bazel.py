"""Bazel with `tia exec` as its --run_under. It runs without a network."""

import re

import pytest

from harness import CC, PLUGIN, TIA, Checkout, run

RULES = "cc_toolchain cc_toolchain_suite cc_library cc_binary cc_test cc_import cc_proto_library".split()
STAND_INS = "--- cc/cc/defs.bzl\n" + "".join(f"def {rule}(**a): native.{rule}(**a)\n" for rule in RULES) + """
--- cc/cc/BUILD
# empty
--- cc/WORKSPACE
# empty
--- coverage/WORKSPACE
# empty
--- coverage/BUILD
package(default_visibility = ["//visibility:public"])
sh_binary(name = "lcov_merger", srcs = ["BUILD"])
sh_binary(name = "coverage_report_generator", srcs = ["BUILD"])
"""
SAMPLE = """
--- WORKSPACE
# empty
--- .gitignore
/bazel-*
--- BUILD
cc_library(name = "m", srcs = ["m.cc"], visibility = ["//visibility:public"])
--- m.cc
int a() { return 1; }
int b() { return 2; }
--- tests/BUILD
cc_test(name = "unit", srcs = ["unit.cc"], deps = ["//:m"], data = ["value.txt"],
        linkopts = ["-lgtest_main", "-lgtest"])
--- tests/value.txt
1
--- tests/unit.cc
#include <gtest/gtest.h>
#include <fstream>
int a(), b();
TEST(T, A) { EXPECT_GT(a(), 0); }
TEST(T, B) { EXPECT_GT(b(), 0); }
TEST(T, Reads) { int n = 0; std::ifstream("tests/value.txt") >> n; EXPECT_GT(n, 0); }
TEST(T, Writes) { EXPECT_TRUE(std::ofstream(testing::TempDir() + "/note") << 1); }
"""


@pytest.fixture
def bazel(tmp_path):
    stand_ins = Checkout(tmp_path / "rules").write(STAND_INS).root
    project = Checkout(tmp_path / "project").write(SAMPLE)
    project.commit()
    results = tmp_path / "results"
    results.mkdir()
    repositories = {"bazel_skylib": "/usr/share/bazel/tools/skylib", "rules_java": "/usr/share/bazel/rules/java",
                    "rules_proto": "/usr/share/bazel/rules/proto", "rules_cc": stand_ins / "cc",
                    "remote_coverage_tools": stand_ins / "coverage"}
    project.put(".bazelrc", "".join([
        f"startup --output_user_root={tmp_path}/output --max_idle_secs=300\n",
        f"build --experimental_repository_disable_download --repo_env=CC={CC} --copt={PLUGIN}\n",
        *(f"build --override_repository={name}={path}\n" for name, path in repositories.items()),
        f"test:tia --run_under='{TIA} exec'\n",
        f"test:tia --test_env=TIA_CACHE_DIR={results} --sandbox_writable_path={results}\n"]))
    yield project
    run("bazel", "shutdown", cwd=project.root)


def test_bazel_runs_only_the_cases_without_a_pass(bazel):
    def ran(*words, passes=True):
        said = run("bazel", "test", "//tests:unit", "--test_output=all", *words, cwd=bazel.root,
                   status=0 if passes else 3)
        return set(re.findall(r"\[ RUN      \] T\.(\w+)", said.stdout + said.stderr))

    everything = {"A", "B", "Reads", "Writes"}
    assert ran("--config=tia") == everything
    bazel.put("m.cc", "int a() { return 3; }\nint b() { return 2; }\n")
    assert ran("--config=tia") == {"A"}
    assert 'name="A"' in (bazel.root / "bazel-testlogs/tests/unit/test.xml").read_text()
    bazel.put("m.cc", "int a() { return 3; }\nint b() { return 2; }\nint unused() { return 0; }\n")
    assert ran("--config=tia") == set()
    assert ran("--config=tia", "--test_filter=T.B") == {"B"}
    assert ran("--config=tia", "--runs_per_test=2") == everything

    bazel.put("tests/value.txt", "0\n")
    assert {"Reads"} <= ran("--config=tia", passes=False) <= {"Reads", "Writes"}
    assert ran(passes=False) == everything
    bazel.put("tests/value.txt", "1\n")
    bazel.put("m.cc", "int a() { return 3; }\nint b() { return 0; }\n")
    assert "B" in ran("--config=tia", "--strategy=TestRunner=local", passes=False)
