"""The last check: a fresh agent reads the winning diff, without the author's account of it."""

from autoresearchd.base.text import one_line
from autoresearchd.experiment.checks import seeds
from autoresearchd.loop import asking, prompts
from autoresearchd.loop.attempt import Attempt, Dropped
from autoresearchd.workspace import worktrees


def review(attempt: Attempt) -> None:
    job = attempt.job
    if attempt.reviewed or not job.project.critic:
        return
    if seeds.is_only_change(attempt.change.patch):
        raise Dropped("critic_blocked", "only a random seed changed, so the gain is luck")
    asking.require_money(attempt, "critic")
    with worktrees.create(job.repository, job.project, f"exp-{attempt.number:04d}-c", attempt.change.commit) as place:
        place.detach_from_repository()
        answer = asking.ask(attempt, "critic", prompts.for_critic(attempt), place).answer
    if answer.get("block") is True:
        raise Dropped("critic_blocked", one_line(str(answer.get("why") or "the critic gave no reason"), 600))
    if answer.get("block") is not False:
        wanted = 'the critic did not answer {"block": true | false, "why": "…"}'
        raise Dropped("agent_error", f"{wanted}. Make the agent answer so, or set `critic: false`.", status="error")
    attempt.reviewed = True
