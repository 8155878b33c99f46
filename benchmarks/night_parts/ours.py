"""A night with the product, through its command line. The agent and the probe's writer are scripts."""

import shlex
import shutil
import sys
import time
from pathlib import Path
from typing import Any

import msgspec
from harness.repo import Repo
from harness.world import World

from night_parts.catalogue import Library
from night_parts.nights import Night
from night_parts.patches import Files, Patch

# All else is at its default.
SETTINGS = {"probe": True, "stuck": {"action": "continue"}}

_AUTHOR = Path(__file__).with_name("author.py")

# The writer always hands in the library's one probe. Its prompt asks for a workload only if the change remembers
# results, which a script can only guess, by the words on the lines that the diff adds.
_WRITER = """\
cp -R {folder}/. "$AUTORESEARCH_PROBE_DIR"
if grep -iE '^\\+.*(cache|memo|map\\(\\)|map\\[|dict|= \\{{\\}})' > /dev/null; then
  echo '{workload}' > "$AUTORESEARCH_PROBE_DIR/workload"
fi"""


def night(world: World, library: Library, patches: list[Patch]) -> Night:
    repo = world.repo(files=library.files)
    project = {"path": str(repo.path), "benchmarks": library.checks, "metric": {"command": library.workload}}
    world.configure(project | SETTINGS, poll_seconds=None)
    _script_the_writer(world, library)

    began = time.monotonic()
    verdicts = {}
    for patch in patches:
        _script_the_author(world, patch)
        verdicts[patch.name] = _verdict(_run_a_new_experiment(world))
        print(f"{library.name}: {patch.name} ({patch.kind}): {verdicts[patch.name]}", file=sys.stderr, flush=True)
    seconds = time.monotonic() - began

    branch = _branch(repo, library)
    return Night([patch.name for patch in patches if patch.is_in(branch)], verdicts, seconds)


def _branch(repo: Repo, library: Library) -> Files:
    """Read the files that any patch edits from the user's checkout, which follows the branch."""
    edited = {edit.file for patch in library.patches for edit in patch.edits}
    return {file: (repo.path / file).read_bytes() for file in edited}


def _script_the_writer(world: World, library: Library) -> None:
    folder = world.plans / "probe-files"
    Repo(world, folder).write(library.probe)
    workload = " && ".join([*library.build, library.fresh_workload])
    world.always(_WRITER.format(folder=folder, workload=workload), role="probe")


def _script_the_author(world: World, patch: Patch) -> None:
    """It has no script for a rework, and so never repairs a patch."""
    author = shutil.copy(_AUTHOR, world.plans)
    unlabelled = msgspec.json.encode({"name": patch.name, "edit": patch.edits})
    world.always(shlex.join(["python", author, unlabelled.decode()]))


def _run_a_new_experiment(world: World) -> dict[str, Any]:
    """The product may first judge an undecided patch again, for which it asks no author."""
    while True:
        known = len(world.rows())
        out, err = world.spawn("run", "app", "-n", 1).communicate()
        rows = world.rows()[known:]
        if not rows or "Traceback" in err:
            raise RuntimeError(f"No experiment ran to its end:\n{out}{err}")
        if not rows[-1].get("retry"):
            return rows[-1]


def _verdict(row: dict[str, Any]) -> str:
    words = [f"{row['status']} `{row['reason']}`"]
    metric = row["metric"] or {}
    if metric.get("gain") is not None:
        words.append(f"{metric['gain']:+.1%} in {metric['runs']} runs {metric['pairing']}")
    words.append(f"{row['duration_s']:.0f} s")
    if row["status"] != "keep":
        words += filter(None, [row["detail"], row.get("not_probed")])
    return "; ".join(words).splitlines()[0]
