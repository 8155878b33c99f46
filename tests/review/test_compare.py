"""`compare`: two of the user's own commits."""

import pytest
from harness.world import METRIC

JITTERY = 'echo "METRIC score=$(cat value.txt).$(od -An -N1 -tu1 /dev/urandom | tr -d " ")"\n'


@pytest.mark.slow
@pytest.mark.parametrize("files", [{}, {"bench.sh": JITTERY}], ids=["constant", "noisy"])
def test_the_second_commit_is_judged_against_the_first(world, files):
    repo = world.app(files, metric=METRIC | {"min_effect": "2%", "pairing": "in_turn"})
    repo.commit({"value.txt": "80\n"}, "better")
    repo.commit({"notes.txt": "more\n"}, "the same")

    better = world.json("compare", "app", "HEAD~2", "HEAD~1")
    assert (better["outcome"], better["pairing"]) == ("better", "in_turn")
    assert better["gain"] == pytest.approx(0.2, abs=0.01)
    assert better["interval"][0] <= better["gain"] <= better["interval"][1]
    assert better["runs"] >= 4
    assert world.json("compare", "app", "HEAD~1", "HEAD~2")["outcome"] == "worse"
    assert world.json("compare", "app", "HEAD~1", "main")["outcome"] == "not_better"


def test_it_changes_nothing(world):
    repo = world.app()
    repo.commit({"value.txt": "80\n"}, "better")
    (repo.path / "value.txt").write_text("1\n")
    refs = repo.git("for-each-ref")

    assert "score 100 -> 80, gain +20.0%" in world.cli("compare", "app", "HEAD~1", "HEAD").stdout
    assert (repo.path / "value.txt").read_text() == "1\n"
    assert repo.git("for-each-ref") == refs
    assert len(repo.git("worktree", "list").splitlines()) == 1
    assert not world.rows(None)


@pytest.mark.slow
def test_time_running_out_is_undecided(world):
    repo = world.app({"bench.sh": JITTERY}, metric=METRIC | {"max_minutes": 0.00001})
    repo.commit({"value.txt": "99\n"}, "a little better")
    assert world.json("compare", "app", "HEAD~1", "HEAD")["outcome"] == "undecided"


def test_another_benchmark_is_pointed_out(world):
    repo = world.app()
    repo.commit({"bench.sh": "echo METRIC score=1\n"}, "measure less")
    assert "benchmarks differ between the two commits" in world.cli("compare", "app", "HEAD~1", "HEAD").stdout


@pytest.mark.slow
def test_what_cannot_be_compared_is_named(world):
    repo = world.app()
    repo.commit({"broken": ""}, "break it")
    assert "'nope' is no commit of ~/app" in world.cli("compare", "app", "nope", "HEAD", code=2).stderr
    complaint = world.cli("compare", "app", "HEAD~1", "HEAD", code=1).stderr
    assert f"{repo.git('rev-parse', 'HEAD')[:7]} cannot be measured" in complaint
    assert "check: it is broken" in complaint

    world.configure(world.project(repo, metric=None, mode="fix"))
    assert "has no metric" in world.cli("compare", "app", "HEAD~1", "HEAD", code=2).stderr
