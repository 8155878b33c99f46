"""Putting in and taking out the hook, the status line, the skill and the unit."""

import os
from pathlib import Path

from autoresearchd.base import paths
from autoresearchd.base.errors import Failure
from autoresearchd.config import json_schema
from autoresearchd.daemon import unit
from autoresearchd.setup.install import skill
from autoresearchd.setup.install.changes import Editor
from autoresearchd.setup.install.claude_settings import Settings


def install(editor: Editor, config: Path, *, systemd: bool, status_line: bool) -> None:
    settings = Settings()
    settings.add_hook(config)
    if status_line or settings.status_line():
        settings.add_status_line()
    editor.put("settings", settings.file, settings.content())
    skill.install(editor, config)
    if json_schema.saved_copy().exists() and not editor.dry_run:  # An upgrade may have added keys.
        json_schema.save()
    if systemd:
        _install_unit(editor, config)
    if settings.are_hooks_disabled():
        editor.say(disabled_hooks_warning(settings))


def uninstall(editor: Editor, *, systemd: bool) -> None:
    config = installed_config() or paths.default_config()
    settings = Settings()
    settings.remove_hook()
    settings.remove_status_line()
    editor.put("settings", settings.file, settings.content())
    skill.uninstall(editor, config)
    if systemd and unit.is_ours():
        _uninstall_unit(editor)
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


def _install_unit(editor: Editor, config: Path) -> None:
    if not unit.is_possible():
        editor.say("There is no systemd here, so only opening Claude Code starts the daemon.")
        return
    if os.path.lexists(unit.file()) and not unit.is_ours():
        cause = ": it is masked, or not for this Claude folder. To replace it, delete it and install again."
        editor.report("kept", "service", unit.file(), cause)
        return
    is_changed = editor.put("service", unit.file(), os.fsencode(unit.render(config)))
    if warning := unit.key_warning():
        editor.say(warning)
    if not editor.dry_run:
        _enable_unit(editor, is_changed=is_changed)


def _enable_unit(editor: Editor, *, is_changed: bool) -> None:
    try:
        unit.systemctl("daemon-reload")
        unit.systemctl("enable", unit.NAME)
        if is_changed and unit.is_loaded():
            unit.systemctl("try-restart", unit.NAME)
    except Failure as error:
        editor.say(f"The service may not start at login: {error}. Install again where `systemctl --user` works.")


def _uninstall_unit(editor: Editor) -> None:
    if editor.dry_run:
        editor.put("service", unit.file(), None)
        return
    is_loaded = unit.is_loaded()
    if is_loaded:
        unit.systemctl("stop", unit.NAME)
    unit.disable()
    editor.put("service", unit.file(), None)
    if is_loaded:
        unit.systemctl("daemon-reload")
