"""The demo's scripted agent. It reads its prompt, and answers with a prepared patch or a prepared probe."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent


def header(patch, name):
    """A value from the lines that stand above the diff."""
    above_diff, _, _ = patch.read_text().partition("\n\n")
    values = dict(line.split(": ", 1) for line in above_diff.splitlines())
    return values[name]


def added_lines(patch):
    return [line for line in patch.read_text().splitlines() if line.startswith("+ ")]


def edit(patches, prompt):
    """Apply the first patch that the prompt does not list as tried. Ids would not do, as a retry takes one too."""
    patch = next(each for each in patches if header(each, "Description") not in prompt)
    print(f"scripted agent, no model: applying {patch.name}", flush=True)
    subprocess.run(["git", "apply", str(patch)], check=True)
    return header(patch, "Description")


def write_probe(patches, prompt):
    """Hand in the probe for the diff that the prompt shows."""
    patch = next(each for each in patches if any(line in prompt for line in added_lines(each)))
    probe = HERE / "probes" / header(patch, "Probe")
    print(f"scripted agent, no model: handing in the probe {probe.name}", flush=True)
    folder = Path(os.environ["AUTORESEARCH_PROBE_DIR"])
    shutil.copyfile(probe, folder / "probe.py")
    # A program that is read from stdin imports from the current folder, which is the worktree.
    (folder / "run").write_text(f'{shlex.quote(sys.executable)} -X utf8 - < "$AUTORESEARCH_PROBE_DIR/probe.py"\n')
    return f"the probe {probe.name}"


ROLES = {"edit": edit, "probe": write_probe}

act = ROLES[os.environ["AUTORESEARCH_ROLE"]]
description = act(sorted(HERE.glob("patches/*.patch")), sys.stdin.read())
print(json.dumps({"description": description}))
