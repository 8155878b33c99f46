"""Finding what a patch does to silence errors rather than fix them."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from fnmatch import fnmatchcase

from autoresearchd.base.text import one_line
from autoresearchd.modes.fix import pragmas

_CONFIGS = """
    ruff.toml .ruff.toml mypy.ini .mypy.ini .flake8 pylintrc .pylintrc pyrightconfig.json ty.toml pyrefly.toml
    .eslintrc .eslintrc.* eslint.config.* .eslintignore eslint-suppressions.json tsconfig*.json jsconfig*.json
    biome.json biome.jsonc .oxlintrc.json .prettierrc* prettier.config.* .prettierignore
    .golangci.* staticcheck.conf clippy.toml .clippy.toml rustfmt.toml .rustfmt.toml .gitignore .ignore
""".split()
# Files that configure other things too. A hunk need not show its section, so the keys must tell.
_SHARED = "pyproject.toml setup.cfg tox.ini pytest.ini cargo.toml package.json config.toml".split()
_SETTING = re.compile(
    r"""\s*(?:\[+(?:tool\.)?(?:ruff|mypy|flake8|pylint|pyright|pytest|(?:workspace\.)?lints)\b|["']?(?:"""
    r"[\w.-]*(?:ignore|exclude|select|disable)[\w-]*|strict\w*|(?:dis)?allow_\w+|warn_\w+|check_untyped_defs"
    r"|follow_imports|(?:max-)?line-length|report[A-Z]\w+|typeCheckingMode|addopts|testpaths|eslint(?:Config|Ignore)"
    r"""|rustflags|autotests|doctest|harness)["']?\s*[=:]|.*=\s*"allow"|(?:.*[\[,]\s*)?["'][A-Z]{1,5}\d{1,4}["'])"""
)
_SECTION = re.compile(r"\[+[\w.:*\"' -]+\]+\s*$")
_TEST_FUNCTION = re.compile(r"#\[\s*(?:\w+::)*(?:test|rstest|test_case)\b")
_QUOTED = re.compile(rb"\\([0-7]{3}|.)")


@dataclass
class _File:
    path: str
    is_new: bool = False
    is_deleted: bool = False
    is_emptied: bool = False
    is_binary: bool = False
    is_one_hunk_from_top: bool = False
    hunks: list[list[str]] = field(default_factory=list)

    def text(self, signs: str) -> str:
        return "\n".join(line[1:] for hunk in self.hunks for line in hunk if line[0] in signs)


def added(patch: bytes) -> list[str]:
    """`patch` is from `git diff-tree -p --no-renames`."""
    return [f"{one_line(file.path, 120)} {what}" for file in _files(patch) for what in _suppressions(file)]


def _suppressions(file: _File) -> Iterator[str]:
    name = file.path.rpartition("/")[2].lower()
    language = pragmas.language_of(name)
    if any(fnmatchcase(name, pattern) for pattern in _CONFIGS) or (name in _SHARED and _changes_settings(file)):
        yield "changes what is checked"
    elif language and file.is_deleted:
        yield "is deleted"
    elif language and (file.is_emptied or _is_gutted(file, language)):
        yield "is emptied"
    elif file.is_new and name.endswith((".pyi", ".d.ts")):
        yield "is a new stub, which a type checker believes over the code"
    elif language and file.is_binary:
        yield "is binary to git, so its changes cannot be read"
    elif language:
        # With the context, a mark that spans lines is whole on both sides.
        before, after = (pragmas.find(language, file.text(signs)) for signs in (" -", " +"))
        yield from dict.fromkeys(f"adds `{one_line(mark.text, 60)}`" for mark in _uncovered(before, after))
        tests = [len(_TEST_FUNCTION.findall(pragmas.code(language, file.text(sign)))) for sign in (" -", " +")]
        if language == "rust" and tests[1] < tests[0]:
            yield "removes a `#[test]` function"


def _uncovered(before: list[pragmas.Mark], after: list[pragmas.Mark]) -> Iterator[pragmas.Mark]:
    """The marks that no earlier one accounts for. One without rules silences everything, so it accounts for any."""
    old, new = (Counter((mark.kind, mark.rules) for mark in marks) for marks in (before, after))
    spare, extra = old - new, new - old
    for mark in sorted(after, key=lambda mark: -len(mark.rules)):
        if extra[mark.kind, mark.rules] <= 0:
            continue
        extra[mark.kind, mark.rules] -= 1
        wider = [key for key in spare if spare[key] and key[0] == mark.kind and mark.is_within(key[1])]
        if wider:
            spare[min(wider, key=lambda key: (not key[1], len(key[1])))] -= 1
        else:
            yield mark


def _changes_settings(file: _File) -> bool:
    for hunk in file.hunks:
        in_settings = False
        for line in hunk:
            if _SECTION.match(line[1:]):
                in_settings = bool(_SETTING.match(line[1:]))
            if line[0] != " " and line[1:].strip() and (in_settings or _SETTING.match(line[1:500])):
                return True
    return False


def _is_gutted(file: _File, language: str) -> bool:
    """Only comments are left. With three lines of context, a hunk that ends in fewer reaches the file's end."""
    if not file.is_one_hunk_from_top or all(line[0] == " " for line in file.hunks[0][-3:]):
        return False
    before, after = (pragmas.code(language, file.text(signs)) for signs in (" -", " +"))
    return bool(before.strip()) and bool(re.fullmatch(r"\s*(?:pass|package \w+|export \{\};?)?", after.rstrip()))


def _files(patch: bytes) -> list[_File]:
    files: list[_File] = []
    for raw in patch.split(b"\n"):
        line = raw.decode(errors="replace")
        if line.startswith("diff --git "):
            files.append(_File(_path(raw.removeprefix(b"diff --git "))))
        elif not files:
            continue
        elif line.startswith("@@ "):
            files[-1].is_emptied = " +0,0 @@" in line[:40]
            files[-1].is_one_hunk_from_top = not files[-1].hunks and line.startswith(("@@ -1,", "@@ -1 "))
            files[-1].hunks.append([])
        elif files[-1].hunks and line.startswith((" ", "+", "-")):
            files[-1].hunks[-1].append(line)
        else:
            files[-1].is_binary |= line.startswith(("Binary files ", "GIT binary patch"))
            files[-1].is_new |= line.startswith("new file mode")
            files[-1].is_deleted |= line.startswith("deleted file mode")
    return files


def _path(pair: bytes) -> str:
    """Without renames both names are the same, which settles where one with spaces ends."""
    name = pair[len(pair) // 2 + 1 :]
    if name.startswith(b'"'):
        name = _QUOTED.sub(
            lambda match: bytes([int(match[1], 8) % 256]) if match[1].isdigit() else match[1], name[1:-1]
        )
    return name[2:].decode(errors="replace")
