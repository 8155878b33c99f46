"""What the user, the agents and the hooks have told each other, and is still in force."""

from msgspec import Struct

from autoresearchd.log import likeness, rows
from autoresearchd.log.fold import bounded
from autoresearchd.log.words import Status

_MOST_QUESTIONS = 10  # Open ones, and as many answered ones.


class Question(Struct):
    id: int  # Of the experiment that asked.
    text: str


class Dialogue(Struct):
    steering: list[str] = []
    questions: list[Question] = []  # The open ones.
    replies: list[tuple[Question, str]] = []
    advice: str = ""  # From the `after` hook, for the next prompt.

    def question(self, number: int) -> Question | None:
        """Find the question that an experiment asked, whether it is open or answered."""
        for question in self._asked():
            if question.id == number:
                return question
        return None

    def close(self, row: rows.Experiment) -> None:
        """Drop the advice that an experiment has had, and add its question."""
        if row.status != Status.ERROR:  # An agent that failed may never have read it.
            self.advice = ""
        if row.question and not self._was_asked(row.question):
            bounded.push(self.questions, Question(row.id, row.question), _MOST_QUESTIONS)

    def steer(self, row: rows.Steer) -> None:
        if row.text:
            self.steering = [*self.steering, row.text]
        else:
            self.steering = []

    def reply(self, row: rows.Reply) -> None:
        """Answer a question. An earlier answer to it is replaced."""
        question = self.question(row.id)
        if question is None:
            return
        self.questions = [other for other in self.questions if other.id != row.id]
        self.replies = [(other, text) for other, text in self.replies if other.id != row.id]
        bounded.push(self.replies, (question, row.text), _MOST_QUESTIONS)

    def _was_asked(self, text: str) -> bool:
        words = likeness.words(text)
        return any(likeness.words(question.text) == words for question in self._asked())

    def _asked(self) -> list[Question]:
        answered = [question for question, _ in self.replies]
        return self.questions + answered
