"""Who pays for Claude Code: the user's subscription, or an API key."""

import json
import os
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from autoresearchd.base import environment, files, live, paths
from autoresearchd.base.errors import Blocked
from autoresearchd.base.text import json_object
from autoresearchd.claude_code import sessions
from autoresearchd.config import schema
from autoresearchd.config.choices import Billing

if TYPE_CHECKING:
    from autoresearchd.workspace.workspace import Workspace


_SECONDS = 60
_TOKEN = "CLAUDE_CODE_OAUTH_TOKEN"
_LOGINS = ("claude.ai", "oauth_token")  # As `claude auth status` calls them.

# Claude Code prefers any of these keys to the login.
_WITHHELD: dict[Billing, tuple[str, ...]] = {
    "subscription": ("ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", environment.KEY_HELPER),
    "api": (_TOKEN,),
}

_LOG_IN, _SET_KEY = "Log in with `claude auth login`", "ANTHROPIC_API_KEY in the shell that starts autoresearchd"
_MISSING = {
    "auto": f"Claude Code has no login and no API key. {_LOG_IN}, or set {_SET_KEY}.",
    "subscription": f"`agent.billing` is `subscription`, but Claude Code is not using one. {_LOG_IN}, or set `auto`.",
    "api": f"`agent.billing` is `api`, but Claude Code has no API key. Set {_SET_KEY}, or set `auto`.",
}


def in_force(settings: schema.Agent) -> Billing:
    """Without starting Claude Code: what it told a worker that is still running, else what its files suggest."""
    if settings.billing != "auto":
        return settings.billing
    told = live.read(_note_name(settings))
    if sessions.is_alive(told.get("pid")) and told.get("login") == _login_stamp():
        return "subscription" if told.get("billing") == "subscription" else "api"
    return "subscription" if _seems_logged_in() else "api"


def verify(program: str, settings: schema.Agent, workspace: "Workspace") -> Billing:
    """Ask Claude Code, which spends nothing. Raises Blocked if it has nothing to pay with."""
    both: list[Billing] = ["subscription", "api"]
    for billing in both if settings.billing == "auto" else [settings.billing]:
        env = variables(billing, os.environ) | {environment.OWNER: paths.tag(workspace.project.name)}
        status = _auth_status(program, env, workspace)
        if "loggedIn" not in status:  # A wrapper may not pass the question on. The first request will tell.
            return in_force(settings)
        has_login = status.get("authMethod") in _LOGINS and not env.get("ANTHROPIC_AUTH_TOKEN")
        if status["loggedIn"] and has_login == (billing == "subscription"):
            if settings.billing == "auto":
                live.write(_note_name(settings), billing=billing, pid=os.getpid(), login=_login_stamp())
            return billing
    raise Blocked(_MISSING[settings.billing])


def variables(billing: Billing, env: Mapping[str, str]) -> dict[str, str]:
    """`env`, and from the user's settings how they reach the model, less every other way to pay."""
    helper = environment.claude_settings().get("apiKeyHelper")
    theirs = environment.from_settings() | ({environment.KEY_HELPER: str(helper)} if helper else {})
    return {name: value for name, value in {**env, **theirs}.items() if name not in _WITHHELD[billing]}


def key_helper(env: Mapping[str, str]) -> dict[str, str]:
    """The setting that runs the user's `apiKeyHelper`, whose text is kept out of files and arguments."""
    return {"apiKeyHelper": f'eval "${environment.KEY_HELPER}"'} if environment.KEY_HELPER in env else {}


def _auth_status(program: str, env: dict[str, str], workspace: "Workspace") -> dict[str, Any]:
    from autoresearchd.process import child  # `status` asks who pays, and runs nothing.

    lines: list[str] = []
    argv = [program, "--setting-sources", "", "--settings", json.dumps(key_helper(env)), "auth", "status"]
    child.run(argv, cwd=workspace.cache("agent"), env=env, seconds=_SECONDS, on_stdout=lines.append)
    return json_object("\n".join(lines))


def _seems_logged_in() -> bool:
    if os.environ.get(_TOKEN) or environment.from_settings().get(_TOKEN):
        return True
    try:
        return b'"claudeAiOauth"' in (paths.claude_dir() / ".credentials.json").read_bytes()
    except OSError:
        return False


def _login_stamp() -> str:
    return str(files.stamp(paths.claude_dir() / ".credentials.json"))


def _note_name(settings: schema.Agent) -> str:
    return f"billing-{paths.tag(settings.command or 'claude')}"
