"""`install` and `uninstall`, where no systemd answers."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from harness import needs

BUNDLED = Path(__file__).parents[2] / "skills" / "autoresearch"

THEIRS = {
    "model": "opus",
    "env": {"GREETING": "grüß dich"},
    "hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "echo autoresearchd hooked"}]}], "Stop": []},
    "statusLine": {"type": "command", "command": "echo \"it's $(wc -c) bytes\" | tr -d '\\n'", "padding": 1},
}


@pytest.fixture
def settings(world):
    return world.claude_dir / "settings.json"


def hook_commands(settings):
    groups = json.loads(settings.read_text())["hooks"]["SessionStart"]
    return [hook["command"] for group in groups for hook in group["hooks"]]


def with_hooks(*commands):
    return json.dumps({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": c} for c in commands]}]}})


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def problem(world, part):
    code = f"from autoresearchd.setup.install import problems; print(problems.{part}_problem())"
    return subprocess.check_output([sys.executable, "-c", code], env=world.env, text=True).strip()


@pytest.mark.slow
def test_install_can_be_repeated_and_uninstall_gives_the_settings_back(world, settings):
    original = json.dumps(THEIRS, indent=4, ensure_ascii=False) + "\n"
    settings.write_text(original)
    settings.chmod(0o600)
    assert "not in ~/.claude/settings.json" in problem(world, "hook")

    assert "autoresearchd init" in world.cli("install", "--no-systemd", "--statusline").stdout
    installed = contents(world.home)
    assert len(hook_commands(settings)) == 2
    assert installed[world.claude_dir / "skills/autoresearch/SKILL.md"] == (BUNDLED / "SKILL.md").read_bytes()
    assert problem(world, "hook") == problem(world, "unit") == "None"
    world.cli("install", "--no-systemd", "--statusline")
    world.cli("install", "--no-systemd")
    assert contents(world.home) == installed

    line = json.loads(settings.read_text())["statusLine"]
    shown = subprocess.check_output(line["command"], shell=True, env=world.env, input="{ }", text=True)
    assert (shown, line["padding"]) == ("it's 3 bytes", 1)

    for _ in range(2):
        world.cli("uninstall")
        assert settings.read_text() == original
    assert settings.stat().st_mode & 0o777 == 0o600
    assert set(contents(world.home)) == {settings, world.home / ".gitconfig", world.state / ".gitignore"}


def test_a_dry_run_changes_nothing(world):
    before = set(world.home.rglob("*"))
    assert "would create" in world.cli("install", "--dry-run", "--statusline").stdout
    assert set(world.home.rglob("*")) == before

    world.cli("install", "--statusline")
    installed = contents(world.home)
    assert "would remove" in world.cli("uninstall", "--dry-run").stdout
    assert contents(world.home) == installed


@pytest.mark.parametrize(
    "text", [b'{"model": "opus",}', b"[]", b'{"hooks": {"SessionStart": {}}}', b'{"a": 1, "a": 2}', b'{"a": "\xff"}']
)
def test_invalid_settings_are_refused_untouched(world, settings, text):
    settings.write_bytes(text)
    before = contents(world.home)
    for command in ("install", "uninstall"):
        assert "settings.json" in world.cli(command, code=1).stderr
    assert contents(world.home) == before


def test_linked_settings_stay_a_link(world, settings):
    target = world.home / "dotfiles.json"
    target.write_text("")
    settings.symlink_to("../dotfiles.json")
    world.cli("install", "--no-systemd", "--statusline")
    assert len(hook_commands(target)) == 1
    world.cli("uninstall")
    assert settings.is_symlink()
    assert json.loads(target.read_text()) == {}


def test_a_hook_that_is_there_already_is_repaired_and_not_doubled(world, settings):
    settings.write_text(with_hooks("/gone/autoresearchd hook", "true", "autoresearchd hook"))
    assert "/gone/autoresearchd, which is not there" in problem(world, "hook")
    world.cli("install", "--no-systemd")
    ours, theirs = hook_commands(settings)
    assert sys.executable in ours
    assert theirs == "true"


def test_a_longer_command_that_calls_the_hook_is_left_alone(world, settings):
    settings.write_text(original := with_hooks("test -e ~/work && autoresearchd hook"))
    world.cli("install", "--no-systemd")
    assert "by hand" in world.cli("uninstall").stdout
    assert settings.read_text() == original


def test_disabled_hooks_are_pointed_out(world, settings):
    settings.write_text('{"disableAllHooks": true}')
    assert "disableAllHooks" in world.cli("install", "--no-systemd").stdout
    assert "disableAllHooks" in problem(world, "hook")


def test_edited_instructions_are_kept_and_those_of_an_older_version_replaced(world):
    loop = world.claude_dir / "skills/autoresearch/loop.md"
    world.cli("install", "--no-systemd")
    for file in (loop, world.state / "installed/loop.md"):
        file.write_text("An older version.\n")
    world.cli("install", "--no-systemd")
    assert loop.read_bytes() == (BUNDLED / "loop.md").read_bytes()

    loop.write_text("Mine.\n")
    for command in ("install", "uninstall"):
        assert "you have changed it" in world.cli(command, "--no-systemd").stdout
    assert contents(loop.parent) == {loop: b"Mine.\n"}


@pytest.mark.slow
@needs.program("systemctl")
def test_another_config_and_claude_folder_reach_hook_skill_and_unit(world):
    world.app()
    config = world.config_file.rename(world.home / "it's 100% $mine.yaml")
    folder = world.home / "other claude"
    env = world.env | {"CLAUDE_CONFIG_DIR": "other claude", "ANTHROPIC_API_KEY": "sk-ant-secret"}
    said = world.cli("install", "--config", config.name, env=env).stdout
    assert "may not start at login" in said
    assert "does not get ANTHROPIC_API_KEY" in said
    world.cli("install", env=env)  # Keeps the config that it was given before.

    unit = world.home / ".config/systemd/user/autoresearchd.service"
    assert f'--config "{world.home}/it\'s 100%% $$mine.yaml"\n' in unit.read_text()
    assert f'Environment="CLAUDE_CONFIG_DIR={folder}"\n' in unit.read_text()
    assert not any(b"sk-ant-secret" in content for content in contents(world.home).values())
    assert "`autoresearchd --config " in (folder / "skills/autoresearch/SKILL.md").read_text()

    [command] = hook_commands(folder / "settings.json")
    subprocess.run(command, shell=True, env=world.env, input=b"{}", check=True)
    [daemon] = world.daemons()
    assert (daemon.cmdline()[-1], daemon.environ()["CLAUDE_CONFIG_DIR"]) == (str(config), str(folder))

    assert "not for this Claude folder" in world.cli("install").stdout
    world.cli("uninstall")
    assert str(folder) in unit.read_text()
    world.cli("uninstall", env=env)
    assert not unit.exists()


@pytest.mark.slow
@needs.program("systemctl")
def test_start_and_stop_do_without_a_systemd_that_does_not_answer(world):
    world.configure()
    world.cli("install")
    assert "Log in directly" in problem(world, "unit")
    assert "Started" in world.cli("start").stdout
    assert "Stopped" in world.cli("stop").stdout


def test_install_offers_to_make_the_claude_folder_a_repository(world):
    world.configure({"path": "~/.claude"})
    assert "autoresearchd init ~/.claude" in world.cli("install", "--no-systemd").stdout
    assert not (world.claude_dir / ".git").exists()

    world.tmux("new-session", "-d", "-s", "user", "autoresearchd install --no-systemd; cat")
    world.wait_on_screen("user", "Make ~/.claude a repository?")
    world.tmux("send-keys", "-t", "user", "y", "Enter")
    world.wait_on_screen("user", "Made ~/.claude a repository")
    assert "repository" not in world.cli("install", "--no-systemd").stdout
