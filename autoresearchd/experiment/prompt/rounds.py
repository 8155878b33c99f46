"""What an author is told while its conversation goes on."""

from autoresearchd.base.text import quoted
from autoresearchd.experiment.model import Lost, Won
from autoresearchd.experiment.prompt.layout import Section
from autoresearchd.log import benchmark_table, wording

WRAP_UP = """\
# Wrap up

Your time or money has nearly run out. Call no more tools, and change nothing: what you have edited is judged as it is.
Answer now with the JSON object that you were asked for. Above all give `description`, `learned` and `notes`.
"""
_GO_ON = """\
The working folder is as you left it. The best version goes on, not the last, so trying again risks nothing. If the
result or the profile shows how to do better, edit again, in the same place or in another. If not, change nothing, and
that ends the rounds. Either way, end with the JSON object again. `description` is for all that then differs from the
code that you began with."""
_MOST_BENCHMARKS = 15
MOST_PROFILE_BYTES = 4000


def result(number: int, verdict: Won | Lost, profile: str) -> list[Section]:
    """Tell how version `number` has fared."""
    metric = verdict.evidence.metric
    if metric is None:
        assert isinstance(verdict, Lost), "a winner has been measured"
        failed = Section(f"# Version {number} has failed ({verdict.reason})", quoted(verdict.detail), 8, keep_end=True)
        return [failed, Section("## What now", _GO_ON, 8)]
    if isinstance(verdict, Won):
        outcome = "It passes the checks, and wins so far"
    else:
        outcome = f"It would not be kept ({verdict.reason}). {verdict.detail}".strip().removesuffix(".")
    table = "\n".join(benchmark_table.lines(metric, _MOST_BENCHMARKS))
    measured = f"{outcome}. Against the code that you began with: {wording.evidence(metric)}.\n\n{quoted(table)}"
    return [
        Section(f"# Version {number} has been measured", measured.strip(), 8),
        Section("## Its profile", profile, own_room=MOST_PROFILE_BYTES),
        Section("## What now", _GO_ON, 8),
    ]
