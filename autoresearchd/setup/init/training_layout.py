"""A project laid out as karpathy/autoresearch is: train.py is edited and run, and prepare.py holds the evaluation."""

import math
import re
import shutil

from autoresearchd.setup.editing.config_edit import Keys
from autoresearchd.setup.init.answers import Answers, Found
from autoresearchd.setup.terminal import say
from autoresearchd.stats.comparison import Direction
from autoresearchd.workspace.toolchains.project_files import ProjectFiles

_SCRIPT = "train.py"
_EVALUATION = "prepare.py"
_PROGRAM = "program.md"
_METRIC = "val_bpb"
_SEED = "AUTORESEARCH_SEED"

_USUAL_SECONDS = 300
_MOST_SECONDS = 1e7
_WITHOUT_GAIN = 1000  # Long dry spells are usual here, and no night holds so many.

_NUMBER = r"\d+(?:_\d+)*(?:\.\d*)?"
_PRODUCT = rf"{_NUMBER}(?: *\* *{_NUMBER})*"
_TIME_BUDGET = re.compile(rf"^TIME_BUDGET\s*(?::\s*\w+\s*)?=\s*(?P<product>{_PRODUCT})\s*(?:#.*)?$", re.MULTILINE)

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
    """Propose a project that trains a model, or return None if the folder is not laid out for that."""
    script = files.text(_SCRIPT)
    evaluation = files.text(_EVALUATION)
    if not script or not evaluation:
        return None
    code = script + evaluation
    if _METRIC not in code and not files.has(_PROGRAM):
        return None
    stated_seconds = _training_seconds(evaluation)
    _announce(branch, stated_seconds)
    answers = _answers(files, stated_seconds or _USUAL_SECONDS)
    if _METRIC in code:
        answers.metric = _METRIC
        answers.direction = Direction.LOWER.value
    if _SEED in code:
        return Found(answers, advice=_SEEDED)
    return Found(answers, advice=_UNSEEDED)


def _training_seconds(evaluation: str) -> float | None:
    """Read TIME_BUDGET, if it is a number or a product such as `5 * 60`."""
    found = _TIME_BUDGET.search(evaluation)
    if found is None:
        return None
    seconds = math.prod(float(factor) for factor in found["product"].split("*"))
    if 0 < seconds < _MOST_SECONDS:
        return seconds
    return None


def _announce(branch: str, stated_seconds: float | None) -> None:
    found = f"Found a training script on {branch}, laid out as karpathy/autoresearch is."
    if stated_seconds:
        say(f"{found} A run may train for {stated_seconds:g} s.")
    else:
        say(f"{found} A run is taken to train for {_USUAL_SECONDS} s, as TIME_BUDGET is unclear.")
    say("The trial runs it, so its data must be there: `uv run prepare.py` fetches that.")
    say("In the sandbox, `uv sync` starts with an empty cache. If large packages time out, raise --time-limit.")
    if not shutil.which("uv"):
        say("uv is not on the PATH. Install it, or give --setup and --metric-command.")


def _answers(files: ProjectFiles, training_seconds: float) -> Answers:
    script_pattern = _script_pattern(files)
    answers = Answers(
        goal=_GOAL,
        metric_command=f"uv run {_SCRIPT}",
        scope=[script_pattern],
        setup=["uv sync"],
        copy=files.untracked("uv.lock", ".python-version"),
        frozen=[f"/{_EVALUATION}"],
        further=_further_keys(script_pattern),
    )
    if files.has(_PROGRAM):
        answers.goal += _THEIR_PROGRAM
    run_minutes = math.ceil(2 * training_seconds / 60)  # Compiling and evaluating come on top of the training.
    answers.time_limit = max(answers.time_limit, run_minutes)
    return answers


def _script_pattern(files: ProjectFiles) -> str:
    """Return a pattern for the script alone. Its bare name would match in any folder."""
    namesakes = files.matching(r"(^|/)train\.py(/|$)")
    if len(namesakes) == 1:
        return _SCRIPT
    return f"/{_SCRIPT}"


def _further_keys(script_pattern: str) -> Keys:
    return {
        # However short a run is, an agent must not start one: it would take the GPU from a measurement.
        "metric": {"slow": True},
        "unfrozen": [script_pattern],
        "critic": True,
        "stuck": {"action": "continue"},
        "stop": {"without_gain": _WITHOUT_GAIN},
    }
