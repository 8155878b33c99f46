"""Finds where each session of pytest begins and ends. A test's captured output may hold other sessions, or parts."""

import re
from dataclasses import dataclass

# ===== test session starts =====
_HEADER = re.compile(r"=+ test session starts =+$")
# test_calc.py FF..          [100%]
PROGRESS = re.compile(r"(?:\S+\.\w+ )?(?P<marks>[.FEsxXuR,-]+) +\[ *(?:\d+%|\d+/\d+)\]$")
# ===== FAILURES =====
# !!!!! stopping after 1 failures !!!!!
SECTION = re.compile(r"=+ (?:FAILURES|ERRORS|short test summary info) =+$|!+ (?:Interrupted|stopping|_pytest)")
_TOTAL = r"\d+ (?:failed|passed|skipped|deselected|xfailed|xpassed|warnings?|errors?|rerun|subtests \w+)"
# ===== 2 failed, 2 passed in 0.06s =====
SUMMARY = re.compile(rf"(?:=+ )?(?P<totals>(?:{_TOTAL}(?:, )?)+|no tests ran) in [\d.]+s(?: \([^)]*\))?(?: =+)?$")


def find_sessions(lines: list[str]) -> list[range]:
    """Returns the line numbers of each session. It ends with its last summary, or with the output if it has none."""
    sessions: list[_Session] = []
    for index, line in enumerate(lines):
        if _begins_session(line, sessions):
            sessions.append(_Session(start=index))
        if sessions:
            sessions[-1].feed(index, line)
    return [range(session.start, session.end or len(lines)) for session in sessions]


@dataclass
class _Session:
    """A session, as far as it has been read."""

    start: int
    after_own_summary: int | None = None
    after_any_summary: int | None = None
    has_captured_output: bool = False
    is_in_nested_session: bool = False

    @property
    def end(self) -> int | None:
        return self.after_own_summary or self.after_any_summary

    def feed(self, index: int, line: str) -> None:
        if _is_opening(line):
            self.is_in_nested_session = self.has_captured_output
        elif SUMMARY.match(line):
            self.after_any_summary = index + 1
            if not self.is_in_nested_session:
                self.after_own_summary = index + 1
            self.is_in_nested_session = False
        elif line.startswith("-") and "- Captured " in line:
            self.has_captured_output = True


def _begins_session(line: str, sessions: list[_Session]) -> bool:
    if sessions:
        return sessions[-1].after_own_summary is not None and _is_opening(line)
    # With -q, a session whose tests cannot be collected prints neither a header nor progress.
    return _is_opening(line) or bool(SUMMARY.match(line) or SECTION.match(line))


def _is_opening(line: str) -> bool:
    return bool(_HEADER.match(line) or PROGRESS.match(line))
