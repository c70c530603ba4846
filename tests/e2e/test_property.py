"""Random programs with random edits: every test whose result changes is selected, and few others are.

TIA_PROPERTY_SEEDS=N tries more programs.
"""

import os
import random
import re

import pytest

from harness import NinjaCheckout, run

# Ways to define the function f@. `#` is a number, and `?` a call of an earlier function.
SHAPES = [
    "unsigned f@() { return # + ? * 3 + ?; }",
    "static unsigned helper@() { return # ^ ?; } unsigned f@() { return helper@(); }",
    "__attribute__((weak)) unsigned f@() { return # + ?; }",
    "unsigned v@ = #; unsigned f@() { return v@ + ?; }",
    "unsigned f@() { static unsigned once = # + ?; return once; }",
    "static unsigned a@() { return #; } static unsigned b@() { return ?; }"
    " static unsigned (*t@[])() = {a@, b@}; unsigned f@() { return t@[# % 2](); }",
    "struct D@ : Base { unsigned get() override { return # + ?; } }; unsigned f@() { D@ d; return through(d); }",
    "namespace { auto l@ = [](auto n) { return n + #; }; } unsigned f@() { return l@(?); }",
    "unsigned f@() { return scaled<#>(?) + shared(); }",
    "unsigned f@() { try { throw Error{# + ?}; } catch (Error &e) { return e.code; } }",
    "unsigned f@() { unsigned n = ?; { Adds a{n, #}; } return n; }",
    "unsigned f@() { return \"#\"[0] + sizeof(Sized) + Last + ?; }",
    "thread_local unsigned v@ = # + ?; unsigned f@() { return v@; }",
    "unsigned f@() { return withDefault() + MACRO + __LINE__; }",
]
HEADER = """struct Base { virtual unsigned get() { return #; } };
inline unsigned through(Base &b) { return b.get() * #; }
template <unsigned N> unsigned scaled(unsigned n) { return n * N + #; }
inline unsigned shared() { return #; }
struct Error { unsigned code; };
struct Adds { unsigned &to, n; ~Adds() { to += n + #; } };
struct Sized { char bytes[#]; };
enum { First = #, Last };
inline unsigned withDefault(unsigned n = #) { return n; }
"""
# For each line of the header, a word in the shapes that use it.
HEADER_USERS = ["Base", "through", "scaled", "shared", "Error", "Adds", "Sized", "Last", "withDefault", "MACRO"]
FUNCTIONS, UNITS, EDITS = 16, 4, 6


class Program:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.header = self.fill(HEADER, 0) + "#define MACRO 1\n"
        self.bodies = [self.body(n) for n in range(FUNCTIONS)]
        self.homes = [self.random.randrange(UNITS) for _ in self.bodies]
        self.layout = self.random.choice([
            "link: unit_test = test.cpp 0.cpp 1.cpp 2.cpp 3.cpp",
            "link: liba.a = 0.cpp 1.cpp 2.cpp\nlink: unit_test = test.cpp 3.cpp liba.a",
            "link: liba.so = 0.cpp 1.cpp\nlink: unit_test = test.cpp 2.cpp 3.cpp liba.so",
            "foreign: 0.cpp\nlink: unit_test = test.cpp 0.cpp 1.cpp 2.cpp 3.cpp"])

    def fill(self, shape, n):
        shape = re.sub("#", lambda _: str(self.random.randrange(1, 10)), shape.replace("@", str(n)))
        return re.sub(r"\?", lambda _: f"f{self.random.randrange(n)}()" if n and self.random.random() < 0.6 else "1u",
                      shape)

    def body(self, n):
        return self.fill(self.random.choice(SHAPES), n)

    def renumber(self, text):
        number = self.random.choice(list(re.finditer(r"(?<![\w%])(?<!% )\d\b", text)))
        return text[:number.start()] + str(int(number[0]) % 9 + 1) + text[number.end():]

    def mutate(self):
        n, kind = self.random.randrange(FUNCTIONS), self.random.choice(["number", "shape", "move", "header"])
        if kind == "header":
            self.header = self.renumber(self.header)
        elif kind == "move":
            self.homes[n] = self.random.randrange(UNITS)
        elif kind == "number" and "__LINE__" not in self.bodies[n]:
            self.bodies[n] = self.renumber(self.bodies[n])
        else:
            self.bodies[n] = self.body(n)

    def state(self):
        return self.header, list(self.bodies), list(self.homes)

    def may_select(self, old):
        """The most that the edit since `old` can justify, judged from the text alone."""
        states = old, self.state()
        lines = [{n: homes[:n].count(homes[n]) for n in range(FUNCTIONS)} for _, _, homes in states]
        edited = {n for n in range(FUNCTIONS) if old[1][n] != self.bodies[n] or old[2][n] != self.homes[n]
                  or ("__LINE__" in self.bodies[n] and lines[0][n] != lines[1][n])}
        for (was, now), users in zip(zip(old[0].splitlines(), self.header.splitlines()), HEADER_USERS, strict=True):
            edited |= {n for n in range(FUNCTIONS) if was != now and users in self.bodies[n]}
        calls = {n: {int(callee) for _, bodies, _ in states for callee in re.findall(r"\bf(\d+)\(", bodies[n])}
                 for n in range(FUNCTIONS)}
        for _, bodies, homes in states:
            # The first use of a thread-local variable initialises all those of its unit.
            local = [n for n in range(FUNCTIONS) if "thread_local" in bodies[n]]
            for n in local:
                calls[n] |= {other for other in local if homes[other] == homes[n]}
        if "foreign" in self.layout:
            # All of that unit counts as one function, and any edit may change it.
            inside = {n for _, _, homes in states for n in range(FUNCTIONS) if homes[n] == 0}
            edited |= inside if edited else set()
        while more := {n for n in range(FUNCTIONS) if calls[n] & edited} - edited:
            edited |= more
        return {f"T.F{n}" for n in edited}

    def text(self):
        declarations = "".join(f"unsigned f{n}();" for n in range(FUNCTIONS))
        text = f"{self.layout}\n--- all.h\n{self.header}{declarations}\n--- test.cpp\n{declarations}\n"
        text += "".join(f'TEST(T, F{n}) {{ printf("result %u\\n", f{n}()); }}\n' for n in range(FUNCTIONS))
        for unit in range(UNITS):
            text += f'--- {unit}.cpp\n#include "all.h"\n'
            text += "".join(body + "\n" for body, home in zip(self.bodies, self.homes) if home == unit)
        return text


def printed(project):
    return {f"T.F{n}": re.search(r"result \d+", run(project.build / "unit_test", f"--gtest_filter=T.F{n}").stdout)[0]
            for n in range(FUNCTIONS)}


@pytest.mark.parametrize("seed", range(int(os.environ.get("TIA_PROPERTY_SEEDS", 8))))
def test_every_changed_result_is_selected(tmp_path, prelude, seed):
    program, project = Program(seed), NinjaCheckout(tmp_path, prelude, "-O2 -g" if seed % 2 else "-O0")
    before = printed(project.start(program.text()))
    changes = skips = 0
    for edit in range(5 * EDITS):
        if edit >= EDITS and changes and skips:
            break
        old = program.state()
        program.mutate()
        after = printed(project.write(program.text()).make())
        changed, selected = {name for name in after if after[name] != before[name]}, project.selected()
        assert changed <= selected <= program.may_select(old), program.text()
        changes, skips, before = changes + len(changed), skips + FUNCTIONS - len(selected), after
        project.tia("snapshot", "-o", "build/base.tia")
    # Otherwise the program proved nothing.
    assert changes and skips
