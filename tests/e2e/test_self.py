"""tia on its own sources."""

from harness import CC, CXX, PLUGIN, copy_of_repository, names, run


def test_tia_selects_its_own_tests_and_has_no_new_dead_code(tmp_path):
    own = copy_of_repository(tmp_path / "tia")
    run("cmake", "-S", own.root, "-B", own.build, "-G", "Ninja", f"-DCMAKE_C_COMPILER={CC}",
        f"-DCMAKE_CXX_COMPILER={CXX}", f"-DCMAKE_CXX_FLAGS={PLUGIN}", "-DCMAKE_BUILD_TYPE=None",
        "-DCMAKE_UNITY_BUILD=ON", "-DCMAKE_UNITY_BUILD_BATCH_SIZE=0", "-DTIA_BUILD_FUZZER=OFF")
    run("cmake", "--build", own.build, "-j2")
    own.tia("snapshot", "-o", "build/base.tia")
    assert own.selected() == names(own.ask("affected", "--base", "HEAD")) == set()
    own.tia("dead-code", "--known", "tests/known-dead-code.txt", "--fail-on-new")

    section = "indexer/record/Section.cpp"
    own.put(section, (own.root / section).read_text().replace("Escaped ? 4 : 1", "Escaped ? 3 : 1"))
    run("cmake", "--build", own.build, "-j2")
    audit = own.ask("audit", "--snapshot", "build/base.tia", status=1)
    failed = {test["name"] for test in audit["tests"] if test["result"] == "failed"}
    assert failed and not audit["missed"]
    assert audit["selected"] < audit["total"] / 2
