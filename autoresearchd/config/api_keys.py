"""The variables that hold API keys under a config."""

from autoresearchd.base import environment
from autoresearchd.config import acp_homes, codex_home
from autoresearchd.config.kinds import AgentKind
from autoresearchd.config.schema import Config


def protect_keys(config: Config) -> None:
    """Mark the variables that hold this config's API keys as secret, so that commands do not inherit them.

    Every process that starts others must call this for the config that it works from.
    """
    if config.budget.organization:
        environment.add_admin_key(config.budget.organization.admin_key_env)
    kinds = {project.agent.kind for project in config.projects}
    kinds.add(config.agent.kind)
    if AgentKind.CODEX in kinds:
        environment.KEYS.update(codex_home.key_variables())
    if AgentKind.ACP in kinds:
        environment.KEYS.update(acp_homes.KEY_VARIABLES)
