"""Which lines of code a commit changes, found without tia. Comments and spaces do not count."""

import difflib
import re
import subprocess
from pathlib import Path

from mutations import HEADERS, SOURCES
from project import Project

CODE = SOURCES | HEADERS
LITERAL_OR_COMMENT = re.compile(r"""("(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*')|//[^\n]*|/\*.*?\*/""", re.S)


def code_of(project: Project, commit: str, name: str) -> list[tuple[int, str]]:
    """Each line that has some, with its number."""
    try:
        text = project.git("show", f"{commit}:./{name}")
    except subprocess.CalledProcessError:
        return []
    text = LITERAL_OR_COMMENT.sub(lambda found: found[1] or "\n" * found[0].count("\n"), text)
    return [(number, "".join(line.split())) for number, line in enumerate(text.split("\n"), 1) if line.strip()]


def edited_lines(project: Project, parent: str, commit: str) -> dict[Path, list[tuple[int, int]]]:
    """The first and last line of each edit, in the parent. An insertion has the line after it and the one before."""
    edited = {}
    for name in project.git("diff", "--name-only", "-z", "--no-renames", "--relative", parent, commit).split("\0"):
        if Path(name).suffix in CODE and (old := code_of(project, parent, name)):
            numbers = [number for number, _ in old] + [old[-1][0] + 1, 0]
            before, after = ([line for _, line in code] for code in (old, code_of(project, commit, name)))
            changes = difflib.SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
            if hunks := [(numbers[start], numbers[end - 1]) for _, start, end, first, last in changes
                         if "".join(before[start:end]) != "".join(after[first:last])]:
                edited[project.source / name] = hunks
    return edited
