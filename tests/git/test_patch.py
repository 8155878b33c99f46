"""Whatever an agent writes, git's patch of it is read rightly, and has the fingerprint that logs hold for it."""

import pytest

from autoresearchd.git import candidate
from autoresearchd.git.patch import parse
from autoresearchd.git.repository import Repository

LIKE_HEADERS = (
    b"-- a/x\n++ b/x\ndiff --git a/x b/x\n@@ -1 +1 @@\nGIT binary patch\nnew file mode 100644\n\\ No newline\n"
)


@pytest.fixture
def repo(world, git_in_the_world):
    return world.repo(files={"a.txt": "one\n\ntwo\n"})


def staged(repo):
    repo.git("add", "--all")
    return candidate.make(Repository(str(repo.path)), repo.tip(), repo.git("write-tree"))


@pytest.mark.parametrize("quote_path", ["true", "false"])
def test_any_path_is_read(repo, quote_path):
    paths = ["a b/c", "b/x b/y", 'q"uo\\te é', "tab\there", "line\nbreak", "caf\udce9", "ends in ", "-n", "x\n@@ y"]
    repo.git("config", "core.quotePath", quote_path)
    repo.write(dict.fromkeys(paths, "text\n"))
    assert sorted(file.path for file in parse(staged(repo).patch)) == sorted(paths)


@pytest.mark.parametrize(
    "content", [b"a\rb\r\n\r\n", b"a\x0cb\x0b\x1c\xc2\x85\xe2\x80\xa8c\n", b"\xff\xe2\x80\n", LIKE_HEADERS]
)
def test_any_content_is_read(repo, content):
    repo.commit({"old": content})
    (repo.path / "old").rename(repo.path / "new")
    new, old = parse(staged(repo).patch)
    lines = content.split(b"\n")[:-1]
    assert [bytes(line) for line in new.changed_lines] == [b"+" + line for line in lines]
    assert [bytes(line) for line in old.changed_lines] == [b"-" + line for line in lines]
    assert (new.is_new, new.is_binary, old.is_new, old.is_deleted) == (True, False, False, True)


@pytest.mark.parametrize("suppress_blank", ["true", "false"])
def test_blank_context_is_a_line_and_a_missing_last_newline_is_none(repo, suppress_blank):
    repo.git("config", "diff.suppressBlankEmpty", suppress_blank)
    repo.write({"a.txt": "one\n\nthree"})
    (file,) = parse(staged(repo).patch)
    assert (file.before, file.after) == ("one\n\ntwo", "one\n\nthree")


def test_changes_without_lines_are_listed(repo):
    (repo.path / "a.txt").chmod(0o755)
    repo.write({"binary": b"\0", "empty": ""})
    files = parse(staged(repo).patch)
    assert [(file.path, file.is_new, file.is_binary, file.hunks) for file in files] == [
        ("a.txt", False, False, []),
        ("binary", True, True, []),
        ("empty", True, False, []),
    ]


@pytest.mark.parametrize(
    ("files", "lines", "fingerprint"),
    [
        ({"a.txt": "one\n\nthree\n"}, 2, "cba0375e7f2ab10c"),
        ({"a.txt": b"one\r\n\x0c\n\xfftwo", "a b/caf\udce9": "new\n"}, 7, "b0a56eb1011c96c7"),
        ({"a.txt": LIKE_HEADERS, "binary": b"\0"}, 10, "cb69fe15177b5106"),
        ({"empty": ""}, 0, "162cb70ce376f58b"),
    ],
)
def test_fingerprints_are_those_that_release_0_1_0_wrote(repo, files, lines, fingerprint):
    repo.write(files)
    change = staged(repo)
    assert (change.lines, change.fingerprint) == (lines, fingerprint)
