"""`~/.claude` as a project: behind a link, before `init`, and with its keys."""

import pytest
from harness import needs
from harness.model import finish, tool
from harness.world import verdicts, wait_for

from autoresearchd.config.load import load


def stow(world, package):
    files = {f"{package}/CLAUDE.md": "Be brief.\n", f"{package}/settings.json": "{}", f"{package}/hooks/a.sh": "true\n"}
    dotfiles = world.repo("dotfiles", files | {"zsh/.zshrc": ""})
    world.claude_dir.rmdir()
    world.claude_dir.symlink_to(f"dotfiles/{package}")
    return dotfiles


@pytest.mark.slow
@pytest.mark.parametrize("package", ["claude/.claude", ".claude", "claude"])
def test_a_stowed_folder_works_as_a_plain_one(world, package):
    dotfiles = stow(world, package)
    world.configure()
    world.cli("init", "~/.claude", "--yes")
    assert not (world.claude_dir / ".git").exists()

    edits = ["echo x >> settings.json", "echo x >> hooks/a.sh", "echo 'Use pnpm.' >> CLAUDE.md"]
    rows = world.run(*edits, project="claude-config")

    assert [row["reason"] for row in rows[:2]] == ["frozen_path"] * 2
    assert rows[2]["files"] == ["CLAUDE.md"] and rows[2]["reason"] not in ("frozen_path", "out_of_scope")
    (world.state / "service.env").write_text("KEY=1\n")
    dotfiles.git("add", "-A")
    assert "/autoresearch/" not in dotfiles.git("ls-files")


@needs.agent("claude")
def test_claude_code_can_edit_a_stowed_folder(world, model):
    stow(world, "claude/.claude")
    world.configure({"path": "~/.claude", "transcripts": False}, agent=None)
    model.on("", tool("Write", file_path="rules/pnpm.md", content="Use pnpm.\n"), finish(summary="Add a rule"))
    world.cli("run", "claude-config", "-n", 1, code=None)
    assert world.rows()[0]["files"] == ["rules/pnpm.md"], (world.rows(), model.requests[1].results)


def test_an_old_state_folder_comes_to_ignore_itself(world):
    dotfiles = stow(world, "claude/.claude")
    (world.state / "locks").mkdir(parents=True)
    (world.state / "service.env").write_text("KEY=1\n")
    world.cli("friction")
    assert dotfiles.git("status", "--porcelain") == ""


@pytest.mark.slow
def test_init_alone_frees_the_project(world):
    (world.claude_dir / "CLAUDE.md").write_text("Be brief.\n")
    world.configure(
        {"path": "~/.claude", "stop": {"experiments": 1}}, world.project(world.repo(), stop={"experiments": 1})
    )
    world.cli("start")
    wait_for(lambda: world.rows("block", "claude-config"))

    world.cli("init", "~/.claude", "--yes")

    assert verdicts(wait_for(lambda: world.rows(project="claude-config"), seconds=30)) == [("discard", "no_change")]


def test_status_is_free_of_the_block_at_once(world):
    (world.claude_dir / "CLAUDE.md").write_text("Be brief.\n")
    world.configure({"path": "~/.claude"})
    world.cli("run", "claude-config", "-n", 1, code=1)
    world.cli("init", "~/.claude", "--yes")
    assert world.status("claude-config")["state"] != "blocked"


@pytest.mark.parametrize(
    ("keys", "learns"),
    [
        ({}, True),
        ({"transcripts": False}, False),
        ({"agent": {"kind": "codex"}}, False),
        ({"agent": {"kind": "codex"}, "transcripts": True}, True),
        ({"benchmarks": ["true"]}, False),
    ],
)
def test_transcripts_go_only_to_claude_unasked(world, monkeypatch, keys, learns):
    monkeypatch.setenv("HOME", str(world.home))
    world.configure({"path": "~/.claude"} | keys, agent=None)
    assert load(world.config_file).projects[0].learns_from_transcripts is learns


@pytest.mark.parametrize("keys", [{"transcripts": True}, {"transcripts_except": ["~/client"]}])
def test_transcripts_are_refused_for_another_project(world, keys):
    world.app(**keys)
    assert "is only for `~/.claude`" in world.cli("config", code=2).stderr
