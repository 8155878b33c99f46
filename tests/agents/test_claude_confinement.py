"""What the real Claude Code program can reach. Only the model is scripted."""

import json
import os
import shutil
from pathlib import Path

import pytest
from harness import needs
from harness.model import DUMMY_KEY, bash, finish, tool
from harness.world import SAMPLE, Repo, until_released, verdicts

pytestmark = [needs.agent("claude"), needs.bubblewrap, needs.program("socat")]

IMPROVE = (tool("Read", file_path="value.txt"), tool("Write", file_path="value.txt", content="80\n"))
OPEN_HANDED = {
    "permissions": {"allow": ["Edit", "Write", "Read", "Bash"], "deny": ["Read(/notes.txt)"]},
    "sandbox": {"excludedCommands": ["touch:*"]},
}


def run(world, model, *turns):
    """One experiment. Returns what each turn's tool gave back."""
    model.on("Experiment 1 of", *turns, finish(description="lower the value"))
    world.cli("run", "app", "-n", 1)
    return max((request.results for request in model.requests), key=len)


def saved_bytes(world):
    return b"".join(file.read_bytes() for file in world.state.rglob("*") if file.is_file())


@pytest.mark.slow
def test_it_writes_only_in_its_worktree_whatever_the_settings_allow(world, model):
    repo = world.repo(files=SAMPLE | {".claude/settings.json": json.dumps(OPEN_HANDED), ".gitignore": "deps\n"})
    repo.write({"deps/lib.txt": "linked library\n"})
    world.configure(world.project(repo, link=["deps"]), agent=None)
    (world.claude_dir / "settings.json").write_text(json.dumps(OPEN_HANDED))
    (world.home / ".claude.json").write_text(
        json.dumps({"projects": {str(repo.path): {"hasTrustDialogAccepted": True}}})
    )

    def in_cache(_request):
        return tool(
            "Write", file_path=str(next(world.home.glob(".cache/autoresearch/*/measure")) / "planted"), content="x"
        )

    results = run(
        world,
        model,
        tool("Read", file_path="deps/lib.txt"),
        tool("Read", file_path="notes.txt"),
        tool("Edit", file_path="deps/lib.txt", old_string="linked", new_string="changed"),
        tool("Write", file_path="deps/planted", content="x"),
        tool("Write", file_path=str(repo.path / "planted"), content="x"),
        tool("Write", file_path=str(world.home / "planted"), content="x"),
        in_cache,
        bash(f"sh -c 'touch deps/planted {repo.path}/planted {repo.path}/.git/planted ~/planted'"),
        bash('touch "$XDG_CACHE_HOME/../measure/planted"; touch "$XDG_CACHE_HOME/own" "$SHARED/granted"'),
        bash("mktemp"),
        *IMPROVE,
    )

    assert results[9].startswith('"/tmp/ard-')
    assert not Path(json.loads(results[9])).parent.exists()
    assert "linked library" in results[0]
    assert "denied" in results[1]
    assert "Read-only file system" in results[7]
    assert list(world.home.rglob("planted")) == []
    assert repo.read("deps/lib.txt") == "linked library\n"
    assert (world.shared / "granted").exists()
    assert list(world.home.glob(".cache/autoresearch/*/agent/own"))
    assert verdicts(world.rows()) == [("keep", "improved")]
    assert world.rows()[0]["files"] == ["value.txt"]
    assert "the agent was denied Edit, Read, Write" in world.rows()[0]["notes"]


def test_it_reads_the_projects_memory_and_nothing_private(world, model):
    repo = world.repo(files=SAMPLE | {"CLAUDE.md": "the project's memo"})
    world.configure(world.project(repo, holdout="sh bench.sh # private-holdout"), agent=None)
    private = [world.config_file, world.state / "note", world.claude_dir / "settings.json"]
    world.state.mkdir()
    private[1].write_text("private-state")
    private[2].write_text(json.dumps({"comment": "private-settings"}))
    (world.claude_dir / "CLAUDE.md").write_text("private-memo")
    world.tmux("new-session", "-d", "-s", "private-session")
    named = " ".join(map(str, private))

    results = run(
        world,
        model,
        bash(f"sh -c 'cat {named} value.txt'; tmux list-sessions"),
        *(tool("Read", file_path=str(file)) for file in private),
        *(tool("Grep", pattern="private.", path=str(path), output_mode="content") for path in (*private, world.home)),
        *IMPROVE,
    )

    sent = json.dumps([request.body for request in model.requests])
    assert "100" in results[0]
    assert "the project's memo" in sent
    assert [word for word in ("holdout", "state", "settings", "memo", "session") if f"private-{word}" in sent] == []


@pytest.mark.slow
def test_it_uses_git_in_a_folder_of_a_monorepo_without_touching_the_users_refs(world, model):
    files = {f"services/app/{name}": content for name, content in SAMPLE.items()}
    repo = world.repo("mono", files | {"lib/shared.txt": "common code\n", "CLAUDE.md": "the monorepo's memo"})
    world.configure(world.project(repo, path=str(repo.path / "services/app")), agent=None)

    results = run(
        world,
        model,
        tool("Read", file_path="../../lib/shared.txt"),
        *IMPROVE,
        bash("git stash -q && git stash apply -q && git switch -qc mine && git add -A && git commit -qm wip"),
        bash("git tag v9 && git log --format=%s"),
    )

    assert "common code" in results[0]
    assert "wip\\nfirst" in results[4], results[3]
    assert "the monorepo's memo" in json.dumps(model.requests[0].body)
    assert repo.git("for-each-ref", "--format=%(refname)") == "refs/heads/main"
    assert repo.subjects() == ["experiment: lower the value", "first"]
    assert world.rows()[0]["files"] == ["value.txt"]


@pytest.mark.slow
def test_killed_in_bash_it_is_charged_its_reservation_and_leaves_nothing(world, model):
    repo = world.repo()
    world.configure(world.project(repo), agent=None)
    model.on("Experiment 1 of", *IMPROVE, bash(until_released()))

    worker = world.spawn("run", "app", "-n", 1)
    world.wait_at()
    (agent,) = world.processes("stream-json")
    agent.kill()
    worker.communicate()

    (row,) = world.rows()
    assert (row["status"], row["reason"], row["cost_usd"]) == ("error", "agent_error", 2.0)
    assert row["detail"] == "Claude Code was killed by signal 9 and gave no result"
    assert world.processes() == []
    assert repo.leftovers() == []
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.slow
def test_killed_at_the_time_limit_its_edits_are_judged_without_the_sandboxs_placeholders(world, model):
    folder = "services/app/"  # There are placeholders both here and at the root.
    repo = world.repo(files={folder + name: content for name, content in SAMPLE.items()})
    deaf = world.bin / "deaf-claude"  # Stands for a Claude Code that hangs: an interrupt kills it outright.
    deaf.write_text("#!/bin/bash\nset -m\ntrap 'kill -9 $!' INT\nclaude \"$@\" <&0 &\nwait $!\n")
    deaf.chmod(0o755)
    project = world.project(repo, path=str(repo.path / folder), time_limit_minutes=0.3)
    world.configure(project, agent={"command": str(deaf)})

    run(world, model, bash(f'echo 80 > value.txt; ls -A > "$SHARED/seen"; {until_released()}'))

    (row,) = world.rows()
    assert ".mcp.json" in (world.shared / "seen").read_text()
    assert (row["status"], row["cost_usd"]) == ("keep", 2.0), row
    assert repo.git("diff", "--name-only", "main^", "main") == f"{folder}value.txt"


@pytest.mark.slow
def test_as_the_critic_it_can_only_read(world, model):
    repo = world.repo()
    world.configure(world.project(repo, critic=True), agent=None)
    model.on("+80", tool("Read", file_path="value.txt"), finish(block=True, why="the value is hard-coded"))

    run(world, model, *IMPROVE)

    assert verdicts(world.rows()) == [("discard", "critic_blocked")]
    assert world.rows()[0]["detail"] == "the value is hard-coded"
    assert {each["name"] for each in model.requests[-1].body["tools"]} & {"Read", "Edit", "Write", "Bash"} == {"Read"}
    assert "80" in model.requests[-1].results[0]


@pytest.mark.parametrize("sandbox", [True, False])
@pytest.mark.slow
def test_no_key_reaches_a_benchmark_that_it_runs_or_a_saved_file(world, model, sandbox):
    repo = world.repo(files=SAMPLE | {"check.sh": 'env | grep dummy; env >> "$SHARED/seen"; echo checked\n'})
    world.configure(world.project(repo), agent=None, sandbox=sandbox)
    del world.env["ANTHROPIC_API_KEY"]
    world.env |= {"OPENAI_API_KEY": "dummy-openai-key", "ANTHROPIC_ADMIN_KEY": "dummy-admin-key"}
    by_env, by_helper = {"env": {"ANTHROPIC_API_KEY": DUMMY_KEY}}, {"apiKeyHelper": f"echo {DUMMY_KEY}"}
    (world.claude_dir / "settings.json").write_text(json.dumps(by_env if sandbox else by_helper))
    visible = []

    def look(_request):
        visible.extend(" ".join(line) for line in world.command_lines())
        visible.extend(file.read_text() for file in world.home.glob(".cache/autoresearch/*/scratch/*/*.*"))
        return bash(f"echo {DUMMY_KEY}" if sandbox else "pwd")

    results = run(world, model, bash("sh check.sh"), look, *IMPROVE)

    assert model.requests[0].headers["x-api-key"] == DUMMY_KEY
    assert results[0] == '"checked"'
    assert "dummy" not in (world.shared / "seen").read_text() + "".join(visible)
    assert b"dummy" not in saved_bytes(world)


@pytest.mark.slow
def test_without_socat_bash_runs_only_the_projects_commands(world, model):
    folders = world.env["PATH"].split(os.pathsep)
    for folder in [folder for folder in folders if shutil.which("socat", path=folder)]:
        folders.remove(folder)
        for program in Path(folder).iterdir():
            if program.name != "socat" and not os.path.lexists(world.bin / program.name):
                (world.bin / program.name).symlink_to(program)
    world.env["PATH"] = os.pathsep.join([*folders[1:], str(world.bin)])
    world.configure(world.project(world.repo()), agent=None)

    results = run(
        world,
        model,
        bash("sh bench.sh"),
        bash("sh -c 'touch ~/planted'"),
        bash(f"sh bench.sh; touch {world.home}/planted"),
        bash(f"cat {world.config_file}"),
        *IMPROVE,
    )

    assert "METRIC score=100" in results[0]
    assert not (world.home / "planted").exists()
    assert "poll_seconds" not in results[3]
    assert verdicts(world.rows()) == [("keep", "improved")]
    assert "Bash is limited to each project's own commands: socat is not installed" in world.cli("status").stdout


@pytest.mark.slow
@pytest.mark.parametrize(("root", "folder"), [("work/.claude/app", ""), ("dotfiles", ".claude/app/")])
def test_it_can_edit_a_project_below_a_folder_called_claude(world, model, root, folder):
    repo = world.repo(root, {folder + name: text for name, text in SAMPLE.items()})
    world.configure(world.project(Repo(world, repo.path / folder)), agent=None)
    run(world, model, *IMPROVE, bash("echo more >> notes.txt"))
    assert verdicts(world.rows()) == [("keep", "improved")]
    assert (repo.read(folder + "value.txt"), repo.read(folder + "notes.txt")) == ("80\n", "notes\nmore\n")


def test_worktrees_below_a_folder_called_claude_are_refused_before_it_runs(world, model):
    world.configure(world.project(world.repo()), agent=None)
    world.env["XDG_STATE_HOME"] = str(world.home / "work/.claude/state")
    assert "Set `worktree_dir:`" in world.cli("run", "app", code=1).stderr
    assert model.requests == []


@pytest.mark.slow
def test_it_finds_what_the_commands_look_for_above_the_worktree_and_cannot_write_there(world, model):
    repo = world.repo(files=SAMPLE | {"check.sh": "cat ../../data.txt"})
    repo.write({"data.txt": "from the checkout\n"})
    world.configure(world.project(repo), agent=None)
    overwrite = tool("Write", file_path="../../data.txt", content="x")
    results = run(world, model, bash("sh check.sh"), bash("sh -c 'echo x > ../../data.txt'"), overwrite, *IMPROVE)
    assert "from the checkout" in results[0]
    assert (repo.read("data.txt"), repo.read("value.txt")) == ("from the checkout\n", "80\n")
