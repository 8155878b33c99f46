"""A home that commit 138d0a9 left in mid-life goes on under this code. The fixture's README says what is in it."""

import json
import re
import shlex
import socket
import subprocess

import pytest
from harness.released import ReleasedHome
from harness.world import says, verdicts, wait_for

# What the released program had learned of `app` after its six experiments.
LEARNED_NOISE = {"relative": 0.003426, "paired": 0.0047548, "degrees": 19}

STATES = {"app": "idle", "parser": "stuck", "billing": "done", "tuner": "done", "lint": "idle", "paper": "idle"}
SESSION = json.dumps({"session_id": "s1", "context_window": {"remaining_percentage": 75}})


@pytest.fixture
def home(world):
    """The released home. Whatever a test does to it, it must pass the audit afterwards."""
    yield ReleasedHome(world)
    assert world.json("audit")["problems"] == []


@pytest.mark.slow
def test_status_shows_everything_as_it_was_left(world, home):
    status = world.json("status")
    projects = {project["name"]: project for project in status["projects"]}
    app = projects["app"]

    assert {name: project["state"] for name, project in projects.items()} == STATES
    assert [warning for warning in status["warnings"] if "unreadable" in warning] == []
    assert [winner["id"] for winner in app["held"]] == [4, 5]
    assert (app["experiments"], app["kept"], app["ideas"]) == (6, 1, 2)
    assert (projects["billing"]["gain"], projects["billing"]["gain_is_measured"]) == (0.1, True)
    assert world.json("audit") == {"ok": True, "experiments": 15, "problems": [], "notes": []}


@pytest.mark.slow
def test_the_released_checkpoint_tells_the_same_as_the_log(world, home):
    """This fails if the fold keeps something new, or under a new name, and its version was not raised."""
    from_the_log = world.json("status")["projects"]

    home.add_checkpoint()

    assert world.json("status")["projects"] == from_the_log
    assert verdicts(world.run("echo 600 > f", "echo 100 > b")) == [("discard", "duplicate")] * 2
    assert home.new_rows("baseline") == []


@pytest.mark.slow
def test_a_released_loser_can_be_retried_and_faces_a_stricter_test(world, home):
    [lost] = world.json("log", "app", "--status", "worse")

    [row] = world.json("retry", "app", lost["id"])

    assert (row["revisits"], row["reason"], row["change"]) == (lost["id"], "worse", lost["change"])
    assert world.json("show", "app", row["id"])["comparisons"][0]["rule"]["repeats"] == 1


@pytest.mark.slow
def test_the_segment_goes_on_with_the_noise_that_it_had_learned(world, home):
    (row,) = world.run("echo 100 > f")

    assert (row["id"], row["status"], row["segment"]) == (7, "held", 1)
    assert row["base"] == world.json("show", "app", 5)["commit"]
    assert home.new_rows("baseline") == []
    noise = world.json("show", "app", 7)["comparisons"][0]["noise"]
    assert {key: noise[key] for key in LEARNED_NOISE} == pytest.approx(LEARNED_NOISE, rel=1e-4)


@pytest.mark.slow
def test_a_guard_still_counts_what_earlier_winners_used_of_it(world, home):
    rows = world.run("echo 100 > f; echo 112 > memory", "echo 100 > f; echo 108 > memory")

    assert verdicts(rows) == [("discard", "guard_failed"), ("held", "improved")]


@pytest.mark.slow
def test_what_lost_or_was_taken_back_is_still_a_duplicate(world, home):
    lost, rejected, reverted = world.run("echo 600 > f", "echo 100 > b", "echo 100 > c")

    assert verdicts([lost, rejected, reverted]) == [("discard", "duplicate")] * 3
    assert "#2" in rejected["detail"]
    assert "#3" in reverted["detail"]


@pytest.mark.slow
def test_waiting_ideas_are_taken_up_in_order_with_the_steering(world, home):
    rows = world.run("echo 200 > f", "echo 100 > f")

    assert [row["idea"] for row in rows] == [1, 2]
    assert "Cache the table" in world.saved(7, "prompt.md")
    assert "Keep the API." in world.saved(7, "prompt.md")
    assert world.status()["ideas"] == 0


@pytest.mark.parametrize(("project", "cause"), [("billing", "stop.experiments"), ("tuner", "no neighbouring setting")])
def test_a_done_project_stays_done(world, home, project, cause):
    assert cause in world.cli("run", project).stdout
    assert home.new_rows("baseline", "start", "done", "observation") == []


@pytest.mark.slow
def test_a_done_project_can_be_resumed_in_its_segment(world, home):
    world.cli("resume", "billing")

    rows = world.run("echo 95 > value.txt", "echo 80 > value.txt", project="billing")

    assert verdicts(rows) == [("discard", "duplicate"), ("keep", "improved")]
    assert home.new_rows("baseline") == []


def test_a_resumed_sweep_knows_which_settings_it_has_measured(world, home):
    world.cli("resume", "tuner")

    assert "no neighbouring setting" in world.cli("run", "tuner").stdout
    assert home.new_rows("baseline", "start") == []


@pytest.mark.slow
def test_a_stuck_project_stays_stuck_until_it_is_answered(world, home):
    assert "all changing broken" in world.cli("run", "parser", code=1).stderr
    assert home.new_rows("start") == []

    world.cli("answer", "parser", "more-time")
    (row,) = world.run("true", project="parser")

    assert (row["id"], row["segment"]) == (4, 1)
    assert "You have 20 minutes" in world.saved(4, "prompt.md", "parser")
    assert home.new_rows("baseline") == []


@pytest.mark.slow
def test_a_fix_project_goes_on_to_zero_in_its_segment(world, home):
    (row,) = world.run("echo right > two.txt", project="lint")

    assert (row["status"], row["segment"]) == ("keep", 1)
    world.cli("run", "lint")
    assert (world.status("lint")["state"], len(home.new_rows("start"))) == ("done", 1)


@pytest.mark.slow
def test_a_judged_project_builds_on_its_held_winner_in_its_segment(world, home):
    judge = f"if grep -q plainer A/paper.md; then {says(winner='A')}\nelse {says(winner='B')}\nfi"
    world.always(judge, role="judge")

    (row,) = world.run("echo plainer >> paper.md", project="paper")
    world.cli("accept", "paper", row["id"])

    assert row["segment"] == 1
    assert home.repos["paper"].read("paper.md") == "A draft.\nclearer\nplainer\n"


@pytest.mark.slow
def test_held_winners_land_as_they_are(world, home):
    repo = home.repos["app"]
    top = world.json("show", "app", 5)["commit"]

    world.cli("accept", "app", 5)

    assert repo.tip() == top
    assert home.new_rows("baseline", "readings") == []
    assert repo.leftovers() == []


@pytest.mark.slow
def test_held_winners_land_after_the_branch_has_moved(world, home):
    repo = home.repos["app"]
    repo.commit({"notes.txt": "notes\n"})

    world.cli("accept", "app", 5)

    assert repo.subjects()[:3] == ["experiment: lower e", "experiment: lower d", "user's work"]
    assert world.status()["kept"] == 3
    assert {row["segment"] for row in home.new_rows("baseline", "landing")} == {1}
    assert repo.leftovers() == []


@pytest.mark.slow
def test_released_winners_can_be_rejected_and_reverted(world, home):
    repo = home.repos["app"]

    world.cli("reject", "app", 5)
    world.cli("revert", "app", 1)

    assert [winner["id"] for winner in world.status()["held"]] == [4]
    assert repo.read("a") == "300\n"


@pytest.mark.slow
def test_the_installed_hook_starts_the_daemon(world, home):
    world.always("exec sleep 600")
    (group,) = json.loads(home.settings.read_text())["hooks"]["SessionStart"]

    said = as_claude_code_runs(world, group["hooks"][0]["command"])

    assert "Starting in the background" in json.loads(said)["systemMessage"]
    wait_for(lambda: {"parser ?", "billing ✓", "tuner ✓"} <= world.windows().keys(), world.windows)
    world.cli("stop")


def test_the_installed_status_line_draws_the_users_own_and_tells_the_gate(world, home):
    command = json.loads(home.settings.read_text())["statusLine"]["command"]

    assert as_claude_code_runs(world, command) == "my own line\n"
    assert world.json("status")["context_remaining_pct"] == 75


@pytest.mark.slow
def test_the_installed_unit_starts_the_daemon_and_clears_up_after_it(world, home):
    world.always("exec sleep 600")
    world.stand_in("systemd-run", "exit 1")
    (start,) = unit_settings(home, "ExecStart")
    (clear_up,) = unit_settings(home, "ExecStopPost")
    env = dict(words[0].split("=", 1) for words in unit_settings(home, "Environment"))
    env["HOME"] = str(world.home)

    address = str(world.root / "notify")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        manager.bind(address)
        manager.settimeout(90)
        daemon = subprocess.Popen(start, env=env | {"NOTIFY_SOCKET": address}, cwd=world.home)
        wait_for(lambda: b"READY=1" in manager.recv(4096), "the daemon to report that it is ready")
    wait_for(lambda: "parser ?" in world.windows(), world.windows)

    daemon.kill()
    daemon.wait()
    subprocess.run(clear_up, env=env, cwd=world.home, check=True)

    assert world.windows() == {}


def test_install_renews_what_the_release_installed_and_uninstall_removes_it(world, home):
    world.cli("install")
    assert len(json.loads(home.settings.read_text())["hooks"]["SessionStart"]) == 1

    world.cli("uninstall")
    assert json.loads(home.settings.read_text()) == {"statusLine": {"type": "command", "command": "echo my own line"}}
    assert not home.skill.exists()
    assert not home.unit.exists()


def as_claude_code_runs(world, command):
    """Run a command from settings.json, which must succeed with no complaint, and return its output."""
    done = subprocess.run(
        command, shell=True, env=world.env, cwd=world.home, input=SESSION, capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def unit_settings(home, key):
    """Return the words of each line of the unit that sets `key`, without the `-` that lets a command fail."""
    values = re.findall(rf"(?m)^{key}=-?(.*)$", home.unit.read_text())
    return [shlex.split(value) for value in values]
