"""tia outside its checkout, and with other compilers than the one it was built for."""

import os
import shutil

import pytest
from harness import CXX, PREFIX, REPOSITORY, Checkout, NinjaCheckout, copy_of_repository, names, run
from samples import BROKEN, SMALL


def shop(folder, opening):
    """A fresh project that takes tia from `opening`."""
    shutil.copytree(REPOSITORY / "examples/shop", folder)
    lists = (folder / "CMakeLists.txt").read_text()
    (folder / "CMakeLists.txt").write_text(lists.replace("CXX)\n", f"CXX)\n{opening}\ntia_enable()\n", 1))
    project = Checkout(folder)
    project.commit()
    return project


def configure(source, *options):
    return run("cmake", "-S", source, "-B", source / "build", "-G", "Ninja", f"-DCMAKE_CXX_COMPILER={CXX}", *options)


def do_main_job(project, tia):
    run("cmake", "--build", project.build, "-j2")
    shared = {"TIA_REMOTE": "file:build/.tia/shared"}
    run(tia, "run", cwd=project.root, env=shared)
    run(tia, "cache", "clear", cwd=project.root)
    assert "[ RUN " not in run("ctest", "-V", "--no-tests=error", cwd=project.build, env=shared).stdout
    run(tia, "run", cwd=project.root)
    run(tia, "snapshot", "-o", "build/base.tia", cwd=project.root)
    project.put("src/money.cpp", (project.root / "src/money.cpp").read_text().replace("+ 50", "+ 49"))
    run("cmake", "--build", project.build)
    for baseline in [], ["--base", "HEAD"]:
        assert run(tia, "affected", *baseline, cwd=project.root).stdout.splitlines()[1:] == [
            "  Cart.AddsTax", "  Money.RoundsHalfUp", "2 of 6 tests selected: 1 function changed."]


def test_debian_package_in_another_prefix(tmp_path):
    run("cpack", "--config", PREFIX / "CPackConfig.cmake", "-B", tmp_path / "package", cwd=tmp_path)
    package, = (tmp_path / "package").glob("*.deb")
    assert all(name in run("dpkg-deb", "-f", package, "Depends").stdout for name in ("clang-19", "libsqlite3"))
    run("dpkg-deb", "-x", package, tmp_path / "unpacked")
    prefix = (tmp_path / "unpacked/usr").rename(tmp_path / "a prefix")
    for file in [*prefix.glob("lib/cmake/tia/*"), *prefix.glob("lib/*.so"), prefix / "bin/tia"]:
        assert str(PREFIX).encode() not in file.read_bytes()

    project = shop(tmp_path / "shop", "find_package(tia 0.1 REQUIRED)")
    configure(project.root, f"-DCMAKE_PREFIX_PATH={prefix}")
    do_main_job(project, prefix / "bin/tia")

    embed = shutil.copytree(REPOSITORY / "examples/embed", tmp_path / "embed")
    configure(embed, f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_CXX_COMPILER=g++")
    run("cmake", "--build", embed / "build")
    assert run(embed / "build/list_affected", project.build, project.build / "base.tia").stdout == (
        "Cart.AddsTax: percentOf(int, int) changed\nMoney.RoundsHalfUp: percentOf(int, int) changed\n")
    assert "does not exist" in run(embed / "build/list_affected", tmp_path / "none", "base.tia", status=1).stderr

    other = shop(tmp_path / "other", "find_package(tia REQUIRED)")
    assert "stays off" in configure(other.root, f"-DCMAKE_PREFIX_PATH={prefix}", "-DCMAKE_CXX_COMPILER=g++").stdout
    assert "-fplugin" not in (other.build / "build.ninja").read_text()


def test_fetch_content_from_a_git_url(tmp_path):
    origin = copy_of_repository(tmp_path / "origin")
    project = shop(tmp_path / "shop", f"""include(FetchContent)
FetchContent_Declare(tia GIT_REPOSITORY file://{origin.root} GIT_TAG main)
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)
FetchContent_MakeAvailable(tia)
set(CMAKE_UNITY_BUILD OFF)""")
    configure(project.root, "-DCMAKE_BUILD_TYPE=None", "-DCMAKE_C_COMPILER=clang-19",
              "-DFETCHCONTENT_UPDATES_DISCONNECTED=ON")
    shutil.rmtree(origin.root)
    do_main_job(project, project.build / "_deps/tia-build/bin/tia")


def test_one_install_serves_two_majors(project):
    if not (PREFIX / "lib/libtia-clang22.so").exists():
        pytest.skip("needs a build with -DTIA_EXTRA_LLVM_VERSIONS=22")
    project.start(SMALL)
    project.compilers = "clang-22", "clang++-22"
    assert "built with Clang 19" in project.make().affected()["reason"]
    project.start(SMALL).commit()
    assert project.edit().selected() == names(project.ask("affected", "--base", "HEAD")) == BROKEN


@pytest.mark.parametrize("compiler, warning", [("clang-14", "too old"), ("clang-19", "no plugin for Clang 19")])
def test_clang_without_a_plugin_is_unharmed(tmp_path, prelude, compiler, warning):
    if not shutil.which(compiler):
        pytest.skip(f"needs {compiler}")
    shutil.copy(PREFIX / "lib/libtia.so", tmp_path)
    os.symlink(PREFIX / "lib/libtia-clang19.so", tmp_path / "libtia-clang20.so")
    NinjaCheckout(tmp_path, prelude).put("a.c", "int f(void) { return 1; }\n")
    run(compiler, "-c", "a.c", "-o", "plain.o", cwd=tmp_path)
    assert warning in run(compiler, "-c", "a.c", f"-fplugin={tmp_path}/libtia.so", cwd=tmp_path).stderr
    assert (tmp_path / "a.o").read_bytes() == (tmp_path / "plain.o").read_bytes()
