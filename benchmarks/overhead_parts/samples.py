"""The projects that the program's overhead is measured on."""

import json

from harness.world import SAMPLE, World, says

ENDLESS = {"stop": {"without_gain": 10**6}, "stuck": {"action": "continue"}}
HIGH_START = {"value.txt": "1000000\n"}
WIN = "echo $((1000000 - N)) > value.txt"
LOSE = f"echo 2000000 > value.txt\n{says(description='try a heap', learned='it is slower')}"

FILES_PER_FOLDER = 100
ONE_WINNER_IN = 10


def sample_world(files=100):
    """Make a world with one project of so many files, whose baseline is proved and whose agent always wins."""
    world = World()
    repo = world.repo(files=SAMPLE | HIGH_START)
    for number in range(files - len(SAMPLE)):
        repo.write({f"src/{number // FILES_PER_FOLDER}/{number}.txt": f"{number}\n" * 20})
    repo.git("add", ".")
    repo.git("commit", "-qm", "more files")
    world.configure(world.project(repo, benchmarks=None, **ENDLESS), poll_seconds=None)
    world.always(WIN)
    world.run("true")
    return world


def lengthen_log(world, experiments):
    """Fill the log up to so many experiments, with copies of the real rows of a loser and of a winner."""
    loser = rows_of_one_experiment(world, LOSE)
    winner = rows_of_one_experiment(world, WIN)
    next_id = len(world.rows()) + 1
    with (world.state / "log.jsonl").open("a") as log:
        for number in range(next_id, experiments + 1):
            original = winner if number % ONE_WINNER_IN == 0 else loser
            for row in original:
                log.write(json.dumps(renumbered(row, number)) + "\n")


def rows_of_one_experiment(world, script):
    known = len(world.rows(None))
    world.run(script)
    return world.rows(None)[known:]


def renumbered(row, number):
    if "id" not in row:
        return row
    return row | {"id": number}
