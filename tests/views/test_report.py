"""`report`, in Markdown and in a real browser."""

import json
import signal

import pytest
from harness import needs
from harness.browser import page_of
from harness.parts import PARTS, lowers
from harness.world import METRIC, says, until_released, wait_for
from playwright.sync_api import expect

HOSTILE = "</summary><script>document.title = 'run'</script><img src=//localhost:9/x> [a](b)"


@pytest.fixture
def page(world):
    with page_of(world) as page:
        yield page


def total(world, *flags):
    return world.json("report", *flags)["projects"][0]["total"]


@pytest.mark.slow
def test_what_needs_the_user_comes_first_then_the_gain_the_wins_the_failures_and_the_cost(world):
    repo = world.app(PARTS, rework=0)
    assert "0 experiments" in world.cli("report").stdout
    world.run(
        lowers("a", cost_usd=1),
        lowers("b", 20, description=HOSTILE, learned="b matters", question="May the API change?", cost_usd=0.5),
        "touch broken",
    )
    world.configure(world.project(repo, merge="review"))
    world.run(lowers("c"))

    text = world.cli("report").stdout
    order = [
        "May the API change?",
        "#4 lower c",
        "`autoresearchd accept app 4`",
        "**Total gain.** score 30 -> 20, gain +33.3%",
        "#1 lower a",
        "learned: b matters",
        "`sh check.sh` exited with 1",
        "**Cost.** $1.50 spent, $0.75 for each win",
    ]
    assert [text.index(each) for each in order] == sorted(text.index(each) for each in order)
    assert "`</summary><script>document.title`" in text
    assert (world.status()["gain_is_measured"], len(repo.leftovers())) == (True, 1)  # The held winner's ref.


@pytest.mark.slow
def test_the_total_is_measured_afresh_and_leaves_out_the_users_commits(world):
    bench = (
        'echo run >> "$SHARED/runs"; echo "METRIC score=$(($(cat a) + $(cat b) + $(cat c) + $(cat "$SHARED/load")))"'
    )
    repo, load, runs = world.app(PARTS | {"bench.sh": bench}), world.shared / "load", world.shared / "runs"
    load.write_text("0")
    world.run(lowers("a"))
    repo.commit({"c": "1\n"})
    world.run(lowers("b"))
    repo.commit({"c": "0\n"})
    assert total(world, "--no-measure")["metric"] is None

    load.write_text("70")  # No old reading knows of this.
    found = total(world)
    assert (found["metric"]["before"], found["metric"]["after"]) == (100, 90)
    assert "without your commits" in found["detail"]
    before = runs.read_text()
    assert (total(world), runs.read_text()) == (found, before)

    world.cli("revert", "app", "2")
    assert total(world)["metric"]["after"] == 95
    assert (repo.leftovers(), repo.git("status", "--short")) == ([], "")
    world.cli("audit")


def test_a_total_that_cannot_be_measured_says_why(world):
    repo = world.app(PARTS)
    world.run(lowers("a"))
    repo.commit({"a": "4\n"})
    world.run(lowers("a", 3))
    assert "Not measured: the winners cannot be separated from your own commits" in world.cli("report").stdout
    assert repo.leftovers() == []


@pytest.mark.slow
def test_winners_that_need_a_commit_of_the_users_are_taken_out_of_the_branch_instead(world):
    repo = world.app(PARTS | {"check.sh": "[ $(cat b) = 10 ] || [ -e helper ]"})
    world.run(lowers("a"))
    repo.commit({"helper": "", "c": "80\n"})
    world.run(lowers("b"))
    found = total(world)
    assert (found["metric"]["before"], found["metric"]["after"]) == (100, 90)
    assert "with and without them" in found["detail"]


@pytest.mark.slow
def test_the_total_follows_what_the_user_does_with_git(world):
    repo = world.app(PARTS)
    rows = world.run(lowers("a", 0), lowers("b"), lowers("c"))
    assert total(world)["metric"]["after"] == 10
    repo.git("revert", "--no-edit", rows[0]["commit"])
    found = total(world)
    assert (found["metric"]["before"], found["metric"]["after"]) == (30, 20)
    assert "no longer has #1" in found["detail"]
    repo.git("revert", "--no-edit", "HEAD")
    assert total(world)["metric"]["after"] == 10
    repo.git("reset", "--hard", rows[0]["base"])
    assert total(world, "--no-measure") is None
    assert not world.status()["gain_is_measured"]


@pytest.mark.slow
def test_a_negative_metric_compounds_rightly_and_a_removed_project_keeps_its_report(world):
    world.app({"value.txt": "-10\n"})
    world.run("echo -40 > value.txt", "echo -50 > value.txt")
    assert world.status()["curve"] == [0, 3, 4]
    world.configure()
    assert "no longer in the config: app" in world.cli("report").stdout
    assert "2 experiments. Removed" in world.cli("report", "app").stdout


@pytest.mark.slow
def test_a_log_with_only_the_documented_fields_is_shown_and_exported(world):
    repo = world.app()
    base, commit = repo.tip(), repo.commit({"value.txt": "80\n"})
    metric = {"name": "score", "before": 100, "after": 80, "runs": 8}
    row = {"v": 1, "type": "experiment", "time": "2026-12-25T03:10:00Z", "project": "app", "id": 1, "status": "keep"}
    row |= {"reason": "improved", "description": "use __slots__", "base": base, "commit": commit, "metric": metric}
    world.state.mkdir()
    (world.state / "log.jsonl").write_text(json.dumps(row) + "\n")
    assert "+20.0%" in world.cli("log").stdout
    assert world.status()["gain"] == 0.2
    assert total(world)["metric"]["after"] == 80
    assert "use `__slots__`" in world.cli("report").stdout
    assert "use __slots__" in world.cli("export", "app", "--format", "tsv").stdout
    world.cli("report", "--html", "~report.html")
    assert '<circle class="point"' in (world.home / "~report.html").read_text()


@pytest.mark.slow
def test_a_report_can_be_measured_while_the_project_runs(world):
    repo = world.app(PARTS)
    world.run(lowers("a"))
    world.plan(f"{until_released()}; {lowers('b')}", first=2)
    running = world.spawn("run", "app", "-n", "1")
    world.wait_at()
    assert total(world)["metric"]["after"] == 25
    world.release()
    assert (running.wait(), repo.read("b"), repo.leftovers()) == (0, "5\n", [])


def test_the_page_never_replaces_another_file(world):
    world.app()
    (world.home / "index.html").write_text("mine")
    assert "is not a report" in world.cli("report", "--html", "index.html", code=1).stderr
    assert (world.home / "index.html").read_text() == "mine"
    assert "Cannot write" in world.cli("report", "--html", "no/such/folder.html", code=1).stderr
    assert "--watch needs --html" in world.cli("report", "--watch", code=2).stderr


@needs.program("chromium")
@pytest.mark.slow
def test_the_page_draws_each_experiment_and_unfolds_diffs(world, page):
    noisy = 'echo "METRIC score=$(($(cat a) + $(cat b) + $(cat c))).0$(od -An -N1 -tu1 /dev/urandom | tr -d " ")"'
    repo = world.app(PARTS | {"bench.sh": noisy}, rework=0)
    rows = world.run(
        lowers("a"), f"echo '<i>x</i>' > broken\n{says(description=HOSTILE)}", lowers("b"), lowers("c", 12)
    )
    assert [row["status"] for row in rows] == ["keep", "discard", "keep", "discard"]
    world.configure(world.project(repo, metric=METRIC | {"command": "sh ./bench.sh"}))
    world.run(lowers("c"))
    world.cli("report", "--html", "report.html")

    requests, errors = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.goto(address := (world.home / "report.html").as_uri())
    points = page.locator("svg .point")
    expect(points).to_have_count(5)
    heights = [point.bounding_box()["y"] for point in points.all()]
    assert heights[0] < heights[3] < heights[2]
    assert page.locator("svg .best").first.get_attribute("d").count("V") == 2
    assert page.locator("svg .interval").count() >= 3
    expect(page.locator("svg")).to_contain_text("segment 2: score, lower is better")
    expect(page.locator(".total b")).to_contain_text("+")

    diff = page.locator("#p1-2 .add")
    expect(diff).to_be_hidden()
    points.nth(1).click()
    expect(diff).to_be_visible()
    expect(diff).to_have_text("+<i>x</i>")
    expect(page.locator("#p1-2 summary")).to_contain_text(HOSTILE)
    assert (page.title(), requests, errors) == ("autoresearchd report", [address], [])


@needs.program("chromium")
@pytest.mark.slow
def test_a_watched_page_reloads_itself_and_keeps_what_is_unfolded(world, page):
    world.app(PARTS)
    world.run(lowers("a"))
    file = world.home / "report.html"
    watcher = world.spawn("report", "--html", file, "--watch")
    wait_for(file.exists)
    page.goto(file.as_uri())
    page.locator("#p1-1 summary").click()

    world.run(lowers("b"))
    expect(page.locator(".total b")).to_have_text("+33.3%", timeout=60_000)
    expect(page.locator("#p1-1 .add")).to_be_visible()
    watcher.send_signal(signal.SIGINT)
    assert watcher.wait() == 0
    assert "location.reload" not in file.read_text()
