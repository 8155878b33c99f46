"""Whether `init --yes` and `run` do the right thing with the suite of a real library, in five languages.

    python benchmarks/libraries.py
    python benchmarks/libraries.py --languages go c

Each library is first made to waste 10% of one function's time. A scripted agent then tries three changes: to remove
that waste but slow another function, only to remove it, and to add a comment. The second must be merged and the others
not, or this exits with 1.
"""

import argparse
import signal
import sys
import time
from contextlib import closing
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))

import yaml
from harness.world import World
from library_parts.catalogue import LIBRARIES


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--languages", nargs="+", choices=list(LIBRARIES), default=list(LIBRARIES))
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that the world is closed.
    missed = []
    for language in parser.parse_args().languages:
        print(f"\n## {language}\n", flush=True)
        with closing(World()) as world:
            if not passes(world, LIBRARIES[language](world)):
                missed.append(language)
    if missed:
        sys.exit(f"Missed: {', '.join(missed)}")


def passes(world, library):
    repo = world.repo(files=library.files | library.to_remove.added_to(library.files))
    show(world, "init", "--yes", cwd=repo.path)
    use_scripted_agent(world)

    file = library.to_remove.file
    gain = {file: library.files[file]}
    traded = try_change(world, gain | library.to_add.added_to(library.files))
    gained = try_change(world, gain)
    commented = try_change(world, {file: (repo.read(file) + library.comment).encode()})
    return (
        traded.get("reason") in ("guard_failed", "worse")
        and gained["status"] == "keep"
        and has_gained(gained, library.benchmark)
        and commented["status"] == "discard"
    )


def use_scripted_agent(world):
    """Nothing else in the config is ours."""
    config = yaml.safe_load(world.config_file.read_text())
    world.configure(*config.pop("projects"), **config)


def try_change(world, files):
    """Have the agent write these files, and return the experiment's row."""
    number = len(world.rows()) + 1
    script = []
    for index, (path, content) in enumerate(files.items()):
        draft = world.plans / f"draft-{number}-{index}"
        draft.write_bytes(content)
        script.append(f"cat {draft} > {path}")
    world.plan("\n".join(script), first=number)

    began = time.monotonic()
    show(world, "run", "app", "-n", 1)
    print(f"That took {time.monotonic() - began:.0f} s.\n", flush=True)
    show(world, "show", "app", number)
    return world.rows()[-1]


def has_gained(row, name):
    [benchmark] = [each for each in row["metric"]["benchmarks"] if each["name"].endswith(name)]
    at_worst, _ = benchmark["interval"]
    return at_worst > 0


def show(world, *arguments, **options):
    """Run a command of the product's, with its output and with no limit on its time."""
    if world.spawn(*arguments, stdout=None, stderr=None, **options).wait() != 0:
        sys.exit(f"`{arguments[0]}` failed")


if __name__ == "__main__":
    main()
