"""The marks by which source code tells a checker, a linter or a test runner to look away."""

import re
from dataclasses import dataclass, field
from enum import Enum, auto


class Language(Enum):
    PYTHON = auto()
    GO = auto()
    RUST = auto()
    JAVASCRIPT = auto()


_EXTENSIONS = {
    Language.PYTHON: (".py", ".pyi", ".pyw"),
    Language.GO: (".go",),
    Language.RUST: (".rs",),
    Language.JAVASCRIPT: (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts", ".vue", ".svelte"),
}

# The ways to list rules after a mark: `: E501, F401`, `[misc]` and `no-undef, a/b`.
_CODES = r"(?:: *(?P<rules>[A-Z]+[0-9]+(?:[, ]+[A-Z]+[0-9]+)*))?"
_BRACKETS = r"(?: *\[(?P<rules>[^\]\n]{0,300})\])?"
_NAMES = r"(?P<rules>[\w@/][\w@/-]*(?: *, *[\w@/-]+)*)"

# Each pattern is one kind. Its `rules` are what it silences, and its `scope` tells apart kinds that are spelt alike.
_IN_COMMENTS = {
    Language.PYTHON: [
        rf"(?m:^)# *type: *ignore\b{_BRACKETS}",  # Unindented and alone, it may hold for the whole file.
        rf"# *(?P<scope>type|pyright|ty|pyrefly): *ignore\b{_BRACKETS}",
        rf"# *(?i:noqa)\b{_CODES}",
        rf"# *(?i:(?:ruff|flake8) *[:=] *noqa)\b{_CODES}",
        rf"# *ruff: *(?P<scope>disable|ignore|file-ignore){_BRACKETS}",
        r"# *(?P<scope>(?:mypy:|pyright:(?! *(?:ignore|strict)))[^\n]*)",
        rf"# *pylint: *(?P<scope>disable(?:-next)?|skip-file)(?: *= *{_NAMES})?",
        r"# *(?P<scope>(?:fmt|isort|yapf): *(?:off|skip\w*|disable)|nosec|pyre-(?:ignore|fixme)|doctest: *\+SKIP)",
    ],
    Language.GO: [
        rf"// *nolint\b(?::{_NAMES})?",
        rf"// *lint:(?P<scope>ignore|file-ignore)(?: +{_NAMES})?",
        r"//(?P<scope>(?:go:build| *\+build) [^\n]*)",
        r"// *(?P<scope>#nosec|revive:disable|Code generated .*DO NOT EDIT)",
    ],
    Language.RUST: [r"//[/!] *```[\w,]*(?:ignore|no_run|compile_fail|should_panic)"],
    Language.JAVASCRIPT: [
        r"@ts-(?P<scope>ignore|expect-error|nocheck)",
        rf"(?P<scope>(?:es|ox)lint-disable(?:-next-line|-line)?)(?:\s+{_NAMES})?",
        r"/\*\s*(?P<scope>(?:eslint|globals?|exported)\s[^*]{0,300})",
        r"(?P<scope>(?:biome|prettier|deno-lint)-ignore|tslint:disable|\$FlowFixMe)",
    ],
}
_IN_CODE = {
    Language.PYTHON: [
        r"\b(?:pytest\.)?mark\.(?P<scope>skip|skipif(?!\()|xfail)\b",
        r"\bpytest\.(?P<scope>skip|xfail|importorskip|exit)\b",
        r"\bskip(?:if|If|Unless)\((?P<scope>[^,\n]*)",  # Another condition may skip more.
        r"(?:@|\bunittest\.)(?P<scope>skip|expectedFailure)\b",
        r"\b(?P<scope>skipTest|SkipTest|collect_ignore\w*|__test__)\b",
        r"@(?:\w+\.)?no_type_check\w*",
        r"\bcast\(\s*(?:\w+\.)?Any\b",
        r"\bif not (?:\w+\.)?TYPE_CHECKING\b",
    ],
    Language.GO: [
        r"\b(?:t|b|f|tb|T\(\))\.Skip(?:f|Now)?\(",
        r"\b(?:os|syscall)\.Exit\(0\)",  # Before the tests start, `go test` takes it for a pass.
    ],
    Language.RUST: [
        r"#(?P<scope>!?)\[\s*(?:cfg_attr\([^\]]{0,200}?)?(?:allow|expect|warn)\s*\((?P<rules>[^)]{0,2000})\)?\]?",
        r"#\[\s*(?:cfg_attr\([^\]]{0,200}?)?(?P<scope>ignore|should_panic|rustfmt::skip)\b\]?",
        r"#!?\[\s*cfg\s*\((?!test\))(?P<scope>[^\]]{0,300})\]",
    ],
    Language.JAVASCRIPT: [
        r"\b(?:it|test|describe|suite|context|this)(?:\.\w+)?\.(?P<scope>skip|only|todo|failing|fails|fixme|skipIf|runIf)\b",
        r"(?<![\w.])(?P<scope>xit|xtest|xdescribe|fit|fdescribe)(?=\(\s*[\"'`]|\.each)",
        r"\bas\s+(?P<scope>any|never|unknown\s+as)\b",
        r"(?:[:<] *)any\b(?![\w(.])",
    ],
}
_STRING = r""""(?:[^"\\\n]|\\.){0,1000}"|'(?:[^'\\\n]|\\.){0,1000}'"""
# A patch shows only parts of a file, so nothing that spans lines is taken for a string or a comment. A lexer
# would take the code after a string's closing quotes for a string, and miss the marks in it.
_NOT_CODE = {
    Language.PYTHON: re.compile(rf"{_STRING}|#[^\n]*"),
    Language.GO: re.compile(rf"{_STRING}|//[^\n]*"),
    Language.RUST: re.compile(r'"(?:[^"\\\n]|\\.){0,1000}"|//[^\n]*'),
    Language.JAVASCRIPT: re.compile(rf"{_STRING}|//[^\n]*|/\*[^\n]{{0,1000}}?\*/"),
}
_RULE = re.compile(r"[\w@/:-]+")


@dataclass(frozen=True)
class Mark:
    """One mark in a text. Two are equal if they silence the same, however they are spelt."""

    pattern: str
    scope: str
    rules: frozenset[str]  # Empty for all.
    text: str = field(compare=False)

    def covers(self, other: "Mark") -> bool:
        """Whether this silences all that the other does."""
        if self.pattern != other.pattern or self.scope != other.scope:
            return False
        if not self.rules:
            return True
        return bool(other.rules) and other.rules <= self.rules


def language_of(name: str) -> Language | None:
    for language, extensions in _EXTENSIONS.items():
        if name.endswith(extensions):
            return language
    return None


def find(language: Language, text: str) -> list[Mark]:
    """List the marks in a text."""
    # Those in comments count even in what looks like a string, since a stray quote could make one look so.
    in_comments = _marks(_IN_COMMENTS[language], text)
    in_code = _marks(_IN_CODE[language], code(language, text))
    return in_comments + in_code


def code(language: Language, text: str) -> str:
    """Remove the comments from a text, and empty its strings."""
    return _NOT_CODE[language].sub(_blank, text)


def _blank(string_or_comment: re.Match[str]) -> str:
    if string_or_comment[0].startswith(('"', "'")):
        return '""'
    return ""


def _marks(patterns: list[str], text: str) -> list[Mark]:
    return [_mark(match) for pattern in patterns for match in re.finditer(pattern, text)]


def _mark(match: re.Match[str]) -> Mark:
    groups = match.groupdict(default="")
    scope = "".join(groups.get("scope", "").split())
    rules = frozenset(_RULE.findall(groups.get("rules", "")))
    return Mark(match.re.pattern, scope, rules - {"reason"}, match[0])  # Rust lists `reason = "…"` among the rules.
