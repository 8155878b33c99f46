"""What a night leaves behind, and running the libraries' nights side by side under load."""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass

from harness.world import World
from sensitivity_parts.load import changing_load
from sensitivity_parts.results import Results

from night_parts.catalogue import Library
from night_parts.patches import Patch, shuffled


@dataclass(frozen=True)
class Night:
    merged: list[str]  # The patches that are on the branch in the morning.
    verdicts: dict[str, str]  # What the rule said of each.
    seconds: float


Rule = Callable[[World, Library, list[Patch]], Night]


def run_missing(name: str, rule: Rule, shuffle: int, libraries: list[Library], results: Results) -> None:
    """The number of the shuffle decides both the order and the load, so that every rule meets the same."""
    key = {"rule": name, "shuffle": shuffle}
    missing = [library for library in libraries if not results.find("night", library=library.name, **key)]
    if not missing:
        return

    def run_one(world: World, library: Library) -> None:
        night = rule(world, library, shuffled(library.patches, f"{library.name} {shuffle}"))
        results.add("night", library=library.name, **key, **asdict(night))
        print(f"{library.name}: night {shuffle} ({name}) took {night.seconds:.0f} s", file=sys.stderr, flush=True)

    # The worlds close before the pool does. On an interrupt, that is what ends the nights.
    with changing_load(shuffle), ThreadPoolExecutor(len(missing)) as pool, ExitStack() as worlds:
        futures = [pool.submit(run_one, worlds.enter_context(closing(World())), library) for library in missing]
        for future in futures:
            future.exception()  # One library's failure does not cost the others their night.
        for future in futures:
            future.result()
