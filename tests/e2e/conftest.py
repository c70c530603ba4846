import fcntl
import hashlib
import os

import pytest

from harness import CONDA, PREFIX, CMakeCheckout, NinjaCheckout, run

PRELUDE = """#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <tia/markers.h>
#include <dlfcn.h>
#include <unistd.h>
#include <fstream>
"""

# tia behaves differently inside a CI job, and these tests may be run in one.
for name in list(os.environ):
    if name.startswith(("GITHUB_", "GITLAB_", "CI_", "SYSTEM_PULLREQUEST", "GTEST_", "TIA_DB")) or name in (
            "TF_BUILD", "CIRCLECI", "BUILDKITE", "JENKINS_URL", "TRAVIS", "APPVEYOR"):
        del os.environ[name]


@pytest.fixture(scope="session")
def shared(tmp_path_factory):
    """A folder that all workers of one run see."""
    base = tmp_path_factory.getbasetemp()
    return base.parent if "PYTEST_XDIST_WORKER" in os.environ else base


@pytest.fixture(scope="session")
def prelude(shared):
    """Gives a header for tests, precompiled once for each compiler and set of flags."""
    def header(compiler, flags):
        kept = [flag for flag in flags.split() if not flag.startswith("-D")]
        file = shared / f"prelude-{hashlib.sha1(str((compiler, kept)).encode()).hexdigest()[:8]}.h"
        with open(f"{file}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not file.exists():
                file.write_text(PRELUDE)
                extra = ["-fpch-instantiate-templates"] if "clang" in compiler else []
                run(compiler, "-std=c++20", *kept, *extra, f"-I{PREFIX}/include", "-xc++-header", file,
                    "-o", f"{file}.gch")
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
