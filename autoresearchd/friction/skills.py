"""Finds the requests for which one of the user's skills was meant, and was not used."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import yaml

from autoresearchd.base import paths
from autoresearchd.config.digests import digest
from autoresearchd.friction.model import Action, Kind, Moment
from autoresearchd.friction.records import Request, Session, Sign
from autoresearchd.friction.signs import language

_FRONT_MATTER = re.compile(r"---\s*\n(.*?)\n---", re.DOTALL)
_WORDS_THAT_FIT = 3  # A word of the skill's name counts twice.
_MOST_NEAR_MISSES = 8


@dataclass
class Skill:
    name: str
    name_words: set[str]
    words: set[str]
    near_misses: list[str] = field(default_factory=list)

    @property
    def key(self) -> str:
        return digest("skill", self.name)


class Installed:
    """The user's own skills that Claude may use unasked."""

    def __init__(self) -> None:
        files = sorted((paths.claude_dir() / "skills").glob("*/SKILL.md"))
        found = (_read(file) for file in files if file.parent != paths.skill_dir())
        self.skills = [skill for skill in found if skill]
        self._words = {word for skill in self.skills for word in skill.words}

    def unused_in(self, session: Session) -> Iterator[Sign]:
        """Find the signs in a session, and add its near misses to the skills."""
        offered = session.skills_offered.split()
        available = [skill for skill in self.skills if skill.name in offered or not offered]
        for request in session.requests:
            words = self._words.intersection(request.topic.split())
            if words:
                yield from _unused_for(request, session, [each for each in available if words & each.words])


def _unused_for(request: Request, session: Session, related: list[Skill]) -> Iterator[Sign]:
    topic = set(request.topic.split())
    for skill in related:
        if _was_missed(skill, session, request, topic):
            yield _sign(skill, session, request)
        elif skill.name not in session.skills_used and topic.isdisjoint(skill.name_words):
            _add_near_miss(skill, request)


def _was_missed(skill: Skill, session: Session, request: Request, topic: set[str]) -> bool:
    first_use = session.skills_used.get(skill.name)
    if first_use is not None and first_use <= request.offset:
        return False
    if request.then_invoked == skill.name:
        return True
    shared = topic & skill.words
    is_much_of_request = len(shared) * 4 >= len(topic)
    return is_much_of_request and len(shared) + len(shared & skill.name_words) >= _WORDS_THAT_FIT


def _sign(skill: Skill, session: Session, request: Request) -> Sign:
    wanted = Action("Skill", skill.name)
    moment = Moment(session.id, request.time, session.folders[0], request.text, request.did, "", None, request.tokens)
    if request.then_invoked == skill.name:
        moment.said = f"/{skill.name}"
        moment.then_worked = wanted
    return Sign(request.exchange, Kind.unused_skill, moment, skill.key, wanted=wanted)


def _add_near_miss(skill: Skill, request: Request) -> None:
    if request.text not in skill.near_misses:
        skill.near_misses.append(request.text)
        del skill.near_misses[:-_MOST_NEAR_MISSES]


def _read(file: Path) -> Skill | None:
    try:
        match = _FRONT_MATTER.match(file.read_text(encoding="utf-8-sig", errors="replace"))
        keys = yaml.load(match[1], yaml.BaseLoader) if match else None
    except (OSError, yaml.YAMLError):
        return None
    if not isinstance(keys, dict) or keys.get("disable-model-invocation") == "true":
        return None
    name = file.parent.name
    name_words = language.topic(name.replace("-", " "))
    described = language.topic(f"{keys.get('description', '')} {keys.get('when_to_use', '')}")
    return Skill(name, name_words, name_words | described)
