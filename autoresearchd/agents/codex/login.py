"""Who pays for Codex: the user's login, an API key, or a provider of their own."""

import os
import re

from autoresearchd.agents.codex.program import Program
from autoresearchd.base.errors import Blocked
from autoresearchd.config import codex_home, schema
from autoresearchd.config.choices import Billing

NEXT_STEP = "Log in with `codex login`, or set CODEX_API_KEY."

_KEY = "CODEX_API_KEY"  # `codex exec` reads no other variable.
_CHOOSES_PROVIDER = re.compile(r"-p|--profile|--oss|.*model_provider")


def require(program: Program, config: schema.Agent) -> None:
    """Raise Blocked if Codex has nothing to pay its provider with."""
    if any(_CHOOSES_PROVIDER.match(argument) for argument in config.args):
        return  # Only a run can tell which provider these choose.
    settings = codex_home.settings()
    name = str(settings.get("model_provider", "openai"))
    providers = codex_home.table(settings, "model_providers")
    provider = codex_home.table(providers, name)

    variable = provider.get("env_key")
    if variable:
        if not os.environ.get(str(variable)):
            raise Blocked(f"Codex's provider {name!r} takes its key from {variable}, which is not set. Set it.")
    elif name == "openai" or provider.get("requires_openai_auth"):
        _require_openai_account(program, config.billing)


def variables(program: Program, billing: Billing, env: dict[str, str]) -> dict[str, str]:
    """Return `env` with the API key only if the key is meant to pay, since it would outrank the login."""
    env = {name: value for name, value in env.items() if name != _KEY}
    key = _api_key()
    if key and _prefers_key(program, billing):
        env[_KEY] = key
    return env


def _require_openai_account(program: Program, billing: Billing) -> None:
    if billing == Billing.SUBSCRIPTION:
        if not _is_logged_in(program):
            raise Blocked("Codex is not logged in. Log in with `codex login`.")
    elif not _api_key() and not _is_logged_in(program):
        raise Blocked(f"Codex is not logged in. {NEXT_STEP}")


def _prefers_key(program: Program, billing: Billing) -> bool:
    if billing == Billing.AUTO:
        return not _is_logged_in(program)
    return billing == Billing.API


def _is_logged_in(program: Program) -> bool:
    return program.call("login", "status").ok


def _api_key() -> str | None:
    return os.environ.get(_KEY) or os.environ.get("OPENAI_API_KEY")
