"""The command line in a person's shell: help, completion and colour."""

import re
import shlex
import sys
from importlib.metadata import version

import pytest
from harness import needs
from harness.screen import Terminal

from autoresearchd.cli.main import cli
from autoresearchd.config.kinds import ModeKind

COLOUR = re.compile(r"\x1b\[[349][0-8][m;]")
LISTED_COMMAND = re.compile(r"(?m)^  (\w+)  ")
EXAMPLE = re.compile(r"(?m)^  autoresearchd ([^>\n]*)")  # Up to any redirection.
SLOW_LIBRARIES = {"git", "httpx", "jinja2", "libtmux", "mcp", "msgspec", "psutil", "rich", "ruamel.yaml", "yaml"}


def offered(world, line):
    """What bash is told to offer at the end of this line."""
    asking = {
        "_AUTORESEARCHD_COMPLETE": "bash_complete",
        "COMP_WORDS": f"autoresearchd {line}",
        "COMP_CWORD": str(len(line.split(" "))),  # The index of the last word.
    }
    done = world.cli(env=world.env | asking)
    assert done.stderr == ""
    return [each.removeprefix("plain,") for each in done.stdout.split()]


def test_the_version_is_the_packages(world):
    assert world.cli("--version").stdout == f"autoresearchd, version {version('autoresearchd')}\n"


def test_the_help_groups_every_command_and_cuts_no_summary(world):
    text = world.cli("--help").stdout
    assert {"Set up:", "Run:", "See:", "Review:"} <= set(text.splitlines())
    visible = {name for name, command in cli.commands.items() if not command.hidden}
    assert set(LISTED_COMMAND.findall(text)) == visible
    assert "..." not in text.partition("Set up:")[2]
    assert "autoresearchd log --follow\n" in world.cli("log", "-h").stdout


def test_every_example_in_the_help_is_right_usage():
    examples = EXAMPLE.findall(cli.epilog)
    for command in cli.commands.values():
        examples += EXAMPLE.findall(command.epilog or "")
    assert len(examples) > 20
    for example in examples:
        name, *arguments = shlex.split(example.removesuffix(" --help"))
        cli.commands[name].make_context(name, arguments)  # It raises on wrong usage.


def test_the_help_loads_no_slow_library(world):
    timings = world.cli("--help", env=world.env | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    loaded = {line.split()[-1] for line in timings.splitlines()}
    assert "click" in loaded
    assert loaded & SLOW_LIBRARIES == set()


def test_projects_and_choices_are_offered(world):
    world.configure(world.project(world.repo("app")), world.project(world.repo("billing")))
    (world.home / "other.yaml").write_text("projects: {path: elsewhere}")
    assert offered(world, "status ") == ["app", "billing"]
    assert offered(world, "run b") == ["billing"]
    assert offered(world, "--config other.yaml pause ") == ["elsewhere"]
    assert offered(world, "log --config other.yaml ") == ["elsewhere"]
    assert offered(world, "answer app ") == ["more-time", "narrow", "skip", "continue"]
    assert offered(world, "answer app narrow ") == []
    assert offered(world, "answer app --question 1 ") == []
    assert offered(world, "init --direction ") == ["lower", "higher"]
    assert offered(world, "init --mode ") == list(ModeKind)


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

    def screen(no_color):
        words = ["env", f"NO_COLOR={no_color}", sys.executable, "-m", "autoresearchd", command]
        terminal = Terminal(world, words, 120, 60)
        terminal.wait_for(last_word)
        return terminal.text(colour=True)

    assert COLOUR.search(screen(no_color=""))
    assert not COLOUR.search(screen(no_color="1"))
