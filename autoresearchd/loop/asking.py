"""One call of the agent, paid for from the experiment's cap."""

from dataclasses import replace

from autoresearchd.agents.protocol import Reply, Role, Task
from autoresearchd.gate import quota
from autoresearchd.ledger import records
from autoresearchd.loop.attempt import Attempt, Dropped
from autoresearchd.state.text import printable
from autoresearchd.workspace.checkout import Checkout

LEAST_USD = 0.0001  # Claude Code refuses a cap of 0.
_CRITICS_SHARE = 0.2

_DOING = {"edit": "the agent is editing", "rework": "the agent is repairing", "critic": "the critic is reading"}


def allowance(attempt: Attempt, role: Role) -> float:
    """What is left of the cap, less the critic's share until it is the critic's turn."""
    job = attempt.job
    held_back = _CRITICS_SHARE * job.config.budget.experiment_usd if job.project.critic and role != "critic" else 0
    return attempt.wallet.left_usd - held_back if attempt.wallet else 0.0


def ask(attempt: Attempt, role: Role, prompt: str, place: Checkout) -> Reply:
    """Raises Dropped if the agent's run says nothing about the idea."""
    job, budget = attempt.job, max(allowance(attempt, role), LEAST_USD)
    assert attempt.wallet
    if used_up := quota.used_up(job.project.agent):  # Since the gate opened. This call could be paid overage.
        raise Dropped("rate_limited", used_up, status="error")
    job.progress.phase("measuring" if role == "critic" else "editing", f"#{attempt.number}: {_DOING[role]}")
    if role == "edit":
        records.write(job.name, attempt.number, "prompt.md", prompt.encode())
    settle = attempt.wallet.open_call(budget)
    task = Task(role, prompt, job.workspace, place, attempt.number, budget, job.progress.note, settle)
    if role != "critic":
        task = replace(task, wiki=attempt.wiki, research=attempt.may_research, tried=set(job.past.segment.settings))
    reply = job.agent.run(task)
    attempt.transcript += f"--- {role} ---\n{printable(reply.output)}\n"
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
