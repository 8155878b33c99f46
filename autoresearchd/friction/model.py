"""What a survey of the transcripts finds. Every text in it is short, and has had its secrets removed."""

from datetime import datetime
from enum import StrEnum

from msgspec import Struct


class Kind(StrEnum):
    correction = "correction"
    interruption = "interruption"
    refusal = "refusal"
    failed_command = "failed_command"
    repeated_instruction = "repeated_instruction"
    unused_skill = "unused_skill"


class Action(Struct, frozen=True, gc=False):
    """A tool call: "Bash" and the command, "Skill" and the skill's name, or "Edit" and a path."""

    tool: str
    subject: str


class Moment(Struct, gc=False):
    """One time that a friction happened. It never holds a tool's output."""

    session: str
    time: datetime
    folder: str
    request: str  # The user's words that led up to it.
    did: Action | None
    said: str  # The user's correction or instruction, or "".
    then_worked: Action | None
    tokens: int


class Friction(Struct):
    """One thing that went wrong in several sessions."""

    key: str  # Stays as sessions are added. It is a digest, so it may go into the log.
    kind: Kind
    summary: str
    sessions: int
    tokens: int
    repository: str | None  # The root of the one repository that it belongs to, if it is not general.
    wanted: Action | None  # What a right first action starts with.
    unwanted: Action | None  # What the wrong one starts with.
    near_misses: list[str]  # For a skill: requests that share words with it, and should not trigger it.
    moments: list[Moment]  # One for each of the newest sessions, oldest first.
    seen: list[datetime]  # When each session that had it began.


class Survey(Struct):
    frictions: list[Friction]  # The worst first.
    rare: list[Friction]  # Seen in too few sessions to be listed.
    began: list[datetime]  # When each of the user's sessions began.
