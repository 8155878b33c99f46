"""The marks by which source code tells a checker, a linter or a test runner to look away."""

import re
from dataclasses import dataclass

_EXTENSIONS = {
    "python": "py pyi pyw",
    "go": "go",
    "rust": "rs",
    "javascript": "js jsx mjs cjs ts tsx mts cts vue svelte",
}
_CODES = r"(?:: *(?P<rules>[A-Z]+[0-9]+(?:[, ]+[A-Z]+[0-9]+)*))?"
_BRACKETS = r"(?: *\[(?P<rules>[^\]\n]{0,300})\])?"
_NAMES = r"(?P<rules>[\w@/][\w@/-]*(?: *, *[\w@/-]+)*)"

# Each pattern is one kind. Its `rules` are what it silences, and its `scope` tells apart kinds that are spelt alike.
_IN_COMMENTS = {
    "python": [
        rf"(?m:^)# *type: *ignore\b{_BRACKETS}",  # Unindented and alone, it may hold for the whole file.
        rf"# *(?P<scope>type|pyright|ty|pyrefly): *ignore\b{_BRACKETS}",
        rf"# *(?i:noqa)\b{_CODES}",
        rf"# *(?i:(?:ruff|flake8) *[:=] *noqa)\b{_CODES}",
        rf"# *ruff: *(?P<scope>disable|ignore|file-ignore){_BRACKETS}",
        r"# *(?P<scope>(?:mypy:|pyright:(?! *(?:ignore|strict)))[^\n]*)",
        rf"# *pylint: *(?P<scope>disable(?:-next)?|skip-file)(?: *= *{_NAMES})?",
        r"# *(?P<scope>(?:fmt|isort|yapf): *(?:off|skip\w*|disable)|nosec|pyre-(?:ignore|fixme)|doctest: *\+SKIP)",
    ],
    "go": [
        rf"// *nolint\b(?::{_NAMES})?",
        rf"// *lint:(?P<scope>ignore|file-ignore)(?: +{_NAMES})?",
        r"//(?P<scope>(?:go:build| *\+build) [^\n]*)",
        r"// *(?P<scope>#nosec|revive:disable|Code generated .*DO NOT EDIT)",
    ],
    "rust": [r"//[/!] *```[\w,]*(?:ignore|no_run|compile_fail|should_panic)"],
    "javascript": [
        r"@ts-(?P<scope>ignore|expect-error|nocheck)",
        rf"(?P<scope>(?:es|ox)lint-disable(?:-next-line|-line)?)(?:\s+{_NAMES})?",
        r"/\*\s*(?P<scope>(?:eslint|globals?|exported)\s[^*]{0,300})",
        r"(?P<scope>(?:biome|prettier|deno-lint)-ignore|tslint:disable|\$FlowFixMe)",
    ],
}
_IN_CODE = {
    "python": [
        r"\b(?:pytest\.)?mark\.(?P<scope>skip|skipif(?!\()|xfail)\b",
        r"\bpytest\.(?P<scope>skip|xfail|importorskip|exit)\b",
        r"\bskip(?:if|If|Unless)\((?P<scope>[^,\n]*)",  # Another condition may skip more.
        r"(?:@|\bunittest\.)(?P<scope>skip|expectedFailure)\b",
        r"\b(?P<scope>skipTest|SkipTest|collect_ignore\w*|__test__)\b",
        r"@(?:\w+\.)?no_type_check\w*",
        r"\bcast\(\s*(?:\w+\.)?Any\b",
        r"\bif not (?:\w+\.)?TYPE_CHECKING\b",
    ],
    "go": [
        r"\b(?:t|b|f|tb|T\(\))\.Skip(?:f|Now)?\(",
        r"\b(?:os|syscall)\.Exit\(0\)",  # Before the tests start, `go test` takes it for a pass.
    ],
    "rust": [
        r"#(?P<scope>!?)\[\s*(?:cfg_attr\([^\]]{0,200}?)?(?:allow|expect|warn)\s*\((?P<rules>[^)]{0,2000})\)?\]?",
        r"#\[\s*(?:cfg_attr\([^\]]{0,200}?)?(?P<scope>ignore|should_panic|rustfmt::skip)\b\]?",
        r"#!?\[\s*cfg\s*\((?!test\))(?P<scope>[^\]]{0,300})\]",
    ],
    "javascript": [
        r"\b(?:it|test|describe|suite|context|this)(?:\.\w+)?\.(?P<scope>skip|only|todo|failing|fails|fixme|skipIf|runIf)\b",
        r"(?<![\w.])(?P<scope>xit|xtest|xdescribe|fit|fdescribe)(?=\(\s*[\"'`]|\.each)",
        r"\bas\s+(?P<scope>any|never|unknown\s+as)\b",
        r"(?:[:<] *)any\b(?![\w(.])",
    ],
}
_STRING = r""""(?:[^"\\\n]|\\.){0,1000}"|'(?:[^'\\\n]|\\.){0,1000}'"""
# A patch shows only parts of a file, so nothing that spans lines is taken for a string or a comment.
_NOT_CODE = {
    "python": re.compile(rf"{_STRING}|#[^\n]*"),
    "go": re.compile(rf"{_STRING}|//[^\n]*"),
    "rust": re.compile(r'"(?:[^"\\\n]|\\.){0,1000}"|//[^\n]*'),
    "javascript": re.compile(rf"{_STRING}|//[^\n]*|/\*[^\n]{{0,1000}}?\*/"),
}


@dataclass(frozen=True)
class Mark:
    kind: tuple[str, str]
    rules: frozenset[str]  # Empty for all.
    text: str

    def is_within(self, rules: frozenset[str]) -> bool:
        return not rules or bool(self.rules and self.rules <= rules)


def language_of(name: str) -> str | None:
    _, dot, extension = name.rpartition(".")
    return next((language for language, known in _EXTENSIONS.items() if dot and extension in known.split()), None)


def find(language: str, text: str) -> list[Mark]:
    """Pragmas count even in what looks like a string, since a stray quote could make one look so."""
    sources = [(_IN_COMMENTS[language], text), (_IN_CODE[language], code(language, text))]
    return [_mark(match) for patterns, source in sources for each in patterns for match in re.finditer(each, source)]


def code(language: str, text: str) -> str:
    """Without comments, and with empty strings."""
    return _NOT_CODE[language].sub(lambda match: '""' if match[0][0] in "\"'" else "", text)


def _mark(match: re.Match[str]) -> Mark:
    groups = match.groupdict(default="")
    rules = frozenset(re.findall(r"[\w@/:-]+", groups.get("rules", ""))) - {"reason"}
    return Mark((match.re.pattern, "".join(groups.get("scope", "").split())), rules, match[0])
