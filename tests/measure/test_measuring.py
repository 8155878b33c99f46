"""Flaky checks, segments, slow metrics, sleep, turns, and `audit`."""

import json
import shutil

import pytest
from harness import needs
from harness.world import METRIC, SAMPLE, until_released, verdicts, wait_for

WIN = "echo 90 > value.txt"
COUNTED = 'echo "$PWD" >> "$SHARED/runs"\n' + SAMPLE["bench.sh"]
# Fails when the number of this call is listed in the file `fail`.
FLAKY = 'echo >> "$SHARED/checks"; ! grep -qx "$(wc -l < "$SHARED/checks")" "$SHARED/fail" && [ ! -e broken ]'


def runs(world):
    return (world.shared / "runs").read_text().splitlines()


def fail_next(world, *calls):
    counter = world.shared / "checks"
    done = len(counter.read_text()) if counter.exists() else 0
    (world.shared / "fail").write_text("".join(f"{done + call}\n" for call in calls))


@pytest.mark.slow
def test_both_sides_are_measured_alike(world):
    world.app({"bench.sh": COUNTED, "check.sh": 'echo "$PWD" >> "$SHARED/checks"'})
    world.run("true")
    before = len(runs(world))
    world.run(WIN)
    measured = runs(world)[before:]
    assert len(measured) == 4  # A constant metric needs no more, and no warm-up.
    assert len(set(measured)) == 2
    assert len(set(map(len, measured))) == 1
    assert set((world.shared / "checks").read_text().splitlines()[-2:]) == set(measured)
    assert not any("exp-" in path for path in measured)


@pytest.mark.slow
def test_a_flaky_baseline_gets_three_tries_and_failed_runs_are_repeated(world):
    world.app({"check.sh": FLAKY}, rework=0)
    fail_next(world, 1, 2, 4)
    world.plan(WIN)
    assert "flaky: 2 of" in world.cli("run", "app", "-n", 1).stdout
    assert verdicts(world.rows()) == [("keep", "improved")]

    fail_next(world, 1, 2, 3)
    rows = world.run("echo 80 > value.txt", "echo 80 > value.txt")
    assert verdicts(rows) == [("error", "flaky"), ("keep", "improved")]
    assert "#2" not in world.saved(3, "prompt.md")


@pytest.mark.slow
def test_a_lucky_pass_merges_only_if_the_base_is_flaky_too(world):
    world.app({"check.sh": FLAKY}, rework=0)
    fail_next(world)
    world.run("true")
    fail_next(world, 1)
    assert verdicts(world.run(WIN)) == [("error", "flaky")]
    world.run("true")
    fail_next(world, 1, 10)
    assert verdicts(world.run(WIN)) == [("keep", "improved")]


@pytest.mark.slow
def test_a_change_that_has_passed_is_not_blamed_before_the_base_is_searched_for_flakiness(world):
    calls = '"$SHARED/calls-$(cat value.txt)"'  # The candidate fails its second and third, and the base its 20th.
    flaky = f'echo >> {calls}; case "$(cat value.txt):$(wc -l < {calls})" in 90:[23]|100:20) exit 1; esac; '
    world.app({"bench.sh": flaky + SAMPLE["bench.sh"]}, rework=0)
    assert verdicts(world.run(WIN)) == [("error", "flaky")]


def test_a_flaky_failure_is_no_proof_that_the_worktree_is_measured(world):
    world.app({"bench.sh": f"{FLAKY} && {SAMPLE['bench.sh']}", "unused.py": ""}, benchmarks=None)
    fail_next(world, 8)  # The baseline takes seven runs.
    assert "does not come from the worktree" in world.cli("run", "app", "-n", 1, code=1).stderr
    assert len((world.shared / "checks").read_text()) == 10  # The failure, its repeat, and one with no sources.


def test_a_base_that_stops_passing_is_not_blamed_on_the_idea(world):
    world.app({"check.sh": '[ ! -e "$SHARED/outage" ]'})
    world.plan(f'{WIN}; touch "$SHARED/outage"')
    assert "baseline fails" in world.cli("run", "app", code=1).stderr
    assert verdicts(world.rows()) == [("error", "flaky")]


@pytest.mark.slow
def test_a_changed_evaluation_begins_a_new_segment(world):
    repo = world.app(stuck={"after": 99})
    lose = "echo 110 > value.txt"
    world.run(lose)
    repo.commit({"notes.txt": "not part of the evaluation"})
    world.run(lose)
    repo.commit({"bench.sh": 'echo "METRIC score=$(cat value.txt)000"'})
    world.run(lose)
    world.configure(world.project(repo, benchmarks=["sh check.sh", "true"], stuck={"after": 99}))
    world.run(lose)
    assert [(row["segment"], row["reason"]) for row in world.rows()] == [
        (1, "worse"),
        (1, "worse"),
        (2, "worse"),
        (3, "worse"),
    ]
    assert [row["value"] for row in world.rows("baseline")] == [100, 100, 100_000, 100_000]
    assert "gain -10" in world.saved(2, "prompt.md")
    assert "gain -10" not in world.saved(3, "prompt.md")


@pytest.mark.slow
def test_a_slow_metric_wastes_no_run(world):
    repo = world.app({"bench.sh": COUNTED}, benchmarks=["sh bench.sh"], metric=METRIC | {"slow": True}, rework=0)
    rows = world.run("echo 110 > value.txt")
    assert len(runs(world)) == 2  # The baseline, and one run of the candidate.
    assert "Do not run it yourself" in world.saved(1, "prompt.md")

    rows += world.run("echo more >> notes.txt", WIN, "echo 95 > value.txt")
    assert [row["status"] for row in rows] == ["discard", "discard", "keep", "discard"]
    assert [row["metric"]["runs"] <= 2 for row in rows] == [True, True, False, True]
    assert repo.read("value.txt") == "90\n"
    world.cli("audit")


@pytest.mark.slow
def test_readings_taken_across_a_sleep_are_thrown_away(world):
    # The machine cannot be put to sleep here, so the wall clock is made to jump as it would.
    (world.bin / "sitecustomize.py").write_text(
        "import os, time\nreal = time.time\n"
        f"time.time = lambda: real() + (600 if os.path.exists('{world.shared}/slept') else 0)\n"
    )
    world.env["PYTHONPATH"] = str(world.bin)
    nap = 'if [ -e nap ] && [ ! -e "$SHARED/slept" ]; then touch "$SHARED/slept"; echo METRIC score=5000; exit; fi\n'
    world.app({"bench.sh": nap + SAMPLE["bench.sh"]})
    (row,) = world.run(f"{WIN}; touch nap")
    assert (world.shared / "slept").exists()
    assert (row["status"], row["metric"]["after"], row["metric"]["runs"]) == ("keep", 90, 4)


@pytest.mark.slow
def test_a_clock_that_keeps_jumping_ends_the_measurement(world):
    (world.bin / "sitecustomize.py").write_text(
        f"import os, time\nreal = time.time\ntime.time = lambda: real() + 60 * os.path.getsize('{world.shared}/naps')\n"
    )
    (world.shared / "naps").touch()
    world.env["PYTHONPATH"] = str(world.bin)
    repo = world.app({"bench.sh": '[ ! -e nap ] || echo >> "$SHARED/naps"\n' + SAMPLE["bench.sh"]})
    (row,) = world.run(f"{WIN}; touch nap")
    assert (row["status"], row["reason"], repo.subjects()) == ("error", "flaky", ["first"])
    assert "clock jumped" in row["detail"]


@pytest.mark.slow
def test_projects_take_turns_to_measure_while_agents_go_on(world):
    one = world.repo("one", SAMPLE | {"check.sh": f"if [ -e slow ]; then {until_released()}; fi"})
    two = world.repo("two", SAMPLE | {"bench.sh": COUNTED})
    world.configure(world.project(one), world.project(two))
    world.run("true", project="two")
    before = len(runs(world))
    world.plan("touch slow", project="one")
    world.plan(WIN, project="two", first=2)
    first = world.spawn("run", "one", "-n", 1)
    world.wait_at()
    second = world.spawn("run", "two", "-n", 1)
    wait_for(lambda: world.status("two")["detail"] == "waiting for the machine")
    assert len(runs(world)) == before
    world.release()
    assert (first.wait(), second.wait(), two.read("value.txt")) == (0, 0, "90\n")


@needs.program("go")
@pytest.mark.slow
def test_gos_tests_are_timed_and_not_its_result_cache_or_its_compiler(world):
    files = {
        "go.mod": "module a\ngo 1.19\n",
        "a.go": 'package a\nimport "time"\nfunc Work() { time.Sleep(150 * time.Millisecond) }\n',
        "a_test.go": 'package a\nimport "testing"\nfunc TestWork(t *testing.T) { Work() }\n',
    }
    repo = world.repo(files=files)
    repo.write({"go.work": "go 1.19\nuse .\n"})  # Untracked, and above every worktree.
    # This go says what each of its runs reported, so that the readings can be compared with that.
    (world.bin / "go").write_text(f'#!/bin/bash\nset -o pipefail\n{shutil.which("go")} "$@" | tee -a "$SHARED/go"\n')
    (world.bin / "go").chmod(0o755)
    world.configure(world.project(repo, benchmarks=["go test ./...", "go build ./..."], metric=None, critic=False))
    (row,) = world.run("sed -i s/150/0/ a.go")
    assert verdicts([row]) == [("keep", "improved")]
    samples = json.loads(world.saved(1, "json"))["comparisons"][0]["samples"]
    reported = [line.split()[-1] for line in (world.shared / "go").read_text().splitlines() if line.startswith("ok")]
    in_order = iter(reported)  # Warm-up runs lie between the samples.
    assert len(samples) >= 10
    assert all(f"{sample['value']:.3f}s" in in_order for sample in samples)


@pytest.mark.slow
def test_audit_names_each_row_that_does_not_hold(world):
    repo = world.app()
    rows = world.run(WIN, "echo 120 > value.txt", "echo 80 > value.txt")
    assert "3 experiments checked, 0 problems" in world.cli("audit").stdout

    samples = world.state / "experiments/app/0001.json"
    honest = samples.read_text()
    samples.write_text(honest.replace('"value": 90.0', '"value": 100.0'))
    assert "app #1: is keep (improved), but its metric samples say not_better" in world.cli("audit", code=1).stderr
    samples.write_text(honest)

    log = world.state / "log.jsonl"
    honest = log.read_text()
    log.write_text("".join(line for line in honest.splitlines(True) if json.loads(line).get("id") != 2))
    assert "app #2: is missing" in world.cli("audit", code=1).stderr
    log.write_text(honest + honest.splitlines(True)[-1])
    assert "app #3: has 1 start rows and 2 experiment rows" in world.cli("audit", code=1).stderr
    elsewhere = repo.git("commit-tree", "-p", "main^", "-m", "never landed", "main^{tree}")
    log.write_text(honest.replace(rows[2]["commit"], elsewhere))
    assert "app #3: is keep, but its commit" in world.cli("audit", code=1).stderr
    *earlier, last = honest.splitlines(True)
    log.write_text("".join(earlier) + json.dumps(json.loads(last) | {"status": "discard", "commit": None}) + "\n")
    assert "app #3: is discard, but its commit" in world.cli("audit", code=1).stderr
    log.write_text(honest)

    repo.git("reset", "--hard", "main^")
    assert "history was rewritten" in world.cli("audit").stdout

    repo.git("merge", "-s", "ours", "-m", "merge a loser", rows[1]["commit"])
    assert [(each["id"], "is discard" in each["message"]) for each in world.json("audit", code=1)["problems"]] == [
        (2, True)
    ]


def test_files_that_the_benchmark_itself_writes_cost_no_win(world):
    world.app({"out/README": "", "check.sh": "touch out/result-$(date +%s%N).txt"}, frozen="out/")
    (row,) = world.run(f"{WIN}; sh check.sh")
    assert (row["status"], row["files"]) == ("keep", ["value.txt"])


@pytest.mark.slow
def test_a_target_is_not_reached_by_a_number_from_an_old_segment(world):
    repo = world.app(metric=METRIC | {"target": 95})
    world.run(WIN)
    assert world.status()["state"] == "done"
    repo.commit({"bench.sh": 'echo "METRIC score=$(cat value.txt)0"'})
    assert world.run("echo 80 > value.txt")[0]["metric"]["before"] == 900
