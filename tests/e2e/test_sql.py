"""The views of the index follow the build, and writing them harms no compile."""

import fcntl
import os
import re
import resource
import shutil
import sqlite3
import subprocess
import time
from collections import Counter
from contextlib import closing

import pytest

from harness import CC, CXX, PLUGIN, REPOSITORY, Checkout, run
from records import read_record
from test_caches import PROGRAMS, PROJECT, CachedCheckout, CCache


def rows(build, query, *values):
    with closing(sqlite3.connect(f"file:{build}/.tia/index.db?mode=ro", uri=True)) as index:
        return index.execute(query, values).fetchall()


def names_in(build):
    return sorted(name for name, in rows(build, "SELECT name FROM symbols"))


def assert_views_match(build, objects):
    """The compiler ran in `build`, and made just these objects."""
    units, symbols, edges = [], [], []
    for name in objects:
        record, path = read_record(build / name), str(build / name)
        files = [str((build / file).resolve()) for file in record.files]
        units.append((files[0], path))
        symbols += [(path, mangled, kind, file if file is None else files[file], *rest)
                    for mangled, kind, file, *rest in record.symbols]
        edges += [(path, *edge) for edge in record.edges]
    assert symbols and edges
    assert Counter(rows(build, "SELECT source, object FROM units")) == Counter(units)
    assert Counter(rows(build, "SELECT object, mangled, kind, file, line, hash, linkage "
                               "FROM symbols LEFT JOIN units ON id = unit")) == Counter(symbols)
    assert Counter(rows(build, "SELECT object, edges.source, target "
                               "FROM edges LEFT JOIN units ON id = unit")) == Counter(edges)


SHOP = """--- price.h
namespace shop {
double rate();
inline double tax(double net) { return net * rate(); }
double total(double net);
}
--- price.cpp
#include "price.h"
double shop::rate() { return 0.2; }
double shop::total(double net) { return net + tax(net); }
double unrelated() { return 1; }
--- main.cpp
#include "price.h"
#include <functional>
int main() { return std::invoke(shop::total, 10) != 12; }
"""


def test_the_examples_of_the_manual(tmp_path):
    project = Checkout(tmp_path).write(SHOP)
    project.put("build/build.ninja", "")
    run(CXX, PLUGIN, "-c", "../price.cpp", "../main.cpp", cwd=project.build)
    assert_views_match(project.build, ["price.o", "main.o"])
    examples = re.findall(r"^```sh\n(.*?)^```\n\n```\n(.*?)^```", (REPOSITORY / "docs/sql.md").read_text(), re.S | re.M)
    assert len(examples) == 2
    for command, answer in examples:
        assert run("sh", "-c", command, cwd=tmp_path).stdout.replace(str(tmp_path), "/src/shop") == answer


def test_64_compiles_at_once_on_a_fresh_index(tmp_path):
    # Each compiler waits for the end of its input, so that all reach the index together.
    for n in range(64):
        (tmp_path / f"{n}.c").write_text(f"int f{n + 1}(void);\nstatic int v = {n};\n"
                                         f'int f{n}(void) {{ return v + f{n + 1}(); }}\n#include "/dev/stdin"\n')
    compiles = [subprocess.Popen([CC, PLUGIN, "-c", f"{n}.c"], cwd=tmp_path, stdin=subprocess.PIPE,
                                 stdout=subprocess.PIPE, stderr=subprocess.STDOUT) for n in range(64)]
    time.sleep(1)
    for process in compiles:
        process.stdin.close()
    assert [(process.stdout.read(), process.wait()) for process in compiles] == [(b"", 0)] * 64
    assert_views_match(tmp_path, [f"{n}.o" for n in range(64)])


@pytest.mark.parametrize("command", [["status", *PROGRAMS], ["dead-code"]], ids=lambda words: words[0])
def test_a_command_fills_in_what_came_from_ccache(tmp_path, command):
    cache, objects = CCache(tmp_path), ["math.o", "first.o", "second.o"]
    CachedCheckout(tmp_path / "cold", cache).write(PROJECT).make().edit()
    shutil.rmtree(tmp_path / "cold")
    warm = CachedCheckout(tmp_path / "another/folder", cache).write(PROJECT).make()
    assert cache.hits() == 3
    warm.tia(*command)
    assert_views_match(warm.build, objects)
    assert names_in(warm.build) == ["here()", "main", "main", "quadruple(int)", "twice(int)"]

    warm.edit().tia(*command)
    assert cache.hits() == 4
    assert_views_match(warm.build, objects)

    # With no gap, no row is written again.
    before = rows(warm.build, "SELECT * FROM stored_units")
    warm.tia(*command)
    assert rows(warm.build, "SELECT * FROM stored_units") == before


def test_rows_follow_edits_and_removed_targets(project):
    text = """link: one = one.c shared.c
{{link: two = two.c shared.c|}}
--- one.c
int shared(void);
int main(void) { return shared(); }
--- two.c
int gone(void) { return 0; }
int main(void) { return gone(); }
--- shared.c
int {{before|after}}(void) { return 0; }
int shared(void) { return 0; }
"""
    project.write(text).make().edit()
    assert names_in(project.build) == ["after", "gone", "main", "main", "shared"]
    # Ninja leaves the object and the program of the removed target, which still holds `before`.
    project.tia("status", "build/one")
    assert (project.build / "two").exists()
    assert_views_match(project.build, ["one.c.o", "shared.c.o"])


def test_rows_follow_a_build_without_rules(tmp_path):
    project = Checkout(tmp_path).write("--- a.c\nint a;\n--- b.c\nint b;\n--- c.c\nint c;\n--- m.c\nint main() {}\n")
    run(CC, PLUGIN, "-c", "a.c", "b.c", "c.c", cwd=tmp_path)
    for name in "first", "second":
        project.put("m.c", f"int {name};\nint main() {{}}\n")
        run(CC, PLUGIN, "m.c", "c.o", cwd=tmp_path)
    assert names_in(tmp_path) == ["a", "b", "c", "main", "second"]
    for name in "a.c", "b.o", "c.o":
        (tmp_path / name).unlink()
    for object_of_c in "c.o", "a.out":
        project.tia("status", "-p", ".", "a.out")
        assert names_in(tmp_path) == ["c", "main", "second"]
        assert sorted(rows(tmp_path, "SELECT source, object FROM units")) == [
            (f"{tmp_path}/c.c", f"{tmp_path}/{object_of_c}"), (f"{tmp_path}/m.c", f"{tmp_path}/a.out")]
        shutil.rmtree(tmp_path / ".tia")


def test_a_checkout_behind_a_link_has_each_unit_once(tmp_path):
    project = Checkout(tmp_path / "real").write("--- m.c\nint f(void) { return 0; }\nint main() { return f(); }\n")
    (tmp_path / "link").symlink_to(project.root)
    for _ in range(2):
        run("sh", "-c", f"cd link/build && {CC} {PLUGIN} -c $PWD/../m.c && {CC} m.o -o m", cwd=tmp_path)
        assert_views_match(project.build, ["m.o"])
        project.tia("status", "build/m")


def test_gcc_builds_have_rows_too(project):
    project.with_gcc().write("link: app = app.c\n--- app.c\nint {{f|g}}(void) { return 0; }\n"
                             "int main(void) { return {{f|g}}(); }\n").make()
    assert rows(project.build, "SELECT source, target FROM edges") == [("main", "f")]
    project.edit().tia("status", "build/app")
    assert rows(project.build, "SELECT source, target FROM edges") == [("main", "g")]
    assert rows(project.build, "SELECT object, file, line FROM symbols JOIN units ON id = unit WHERE name = 'g'") == [
        (str(project.build / "app.c.o"), str(project.root / "app.c"), 1)]


def test_a_name_that_would_take_terabytes_stays_mangled(tmp_path):
    (tmp_path / "a.cpp").write_text("template <class, class> struct P; using T0 = int;\n" + "".join(
        f"using T{n + 1} = P<T{n}, T{n}>;\n" for n in range(40)) + "void huge(T40 *) {}\nvoid small(T1 *) {}\n")
    run(CXX, PLUGIN, "-c", "a.cpp", cwd=tmp_path,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30)))
    huge, small = names_in(tmp_path)
    assert huge.startswith("_Z4hugeP1P") and small == "small(P<int, int>*)"


def compile_without_a_pause(folder, name, **options):
    """Any sleep ends this compiler."""
    (folder / "restless.c").write_text("void abort(void);\n" + "".join(
        f"void {call}(void) {{ abort(); }}\n" for call in ("sleep", "usleep", "nanosleep", "clock_nanosleep")))
    run(CC, "-w", "-shared", "restless.c", "-o", "restless.so", cwd=folder)
    (folder / f"{name}.c").write_text(f"int {name};")
    done = run(CC, PLUGIN, "-c", f"{name}.c", cwd=folder, env={"LD_PRELOAD": str(folder / "restless.so")}, **options)
    assert done.stderr == ""


@pytest.mark.parametrize("statement, released, kept", [
    ("BEGIN IMMEDIATE", False, ["before"]), ("BEGIN IMMEDIATE", True, None),
    ("PRAGMA locking_mode=EXCLUSIVE; BEGIN EXCLUSIVE", False, ["before"]),
    ("BEGIN; SELECT * FROM symbols", False, ["before", "during"])])
def test_a_compile_waits_for_no_other_user_of_the_index(tmp_path, statement, released, kept):
    compile_without_a_pause(tmp_path, "before")
    if released:
        shutil.copy(REPOSITORY / "tests/data/0.1/index.db", tmp_path / ".tia")
    with closing(sqlite3.connect(tmp_path / ".tia/index.db", isolation_level=None)) as index:
        index.executescript(statement)
        compile_without_a_pause(tmp_path, "during")
    if released:
        assert rows(tmp_path, "PRAGMA user_version") == [(1,)]
    else:
        assert names_in(tmp_path) == kept


def test_a_compile_goes_on_beside_one_that_is_suspended_in_its_turn(tmp_path):
    compile_without_a_pause(tmp_path, "before")
    with open(tmp_path / ".tia/index.db-turn") as turn:
        fcntl.flock(turn, fcntl.LOCK_EX)
        os.utime(turn.name, (0, 0))
        (tmp_path / "during.c").write_text("int during;")
        assert run(CC, PLUGIN, "-c", "during.c", cwd=tmp_path).stderr == ""
    assert names_in(tmp_path) == ["before"]


def test_a_limit_on_the_size_of_files_ends_no_compile(tmp_path):
    for n in range(8):
        (tmp_path / f"{n}.c").write_text("".join(f"int f{n}_{i}(int x) {{ return x * {i}; }}\n" for i in range(150)))
        assert run(CC, PLUGIN, "-c", f"{n}.c", cwd=tmp_path,
                   preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (65536, 65536))).stderr == ""
    assert rows(tmp_path, "PRAGMA integrity_check") == [("ok",)]
    units = len(rows(tmp_path, "SELECT * FROM units"))
    assert 0 < units < 8 and len(names_in(tmp_path)) == 150 * units


def test_the_last_room_on_a_disk_is_left_to_the_build(tmp_path):
    (tmp_path / "full.c").write_text("""#include <sys/statvfs.h>
int fstatvfs(int file, struct statvfs *disk) {
  *disk = (struct statvfs){.f_frsize = 4096, .f_blocks = 1 << 20, .f_bavail = 100};
  return 0;
}
""")
    run(CC, "-shared", "full.c", "-o", "full.so", cwd=tmp_path)
    run(CC, PLUGIN, "-c", "full.c", cwd=tmp_path, env={"LD_PRELOAD": str(tmp_path / "full.so")})
    assert (tmp_path / "full.o").exists() and not (tmp_path / ".tia/index.db").exists()


@pytest.mark.parametrize("text, options, status", [('void f(void) { __asm__("no such thing"); }', [], 1),
                                                   ("int a;", ["-o", "/dev/null"], 0), ("int a;", ["-S"], 0)])
def test_a_compile_that_makes_no_object_leaves_no_rows(tmp_path, text, options, status):
    (tmp_path / "a.c").write_text(text)
    run(CC, PLUGIN, "-c", "a.c", *options, cwd=tmp_path, status=status)
    assert not (tmp_path / ".tia").exists()
