"""Each folder includes only itself and the folders before it."""

import re

from harness import REPOSITORY

ORDER = ["support", "indexer/record", "indexer/store", "clang-plugin", "compile_commands", "indexer/platform",
         "indexer/systems", "indexer/scan", "selector/model", "selector/frameworks", "selector/graph",
         "selector/snapshot", "selector/results", "selector/select", "selector/watch", "selector/run",
         "selector/deadcode", "selector/patch", "selector/untested", "selector/report", "selector/library", "cli"]
# These need Clang, which `tia` never loads.
INSIDE_THE_COMPILER = {"clang-plugin", "compile_commands"}


def folder_of(path):
    return next((folder for folder in ORDER if path.startswith(folder + "/")), None)


def may_include(source, header):
    own, other = folder_of(source), folder_of(header)
    if other is None:
        # A library's header, a public one, or one that the build writes. Any other spelling could hide a folder.
        return header.startswith(("llvm/", "clang/", "include/tia/")) or header.endswith(".inc")
    if ".." in header or (other in INSIDE_THE_COMPILER and own not in INSIDE_THE_COMPILER):
        return False
    return ORDER.index(other) <= ORDER.index(own)


def sources():
    return sorted(str(path.relative_to(REPOSITORY)) for top in {folder.split("/")[0] for folder in ORDER}
                  for path in (REPOSITORY / top).rglob("*") if path.suffix in (".cpp", ".h"))


def test_each_source_lies_in_a_known_folder():
    assert {folder_of(source) for source in sources()} == set(ORDER)


def test_no_include_points_the_wrong_way():
    assert [f"{source} includes {header}" for source in sources()
            for header in re.findall(r'^\s*#\s*include\s*"(.*)"', (REPOSITORY / source).read_text(), re.M)
            if not may_include(source, header)] == []


def test_the_rule_itself():
    assert may_include("indexer/scan/A.cpp", "indexer/systems/B.h")
    assert may_include("compile_commands/A.cpp", "clang-plugin/ir/B.h")
    assert not may_include("indexer/systems/A.cpp", "indexer/scan/B.h")
    assert not may_include("selector/graph/A.cpp", "clang-plugin/ir/B.h")
    assert not may_include("support/A.cpp", "../cli/B.h")
    assert not may_include("support/A.cpp", "support/../cli/B.h")
