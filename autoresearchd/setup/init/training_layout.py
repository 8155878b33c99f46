"""A project laid out as karpathy/autoresearch is: train.py is edited and run, and prepare.py holds the evaluation."""

import math
import re
import shutil

from autoresearchd.setup.init.answers import Answers, Found
from autoresearchd.setup.terminal import say
from autoresearchd.workspace.toolchains.project_files import ProjectFiles

_SCRIPT, _EVALUATION, _METRIC = "train.py", "prepare.py", "val_bpb"
_SEED = "AUTORESEARCH_SEED"
_USUAL_SECONDS = 300
_WITHOUT_GAIN = 1000  # Long dry spells are usual here, and no night holds so many.

_GOAL = (
    "Train a better model, by changing train.py: the architecture, the optimizer, the hyperparameters or the training "
    "loop. Keep to the training time, data and evaluation that prepare.py fixes, print its result unchanged, and leave "
    "the seeding as it is. Use only the packages that are installed."
)
_THEIR_PROGRAM = (
    " Read program.md for the owner's aims. It was written for another tool: ignore what it says of running, logging, "
    "commits and looping."
)
_SEEDED = [f"The code reads {_SEED}. Both runs of a pair get the same seed, so a lucky one is no gain."]
_UNSEEDED = [
    f"The code does not read {_SEED}. With one fixed seed, a change can win by luck, and not hold for others.",
    f'  Seed train.py with `int(os.environ.get("{_SEED}", 42))`, and commit that. Both runs of a pair then',
    "  get the same seed, and each pair a new one, so the luck cancels and smaller gains show.",
]


def propose(files: ProjectFiles, branch: str) -> Found | None:
    script, evaluation = files.text(_SCRIPT), files.text(_EVALUATION)
    is_usual = _METRIC in script + evaluation
    if not (script and evaluation and (is_usual or "program.md" in files.tracked)):
        return None
    stated = _training_seconds(evaluation)
    seconds = stated or _USUAL_SECONDS
    length = (
        f"may train for {seconds:g} s" if stated else f"is taken to train for {seconds} s, as TIME_BUDGET is unclear"
    )
    say(f"Found a training script on {branch}, laid out as karpathy/autoresearch is. A run {length}.")
    say("The trial runs it, so its data must be there: `uv run prepare.py` fetches that.")
    say("In the sandbox, `uv sync` starts with an empty cache. If large packages time out, raise --time-limit.")
    if not shutil.which("uv"):
        say("uv is not on the PATH. Install it, or give --setup and --metric-command.")
    only = [_SCRIPT if len(files.matching(r"(^|/)train\.py(/|$)")) == 1 else f"/{_SCRIPT}"]
    goal = _GOAL + _THEIR_PROGRAM * ("program.md" in files.tracked)
    answers = Answers(goal=goal, metric_command=f"uv run {_SCRIPT}", scope=only, setup=["uv sync"])
    answers.metric, answers.direction = (_METRIC, "lower") if is_usual else ("", "")
    answers.copy = files.untracked("uv.lock", ".python-version")
    answers.time_limit = max(answers.time_limit, math.ceil(2 * seconds / 60))  # Compiling and evaluating come on top.
    # However short a run is, an agent must not start one: it would take the GPU from a measurement.
    answers.further = {"metric": {"slow": True}, "unfrozen": only, "frozen": [f"/{_EVALUATION}"], "critic": True}
    answers.further |= {"stuck": {"action": "continue"}, "stop": {"without_gain": _WITHOUT_GAIN}}
    return Found(answers, advice=_SEEDED if _SEED in script + evaluation else _UNSEEDED)


def _training_seconds(evaluation: str) -> float | None:
    """A number, or a product such as `5 * 60`."""
    number = r"\d+(?:_\d+)*(?:\.\d*)?"
    found = re.search(rf"(?m)^TIME_BUDGET\s*(?::\s*\w+\s*)?=\s*({number}(?: *\* *{number})*)\s*(?:#.*)?$", evaluation)
    seconds = math.prod(map(float, found[1].split("*"))) if found else 0
    return seconds if 0 < seconds < 1e7 else None
