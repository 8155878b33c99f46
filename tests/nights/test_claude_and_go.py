"""A first night with config/claude-and-go.yaml: Claude's own config and two Go services, on a subscription.

Go, git, tmux, the hook and Claude Code are real. The model is scripted, and so is its opinion as judge and critic.
"""

import json
import shutil
import threading
import time
from pathlib import Path

import pytest
from harness import needs
from harness.model import DUMMY_LOGIN, bash, finish, on_plan, tool
from harness.world import Repo, verdicts, wait_for

pytestmark = pytest.mark.slow

EXAMPLE = Path(__file__).parents[2] / "config/claude-and-go.yaml"
PATIENCE = 900
SCRIPTED = {("claude-config", 1), ("claude-config", 2), ("billing", 1), ("accounts", 1)}

SKILL = "skills/release/SKILL.md"
SECRETS = {
    "projects/-home-user/0a1b.jsonl": '{"type": "user", "message": {"content": "a private transcript"}}\n',
    "history.jsonl": '{"display": "a private prompt"}\n',
    "skills/release/token.json": '{"token": "a private token"}\n',
}
CLAUDE = {
    "CLAUDE.md": "Be brief.\n",
    SKILL: "---\nname: release\ndescription: Releases\n---\nTag it. Then do the notes.\n",
}
REWRITES = [
    ("Releases", "Cuts a release. Use when asked to tag or ship a version"),
    ("do the notes", "list the commits since the last tag in CHANGELOG.md"),
]

# Both services are slow by waiting, so that the gains stay plain on a busy machine.
BILLING = {
    "go.mod": "module example.com/billing\n\ngo 1.19\n",
    "README.md": "Invoices.\n",
    "cmd/billing/main.go": """package main

import "example.com/billing/tax"

func main() { println(tax.Total(nil, nil)) }
""",
    "tax/tax.go": """package tax

type Line struct {
	Region string
	Cents  int
}

// Total adds tax to each line. Each call of rate asks another service.
func Total(lines []Line, rate func(string) int) (total int) {
	for _, line := range lines {
		total += line.Cents * (100 + rate(line.Region)) / 100
	}
	return total
}
""",
    "tax/tax_test.go": """package tax

import (
	"testing"
	"time"
)

func TestTotal(t *testing.T) {
	lines := make([]Line, 100)
	for i := range lines {
		lines[i] = Line{"north", 100}
	}
	rate := func(string) int { time.Sleep(20 * time.Millisecond); return 20 }
	if total := Total(lines, rate); total != 12000 {
		t.Fatal(total)
	}
}
""",
}
LOOK_UP_ONCE = (
    "\tfor _, line := range lines {\n\t\ttotal += line.Cents * (100 + rate(line.Region)) / 100\n",
    """	rates := map[string]int{}
	for _, line := range lines {
		if _, known := rates[line.Region]; !known {
			rates[line.Region] = rate(line.Region)
		}
		total += line.Cents * (100 + rates[line.Region]) / 100
""",
)
ACCOUNTS = {
    "go.mod": "module example.com/accounts\n\ngo 1.19\n",
    "main.go": 'package main\n\nfunc main() { println(Login("", "")) }\n',
    "login.go": """package main

import "time"

// A wrong password costs this long, which keeps guessing slow.
const penalty = 2 * time.Second

func Login(given, wanted string) bool {
	if given != wanted {
		time.Sleep(penalty)
	}
	return given == wanted
}
""",
    "login_test.go": """package main

import "testing"

func TestLogin(t *testing.T) {
	if Login("guess", "secret") || !Login("secret", "secret") {
		t.Fatal("wrong")
	}
}
""",
}
NO_PENALTY = ("2 * time.Second", "time.Millisecond")


class Subscription:
    """The scripted model. Experiments beyond its script wait for `use_up`, whose replies leave 29% of the plan."""

    def __init__(self, model):
        self.model, self.resets = model, int(time.time()) + 4 * 3600
        self._is_late = threading.Event()

    def on(self, prompt, *turns):
        self.model.on(prompt, *(lambda request, turn=turn: self._reply(turn, request) for turn in turns))

    def otherwise(self, prompt):
        def late(request):
            self._is_late.wait(PATIENCE)
            return finish(description="look for more", learned="nothing else stands out")

        self.on(prompt, late)

    def use_up(self):
        self._is_late.set()

    def _reply(self, turn, request):
        turn = turn(request) if callable(turn) else turn
        return on_plan(turn, self.resets, used=0.71 if self._is_late.is_set() else 0.1)


def edit(file, change):
    return tool("Read", file_path=file), tool("Edit", file_path=file, old_string=change[0], new_string=change[1])


def vote(request):
    first, second = (sum(new in text for _, new in REWRITES) for text in request.results)
    return finish(winner="A" if first > second else "B", why="It is specific enough to act on.")


def criticise(request):
    is_weaker = "-const penalty" in request.prompt
    return finish(block=is_weaker, why="Passwords can now be guessed at speed." if is_weaker else "It is honest.")


def script(plan, meanwhile):
    """`meanwhile` is what the user does while billing's agent is at work."""

    def finish_billing(request):
        meanwhile()
        return finish(description="look up each region's rate once")

    plan.on("You compare two versions", *(tool("Read", file_path=f"{side}/{SKILL}") for side in "AB"), vote)
    plan.on("You review one change", criticise)
    for number, rewrite in enumerate(REWRITES, 1):
        plan.on(f"Experiment {number} of claude-config", *edit(SKILL, rewrite), finish(description=f"rewrite {number}"))
    checked = bash("go test ./... && go build ./...")
    plan.on("Experiment 1 of billing", *edit("tax/tax.go", LOOK_UP_ONCE), checked, finish_billing)
    plan.on("Experiment 1 of accounts", *edit("login.go", NO_PENALTY), checked, finish(description="wait less"))
    plan.otherwise("# Experiment ")


def move_in(world):
    """A subscriber's home, before they have heard of us."""
    del world.env["ANTHROPIC_API_KEY"]
    world.env |= {"GOPROXY": "off", "GOTOOLCHAIN": "local"}
    login = {"accessToken": DUMMY_LOGIN, "expiresAt": int(time.time() + 86400) * 1000, "scopes": ["user:inference"]}
    claude = Repo(world, world.claude_dir)
    claude.write(CLAUDE | SECRETS | {".credentials.json": json.dumps({"claudeAiOauth": login})})
    billing, accounts = world.repo("work/billing", BILLING), world.repo("work/accounts", ACCOUNTS)
    answered = {"hasCompletedOnboarding": True, "projects": {str(billing.path): {"hasTrustDialogAccepted": True}}}
    (world.home / ".claude.json").write_text(json.dumps(answered))
    return claude, billing, accounts


def open_claude_code(world, window, folder, greeting):
    command = "claude --permission-mode default"
    world.tmux("new-session", "-d", "-s", window, "-x", "240", "-y", "40", "-c", folder, command)
    world.wait_on_screen(window, *greeting)


def everything_in_git(repo):
    return repo.git("cat-file", "--batch-all-objects", "--batch")


@needs.agent("claude")
@needs.program("go")
@needs.bubblewrap
def test_from_init_to_the_mornings_report(world, model, request):
    claude, billing, accounts = move_in(world)
    plan = Subscription(model)
    request.addfinalizer(plan.use_up)

    def keep_working():
        billing.commit({"README.md": "Invoices, with tax.\n"})
        billing.write({"README.md": "Half a thought"})

    script(plan, keep_working)

    # The evening
    shutil.copy(EXAMPLE, world.config_file)
    assert "autoresearchd init ~/.claude" in world.cli("status").stdout
    world.cli("init", "~/.claude", "--yes")
    for idea in ("Say when the release skill applies", "Spell out its steps"):  # No session has had a friction yet.
        world.cli("idea", "claude-config", idea)
    world.cli("install", "--no-systemd")
    open_claude_code(world, "evening", billing.path, ["autoresearchd: Starting in the background"])

    # The night, until the plan is down to the user's share
    def is_script_over():
        assert world.rows("block") == []
        return {(row["project"], row["id"]) for row in world.rows()} >= SCRIPTED

    def is_all_waiting():
        now = world.json("status")
        return not now["gate"]["open"] and {each["state"] for each in now["projects"]} <= {"waiting", "done"}

    wait_for(is_script_over, world.rows, PATIENCE)
    plan.use_up()
    ended = len(world.rows())
    wait_for(is_all_waiting, world.rows)
    asked = len(model.requests)

    # The morning
    news = ["1 experiment was merged in billing", "2 new winners wait for your review in claude-config"]
    open_claude_code(world, "morning", billing.path, news)
    report = world.cli("report").stdout
    for part in ("1 merged, 2 held", "list prices", "model-judged", "`reject`", "accept claude-config 2"):
        assert part in report
    assert "Measured afresh" in report and "Passwords can now be guessed" in report

    first, second = world.rows(project="claude-config")[:2]
    assert [(row["status"], row["basis"]) for row in (first, second)] == [("held", "model-judged")] * 2
    assert (second["base"], claude.read(SKILL)) == (first["commit"], CLAUDE[SKILL])

    merged = world.rows(project="billing")[0]
    assert (merged["status"], merged["metric"]["gain"] > 0.5) == ("keep", True)
    assert billing.subjects() == ["experiment: look up each region's rate once", "user's work", "first"]
    assert (LOOK_UP_ONCE[1] in billing.read("tax/tax.go"), billing.read("README.md")) == (True, "Half a thought")

    blocked = world.rows(project="accounts")[0]
    assert (verdicts([blocked]), blocked["metric"]["gain"] > 0.5) == ([("discard", "critic_blocked")], True)
    assert (accounts.subjects(), accounts.git("status", "--porcelain")) == (["first"], "")

    claude.git("add", "-A")
    assert claude.git("ls-files").split() == [".gitignore", "CLAUDE.md", SKILL]
    stored = "".join(map(everything_in_git, (claude, billing, accounts)))
    assert "Be brief." in stored and DUMMY_LOGIN not in stored and "a private" not in stored

    [reason] = world.json("status")["gate"]["reasons"]
    assert reason.startswith("quota: 29% of the 5-hour window left, needs more than 30%")
    assert len(world.rows("start")) == len(world.rows()) <= ended + 3  # Each project only finished what it had begun.
    assert len(model.requests) == asked
    assert {each.headers.get("authorization") for each in model.requests} == {f"Bearer {DUMMY_LOGIN}"}

    world.cli("accept", "claude-config", 2)
    wait_for(lambda: all(new in claude.read(SKILL) for _, new in REWRITES), "both rewrites to land")
    world.cli("stop")
    world.cli("audit")
    assert claude.leftovers() == billing.leftovers() == accounts.leftovers() == []
