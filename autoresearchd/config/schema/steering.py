"""The keys under a project's `stuck`, `stop` and `hooks`."""

from typing import Annotated

from msgspec import Struct

from autoresearchd.config import values as v
from autoresearchd.config.choices import StuckAction
from autoresearchd.config.schema.doc import Doc


class Stuck(Struct, kw_only=True):
    after: Annotated[
        v.Count,
        Doc(
            "Discards in a row, of the same files or none, that make the project "
            "[stuck](steering.md#questions-and-stuck-projects)"
        ),
    ] = 3
    action: Annotated[StuckAction, Doc("`ask`, or answer `continue` or `skip` without asking")] = StuckAction.ASK


class Stop(Struct, kw_only=True):
    experiments: Annotated[v.Count | None, Doc("Done after so many experiments", no_limit="none")] = None
    hours: Annotated[v.Positive | None, Doc("Done after so many hours", no_limit="none")] = None
    without_gain: Annotated[
        v.Count,
        Doc(
            "Done after so many experiments without a gain",
            default="20 (5 for `debug`, 100 for `security`, 1,000 for a sweep)",
        ),
    ] = 20


class Hooks(Struct, kw_only=True):
    before: Annotated[str | None, Doc("The command to run before an experiment")] = None
    after: Annotated[str | None, Doc("The command to run after an experiment")] = None
