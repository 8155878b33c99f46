"""The keys under a project's `metric`, `guards` and `cases`."""

from typing import Annotated

from msgspec import Struct

from autoresearchd.config import values as v
from autoresearchd.config.choices import PairingChoice, Suite
from autoresearchd.config.schema.doc import Doc, one_of
from autoresearchd.stats.comparison import MAX_REGRESSION, Direction


class Metric(Struct, kw_only=True):
    name: Annotated[
        str | None,
        Doc(
            "Read from a line `METRIC name=value`, `name=value` or `name: value`. "
            "With no name or pattern, the metric is a suite, or else wall time in seconds"
        ),
    ] = None
    command: Annotated[str | None, Doc("What is run for a reading", default="the benchmarks")] = None
    pattern: Annotated[
        v.Regex | None,
        Doc("A regular expression with one group, to read the value instead of `metric.name`"),
    ] = None
    suite: Annotated[
        Suite,
        Doc(
            f"The tool whose [benchmarks](projects.md#benchmark-suites) are the metric: {one_of(Suite)}. "
            "`auto` is the one that the command runs, unless there is a name or a pattern"
        ),
    ] = Suite.AUTO
    max_regression: Annotated[
        v.Fraction,
        Doc("How much one benchmark of a suite may lose, over all merges together", default="5%"),
    ] = MAX_REGRESSION
    direction: Annotated[
        Direction | None,
        Doc("`lower` or `higher`", default="`lower` for wall time and a tool's suite, else required"),
    ] = None
    min_effect: Annotated[
        v.Fraction | None,
        Doc("The smallest estimated gain worth a merge", default="1% for wall time and suites, else 0"),
    ] = None
    max_minutes: Annotated[
        v.Positive | None,
        Doc("Measuring time for one comparison. May be fractional", default="5, or the time of 13 pairs if more"),
    ] = None
    max_runs: Annotated[
        v.Runs | None,
        Doc(f"Runs for one comparison, both sides together. At least {v.FEWEST_RUNS}", no_limit="none"),
    ] = None
    pairing: Annotated[
        PairingChoice,
        Doc("`together`: both sides at once on one core. `in_turn`. `auto`: whichever is valid and quieter"),
    ] = PairingChoice.AUTO
    blind_above: Annotated[
        v.FractionOrFlag | None,
        Doc(
            "If a gain of this size could not be shown, block before an agent is paid. `false`: never",
            default="10%, and `false` for a `command` agent or a sweep",
        ),
    ] = None
    bounds: Annotated[list[v.Number] | None, Doc("`[low, high]`: a reading outside is `metric_error`")] = None
    target: Annotated[v.Number | None, Doc("The project is done on reaching it")] = None
    slow: Annotated[
        v.FlagOrAuto,
        Doc("Spend as few runs as possible. `auto`: if a run takes a minute or more"),
    ] = "auto"

    @property
    def is_suite(self) -> bool:
        return self.suite not in (Suite.AUTO, Suite.NONE)

    @property
    def is_one_number(self) -> bool:
        """Whether it is a number that the commands print."""
        return self.name is not None or self.pattern is not None

    @property
    def is_wall_time(self) -> bool:
        return not (self.is_one_number or self.is_suite)

    @property
    def is_time(self) -> bool:
        """Whether it is known to be a time."""
        return not self.is_one_number and self.suite != Suite.LINES

    @property
    def may_be_suite(self) -> bool:
        """Whether the commands' output decides between wall time and a suite."""
        return self.suite == Suite.AUTO and self.is_wall_time and self.direction != Direction.HIGHER

    @property
    def label(self) -> str:
        if self.is_wall_time:
            return "wall_time_s"
        if self.is_suite:
            return "suite"
        return self.name or "metric"


class Guard(Struct, kw_only=True):
    name: Annotated[str, Doc("The number's name")]
    direction: Annotated[Direction, Doc("Whether `lower` or `higher` is better")]
    max_regression: Annotated[v.Fraction, Doc("How much worse it may get, over all merges together")]


class Case(Struct, kw_only=True):
    prompt: Annotated[str, Doc("The task that Claude is given")]
    folder: Annotated[v.Folder, Doc("The files of the task. Each run gets a fresh copy")]
    check: Annotated[str, Doc("A command that exits 0 if the task was done")]
    holdout: Annotated[
        v.Flag,
        Doc("Hide this case from the agent", default="every third case, or else the last, unless you mark one"),
    ] = False
