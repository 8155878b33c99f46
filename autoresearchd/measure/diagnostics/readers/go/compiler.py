"""Reads the messages of Go's compiler and of `go vet`."""

import re

from autoresearchd.measure.diagnostics.model import Depth, Gap, Notes, Stage, Tool
from autoresearchd.measure.diagnostics.readers.common import Diagnostic, failure

# "# example.com/m/a [example.com/m/a.test]"
HEADER = re.compile(r"# \[?(?P<package>[^\s\]]+)\]?(?: \[\S+\])?$")
# a/a.go:2:37: undefined: c
# vet: a/a.go:2:37: undeclared name: c
DIAGNOSTIC = re.compile(r"(?P<vet_failed>vet: )?(?P<file>[^\s:]+\.go):(?P<line>\d+)(?::\d+)?: (?P<message>.*)")

_SYNTAX_ERRORS = ("syntax error", "expected ", "missing ','", "illegal ", "newline in ", "string not ", "comment not ")
_LOAD_ERRORS = ("no required module", "cannot find ", "package ", "missing go.sum", "could not import", "pattern ")

# vet and the compiler print alike, so only the wording tells them apart.
_LINT_WORDINGS = [
    r"\bformat %",
    r"formatting directive",
    r"call (?:has|needs)",
    r"arg list ends",
    r"\barg .* (?:is a func|causes recursive)",
    r"unreachable code",
    r"self-assignment",
    r"(?:copies|passes) lock",
    r"non-constant format",
    r"atomic value",
    r"struct field .*\btag",
    r"unkeyed fields",
    r"cancel function",
    r"cancel var",
    r"loop variable",
    r"(?:redundant|suspect) (?:or|and)",
    r"should have signature",
    r"too small for shift",
    r"call not used",
    r"possible misuse",
    r"comparison of function",
    r"non-pointer",
    r"yields a string of one rune",
    r"before checking for errors",
    r"non-test goroutine",
    r"errors\.As",
    r"unbuffered os\.Signal",
    r"malformed name",
    r"refers to unknown",
    r" \((?:[A-Z]+\d+|[a-z]+)\)$",  # Other linters end with their name or their rule: (errcheck), (SA4006).
]
_LINT = re.compile("|".join(_LINT_WORDINGS))


def read_compiler(lines: list[str], notes: Notes) -> None:
    """Call this after `read_tests`, which notes the packages whose tests did not build."""
    unbuilt = _unbuilt_packages(notes)
    package = ""
    last_key = ""
    for line in lines:
        if header := HEADER.match(line):
            package = header["package"].removesuffix("_test")
        elif match := DIAGNOSTIC.match(line):
            if match["message"] == "too many errors":
                notes.gaps.add(Gap(Tool.GO, Depth.NAMES, package, at=last_key))
            else:
                _add(match, package, notes, blocks_tests=package in unbuilt)
                last_key = notes.errors[-1].error.key
    if not last_key:
        _add_unexplained(unbuilt, notes)


def _unbuilt_packages(notes: Notes) -> set[str]:
    return {gap.place for gap in notes.gaps if gap.tool == Tool.GO_TEST and gap.depth == Depth.NOWHERE}


def _add(match: re.Match[str], package: str, notes: Notes, *, blocks_tests: bool) -> None:
    """Notes one message. `go test` runs part of vet first, and a lint that `blocks_tests` counts as a build error."""
    diagnostic = Diagnostic(match["file"], match["line"], match["message"])
    is_lint = not match["vet_failed"] and bool(_LINT.search(diagnostic.message))
    if is_lint and not blocks_tests:
        first_word = diagnostic.message.partition(" ")[0]
        notes.add(Tool.GO_VET, diagnostic.error(Stage.LINT), diagnostic.file, rule=first_word)
        return
    depth = _depth(diagnostic.message, is_lint)
    place = _place(diagnostic.file, package, depth)
    notes.add_blocker(Tool.GO, diagnostic.error(Stage.BUILD), place, depth, stops=True)


def _depth(message: str, is_lint: bool) -> Depth:
    if message.startswith(_LOAD_ERRORS):
        return Depth.LOAD
    if is_lint:
        return Depth.LATE
    if message.startswith(_SYNTAX_ERRORS):
        return Depth.SYNTAX
    return Depth.COMPILE


def _place(file: str, package: str, depth: Depth) -> str:
    if depth == Depth.LOAD:
        return ""  # An error in loading stops the build of every package.
    folder = file.rpartition("/")[0]
    return package or folder or "."


def _add_unexplained(unbuilt: set[str], notes: Notes) -> None:
    """Notes an error for each package that did not build, where no message says why."""
    for package in sorted(unbuilt):
        error = failure(package, "does not build", stage=Stage.BUILD)
        notes.add_blocker(Tool.GO, error, package, Depth.LOAD, stops=True)
