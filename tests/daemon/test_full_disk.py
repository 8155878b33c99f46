"""A disk that is small, full, or out of inodes."""

import pytest
from harness import needs
from harness.disks import SmallDisk
from harness.world import SAMPLE, until_released, verdicts, wait_for

pytestmark = needs.mounts

WIN = "echo 90 > value.txt"
KEPT = [("keep", "improved")]


def with_small_state(world, **keys):
    world.configure(world.project(world.repo(), **keys), sandbox=False)
    disk = SmallDisk(world, world.state)
    world.state = disk.path
    return disk


def test_worktrees_on_another_disk_and_on_one_that_is_too_small(world):
    repo = world.repo(files=SAMPLE | {".gitignore": "built\n"})
    world.configure(world.project(repo, setup=["touch built"]), sandbox=False)
    disk = SmallDisk(world, world.worktrees)
    assert verdicts(world.run(WIN)) == KEPT

    repo.commit({"large": "x" * 3_000_000})
    refusal = world.cli("run", "app", code=1).stderr
    assert "~/.local/state/autoresearch is full" in refusal
    assert "set `worktree_dir:`" in refusal
    assert (list(disk.path.glob("*-*")), repo.leftovers(), len(world.rows("start"))) == ([], [], 1)


def test_a_command_that_fails_for_want_of_room_is_no_lesson_and_work_goes_on(world):
    check = "[ ! -e greedy ] || head -c 3000000 /dev/zero > built"
    world.configure(
        world.project(world.repo(), benchmarks=[check], stop={"experiments": 2}), sandbox=False, poll_seconds=0.1
    )
    SmallDisk(world, world.worktrees)
    world.plan(f"{WIN}; touch greedy", WIN)
    world.cli("start")
    wait_for(lambda: len(world.rows()) == 2)
    assert verdicts(world.rows()) == [("error", "interrupted"), *KEPT]
    assert "is full" in world.rows("block")[0]["detail"]


@pytest.mark.slow
@pytest.mark.parametrize("fill", [SmallDisk.use_up_bytes, SmallDisk.use_up_inodes])
def test_stop_works_on_a_full_disk(world, fill):
    disk = with_small_state(world)
    world.plan(until_released())
    world.cli("start")
    world.wait_at()
    fill(disk)
    assert "Stopped" in world.cli("stop").stdout
    assert world.processes("autoresearchd") == []
    status = world.json("status")
    assert (status["daemon"]["running"], status["daemon"]["off"]) == (False, True)

    disk.make_room()
    world.cli("stop")
    assert verdicts(world.rows()) == [("error", "interrupted")]


@pytest.mark.slow
@pytest.mark.parametrize("fill", [SmallDisk.use_up_bytes, SmallDisk.use_up_inodes])
def test_status_is_true_on_a_full_disk_and_work_goes_on_afterwards(world, fill):
    disk = with_small_state(world, stop={"experiments": 2})
    world.plan(f"{WIN}; {until_released()}", "echo 80 > value.txt")
    world.cli("start")
    world.wait_at()
    fill(disk)
    world.release()
    wait_for(lambda: "Work goes on once there is room" in str(world.json("status")["warnings"]))
    wait_for(lambda: world.status()["state"] not in ("editing", "measuring"))

    disk.make_room()
    wait_for(lambda: world.status()["state"] == "done" and not world.json("status")["warnings"])
    assert verdicts(world.rows())[-1:] == KEPT
    world.cli("audit")
