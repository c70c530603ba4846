#!/usr/bin/env python3
"""Times a plain `ctest` over stored entries behind `tia exec`, against as many entries of /bin/true.

The project is one generated GoogleTest program, with an entry for each case.
"""

import argparse
import subprocess
import tempfile
import time
from pathlib import Path
from statistics import median


def seconds_of_ctest(build: Path, entries: str) -> float:
    (build / "CTestTestfile.cmake").write_text(entries)
    start = time.monotonic()
    subprocess.run(["ctest", "-Q", "--no-tests=error"], cwd=build, check=True)
    return time.monotonic() - start


def build_program(root: Path, prefix: Path, clang: str, cases: int) -> Path:
    build = root / "build"
    build.mkdir()
    (root / ".tia.yaml").touch()
    (root / "test.cpp").write_text("#include <gtest/gtest.h>\n" + "".join(
        f"TEST(T, C{n}) {{ EXPECT_TRUE({n + 1}); }}\n" for n in range(cases)))
    (build / "build.ninja").write_text(
        f"rule compile\n  command = {clang} -fplugin={prefix}/lib/libtia.so -c $in -o $out\n"
        f"rule link\n  command = {clang} $in -lgtest_main -lgtest -o $out\n"
        "build test.o: compile ../test.cpp\nbuild unit: link test.o\n")
    subprocess.run(["ninja"], cwd=build, check=True, capture_output=True)
    return build


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--entries", type=int, nargs="+", default=[1, 1000])
    parser.add_argument("--prefix", type=Path, default=Path(__file__).parent.parent / "build")
    parser.add_argument("--clang", default="clang++-19")
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    prefix = arguments.prefix.resolve()
    hook = f"set(tia_build .)\ninclude({prefix}/lib/cmake/tia/TiaExecTests.cmake)\n"
    for count in arguments.entries:
        with tempfile.TemporaryDirectory() as scratch:
            build = build_program(Path(scratch), prefix, arguments.clang, count)

            def entries(command: str) -> str:
                return "".join(f"add_test(c{n} {command} --gtest_filter=T.C{n})\n" for n in range(count))
            ways = {"tia exec": entries(f"{prefix}/bin/tia exec {build}/unit"),
                    "tia_enable()": hook + entries(f"{build}/unit")}
            plain = seconds_of_ctest(build, entries(f"{build}/unit"))
            first = seconds_of_ctest(build, ways["tia_enable()"])
            print(f"{count} entries: running and storing them takes {first / plain:.1f} times plain ctest")
            for name, text in ways.items():
                rounds = [(seconds_of_ctest(build, text), seconds_of_ctest(build, entries("/bin/true")))
                          for _ in range(arguments.repeats)]
                print(f"  stored, behind {name}: {median(own / true for own, true in rounds):.1f} times /bin/true, "
                      f"{median(own for own, _ in rounds) / count * 1e3:.1f} ms for each", flush=True)
            if (log := build / ".tia/exec.log").exists():
                raise SystemExit(log.read_text())


if __name__ == "__main__":
    main()
