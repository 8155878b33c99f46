"""`status`, `log`, `show` and the overview, as a person sees them."""

import json
import re

import pytest
from harness import logs
from harness.parts import PARTS, lowers
from harness.screen import Terminal
from harness.world import says, until_released, wait_for
from rich.cells import cell_len

COLOUR = re.compile(r"\x1b\[(?:\d+;)*(?:3[0-8]|9[0-7])[;m]")


@pytest.mark.slow
def test_status_says_what_was_won_what_is_not_pushed_and_what_needs_the_user(world):
    repo = world.app(PARTS)
    world.run(lowers("a", cost_usd=0.5))
    repo.git("init", "-q", "--bare", str(world.root / "remote"))
    repo.git("remote", "add", "origin", str(world.root / "remote"))
    repo.git("push", "-q", "origin", "main")
    world.run(lowers("b", question="May the API change?"))
    world.configure(world.project(repo, merge="review"))
    world.run(lowers("c", cost_usd=0.25))

    text = world.cli("status").stdout
    assert "not running. Start it with `autoresearchd start`" in text
    assert re.search(r"app +idle +2/3 +1 +~\+50% +\$0.75", text), text
    assert "won #2: lower b (+20.0%)" in text
    commands = re.findall("next: autoresearchd (.*)", text.partition("Needs you")[2])
    assert commands == ["answer app --question 2 TEXT", "accept app 3"]
    for command in commands:
        world.cli(*command.split())
    assert "Needs you" not in world.cli("status", "app").stdout
    assert world.status()["unpushed"] == 2
    assert "Did you mean app?" in world.cli("status", "ap", code=2).stderr


@pytest.mark.slow
def test_log_filters_and_show_tells_everything(world):
    world.app(PARTS, rework=0)
    world.run(lowers("a", hypothesis="a is too big", cost_usd=0.5), lowers("b", 20), "touch broken")

    def listed(*arguments):
        return [row["id"] for row in world.json("log", *arguments)]

    assert listed("--status", "keep") == [1]
    assert listed("app", "--status", "worse,checks-failed") == listed("--status", "discard") == [2, 3]
    assert listed("--status", "discard", "-n", "1") == [3]
    assert listed("--since", "12h") == listed("--since", "yesterday") == [1, 2, 3]
    assert "No experiment matches" in world.cli("log", "--since", "2999-01-01 22:00").stdout
    assert "Give one of keep" in world.cli("log", "--status", "kept", code=2).stderr
    assert "Write 12h" in world.cli("log", "--since", "soon", code=2).stderr

    follower = world.spawn("log", "--follow", "--status", "keep")
    assert "lower a" in follower.stdout.readline()
    world.run(lowers("c", 20), lowers("b"))
    assert "#5" in follower.stdout.readline()

    shown = world.cli("show", "app", "1").stdout
    for fact in ("keep (improved)", "a is too big", "$0.50", "Base       30 30", "Candidate  25 25", "-10\n+5"):
        assert fact in shown


def test_a_repair_that_measured_nothing_is_shown_with_its_evidence_and_no_readings(world):
    commit = world.app().tip()
    repair = {"id": 1, "status": "keep", "reason": "improved", "description": "guard the empty list", "repairs": 3}
    logs.seed(world, logs.line("experiment", base=commit, commit=commit, **repair))
    record = world.state / "experiments/app/0001.json"
    record.parent.mkdir(parents=True)
    record.write_text(json.dumps({"comparisons": [{"series": "reproduction", "base": commit, "tree": commit}]}))
    evidence = "the reproduction of finding 3 fails without this change, and passes with it"

    shown = world.cli("show", "app", "1").stdout
    report = world.cli("report", "--no-measure").stdout
    world.cli("report", "--no-measure", "--html", "report.html")

    assert f"Evidence   {evidence}\nCommit" in shown
    assert f"- #1 guard the empty list (`{commit[:7]}`): {evidence}\n" in report
    assert evidence in (world.home / "report.html").read_text()


@pytest.mark.slow
def test_twelve_projects_fit_a_small_screen_and_spread_out_on_a_large_one(world):
    names = ["billing", "a-project-with-a-very-long-name", "日本語", *(f"p{number}" for number in range(8))]
    projects = [world.project(world.repo(name), stop={"experiments": 1}) for name in names]
    world.configure(*projects, world.project(world.repo("web"), benchmarks=["false"]), budget={"daily_usd": 40})
    world.always(f"echo 80 > value.txt\n{says(description='cache the table', cost_usd=1)}")
    world.cli("start")
    wait_for(lambda: sum(name[-1] in "✓!" for name in world.windows()) == 12, world.windows)

    small = Terminal(world, ["autoresearchd", "attach"], 80, 24)
    lines = small.wait_for("Experiments today     11", "web     block").splitlines()[:-1]
    log, summary = zip(*(line.split("│") for line in lines), strict=True)
    assert len({cell_len(line.partition("cache")[0]) for line in log if "cache" in line}) == 1
    assert summary[0] == "web is blocked"
    assert any(re.fullmatch("█{7}░{17}", line) for line in summary)
    assert sum(bool(re.search("done +~20% ▁█", line)) for line in summary) == 10
    assert "a-project…long-name done" in summary
    assert COLOUR.search(small.text(colour=True).split("\n")[0])
    small.press("C-b", "d")

    large = Terminal(world, ["autoresearchd", "attach"], 200, 50)
    large.wait_for(
        "The baseline fails on main",
        "a-project-with-a-very-long-name done",
        "keep     improved        +20.0%",
        "12:web !",
    )

    status = Terminal(world, ["env", "NO_COLOR=1", "autoresearchd", "status"], 80, 20)
    text = status.wait_for("autoresearchd resume web")
    assert text.startswith("Daemon   running")
    assert "more: `autoresearchd status | cat` lists all" in text
    assert not COLOUR.search(status.text(colour=True))
    assert all(name in world.cli("status").stdout for name in names)


@pytest.mark.slow
def test_at_80_columns_the_overview_shows_whole_names_and_descriptions(world):
    names = ["billing-service", "billing-gateway", "payments-api-server", *(f"log-parser-{n}" for n in range(6))]
    world.configure(*(world.project(world.repo(name), stop={"experiments": 1}) for name in names))
    lost = {"id": 1, "status": "discard", "reason": "checks_failed", "description": "cache the lexer's lookup table"}
    logs.seed(world, "".join(logs.line("experiment", project=name, **lost) for name in names))
    world.cli("start")

    terminal = Terminal(world, ["autoresearchd", "attach"], 80, 24)
    screen = terminal.wait_for("│payments-api-server done", "payments-api-server #1 checks_failed  ", "\n      cache")

    log, summary = zip(*(line.split("│") for line in screen.splitlines()[:-1]), strict=True)
    for pane in (log, summary):
        assert [name for name in names if name not in "".join(pane)] == []
    assert "".join(log).count(lost["description"]) == len(names)


def test_panes_are_redrawn_in_place_and_survive_ctrl_c(world):
    world.env["NO_COLOR"] = "1"
    world.app(stop={"experiments": 1})
    world.plan(f"{until_released()}; echo 80 > value.txt")
    world.cli("start")
    world.wait_at()
    world.wait_on_screen("=autoresearch:0.1", "editing")
    world.wait_on_screen("=autoresearch:0.0", "Each experiment gets a line")
    panes = world.tmux("list-panes", "-s", "-t", "=autoresearch", "-F", "#{pane_id} #{pane_pid}")
    written = world.root / "written"
    world.tmux("pipe-pane", "-t", "=autoresearch:0.1", f"cat > {written}")
    for pane in panes.split()[::2]:
        world.tmux("send-keys", "-t", pane, "C-c", "C-z", "C-\\")
    world.release()

    world.wait_on_screen("=autoresearch:0.0", "#1 keep")
    output = wait_for(lambda: written.exists() and "done" in (text := written.read_text(errors="replace")) and text)
    assert world.tmux("list-panes", "-s", "-t", "=autoresearch", "-F", "#{pane_id} #{pane_pid}") == panes
    assert "\x1b[2J" not in output  # To clear the screen first is what flickers.
    assert not COLOUR.search(output)
