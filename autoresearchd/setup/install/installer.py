"""Putting in and taking out the hook, the status line, the skill and the unit, and checking on them."""

import os
import re
import shlex
import shutil
import sys
from contextlib import suppress
from pathlib import Path

from autoresearchd.base import paths, spawn
from autoresearchd.base.errors import Failure
from autoresearchd.config import json_schema
from autoresearchd.setup.install import unit
from autoresearchd.setup.install.changes import Editor
from autoresearchd.setup.install.claude_settings import Settings

_AGAIN = "Run `autoresearchd install`."


def installed_config() -> Path | None:
    """The config that the installed hook names."""
    hook = Settings().hook()
    return Path(os.path.expandvars(hook.value)).expanduser().absolute() if hook and hook.value else None


def install(editor: Editor, config: Path, *, systemd: bool, status_line: bool) -> None:
    settings = Settings()
    settings.add_hook(config)
    if status_line or settings.status_line():
        settings.add_status_line()
    editor.put("settings", settings.file, settings.content())
    _put_skill(editor, config, remove=False)
    if json_schema.saved_copy().exists() and not editor.dry_run:  # An upgrade may have added keys.
        json_schema.save()
    if systemd:
        _install_unit(editor, config)
    if settings.data.get("disableAllHooks"):
        editor.say(_hooks_are_disabled(settings))


def uninstall(editor: Editor, *, systemd: bool) -> None:
    config, settings = installed_config() or paths.default_config(), Settings()
    settings.remove_hook()
    settings.remove_status_line()
    editor.put("settings", settings.file, settings.content())
    _put_skill(editor, config, remove=True)
    if systemd and unit.is_ours():
        _uninstall_unit(editor)
    if settings.has_own_hook():
        editor.say(f"A command of your own in {paths.shorten(settings.file)} calls the hook. Take it out by hand.")


def hook_problem() -> str | None:
    """Why opening Claude Code would not start the daemon or offer the skill, and the fix."""
    try:
        settings = Settings()
    except (Failure, OSError) as error:
        return str(error)
    hook = settings.hook()
    if not hook and not settings.has_own_hook():
        return f"The SessionStart hook is not in {paths.shorten(settings.file)}. {_AGAIN}"
    if hook and not shutil.which(os.path.expanduser(os.path.expandvars(hook.program))):
        return f"The hook runs {hook.program}, which is not there. {_AGAIN}"
    if settings.data.get("disableAllHooks"):
        return _hooks_are_disabled(settings)
    if (config := installed_config()) and not config.exists():
        return f"The hook's config, {paths.shorten(config)}, is not there. Run `autoresearchd install --config FILE`."
    if not (paths.skill_dir() / "SKILL.md").is_file():
        return f"The /autoresearch skill is not in {paths.shorten(paths.skill_dir())}. {_AGAIN}"
    return None


def unit_problem() -> str | None:
    """Why an installed unit would not start the daemon at login, and the fix. To have none is a choice."""
    if not unit.is_ours():
        return None
    if program := unit.missing_program():
        return f"The service runs {program}, which is not there. {_AGAIN}"
    try:
        is_enabled, has_failed = unit.shown("UnitFileState") == "enabled", unit.shown("ActiveState") == "failed"
    except Failure as error:
        return f"{error}. Log in directly, not with su. Without systemd, delete {paths.shorten(unit.file())}."
    if not is_enabled:
        return f"The service is not enabled, so it does not start at login. {_AGAIN}"
    if has_failed:
        return "The service has failed. See `journalctl --user -u autoresearchd`, then run `autoresearchd start`."
    return None


def _hooks_are_disabled(settings: Settings) -> str:
    return f"`disableAllHooks` in {paths.shorten(settings.file)} keeps the hook from running. Remove that key."


def _put_skill(editor: Editor, config: Path, *, remove: bool) -> None:
    skill, loop = (paths.bundled(f"skills/autoresearch/{name}").read_bytes() for name in ("SKILL.md", "loop.md"))
    skill = re.sub(rb"(?<=[`(])autoresearchd(?= )", lambda _: os.fsencode(_typed(config)), skill)
    editor.put_unless_edited("skill", paths.skill_dir() / "SKILL.md", skill, remove=remove)
    editor.put_unless_edited("instructions", paths.skill_dir() / "loop.md", loop, remove=remove)
    if remove and not editor.dry_run:
        with suppress(OSError):  # It holds files of the user's.
            paths.skill_dir().rmdir()


def _typed(config: Path) -> str:
    """How the skill's commands begin."""
    beside = shutil.which("autoresearchd", path=Path(sys.executable).parent)
    program = ["autoresearchd"] if shutil.which("autoresearchd") else [beside] if beside else spawn.own_command()
    return shlex.join([*program, *(() if config == paths.default_config() else ("--config", str(config)))])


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
    if editor.dry_run:
        return
    try:
        unit.systemctl("daemon-reload")
        unit.systemctl("enable", unit.NAME)
        if is_changed and unit.is_loaded():
            unit.systemctl("try-restart", unit.NAME)
    except Failure as error:
        editor.say(f"The service may not start at login: {error}. Install again where `systemctl --user` works.")


def _uninstall_unit(editor: Editor) -> None:
    is_loaded = not editor.dry_run and unit.is_loaded()
    if is_loaded:
        unit.systemctl("stop", unit.NAME)
    if not editor.dry_run:  # This is all that `disable` does, and it needs no manager.
        (unit.file().parent / "default.target.wants" / unit.NAME).unlink(missing_ok=True)
    editor.put("service", unit.file(), None)
    if is_loaded:
        unit.systemctl("daemon-reload")
