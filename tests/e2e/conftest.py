import fcntl
import hashlib
import os
import re
import shutil
from contextlib import contextmanager, suppress

import pytest

from harness import CC, CONDA, CXX, PREFIX, CMakeCheckout, NinjaCheckout, run

PRELUDE = """#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <tia/markers.h>
#include <dlfcn.h>
#include <unistd.h>
#include <fstream>
"""

# These spend most of their time compiling. They look neither at what the plugin puts into the index, nor at the times
# of files, which a cache hit changes.
THROUGH_CCACHE = re.compile(r"test_(catalogue|property|self)\.py|::test_(findings_are_|framework\[|fetch_content)")

# tia behaves differently inside a CI job, and these tests may be run in one.
for name in list(os.environ):
    if name.startswith(("GITHUB_", "GITLAB_", "CI_", "SYSTEM_PULLREQUEST", "GTEST_", "TIA_DB", "TIA_CACHE",
                        "TIA_REMOTE", "TIA_NO_CACHE", "CIRCLE_", "CHANGE_FORK")) \
            or name in ("TF_BUILD", "CIRCLECI", "BUILDKITE", "JENKINS_URL", "TRAVIS", "APPVEYOR"):
        del os.environ[name]


def digest(value):
    return hashlib.sha1(str(value).encode()).hexdigest()[:8]


@contextmanager
def locked(path):
    with open(f"{path}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """A folder that all workers of one run see."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(scope="session")
def lasting(shared):
    """A folder that is the same in each run, since ccache hits only for the same paths."""
    folder = shared.parent / f"tia-{digest(PREFIX)}"
    (folder / "compilers").mkdir(parents=True, exist_ok=True)
    for compiler in CC, CXX, "gcc", "g++":
        with suppress(FileExistsError):
            (folder / "compilers" / compiler).symlink_to(shutil.which("ccache"))
    return folder


@pytest.fixture(scope="session")
def ccache(lasting):
    """The environment that puts ccache in front of the compilers.

    A hit needs the same plugin, options and paths, and the same bytes in every file that the unit reads.
    """
    return {"PATH": f"{lasting}/compilers:{os.environ['PATH']}", "CCACHE_DIR": str(PREFIX / "test-cache"),
            "CCACHE_CONFIGPATH": os.devnull, "CCACHE_BASEDIR": "", "CCACHE_DEPEND": "1", "CCACHE_MAXSIZE": "3G",
            "CCACHE_SLOPPINESS": "pch_defines,time_macros,include_file_mtime,include_file_ctime"}


@pytest.fixture
def tmp_path(tmp_path, request, monkeypatch, lasting, ccache):
    """pytest's own, or for a test that compiles through ccache, an empty folder with a lasting name."""
    # ccache does not notice a header that was missing when it stored the object, and is there now.
    asks_for_header = "__has_include" in str(getattr(getattr(request.node, "callspec", None), "params", ""))
    if asks_for_header or not THROUGH_CCACHE.search(request.node.nodeid):
        yield tmp_path
        return
    for name, value in ccache.items():
        monkeypatch.setenv(name, value)
    folder = lasting / f"{request.node.originalname}-{digest(request.node.nodeid)}"
    with locked(folder):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        yield folder


@pytest.fixture(scope="session")
def prelude(shared, lasting, ccache):
    """Gives a header for tests, precompiled once in a run for each compiler and set of flags."""
    def header(compiler, flags):
        kept = [flag for flag in flags.split() if not flag.startswith("-D")]
        file = lasting / f"prelude-{digest((compiler, kept, PRELUDE))}.h"
        done = shared / f"{file.name}.done"
        with locked(file):
            if not done.exists():
                if not file.exists():
                    file.write_text(PRELUDE)
                extra = ["-fpch-instantiate-templates", "-Xclang", "-fno-pch-timestamp"] if "clang" in compiler else []
                run(compiler, "-std=c++20", *kept, *extra, f"-I{PREFIX}/include", "-MD", "-xc++-header", "-c", file,
                    "-o", f"{file}.new.gch", cwd=lasting, env=ccache)
                os.replace(f"{file}.new.gch", f"{file}.gch")
                done.touch()
        return file
    return header


@pytest.fixture
def project(tmp_path, prelude):
    return NinjaCheckout(tmp_path / "project", prelude)


@pytest.fixture
def cmake(tmp_path, prelude):
    return CMakeCheckout(tmp_path / "project", prelude)


@pytest.fixture(scope="session")
def conda():
    """The programs that scripts/test takes from conda-forge."""
    if not CONDA.exists():
        pytest.skip("needs conda-forge's packages: install micromamba, and run scripts/test")
    return CONDA


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def browser(request):
    import browsers  # Only the tests of the pages need Selenium.
    with getattr(browsers, request.param)() as driver:
        driver.set_window_size(1400, 1000)
        yield driver
