"""The rows about bugs and security flaws, and the parts that an experiment's row holds of them."""

# ruff: noqa: RUF012  # msgspec copies an empty default for each row. Ruff cannot see that `Row` is a Struct.

from msgspec import Struct

from autoresearchd.log.rows.row import Row
from autoresearchd.log.words import FindingStatus


class Finding(Struct, kw_only=True):
    """A bug with its reproduction, or a security flaw with its place. One that is found again keeps its id."""

    id: int
    title: str
    reproduction: str = ""  # Its files are the experiment's patch.
    severity: str = ""  # A `threats.Severity`. A bug has none.
    category: str = ""
    scenario: str = ""
    file: str = ""
    line: int = 0
    quote: str = ""


class Vector(Struct, kw_only=True, frozen=True):
    """One line of attack for an audit to examine."""

    text: str
    owasp: str = ""
    stride: str = ""
    finding: int | None = None  # A finding to look at again, as its file has changed.


class ThreatModel(Struct, kw_only=True):
    """An agent's account of what could be attacked, which plans an audit."""

    text: str
    vectors: list[Vector] = []


class Audit(Row, kw_only=True, tag="audit"):
    """A security audit begins: of everything, or only of the `files` that changed `since` a commit."""

    commit: str
    since: str = ""
    files: list[str] = []
    rechecks: list[Vector] = []
    evaluation: str = ""  # A digest. Under another scope or goal, the audit says nothing.


class FindingUpdate(Row, kw_only=True, tag="finding"):
    """A finding is `open` at another place, or `fixed`, or `dismissed` by the user."""

    id: int
    status: FindingStatus
    file: str = ""
    line: int = 0
