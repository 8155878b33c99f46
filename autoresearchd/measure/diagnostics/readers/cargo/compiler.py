"""Reads the messages of Rust's compiler and of Clippy, as cargo prints them."""

import re
from dataclasses import dataclass, field

from autoresearchd.measure.diagnostics.model import Depth, Error, Gap, Notes, Stage, Tool
from autoresearchd.measure.diagnostics.readers.common import Diagnostic, failure, matches

#    Compiling m v0.1.0 (/project)
#     Finished `dev` profile [unoptimized + debuginfo] target(s) in 0.07s
_STATUS = re.compile(r" +(?:(?:Compiling|Checking) (?P<crate>\S+) v\d|(?P<finished>Finished) .*target\(s\))")
# error[E0308]: mismatched types
# src/lib.rs:2:33: error[E0308]: mismatched types
_ERROR = re.compile(r"(?:(?P<file>[^\s:]+\.rs):(?P<line>\d+):\d+: )?error(?:\[E(?P<code>\d{4})\])?: (?P<message>.*)")
#  --> src/lib.rs:2:33
_ARROW = re.compile(r" *--> (?P<file>[^:]+):(?P<line>\d+):\d+$")
#   = note: `-D clippy::needless-return` implied by `-D warnings`
_LINT_NOTE = re.compile(r" *= (?:note|help): .*(?:`-[DF] |#\[(?:deny|forbid)\(|rust-clippy)")
# error: could not compile `m` (lib test) due to 2 previous errors
_NOT_COMPILED = re.compile(
    r"error: could not compile `(?P<crate>[^`]+)`(?: \((?P<target>[^)]*)\))?(?: due to (?P<total>\d{1,9}))?"
)
_QUOTED_CODE = re.compile("`[^`]*`")

_UNRESOLVED_NAME_CODES = {432, 433, 463, 583}
_BORROW_CHECKER_CODES = {373, 381, 382, 384, 499, *range(500, 511), 515, 521, 594, 596, 597, 713, 716}
_LIBRARY_TARGETS = (None, "lib", "build script")  # Older versions of cargo name no target.


@dataclass
class _Message:
    """One error of the compiler, as far as its lines have been read."""

    file: str
    line: str
    code: int  # 0 if it has none, as with syntax errors and lints.
    text: str
    has_lint_note: bool = False

    def feed(self, line: str) -> None:
        arrow = _ARROW.match(line)
        if arrow and not self.file:
            self.file = arrow["file"]
            self.line = arrow["line"]
        elif _LINT_NOTE.match(line):
            self.has_lint_note = True

    def error(self, stage: Stage) -> Error:
        return Diagnostic(self.file, self.line, self.text).error(stage)


@dataclass
class _Crate:
    """A crate of which at least one target did not compile."""

    name: str
    messages: list[_Message] = field(default_factory=list)
    total: int = 0  # The number of its errors, by cargo's count.
    library_is_broken: bool = False

    def add_target(self, summary: re.Match[str], messages: list[_Message]) -> None:
        self.messages += [message for message in messages if message.file or message.code]
        self.total = max(self.total, int(summary["total"] or 1))  # Targets share files, and so errors.
        if summary["target"] in _LIBRARY_TARGETS:
            self.library_is_broken = True

    def depth(self, within_target: Depth) -> int:
        """Puts the errors of binaries and tests deeper than all those of the library that they need."""
        if self.library_is_broken:
            return within_target
        return Depth.LATE + within_target


def read_compiler(lines: list[str], notes: Notes) -> None:
    crates = _broken_crates(lines)
    unnamed = 0
    for crate in crates:
        _add_crate(crate, notes)
        unnamed += crate.total - max(len(crate.messages), 1)
    notes.add_unnamed(Tool.CARGO, Stage.BUILD, unnamed, Depth.SYNTAX)
    _note_progress(lines, {crate.name for crate in crates}, notes)


def _broken_crates(lines: list[str]) -> list[_Crate]:
    """Sorts the errors into crates. Those of a target come before the line that says that it did not compile."""
    crates: dict[str, _Crate] = {}
    pending: list[_Message] = []
    current = None
    for line in lines:
        if summary := _NOT_COMPILED.match(line):
            name = summary["crate"]
            crates.setdefault(name, _Crate(name)).add_target(summary, pending)
            pending = []
            current = None
        elif error := _ERROR.match(line):
            current = _Message(error["file"] or "", error["line"] or "", int(error["code"] or 0), error["message"])
            pending.append(current)
        elif line.startswith("warning"):
            current = None
        elif current:
            current.feed(line)
    return list(crates.values())


def _add_crate(crate: _Crate, notes: Notes) -> None:
    if not crate.messages:
        error = failure(crate.name, "does not compile", stage=Stage.BUILD)
        notes.add_blocker(Tool.CARGO, error, crate.name, Depth.SYNTAX, stops=True)
    has_lints = any(message.has_lint_note for message in crate.messages)  # Only a lint's first error has the note.
    for message in crate.messages:
        if has_lints and not message.code:
            _add_lint(crate, message, notes)
        else:
            depth = crate.depth(_depth_of(message.code))
            notes.add_blocker(Tool.CARGO, message.error(Stage.BUILD), crate.name, depth, stops=True)


def _add_lint(crate: _Crate, message: _Message, notes: Notes) -> None:
    """Notes a denied lint, which fails its target and so hides the lints of later targets and of other crates."""
    depth = crate.depth(Depth.LATE)
    rule = _QUOTED_CODE.sub("", message.text)
    notes.add(Tool.CLIPPY, message.error(Stage.LINT), crate.name, depth, rule)
    notes.gaps.add(Gap(Tool.CLIPPY, depth, crate.name))
    notes.gaps.add(Gap(Tool.CLIPPY, Depth.NOWHERE, at=crate.name))


def _depth_of(code: int) -> Depth:
    if not code:
        return Depth.SYNTAX
    if code in _UNRESOLVED_NAME_CODES:
        return Depth.NAMES
    if code in _BORROW_CHECKER_CODES:
        return Depth.BORROW
    return Depth.COMPILE


def _note_progress(lines: list[str], broken: set[str], notes: Notes) -> None:
    """Notes which crates compiled, by cargo's status lines."""
    statuses = matches(_STATUS, lines)
    if not statuses:
        return
    notes.tools[Tool.CARGO] = True
    if broken or statuses[-1]["finished"]:
        started = {status["crate"] for status in statuses if status["crate"]}
        notes.built |= started - broken
    else:  # Neither finished nor refused by the compiler, as when a build script fails.
        notes.gaps.add(Gap(Tool.CARGO, Depth.NOWHERE))
