"""What must hold of the sample project whenever it is at rest, whatever was killed before."""

import re
from contextlib import suppress
from itertools import pairwise

import psutil

from harness.team import WINS

_OUR_COMMITS = "--grep=^experiment: "
_OF_A_SQUASH = "is not just the change that was measured"
_OF_OURS = re.compile(r"\.worktrees|(exp|run)-\d{4}|autoresearch")
_RESERVED_USD = 2  # The default of budget.experiment_usd.


def broken_promises(world, repo, *, has_own_branch=False):
    """Return a sentence for each promise that does not hold."""
    budget = world.json("status")["budget"]
    outcomes = world.json("log")
    check_merges = _check_own_branch if has_own_branch else _check_merges
    return [
        *_check_log(world),
        *check_merges(repo, outcomes),
        *_check_money(world, budget),
        *_check_leftovers(world, repo, outcomes),
        *_check_checkout(repo),
    ]


def _check_log(world):
    audit = world.cli("audit", code=None)
    notes = [line for line in audit.stdout.splitlines() if line.startswith("note:") and _OF_A_SQUASH not in line]
    if audit.returncode != 0 or notes:
        yield f"audit fails: {audit.stdout}{audit.stderr}"

    started = [row["id"] for row in world.rows("start")]
    closed = [row["id"] for row in world.rows("experiment")]
    if started != closed:
        yield "start rows are not each closed once"


def _check_merges(repo, outcomes):
    """Judge the merges from git alone, which can be done because the sample's metric is the number in value.txt."""
    merged = repo.git("rev-list", "--reverse", _OUR_COMMITS, "main").split()
    kept = _commits_with_status("keep", outcomes)
    if merged != kept:
        yield f"merges {merged[-3:]} and keeps {kept[-3:]} differ"

    if any(after >= before for before, after in pairwise(_values_on(repo, "main"))):
        yield "a merge is no gain"

    touched = set(repo.git("log", "--format=", "--name-only", _OUR_COMMITS, "main").split())
    if touched - {"value.txt"}:
        yield f"merges changed {touched}"

    if not _has_only_moved_forward(repo):
        yield "main moved other than forward"


def _check_own_branch(repo, outcomes):
    """The user takes winners only by squashing them all, so main has a winner if its number is no higher."""
    on_ours = repo.git("rev-list", WINS, check=False).split()
    on_main = int(repo.git("show", "main:value.txt"))
    for row in outcomes:
        if row["status"] == "discard" and row["bound_for"]:
            yield f"#{row['id']} was set aside, though nothing was in its way"
        if row["status"] != "keep":
            continue
        value = int(re.search(r"(?m)^\+(\d+)$", repo.world.saved(row["id"], "patch"))[1])
        if (value >= on_main) != (row["branch"] == "main"):
            yield f"#{row['id']} has {value}, main has {on_main}, and the log puts it on {row['branch']}"
        if row["branch"] == WINS and row["commit"] not in on_ours:
            yield f"#{row['id']} is missing from our branch"

    if on_ours and any(after >= before for before, after in pairwise(_values_on(repo, WINS))):
        yield "a merge is no gain"
    if repo.git("log", "-g", "--oneline", _OUR_COMMITS, "main"):
        yield "we moved main"


def _check_money(world, budget):
    if budget["reserved_usd"] != 0:
        yield f"a reservation is open: {budget}"

    rows = world.rows()
    if any(row["commit"] and row["cost_usd"] <= 0 and not row["retry"] for row in rows):
        yield "an agent's work was not charged"
    if any(row["cost_usd"] > _RESERVED_USD for row in rows):
        yield "more was charged than was reserved"


def _check_leftovers(world, repo, outcomes):
    held = _commits_with_status("held", outcomes)

    def is_ref_of_held_winner(leftover):
        return str(leftover).split()[0] in held

    left = [each for each in repo.leftovers() if not is_ref_of_held_winner(each)]
    left += world.home.glob(".cache/autoresearch/*/scratch/*")
    if left:
        yield f"left behind: {left}"

    with_a_ref = repo.git("for-each-ref", "--format=%(objectname)", "refs/autoresearch").split()
    if set(held) - set(with_a_ref):
        yield "a held winner has no ref"

    children = [process for process in world.processes() if _is_child_of_a_worker(process)]
    if children:
        yield f"still running: {children}"


def _check_checkout(repo):
    """Nothing of ours is ever in the checkout, ignored or not. A worktree that was there would leave its folder."""
    untracked = repo.git("ls-files", "--others", "--directory").splitlines()
    ours = [path for path in untracked if _OF_OURS.search(path)]
    if ours:
        yield f"in the checkout: {ours}"


def _commits_with_status(status, outcomes):
    return [row["commit"] for row in outcomes if row["status"] == status]


def _values_on(repo, branch):
    """List each number that value.txt has held, oldest first."""
    patches = repo.git("log", "--reverse", "--format=", "-p", branch, "--", "value.txt")
    added = [line[1:] for line in patches.splitlines() if line.startswith("+")]
    return [int(line) for line in added if line.isdigit()]


def _has_only_moved_forward(repo):
    """Tell whether each tip in the reflog is the one before it, or a child of that."""
    newest_first = repo.git("log", "-g", "--format=%H %P", "main").splitlines()
    for newer, older in pairwise(newest_first):
        older_tip = older.split()[0]
        newer_tip_and_parents = newer.split()
        if older_tip not in newer_tip_and_parents:
            return False
    return True


def _is_child_of_a_worker(process):
    with suppress(psutil.Error):
        return "AUTORESEARCH_OWNER" in process.environ()
    return False
