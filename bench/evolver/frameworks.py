"""The source and the CTest entries of a test program. Its case `t3` passes if `check_t3()` is true."""

from collections.abc import Callable
from dataclasses import dataclass

RUNNER_SETTINGS = """runners:
  - programs: ["<build>/runner*"]
    list: ["--list"]
    run: ["{name}"]
    function: "run_{name}"
"""


@dataclass(frozen=True)
class Program:
    name: str
    suffix: str
    source: str
    cmake: str


def each(tests: list[str], line: str) -> str:
    return "".join(line.replace("@", test) + "\n" for test in tests)


def cmocka(number: int, tests: list[str]) -> Program:
    name = f"cmocka{number}"
    headers = each(["setjmp", "stdarg", "stddef", "stdint", "stdlib", "cmocka"], "#include <@.h>")
    return Program(name, "c", f"""{headers}\
{each(tests, "int check_@(void); static void @(void **state) { assert_true(check_@()); }")}\
int main(void) {{
  cmocka_set_test_filter(getenv("CMOCKA_TEST_FILTER"));
  const struct CMUnitTest tests[] = {{
{each(tests, "    cmocka_unit_test(@),")}  }};
  return cmocka_run_group_tests(tests, NULL, NULL);
}}
""", f"target_link_libraries({name} cmocka)\nadd_test(NAME {name} COMMAND {name})\n")


def home_made(number: int, tests: list[str]) -> Program:
    name = f"runner{number}"
    return Program(name, "c", f"""int puts(const char *), strcmp(const char *, const char *);
{each(tests, "int check_@(void); int run_@(void) { return !check_@(); }")}\
static const struct {{ const char *name; int (*run)(void); }} cases[] = {{
{each(tests, '  {"@", run_@},')}}};
int main(int argc, char **argv) {{
  for (unsigned i = 0; i < sizeof cases / sizeof *cases; ++i)
    if (!strcmp(argv[1], "--list"))
      puts(cases[i].name);
    else if (!strcmp(argv[1], cases[i].name))
      return cases[i].run();
  return strcmp(argv[1], "--list") != 0;
}}
""", each(tests, f"add_test(NAME @ COMMAND {name} @)"))


def googletest(number: int, tests: list[str]) -> Program:
    name = f"gtest{number}"
    cases = each(tests, 'extern "C" int check_@(); TEST(Parts, @) { EXPECT_TRUE(check_@()); }')
    # An entry for each case, or one for all. Adding or removing a case switches between the two.
    entries = (each(tests, f"add_test(NAME @ COMMAND {name} --gtest_filter=Parts.@)") if len(tests) % 2
               else f"add_test(NAME {name} COMMAND {name})\n")
    return Program(name, "cpp", "#include <gtest/gtest.h>\n" + cases,
                   f"target_link_libraries({name} gtest_main gtest)\n{entries}")


FRAMEWORKS: dict[str, Callable[[int, list[str]], Program]] = {
    "cmocka": cmocka, "home-made": home_made, "GoogleTest": googletest}
