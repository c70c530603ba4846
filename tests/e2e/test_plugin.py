"""The plugin records under any options, and harms no build."""

import sqlite3
from contextlib import closing

import pytest

from harness import CC, CXX, PLUGIN, CMakeCheckout, NinjaCheckout, run
from samples import BROKEN, SMALL, SMALL_CMAKE

RICH = """#include <map>
#include <memory>
#include <string>
#include <tia/markers.h>
struct Base { virtual ~Base() = default; virtual int get() = 0; };
template <class T> struct Holder : Base { T value{}; int get() override { return int(value) + __LINE__; } };
std::map<std::string, int> table = {{"a", 1}};
auto closure = [](auto n) { return n + 1; };
int use(const char *key) { TIA_DEPENDS_ON_FILE("a"); return table.at(key) + closure(Holder<char>().get()); }
"""
MODES = ["-O0", "-O1", "-O2 -g", "-O3", "-Os -ffunction-sections -Wl,--gc-sections", "-O1 -fsanitize=address,undefined",
         "-fsanitize=thread", "-O2 -flto -fuse-ld=lld", "-O2 -flto=thin -fuse-ld=lld", "-fuse-ld=gold", "--coverage",
         "-fprofile-instr-generate -fcoverage-mapping", "-g -gsplit-dwarf", "-static"]


def recorded(folder):
    with closing(sqlite3.connect(folder / ".tia/index.db")) as index:
        return [source.rpartition("/")[2] for source, in index.execute("SELECT source FROM units ORDER BY 1")]


@pytest.mark.parametrize("flags", ["-O0", "-O1 -fsanitize=address,undefined", "-O2 -g", "-O3", "-O2 -flto=thin"])
def test_code_is_identical(tmp_path, flags):
    (tmp_path / "a.cpp").write_text(RICH)
    include = PLUGIN.partition("=")[2].replace("lib/libtia.so", "include")
    linked = []
    for plugin in [], [PLUGIN]:
        done = run(CXX, *flags.split(), *plugin, "-I", include, "-fPIC", "-shared", "-fuse-ld=lld",
                   "-Wl,--build-id=none", "-Wall", "a.cpp", "-o", "a.so", cwd=tmp_path)
        assert done.stderr == ""
        assert (".tia" in run("readelf", "-S", "a.so", cwd=tmp_path).stdout) == bool(plugin)
        run("objcopy", "-O", "binary", "a.so", "loaded", cwd=tmp_path)
        linked.append((tmp_path / "loaded").read_bytes())
    assert len(linked[0]) > 1000 and linked[0] == linked[1]


@pytest.mark.parametrize("flags", MODES)
def test_selects_under(tmp_path, prelude, flags):
    def without_link_flags(compiler, flags):
        return prelude(compiler, " ".join(flag for flag in flags.split() if not flag.startswith(("-Wl", "-fuse-ld"))))

    project = NinjaCheckout(tmp_path, without_link_flags, flags).start(SMALL)
    assert project.selected() == set()
    assert project.edit().selected() == BROKEN


@pytest.mark.parametrize("options", [["-GUnix Makefiles"], ["-DCMAKE_UNITY_BUILD=ON"], ["-DBUILD_SHARED_LIBS=ON"]])
def test_selects_with_cmake(tmp_path, prelude, options):
    project = CMakeCheckout(tmp_path, prelude, *options).start(SMALL_CMAKE)
    assert project.selected() == set()
    assert project.edit().selected() == BROKEN


def test_function_in_a_precompiled_header(cmake):
    cmake.start(SMALL_CMAKE.replace("{{2|3}}", "factor()") + """target_precompile_headers(math PRIVATE factor.h)
--- factor.h
inline int factor() { return {{2|3}}; }
""")
    assert cmake.edit().selected() == BROKEN
    assert [(s["name"], s["file"]) for s in cmake.ask("changes", "--snapshot", "build/base.tia")["symbols"]] == [
        ("factor()", "factor.h")]


def test_one_compile_of_several_files(tmp_path):
    (tmp_path / "a.c").write_text("int a;")
    (tmp_path / "b.c").write_text("int main(void) { return 0; }")
    run(CC, PLUGIN, "a.c", "b.c", cwd=tmp_path)
    assert recorded(tmp_path) == ["a.c", "b.c"]


@pytest.mark.parametrize("flags", ["-E", "-fsyntax-only", "-c --target=x86_64-pc-windows-msvc"])
def test_silent_where_there_is_nothing_to_record(tmp_path, flags):
    (tmp_path / "a.c").write_text("int a;")
    assert run(CC, PLUGIN, *flags.split(), "a.c", cwd=tmp_path).stderr == ""
    assert not (tmp_path / ".tia").exists()


def test_errors_are_the_compilers_own(tmp_path):
    (tmp_path / "a.cpp").write_text("template <class T> int f() { return T::x; } int n = f<int>() +;")
    assert run(CXX, PLUGIN, "-c", "a.cpp", cwd=tmp_path, status=1).stderr == run(
        CXX, "-c", "a.cpp", cwd=tmp_path, status=1).stderr


def test_index_is_found_from_the_object_or_the_variable(tmp_path):
    (tmp_path / "out/deep").mkdir(parents=True)
    (tmp_path / "out/build.ninja").touch()
    (tmp_path / "a.c").write_text("int a;")
    run(CC, PLUGIN, "-c", "a.c", "-o", "out/deep/a.o", cwd=tmp_path)
    run(CC, PLUGIN, "-c", "a.c", cwd=tmp_path, env={"TIA_DB": "other/.tia/index.db"})
    assert recorded(tmp_path / "out") == recorded(tmp_path / "other") == ["a.c"]
    assert not (tmp_path / ".tia").exists()


DEEP = {
    "calls": "int f0(void) { return 0; }" + "".join(f"int f{n + 1}(void) {{ return f{n}(); }}\n" for n in range(20000)),
    "pointers": "void *p0;" + "".join(f"void *p{n + 1} = &p{n};\n" for n in range(20000)),
    "types": "struct s0 { int n; };" + "".join(f"struct s{n + 1} {{ struct s{n} in; }}; struct s{n + 1} v{n} = {{0}};\n"
                                               for n in range(600)),
    "expression": "int f(int a) { return a" + " + a" * 2000 + "; }",
    "blocks": "int f(int a) {" + "if (a) a--;" * 20000 + "return a; }",
}


@pytest.mark.parametrize("kind", DEEP)
def test_depth_needs_no_stack(tmp_path, kind):
    (tmp_path / "a.c").write_text(DEEP[kind])
    assert run(CC, PLUGIN, "-w", "-c", "a.c", cwd=tmp_path).stderr == ""
    assert recorded(tmp_path) == ["a.c"]
