"""What the user, the agents and the hooks have told each other, and is still in force."""

from msgspec import Struct

from autoresearchd.log import likeness, rows

MOST_QUESTIONS = 10  # Open ones, and as many answered ones.


class Question(Struct):
    id: int  # Of the experiment that asked.
    text: str


class Dialogue(Struct):
    steering: list[str] = []
    questions: list[Question] = []
    replies: list[tuple[Question, str]] = []
    advice: str = ""

    def question(self, number: int) -> Question | None:
        """Open or answered."""
        return next((each for each in self._asked() if each.id == number), None)

    def close(self, row: rows.Experiment) -> None:
        if row.status != "error":  # An agent that failed may never have read it.
            self.advice = ""
        if row.question and all(likeness.words(row.question) != likeness.words(each.text) for each in self._asked()):
            self.questions = [*self.questions, Question(row.id, row.question)][-MOST_QUESTIONS:]

    def steer(self, row: rows.Steer) -> None:
        self.steering = [*self.steering, row.text] if row.text else []

    def reply(self, row: rows.Reply) -> None:
        if question := self.question(row.id):
            self.questions = [each for each in self.questions if each.id != row.id]
            others = [each for each in self.replies if each[0].id != row.id]
            self.replies = [*others, (question, row.text)][-MOST_QUESTIONS:]

    def _asked(self) -> list[Question]:
        return self.questions + [question for question, _ in self.replies]
