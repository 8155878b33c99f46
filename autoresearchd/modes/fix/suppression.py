"""Finding what a patch does to silence errors rather than fix them."""

import math
import posixpath
import re
from collections import Counter
from fnmatch import fnmatchcase

from autoresearchd.base.text import one_line
from autoresearchd.git.patch import ChangedFile, Hunk, parse
from autoresearchd.modes.fix import pragmas
from autoresearchd.modes.fix.pragmas import Language, Mark

_CONFIGS = """
    ruff.toml .ruff.toml mypy.ini .mypy.ini .flake8 pylintrc .pylintrc pyrightconfig.json ty.toml pyrefly.toml
    .eslintrc .eslintrc.* eslint.config.* .eslintignore eslint-suppressions.json tsconfig*.json jsconfig*.json
    biome.json biome.jsonc .oxlintrc.json .prettierrc* prettier.config.* .prettierignore
    .golangci.* staticcheck.conf clippy.toml .clippy.toml rustfmt.toml .rustfmt.toml .gitignore .ignore
""".split()
# Files that configure other things too. A hunk need not show its section, so the keys must tell.
_SHARED_CONFIGS = "pyproject.toml setup.cfg tox.ini pytest.ini cargo.toml package.json config.toml".split()

_CHECKER_SECTION = r"\[+(?:tool\.)?(?:ruff|mypy|flake8|pylint|pyright|pytest|(?:workspace\.)?lints)\b"
_CHECKER_KEY = (
    r"[\w.-]*(?:ignore|exclude|select|disable)[\w-]*|strict\w*|(?:dis)?allow_\w+|warn_\w+|check_untyped_defs"
    r"|follow_imports|(?:max-)?line-length|report[A-Z]\w+|typeCheckingMode|addopts|testpaths|eslint(?:Config|Ignore)"
    r"|rustflags|autotests|doctest|harness"
)
_ALLOWED_LINT = r'.*=\s*"allow"'
_LISTED_RULE = r"""(?:.*[\[,]\s*)?["'][A-Z]{1,5}\d{1,4}["']"""
_SETTING = re.compile(
    rf"""\s*(?:{_CHECKER_SECTION}|["']?(?:{_CHECKER_KEY})["']?\s*[=:]|{_ALLOWED_LINT}|{_LISTED_RULE})"""
)
_LONGEST_SETTING = 499  # The pattern is slow on a very long line.
_SECTION = re.compile(r"\[+[\w.:*\"' -]+\]+\s*$")

_STUBS = (".pyi", ".d.ts")
_RUST_TEST = re.compile(r"#\[\s*(?:\w+::)*(?:test|rstest|test_case)\b")
_EMPTY_MODULE = re.compile(r"\s*(?:pass|package \w+|export \{\};?)?")
_CONTEXT_LINES = 3


def added(patch: bytes) -> list[str]:
    """Describe each way in which a patch silences errors. `patch` is from `git diff-tree -p --no-renames`."""
    return [f"{one_line(file.path, 120)} {what}" for file in parse(patch) for what in _suppressions(file)]


def _suppressions(file: ChangedFile) -> list[str]:
    name = posixpath.basename(file.path).lower()
    if _changes_config(file, name):
        return ["changes what is checked"]
    language = pragmas.language_of(name)
    if language is None:
        return []
    if file.is_deleted:
        return ["is deleted"]
    if _is_emptied(file, language):
        return ["is emptied"]
    if file.is_new and name.endswith(_STUBS):
        return ["is a new stub, which a type checker believes over the code"]
    if file.is_binary:
        return ["is binary to git, so its changes cannot be read"]
    found = _added_marks(file, language)
    if language == Language.RUST and _count_rust_tests(file.after) < _count_rust_tests(file.before):
        found.append("removes a `#[test]` function")
    return found


def _changes_config(file: ChangedFile, name: str) -> bool:
    if any(fnmatchcase(name, pattern) for pattern in _CONFIGS):
        return True
    return name in _SHARED_CONFIGS and any(_changes_setting(hunk) for hunk in file.hunks)


def _changes_setting(hunk: Hunk) -> bool:
    """Whether a hunk changes a line in a checker's section, or one that looks like a checker's setting."""
    in_checker_section = False
    for line in hunk.lines:
        if _SECTION.match(line.text):
            in_checker_section = bool(_SETTING.match(line.text))
        if not line.is_changed or not line.text.strip():
            continue
        if in_checker_section or _SETTING.match(line.text[:_LONGEST_SETTING]):
            return True
    return False


def _is_emptied(file: ChangedFile, language: Language) -> bool:
    """Whether nothing is left of a file, or only comments and the least that the language asks for."""
    if len(file.hunks) != 1:
        return False
    (hunk,) = file.hunks
    if hunk.new_start == 0:
        return True
    if not _shows_whole_file(hunk):
        return False
    had_code = bool(pragmas.code(language, file.before).strip())
    left = pragmas.code(language, file.after).rstrip()
    return had_code and bool(_EMPTY_MODULE.fullmatch(left))


def _shows_whole_file(hunk: Hunk) -> bool:
    """A hunk that ends in fewer lines of context than usual has reached the file's end."""
    reaches_end = any(line.is_changed for line in hunk.lines[-_CONTEXT_LINES:])
    return hunk.old_start == 1 and reaches_end


def _added_marks(file: ChangedFile, language: Language) -> list[str]:
    # With the context, a mark that spans lines is whole on both sides.
    before = pragmas.find(language, file.before)
    after = pragmas.find(language, file.after)
    descriptions = [f"adds `{one_line(mark.text, 60)}`" for mark in _uncovered(before, after)]
    return list(dict.fromkeys(descriptions))


def _uncovered(before: list[Mark], after: list[Mark]) -> list[Mark]:
    """List the new marks, apart from those that take the place of a removed one that silenced as much or more."""
    removed = Counter(before) - Counter(after)
    new = Counter(after) - Counter(before)
    uncovered = []
    for mark in sorted(after, key=lambda mark: len(mark.rules), reverse=True):
        if new[mark] == 0:
            continue
        new[mark] -= 1
        wider = [old for old in removed if removed[old] > 0 and old.covers(mark)]
        if wider:
            removed[min(wider, key=_breadth)] -= 1
        else:
            uncovered.append(mark)
    return uncovered


def _breadth(mark: Mark) -> float:
    """Count the rules that a mark silences. One that names none silences all."""
    return len(mark.rules) or math.inf


def _count_rust_tests(text: str) -> int:
    return len(_RUST_TEST.findall(pragmas.code(Language.RUST, text)))
