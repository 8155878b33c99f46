"""What must hold of the sample project whenever it is at rest, whatever was killed before."""

from contextlib import suppress
from itertools import pairwise

import psutil


def broken_promises(world, repo):
    audit, outcomes = world.cli("audit", code=None), world.json("log")
    checks = {
        f"audit fails: {audit.stdout}{audit.stderr}": audit.returncode == 0 and "note:" not in audit.stdout,
        "start rows are not each closed once": _ids(world.rows("start")) == _ids(world.rows("experiment")),
        **_merges(repo, outcomes),
        **_money(world),
        **_leftovers(world, repo, outcomes),
    }
    return [what for what, holds in checks.items() if not holds]


def _ids(rows):
    return [row["id"] for row in rows]


def _merges(repo, outcomes):
    """Judged from git alone: the sample's metric is the number in value.txt."""
    merged = repo.git("rev-list", "--reverse", "--grep=^experiment: ", "main").split()
    kept = [row["commit"] for row in outcomes if row["status"] == "keep"]
    lines = repo.git("log", "--reverse", "--format=", "-p", "main", "--", "value.txt").splitlines()
    values = [int(line[1:]) for line in lines if line.startswith("+") and line[1:].isdigit()]
    touched = set(repo.git("log", "--format=", "--name-only", "--grep=^experiment: ", "main").split())
    tips = repo.git("log", "-g", "--format=%H %P", "main").splitlines()
    return {
        f"merges {merged[-3:]} and keeps {kept[-3:]} differ": merged == kept,
        "a merge is no gain": all(after < before for before, after in pairwise(values)),
        f"merges changed {touched}": touched <= {"value.txt"},
        "main moved other than forward": all(old.split()[0] in new.split() for new, old in pairwise(tips)),
    }


def _money(world):
    budget, rows = world.json("status")["budget"], world.rows()
    judged = [row for row in rows if row["commit"]]
    return {
        f"a reservation is open: {budget}": budget["reserved_usd"] == 0,
        "an agent's work was not charged": all(row["cost_usd"] > 0 for row in judged),
        "more was charged than was reserved": all(row["cost_usd"] <= 2 for row in rows),
    }


def _leftovers(world, repo, outcomes):
    held = [row["commit"] for row in outcomes if row["status"] == "held"]
    left = [each for each in repo.leftovers() if str(each).split()[0] not in held]
    left += world.home.glob(".cache/autoresearch/*/scratch/*")
    refs = repo.git("for-each-ref", "--format=%(objectname)", "refs/autoresearch").split()
    children = [each for each in world.processes() if "AUTORESEARCH_OWNER" in _environment(each)]
    return {
        f"left behind: {left}": not left,
        "a held winner has no ref": set(held) <= set(refs),
        f"still running: {children}": not children,
    }


def _environment(process):
    with suppress(psutil.Error):
        return process.environ()
    return {}
