"""The description of a pull request, for a maintainer who has never heard of autoresearchd."""

from collections.abc import Iterator

from autoresearchd.base import machine
from autoresearchd.base.markdown import code, plain, table_row
from autoresearchd.base.text import count, listing, one_line, printable
from autoresearchd.config.schema import Project
from autoresearchd.experiment.outcome import commit_message
from autoresearchd.log import benchmark_table, reader, rows, summary, wording
from autoresearchd.log.fold.past import Past
from autoresearchd.log.words import Basis, Pairing, Reason
from autoresearchd.review.pull_requests import repeating
from autoresearchd.review.pull_requests.branch import Branch
from autoresearchd.review.pull_requests.groups import Group
from autoresearchd.stats.comparison import CONFIDENCE
from autoresearchd.workspace.workspace import Workspace

_LONGEST_TITLE = 100
_MOST_BENCHMARKS = 40


def title(group: Group) -> str:
    text = _sentence(group[0].description).removesuffix(".")
    if len(group) > 1:
        text += f", and {count(len(group) - 1, 'related change')}"
    return one_line(text, _LONGEST_TITLE)


def write(workspace: Workspace, past: Past, branch: Branch, group: Group, *, commands_may_fail: bool) -> str:
    project = workspace.project
    sections = {
        "What changed, and why": _changes(group),
        "Measurement": _measurement(branch, group),
        "Behaviour": _behaviour(project, group, commands_may_fail=commands_may_fail),
        "To repeat the measurement": repeating.instructions(workspace, branch),
        "Who wrote this": _authorship(group),
    }
    parts = [summary.caveat(past, project)]
    for heading, lines in sections.items():
        if body := "\n".join(lines):
            parts.append(f"## {heading}\n\n{body}")
    parts.append(_trailers(group))
    return printable("\n\n".join(filter(None, parts))) + "\n"


def _changes(group: Group) -> Iterator[str]:
    for row in group:
        files = listing([code(path) for path in row.files])
        line = f"- **{_plain(_sentence(row.description))}** ({files})"
        if row.hypothesis and not row.friction:  # That may quote the user's sessions.
            line += f" {_plain(_sentence(row.hypothesis))}"
        if row.reason == Reason.SIMPLER:
            line += " It removes code, and was shown to be no worse."
        yield line


def _measurement(branch: Branch, group: Group) -> Iterator[str]:
    if branch.metric:
        yield f"This branch against its base, {branch.base[:7]}:"
        yield from _figures(branch.metric)
        if doubt := branch.doubt:
            yield from ["", f"**On its own, this branch {doubt}.**"]
    else:
        for row in group:
            yield from _as_it_won(row)
    if branch.metric or any(row.metric for row in group):
        yield from ["", f"Machine: {machine.describe()}."]


def _as_it_won(row: rows.Experiment) -> Iterator[str]:
    if row.metric:
        picked = "It was picked by this result, which so runs a little high"
        yield f"*{_plain(row.description)}*, when it was made, and not on this branch. {picked}:"
        yield from _figures(row.metric)
    elif row.basis == Basis.MEASURED:
        yield f"*{_plain(row.description)}*: a reproduction of the fault fails without it, and passes with it."
    else:
        yield f"*{_plain(row.description)}* is {_plain(wording.grounds(row))}"
    yield ""


def _figures(metric: rows.Measurement) -> Iterator[str]:
    heading, *body = benchmark_table.cells(metric.as_suite(), _MOST_BENCHMARKS)
    yield ""
    yield table_row(heading)
    yield table_row(["---"] + ["---:"] * (len(heading) - 1))
    for name, *figures in body:
        yield table_row([code(name), *figures])
    yield ""
    yield _method(metric)


def _method(metric: rows.Measurement) -> str:
    how = "one after the other, in random order"
    if metric.pairing == Pairing.TOGETHER:
        how = "at the same time on one core, so that both met the same noise"
    text = f"{count(metric.runs, 'run')}, in pairs of old and new code that ran {how}."
    text += f" A positive gain is an improvement, and the interval is a {CONFIDENCE:.0%} confidence interval."
    if len(metric.benchmarks) > _MOST_BENCHMARKS:
        text += f" The {len(metric.benchmarks) - _MOST_BENCHMARKS} benchmarks with the least change are left out."
    return text


def _behaviour(project: Project, group: Group, *, commands_may_fail: bool) -> Iterator[str]:
    checks = repeating.without_home(wording.commands(project.benchmarks))
    if checks and commands_may_fail:
        yield f"- Nothing that passed on the base fails on this branch, in {checks}."
    elif checks:
        yield f"- This branch passes {checks}."
    else:
        yield "- No tests were run."
    for row in group:
        if row.probe:
            compared = f"old and new code were run side by side when it was made: {wording.behaviour(row)}"
        else:
            compared = "its output was not otherwise compared with the old code's"
        yield f"- *{_plain(row.description)}*: {compared}."


def _authorship(group: Group) -> Iterator[str]:
    by_sweep = [_is_by_sweep(row) for row in group]
    if all(by_sweep):
        yield "A search over parameters chose these values. No person or model wrote them."
    elif any(by_sweep):
        yield "A search over parameters made some of these changes. A language model wrote and explained the others."
    else:
        yield "A language model wrote this change, and the explanation of why it helps."
    yield "The figures and checks come from autoresearchd, a tool that ran the commands itself."


def _is_by_sweep(row: rows.Experiment) -> bool:
    """Whether a sweep made the change. A retry has no author, so the experiment that it goes back to tells."""
    if row.retry:
        for earlier in reversed(reader.experiments(reader.Cursor(), row.project)):
            if row.retry and earlier.id == row.revisits:
                row = earlier
    return bool(row.settings)


def _trailers(group: Group) -> str:
    """Where a squash takes its message from the description, the winners are still known by these."""
    lines = [f"{row.account}\n{commit_message.trailers(row)}" for row in group]
    return "<!--\n" + "\n".join(lines).replace("-->", "") + "\n-->"


def _sentence(text: str) -> str:
    """Add a full stop, and a capital unless the first word may be a name from the code."""
    text = " ".join(text.split()).rstrip(".") + "."
    if text.split()[0].isalpha() and text.split()[0].islower():
        return text[0].upper() + text[1:]
    return text


def _plain(text: str) -> str:
    """A model's words must not format the page, notify a person or link to an issue. Code stays code."""
    return plain(text, quotes_mentions=True)
