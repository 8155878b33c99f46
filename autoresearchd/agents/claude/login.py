"""Who pays for Claude Code: the user's subscription, or an API key."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from autoresearchd.base import environment, files, live, paths, system
from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import json_object
from autoresearchd.claude_code import sessions
from autoresearchd.config import schema
from autoresearchd.config.choices import Billing

if TYPE_CHECKING:
    from autoresearchd.workspace.workspace import Workspace

_STATUS_SECONDS = 60
_TOKEN = "CLAUDE_CODE_OAUTH_TOKEN"
_LOGIN_KEY = b'"claudeAiOauth"'  # In its credentials.
_SUBSCRIPTION_METHODS = ("claude.ai", "oauth_token")  # As `claude auth status` calls them.

# The variables that would make Claude Code pay the other way. It prefers any key to the login.
_WITHHELD = {
    Billing.SUBSCRIPTION: ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", environment.KEY_HELPER],
    Billing.API: [_TOKEN],
}

_LOG_IN = "Log in with `claude auth login`"
_SET_KEY = "ANTHROPIC_API_KEY in the shell that starts autoresearchd"
_NOTHING_TO_PAY_WITH = {
    Billing.AUTO: f"Claude Code has no login and no API key. {_LOG_IN}, or set {_SET_KEY}.",
    Billing.SUBSCRIPTION: (
        f"`agent.billing` is `subscription`, but Claude Code is not using one. {_LOG_IN}, or set `auto`."
    ),
    Billing.API: f"`agent.billing` is `api`, but Claude Code has no API key. Set {_SET_KEY}, or set `auto`.",
}


def in_force(config: schema.Agent) -> Billing:
    """Tell who pays, without starting Claude Code: by what it told a worker that still runs, or else by its login."""
    if config.billing != Billing.AUTO:
        return config.billing
    if _seems_on_subscription(config):
        return Billing.SUBSCRIPTION
    return Billing.API


def verify(program: str, config: schema.Agent, workspace: Workspace) -> Billing:
    """Ask Claude Code who pays, which spends nothing. Raises Blocked if it has nothing to pay with."""
    for billing in _acceptable(config.billing):
        env = variables(billing, os.environ)
        status = _auth_status(program, env, workspace)
        if "loggedIn" not in status:  # A wrapper may not pass the question on. The first request will tell.
            return in_force(config)
        if _payer(status, env) == billing:
            if config.billing == Billing.AUTO:
                live.write(_note_name(config), billing=billing, pid=os.getpid(), login=_login_stamp())
            return billing
    raise Blocked(_NOTHING_TO_PAY_WITH[config.billing])


def variables(billing: Billing, env: Mapping[str, str]) -> dict[str, str]:
    """Add to `env` how the user's settings reach the model, and take out every way to pay other than `billing`."""
    merged = dict(env) | environment.from_settings()
    helper = environment.claude_settings().get("apiKeyHelper")
    if helper:
        merged[environment.KEY_HELPER] = str(helper)
    return {name: value for name, value in merged.items() if name not in _WITHHELD[billing]}


def key_helper(env: Mapping[str, str]) -> dict[str, str]:
    """Build the setting that runs the user's `apiKeyHelper`, whose text is kept out of files and arguments."""
    if environment.KEY_HELPER not in env:
        return {}
    return {"apiKeyHelper": f'eval "${environment.KEY_HELPER}"'}


def _acceptable(wanted: Billing) -> list[Billing]:
    """List the ways to pay that the config allows, the preferred one first."""
    if wanted == Billing.AUTO:
        return [Billing.SUBSCRIPTION, Billing.API]
    return [wanted]


def _auth_status(program: str, env: dict[str, str], workspace: Workspace) -> dict[str, Any]:
    # Imported late, because `status` asks who pays and runs nothing.
    from autoresearchd.process import child
    from autoresearchd.workspace.access import Actor

    lines: list[str] = []
    child.run(
        [program, "--setting-sources", "", "--settings", json.dumps(key_helper(env)), "auth", "status"],
        cwd=workspace.cache(Actor.AGENT),
        env=env | {environment.OWNER: paths.tag(workspace.project.name)},
        seconds=_STATUS_SECONDS,
        on_stdout=lines.append,
    )
    return json_object("\n".join(lines))


def _payer(status: dict[str, Any], env: dict[str, str]) -> Billing | None:
    """Read from the answer of `claude auth status` who would pay, if anyone."""
    if not status["loggedIn"]:
        return None
    if status.get("authMethod") in _SUBSCRIPTION_METHODS and not env.get("ANTHROPIC_AUTH_TOKEN"):
        return Billing.SUBSCRIPTION
    return Billing.API


def _seems_on_subscription(config: schema.Agent) -> bool:
    note = live.read(_note_name(config))
    if _is_current(note):
        return note.get("billing") == Billing.SUBSCRIPTION
    return _seems_logged_in()


def _is_current(note: dict[str, Any]) -> bool:
    """Tell whether the worker that wrote a note still runs, and the user has not logged in or out since."""
    return sessions.is_alive(note.get("pid")) and note.get("login") == _login_stamp()


def _seems_logged_in() -> bool:
    if os.environ.get(_TOKEN) or environment.from_settings().get(_TOKEN):
        return True
    with suppress(OSError):
        if _LOGIN_KEY in _credentials_file().read_bytes():
            return True
    return _is_login_in_keychain()


def _is_login_in_keychain() -> bool:
    if not system.THIS.keychains:
        return False
    from autoresearchd.agents.claude import keychain

    return keychain.holds(_LOGIN_KEY)


def _login_stamp() -> str:
    if _is_login_in_keychain():
        return "keychain"
    return str(files.stamp(_credentials_file()))


def _credentials_file() -> Path:
    return paths.claude_dir() / ".credentials.json"


def _note_name(config: schema.Agent) -> str:
    return f"billing-{paths.tag(config.command or 'claude')}"
