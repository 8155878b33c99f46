"""`debug`: one hypothesis an experiment, confirmed only by a reproduction that is seen to fail."""

import re
from collections.abc import Mapping
from typing import ClassVar

from autoresearchd.agents.protocol import TEXT, Schema
from autoresearchd.base.text import bullets, one_line, printable
from autoresearchd.experiment.bench import Bench
from autoresearchd.experiment.mode import Mode, Proof, RunFlags
from autoresearchd.experiment.model import PASSED, Found, Plan, Proposal, Result
from autoresearchd.experiment.prompt.layout import Section
from autoresearchd.log import likeness, rows, wording
from autoresearchd.log.fold.findings import KnownFinding
from autoresearchd.log.words import Reason
from autoresearchd.modes.findings import claims
from autoresearchd.modes.findings.reproduction import RUNS, Reproduction
from autoresearchd.modes.fix import errors
from autoresearchd.workspace.failure import CommandFailed
from autoresearchd.workspace.scope.survey import Survey, survey
from autoresearchd.workspace.worktrees import Worktree

_CANNOT_RUN = (126, 127)  # The shell's exit codes.
_MOST_COMMAND = 1000
_INSTRUCTIONS = """\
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


def offers_a_reproduction(proposal: Proposal, bench: Bench) -> Result:
    claimed = claims.result_of(proposal.answer)
    command = proposal.answer.get("reproduction")
    if claimed == Reason.DISPROVEN:
        return Found(Reason.DISPROVEN)
    if claimed == Reason.INCONCLUSIVE:
        return Found(Reason.INCONCLUSIVE)
    if not isinstance(command, str) or not command.strip():
        if claimed == Reason.CONFIRMED:
            return _inconclusive("it is said to be confirmed, but has no reproduction")
        return Found(Reason.INCONCLUSIVE)
    if len(command) > _MOST_COMMAND or printable(command) != command:
        return _inconclusive(f"the reproduction must be a plain command of at most {_MOST_COMMAND:,} characters")
    return PASSED


def reproduction_fails(proposal: Proposal, bench: Bench) -> Found:
    """It must fail every time, and because of the project's code."""
    plan = proposal.plan
    reproduction = Reproduction(bench.workspace, proposal.answer["reproduction"].strip(), plan.number)
    bench.sides.report("running the reproduction")
    with reproduction.set_up_on(plan.base) as worktree:
        if worktree is None:
            return _inconclusive("the reproduction's files are too large, or the set-up is in their way")
        failure = reproduction.failure_in(worktree)
        if failure is None:
            return _inconclusive("the reproduction passes on the base")
        for _ in range(RUNS - 1):
            failure = reproduction.failure_in(worktree)
            if failure is None:
                return _inconclusive("the reproduction passed when run again")
        if failure.result.code in _CANNOT_RUN:
            return _inconclusive(f"the reproduction cannot be run: {failure}")

        _delete_the_code(worktree, plan)
        control = reproduction.failure_in(worktree)
        if control and _outline(control) == _outline(failure):
            return _inconclusive(f"the reproduction fails in the same way with the code deleted: {failure}")
    return Found(Reason.CONFIRMED, str(failure), [_finding(proposal, reproduction, bench)])


class Debug(Mode):
    name = "debug"
    checks = (
        offers_a_reproduction,
        reproduction_fails,
    )
    commands_may_fail = True
    instructions = _INSTRUCTIONS
    answer_fields: ClassVar[Mapping[str, Schema]] = {"result": claims.RESULT, "reproduction": TEXT}
    allowed_flags = RunFlags(fix=True)

    def prove(self, baseline: rows.Baseline, files: Survey, earlier: rows.Baseline | None) -> Proof:
        _, proof = errors.count_on_base(self._workspace, self._progress, baseline.commit)
        return proof

    def brief(self, plan: Plan) -> list[Section]:
        known = [wording.finding(each.finding) for each in self._log.past.findings.unresolved()]
        return [
            Section("## What the project's commands report", plan.baseline.detail, 3),
            Section("## Confirmed already\n\nLook for other causes.", bullets(known), 2),
        ]

    def includes_file(self, plan: Plan, path: str, *, is_new: bool) -> bool:
        """A candidate holds only new files, and none that would change how the project's own code is run."""
        if not is_new or path.startswith("../"):
            return False
        return plan.rules.is_new_test(path) or not plan.rules.is_frozen(path, new=True)

    def describe(self, proposal: Proposal, files: list[str]) -> str:
        return one_line(proposal.account.hypothesis, 100)


def _inconclusive(detail: str) -> Found:
    return Found(Reason.INCONCLUSIVE, detail)


def _delete_the_code(worktree: Worktree, plan: Plan) -> None:
    for path in survey(worktree.repository, plan.project, plan.base).in_scope:
        if worktree.is_entry(path) and not plan.rules.is_frozen(path):
            (worktree.folder / path).unlink()


def _outline(failure: CommandFailed) -> tuple[int, str]:
    """A failure without its addresses, times and other numbers."""
    return failure.result.code, re.sub(r"0x[0-9a-f]+|[0-9]+", "0", failure.result.output)


def _finding(proposal: Proposal, reproduction: Reproduction, bench: Bench) -> rows.Finding:
    """A bug that is known already keeps its id."""
    findings = bench.past.findings
    title = proposal.account.hypothesis or proposal.account.description or one_line(reproduction.command)
    for known in findings.known.values():
        if _is_same_bug(known, title, reproduction):
            bench.note(f"the same as finding {known.finding.id}")
            return rows.Finding(id=known.finding.id, title=title, reproduction=reproduction.command)
    return rows.Finding(id=findings.last_id + 1, title=title, reproduction=reproduction.command)


def _is_same_bug(known: KnownFinding, title: str, reproduction: Reproduction) -> bool:
    theirs = Reproduction(reproduction.workspace, known.finding.reproduction, known.experiment)
    if theirs.command == reproduction.command and theirs.patch == reproduction.patch:
        return True
    return likeness.overlap(title, known.finding.title) >= likeness.SAME
