"""Finding winners on a branch, however they got there: by merge, rebase, cherry-pick or squash."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property

from autoresearchd.git import compose, merges
from autoresearchd.git.repository import Repository

_REVERT = 'Revert "'
_CLOCK_SKEW = timedelta(days=30)  # Git stops its walk at the first commit that is dated earlier.
_MOST_COMMITS_BY_CONTENT = 200


@dataclass(frozen=True, kw_only=True)
class Sought:
    """What a winner is known by."""

    id: int
    commit: str
    files: frozenset[str]
    phrases: list[str]  # From its message. A colleague's experiment may have the same project name and id.
    patch: bytes


@dataclass(frozen=True)
class _Commit:
    name: str
    message: str


class Search:
    """A search of the commits that `tip` has gained since the first winner was made."""

    def __init__(self, repository: Repository, project: str, tip: str, since: datetime) -> None:
        self._repository = repository
        self._project = project
        self._tip = tip
        self._since = f"--since={(since - _CLOCK_SKEW).isoformat()}"

    def locate(self, winners: list[Sought], examined: str | None) -> dict[int, str]:
        """Map each winner that is on the branch, and is not reverted, to the commit that brought it.

        `winners` has the oldest first. The content of the commits up to `examined` is not looked at again.
        """
        unreachable = self._unreachable([winner.commit for winner in winners])
        found = {}
        unnamed = []
        for winner in winners:
            if self._is_undone(winner):
                continue
            if winner.commit not in unreachable and winner.commit not in self._reverted:
                found[winner.id] = winner.commit
            elif copy := self._named_copy(winner):
                found[winner.id] = copy
            elif winner.commit not in self._reverted:
                unnamed.append(winner)

        for commit in self._commits_that_touch(unnamed, examined):
            files = self._files_of(commit)
            known = [winner for winner in winners if found.get(winner.id) == commit]
            possible = [winner for winner in unnamed if winner.id not in found and winner.files <= files]
            if possible:
                found |= dict.fromkeys(self._brought_by(commit, possible + known), commit)
        return found

    def is_reverted(self, winner: Sought) -> bool:
        return winner.commit in self._reverted or self._is_undone(winner)

    def is_in_place(self, winner: Sought, commit: str | None = None) -> bool:
        """Whether a commit, by default the tip, has the winner's lines."""
        return compose.without_patch(self._repository, commit or self._tip, winner.patch) is not None

    def _is_undone(self, winner: Sought) -> bool:
        """Whether it is taken out by a revert that names no commit, as the squash of a reverting pull request is."""
        for commit, files in self._unspecific_reverts.items():
            if winner.files <= files and self._takes_out(commit, winner):
                return not self.is_in_place(winner)
        return False

    def _takes_out(self, commit: str, winner: Sought) -> bool:
        if self.is_in_place(winner, f"{commit}^"):
            return not self.is_in_place(winner, commit)
        # A later winner, which goes out with it, had written over its lines.
        return self._lacks(commit, winner) and not self._lacks(f"{commit}^", winner)

    def _lacks(self, commit: str, winner: Sought) -> bool:
        return compose.lacks_patch(self._repository, commit, winner.patch)

    @cached_property
    def _unspecific_reverts(self) -> dict[str, set[str]]:
        """Map each to the files that it changes."""
        reverts = [commit for commit in self._named if commit.message.startswith(_REVERT)]
        return {each.name: self._files_of(each.name) for each in reverts if not merges.reverted_by(each.message)}

    def _unreachable(self, commits: list[str]) -> set[str]:
        git = self._repository.git
        listing = "".join(f"{commit}\n" for commit in commits if commit)
        existing = git("cat-file", "--batch-check=%(objectname)", stdin=listing).splitlines()
        apart = git("rev-list", "--ignore-missing", "--stdin", f"^{self._tip}", stdin=listing).split()
        return set(commits).difference(existing).union(apart)

    @cached_property
    def _named(self) -> list[_Commit]:
        """The commits that name an experiment or revert something, newest first."""
        fields = self._repository.git.fields(
            "log",
            "-z",
            "--topo-order",
            "--no-show-signature",
            "--format=%H%x00%B",
            "--basic-regexp",
            "--grep=Autoresearch-Project: ",
            f"--grep={merges.REVERTS}",
            f"--grep=^{_REVERT}",
            self._since,
            self._tip,
            "--",
        )
        return [_Commit(name, message) for name, message in zip(fields[0::2], fields[1::2], strict=True)]

    @cached_property
    def _reverted(self) -> dict[str, str]:
        """Map each commit that is reverted to the one that reverts it."""
        reverted: dict[str, str] = {}
        for commit in self._named:
            if commit.name in reverted:  # A revert that was itself reverted takes nothing back.
                continue
            for named in merges.reverted_by(commit.message):
                undone = self._repository.find_commit(named) or named  # `git revert --reference` shortens it.
                for each in (undone, *self._merged_by(undone)):
                    reverted.setdefault(each, commit.name)
        return reverted

    def _merged_by(self, commit: str) -> list[str]:
        """List the commits that a merge brought in. Any other commit has none."""
        return (self._repository.git.maybe("rev-list", f"{commit}^1..{commit}^2") or "").split()

    def _named_copy(self, winner: Sought) -> str | None:
        for commit in self._named:
            if commit.name == self._reverted.get(winner.commit):  # Copies before it were rebased together with it.
                return None
            if commit.name in self._reverted or winner.id not in merges.ids_in(commit.message, self._project):
                continue
            is_ours = _quotes(commit.message, winner.phrases) and winner.files & self._files_of(commit.name)
            if is_ours and not self._lacks(commit.name, winner):  # Review may have dropped it from its pull request.
                return commit.name
        return None

    def _commits_that_touch(self, winners: list[Sought], examined: str | None) -> list[str]:
        files = {self._repository.from_root(path) for winner in winners for path in winner.files}
        if not files:
            return []
        revisions = [self._tip]
        if examined:
            revisions.append(f"^{examined}")
        limits = ("--no-merges", "--min-parents=1", f"--max-count={_MOST_COMMITS_BY_CONTENT}", self._since)
        commits = self._repository.git("rev-list", *limits, *revisions, "--", *files).split()
        return [commit for commit in commits if commit not in self._reverted]

    def _brought_by(self, commit: str, winners: list[Sought]) -> Iterator[int]:
        """Each winner is taken off before the next is sought, as it may share or overwrite that one's lines."""
        tree = commit
        for winner in reversed(winners):
            undone = compose.without_patch(self._repository, tree, winner.patch)
            if undone is None:
                continue
            tree = undone
            if not self.is_in_place(winner, f"{commit}^"):
                yield winner.id

    def _files_of(self, commit: str) -> set[str]:
        parent = self._repository.find_commit(f"{commit}^")
        if parent is None:
            return set()
        return set(self._repository.changed(parent, commit))


def _quotes(message: str, phrases: list[str]) -> bool:
    """Whether a message has one of the phrases, however its lines are broken."""
    words = " ".join(message.split())
    return any(" ".join(phrase.split()) in words for phrase in phrases if phrase)
