"""Repositories as they really are."""

import os
import shutil
import subprocess

import pytest
from harness.world import SAMPLE, Repo, until_released, verdicts

WIN = "echo 90 > value.txt"
KEPT = [("keep", "improved")]

# Git, with the moment drawn out in which a new worktree's record has an empty `commondir`.
SLOW_TO_ADD = """\
case "$*" in *"worktree add"*)
  record="{repo}/.git/worktrees/half-made-$$"
  mkdir -p "$record"; echo /nowhere/.git > "$record/gitdir"; : > "$record/commondir"
  sleep 0.5; rm -r "$record" && touch "$SHARED/staged";;
esac
exec "{git}" "$@"
"""


def under(folder):
    return {f"{folder}/{name}": content for name, content in SAMPLE.items()}


@pytest.mark.slow
def test_two_projects_in_one_monorepo_run_at_once(world):
    repo = world.repo("mono", under("services/a b") | under("services/a-b") | {"README": ""})
    names = ["a b", "a-b"]  # They differ only in what refs and folder names leave out.
    world.configure(*(world.project(Repo(world, repo.path / "services" / name)) for name in names))
    meet = 'touch "$SHARED/$AUTORESEARCH_PROJECT"; until [ -e "$SHARED/a b" -a -e "$SHARED/a-b" ]; do sleep 0.05; done'
    for name in names:
        world.plan(f"{WIN}; {meet}", "echo 80 > value.txt; echo x > ../../README", project=name)
    for run in [world.spawn("run", name, "-n", 2) for name in names]:
        assert run.wait() == 0, run.communicate()
    for name in names:
        assert [row["reason"] for row in world.json("log", name)] == ["improved", "out_of_scope"]
        assert repo.read(f"services/{name}/value.txt") == "90\n"
    assert (len(repo.subjects()), repo.leftovers(), repo.git("status", "--short")) == (3, [], "")
    world.cli("audit")


@pytest.mark.slow
def test_projects_of_one_repository_do_not_trip_over_each_others_new_worktrees(world):
    repo = world.repo()
    names = ["one", "two", "three"]
    world.configure(*(world.project(repo, name=name) for name in names))
    world.stand_in("git", SLOW_TO_ADD.format(git=shutil.which("git"), repo=repo.path))
    world.always("echo 110 > value.txt")

    for run in [world.spawn("run", name, "-n", 1) for name in names]:
        assert run.wait() == 0, run.communicate()

    assert (world.shared / "staged").exists()
    assert verdicts(world.rows()) == [("discard", "worse")] * 3
    world.cli("audit")


@pytest.mark.slow
def test_submodules_are_filled_and_may_not_be_changed(world):
    library = world.repo("library", {"lib.txt": "1"})
    repo = world.app({"check.sh": "cat vendor/lib/lib.txt"})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", str(library.path), "vendor/lib")
    repo.git("commit", "-qm", "add the library")
    shutil.rmtree(library.path)
    config = repo.read(".git/config")
    rows = world.run(WIN, "echo 80 > value.txt; git -C vendor/lib commit --allow-empty -qm x")
    assert verdicts(rows) == [*KEPT, ("discard", "out_of_scope")]
    assert (repo.read(".git/config"), repo.git("status", "--short"), repo.leftovers()) == (config, "", [])


def test_a_project_may_itself_be_a_submodule(world):
    source, outer = world.repo("source"), world.repo("outer", {"README": ""})
    outer.git("-c", "protocol.file.allow=always", "submodule", "add", str(source.path), "app")
    inner = Repo(world, outer.path / "app")
    world.configure(world.project(inner))
    assert verdicts(world.run(WIN)) == KEPT
    assert (inner.read("value.txt"), inner.git("status", "--short")) == ("90\n", "")


def test_a_branch_whose_name_is_not_utf8_is_refused_before_any_agent_runs(world):
    world.configure(world.project(world.repo(branch="caf\udce9")))
    assert "git branch -m" in world.cli("run", "app", code=1).stderr
    assert world.rows("start") == []


@pytest.mark.parametrize("branch", ["trunk", "release/1.10", "üñî#$(x)'\""])
@pytest.mark.slow
def test_any_branch_name_even_one_that_a_tag_shares_and_no_git_identity(world, branch):
    repo = world.repo(branch=branch)
    repo.git("tag", branch)
    (world.home / ".gitconfig").unlink()
    world.configure(world.project(repo))
    assert verdicts(world.run(WIN, "echo 80 > value.txt")) == KEPT * 2
    assert repo.git("log", "-1", "--format=%an", f"refs/heads/{branch}") == "autoresearchd"
    world.cli("audit")


@pytest.mark.slow
def test_any_characters_in_paths_and_file_names(world):
    files = ["-rf", "a b", "ü", "*", ":(top)x", "new\nline", 'q"uo\\te', "\x1b[31m", os.fsdecode(b"latin-\xe9")]
    repo = world.repo("we$(touch pwned)ird: 'a' \"b\" #{c} [d] é;", SAMPLE)
    repo.write({f"data/{name}": "1" for name in files})
    repo.git("add", ".")
    repo.git("commit", "-qm", "odd names")
    world.configure(world.project(repo, name="app", max_files=20))
    (row,) = world.run(f'{WIN}; for f in data/*; do echo 2 > "$f"; done')
    assert (row["status"], len(row["files"])) == ("keep", len(files) + 1)
    assert {repo.read(f"data/{name}") for name in files} == {"2\n"}
    assert "\x1b" not in world.cli("show", "app", "1").stdout
    assert (repo.leftovers(), list(world.root.rglob("pwned"))) == ([], [])


@pytest.mark.slow
def test_a_file_may_become_a_folder_and_a_folder_a_file(world):
    repo = world.app({"one": "file", "two/inner": "file"})
    assert verdicts(world.run(f"{WIN}; rm -r one two; mkdir one; echo x > one/inner; ln -s one two")) == KEPT
    assert repo.git("ls-files", "one", "two").split() == ["one/inner", "two"]


@pytest.mark.slow
def test_shallow_sparse_and_sha256_repositories(world):
    source = world.repo("source", SAMPLE | {"data/needed": "1", "check.sh": "cat data/needed && git log -1"})
    source.commit({"notes.txt": "second"})
    sparse, new = Repo(world, world.home / "sparse"), Repo(world, world.home / "sha256")
    source.git("clone", "--depth=1", "--sparse", f"file://{source.path}", str(sparse.path))
    source.git("init", "--object-format=sha256", "-b", "main", str(new.path))
    new.commit(SAMPLE)
    world.configure(world.project(sparse), world.project(new))
    for name in ("sparse", "sha256"):
        assert verdicts(world.run(f"git log >/dev/null && {WIN}", project=name)) == KEPT
    assert not (sparse.path / "data").exists()


@pytest.mark.slow
def test_what_cannot_be_used_is_refused_with_the_next_step(world):
    usable = world.repo()
    (world.home / "plain").mkdir()
    usable.git("init", str(world.home / "empty"))
    usable.git("clone", "--bare", ".", str(world.home / "bare"))
    world.repo("lfs", SAMPLE | {".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n"})
    for tool in ("git", "sh", "cat"):
        (world.bin / tool).symlink_to(shutil.which(tool))
    world.env["PATH"] = str(world.bin)
    causes = {
        "missing": "does not exist",
        "plain": "git init",
        "empty": "no commits",
        "bare": "Clone it",
        "lfs": "git-lfs",
    }
    projects = [world.project(Repo(world, world.home / name)) for name in causes]
    world.configure(*projects, world.project(usable, branch="nope"), world.project(usable, name="copies", copy=".env"))
    for name, cause in (causes | {"app": "no branch 'nope'", "copies": ".env, which does not exist"}).items():
        assert cause in world.cli("run", name, code=1).stderr
    assert {project["state"] for project in world.json("status")["projects"]} == {"blocked"}
    assert world.rows("start") == []


@pytest.mark.slow
def test_the_callers_git_variables_do_not_redirect_git(world):
    repo, other = world.app(), world.repo("other")
    world.plan(WIN)
    world.cli(
        "run", "app", "-n", 1, env=world.env | {"GIT_DIR": str(other.path / ".git"), "GIT_INDEX_FILE": "/nowhere"}
    )
    assert (repo.read("value.txt"), other.subjects()) == ("90\n", ["first"])


@pytest.mark.slow
@pytest.mark.parametrize("key", ['"$(git rev-parse --git-dir)/crypt/key"', ".git/crypt/key"])
def test_a_filter_that_keeps_its_key_in_the_git_folder(world, key):
    repo = world.repo("100%full", {".gitattributes": "value.txt filter=crypt\n"})
    repo.write({".git/crypt/key": "5678901234"})
    for action in ("clean", "smudge"):
        repo.git("config", f"filter.crypt.{action}", f"key=$(cat {key}) && tr 0123456789 $key")
    repo.git("config", "filter.crypt.required", "true")
    repo.commit(SAMPLE)
    world.configure(world.project(repo, name="app"))
    (row,) = world.run(WIN)
    assert (row["status"], row["metric"]["before"], row["metric"]["after"]) == ("keep", 100, 90)
    assert (repo.read("value.txt"), repo.git("show", "main:value.txt")) == ("90\n", "45")


@pytest.mark.parametrize("bare_in", ["config", "config.worktree"])
def test_a_worktree_of_a_bare_repository_with_settings_for_each_worktree(world, bare_in):
    source = world.repo("source", SAMPLE | {"check.sh": "git status"})
    bare, checkout = Repo(world, world.home / "app.git"), Repo(world, world.home / "app")
    source.git("clone", "--bare", ".", str(bare.path))
    bare.git("worktree", "add", str(checkout.path), "main")
    bare.git("config", "extensions.worktreeConfig", "true")
    bare.git("config", "--unset", "core.bare")
    bare.git("config", "--file", bare_in, "core.bare", "true")
    checkout.git("config", "--worktree", "core.bare", "false")
    world.configure(world.project(checkout))
    assert verdicts(world.run(WIN)) == KEPT
    assert (checkout.read("value.txt"), checkout.git("status", "--short")) == ("90\n", "")
    assert [record.name for record in bare.path.glob("worktrees/*")] == ["app"]


@pytest.mark.slow
@pytest.mark.parametrize("commondir", ["../..", ""], ids=["no commit yet", "no repository yet"])
def test_a_record_that_a_power_cut_left_half_made_is_removed(world, commondir):
    repo = world.app()
    world.always(until_released())
    worker = world.spawn("run", "app")
    world.wait_at()
    worker.kill()
    worker.communicate()
    [record] = repo.path.glob(".git/worktrees/exp-*")
    (record / "HEAD").write_text("0" * 40)
    (record / "commondir").write_text(commondir)
    (record / "locked").write_text("initializing")
    assert subprocess.run(["git", "gc"], cwd=repo.path, env=world.env, capture_output=True).returncode != 0

    assert verdicts(world.run(WIN))[-1:] == KEPT

    repo.git("gc")
    assert repo.leftovers() == []
