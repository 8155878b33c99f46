"""Every key of the config. docs/config.md says what each means.

A default that depends on other keys is empty here, and is filled in by `resolve`.
"""

from pathlib import Path

from msgspec import Struct, field

from autoresearchd.base import paths
from autoresearchd.config import values as v
from autoresearchd.config.choices import Billing, Integrity, Merge, StuckAction
from autoresearchd.config.kinds import AgentKind, ModeKind
from autoresearchd.stats.comparison import Direction


class Threshold(Struct, kw_only=True):
    context_remaining_pct: v.Percent = 60.0
    api_budget_usd: v.Dollars = 0.0
    quota_remaining_pct: v.Percent = 30.0
    pace: v.Flag = True


class Organization(Struct, kw_only=True):
    monthly_usd: v.Cap
    admin_key_env: str = "ANTHROPIC_ADMIN_KEY"
    base_url: str = "https://api.anthropic.com"


class Budget(Struct, kw_only=True):
    daily_usd: v.Dollars | None = None
    experiment_usd: v.Cap = 2.0
    organization: Organization | None = None


class Rates(Struct, kw_only=True):
    """Dollars for a million tokens."""

    input: v.Dollars
    output: v.Dollars
    cached_input: v.Dollars | None = None


class Parameter(Struct, kw_only=True):
    file: v.Inside
    pattern: v.Regex
    values: list[str]


class Agent(Struct, kw_only=True):
    kind: AgentKind = AgentKind.CLAUDE
    command: str | None = None
    model: str | None = None
    args: list[str] = []
    billing: Billing = Billing.AUTO
    rates: Rates | None = None
    parameters: list[Parameter] = []


class Metric(Struct, kw_only=True):
    name: str | None = None
    command: str | None = None
    pattern: v.Regex | None = None
    direction: Direction | None = None
    min_effect: v.Fraction | None = None
    max_runs: v.Runs = 26
    bounds: list[v.Number] | None = None
    target: v.Number | None = None
    slow: v.FlagOrAuto = "auto"

    @property
    def is_wall_time(self) -> bool:
        return self.name is None and self.pattern is None

    @property
    def label(self) -> str:
        return self.name or ("wall_time_s" if self.is_wall_time else "metric")


class Guard(Struct, kw_only=True):
    name: str
    direction: Direction
    max_regression: v.Fraction


class Stuck(Struct, kw_only=True):
    after: v.Count = 3
    action: StuckAction = StuckAction.ASK


class Stop(Struct, kw_only=True):
    experiments: v.Count | None = None
    hours: v.Positive | None = None
    without_gain: v.Count = 20


class Hooks(Struct, kw_only=True):
    before: str | None = None
    after: str | None = None


class Case(Struct, kw_only=True):
    prompt: str
    folder: v.Folder
    check: str
    holdout: v.Flag = False


class Project(Struct, kw_only=True):
    path: v.Folder
    name: v.Name = ""
    branch: str | None = None
    goal: str = ""
    mode: ModeKind | None = None
    criteria: list[str] = []
    cases: list[Case] = []
    benchmarks: list[str] = []
    time_limit_minutes: v.Positive = 10.0
    metric: Metric = field(default_factory=Metric)
    guards: list[Guard] = []
    holdout: str | None = None
    scope: list[v.Pattern] = []
    frozen: list[v.Pattern] = []
    unfrozen: list[v.Pattern] = []
    new_tests: list[v.Pattern] = []
    max_files: v.Count = 10
    max_lines: v.Count = 500
    keep_simpler: v.Flag = False
    critic: v.Flag | None = None
    verify_isolation: v.Flag = True
    count_tests: v.Flag = True
    rework: v.Times = 1
    merge: Merge | None = None
    setup: list[str] = []
    copy: list[v.Inside] = []
    link: list[v.Inside] = []
    writable: list[v.Folder] = []
    worktree_dir: v.Folder | None = None
    agent: Agent = field(default_factory=Agent)
    stuck: Stuck = field(default_factory=Stuck)
    stop: Stop = field(default_factory=Stop)
    hooks: Hooks = field(default_factory=Hooks)
    notify: str | None = None
    research: v.Flag = False
    watch: v.Flag = True
    auto_advance: v.Flag = False
    integrity: Integrity | None = None
    study_data: list[v.Folder] = []
    analysis_plan: list[v.Pattern] = []

    @property
    def is_sweep(self) -> bool:
        return self.agent.kind == "sweep"

    @property
    def makes_findings(self) -> bool:
        """Does it make findings, rather than changes?"""
        return self.mode in ("debug", "security")

    @property
    def is_claude_config(self) -> bool:
        return Path(self.path).resolve() in (paths.claude_dir().resolve(), (Path.home() / ".claude").resolve())

    @property
    def edits_claude_config(self) -> bool:
        """Is it Claude config that is judged, rather than prose?"""
        return self.mode == "judge" and (self.is_claude_config or bool(self.cases))

    @property
    def direction(self) -> Direction:
        return Direction.HIGHER if self.cases else self.metric.direction or Direction.LOWER

    @property
    def label(self) -> str:
        """The name of the number that gets better."""
        return "pass_rate" if self.cases else self.metric.label if self.mode == "improve" else "errors"

    @property
    def measured(self) -> list[str]:
        """The commands of one measured run."""
        if self.mode != "improve":
            return []
        return [self.metric.command] if self.metric.command else self.benchmarks

    @property
    def commands(self) -> list[str]:
        """The benchmarks and the measured commands, each once. Neither the set-up nor the holdout is among them."""
        return list(dict.fromkeys([*self.benchmarks, *self.measured]))

    @property
    def runs_commands(self) -> bool:
        """If not, it disturbs no other project's measurement, and need not wait for one."""
        return bool(self.commands or self.setup)

    @property
    def checks(self) -> list[str]:
        """The benchmarks that a measured run does not already include."""
        return [command for command in self.benchmarks if command not in self.measured]


class Config(Struct, kw_only=True):
    projects: list[Project] = []
    token_threshold: Threshold = field(default_factory=Threshold)
    budget: Budget = field(default_factory=Budget)
    agent: Agent = field(default_factory=Agent)
    sandbox: v.FlagOrAuto = "auto"
    notify: str | None = None
    hours: v.Hours | None = None
    keep_awake: v.Flag = True
    poll_seconds: v.Positive = 30.0

    @property
    def daily_usd(self) -> float:
        """The daily cap. `budget.daily_usd` stays empty unless the user wrote it, which matters on a subscription."""
        written = self.budget.daily_usd
        return self.token_threshold.api_budget_usd + 10 if written is None else written

    def project(self, name: str) -> Project | None:
        return next((project for project in self.projects if project.name == name), None)
