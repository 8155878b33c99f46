"""`init`: adding a project. Each of its flags is a field of `Answers`, in `setup/init/answers.py`."""

from pathlib import Path
from typing import Any

import click

from autoresearchd.base import paths, signals
from autoresearchd.cli import common
from autoresearchd.config.choices import Integrity, Merge, Suite
from autoresearchd.config.kinds import AgentKind, ModeKind

_AGENTS = [kind for kind in AgentKind if kind != AgentKind.SWEEP]  # A sweep needs more than flags can say.


def _amount(typed: str) -> float:
    from autoresearchd.setup.init.answers import amount

    return amount(typed)


@click.command()
@click.argument("path", type=click.Path(path_type=Path), default=".")
@click.option("--name", metavar="NAME", help="The project's name. Default: its folder's.")
@click.option("--mode", type=common.one_of(ModeKind), help="Default: improve.")
@click.option("--merge", type=common.one_of(Merge), help="Where winners go. Default: branch if others share yours.")
@click.option("--agent", type=common.one_of(_AGENTS), help="Default: the config's, or else claude.")
@click.option("--agent-command", metavar="COMMAND", help="What starts it. For acp: 'opencode acp', 'gemini --acp'.")
@click.option("--goal", metavar="TEXT", help="What the agent is asked for.")
@click.option("--benchmark", "benchmarks", multiple=True, metavar="COMMAND", help="A command that must pass.")
@click.option("--metric", metavar="NAME", help="The number printed as `METRIC NAME=value`. Default: wall time.")
@click.option("--metric-command", metavar="COMMAND", help="What is measured. Default: the benchmarks.")
@click.option("--pattern", metavar="REGEX", help="Reads the metric from its one group instead.")
@click.option("--suite", type=common.one_of(Suite), help="The tool whose benchmarks are the metric. Default: auto.")
@click.option("--direction", type=click.Choice(["lower", "higher"]), help="Which way the metric is better.")
@click.option("--guard", "guards", multiple=True, metavar="NAME:DIRECTION:LIMIT", help="Such as rss_mb:lower:5%.")
@click.option("--scope", multiple=True, metavar="PATTERN", help="What the agent may change.")
@click.option("--frozen", multiple=True, metavar="PATTERN", help="What it may not, besides tests and manifests.")
@click.option("--setup", multiple=True, metavar="COMMAND", help="A command to run in each fresh worktree.")
@click.option("--copy", multiple=True, metavar="PATH", help="An untracked path to copy into it.")
@click.option("--link", multiple=True, metavar="PATH", help="An untracked path to link into it.")
@click.option("--writable", multiple=True, metavar="FOLDER", help="A further folder that commands may write.")
@click.option(
    "--verify-isolation/--no-verify-isolation", default=None, help="Prove that the worktree is what is measured."
)
@click.option("--time-limit", type=_amount, metavar="MINUTES", help="For the agent, and each command. Default: 10.")
@click.option("--experiment-usd", type=_amount, metavar="USD", help="The cap of one experiment, in all projects.")
@click.option("--daily-usd", type=_amount, metavar="USD", help="The cap of one day, over all projects.")
@click.option("--integrity", type=common.one_of(["none", *Integrity]), help="For code that analyses study data.")
@click.option("--study-data", multiple=True, metavar="PATH", help="confirmatory: data that nothing may read.")
@click.option("--analysis-plan", multiple=True, metavar="PATTERN", help="confirmatory: files that fix the analysis.")
@click.option("--yes", "-y", "assume_yes", is_flag=True, help="Ask nothing: take the proposals, and sign off.")
@common.config_option
def init(path: Path, assume_yes: bool, **flags: Any) -> None:
    """Add a project to the config, after trying its commands.

    Commands are proposed for Python, Go, Node, Rust, C and C++, and taken from an .auto/ folder or a
    karpathy/autoresearch layout. A flag replaces the proposal, and an empty one (--copy '') drops it. --frozen adds to
    it. --benchmark, --guard, --scope, --frozen, --setup, --copy, --link and --writable may be repeated.
    """
    from autoresearchd.setup.init.wizard import add

    signals.raise_on_end()
    add(paths.typed(path), common.config_file(), _given(flags), assume_yes=assume_yes)


def _given(flags: dict[str, Any]) -> dict[str, Any]:
    """Keep the flags that were typed. One that may be repeated becomes a list, without its empty values."""
    given = {}
    for name, value in flags.items():
        if value in (None, ()):
            continue
        if isinstance(value, tuple):
            given[name] = [item for item in value if item.strip()]
        else:
            given[name] = value
    return given
