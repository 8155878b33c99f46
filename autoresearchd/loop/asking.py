"""One call of the agent, paid for from the experiment's cap."""

from dataclasses import replace

from autoresearchd.agents.protocol import REPORT_FIELDS, TEXT, Reply, Role, Schema, Task, object_of, one_of
from autoresearchd.base.text import printable, tail
from autoresearchd.gate import quota
from autoresearchd.log import records
from autoresearchd.loop.attempt import Attempt, Dropped
from autoresearchd.workspace.worktrees import Worktree

LEAST_USD = 0.0001  # Claude Code refuses a cap of 0.
_CRITICS_SHARE = 0.2
_MOST_TRANSCRIPT = 400_000

_AUTHORS = ("edit", "rework")
_DOING = {
    "edit": "the agent is at work",
    "rework": "the agent is repairing",
    "critic": "the critic is reading",
    "judge": "the judge is reading",
    "case": "the agent is doing a case",
}
_ANSWERS: dict[Role, Schema] = {
    "critic": object_of({"block": {"type": "boolean"}, "why": TEXT}),
    "judge": object_of({"why": TEXT, "winner": one_of(["A", "B", "tie"])}),
}


def allowance(attempt: Attempt, role: Role) -> float:
    """What is left of the cap, less the shares of those whose turn comes later."""
    job = attempt.job
    later = _CRITICS_SHARE * (bool(job.project.critic) and role != "critic") + attempt.mode.share * (role in _AUTHORS)
    return attempt.wallet.left_usd - later * job.config.budget.experiment_usd if attempt.wallet else 0.0


def require_money(attempt: Attempt, role: Role) -> None:
    if allowance(attempt, role) < LEAST_USD:
        whom = "the cases" if role == "case" else f"the {role}"
        raise Dropped("agent_error", f"the cap left nothing for {whom}. Raise budget.experiment_usd.", status="error")


def ask(attempt: Attempt, role: Role, prompt: str, place: Worktree, *, part: float = 1) -> Reply:
    """It may spend that `part` of its allowance. Raises Dropped if its run says nothing about the idea."""
    job, budget = attempt.job, max(allowance(attempt, role) * part, LEAST_USD)
    assert attempt.wallet
    if used_up := quota.used_up(job.project.agent):  # Since the gate opened. This call could be paid overage.
        raise Dropped("rate_limited", used_up, status="error")
    job.progress.phase("editing" if role in _AUTHORS else "measuring", f"#{attempt.number}: {_DOING[role]}")
    if role == "edit":
        records.write(job.name, attempt.number, "prompt.md", prompt.encode())
    settle = attempt.wallet.open_call(budget)
    task = Task(Role(role), prompt, job.workspace, place, attempt.number, budget, job.progress.note, settle)
    reply = job.agent.run(_equipped(attempt, task))
    attempt.transcript = tail(f"{attempt.transcript}--- {role} ---\n{printable(reply.output)}\n", _MOST_TRANSCRIPT)
    records.write(job.name, attempt.number, "output.txt", attempt.transcript.encode())
    if reply.ending == "limit":
        attempt.note(reply.message)
    elif reply.ending == "rate_limited":
        raise Dropped("rate_limited", reply.message, status="error")
    elif reply.ending != "finished":
        if reply.ending == "blocked":
            job.block(reply.message)
        raise Dropped("agent_error", reply.message, status="error")
    return reply


def _equipped(attempt: Attempt, task: Task) -> Task:
    """Only an author gets the past, which holds other authors' accounts."""
    mode = attempt.mode
    if task.role not in _AUTHORS:
        return replace(task, mode=mode.name, schema=_ANSWERS.get(task.role), read_only=task.role != "case")
    usual = dict.fromkeys((*REPORT_FIELDS, "revisits"), TEXT)
    return replace(
        task,
        mode=mode.name,
        schema=object_of({**usual, **mode.fields}, ["description"]),
        read_only=mode.read_only,
        wiki=attempt.wiki,
        research=attempt.may_research,
        tried=attempt.job.past.segment.settings,
    )
