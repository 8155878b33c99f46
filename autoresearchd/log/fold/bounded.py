"""Adding to a list or a dict that keeps only its newest entries."""

from typing import TypeVar

Key = TypeVar("Key")
Item = TypeVar("Item")


def push(items: list[Item], item: Item, most: int) -> None:
    """Append an item, and drop all but the last `most`."""
    items.append(item)
    del items[:-most]


def extended(old: dict[Key, Item], new: list[tuple[Key, Item]], most: int) -> dict[Key, Item]:
    """Make a dict of the last `most` entries, with the new ones after the old."""
    entries = list(old.items()) + new
    return dict(entries[-most:])


def trim(entries: dict[Key, Item], most: int) -> None:
    """Drop the entries that were added first, until at most `most` are left."""
    while len(entries) > most:
        oldest = next(iter(entries))
        del entries[oldest]
