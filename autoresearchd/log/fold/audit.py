"""How far a security audit has got: the lines of attack it has examined, and the categories that they cover."""

from msgspec import Struct

from autoresearchd.base.text import count
from autoresearchd.log import rows, threats
from autoresearchd.log.words import Reason


class Audit(Struct):
    number: int  # A project's first is 1.
    start: rows.Audit
    threat_model: str = ""
    waiting: list[rows.Vector] = []  # All that were planned, also those that have been tested since.
    tested: list[rows.Vector] = []
    owasp: list[str] = []  # The categories in which a vector has come to a result.
    stride: list[str] = []
    is_closed: bool = False

    def next_vector(self) -> rows.Vector | None:
        """Choose what to examine next: the planned vectors, and then one for each category they left uncovered."""
        for vector in self.waiting + self._vectors_for_uncovered():
            if vector not in self.tested:
                return vector
        return None

    def is_complete(self) -> bool:
        if self._has_nothing_to_read():
            return True
        return bool(self.threat_model) and self.next_vector() is None

    def is_conclusive(self) -> bool:
        """Whether it is complete and says something of the code, which it does not if no vector came to a result."""
        if self._has_nothing_to_read():
            return True
        return self.is_complete() and bool(self.owasp)

    def title(self) -> str:
        """Say what is audited, and whether the audit is unfinished."""
        if self.start.since:
            text = f"audit of {count(len(self.start.files), 'file')} changed since {self.start.since[:7]}"
        else:
            text = f"audit of {self.start.commit[:7]}"
        if not self.is_complete():
            text += ", unfinished"
        return text

    def coverage(self) -> str:
        return f"OWASP {len(self.owasp)}/{len(threats.OWASP)}, STRIDE {len(self.stride)}/{len(threats.STRIDE)}"

    def close(self, row: rows.Experiment) -> None:
        """Take note of the threat model that an experiment has made, or of the vector that it has examined."""
        if row.threat_model:
            self.threat_model = row.threat_model.text
            self.waiting += row.threat_model.vectors
        if row.vector is None:
            return
        self.tested.append(row.vector)
        if row.reason != Reason.INCONCLUSIVE:
            _add_sorted(self.owasp, row.vector.owasp)
            _add_sorted(self.stride, row.vector.stride)

    def _vectors_for_uncovered(self) -> list[rows.Vector]:
        vectors = []
        for code, category in threats.OWASP.items():
            if code not in self.owasp or category.stride not in self.stride:
                text = f"{category.name}, as a way to {category.stride}"
                vectors.append(rows.Vector(text=text, owasp=code, stride=category.stride))
        return vectors

    def _has_nothing_to_read(self) -> bool:
        """Whether it is only of changed files, and none has changed."""
        return bool(self.start.since) and not self.start.files


def _add_sorted(categories: list[str], category: str) -> None:
    if category and category not in categories:
        categories.append(category)
        categories.sort()
