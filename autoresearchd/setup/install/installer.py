"""Putting in and taking out the hook, the status line, the skill and the service."""

import os
from pathlib import Path

from autoresearchd.base import paths, system
from autoresearchd.base.errors import Failure
from autoresearchd.config import json_schema
from autoresearchd.daemon.service import variables
from autoresearchd.daemon.service.table import SERVICE
from autoresearchd.setup.install import skill
from autoresearchd.setup.install.changes import Editor
from autoresearchd.setup.install.claude_settings import Settings


def install(editor: Editor, config: Path, *, service: bool, status_line: bool) -> None:
    settings = Settings()
    settings.add_hook(config)
    if status_line or settings.status_line():
        settings.add_status_line()
    editor.put("settings", settings.file, settings.content())
    skill.install(editor, config)
    if json_schema.saved_copy().exists() and not editor.dry_run:  # An upgrade may have added keys.
        json_schema.save()
    if service:
        _install_service(editor, config)
    if settings.are_hooks_disabled():
        editor.say(disabled_hooks_warning(settings))


def uninstall(editor: Editor, *, service: bool) -> None:
    config = installed_config() or paths.default_config()
    settings = Settings()
    settings.remove_hook()
    settings.remove_status_line()
    editor.put("settings", settings.file, settings.content())
    skill.uninstall(editor, config)
    if service and SERVICE.is_ours():
        _uninstall_service(editor)
    if settings.has_users_hook():
        editor.say(f"A command of your own in {paths.shorten(settings.file)} calls the hook. Take it out by hand.")


def installed_config() -> Path | None:
    """The config that the installed hook names, if it names one."""
    hook = Settings().hook()
    if hook is None or not hook.value:
        return None
    return Path(os.path.expandvars(hook.value)).expanduser().absolute()


def disabled_hooks_warning(settings: Settings) -> str:
    return f"`disableAllHooks` in {paths.shorten(settings.file)} keeps the hook from running. Remove that key."


def _install_service(editor: Editor, config: Path) -> None:
    if not SERVICE.is_possible():
        editor.say(f"There is no {system.THIS.service_manager} here, so only opening Claude Code starts the daemon.")
        return
    if os.path.lexists(SERVICE.file()) and not SERVICE.is_ours():
        cause = ": it is masked, damaged, or not for this Claude folder. To replace it, delete it and install again."
        editor.report("kept", "service", SERVICE.file(), cause)
        return
    is_changed = editor.put("service", SERVICE.file(), SERVICE.render(config))
    if warning := variables.key_warning():
        editor.say(warning)
    if not editor.dry_run:
        _enable_service(editor, is_changed=is_changed)


def _enable_service(editor: Editor, *, is_changed: bool) -> None:
    try:
        SERVICE.enable(is_changed=is_changed)
    except Failure as error:
        editor.say(f"The service may not start at login: {error}. Install again where that command works.")


def _uninstall_service(editor: Editor) -> None:
    if editor.dry_run:
        editor.put("service", SERVICE.file(), None)
        return
    SERVICE.remove()
    editor.report("removed", "service", SERVICE.file())
