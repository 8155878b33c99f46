"""What agents and commands leave in a worktree never stops the work."""

import os
import subprocess
import sys

import pytest
from harness import needs
from harness.world import until_released, verdicts

WIN = "echo 90 > value.txt"
KEPT = [("keep", "improved")]

NEST = """\
import os, sys
os.chdir(sys.argv[1])
for _ in range(int(sys.argv[2])):
    os.makedirs("d", exist_ok=True)
    os.chdir("d")
open("bottom", "w").close()
"""


def nest(world, folder, levels=1500):
    (world.shared / "nest.py").write_text(NEST)
    return f'mkdir -p {folder} && {sys.executable} "$SHARED/nest.py" {folder} {levels}'


@pytest.mark.slow
@pytest.mark.parametrize("levels", [1500, 2500])  # The second is past the longest path that Linux takes.
def test_an_agents_nested_folders_are_left_out_and_removed(world, levels):
    repo = world.app()
    (row,) = world.run(f"{nest(world, 'deep', levels)}; {nest(world, '$TMPDIR', levels)}; chmod 500 deep/d; {WIN}")
    assert (row["status"], row["files"]) == ("keep", ["value.txt"])
    assert repo.leftovers() == []
    assert list(world.home.glob(".cache/autoresearch/*/scratch/*")) == []


@pytest.mark.slow
def test_nested_folders_may_be_built_and_linked(world):
    repo = world.repo()
    repo.commit({".gitignore": "build\nlinked\n"})
    subprocess.run(nest(world, repo.path / "linked", 1100), shell=True, env=world.env, check=True)
    keys = {"setup": [nest(world, "build", 600)], "link": ["linked"]}  # Each is too deep for Python's own functions.
    world.configure(world.project(repo, **keys))
    assert verdicts(world.run(WIN)) == KEPT
    assert list(world.worktrees.glob("*-*")) == []


@needs.program("setpriv")
@pytest.mark.skipif(os.geteuid() != 0, reason="only root can make a file that belongs to another user")
def test_files_of_another_user_are_set_aside_and_reported(world):
    repo = world.repo()
    world.configure(
        world.project(repo, benchmarks=[f"[ ! -e fast ] || {{ {until_released('check')}; }}"]), sandbox=False
    )
    world.launcher = ["setpriv", "--bounding-set=-all", "--inh-caps=-all"]  # Root, with the rights of any user.

    def leave_as_a_container_does(folder):
        (folder / "out").mkdir()
        (folder / "out/data").touch(0o600)
        os.chown(folder / "out/data", 12345, 12345)
        os.chown(folder / "out", 12345, 12345)

    world.plan(f"{WIN}; touch fast; {until_released()}", "echo 80 > value.txt")
    run = world.spawn("run", "app", "-n", 2)
    for stage, pattern in {"go": "exp-*/fast", "check": "run-*/fast"}.items():
        world.wait_at(stage)
        leave_as_a_container_does(next(world.worktrees.glob(pattern)).parent)
        world.release(stage)
    output = "".join(run.communicate())
    assert (run.returncode, verdicts(world.rows())) == (0, KEPT * 2), output
    assert "sudo rm -rf" in output

    (warning,) = [check for check in world.json("doctor")["checks"] if check["check"] == "remains"]
    assert sorted(warning["values"]["folders"]) == sorted(map(str, repo.leftovers()))
    assert [file.name for folder in repo.leftovers() for file in folder.iterdir()] == ["out", "out"]
    world.launcher = []
    world.cli("stop")
    assert repo.leftovers() == []
