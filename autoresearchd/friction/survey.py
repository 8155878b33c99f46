"""Reads what is new in the transcripts, and lists what recurs."""

from autoresearchd.friction import frictions, skills
from autoresearchd.friction.bare_preferences import Preferences
from autoresearchd.friction.folders import LeftOut
from autoresearchd.friction.frictions import Group
from autoresearchd.friction.index import index
from autoresearchd.friction.model import Friction, Survey
from autoresearchd.friction.records import Session, Sign

FEWEST_SESSIONS = 3

_MOST_LISTED = 100
_MOST_RARE = 500

Found = list[tuple[Sign, Session]]


def survey(left_out: list[str]) -> Survey:
    """What recurs in the user's sessions, but for those in the folders `left_out`."""
    sessions = index.sessions(LeftOut(left_out))
    installed = skills.Installed()
    groups = _group(_signs(sessions, installed))
    listed, rare = _split(groups)
    near_misses = {skill.key: skill.near_misses for skill in installed.skills}

    def sum_up(group: Group) -> Friction:
        return frictions.sum_up(group, near_misses.get(group.key, []))

    began = {session.first_exchange: session.began for session in sessions if session.began}
    return Survey(list(map(sum_up, listed)), list(map(sum_up, rare)), sorted(began.values()))


def _signs(sessions: list[Session], installed: skills.Installed) -> Found:
    """Every sign once, though a fork has a copy of it."""
    found = {}
    for session in sessions:
        for sign in [*session.signs, *installed.unused_in(session)]:
            found[sign.exchange, sign.key] = (sign, session)
    return list(found.values())


def _group(found: Found) -> list[Group]:
    """The worst first."""
    preferences = Preferences(sign for sign, _session in found)
    groups: dict[str, Group] = {}
    for sign, session in found:
        key = preferences.key_for(sign) or sign.key
        if key not in groups:
            groups[key] = Group(key)
        groups[key].add(sign, session)
    return sorted(groups.values(), key=lambda group: (-group.sessions, -group.tokens, group.key))


def _split(groups: list[Group]) -> tuple[list[Group], list[Group]]:
    """Those to list, and the newest of the rest."""
    recurring = [group for group in groups if group.sessions >= FEWEST_SESSIONS][:_MOST_LISTED]
    listed = [group for group in recurring if not _is_explained(group, recurring)]
    listed_keys = {group.key for group in listed}
    rest = [group for group in groups if group.key not in listed_keys]
    rest.sort(key=lambda group: group.signs[-1].moment.time, reverse=True)
    return listed, rest[:_MOST_RARE]


def _is_explained(group: Group, others: list[Group]) -> bool:
    """Whether these are stopped calls, and another friction has the words by which the user stopped them."""
    if any(sign.wanted or sign.topic for sign in group.signs):
        return False
    calls = {(sign.moment.session, sign.moment.did) for sign in group.signs}
    for other in others:
        corrected = {(sign.moment.session, sign.moment.did) for sign in other.signs if sign.wanted or sign.topic}
        if other.sessions >= group.sessions and len(calls - corrected) < FEWEST_SESSIONS and calls & corrected:
            return True
    return False
