"""The keys under a project's `metric`, `guards` and `cases`."""

from typing import Annotated

from msgspec import Struct

from autoresearchd.config import values as v
from autoresearchd.config.choices import PairingChoice
from autoresearchd.config.schema.doc import Doc
from autoresearchd.stats.comparison import Direction


class Metric(Struct, kw_only=True):
    name: Annotated[
        str | None,
        Doc(
            "Read from a line `METRIC name=value`, `name=value` or `name: value`. "
            "With no name or pattern, the metric is wall time in seconds"
        ),
    ] = None
    command: Annotated[str | None, Doc("What is run for a reading", default="the benchmarks")] = None
    pattern: Annotated[
        v.Regex | None,
        Doc("A regular expression with one group, to read the value instead of `metric.name`"),
    ] = None
    direction: Annotated[
        Direction | None,
        Doc("`lower` or `higher`", default="`lower` for wall time, else required"),
    ] = None
    min_effect: Annotated[
        v.Fraction | None,
        Doc("The smallest estimated gain worth a merge", default="1% for wall time, else 0"),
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
    def is_wall_time(self) -> bool:
        return self.name is None and self.pattern is None

    @property
    def label(self) -> str:
        if self.is_wall_time:
            return "wall_time_s"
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
