"""An author's calls to its agent over all rounds, within one time limit and one share of the cap."""

import time
from collections.abc import Callable
from dataclasses import replace

from autoresearchd.agents.protocol import Ending, Reply, Role, Session, Terms
from autoresearchd.experiment.paid_agent import AgentFailed, PaidAgent
from autoresearchd.experiment.prompt.rounds import WRAP_UP

# So much of the time and the money is kept for the account and the notes.
_SHARE_FOR_WRAP_UP = 0.1
_SECONDS_FOR_WRAP_UP = 60
_SHARE_WORTH_A_ROUND = 0.05

Ask = Callable[[Role, str, Terms], Reply]


class Conversation:
    """Only the agent's own runs count towards its time, and measuring does not."""

    def __init__(self, agent: PaidAgent, ask: Ask) -> None:
        self._agent = agent
        self._ask = ask
        self._session = Session() if agent.agent.can_resume else None
        self._has_ended = False
        self._wrap_up_usd = 0.0
        self._limit_seconds = agent.workspace.seconds
        self.seconds_left = self._limit_seconds
        if self._session:
            self._wrap_up_usd = _SHARE_FOR_WRAP_UP * agent.allowance(Role.EDIT)
            self.seconds_left -= min(_SHARE_FOR_WRAP_UP * self._limit_seconds, _SECONDS_FOR_WRAP_UP)

    @property
    def usd_left(self) -> float:
        return self._agent.allowance(Role.EDIT) - self._wrap_up_usd

    @property
    def is_remembered(self) -> bool:
        """Whether the agent still knows what has been said. If not, each prompt has to stand alone."""
        return self._session is not None and bool(self._session.id)

    def has_room_for_a_round(self) -> bool:
        has_time = self.seconds_left > _SHARE_WORTH_A_ROUND * self._limit_seconds
        has_money = self.usd_left > _SHARE_WORTH_A_ROUND * self._agent.plan.allowance_usd
        return has_time and has_money and not self._has_ended

    def say(self, role: Role, prompt: str) -> Reply:
        """Raises AgentFailed."""
        began = time.monotonic()
        reply = self._ask(role, prompt, Terms(self.usd_left, self.seconds_left, self._session))
        self.seconds_left -= time.monotonic() - began
        if reply.ending != Ending.LIMIT:
            return reply
        self._has_ended = True
        return replace(reply, answer=reply.answer or self._wrap_up(role))

    def close(self) -> None:
        if self._session:
            self._agent.agent.forget(self._session)

    def _wrap_up(self, role: Role) -> dict[str, object]:
        usd = min(self._wrap_up_usd, self._agent.wallet.left_usd)
        if not self.is_remembered or usd <= 0:
            return {}
        try:
            return self._ask(role, WRAP_UP, Terms(usd, _SECONDS_FOR_WRAP_UP, self._session)).answer
        except AgentFailed:  # The edits are worth judging without an account.
            return {}
