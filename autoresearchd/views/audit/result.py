"""What `audit` has to say. `--json` prints it as it is."""

from msgspec import Struct


class Remark(Struct):
    project: str
    id: int | None  # The experiment, if it is about one.
    message: str

    def __str__(self) -> str:
        if self.id is None:
            return f"{self.project}: {self.message}"
        return f"{self.project} #{self.id}: {self.message}"


class Result(Struct):
    ok: bool = True
    experiments: int = 0
    problems: list[Remark] = []  # The log is contradicted.
    notes: list[Remark] = []  # Something is unusual, or could not be checked.

    def fail(self, project: str, number: int | None, message: str) -> None:
        self.ok = False
        self.problems.append(Remark(project, number, message))

    def note(self, project: str, number: int | None, message: str) -> None:
        self.notes.append(Remark(project, number, message))
