"""Each fixture in catalogue/ is a small project with one edit, and its test names say what must happen.

  Breaks   passes before the edit, fails after it, and is selected
  Also     still passes, and is selected
  others   still pass, and are not selected

With stored results, or with a trace map from before the edit or after it, Breaks is still selected and the others are
still not.

`note: TEXT` before the first file must occur in tia's reason or notes. `base: TEXT` says that --base cannot be exact,
and gives its reason. harness.py describes the rest.
"""

import re
from pathlib import Path

import pytest

from harness import NinjaCheckout, names, split_files


def fixtures(*files):
    for file in files:
        parts = re.split(r"^=== (.+)\n", (Path(__file__).parent / "catalogue" / f"{file}.txt").read_text(), flags=re.M)
        for name, text in zip(parts[1::2], parts[2::2]):
            yield pytest.param(text, id=f"{file}/{name.replace(' ', '-')}")


def check(project, text):
    assert all(project.start(text).outcomes().values())
    assert project.selected() == set()
    project.commit()
    outcomes = project.edit().outcomes()
    assert outcomes
    assert {name for name, passed in outcomes.items() if not passed} == {name for name in outcomes if "Breaks" in name}
    answer = project.affected()
    assert names(answer) == {name for name in outcomes if re.search("Breaks|Also", name)}
    assert project.setting("note") in "\n".join([answer["reason"], *answer["notes"]])
    return names(answer)


def check_with_traces(project, text):
    """Gives the static selection."""
    traces = "--map", "build/before.tia-trace.json"
    project.with_probes().write(text).make()
    results = {"TIA_CACHE_DIR": str(project.build / ".tia/apart")}
    first = project.ask("trace", *traces, env=results)
    assert first["recorded"] == first["total"]
    static = check(project, text)
    broken = {name for name in static if "Breaks" in name}
    assert broken <= project.selected(*traces) <= static
    assert broken <= project.selected(env=results) <= static
    project.tia("trace", *traces, status=1 if broken else 0, env=results)
    assert broken <= project.selected(*traces) <= static
    return static


def check_base(project, expected):
    """--base selects the same, unless the fixture says which reason makes it run a whole program."""
    answer, reason = project.ask("affected", "--base", "HEAD"), project.setting("base")
    if not reason:
        assert names(answer) == expected
        return
    assert names(answer) == set(project.outcomes()) > expected
    assert any(reason in text and "Use --snapshot" in text for text in [answer["reason"], *answer["notes"]])


@pytest.mark.parametrize("text", fixtures("language", "googletest", "linking", "files", "precision"))
def test_selection_is_exact(project, text):
    selected = check_with_traces(project, text)
    # The harness writes build.ninja itself, so no revision shows a change to it.
    if "{{" not in split_files(text)[0]:
        check_base(project, selected)


@pytest.mark.parametrize("text", fixtures("language", "precision"))
def test_selection_is_exact_when_optimised(tmp_path, prelude, text):
    check_with_traces(NinjaCheckout(tmp_path, prelude, "-O2 -g"), text)
