"""--base in builds that tell no compile commands, where the plugin has seen them."""

import json

import pytest

from harness import CC, PLUGIN, Checkout, names, run
from test_caches import CCache
from test_static_inputs import Sample

# With -DWRONG, the edit changes value(). Without it, the edit changes nothing.
SOURCES = """--- .gitignore
*.o
*.a
.tia
/breaks
/other
/made.h
--- lib/value.c
int value(void) {
{{#ifdef WRONG
  return 0;
#else
  return 1;
#endif|  return 1;}}
}
int other(void) { return 0; }
--- breaks.c
int value(void);
int main(void) { return value(); }
--- other.c
int other(void);
int main(void) { return other(); }
"""
OBJECTS = """--- Makefile
all: breaks other
breaks other: %: %.o lib/value.o
\t$(CC) $^ -o $@
"""
MAKEFILES = {
    "objects": OBJECTS,
    "one command": """--- Makefile
all: lib/value.o breaks other
breaks other: %: %.c lib/value.c
\t$(CC) $(CFLAGS) $^ -o $@
""",
    "recursive": """--- Makefile
all: lib/libvalue.a breaks other
breaks other: %: %.o lib/libvalue.a
\t$(CC) $^ -o $@
lib/libvalue.a: lib/value.c
\t$(MAKE) -C lib
--- lib/Makefile
libvalue.a: value.o
\tar rc $@ $^
"""}


class MakeCheckout(Checkout):
    flags, launcher, env = "-DWRONG", "", {}

    def make(self, *words):
        run("make", f"CC={self.launcher} {CC}", f"CFLAGS={PLUGIN} {self.flags}", *words, cwd=self.root, env=self.env)
        return self

    def since_head(self):
        return self.ask("affected", "-p", ".", "--base", "HEAD", "breaks", "other")

    def programs(self):
        return {test["binary"] for test in self.since_head()["tests"]}


@pytest.mark.parametrize("kind", MAKEFILES)
def test_plain_make_needs_no_compile_database(tmp_path, kind):
    project = MakeCheckout(tmp_path / "my project").write(SOURCES + MAKEFILES[kind])
    project.make().commit()
    run(project.root / "breaks")
    run(project.edit().root / "breaks", status=1)
    assert project.programs() == {"breaks"}

    project.flags = ""
    assert project.make("-B").programs() == set()


def test_two_compiles_that_give_one_record_keep_their_own_commands(tmp_path):
    project = MakeCheckout(tmp_path).write(SOURCES + """--- Makefile
all: breaks other
breaks: breaks.o wrong.o
\t$(CC) $^ -o $@ $(LDFLAGS)
other: breaks.o right.o
\t$(CC) $^ -o $@ $(LDFLAGS)
wrong.o: lib/value.c
\t$(CC) $(CFLAGS) -c $< -o $@
right.o: lib/value.c
\t$(CC) $(CFLAGS) -UWRONG -c $< -o $@
""")
    project.put(".gitignore", project.files[".gitignore"] + "*.d\n")
    project.commit()
    answer = project.edit().since_head()
    assert len(answer["tests"]) == 2 and "does not know how lib/value.c is compiled" in answer["reason"]
    assert project.make("-B", "LDFLAGS=-Wl,--dependency-file=$@.link.d").programs() == {"breaks"}


def test_a_command_is_not_believed_after_a_hit_in_a_compiler_cache(tmp_path):
    cache = CCache(tmp_path)
    project = MakeCheckout(tmp_path / "project").write(SOURCES + OBJECTS)
    project.launcher, project.env, project.flags = "ccache", cache.env, ""
    project.commit()
    assert project.edit().programs() == set()
    # Today's text is the same with this flag, so ccache hands out the objects that were made without it.
    project.flags = "-DWRONG"
    answer = project.make("-B").since_head()
    assert cache.hits() == 3
    assert len(answer["tests"]) == 2 and "compiler cache" in answer["reason"]
    project.put("compile_commands.json", json.dumps(
        [{"directory": ".", "file": "lib/value.c", "command": f"{CC} -DWRONG -c lib/value.c -o lib/value.o"}]))
    assert project.programs() == {"breaks"}
    (project.root / "compile_commands.json").unlink()
    # The hits among the units that read no changed file do not matter.
    assert project.make("-W", "lib/value.c", "CCACHE_RECACHE=1").programs() == {"breaks"}


def test_a_command_stays_in_the_build_directory(tmp_path):
    project = MakeCheckout(tmp_path).write(SOURCES + OBJECTS)
    outputs = []
    for project.flags in "", "-DTOKEN=hunter2 -I/home/somebody":
        project.make("-B").tia("snapshot", "-p", ".", "-o", "build/base.tia", "breaks", "other")
        outputs.append([(tmp_path / name).read_bytes() for name in ("lib/value.o", "breaks", "build/base.tia")])
    assert outputs[0] == outputs[1]


def test_a_deleted_source_is_read_like_its_neighbours(tmp_path):
    project = MakeCheckout(tmp_path).write(SOURCES.replace("{{", "").replace("|  return 1;}}", "") + """--- lib/weak.c
__attribute__((weak)) int status(void) { return 1; }
--- lib/strong.c
{{#ifdef WRONG
int status(void) { return 0; }
#endif|}}
--- breaks.c
int status(void);
int main(void) { return status(); }
--- Makefile
all: breaks other
breaks other: %: %.o $(patsubst %.c,%.o,$(wildcard lib/*.c))
\t$(CC) $^ -o $@
""")
    project.commit()
    assert project.edit().programs() == {"breaks"}


@pytest.mark.parametrize("text, cause, selected", [
    ("""--- numbers.def
{{0|1}}
--- Makefile
breaks.o: made.h
made.h: $(wildcard *.def)
\tsed 's/^/#define STATUS /' $^ >$@
""", "made.h, which is not under version control", {"breaks"}),
    ("--- made.h\n\n--- STATUS\n{{0|1}}\n--- Makefile\nCPPFLAGS = -DSTATUS=$(shell cat STATUS)\n",
     "STATUS changed", {"breaks", "other"})], ids=["generated header", "flag from a file"])
def test_what_the_makefile_reads_counts(tmp_path, text, cause, selected):
    project = MakeCheckout(tmp_path).write(SOURCES.replace("{{", "").replace("|  return 1;}}", "") + """--- breaks.c
#if __has_include("made.h")
#include "made.h"
#endif
int main(void) { return STATUS; }
""" + text.replace("--- Makefile\n", OBJECTS))
    project.commit()
    run(project.edit().root / "breaks", status=1)
    assert project.programs() == selected and cause in str(project.since_head())


def test_cmakes_makefiles_need_no_compile_database(tmp_path):
    sample = Sample(tmp_path, "-G", "Unix Makefiles", "-DCMAKE_EXPORT_COMPILE_COMMANDS=OFF", flags="-DWRONG")
    sample.begin(SOURCES + """--- CMakeLists.txt
add_library(value STATIC lib/value.c)
foreach(name breaks other)
  program(${name} ${name}.c)
  target_link_libraries(${name} value)
endforeach()
""").edit().expect("breaks")
    assert not (sample.build / "compile_commands.json").exists()


def test_automake_with_a_variable_that_is_given_to_make(tmp_path):
    project = Checkout(tmp_path).write(SOURCES + """--- configure.ac
AC_INIT([sample], [1])
AM_INIT_AUTOMAKE([foreign subdir-objects])
AC_PROG_CC
AC_CONFIG_FILES([Makefile])
AC_OUTPUT
--- Makefile.am
TESTS = breaks other
check_PROGRAMS = breaks other
breaks_SOURCES = breaks.c lib/value.c
other_SOURCES = other.c lib/value.c
""")
    run("autoreconf", "-i", cwd=tmp_path)
    project.commit()
    run("../configure", f"CC={CC}", f"CFLAGS={PLUGIN}", cwd=project.build)
    project.write(project.text, after=True)
    run("make", "check", "TESTS=", "CPPFLAGS=-DWRONG", cwd=project.build)
    assert names(project.ask("affected", "--base", "HEAD")) == {"breaks"}
    # As a compiler cache would, replace the object without the plugin.
    (project.build / "lib/value.o").touch()
    run("make", "check", "TESTS=", cwd=project.build)
    assert "breaks" in names(project.ask("affected", "--base", "HEAD"))
