"""The command line in a person's shell: help, completion and colour."""

import re
import shlex
import sys
from importlib.metadata import version

import pytest
from harness import needs
from harness.screen import Terminal

from autoresearchd.cli.main import cli

COLOUR = re.compile(r"\x1b\[[349][0-8][m;]")


def offered(world, line):
    """What bash is told to offer at the end of this line."""
    asking = {"_AUTORESEARCHD_COMPLETE": "bash_complete", "COMP_WORDS": f"autoresearchd {line}"}
    done = world.cli(env=world.env | asking | {"COMP_CWORD": str(len(line.split(" ")))})
    assert done.stderr == ""
    return [each.removeprefix("plain,") for each in done.stdout.split()]


def test_the_version_is_the_packages(world):
    assert world.cli("--version").stdout == f"autoresearchd, version {version('autoresearchd')}\n"


def test_the_help_groups_every_command_and_cuts_no_summary(world):
    text = world.cli("--help").stdout
    assert {"Set up:", "Run:", "See:", "Review:"} <= set(text.splitlines())
    assert set(re.findall(r"(?m)^  (\w+)  ", text)) == {name for name, each in cli.commands.items() if not each.hidden}
    assert "..." not in text.partition("Set up:")[2]
    assert "autoresearchd log --follow\n" in world.cli("log", "-h").stdout


def test_every_example_in_the_help_is_right_usage():
    epilogs = "\n".join(each.epilog or "" for each in (cli, *cli.commands.values()))
    examples = re.findall(r"(?m)^  autoresearchd ([^>\n]*)", epilogs)
    assert len(examples) > 20
    for name, *arguments in map(shlex.split, examples):
        cli.commands[name].make_context(name, [word for word in arguments if word != "--help"])


def test_projects_and_choices_are_offered(world):
    world.configure(world.project(world.repo("app")), world.project(world.repo("billing")))
    (world.home / "other.yaml").write_text("projects: {path: elsewhere}")
    assert offered(world, "status ") == ["app", "billing"]
    assert offered(world, "run b") == ["billing"]
    assert offered(world, "--config other.yaml pause ") == offered(world, "log --config other.yaml ") == ["elsewhere"]
    assert offered(world, "answer app ") == ["more-time", "narrow", "skip", "continue"]
    assert offered(world, "answer app narrow ") == offered(world, "answer app --question 1 ") == []
    assert offered(world, "init --direction ") == ["lower", "higher"]


def test_a_missing_or_broken_config_offers_nothing(world):
    assert offered(world, "status ") == []
    world.config_file.write_text("projects: [")
    assert offered(world, "status ") == []


@needs.program("bash")
def test_tab_completes_in_a_real_bash(world):
    world.app()
    (world.home / "rc").write_text("PS1='ready> '\n" + world.cli("completion", "bash").stdout)
    terminal = Terminal(world, ["bash", "--rcfile", str(world.home / "rc")], 80, 10)
    terminal.wait_for("ready>")
    terminal.press("autoresearchd ans", "Tab", "a", "Tab", "mo", "Tab")
    assert "autoresearchd answer app more-time" in terminal.wait_for("more-time")


@pytest.mark.parametrize(("shell", "call"), [("zsh", "compdef"), ("fish", "complete --no-files")])
def test_other_shells_get_their_own_script(world, shell, call):
    script = world.cli("completion", shell).stdout
    assert call in script
    assert f"_AUTORESEARCHD_COMPLETE={shell}_complete" in script


@pytest.mark.parametrize(("command", "last_word"), [("log", "improved"), ("doctor", "Ready")])
@pytest.mark.slow
def test_no_color_takes_the_colour_from_rich_and_from_click(world, command, last_word):
    world.app()
    world.run("echo 50 > value.txt")
    for setting in ("", "1"):
        words = ["env", f"NO_COLOR={setting}", sys.executable, "-m", "autoresearchd", command]
        terminal = Terminal(world, words, 120, 60)
        terminal.wait_for(last_word)
        assert bool(COLOUR.search(terminal.text(colour=True))) == (not setting)
