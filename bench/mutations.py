"""The edits that bench/mutate.py makes: each changes one line of a tracked file, or sets one variable."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

SOURCES = {".c", ".cc", ".cpp", ".cxx"}
HEADERS = {".h", ".hh", ".hpp", ".inl", ".ipp", ".inc"}
GENERATOR_INPUTS = {".in", ".cmakein", ".y", ".l", ".proto", ".def", ".gperf", ".re", ".rl"}
SCRIPTS = {".sh": "exit 1", ".bash": "exit 1", ".py": "raise SystemExit(1)", ".pl": "exit 1;", ".rb": "exit 1"}

Operators = list[tuple[str, str]]
NUMBERS: Operators = [(r"(?<![\w.\\'$])([1-9]\d*|0)(?![\w.'])", r"\g<1>1")]
STATEMENTS: Operators = [
    (r" == ", " != "), (r" != ", " == "), (r" < ", " >= "), (r" > ", " <= "), (r" <= ", " > "), (r" >= ", " < "),
    (r" \+ ", " - "), (r" - ", " + "), (r" \+= ", " -= "), (r" && ", " || "), (r" \|\| ", " && "),
    (r"\btrue\b", "false"), (r"\bfalse\b", "true"), (r"\(!(?=\w)", "("),
    (r"(?<![\w.\\'])(\d+)(?![\w.'])", r"(\1 + 1)"),
    (r'"(\w[^"\\]*)"', r'"x\1"'),
    (r"^(\s+)[\w.>*-]+(\(.*\)| = .*);$", r"\1;"),
]
FIELD = r"^(\s+)(?!return|delete|goto|using|typedef|friend|throw|else)[\w:<>, ]+[ *&]+\w+(\[\w+\])?;$"
LAYOUTS: Operators = [(FIELD, r"\1char mutant_padding[24]; \g<0>"),
                      (r"\b(int|size_t|long|unsigned|u?int(32|64)_t) (?=\w+;$)", "char ")]
# The method no longer overrides, or no longer can be overridden.
VIRTUALS: Operators = [(r"\bvirtual (?!~)", ""), (r"(?<=[ *&])(\w+\(.*\)( const)?) override\b", r"mutant_\1")]
BUILD_SCRIPTS: Operators = [
    *NUMBERS, (r"\b(ON|TRUE)\b", "OFF"), (r"\b(OFF|FALSE)\b", "ON"), (r"\btrue\b", "false"), (r"\bNOT ", ""),
    (r"(?<![\w-])-D(?=\w)", "-DMUTANT_"), (r'(?<=\s)(-\w|--\w[\w-]*)(?=[\s)])', r"\1x"),
    (r"(?i)\b(?=add_(library|executable|subdirectory) ?\()", "add_compile_options(-funsigned-char -fshort-enums)\n"),
    (r"(?i)\b(?=add_(library|executable|subdirectory) ?\()", "add_compile_options(-ffast-math)\n"),
    (r"(?i)\badd_test ?\((?:NAME )?(\S+) .*\)$", r"\g<0>\nset_tests_properties(\1 PROPERTIES WILL_FAIL 1)"),
    (r"(?i)\badd_test ?\((?:NAME )?(\S+) .*\)$", r"\g<0>\nset_tests_properties(\1 PROPERTIES WORKING_DIRECTORY /usr)"),
    (r"^(\s*test\(.*[^,])\)$", r"\1, should_fail: true)"), (r"^TESTS = (\S+).*[^\\]$", r"\g<0>\nXFAIL_TESTS = \1"),
    (r"^AM_CP?P?FLAGS *\+?= *", r"\g<0>-funsigned-char -fshort-enums "),
]
DATA: Operators = [*NUMBERS, (r"[A-Za-z]+", r"x\g<0>"), (r"^.+$", "")]


@dataclass(frozen=True)
class Mutant:
    kind: str
    # For the kind "variable", there is no file, and the text is NAME=VALUE.
    file: Path | None
    line: int
    text: str

    def applied_to(self, original: bytes) -> bytes:
        lines = original.split(b"\n")
        lines[self.line - 1] = self.text.encode("latin-1")
        return b"\n".join(lines)

    def __str__(self) -> str:
        return f"{self.kind}: {f'{self.file}:{self.line}: ' if self.file else ''}{self.text.strip()[:70]!r}"


def edits(text: str, operators: Operators) -> Iterator[str]:
    for pattern, replacement in operators:
        for found in re.finditer(pattern, text):
            yield text[:found.start()] + found.expand(replacement) + text[found.end():]


def is_test(name: Path) -> bool:
    return bool(re.search(r"(?i)(?<![a-z])(unit)?test|tests?\b", str(name)))


def kinds_of_lines(name: Path, lines: list[str]) -> Iterator[tuple[int, str, str]]:
    """Each line of code with its number and kind. It goes by indentation, and parses nothing."""
    # The indentation and the kind of each construct around the line.
    around: list[tuple[int, str]] = []
    in_macro = False
    for number, line in enumerate(lines, 1):
        code = line.partition("//")[0].rstrip()
        text, depth = code.lstrip(), len(code) - len(code.lstrip())
        is_macro = in_macro or bool(re.match(r"# *define", text))
        in_macro = is_macro and code.endswith("\\")
        if is_macro:
            yield number, code, "macro"
        if is_macro or not text or text.startswith(("#", "*", "/*")) or text.endswith(":"):
            continue
        if opened := next((kind for kind, pattern in [
                ("template", r"^template\b"), ("virtual method", r"\b(virtual|override)\b"),
                ("class layout", r"^(typedef )?(struct|class|union)\b[^;(=]*$"), ("constant", r"^(typedef )?enum\b"),
                ("constant", r"^(static )?(const|constexpr)\b[^(]*="), ("initialiser", r"^: \w+[({]"),
                ("initialiser", r"^static [^(]*=" if depth else r"^\w[^(]* = ")] if re.search(pattern, text)), None):
            around.append((depth, opened))
        kinds = [kind for _, kind in around]
        yield number, code, next(
            (kind for kind in reversed(kinds) if kind != "class layout" or re.match(FIELD, code)),
            "test code" if is_test(name) else "header" if name.suffix in HEADERS else "statement")
        while around and text.endswith((";", "}")) and depth <= around[-1][0]:
            around.pop()


def mutants_of(file: Path, name: Path) -> Iterator[Mutant]:
    """`name` is the file's path in its project."""
    content = file.read_text(encoding="latin-1")
    lines = content.split("\n")
    if "\0" in content:
        return
    if file.suffix in SOURCES | HEADERS:
        for number, code, kind in kinds_of_lines(name, lines):
            operators = LAYOUTS if kind == "class layout" else STATEMENTS + VIRTUALS * (kind == "virtual method")
            yield from (Mutant(kind, file, number, text) for text in edits(code, operators))
        for variable in sorted(set(re.findall(r'getenv\("(\w+)"\)', content)) - {"PATH", "HOME", "TMPDIR"}):
            yield from (Mutant("variable", None, 0, f"{variable}={value}") for value in ("1", "0", "no/such/place"))
        return
    if file.suffix in SCRIPTS or content.startswith("#!/bin/"):
        # A script may delete files, so nothing but an early exit is put into it.
        for number, line in enumerate(lines[1:], 2):
            if line.strip() and not line.lstrip().startswith("#") and not lines[number - 2].endswith("\\"):
                indent = line[:len(line) - len(line.lstrip())]
                yield Mutant("script", file, number, f"{indent}{SCRIPTS.get(file.suffix, 'exit 1')}\n{line}")
        return
    kind, operators = (
        ("generator input", STATEMENTS) if file.suffix in GENERATOR_INPUTS or name.name.endswith(".h.cmake") else
        ("build script", BUILD_SCRIPTS) if name.name in ("CMakeLists.txt", "meson.build", "Makefile.am")
        or file.suffix == ".cmake" else ("data", DATA if is_test(name) else []))
    for number, line in enumerate(lines[:20] if kind == "data" else lines, 1):
        if not (kind == "build script" and re.search(r"^\s*#|\brm\b|(?i:remove)", line)):
            yield from (Mutant(kind, file, number, text) for text in edits(line[:200], operators) if len(line) <= 200)
