"""A landing replaces only what git can bring back, and only when there is room."""

import subprocess
import sys

import pytest
from harness import needs
from harness.world import Repo, until_released, verdicts

NOTEBOOK = "cell\n"
WIN = "echo 90 > value.txt; echo faster cell > analysis.nb"


@pytest.mark.slow
def test_a_winner_waits_while_a_filter_hides_the_users_outputs(world):
    repo = world.app({"analysis.nb": NOTEBOOK, ".gitattributes": "*.nb filter=strip\n"})
    repo.git("config", "filter.strip.clean", "grep -v ^output")
    repo.git("config", "filter.strip.smudge", "cat")
    repo.write({"analysis.nb": NOTEBOOK + "output of a day\n"})
    repo.git("add", "analysis.nb")
    assert repo.git("status", "--short") == ""

    (row,) = world.run(WIN)
    assert (row["status"], "analysis.nb in ~/app holds something" in row["detail"]) == ("held", True)
    assert "output of a day" in repo.read("analysis.nb")

    (repo.path / "analysis.nb").rename(world.home / "kept.nb")
    repo.git("restore", "analysis.nb")
    world.cli("accept", "app", 1)
    assert repo.read("analysis.nb") == "faster cell\n"


@pytest.mark.slow
def test_a_filter_that_hides_nothing_holds_nothing_up(world):
    repo = world.app({".gitattributes": "*.nb filter=rot\n"})
    for direction in ("clean", "smudge"):
        repo.git("config", f"filter.rot.{direction}", "tr a-z n-za-m")
    repo.commit({"analysis.nb": NOTEBOOK})
    assert verdicts(world.run(WIN)) == [("keep", "improved")]


@pytest.mark.slow
@needs.bubblewrap
def test_a_winner_waits_for_room(world):
    """The checkout's files are on a small disk, which only this one command sees."""
    repo = world.app(merge="review")
    world.run("echo 90 > value.txt; head -c 900000 /dev/zero > big.bin")
    small = world.home / "small"
    small.mkdir()
    repo.git("switch", "--detach")
    script = f"""
        git -C {repo.path} worktree add -q {small} main
        head -c 1500000 /dev/zero > {small}/filler
        {sys.executable} -m autoresearchd accept app 1
        git -C {small} status --short
        rm {small}/filler
        {sys.executable} -m autoresearchd accept app 1"""
    on_small_disk = ["bwrap", "--dev-bind", "/", "/", "--size", str(2200 * 1024), "--tmpfs", small]
    done = subprocess.run([*on_small_disk, "sh", "-c", script], env=world.env, capture_output=True, text=True)
    assert "the disk of ~/small is nearly full" in done.stderr
    assert done.stdout.startswith("?? filler\n")
    assert done.stdout.endswith("#1 is on main.\n")


def test_a_candidate_has_a_ref_while_it_is_measured(world):
    repo = world.app({"check.sh": f"if grep -q 90 value.txt; then {until_released()}; fi"})
    world.plan("echo 90 > value.txt")
    run = world.spawn("run", "app", "-n", 1)
    world.wait_at()
    (candidate,) = repo.git("for-each-ref", "--format=%(objectname)", "refs/autoresearch").split()
    assert repo.git("show", f"{candidate}:value.txt") == "90"
    repo.git("gc", "--prune=now")
    world.release()
    assert (run.wait(), repo.read("value.txt"), repo.leftovers()) == (0, "90\n", [])


def test_a_winner_lands_in_a_bare_repositorys_worktree_that_has_a_config_of_its_own(world):
    source = world.repo("source")
    source.git("clone", "--bare", ".", "../bare/.git")
    source.git("-C", "../bare", "worktree", "add", "../app", "main")
    repo = Repo(world, world.home / "app")
    repo.git("sparse-checkout", "set", "folder")
    world.configure(world.project(repo))
    assert (verdicts(world.run("echo 90 > value.txt")), repo.read("value.txt")) == ([("keep", "improved")], "90\n")
