"""Checking that what `install` put in would still work."""

import os
import shutil

from autoresearchd.base import paths
from autoresearchd.base.errors import Failure
from autoresearchd.daemon.service.table import SERVICE
from autoresearchd.setup.install import installer, skill
from autoresearchd.setup.install.claude_settings import Settings

_INSTALL_AGAIN = "Run `autoresearchd install`."


def hook_problem() -> str | None:
    """Why opening Claude Code would not start the daemon or offer the skill, and the fix."""
    try:
        settings = Settings()
    except (Failure, OSError) as error:
        return str(error)
    hook = settings.hook()
    if not hook and not settings.has_users_hook():
        return f"The SessionStart hook is not in {paths.shorten(settings.file)}. {_INSTALL_AGAIN}"
    if hook and not _shell_finds(hook.program):
        return f"The hook runs {hook.program}, which is not there. {_INSTALL_AGAIN}"
    if settings.are_hooks_disabled():
        return installer.disabled_hooks_warning(settings)
    config = installer.installed_config()
    if config and not config.exists():
        return f"The hook's config, {paths.shorten(config)}, is not there. Run `autoresearchd install --config FILE`."
    if not skill.is_installed():
        return f"The /autoresearch skill is not in {paths.shorten(paths.skill_dir())}. {_INSTALL_AGAIN}"
    return None


def unit_problem() -> str | None:
    """Why an installed service would not start the daemon at login, and the fix. To have none is no problem."""
    if not SERVICE.is_ours():
        return None
    program = SERVICE.program()
    if program and not os.access(program, os.X_OK):
        return f"The service runs {program}, which is not there. {_INSTALL_AGAIN}"
    return SERVICE.problem()


def _shell_finds(program: str) -> bool:
    expanded = os.path.expanduser(os.path.expandvars(program))
    return shutil.which(expanded) is not None
