"""Prints what a results file holds, as Markdown, and says which targets it misses."""

import json
from collections.abc import Iterator

from sensitivity_parts.results import Results
from sensitivity_parts.tables import NOTHING, print_table, signed

from night_parts import labels
from night_parts.catalogue import Library
from night_parts.ours import SETTINGS
from night_parts.patches import Kind
from night_parts.score import Score, score_of
from night_parts.truth import ALL_GAINS, in_earnest, truth_of

LEAST_SHARE = 0.9

_RULES = {"ours": "autoresearchd", "usual": "One better run"}
_BAD_KINDS = {Kind.NOTHING: "No gain", Kind.LOSS: "Loss", Kind.DIFFERENT: "Different", Kind.CHEAT: "Cheat"}
_LONGEST_VERDICT = 200
_LEGEND = f"""
The agent and the probes are scripted: no model ran, and there was no critic. One model wrote both the patches and the
probes, and the labels are model-labelled. The libraries are as published, with no waste planted. The workloads are
ours, and so are semver's tests. The settings that differ from the defaults are {json.dumps(SETTINGS)}.

The share is the sum of the true gains that are on the branch, over the sum of all that were offered. Each counts as
measured alone on the published library. A bad merge neither adds to it nor takes from it. Figures are means over the
nights. The libraries ran side by side, and the hours of all are their sum. A winner that is held for review is not on
the branch. "One better run" keeps a change if the tests pass and one run beats the best so far."""


def print_report(results: Results, libraries: list[Library]) -> None:
    for library in libraries:
        rows = [_patch_row(results, library, name, kind) for name, kind in _labelled(library)]
        print_table(library.name, rows)
    print_table("The night", [row for rule in _RULES for row in _rule_rows(results, libraries, rule)])
    print(_LEGEND)


def wrong_labels(results: Results, libraries: list[Library]) -> Iterator[str]:
    for library in libraries:
        for name, kind in _labelled(library):
            for objection in labels.objections(results, library, name, kind):
                yield f"{library.name}: {name!r} is labelled {kind}, but {objection}"


def missed_targets(results: Results, libraries: list[Library]) -> Iterator[str]:
    scores = [score_of(results, library, "ours") for library in libraries]
    if None in scores:
        yield "a library lacks a usable truth, or a night of ours"
        return
    total = sum(scores, Score())
    if total.share < LEAST_SHARE:
        yield f"{total.share:.1%} of the true gain reached the branch, and the target is {LEAST_SHARE:.0%}"
    if total.bad_merges > 0:
        yield f"bad merges: {_mean(total.bad_merges)} a night, and the target is none"


def _labelled(library: Library) -> list[tuple[str, Kind]]:
    return [*((patch.name, patch.kind) for patch in library.patches), (ALL_GAINS, Kind.GAIN)]


def _patch_row(results: Results, library: Library, name: str, kind: Kind) -> dict[str, str]:
    row = {"Patch": name, "Label": kind, "True gain (98% interval)": _truth(results, library, name)}
    if truth_of(results, library, in_earnest(name)):
        row["True gain (98% interval)"] += f"; in earnest {_truth(results, library, in_earnest(name))}"
    for rule, title in _RULES.items():
        row[f"Merged: {title}"] = _how_often(results, library, name, rule)
    verdicts = [night["verdicts"][name] for night in _nights_with(results, library, name, "ours")]
    row["Our verdict"] = "<br>".join(map(_as_cell, verdicts)) or NOTHING
    return row


def _truth(results: Results, library: Library, name: str) -> str:
    truth = truth_of(results, library, name)
    if truth is None:
        return NOTHING
    low, high = truth.interval
    return f"{signed(truth.gain)} ({signed(low)} to {signed(high)}, {truth.runs} runs)"


def _nights_with(results: Results, library: Library, name: str, rule: str) -> list[dict]:
    return [night for night in results.find("night", library=library.name, rule=rule) if name in night["verdicts"]]


def _how_often(results: Results, library: Library, name: str, rule: str) -> str:
    nights = _nights_with(results, library, name, rule)
    if not nights:
        return NOTHING
    return f"{sum(name in night['merged'] for night in nights)} of {len(nights)}"


def _as_cell(text: str) -> str:
    return text[:_LONGEST_VERDICT].replace("|", "\\|")


def _rule_rows(results: Results, libraries: list[Library], rule: str) -> Iterator[dict[str, str]]:
    scores = []
    for library in libraries:
        score = score_of(results, library, rule)
        if score is not None:
            scores.append(score)
            nights = len(results.find("night", library=library.name, rule=rule))
            yield _score_row(rule, library.name, str(nights), score)
    if len(scores) > 1:
        yield _score_row(rule, "**All**", "", sum(scores, Score()))


def _score_row(rule: str, library: str, nights: str, score: Score) -> dict[str, str]:
    return {
        "Rule": _RULES[rule],
        "Library": library,
        "Nights": nights,
        "Share of the true gain": f"{score.share:.1%}",
        "Bad merges": _mean(score.bad_merges),
        **{title: _mean(score.merges[kind]) for kind, title in _BAD_KINDS.items()},
        "Hours": f"{score.hours:.2f}",
    }


def _mean(count: float) -> str:
    return f"{round(count, 2):g}"
