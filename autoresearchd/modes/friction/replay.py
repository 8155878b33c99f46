"""The meter of a friction: Claude gets an old request under a worktree's config, and its first action is checked."""

import re
from collections.abc import Callable
from itertools import cycle

from autoresearchd.agents.protocol import Ending, Role
from autoresearchd.base import shell
from autoresearchd.config.kinds import AgentKind
from autoresearchd.config.schema import Project
from autoresearchd.experiment.paid_agent import AgentFailed, PaidAgent
from autoresearchd.friction.model import Action, Friction, Moment
from autoresearchd.log.words import Reason
from autoresearchd.measure.meters.meter import Readout
from autoresearchd.modes.friction import briefing, choosing
from autoresearchd.modes.judge import trying
from autoresearchd.process.escort import NO_ESCORT, Escort
from autoresearchd.workspace.workspace import Workspace
from autoresearchd.workspace.worktrees import Worktree

_LEADING_VARIABLES = re.compile(r"^\s*(\w+=\S*\s+)*")

IsRight = Callable[[list[Action]], bool]


class Replay:
    """A reading is 1 if the first action is right, and else 0. Each pair takes the next request."""

    needs_warm_up = False

    def __init__(self, agent: PaidAgent, workspace: Workspace, requests: list[str], is_right: IsRight) -> None:
        self._agent = agent
        self._workspace = workspace
        self._requests = cycle(requests)
        self._by_seed: dict[int, str] = {}
        self._is_right = is_right

    def read(self, worktree: Worktree, seed: int, escort: Escort = NO_ESCORT) -> Readout:
        """Raises AgentFailed."""
        if seed not in self._by_seed:
            self._by_seed[seed] = next(self._requests)
        self._agent.require_money(Role.REPLAY)
        with trying.folder_under(worktree.folder, self._workspace, self._agent.plan.number) as task:
            reply = self._agent.ask(Role.REPLAY, self._by_seed[seed], task)
        if reply.ending == Ending.LIMIT:
            raise AgentFailed(Reason.AGENT_ERROR, f"a replay was cut short, as {reply.message}")
        return Readout(float(self._is_right(reply.actions)))


def is_possible(friction: Friction, project: Project) -> bool:
    """Only Claude Code reads this config, and can be kept from running a tool."""
    if project.agent.kind != AgentKind.CLAUDE or not (friction.wanted or friction.unwanted):
        return False
    return bool(requests_of(choosing.shown(friction)))


def requests_of(moments: list[Moment]) -> list[str]:
    return harmless([moment.request for moment in moments])


def harmless(requests: list[str]) -> list[str]:
    """Claude Code itself, with no tool, would carry out a slash command."""
    return [briefing.without_mentions(request) for request in requests if request and not request.startswith("/")]


def avoids(friction: Friction) -> IsRight:
    def is_right(actions: list[Action]) -> bool:
        if friction.unwanted and _has(actions, friction.unwanted):
            return False
        return friction.wanted is None or _has(actions, friction.wanted)

    return is_right


def stays_quiet(skill: Action) -> IsRight:
    return lambda actions: not _has(actions, skill)


def _has(actions: list[Action], sought: Action) -> bool:
    return any(action.tool == sought.tool and _starts_like(action, sought.subject) for action in actions)


def _starts_like(action: Action, start: str) -> bool:
    """By whole words, since `npm` is no `npmrc`. In `cd app && pnpm add x`, each command counts."""
    if action.tool not in ("Bash", "Skill"):
        return action.subject.endswith(start)
    words = start.split()
    commands = shell.calls(action.subject)
    commands += [_LEADING_VARIABLES.sub("", command) for command in commands]
    return any(command.split()[: len(words)] == words for command in commands)
