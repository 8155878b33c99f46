"""`doctor`."""

import pytest
from harness import needs
from harness.noise import FEW_RUNS
from harness.world import METRIC, SAMPLE, until_released, verdicts


def examine(world, *arguments, code=0):
    report = world.json("doctor", *arguments, code=code)
    assert report["ok"] == (code == 0)
    return {(each["project"], each["check"]): each for each in report["checks"]}


def says(finding, status, *texts):
    return finding["status"] == status and all(text in finding["detail"] for text in texts)


def test_a_sound_project_is_ready_and_nothing_is_left_or_spent(world):
    repo = world.app({"tests/test_it.txt": ""})
    world.always('touch "$SHARED/agent-ran"')

    output = " ".join(world.cli("doctor").stdout.split())

    for line in ("ok tmux tmux", "ok git git version", "warning hook", "autoresearchd install", "score is 100"):
        assert line in output
    assert "ok frozen bench.sh, check.sh, tests/test_it.txt; the agent may edit 2 files" in output
    assert "0 of 8 runs" in output and "constant" in output and "Ready" in output
    assert repo.leftovers() == world.rows(None) == list(world.shared.iterdir()) == []


@pytest.mark.slow
def test_a_source_file_that_is_the_benchmarks_input_is_warned_of(world):
    bench = 'import lexer\nprint("METRIC score=%d" % lexer.cost(open("big/sample.py").read()))\n'
    files = {"bench.py": bench, "lexer.py": "cost = len\n", "big/sample.py": "x = 1\n"}
    metric = METRIC | {"command": "python3 bench.py"}
    repo = world.app(files, metric=metric)
    assert examine(world, "app")["app", "inputs"]["values"]["files"] == ["big/sample.py"]

    world.configure(world.project(repo, metric=metric, frozen="big/"))
    assert ("app", "inputs") not in examine(world, "app")


@pytest.mark.slow
def test_noise_flakes_and_weak_spots_are_warned_of(world):
    files = {
        "bench.sh": 'echo >> "$SHARED/runs"; n=$(wc -l < "$SHARED/runs"); [ $n != 3 ] && sh report.sh $n\n',
        "report.sh": 'echo "METRIC score=$((100 + $1 % 3 * 30))"\n',
        "README.md": "It prints METRIC score=100\n",
        "cases/hidden.txt": "90\n",
    }
    world.app(files, metric=FEW_RUNS, holdout='echo "score=$(cat cases/hidden.txt )"', frozen=["tset/"])

    found = examine(world, "app")

    assert says(found["app", "flakes"], "warning", "1 of 9 runs")
    assert says(found["app", "noise"], "warning", "metric.max_runs")
    assert 0.1 < found["app", "noise"]["values"]["noise"] < found["app", "noise"]["values"]["detectable_gain"]
    assert says(found["app", "frozen"], "warning", "tset/ matches no tracked file")
    assert found["app", "metric"]["values"]["files"] == ["report.sh"]
    assert found["app", "holdout"]["values"]["files"] == ["cases/hidden.txt"]


@needs.agent("claude")
def test_each_failure_has_its_fix_and_hides_no_other(world):
    broken, unread = world.repo("broken", SAMPLE | {"broken": ""}), world.repo("unread")
    world.configure(
        world.project(broken, agent={"kind": "claude", "command": "no-such-claude"}),
        world.project(unread, metric=METRIC | {"name": "speed"}, agent={"kind": "claude"}),
        {"path": "~/gone", "benchmarks": ["true"]},
    )
    (world.bin / "tmux").write_text("#!/bin/sh\necho tmux 2.8\n")
    (world.bin / "tmux").chmod(0o755)

    found = examine(world, code=1)

    assert says(found[None, "tmux"], "failure", "2.8 is too old", "install tmux")
    assert says(found["broken", "agent"], "failure", "npm install")
    assert says(found["broken", "baseline"], "failure", "it is broken", "`setup`")
    assert says(found["unread", "agent"], "failure", "claude auth login")
    assert says(found["unread", "baseline"], "failure", "METRIC speed=", "Correct `metric`")
    assert says(found["gone", "project"], "failure", "correct `path:`")
    assert world.rows(None) == []


@pytest.mark.slow
@needs.agent("claude")
@pytest.mark.parametrize(
    ("wrapper", "status", "text"),
    [
        ('claude "$@"', "ok", "starts as expected, with the model claude-"),
        ("""claude "$@" | sed 's/_version":"[0-9.]*/_version":"2.1.9/' """, "warning", "2.1.9 is older than"),
        ('case "$*" in *stream-json*) set -- --new "$@";; esac; claude "$@"', "failure", "unknown option '--new'"),
        ('case "$*" in *stream-json*) set -- "$@" --permission-mode plan;; esac; claude "$@"', "failure", "`plan`"),
    ],
    ids=["the tested one", "older", "lacks a flag", "other mode"],
)
def test_claude_code_is_started_for_a_trial_that_asks_no_model(world, model, wrapper, status, text):
    world.stand_in("wrapped", wrapper)
    world.app(agent={"kind": "claude", "command": "wrapped"})

    found = examine(world, "app", code=int(status == "failure"))

    assert says(found["app", "claude"], status, text)
    assert model.requests == []


def test_a_missing_or_broken_config_is_a_failure_like_any_other(world):
    assert says(examine(world, code=1)[None, "config"], "failure", "autoresearchd init")
    world.config_file.write_text("project: []\n")
    assert says(examine(world, code=1)[None, "config"], "failure", "autoresearch.yaml:1", "Did you mean")


@pytest.mark.slow
def test_it_works_beside_a_worker_and_does_not_disturb_it(world):
    repo = world.app()
    world.plan(f"echo 80 > value.txt; {until_released()}")
    worker = world.spawn("run", "app", "-n", 1)
    world.wait_at()

    assert says(examine(world)["app", "baseline"], "ok", "running worker", "score is 100")
    world.configure(world.project(repo, benchmarks=["sh check.sh", "true"]))
    assert says(examine(world)["app", "baseline"], "ok", "fresh worktree")

    world.release()
    worker.communicate()
    assert verdicts(world.rows()) == [("keep", "improved")]


@pytest.mark.slow
@needs.program("go")
@needs.bubblewrap
def test_go_tests_that_leave_nothing_to_gain_and_a_missing_module_are_explained(world):
    files = {"go.mod": "module a\n\ngo 1.19\n", "a.go": "package a\n", "a_test.go": "package a\n"}
    repo = world.app(files, benchmarks=["go test ./..."], metric=None)
    assert "so experiments have little to gain" in world.cli("doctor").stdout.replace("\n", " ")

    world.env |= {"GOPROXY": f"file://{world.shared}", "GOSUMDB": "off", "GOFLAGS": "-mod=mod"}
    repo.commit(
        {"go.mod": files["go.mod"] + "require example.com/b v1.0.0\n", "a.go": 'package a\nimport _ "example.com/b"\n'}
    )
    assert "Run `go mod download`" in world.cli("doctor", code=1).stdout
