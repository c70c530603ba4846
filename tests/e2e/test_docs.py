"""The manual's links, options and recipes."""

import re
import sys

import pytest
import yaml

from harness import REPOSITORY, TIA, run

PAGES = [REPOSITORY / "README.md", *sorted(REPOSITORY.glob("docs/*.md"))]


def recipes():
    return [block for page in PAGES for block in re.findall(r"^```yaml\n(.*?)^```", page.read_text(), re.S | re.M)]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]*))?\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-")) for heading in headings]


def test_commands_and_options_exist():
    calls = [call for page in PAGES for call in re.findall(r"(?:`|^|&& |\$ |: |  |- )tia ([a-z-]+)( -[^`&#\n]*)",
                                                           page.read_text(), re.M)]
    assert len(calls) > 20
    for command, rest in calls:
        known = run(TIA, command, "--help").stdout
        assert all(option in known for option in re.findall(r"--[a-z-]+", rest)), f"tia {command}{rest}"


def test_recipes_are_yaml():
    assert {type(yaml.safe_load(text)) for text in recipes()} == {dict}


def test_github_recipes_pass_actionlint(conda):
    workflows = [text for text in recipes() if "runs-on:" in text]
    assert len(workflows) >= 3
    for text in [*workflows, *(file.read_text() for file in REPOSITORY.glob(".github/workflows/*"))]:
        run(conda / "bin/actionlint", "-", input=text)


def test_own_workflow_is_the_manuals():
    assert (REPOSITORY / ".github/workflows/tests.yml").read_text() in recipes()


def test_chart_shows_the_measurements():
    drawn = run(sys.executable, REPOSITORY / "bench/chart.py", REPOSITORY / "docs/measurements.md").stdout
    assert drawn == (REPOSITORY / "docs/test-time.svg").read_text() and ">the mean<" in drawn
