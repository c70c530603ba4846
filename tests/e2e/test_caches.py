"""Builds through real compiler caches. Their servers are started here, on loopback."""

import json
import shutil
import sqlite3
import struct
from contextlib import closing

import pytest

from harness import CXX, PLUGIN, PREFIX, Checkout, names, run
from servers import free_port, server

# Paths are relative, as a cache that is shared between folders needs them to be.
PROJECT = """
--- math.h
inline int twice(int n) { return n * {{2|3}}; }
--- math.cpp
#include "math.h"
int quadruple(int n) { return twice(twice(n)); }
const char *here() { return __FILE__; }
--- first.cpp
int quadruple(int);
int main() { return quadruple(1) != 4; }
--- second.cpp
const char *here();
int main() { return !here(); }
"""
PROGRAMS = "build/first", "build/second"


class CachedCheckout(Checkout):
    def __init__(self, root, cache, plugin=PLUGIN):
        super().__init__(root)
        self.cache, self.plugin = cache, plugin

    def make(self):
        self.put("build/build.ninja", "".join([
            f"rule compile\n  command = {self.cache.program} {CXX} {self.plugin} -MD -MF $out.d -c $in -o $out\n"
            f"  depfile = $out.d\n  deps = gcc\nrule link\n  command = {CXX} $in -o $out\n",
            *(f"build {name}.o: compile ../{name}.cpp\n" for name in ("math", "first", "second")),
            *(f"build {name}: link {name}.o math.o\n" for name in ("first", "second"))]))
        run("ninja", "-j1", cwd=self.build, env=self.cache.env)
        return self

    def save(self):
        self.write(PROJECT).make().tia("snapshot", "-o", "build/base.tia", *PROGRAMS)
        return self

    def answer(self):
        return self.affected(*PROGRAMS)


class CCache:
    program = "ccache"

    def __init__(self, folder, **settings):
        self.env = {"CCACHE_DIR": str(folder / "cache"), "CCACHE_CONFIGPATH": str(folder / "none"), **settings}

    def hits(self):
        counts = dict(line.split("\t") for line in run("ccache", "--print-stats", env=self.env).stdout.splitlines())
        return int(counts["direct_cache_hit"]) + int(counts["preprocessed_cache_hit"])


class SCCache:
    program = "sccache"

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.env = {"SCCACHE_DIR": str(folder / "cache"), "SCCACHE_SERVER_PORT": str(self.port),
                    "SCCACHE_CONF": str(folder / "none")}

    def running(self):
        return server(["sccache"], self.port, {"PATH": "/usr/bin:/bin", "HOME": str(self.folder), **self.env,
                                               "SCCACHE_START_SERVER": "1", "SCCACHE_NO_DAEMON": "1"})

    def hits(self):
        stats = json.loads(run("sccache", "--show-stats", "--stats-format=json", env=self.env).stdout)["stats"]
        return sum(stats["cache_hits"]["counts"].values())


@pytest.fixture(params=["ccache", "ccache with Redis", "sccache"])
def cache(request, tmp_path):
    if request.param == "ccache":
        yield CCache(tmp_path)
    elif request.param == "sccache":
        made = SCCache(tmp_path)
        with made.running():
            yield made
    else:
        port = free_port()
        with server(["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", "", "--dir", tmp_path],
                    port):
            yield CCache(tmp_path, CCACHE_REMOTE_STORAGE=f"redis://127.0.0.1:{port}", CCACHE_REMOTE_ONLY="1")


def test_build_served_from_the_cache_selects_as_a_cold_one(cache, tmp_path):
    cold = CachedCheckout(tmp_path / "cold", cache).save()
    expected, snapshot = cold.edit().answer(), (cold.build / "base.tia").read_bytes()
    assert [test["binary"] for test in expected["tests"]] == ["build/first"] and cache.hits() == 0
    shutil.rmtree(cold.root)

    warm = CachedCheckout(tmp_path / "another/folder", cache).write(PROJECT).make()
    assert cache.hits() == 3 and not (warm.build / ".tia").exists()
    assert (warm.save().build / "base.tia").read_bytes() == snapshot
    assert warm.edit().answer() == expected and cache.hits() == 4


def test_plugin_lowers_no_hit_rate(cache, tmp_path):
    def hits(plugin, folder):
        start, history = cache.hits(), []
        commented = PROJECT.replace("\n--- math.cpp", " // why\n--- math.cpp")
        for name, text in ("a", PROJECT), ("b", PROJECT), ("c", commented):
            project = CachedCheckout(folder / name, cache, plugin).write(text)
            for step in project.make, project.edit:
                step()
                history.append(cache.hits() - start)
        return history
    plain = hits("", tmp_path / "plain")
    assert hits(PLUGIN, tmp_path / "recorded") == plain and plain[-1] >= 8


def test_ccache_notices_another_plugin(tmp_path):
    """The loader holds a fingerprint of the plugins, since ccache hashes only the file that the flag names."""
    plugin = (PREFIX / "lib/libtia-clang19.so")
    digest = run("sha256sum", plugin).stdout.split()[0].encode()
    loader = (PREFIX / "lib/libtia.so").read_bytes()
    assert digest in loader
    shutil.copy(plugin, tmp_path)
    cache = CCache(tmp_path)
    for name, content in ("old", loader.replace(digest, b"0" * len(digest))), ("new", loader):
        (tmp_path / "libtia.so").write_bytes(content)
        CachedCheckout(tmp_path / name, cache, f"-fplugin={tmp_path}/libtia.so").write(PROJECT).make()
    assert cache.hits() == 0


@pytest.mark.parametrize("version", [1, 9])
def test_records_of_another_release_from_a_cache_are_noticed(tmp_path, version):
    """sccache does not hash the plugin. Here the object of math.cpp also holds a record of another release."""
    record = b"TIAR" + struct.pack("<IQII", version, 0, 0, 0)
    cache = SCCache(tmp_path)
    with cache.running():
        project = CachedCheckout(tmp_path / "project", cache)
        section = '.pushsection .tia,"R",%progbits\n.byte ' + ",".join(map(str, record)) + "\n.popsection"
        text = PROJECT.replace("--- first.cpp", f"asm({json.dumps(section)});\n--- first.cpp")
        project.write(text).make()
        project.put("lib.cpp", "")
        shutil.rmtree(project.build)
        project.make()
        assert cache.hits() == 3
    status = project.tia("status", *PROGRAMS, status=None).stdout
    assert f"it has record format {version}" in status and "SCCACHE_RECACHE=1" in status


def test_index_forgets_what_the_build_no_longer_has(project):
    def rows():
        with closing(sqlite3.connect(project.build / ".tia/index.db")) as index:
            return [index.execute(f"SELECT count(*) FROM {table}").fetchone()[0] for table in ("units", "memos")]
    sizes = []
    for turn in range(3):
        project.write(f"link: v{turn}_test = test.cpp v{turn}.cpp\n--- test.cpp\nTEST(T, A) {{}}\n"
                      f"--- v{turn}.cpp\nint f() {{ return {turn}; }}\n").make()
        run("ninja", "-t", "cleandead", cwd=project.build)
        assert names(project.ask("affected")) == {"T.A"}
        sizes.append(rows())
    assert sizes[0][0] == 2 and sizes[1][0] == sizes[2][0] == 2 and sizes[2][1] <= sizes[1][1]
