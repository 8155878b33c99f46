"""Worktrees lie outside the user's checkout, and projects that looked upward from inside it go on working."""

import json
import subprocess
import tarfile

import pytest
from harness import needs
from harness.world import SAMPLE, Repo, until_released, verdicts, wait_for

WIN = "echo 90 > value.txt"
KEPT = [("keep", "improved")]
NO_STRAYS = 'test "$(ls "$HOME/app" -A | grep -c worktrees)" = 0'


def shell(world, repo, script):
    subprocess.run(["sh", "-ec", script], cwd=repo.path, env=world.env, check=True, capture_output=True)


def advice_of_doctor(world):
    return [check for check in world.json("doctor")["checks"] if check["check"] == "worktrees"]


def start_an_edit(world):
    world.plan(f"{WIN}; echo new > agents.txt; {until_released()}")
    run = world.spawn("run", "app", "-n", 1)
    world.wait_at()
    return run


def test_the_users_own_commands_meet_nothing_of_ours(world):
    repo = world.app({".gitignore": ".env\n"}, copy=[".env"])
    repo.write({".env": "secret\n"})
    run = start_an_edit(world)

    shell(world, repo, "find . -name notes.txt | xargs sed -i s/notes/mine/; tar cf ../sdist.tar --exclude=.git .")
    with tarfile.open(world.home / "sdist.tar") as sdist:
        assert {name.removeprefix("./") for name in sdist.getnames()} == {".", ".env", ".gitignore", *SAMPLE}
    shell(world, repo, "git clean -fdx -e .env; git add -A")
    assert repo.git("status", "--short", "--ignored").splitlines() == ["M  notes.txt", "!! .env"]
    assert world.worktrees.stat().st_mode & 0o077 == 0

    world.release()
    assert run.wait() == 0
    (row,) = world.rows()
    assert (row["status"], sorted(row["files"])) == ("keep", ["agents.txt", "value.txt"])


def test_worktree_dir_gives_the_former_place_and_an_empty_ignore_file_is_mended(world):
    repo = world.app(worktree_dir=".worktrees")
    repo.write({".worktrees/.gitignore": ""})
    run = start_an_edit(world)
    assert len(list(repo.path.glob(".worktrees/exp-0001-*/agents.txt"))) == 1
    assert repo.git("status", "--short") == ""
    world.release()
    assert (run.wait(), verdicts(world.rows())) == (0, KEPT)


@pytest.mark.slow
def test_what_was_left_in_the_former_place_is_recovered(world):
    repo = world.app(worktree_dir=".worktrees")
    run = start_an_edit(world)
    run.kill()
    run.wait()
    (left,) = repo.path.glob(".worktrees/exp-*")
    (scratch,) = world.home.glob(".cache/autoresearch/*/scratch/exp-*")
    mark = [str(repo.path), repo.tip(), str(left), str(scratch), []]  # As for a person's edits over MCP.
    (world.state / "experiments/app/0001.worktree").write_text(json.dumps(mark))
    unknown_to_git = left.name.replace("exp-0001", "run-0000-a")
    repo.write({f".worktrees/{unknown_to_git}/file": "", ".worktrees/exp-0001-mine/file": ""})

    world.configure(world.project(repo))
    world.cli("stop")
    assert "+new" in world.saved(1, "edits.patch")
    assert repo.leftovers() == [repo.path / ".worktrees/exp-0001-mine"]

    shell(world, repo, "rm -r .worktrees/exp-0001-mine")
    world.cli("stop")
    assert not (repo.path / ".worktrees").exists()


@pytest.mark.slow
@needs.program("node")
def test_node_still_finds_the_checkouts_packages_and_doctor_says_what_to_write(world):
    check = f"node -e 'require(\"three\")' && {NO_STRAYS}"
    repo = world.app({"check.sh": check, ".gitignore": "node_modules\nbuild\n"})
    repo.write({"node_modules/three/index.js": "", "build/old": ""})
    assert verdicts(world.run(f"sh check.sh && {WIN}")) == KEPT
    assert repo.leftovers() == []
    assert (repo.path / "node_modules/three/index.js").exists()

    (advice,) = advice_of_doctor(world)
    assert '`link: ["node_modules"]`' in advice["detail"]
    world.configure(world.project(repo, **advice["values"]))
    assert advice_of_doctor(world) == []


@pytest.mark.slow
def test_paths_upward_lead_where_they_did_from_a_folder_of_a_monorepo(world):
    files = SAMPLE | {"check.sh": "cat ../../../data.txt ../../../../../beside.txt"}
    repo = world.repo("work/mono", {f"app/{name}": text for name, text in files.items()})
    repo.write({"app/data.txt": "1", "../beside.txt": "2"})
    world.configure(world.project(Repo(world, repo.path / "app")))
    assert verdicts(world.run(WIN)) == KEPT
    (advice,) = advice_of_doctor(world)
    assert "`worktree_dir: .worktrees`" in advice["detail"]


@pytest.mark.slow
def test_a_base_that_was_proved_inside_the_checkout_needs_no_new_proof(world):
    repo = world.app({"check.sh": "cat ../../data.txt"}, worktree_dir=".worktrees")
    repo.write({"data.txt": "1"})
    world.run(WIN)
    world.configure(world.project(repo))
    assert verdicts(world.run("echo 80 > value.txt")) == KEPT
    assert len(world.rows("baseline")) == 1


def test_fix_counts_the_errors_that_it_counted_inside_the_checkout(world):
    repo = world.app({"check.sh": "sh ../../lint.sh", "broken": ""}, mode="fix", metric=None)
    repo.write({"lint.sh": "if [ -e broken ]; then echo it is broken; exit 1; fi"})
    (row,) = world.run("rm broken")
    assert (row["status"], "it is broken" in world.rows("baseline")[0]["detail"]) == ("keep", True)


def test_fix_keeps_the_links_if_they_change_the_error_of_any_command(world):
    check = "sh ../../lint.sh 2>&1; echo failed; exit 1"
    files = {"first.sh": "echo 'lint.sh: No such file or directory'; exit 1", "check.sh": check}
    repo = world.app(files, benchmarks=["sh first.sh", "sh check.sh"], mode="fix", metric=None)
    repo.write({"lint.sh": "echo it is broken"})
    world.run('sh check.sh > "$SHARED/seen"; true')
    assert "it is broken" in (world.shared / "seen").read_text()


def test_a_project_that_needs_nothing_above_it_sees_nothing_there(world):
    repo = world.app({"check.sh": "test ! -e ../../go.work"})
    repo.write({"go.work": "use .\n"})
    assert verdicts(world.run(f"sh check.sh && {WIN}")) == KEPT


def test_init_takes_no_config_that_works_only_by_looking_upward(world):
    repo = world.repo(files=SAMPLE | {"check.sh": "cat ../../data.txt"})
    repo.write({"data.txt": "1"})
    refused = world.cli("init", repo.path, "-y", "--benchmark", "sh check.sh", code=1)
    assert "`copy` or `link`" in refused.stderr


@pytest.mark.slow
def test_a_repository_that_is_moved_is_blocked_with_the_cause_and_not_made_again(world):
    repo = world.repo()
    keys = {"worktree_dir": ".worktrees", "writable": ["out", str(world.shared)], "stop": {"experiments": 2}}
    world.configure(world.project(repo, **keys), sandbox=False)
    world.plan(f"{WIN}; {until_released()}", WIN)
    world.cli("start")
    world.wait_at()
    moved = Repo(world, repo.path.rename(world.home / "moved"))
    world.release()
    (block,) = wait_for(lambda: world.rows("block"))
    assert "~/app does not exist" in block["detail"]
    assert (world.status()["state"], repo.path.exists()) == ("blocked", False)

    world.configure(world.project(moved, name="app", stop={"experiments": 2}))
    wait_for(lambda: world.status()["state"] == "done")
    assert (moved.read("value.txt"), (moved.path / ".worktrees").exists()) == ("90\n", False)
    assert (moved.leftovers(), repo.path.exists()) == ([], False)
