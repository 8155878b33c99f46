"""`debug`: one hypothesis an experiment, confirmed only by a reproduction that is seen to fail."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import ClassVar

from autoresearchd.agents.protocol import TEXT, Schema, one_of
from autoresearchd.base import locks
from autoresearchd.base.text import one_line, printable
from autoresearchd.experiment.prompt.layout import Section, bullets
from autoresearchd.log import likeness, records, rows, wording
from autoresearchd.loop import census
from autoresearchd.loop.attempt import Attempt, Dropped
from autoresearchd.loop.job import Job
from autoresearchd.loop.modes.mode import Mode, Proof
from autoresearchd.loop.runner import new_seed
from autoresearchd.workspace.survey import survey
from autoresearchd.workspace.workspace import CommandFailed
from autoresearchd.workspace.worktrees import Worktree

RUNS = 2

_CANNOT_RUN = (126, 127)
_MOST_COMMAND = 1000


class Debug(Mode):
    name = "debug"
    merges = False
    proves_winners = True
    fields: ClassVar[Mapping[str, Schema]] = {"result": one_of(rows.RESULTS), "reproduction": TEXT}
    instructions = """\
You are one step of an unattended search for the cause of a symptom. Nobody can answer you now.

Test one hypothesis: one that names a cause, and that an experiment could show to be false. Take the likeliest that has
not been examined. Read, instrument and run the code as you like. Your edits to existing files are thrown away.

To confirm it, write a reproduction: a command, with any new files that it needs, which fails because of this cause and
would pass once that is repaired. It is run for you on the untouched code, and must fail every time.

End with a JSON object on one line:

- `hypothesis`: the cause that you tested, with its file and function
- `description`: the same in at most 70 characters
- `result`: `confirmed`, `disproven` or `inconclusive`
- `reproduction`: if it is confirmed, the shell command, with paths relative to the working folder
- `learned`: the evidence
- `next`: the hypothesis to test next, if you have one
- `question`: anything that only the project's owner can settle"""

    def prove(self, proof: Proof) -> None:
        census.of_baseline(proof)

    def brief(self, attempt: Attempt) -> list[Section]:
        known = [wording.finding(each.finding) for each in attempt.job.past.findings.unresolved()]
        return [
            Section("## What the project's commands report", attempt.baseline.detail, 3),
            Section("## Confirmed already\n\nLook for other causes.", bullets(known), 2),
        ]

    def describe(self, attempt: Attempt, files: list[str]) -> str:
        return one_line(attempt.report.get("hypothesis", ""), 100)

    def takes(self, attempt: Attempt, path: str, *, new: bool) -> bool:
        """Only new files, and none that would change how the project's own code is run."""
        return (
            new
            and not path.startswith("../")
            and (attempt.rules.is_new_test(path) or not attempt.rules.is_frozen(path, new=True))
        )

    def compare(self, attempt: Attempt) -> None:
        result, command = str(attempt.answer.get("result")).strip().lower(), attempt.answer.get("reproduction")
        if result == "disproven":
            raise ending("disproven", "")
        if not isinstance(command, str) or not command.strip():
            raise ending(
                "inconclusive", "it is said to be confirmed, but has no reproduction" * (result == "confirmed")
            )
        if result == "inconclusive":
            raise ending("inconclusive", "")
        if len(command) > _MOST_COMMAND or printable(command) != command:
            raise ending(
                "inconclusive", f"the reproduction must be a plain command of at most {_MOST_COMMAND:,} characters"
            )
        failure = _verify(attempt, command.strip())
        attempt.evidence.findings = [_finding(attempt, command.strip())]
        raise ending("confirmed", str(failure))


def ending(reason: str, detail: str) -> Dropped:
    return Dropped(reason, detail, status="finding")


@contextmanager
def reproducing(job: Job, commit: str, experiment: int) -> Iterator[Worktree | None]:
    """A fresh checkout with the files of an experiment's reproduction, or None if they no longer fit."""
    patch = records.read(job.name, experiment, "patch")
    with job.workspace.worktree("run-0000-p", commit) as place:
        yield place if not patch or place.apply(patch) else None


def failure_of(job: Job, place: Worktree, command: str) -> CommandFailed | None:
    job.progress.phase("measuring", "running the reproduction")
    try:
        job.workspace.check(place, command, env={"AUTORESEARCH_SEED": str(new_seed())})
    except CommandFailed as failure:
        return failure
    return None


def _verify(attempt: Attempt, command: str) -> CommandFailed:
    job = attempt.job
    with locks.hold(locks.MEASURE), reproducing(job, attempt.base, attempt.number) as place:
        if place is None:
            raise ending("inconclusive", "the reproduction's files are too large, or the set-up is in their way")
        for run in range(RUNS):
            if (failure := failure_of(job, place, command)) is None:
                raise ending(
                    "inconclusive", f"the reproduction {'passed when run again' if run else 'passes on the base'}"
                )
        assert failure
        if failure.result.code in _CANNOT_RUN:
            raise ending("inconclusive", f"the reproduction cannot be run: {failure}")
        for path in survey(job.repository, job.project, attempt.base).in_scope:
            if place.is_entry(path) and not attempt.rules.is_frozen(path):
                (place.folder / path).unlink()
        if (control := failure_of(job, place, command)) and _outline(control) == _outline(failure):
            raise ending("inconclusive", f"the reproduction fails in the same way with the code deleted: {failure}")
    return failure


def _outline(failure: CommandFailed) -> tuple[int, str]:
    return failure.result.code, re.sub(r"0x[0-9a-f]+|[0-9]+", "0", failure.result.output)


def _finding(attempt: Attempt, command: str) -> rows.Finding:
    job, findings = attempt.job, attempt.job.past.findings
    title = attempt.report.get("hypothesis") or attempt.report.get("description") or one_line(command)
    patch = records.read(job.name, attempt.number, "patch")
    for known in findings.known.values():
        is_same_run = (
            known.finding.reproduction == command and records.read(job.name, known.experiment, "patch") == patch
        )
        if is_same_run or likeness.overlap(title, known.finding.title) >= likeness.SAME:
            attempt.note(f"the same as finding {known.finding.id}")
            return rows.Finding(id=known.finding.id, title=title, reproduction=command)
    return rows.Finding(id=findings.last_id + 1, title=title, reproduction=command)
