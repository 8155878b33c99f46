"""Another tool's list of ideas: what waits is queued, and what has ended is remembered."""

import pytest
from harness.logs import section
from harness.world import says

IDEAS = """\
# Ideas

- intern the keys
  - in the lexer too
  - ~~in the printer~~
- [ ] retry lookups (failed ones only)
- [x] cache the table
- **~~unroll the loop~~** spills
- ❌ drop the lock
- DONE: pool the buffers
- inline the hash (failed: 3% slower)
- shrink the nodes
- Dead ends:
  - sort first
- skip done items

## What's been tried

- shrink the nodes

### Not\N{NO-BREAK SPACE}yet tried

- batch the reads

## 🪦 Dead ends

### I/O

- mmap the file,
  which faults
  - on every page

Backlog
-------

1. use a trie

**Didn't work:**
- threads
"""


def ideas(world):
    return {idea["text"]: idea["status"] for idea in world.json("idea", "app")}


def test_each_way_to_mark_an_idea_is_understood(world):
    world.app().write({".auto/ideas.md": IDEAS})

    assert "Queued 5 ideas. Remembered 10 ideas as done or failed" in world.cli("import", "app").stdout

    assert ideas(world) == {
        "intern the keys - in the lexer too": "proposed",
        "retry lookups (failed ones only)": "proposed",
        "skip done items": "proposed",
        "batch the reads": "proposed",
        "use a trie": "proposed",
        "cache the table": "tried",
        "DONE: pool the buffers": "tried",
        "shrink the nodes": "tried",
        "in the printer": "rejected",
        "**unroll the loop** spills": "rejected",
        "❌ drop the lock": "rejected",
        "inline the hash (failed: 3% slower)": "rejected",
        "sort first": "rejected",
        "mmap the file, which faults - on every page": "rejected",
        "threads": "rejected",
    }
    assert "no new ideas" in world.cli("import", "app/.auto/ideas.md").stdout
    world.env["PYTHONIOENCODING"] = "ascii"
    assert "rejected  ? drop the lock  (as ideas.md has it)" in world.cli("idea", "app").stdout


@pytest.mark.slow
def test_an_idea_that_has_ended_leaves_the_queue_and_agents_are_told_until_it_is_freed(world):
    repo = world.app()
    repo.write({"autoresearch.ideas.md": "mmap the file\n"})
    world.cli("import", "app")
    repo.write({"autoresearch.ideas.md": "~~mmap the file~~\n~~sort first~~\n"})
    assert world.json("import", "app")["ideas"] == {"queued": 0, "remembered": 2, "problem": ""}

    [row] = world.run(says(next="Sort first"))

    assert row["idea"] is None
    assert "- mmap the file\n- sort first" in section(world.saved(1, "prompt.md"), "Tried with another tool")
    assert ideas(world) == {"mmap the file": "rejected", "sort first": "rejected"}
    world.cli("idea", "app", "--free", "1")
    world.cli("import", "app")
    assert ideas(world)["mmap the file"] == "proposed"
