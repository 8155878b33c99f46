"""The keys under `agent`."""

from typing import Annotated

from msgspec import Struct

from autoresearchd.config import values as v
from autoresearchd.config.choices import Billing
from autoresearchd.config.kinds import AgentKind
from autoresearchd.config.schema.doc import Doc, one_of


class Rates(Struct, kw_only=True):
    """Dollars for a million tokens."""

    input: Annotated[v.Dollars, Doc("Dollars for a million tokens of input")]
    output: Annotated[v.Dollars, Doc("Dollars for a million tokens of output")]
    cached_input: Annotated[v.Dollars | None, Doc("Dollars for a million cached tokens", default="as `input`")] = None


class Parameter(Struct, kw_only=True):
    file: Annotated[v.Inside, Doc("The file that holds the value")]
    pattern: Annotated[v.Regex, Doc("A regular expression with one group, around the value in that file")]
    values: Annotated[list[str], Doc("The values to try")]


class Agent(Struct, kw_only=True):
    kind: Annotated[AgentKind, Doc(f"{one_of(AgentKind)}; see [agents](agents.md)")] = AgentKind.CLAUDE
    command: Annotated[str | None, Doc("The program; for `acp` and `command`, a shell command")] = None
    model: Annotated[str | None, Doc("The model, passed on to the agent", default="the agent's own")] = None
    args: Annotated[list[str], Doc("Further arguments, passed on to the agent")] = []
    billing: Annotated[Billing, Doc("`subscription`, `api`, or `auto`: the login if there is one")] = Billing.AUTO
    rates: Annotated[Rates | None, Doc("What tokens cost, if the agent reports no dollars", default="list prices")] = (
        None
    )
    parameters: Annotated[list[Parameter], Doc("What [a sweep](agents.md#the-sweep) tunes")] = []
