"""A night under the rule that other tools use: keep a change if the tests pass and one run beats the best so far."""

import time

from harness.world import World

from night_parts.catalogue import Library
from night_parts.checkout import Checkout
from night_parts.nights import Night
from night_parts.patches import Patch, changed_by


def night(world: World, library: Library, patches: list[Patch]) -> Night:
    branch = dict(library.files)
    began = time.monotonic()
    checkout = Checkout(world, library, "app", branch)
    if not checkout.passes_checks():
        raise RuntimeError(f"{library.name} fails its own checks")
    best = checkout.time_workload()

    verdicts = {}
    for patch in patches:
        change = changed_by(patch, branch)
        checkout.write(change)
        if not checkout.passes_checks():
            verdicts[patch.name] = "checks_failed"
        elif (seconds := checkout.time_workload()) >= best:
            verdicts[patch.name] = "not_better"
        else:
            verdicts[patch.name] = "improved"
            best = seconds
            branch |= change
        checkout.write({file: branch[file] for file in change})

    merged = [patch.name for patch in patches if patch.is_in(branch)]
    return Night(merged, verdicts, time.monotonic() - began)
