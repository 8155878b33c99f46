"""Finds the signs of friction in one exchange."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from msgspec import structs

from autoresearchd.config.digests import digest
from autoresearchd.friction.excerpts import HIDDEN, Scrubber, shortened
from autoresearchd.friction.model import Action, Kind, Moment
from autoresearchd.friction.records import Sign
from autoresearchd.friction.signs import commands, language, preferences, replaced_commands
from autoresearchd.friction.transcript.exchanges import Call, Exchange, Outcome

_LETTERS_A_TOKEN = 4
_MOST_SENTENCES = 8
_MOST_TOPIC_WORDS = 12
# To refuse one of these is to answer a question.
_ASKING_TOOLS = ("ExitPlanMode", "EnterPlanMode", "AskUserQuestion")


@dataclass
class Scene:
    """An exchange, with what is needed to understand it. The words of these exchanges have been scrubbed."""

    exchange: Exchange
    before: Exchange | None
    asked: Exchange | None  # The last earlier exchange that was a request, and no mere "yes" or correction.
    scrubber: Scrubber

    @cached_property
    def is_correcting(self) -> bool:
        if self.before is None:
            return False
        opening = language.sentences(self.exchange.words)[:2]
        return self.follows_stop or any(map(language.is_correction, opening))

    @property
    def follows_stop(self) -> bool:
        return self.before is not None and (self.before.was_interrupted or self.before.stopped_call is not None)

    @cached_property
    def is_request(self) -> bool:
        if self.is_correcting:
            return False
        return bool(language.topic(self.exchange.words)) or len(self.exchange.words.split()) > 2

    def action(self, call: Call | None) -> Action | None:
        if call is None:
            return None
        subject = self.scrubber.scrub(call.subject)
        if call.tool == "Bash":
            subject = " ".join(commands.first_words(subject))
        return Action(shortened(call.tool), shortened(subject))

    def moment(self, *, is_about_before: bool, did: Call | None = None, then: Call | None = None) -> Moment:
        source = self.exchange
        if self.asked and (is_about_before or not self.is_request):
            source = self.asked
        tokens = len(self.exchange.words) // _LETTERS_A_TOKEN
        said = ""
        if is_about_before and self.before:
            said = shortened(self.exchange.words)
            tokens = self.before.tokens - (did.tokens_before if did else 0)
        return Moment(
            session="",
            time=self.exchange.time,
            folder=source.folder,
            request=shortened(source.words),
            did=self.action(did),
            said=said,
            then_worked=self.action(then),
            tokens=tokens,
        )


def find(scene: Scene) -> list[Sign]:
    found = [*_failed_commands(scene), *_stopped_calls(scene)]
    preference = _preference(scene)
    if preference:
        found.append(preference)
    found += _sentences(scene, preference)
    return [structs.replace(sign, offset=scene.exchange.offset) for sign in found]


def _failed_commands(scene: Scene) -> Iterator[Sign]:
    for failed, worked in replaced_commands.find(scene.exchange):
        moment = scene.moment(is_about_before=False, did=failed, then=worked)
        moment.tokens = worked.tokens_before - failed.tokens_before
        old = _words(moment.did)
        new = _words(moment.then_worked)
        length = commands.shared_length(old, new) + 1
        if length > len(new):  # They differ only in a secret.
            continue
        unwanted = None
        if length <= len(old):
            unwanted = _bash(old[:length])
        wanted = _through_wrapper(old, new, length)
        key = _key_of_wanted(wanted)
        yield Sign(scene.exchange.id, Kind.failed_command, moment, key, wanted=_bash(wanted), unwanted=unwanted)


def _through_wrapper(old: commands.Words, new: commands.Words, length: int) -> commands.Words:
    """For `pytest` and `uv run pytest x`, all of `uv run pytest`."""
    if length == 1 and old and old[0] in new:
        return new[: new.index(old[0]) + 1]
    if old[:1] == ("-".join(new[:2]),):  # `docker-compose` and `docker compose`.
        return new[:2]
    return new[:length]


def _stopped_calls(scene: Scene) -> Iterator[Sign]:
    """A stop is a sign of its own exchange, as the user may say nothing more. What they do say is added later."""
    stopped = scene.exchange.stopped_call
    for call in scene.exchange.calls:
        if call.tool in _ASKING_TOOLS or (call is not stopped and call.outcome != Outcome.DENIED):
            continue
        kind = Kind.interruption if call.outcome == Outcome.INTERRUPTED else Kind.refusal
        moment = scene.moment(is_about_before=False, did=call)
        moment.tokens = scene.exchange.tokens - call.tokens_before
        if unwanted := _in_general(moment.did):
            key = digest("stopped", unwanted.tool, os.path.basename(unwanted.subject))
            yield Sign(scene.exchange.id, kind, moment, key, unwanted=unwanted)


def _in_general(action: Action | None) -> Action | None:
    if action is None or action.tool != "Bash":
        return action
    if not action.subject:
        return None
    return _bash(commands.name(_words(action)))


def _preference(scene: Scene) -> Sign | None:
    found = preferences.find(scene.before, scene.exchange, is_correcting=scene.is_correcting)
    if found is None or HIDDEN in found.wanted:
        return None
    is_correction = found.did is not None or scene.is_correcting
    moment = scene.moment(is_about_before=is_correction, did=found.did, then=found.then)
    kind = Kind.correction
    if not is_correction:
        kind = Kind.repeated_instruction
        sentences = language.sentences(scene.exchange.words)
        _set_instruction(scene, moment, [each for each in sentences if language.names(each, found.wanted)])
    sign = Sign(scene.exchange.id, kind, moment, _key_of_wanted((found.wanted,)), wanted=_bash((found.wanted,)))
    if old := _words(moment.did):
        sign.unwanted = _bash(old[:1])
    return sign


def _sentences(scene: Scene, preference: Sign | None) -> Iterator[Sign]:
    sentences = language.sentences(scene.exchange.words)[-_MOST_SENTENCES:]
    for place, sentence in enumerate(sentences):
        is_correction = scene.is_correcting and (place < 2 or language.is_correction(sentence))
        if not is_correction and not language.is_instruction(sentence, is_first=place == 0):
            continue
        topic = language.topic(sentence)
        if not 0 < len(topic) <= _MOST_TOPIC_WORDS or _is_part_of(preference, sentence):
            continue
        kind = Kind.correction if is_correction else Kind.repeated_instruction
        moment = scene.moment(is_about_before=is_correction, did=_last_call(scene) if is_correction else None)
        if is_correction:
            moment.said = shortened(sentence)
        else:
            _set_instruction(scene, moment, [sentence])
        yield Sign(scene.exchange.id, kind, moment, topic=" ".join(sorted(topic)))


def _set_instruction(scene: Scene, moment: Moment, instruction: list[str]) -> None:
    """Take the instruction out of the request, which is then what the user would have liked to type."""
    moment.said = shortened(" ".join(instruction))
    rest = [sentence for sentence in language.sentences(scene.exchange.words) if sentence not in instruction]
    if rest and not scene.is_correcting:
        moment.request = shortened(" ".join(rest))
    elif scene.asked:
        moment.request = shortened(scene.asked.words)


def _is_part_of(preference: Sign | None, sentence: str) -> bool:
    if preference is None:
        return False
    programs = _words(preference.wanted) + _words(preference.unwanted)
    return any(language.names(sentence, program) for program in programs)


def _last_call(scene: Scene) -> Call | None:
    if scene.before is None or not scene.before.calls:
        return None
    return scene.before.stopped_call or scene.before.calls[-1]


def _key_of_wanted(words: commands.Words) -> str:
    """The same whether the user asked for the command, or Claude came to it after a failure."""
    return digest("wanted", words)


def _words(action: Action | None) -> commands.Words:
    if action is None:
        return ()
    return tuple(action.subject.split())


def _bash(words: commands.Words) -> Action:
    return Action("Bash", " ".join(words))
