"""The formats and options of `tia dead-code`."""

import json
import re
from urllib.parse import unquote

import jsonschema
import pytest
import yaml

from dead_code_sample import ODD, ODD_FILE, ODD_NAME, SAMPLE
from harness import PREFIX, REPOSITORY, NinjaCheckout, run

KNOWN = REPOSITORY / "tests/data/known-findings-1.txt"
SARIF_SCHEMA = PREFIX / "sarif-schema.json"


@pytest.fixture(scope="module")
def sample(tmp_path_factory, prelude):
    """No test may change its sources."""
    return NinjaCheckout(tmp_path_factory.mktemp("sample"), prelude).write(SAMPLE).make()


@pytest.fixture(scope="module")
def odd(tmp_path_factory, prelude):
    return NinjaCheckout(tmp_path_factory.mktemp("odd"), prelude).write(ODD).make()


def report(project, form, *words, **options):
    return project.tia("dead-code", "--format", form, *words, **options).stdout


def reported(project, *words):
    return {item["name"] for item in project.ask("dead-code", *words)["findings"]}


def test_human(sample):
    assert sample.tia("dead-code").stdout == """Together, 8 lines:
src/parse.cpp:5: warning: function 'parse::ping(int)' is dead (4 lines)
src/parse.cpp:9: warning: function 'parse::pong(int)' is dead (4 lines)

src/old.cpp:1: warning: the whole file is dead (3 definitions, 4 lines)
util/text.cpp:1: warning: function 'trim(const char *)' is dead (1 line)
util/text.cpp:2: warning: function 'probe()' is test-only (1 line)

6 dead definitions in 13 lines, 1 test-only definition in 1 line.
"""


def test_json(sample):
    answer = sample.ask("dead-code")
    assert answer["schema"] == 1
    assert answer["dead_files"] == ["src/old.cpp"]
    assert [(group["status"], group["lines"]) for group in answer["groups"]] == [
        ("dead", 8), ("dead", 4), ("dead", 1), ("test-only", 1)]
    assert [(item["group"], item["kind"], item["name"]) for item in answer["findings"][2:5]] == [
        (1, "type", "old::Cache"), (1, "method", "old::Cache::clear()"), (1, "function", "old::flush()")]
    assert answer["findings"][1] == {
        "name": "parse::pong(int)", "kind": "function", "status": "dead", "file": "src/parse.cpp", "line": 9,
        "lines": 4, "group": 0, "known": False,
        "ranges": [{"file": "src/parse.cpp", "first_line": 9, "last_line": 11},
                   {"file": "src/parse.cpp", "first_line": 4, "last_line": 4}]}


def test_markdown(sample):
    lines = report(sample, "markdown").splitlines()
    assert "6 dead definitions in 13 lines, 1 test-only definition in 1 line." in lines
    assert r"| 1 | dead | function | <code>parse\:\:ping(int)</code> | <code>src/parse.cpp\:5</code> | 4 |" in lines
    assert "| 2 | dead | file | 3 definitions | <code>src/old.cpp</code> | 4 |" in lines


def test_sarif(sample):
    only, = json.loads(report(sample, "sarif"))["runs"]
    assert [rule["id"] for rule in only["tool"]["driver"]["rules"]] == ["dead", "test-only"]
    assert [result["ruleId"] for result in only["results"]] == ["dead"] * 5 + ["test-only"]
    assert only["results"][0]["locations"] == [{"physicalLocation": {
        "artifactLocation": {"uri": "src/parse.cpp"}, "region": {"startLine": 5, "endLine": 8}}}]


@pytest.mark.skipif(not SARIF_SCHEMA.exists(), reason="scripts/test fetches SARIF's schema, if npm is installed")
def test_sarif_follows_its_schema(sample, odd):
    schema = json.loads(SARIF_SCHEMA.read_text())
    for project, words in (sample, []), (sample, ["--only", "nowhere"]), (odd, []):
        document = json.loads(report(project, "sarif", *words))
        jsonschema.validate(document, schema, format_checker=jsonschema.FormatChecker())
    document["runs"][0]["results"][0]["level"] = "loud"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(document, schema)


def test_gitlab(sample):
    issues = json.loads(report(sample, "gitlab"))
    assert len({issue.pop("fingerprint") for issue in issues}) == len(issues) == 6
    assert issues[-1] == {"check_name": "tia/test-only", "description": "function 'probe()' is test-only (1 line)",
                          "severity": "info", "location": {"path": "util/text.cpp", "lines": {"begin": 2}}}


def test_review_paths_start_at_the_top_of_the_repository(tmp_path, prelude):
    project = NinjaCheckout(tmp_path / "engine", prelude).write(SAMPLE).make()
    run("git", "init", "-q", cwd=tmp_path)
    run("git", "add", "engine/main.cpp", cwd=tmp_path)
    issues = json.loads(report(project, "gitlab", "--root", "."))
    assert issues[0]["location"]["path"] == "engine/src/parse.cpp"


def test_names_stay_text(odd):
    assert [(item["file"], item["name"]) for item in odd.ask("dead-code")["findings"]] == [(ODD_FILE, ODD_NAME)]
    assert "##[" not in report(odd, "human")
    row = report(odd, "markdown").splitlines()[-1]
    assert re.sub(r"\\.|</?code>", "", row).count("|") == 7
    assert not set(re.sub(r"\\.|</?code>", "", row)) & set("<>[]*@#&")
    result, = json.loads(report(odd, "sarif"))["runs"][0]["results"]
    uri = result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]
    assert re.fullmatch(r"[\w%.]+", uri) and unquote(uri) == ODD_FILE
    assert r"\[2\]" in result["message"]["text"]


def test_path_filters(sample):
    assert reported(sample, "--only", "util") == {"trim(const char *)", "probe()"}
    assert reported(sample, "--only", "src/**", "--exclude", "**/parse.*") == {
        "old::Cache", "old::Cache::clear()", "old::flush()"}
    assert "matches no file" in sample.tia("dead-code", "--only", "utl").stderr


def test_why_live(sample):
    assert sample.tia("dead-code", "--why-live", "digit").stdout == """parse::digit() is live.
  root: the main function of build/app
  main.cpp:3: main()
  src/parse.cpp:3: parse::number()
  src/parse.cpp:2: parse::digit()
"""
    assert "is dead" in sample.tia("dead-code", "--why-live", "parse::ping(int)").stdout
    probe, = sample.ask("dead-code", "--why-live", "probe")["symbols"]
    assert (probe["status"], probe["root"]) == ("test-only", "the main function of build/check")
    assert "named igit" in sample.tia("dead-code", "--why-live", "igit", status=1).stderr


def test_the_stored_known_file_is_written_and_read(sample, tmp_path):
    sample.tia("dead-code", "--known", tmp_path / "known.txt", "--write-known")
    assert (tmp_path / "known.txt").read_bytes() == KNOWN.read_bytes()
    assert sample.tia("dead-code", "--known", KNOWN, "--fail-on-new").stdout == "No new findings; 7 known.\n"
    assert json.loads(report(sample, "gitlab", "--known", KNOWN)) == []
    assert [item["known"] for item in sample.ask("dead-code", "--known", KNOWN)["findings"]] == [True] * 7


def test_only_a_new_finding_fails(project):
    def fingerprints():
        return [issue["fingerprint"] for issue in json.loads(report(project, "gitlab"))]

    project.write(SAMPLE).make().tia("dead-code", "--fail-on-new", status=1)
    before = fingerprints()
    project.write(SAMPLE.replace("namespace parse {\nint digit", "\n\nnamespace parse {\nint digit")).make()
    project.tia("dead-code", "--known", KNOWN, "--fail-on-new")
    assert fingerprints() == before

    project.write(SAMPLE.replace("int trim(", "int strip(")).make()
    done = project.tia("dead-code", "--known", KNOWN, "--fail-on-new", "-o", "build/report.txt", status=1)
    assert "1 new finding" in done.stderr and "1 finding that this run lacks" in done.stderr
    assert (project.build / "report.txt").read_text() == (
        "util/text.cpp:1: warning: function 'strip(const char *)' is dead (1 line)\n\n"
        "1 dead definition in 1 line; 6 known.\n")


def test_writing_under_a_filter_keeps_the_other_lines(sample, tmp_path):
    known = tmp_path / "known.txt"
    known.write_text(KNOWN.read_text() + "dead util/text.cpp: gone()\n")
    sample.tia("dead-code", "--known", known, "--write-known", "--only", "util")
    assert known.read_text() == KNOWN.read_text()


def test_a_known_file_from_an_editor(sample, tmp_path):
    text = "\ufeff# Reviewed\n\n" + KNOWN.read_text().replace("dead ", "  dead\t").replace("\n", " \r\n")
    (tmp_path / "known.txt").write_bytes(text.encode())
    assert sample.tia("dead-code", "--known", tmp_path / "known.txt", "--fail-on-new").stderr == ""


@pytest.mark.parametrize("content, message", [
    (b"tia-known-findings 2\n", ":1: this is format 2"),
    (b"int main() {}\n", ":1: expected `tia-known-findings 1`"),
    (b"tia-known-findings 1\n<<<<<<< HEAD\n", ":2: expected `dead FILE: NAME`"),
    ("tia-known-findings 1\n".encode("utf-16"), ":1: this is not UTF-8")])
def test_a_wrong_known_file_is_named_and_left_alone(sample, tmp_path, content, message):
    known = tmp_path / "known.txt"
    known.write_bytes(content)
    assert f"{known}{message}" in sample.tia("dead-code", "--known", known, "--write-known", status=1).stderr
    assert known.read_bytes() == content


@pytest.mark.parametrize("words, message", [
    (["--known", "missing.txt"], "Create it with --write-known"),
    (["--write-known"], "--known"),
    (["--known", "a.txt", "--write-known", "--fail-on-new"], "excludes"),
    (["--why-live", "digit", "--format", "html"], "human and json"),
    (["--only", "src/["], "bad pattern")])
def test_wrong_options(sample, words, message):
    done = sample.tia("dead-code", *words, status=1)
    assert done.stdout == "" and message in done.stderr


def test_settings_that_match_nothing_are_named(project):
    project.write(SAMPLE + '--- .tia.yaml\ndead_code:\n  keep: ["trim", "trimm"]\n  public_headers: ["inc/*.h"]\n')
    assert project.make().ask("dead-code")["notes"] == [
        ".tia.yaml:2: warning: `trimm` matches no definition.", ".tia.yaml:3: warning: `inc/*.h` matches no file."]


def test_the_nightly_recipes_work(project):
    manual = (REPOSITORY / "docs/dead-code.md").read_text()
    settings, github, gitlab = map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", manual, re.S))
    project.write(SAMPLE + "--- .tia.yaml\n" + yaml.safe_dump(settings)).make()
    project.put("dead-code.txt", KNOWN.read_text())
    steps = [line for step in github["jobs"]["dead-code"]["steps"] for line in step.get("run", "").splitlines()]
    for script, outputs in (steps, ["dead-code.sarif", "summary.md"]), (
            gitlab["dead-code"]["script"], [gitlab["dead-code"]["artifacts"]["reports"]["codequality"]]):
        commands = [f"{PREFIX}/bin/{line}" for line in script if line.startswith("tia ")]
        assert "--fail-on-new" in commands[-1]
        run("sh", "-ec", "\n".join(commands), cwd=project.root, env={"GITHUB_STEP_SUMMARY": "summary.md"})
        for name in *outputs, "dead-code.html":
            assert (project.root / name).stat().st_size > 0
            (project.root / name).unlink()
