"""`compare`: the daemon's instrument, for the user's own commits."""

from typing import TYPE_CHECKING

import click

from autoresearchd.base import signals
from autoresearchd.base.text import printable
from autoresearchd.cli import common, configs, json_output

if TYPE_CHECKING:
    from autoresearchd.review.compare import Compared


@click.command()
@common.project_argument
@click.argument("revisions", metavar="REV REV", nargs=2)
@common.json_option
@common.config_option
def compare(name: str, revisions: tuple[str, str], as_json: bool) -> None:
    """Measure two commits as a verdict would, and change nothing.

    The first is the base, so a gain means that the second is better. Uncommitted changes are not measured.
    """
    import msgspec

    from autoresearchd.log.log import Log
    from autoresearchd.review import compare as comparing

    config = common.config_in_force()
    project = configs.find_project(config, name)
    past = Log().history().of(project.name)
    signals.raise_on_end()
    try:
        compared = comparing.compare(config, common.config_file(), project, past, revisions, common.show_phase)
    finally:
        common.show_phase("")
    if as_json:
        fields = msgspec.to_builtins(compared)
        json_output.show(fields.pop("metric") | fields)
    else:
        click.echo(printable(_in_words(compared)))


def _in_words(compared: "Compared") -> str:
    from autoresearchd.log import benchmark_table, wording
    from autoresearchd.stats.comparison import Outcome

    headlines = {
        Outcome.BETTER: "{candidate} is better than {base}.",
        Outcome.WORSE: "{candidate} is worse than {base}.",
        Outcome.NOT_BETTER: "{candidate} is not better than {base}, nor worse by enough to count.",
        Outcome.UNDECIDED: "Undecided: {candidate} may differ from {base}. For an answer, allow more time or runs.",
    }
    headline = headlines[compared.outcome].format(base=compared.base[:7], candidate=compared.candidate[:7])
    evidence = f"{wording.evidence(compared.metric)}, {compared.metric.pairing.in_words}"
    return "\n".join([headline, evidence, *benchmark_table.lines(compared.metric), *compared.notes])
