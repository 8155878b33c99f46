"""Turns trials into their two sides, sized to this machine."""

from dataclasses import asdict, dataclass

from sensitivity_parts import releases, sizing, subjects
from sensitivity_parts.changes import CHANGES, changed
from sensitivity_parts.releases import PAIRS
from sensitivity_parts.subjects import LANGUAGES, Subject
from sensitivity_parts.trials import Trial

_ROUNDS_IN_SUITE = 20_000


@dataclass(frozen=True)
class Case:
    trial: Trial
    base: Subject
    candidate: Subject
    truth: float | None
    min_effect: float | None = None


def cases_of(trials, results, go_cache, truth_runs):
    """Measure the sizes and truths that the results lack, which is best done with no load, and return the cases."""
    languages = {trial.language for trial in trials if trial.change in CHANGES}
    programs = {language: subjects.program(language, go_cache) for language in languages}
    cases = []
    for trial in trials:
        if trial.change in PAIRS:
            cases.append(_of_releases(trial, results, truth_runs))
        elif CHANGES[trial.change].of_suite:
            cases.append(_of_suite(trial, go_cache))
        else:
            cases.append(_of_program(trial, programs[trial.language], results))
    return cases


def _of_program(trial, program, results):
    warms_up = trial.language in subjects.JIT_COMPILED
    size = sizing.Size(**results.once("size", trial.language, lambda: asdict(sizing.size_of(program, warms_up))))
    base = program.with_constant("ROUNDS", size.rounds)
    candidate, truth = changed(base, size, trial)
    return Case(trial, base, candidate, truth, CHANGES[trial.change].min_effect)


def _of_suite(trial, go_cache):
    """The tool sizes its own runs. The row's gain is the geometric mean's, so no truth is given for it."""
    base = subjects.suite(go_cache).with_constant("ROUNDS", _ROUNDS_IN_SUITE)
    cut = CHANGES[trial.change].cut
    candidate = base.with_constant("ROUNDS", round(_ROUNDS_IN_SUITE * (1 - cut)))
    line = LANGUAGES["go"].constant if cut else LANGUAGES["go"].comment
    return Case(trial, base, candidate.with_line(line.format(number=trial.serial)), truth=None)


def _of_releases(trial, results, truth_runs):
    package = trial.change
    old = releases.release(package, PAIRS[package].old)
    new = releases.release(package, PAIRS[package].new)
    size = results.once("size", package, lambda: {"rounds": sizing.rounds_for(old)})
    base = old.with_constant("ROUNDS", size["rounds"])
    candidate = new.with_constant("ROUNDS", size["rounds"])
    truth = results.once("truth", package, lambda: releases.true_gain(base, candidate, truth_runs))
    return Case(trial, base, releases.marked_as(candidate, trial), truth["gain"])
