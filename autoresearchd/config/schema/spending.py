"""The keys that say how much may be spent."""

from typing import Annotated

from msgspec import Struct

from autoresearchd.config import values as v
from autoresearchd.config.schema.doc import Doc

DAILY_ALLOWANCE_USD = 10  # What experiments may spend in a day, if the user has set no cap.


class Threshold(Struct, kw_only=True):
    context_remaining_pct: Annotated[
        v.Percent,
        Doc("Start only while your latest live Claude Code session has more than this left"),
    ] = 60.0
    api_budget_usd: Annotated[v.Dollars, Doc("Start only while more than this remains of today's budget")] = 0.0
    quota_remaining_pct: Annotated[
        v.Percent,
        Doc("On a subscription, start only while more than this remains of each plan window"),
    ] = 30.0
    pace: Annotated[v.Flag, Doc("Also leave as much of the weekly window as there is week left")] = True


class Organization(Struct, kw_only=True):
    monthly_usd: Annotated[v.Cap, Doc("The organization's cap for a month")]
    admin_key_env: Annotated[str, Doc("The variable that holds the admin key")] = "ANTHROPIC_ADMIN_KEY"
    base_url: Annotated[str, Doc("Where the report is read", default="Anthropic's API")] = "https://api.anthropic.com"


class Budget(Struct, kw_only=True):
    daily_usd: Annotated[
        v.Dollars | None,
        Doc("The cap for a local calendar day, over all projects", default=f"`api_budget_usd` + {DAILY_ALLOWANCE_USD}"),
    ] = None
    experiment_usd: Annotated[v.Cap, Doc("The cap of one experiment, for its author and every other agent call")] = 2.0
    organization: Annotated[
        Organization | None,
        Doc("Also keep within a cap for your organization, by Anthropic's cost report"),
    ] = None
