"""The keys of one project."""

from pathlib import Path
from typing import Annotated, Self

from msgspec import Struct, field, structs

from autoresearchd.base import paths
from autoresearchd.config import values as v
from autoresearchd.config.choices import Integrity, Merge, Suite
from autoresearchd.config.kinds import AgentKind, ModeKind, Yields
from autoresearchd.config.schema.agent import Agent
from autoresearchd.config.schema.doc import Doc, Topic, one_of
from autoresearchd.config.schema.measurement import Case, Guard, Metric
from autoresearchd.config.schema.steering import Hooks, Stop, Stuck
from autoresearchd.stats.comparison import Direction

_USUAL_BLIND_LIMIT = 0.10
_USUAL_ROUNDS = 3


class Project(Struct, kw_only=True):
    path: Annotated[v.Folder, Doc("A git repository, or a folder inside one, which then bounds the scope")]
    name: Annotated[
        v.Name,
        Doc(
            "Unique. History and held winners belong to it, so accept or reject those before you rename it. "
            "`~/.claude` is `claude-config`",
            default="the folder's name",
        ),
    ] = ""
    branch: Annotated[
        str | None,
        Doc("Where winners land", default="`main`, else `master`, else the current one"),
    ] = None
    goal: Annotated[
        str,
        Doc("What the agent is asked for. For `debug`, the symptom", default="from the mode and metric"),
    ] = ""
    mode: Annotated[
        ModeKind | None,
        Doc(
            f"{one_of(ModeKind)}; see [modes](modes.md)",
            default="`improve`; `judge` with `criteria` or `cases`, or with neither `benchmarks` nor `metric`",
        ),
    ] = None
    criteria: Annotated[list[str], Doc("For `judge`: yours, besides the defaults")] = []
    cases: Annotated[
        list[Case],
        Doc("For `judge`: a list of [tasks that measure Claude config](modes.md#measuring-config-with-cases)"),
    ] = []
    transcripts: Annotated[
        v.FlagOrAuto,
        Doc(
            "For `~/.claude`: learn from [what goes wrong in your sessions](friction.md). "
            "`auto` is on only with `agent.kind: claude`"
        ),
    ] = "auto"
    transcripts_except: Annotated[
        list[v.Folder],
        Doc("For `~/.claude`: folders whose sessions are left out"),
    ] = []
    benchmarks: Annotated[list[str], Doc("Commands that must exit 0")] = []
    time_limit_minutes: Annotated[v.Positive, Doc("For the agent, and for each command. May be fractional")] = 10.0

    metric: Annotated[
        Metric,
        Doc("The number that gets better", default="wall time", topic=Topic.MEASURING),
    ] = field(default_factory=Metric)
    guards: Annotated[
        list[Guard],
        Doc("Other numbers that the metric's command prints, and that may not get much worse", topic=Topic.MEASURING),
    ] = []
    holdout: Annotated[
        str | None,
        Doc("A second command that prints the metric, on which the gain must also show", topic=Topic.MEASURING),
    ] = None

    scope: Annotated[
        list[v.Pattern],
        Doc("What the agent may change", default="`[]`, which is everything", topic=Topic.CHANGES),
    ] = []
    frozen: Annotated[
        list[v.Pattern],
        Doc(
            "What the agent may never change, besides [the implied paths](verdict.md#frozen-paths)",
            topic=Topic.CHANGES,
        ),
    ] = []
    unfrozen: Annotated[
        list[v.Pattern],
        Doc("Lifts implied frozen paths: `train.py`, when the command is `uv run train.py`", topic=Topic.CHANGES),
    ] = []
    new_tests: Annotated[
        list[v.Pattern],
        Doc(
            "Test files that the agent may add, for a goal such as [coverage](projects.md#test-coverage-as-the-goal). "
            "Once merged, they are frozen too",
            topic=Topic.CHANGES,
        ),
    ] = []
    max_files: Annotated[v.Count, Doc("The most files in one change", topic=Topic.CHANGES)] = 10
    max_lines: Annotated[v.Count, Doc("The most lines in one change", topic=Topic.CHANGES)] = 500

    keep_simpler: Annotated[
        v.Flag,
        Doc("Also keep a change that removes code and is shown to be no worse", topic=Topic.MEASURING),
    ] = False
    critic: Annotated[
        v.Flag | None,
        Doc(
            "A fresh agent reads each winning diff, and may block it",
            default="`true` in `improve` with no `metric`, and wherever `probe: auto` would be on",
            topic=Topic.MEASURING,
        ),
    ] = None
    probe: Annotated[
        v.FlagOrCommand,
        Doc(
            "[Compare behaviour](verdict.md#probes) before and after. `auto` is on for `claude`, `codex` and `acp` "
            "where the metric is time, memory or size. `true` also holds a winner that could not be probed. `false`. "
            "Or a command of yours, whose output must stay the same",
            topic=Topic.MEASURING,
        ),
    ] = "auto"
    profile: Annotated[
        v.FlagOrCommand,
        Doc(
            "Put [a profile](steering.md#profiles) into each prompt. `auto` does where the metric is time. `false`. "
            "Or a command of yours, whose output is the profile",
            topic=Topic.MEASURING,
        ),
    ] = "auto"
    verify_isolation: Annotated[
        v.Flag,
        Doc("Prove that the commands read the worktree, not your checkout", topic=Topic.MEASURING),
    ] = True
    count_tests: Annotated[
        v.Flag,
        Doc(
            "In `improve` mode, refuse a winner under which fewer tests run. Turn it off where tests may rightly go",
            topic=Topic.MEASURING,
        ),
    ] = True
    rounds: Annotated[
        v.Count | None,
        Doc(
            "In `improve` mode, [versions](steering.md#rounds) that one agent may have measured in one experiment",
            default=f"{_USUAL_ROUNDS}; 1 for a `command` agent or a slow metric",
        ),
    ] = None
    rework: Annotated[
        v.Times,
        Doc("Times the agent may rework a candidate that fails its checks, crashes or behaves differently"),
    ] = 1
    merge: Annotated[
        Merge | None,
        Doc(
            "`review` holds winners until `accept`. `branch` lands them on [a branch of ours](results.md#teams)",
            default="`auto`; `review` for `judge`",
        ),
    ] = None

    setup: Annotated[
        list[str],
        Doc(
            "Commands to run in each new worktree, after `copy` and `link`. The base's result is kept and reused",
            topic=Topic.WORKTREES,
        ),
    ] = []
    copy: Annotated[list[v.Inside], Doc("Untracked paths to copy into each new worktree", topic=Topic.WORKTREES)] = []
    link: Annotated[list[v.Inside], Doc("Untracked paths to link into each new worktree", topic=Topic.WORKTREES)] = []
    writable: Annotated[
        list[v.Folder],
        Doc("Further folders that commands may write in the sandbox", topic=Topic.WORKTREES),
    ] = []
    worktree_dir: Annotated[
        v.Folder | None,
        Doc(
            "Where [worktrees](safety.md#worktrees) go. `.worktrees` puts them into your checkout",
            default="`$XDG_STATE_HOME/autoresearch`",
            topic=Topic.WORKTREES,
        ),
    ] = None

    agent: Annotated[
        Agent,
        Doc("Keys here override those there. Another `kind` inherits none", default="the top level's"),
    ] = field(default_factory=Agent)
    stuck: Annotated[
        Stuck,
        Doc("What happens when experiments keep failing in one place", topic=Topic.STOPPING),
    ] = field(default_factory=Stuck)
    stop: Annotated[
        Stop,
        Doc(
            "When the project is done. It stays so until `resume`, which grants the same again. "
            "An interrupted experiment counts only if it cost money, and a rate-limited one never",
            topic=Topic.STOPPING,
        ),
    ] = field(default_factory=Stop)
    hooks: Annotated[
        Hooks,
        Doc("[Commands of yours](steering.md#hooks) around each experiment"),
    ] = field(default_factory=Hooks)
    notify: Annotated[str | None, Doc("For this project's events", default="the top level's")] = None
    research: Annotated[v.Flag, Doc("Let the agent search the web when no idea is waiting")] = False
    watch: Annotated[
        v.Flag,
        Doc("[Measure a done project again](steering.md#watching) when its branch moves", topic=Topic.STOPPING),
    ] = True
    auto_advance: Annotated[
        v.Flag,
        Doc("Answer a regression with 5 experiments, whose winners are held", topic=Topic.STOPPING),
    ] = False

    integrity: Annotated[
        Integrity | None,
        Doc(f"For [code that analyses study data](modes.md#research-integrity): {one_of(Integrity)}"),
    ] = None
    study_data: Annotated[list[v.Folder], Doc("For `integrity: confirmatory`: the paths of the data")] = []
    analysis_plan: Annotated[
        list[v.Pattern],
        Doc("For `integrity: confirmatory`: the files that fix the analysis"),
    ] = []

    def with_suite(self, found: Suite) -> Self:
        """The project as it is measured, once a baseline has shown which tool its commands run."""
        if found == Suite.NONE or not self.metric.may_be_suite:
            return self
        return structs.replace(self, metric=structs.replace(self.metric, suite=found))

    def most_rounds(self, *, is_slow: bool) -> int:
        """How many versions an author may try in one experiment.

        Where every variant must be reported, each is an experiment of its own.
        """
        if not self.has_metric or self.is_sweep or self.integrity == Integrity.EXPLORATORY:
            return 1
        if self.rounds:
            return self.rounds
        return 1 if is_slow or self.agent.kind == AgentKind.COMMAND else _USUAL_ROUNDS

    @property
    def mode_name(self) -> str:
        """Its mode, as rows of the log name it."""
        if self.cases:
            return "cases"
        if self.learns_from_transcripts:
            return "friction"
        return self.mode or ""

    @property
    def is_sweep(self) -> bool:
        return self.agent.kind == AgentKind.SWEEP

    @property
    def has_prompt(self) -> bool:
        """Whether it has an agent, which can be told what to do."""
        return not self.is_sweep

    @property
    def has_finite_work(self) -> bool:
        """Whether it has only so many things to try."""
        return self.is_sweep or self.learns_from_transcripts

    @property
    def noise_carries_over(self) -> bool:
        """Whether one experiment's readings tell of the next one's noise. Not so if each replays other requests."""
        return not self.learns_from_transcripts

    @property
    def runs_are_dear(self) -> bool:
        """Whether measuring is what its experiments cost, so that runs are counted."""
        return self.is_sweep or self.measures_a_model

    @property
    def has_own_branch(self) -> bool:
        """Whether its winners land on a branch of ours that follows the user's. An exploratory one follows nothing."""
        return self.merge == Merge.BRANCH and self.integrity != Integrity.EXPLORATORY

    @property
    def makes_findings(self) -> bool:
        """Whether its experiments report findings instead of changing code."""
        return self.mode is not None and self.mode.yields == Yields.FINDINGS

    @property
    def has_metric(self) -> bool:
        """Whether its changes are measured by its commands."""
        return self.mode is not None and self.mode.yields == Yields.MEASURED_CHANGES

    @property
    def is_claude_config(self) -> bool:
        claude_folders = [paths.claude_dir().resolve(), (Path.home() / ".claude").resolve()]
        return Path(self.path).resolve() in claude_folders

    @property
    def edits_claude_config(self) -> bool:
        """Whether the text that is judged is Claude config, and not prose."""
        return self.mode == ModeKind.JUDGE and (self.is_claude_config or bool(self.cases))

    @property
    def measures_a_model(self) -> bool:
        """Whether a reading is how often a model does right. Such readings are dear, and never constant."""
        return bool(self.cases) or self.learns_from_transcripts

    @property
    def may_learn_from_transcripts(self) -> bool:
        return self.mode == ModeKind.JUDGE and not self.cases and self.is_claude_config  # The last asks the disk.

    @property
    def learns_from_transcripts(self) -> bool:
        """Whether excerpts of the user's sessions go to its agent. Unasked, they go only where they came from."""
        if not self.may_learn_from_transcripts:
            return False
        if self.transcripts == "auto":
            return self.agent.kind == AgentKind.CLAUDE
        return self.transcripts

    @property
    def direction(self) -> Direction:
        if self.measures_a_model:
            return Direction.HIGHER
        return self.metric.direction or Direction.LOWER

    @property
    def label(self) -> str:
        """The name of the number that gets better."""
        if self.cases:
            return "pass_rate"
        if self.learns_from_transcripts:
            return "right_first_action"
        if self.has_metric:
            return self.metric.label
        return "errors"

    @property
    def blind_limit(self) -> float | None:
        """If a gain of this size could not be shown, no agent is started."""
        written = self.metric.blind_above
        if written is None:
            written = self.agent.kind.is_model
        if written is True:
            return _USUAL_BLIND_LIMIT
        return written or None

    @property
    def measured(self) -> list[str]:
        """The commands of one measured run."""
        if not self.has_metric:
            return []
        if self.metric.command:
            return [self.metric.command]
        return self.benchmarks

    @property
    def commands(self) -> list[str]:
        """The benchmarks and the measured commands, each once. Neither the set-up nor the holdout is among them."""
        return list(dict.fromkeys(self.benchmarks + self.measured))

    @property
    def probe_command(self) -> str | None:
        return _command_in(self.probe)

    @property
    def profile_command(self) -> str | None:
        return _command_in(self.profile)

    @property
    def all_commands(self) -> list[str]:
        """Every command that is run on a change, and so must not be changed by it."""
        others = [self.holdout, self.probe_command, self.profile_command]
        return [*self.commands, *self.setup, *filter(None, others)]

    @property
    def runs_commands(self) -> bool:
        """Whether it has any command. One with none disturbs no measurement, and need not wait for one."""
        return bool(self.commands or self.setup)

    @property
    def unmeasured(self) -> list[str]:
        """The benchmarks that a measured run does not already include."""
        return [command for command in self.benchmarks if command not in self.measured]


def _command_in(setting: bool | str) -> str | None:
    if isinstance(setting, bool) or setting == "auto":
        return None
    return setting
