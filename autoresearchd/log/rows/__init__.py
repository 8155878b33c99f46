"""The rows of the log. docs/log.md describes each.

Released logs must stay readable: give every new field a default, and never change what an old one means.
A new type of row goes into `Known`, and gets a line in the table of `fold/effects`.
"""

from autoresearchd.log.rows.experiments import (
    VOTES,
    Benchmark,
    Experiment,
    Landing,
    Measurement,
    Outcome,
    Probed,
    Rebase,
    Resolution,
    Start,
    describe,
    resolved,
)
from autoresearchd.log.rows.findings import Audit, Finding, FindingUpdate, ThreatModel, Vector
from autoresearchd.log.rows.imported import Imported
from autoresearchd.log.rows.project import (
    Baseline,
    Block,
    Calibration,
    Charge,
    Done,
    Observation,
    Readings,
    Suggestion,
    Tear,
)
from autoresearchd.log.rows.row import Row, now
from autoresearchd.log.rows.steering import Advice, Answer, Clear, Idea, Pause, Reply, Request, Resume, Steer

__all__ = [
    "VOTES",
    "Advice",
    "Answer",
    "Audit",
    "Baseline",
    "Benchmark",
    "Block",
    "Calibration",
    "Charge",
    "Clear",
    "Done",
    "Experiment",
    "Finding",
    "FindingUpdate",
    "Idea",
    "Imported",
    "Known",
    "Landing",
    "Measurement",
    "Observation",
    "Outcome",
    "Pause",
    "Probed",
    "Readings",
    "Rebase",
    "Reply",
    "Request",
    "Resolution",
    "Resume",
    "Row",
    "Start",
    "Steer",
    "Suggestion",
    "Tear",
    "ThreatModel",
    "Vector",
    "describe",
    "now",
    "resolved",
]

_OfExperiments = Start | Experiment | Landing | Resolution | Rebase
_OfProject = Baseline | Readings | Calibration | Block | Tear | Charge | Done | Observation | Suggestion
_OfFindings = Audit | FindingUpdate
_OfSteering = Request | Answer | Pause | Resume | Clear | Steer | Reply | Advice | Idea

# Every type of row that this version reads and writes.
Known = _OfExperiments | _OfProject | _OfFindings | _OfSteering | Imported
