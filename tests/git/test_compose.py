"""A saved patch, applied to a branch that has moved on."""

import pytest
from harness.gits import intercept

from autoresearchd.git import candidate, compose
from autoresearchd.git.repository import Repository

# The patch shows three lines on each side of the limit, so it matches in every function.
BODY = "    a()\n    b()\n    c()\n    limit = {}\n    d()\n    e()\n    f()\n"


def functions(**limits):
    return {"app.py": "".join(f"def {name}():\n{BODY.format(limit)}" for name, limit in limits.items())}


@pytest.fixture
def repo(world, git_in_the_world):
    return world.repo(files=functions(first=1, second=1, third=1))


def tree_with(repo, files):
    """The tree of the tip with these files written. The checkout is put back."""
    repo.write(files)
    repo.git("add", "--all")
    tree = repo.git("write-tree")
    repo.git("reset", "--hard")
    return tree


def patch_for(repo, files):
    return candidate.make(Repository(str(repo.path)), repo.tip(), tree_with(repo, files)).patch


def applied(repo, patch):
    return compose.with_patch(Repository(str(repo.path)), repo.tip(), patch)


def test_the_edit_follows_its_lines_when_a_copy_has_shifted_into_their_place(repo):
    patch = patch_for(repo, functions(first=1, second=2, third=1))
    repo.commit(functions(new=1, first=1, second=1, third=1))
    assert applied(repo, patch) == tree_with(repo, functions(new=1, first=1, second=2, third=1))


@pytest.mark.parametrize("limits", [{"first": 1, "second": 5, "third": 1}, {"first": 1, "third": 1}])
def test_an_edit_whose_lines_have_changed_or_gone_is_not_made_in_a_copy(repo, limits):
    patch = patch_for(repo, functions(first=1, second=2, third=1))
    repo.commit(functions(**limits))
    assert applied(repo, patch) is None


def test_without_the_old_files_the_context_decides(repo):
    repo.commit(functions(first=1, second=7))
    old_file = repo.tip("HEAD:app.py")
    patch = patch_for(repo, functions(first=1, second=8))
    repo.git("reset", "--hard", "HEAD^")
    repo.commit(functions(new=1, first=1, second=7))
    repo.git("reflog", "expire", "--expire=now", "--all")
    repo.git("prune")
    assert not repo.git("cat-file", "-t", old_file, check=False)
    assert applied(repo, patch) == tree_with(repo, functions(new=1, first=1, second=8))


def test_a_git_that_cannot_merge_in_the_index_goes_by_context(world, repo):
    edit = functions(first=1, second=2, third=1)
    patch = patch_for(repo, edit)
    intercept(world, "*--3way*", "exit 128")
    assert applied(repo, patch) == tree_with(repo, edit)


def test_every_byte_is_kept_and_the_users_files_and_index_are_left_alone(repo):
    edit = {"caf\udce9 *.txt": b"\xff trailing  \r\nno newline", "data.bin": b"\0\1\2"}
    patch = patch_for(repo, edit)
    repo.commit({"other.txt": "other\n"})
    expected = tree_with(repo, edit)
    repo.git("config", "apply.whitespace", "fix")
    repo.write({"data.bin": "mine"})
    index = (repo.path / ".git/index").read_bytes()
    assert applied(repo, patch) == expected
    assert (repo.path / ".git/index").read_bytes() == index
    assert repo.git("status", "--short") == "?? data.bin"


@pytest.mark.parametrize("patch", [b"", b"no patch\n", b"diff --git a/app.py b/app.py\n@@ -1,5 +1,5 @@\n-cut off"])
def test_what_is_no_patch_does_not_apply(repo, patch):
    assert applied(repo, patch) is None
