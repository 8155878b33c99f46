"""Any process may die at any moment."""

import signal

import chaos
import pytest
from chaos_parts.killing import Victim
from chaos_parts.settings import Pairing, Setting
from harness.gits import KILL, intercept
from harness.promises import broken_promises
from harness.world import says, until_released, verdicts, wait_for

WIN = f"echo $((100 - N)) > value.txt\n{says(cost_usd=0.25)}"


STEPS = {
    "checking out": ("*worktree\\ add*exp-*", KILL, "", "error"),
    "before the candidate's ref": ("*update-ref\\ refs/autoresearch*", f"{KILL}; exit", "", "error"),
    "after the candidate's ref": ("*update-ref\\ refs/autoresearch*", "", KILL, "error"),
    "between the landing row and the merge": ("*worktree\\ list*", f"{KILL}; exit", "", "held"),
    "during the merge": ("*--ff-only*", KILL, "", "keep"),
    "between the merge and looking it over": ("*--ff-only*", "", KILL, "keep"),
    "between the merge and the experiment row": ("*--is-ancestor*", f"{KILL}; exit", "", "keep"),
    "between the experiment row and dropping the ref": ("*update-ref\\ -d*", f"{KILL}; exit", "", "keep"),
}


@pytest.mark.parametrize("step", STEPS)
@pytest.mark.slow
def test_a_kill_between_each_two_steps_of_landing(world, step):
    call, before, after, status = STEPS[step]
    repo = world.app()
    intercept(world, call, before, after)
    world.run(WIN, code=-signal.SIGKILL)
    world.run(WIN)
    assert [row["status"] for row in world.rows()] == [status, "keep"]
    assert world.status()["kept"] == (1 if status == "error" else 2)
    assert (broken_promises(world, repo), repo.git("status", "--short")) == ([], "")


def test_paid_interruptions_count_towards_a_stop(world):
    world.app(stop={"experiments": 2})
    for number in (1, 2):
        world.plan(until_released(f"agent-{number}"), first=number)
        worker = world.spawn("run", "app")
        world.wait_at(f"agent-{number}")
        worker.kill()
        worker.communicate()
    assert "ran 2 experiments (stop.experiments)" in world.cli("run", "app").stdout
    assert [(row["reason"], row["cost_usd"]) for row in world.rows()] == [("interrupted", 2), ("interrupted", 2)]


@pytest.mark.slow
def test_an_interruption_that_cost_nothing_does_not_count(world):
    world.app(stop={"experiments": 1})
    intercept(world, "*worktree\\ add*exp-*", KILL)
    world.run(WIN, code=-signal.SIGKILL)
    world.run(WIN)
    assert verdicts(world.rows()) == [("error", "interrupted"), ("keep", "improved")]


@pytest.mark.slow
def test_recovery_waits_for_a_landing_that_is_still_under_way(world):
    repo = world.app()
    intercept(world, "*--ff-only*", f"{KILL}; {until_released()}")
    world.plan(WIN)
    assert world.spawn("run", "app").wait() == -signal.SIGKILL
    second = world.spawn("run", "app", "-n", 1)
    wait_for(lambda: world.status()["state"] == "waiting")
    assert world.rows() == []
    world.release()
    assert (second.wait(), world.rows()[0]["status"], broken_promises(world, repo)) == (0, "keep", [])


@pytest.mark.slow
def test_a_kill_while_a_held_winner_lands(world):
    repo = world.app(merge="review")
    world.run(WIN)
    intercept(world, "*--ff-only*", after=KILL)
    world.cli("accept", "app", "1", code=-signal.SIGKILL)
    world.cli("stop")
    assert (world.status()["kept"], broken_promises(world, repo)) == (1, [])


@pytest.mark.slow
def test_a_power_cut_between_the_files_and_the_branch(world):
    repo = world.app()
    intercept(
        world, "*--ff-only*", f'for new; do :; done; $real -C "$HOME/app" read-tree -m -u HEAD $new; {KILL}; exit'
    )
    world.run(WIN, code=-signal.SIGKILL)
    assert repo.git("status", "--short") == "M  value.txt"
    world.run("true")
    assert (repo.git("status", "--short"), world.status()["kept"], broken_promises(world, repo)) == ("", 1, [])


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
@pytest.mark.slow
def test_an_agent_that_is_cut_off_is_charged_its_whole_reservation(world, number):
    repo = world.app()
    world.always(until_released())
    run = world.spawn("run", "app", preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL))
    world.wait_at()
    run.send_signal(number)
    assert "Traceback" not in run.communicate()[1]
    if number == signal.SIGKILL:
        assert world.json("status")["budget"]["reserved_usd"] == 2
        world.configure()  # The project has left the config, and is still put in order.
        world.cli("start")
    assert (verdicts(world.rows()), world.rows()[0]["cost_usd"]) == ([("error", "interrupted")], 2)
    assert broken_promises(world, repo) == []


@pytest.mark.slow
def test_a_cost_that_was_reported_survives_a_kill(world):
    world.app({"check.sh": f"if [ -e mark ]; then {until_released()}; fi"})
    world.plan(f"touch mark\n{WIN}")
    run = world.spawn("run", "app")
    world.wait_at()
    run.kill()
    run.wait()
    world.run("true")
    assert (world.rows()[0]["reason"], world.rows()[0]["cost_usd"]) == ("interrupted", 0.25)


@pytest.mark.slow
def test_with_the_disk_full_nothing_is_merged_unlogged(world):
    repo = world.app(stuck={"after": 99})
    log = world.state / "log.jsonl"
    # From the winner's ref on, the worker can add only 100 bytes to the log.
    intercept(world, "*update-ref\\ refs/autoresearch*", f'prlimit --pid $PPID --fsize=$(($(wc -c < "{log}") + 100))')
    world.run("true", "true", "true")
    world.plan(WIN, first=4)
    assert "free space" in world.cli("run", "app", "-n", 1, code=1).stderr
    assert repo.subjects() == ["first"]
    assert not log.read_text().endswith("\n")

    assert verdicts(world.run(WIN))[-1] == ("keep", "improved")
    assert [row["reason"] for row in world.rows()[3:]] == ["interrupted", "improved"]
    assert "skipped 1 unreadable line" in world.cli("status").stdout
    world.cli("audit")


@pytest.mark.slow
@pytest.mark.parametrize("setting", [Setting(), Setting(has_own_branch=True, rounds=2, pairing=Pairing.BY_SIGNALS)])
def test_a_short_chaos_run(setting):
    tally, violations = chaos.one_world(seed=1, kills=5, setting=setting)
    assert violations == []
    assert {f"killed: {victim}" for victim in Victim} <= set(tally)


@pytest.mark.slow
def test_the_checks_of_the_chaos_run_can_fail(world):
    repo = world.app()
    world.run(WIN)
    repo.commit({"value.txt": "500\n"}, "experiment: never logged")
    (world.worktrees / "exp-0009-left").mkdir()
    repo.write({".worktrees/.gitignore": "*\n"})
    assert [each.split()[0] for each in broken_promises(world, repo)] == ["merges", "a", "left", "in"]


@pytest.mark.slow
def test_a_request_to_end_does_not_wait_for_a_git_that_hangs(world):
    repo = world.app()
    intercept(world, "*worktree\\ add*exp-*", until_released())
    run = world.spawn("run", "app")
    world.wait_at()
    run.terminate()
    assert (run.wait(60), broken_promises(world, repo), world.processes()) == (1, [], [])


@pytest.mark.slow
def test_what_a_killed_doctor_leaves_is_cleared_away(world):
    repo = world.app({"check.sh": until_released()})
    doctor = world.spawn("doctor")
    world.wait_at()
    doctor.kill()
    doctor.wait()
    assert repo.leftovers()
    world.cli("pause", "app")
    world.cli("start")
    assert repo.leftovers() == []
