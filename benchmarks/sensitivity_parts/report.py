"""Prints what a results file holds, as Markdown."""

from collections import Counter
from itertools import product
from statistics import median

from sensitivity_parts.changes import CHANGES
from sensitivity_parts.releases import PAIRS
from sensitivity_parts.results import median_seconds, merged
from sensitivity_parts.tables import NOTHING, print_table, share, signed
from sensitivity_parts.targets import covering, with_truth

BREAKDOWNS = ["language", "meter", "sandbox", "pairing"]

_LEGEND = """\
Time is an experiment's whole `duration_s`: worktrees, the scripted agent, builds and measuring. For hyperfine it is
the timed runs alone, which get the new rule's median time. It merges if Welch's t-test shows a gain at a one-sided 1%,
and the gain reaches the same `min_effect`. Time, runs and gain are medians."""


def print_report(results, rules, conditions, changes, breakdowns):
    print(_LEGEND)
    print_table("Programs", [_size_row(record) for record in results.find("size") if record["name"] not in PAIRS])
    of_programs = [name for name in changes if name in CHANGES]
    of_packages = [name for name in changes if name in PAIRS]
    for condition in conditions:
        print_table(f"Known changes, {condition}", list(_change_rows(results, condition, of_programs, rules)))
        for field in breakdowns:
            rows = _breakdown_rows(results, condition, of_programs, field)
            print_table(f"The new rule by {field}, {condition}", list(rows))
        print_table(f"Releases, {condition}", list(_release_rows(results, condition, of_packages, rules)))


def print_checks(checks):
    verdicts = {True: "met", False: "**missed**"}
    rows = [{"What": c.what, "Target": c.target, "Seen": c.seen, "Verdict": verdicts[c.is_met]} for c in checks]
    print_table("Targets", rows)


def _size_row(record):
    size = record["value"]
    return {
        "Language": record["name"],
        "Rounds": size["rounds"],
        "One run": f"{size['seconds']:.3f} s",
        "Start-up": f"{size['start_up']:.3f} s",
        "Time that grows with the rounds": f"{size['rounds'] * size['round_seconds'] / size['seconds']:.0%}",
    }


def _change_rows(results, condition, changes, rules):
    for name, rule in product(changes, rules):
        records = results.find("trial", rule=rule, condition=condition, change=name)
        if records:
            yield {"Change": CHANGES[name].title, "Rule": rule} | _figures(records) | _coverage(records)


def _breakdown_rows(results, condition, changes, field):
    for name in changes:
        records = results.find("trial", rule="new", condition=condition, change=name)
        for value in sorted({str(record[field]) for record in records}):
            group = [record for record in records if str(record[field]) == value]
            yield {"Change": CHANGES[name].title, field.title(): value} | _figures(group) | _coverage(group)


def _release_rows(results, condition, packages, rules):
    for package, rule in product(packages, rules):
        records = results.find("trial", rule=rule, condition=condition, change=package)
        if not records:
            continue
        truth = results.find("truth", name=package)[0]["value"]
        low, high = truth["interval"]
        intervals = [record["interval"] for record in with_truth(records)]
        overlapping = [interval for interval in intervals if interval[0] <= high and low <= interval[1]]
        yield {
            "Releases": f"{package} {PAIRS[package].old} → {PAIRS[package].new}",
            "Truth": f"{signed(truth['gain'])} ({signed(low)} to {signed(high)}, {truth['runs']} runs)",
            "Rule": rule,
            **_figures(records),
            "Interval meets the truth's": share(overlapping, intervals),
        }


def _figures(records):
    winners = merged(records)
    reasons = Counter(record["reason"] for record in records if record not in winners)
    return {
        "Merged": share(winners, records),
        "The others": ", ".join(f"{count} {reason}" for reason, count in reasons.most_common()) or NOTHING,
        "Time": f"{median_seconds(records):.1f} s",
        "Runs": round(_median_of(records, "runs") or 0),
        "Gain": signed(_median_of(records, "gain")),
    }


def _coverage(records):
    known = with_truth(records)
    return {"Interval holds the truth": share(covering(known), known)}


def _median_of(records, field):
    values = [record[field] for record in records if record[field] is not None]
    if not values:
        return None
    return median(values)
