"""The results file. It has one JSON object a line: a `trial`, or the `size` or `truth` that trials rest on."""

import json
import threading
from dataclasses import asdict
from statistics import median


class Results:
    def __init__(self, file):
        self._file = file
        self._lock = threading.Lock()
        self._records = []
        if file.exists():
            self._records = [json.loads(line) for line in file.read_text().splitlines()]

    def add(self, kind, **fields):
        record = {"type": kind, **fields}
        with self._lock, self._file.open("a") as stream:
            stream.write(json.dumps(record) + "\n")
            self._records.append(record)
        return record

    def find(self, kind, **fields):
        wanted = {"type": kind, **fields}
        return [record for record in self._records if wanted.items() <= record.items()]

    def has(self, trial):
        return bool(self.find("trial", **asdict(trial)))

    def once(self, kind, name, measure):
        """Return what was recorded under this name. If nothing was, record what `measure` returns."""
        if not self.find(kind, name=name):
            self.add(kind, name=name, value=measure())
        return self.find(kind, name=name)[0]["value"]


def merged(records):
    """Return the trials that won. A winner is held, and then rejected, so that every trial has the same base."""
    return [record for record in records if record["status"] in ("held", "keep")]


def measured(records):
    return [record for record in records if record["runs"]]


def median_seconds(records):
    return median(record["seconds"] for record in records)
