"""Making Claude Code's own folder a repository. It holds the login and transcripts, so only an allow-list goes in."""

from pathlib import Path

from autoresearchd.base import paths
from autoresearchd.base.text import count, listing
from autoresearchd.git.command import Git
from autoresearchd.setup.terminal import confirm, is_attended, say
from autoresearchd.workspace.implied import CLAUDE_FOLDERS
from autoresearchd.workspace.worktrees import remove_tree

_SUFFIXES = ("md", "sh", "py", "js", "mjs", "ts")  # A skill may keep a token in any data file beside its scripts.

_ALLOW_LIST = [
    "# This folder holds your login, transcripts and history. Everything is ignored, except what is listed here.",
    "*",
    "!/.gitignore",
    "!/CLAUDE.md",
    *(f"!/{folder}/{below}" for folder in CLAUDE_FOLDERS for below in ("", "**/")),
    *(f"!/{folder}/**/*.{suffix}" for folder in CLAUDE_FOLDERS for suffix in _SUFFIXES),
    "/skills/autoresearch/",
    "node_modules/",
    ".venv/",
]


def offer(assume_yes: bool) -> None:
    """Offer to make `~/.claude` a repository, unless it is in one already. Without a terminal, only say how."""
    folder = paths.claude_dir()
    if not folder.is_dir() or is_versioned(folder):
        return
    shown = paths.shorten(folder)
    say(f"{shown} is not a git repository. As one, it would track only CLAUDE.md and the Markdown files and scripts")
    say(f"in {', '.join(each + '/' for each in CLAUDE_FOLDERS)}: never your login, settings, transcripts or history.")
    if confirm(f"Make {shown} a repository?", assume_yes=assume_yes, default=False):
        files = _create(folder)
        say(f"Made {shown} a repository, with {count(len(files), 'file')}: {listing(files) or 'none'}.")
    else:
        say(f"Left as it is. To do it later: autoresearchd init {shown}{'' if is_attended() else ' --yes'}")


def is_versioned(folder: Path) -> bool:
    return any((each / ".git").exists() for each in (folder.resolve(), *folder.resolve().parents))


def _create(folder: Path) -> list[str]:
    git = Git(folder)
    try:
        git("init", "--quiet", "--initial-branch=main", "--template=")
        _write_allow_list(folder)
        # A name that ends in a slash is a repository of its own, such as a cloned skill.
        files = [name for name in git.fields("ls-files", "-z", "-o", "--exclude-standard") if not name.endswith("/")]
        git("update-index", "--add", "-z", "--stdin", stdin="".join(name + "\0" for name in files))
        known = git.maybe("-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT")
        identity = () if known else ("-c", "user.name=autoresearchd", "-c", "user.email=autoresearchd@localhost")
        git(*identity, "commit", "--quiet", "--allow-empty", "-m", "Track instructions, skills, agents and commands")
    except BaseException:
        remove_tree(folder / ".git")  # Half a repository might lack the allow-list.
        raise
    return files


def _write_allow_list(folder: Path) -> None:
    """In two places: a clone gets .gitignore, and the repository's own list holds if that is deleted or a link."""
    ours = "".join(line + "\n" for line in _ALLOW_LIST).encode()
    (folder / ".git" / "info").mkdir(exist_ok=True)
    (folder / ".git" / "info" / "exclude").write_bytes(ours)
    file = folder / ".gitignore"
    theirs = file.read_bytes() if file.is_file() else b""
    if file.is_symlink() or ours in theirs:
        return
    # The last match counts. Their exceptions must not open the list, and what they ignored must stay ignored.
    ignored = [line + b"\n" for line in theirs.splitlines() if line.strip() and not line.startswith((b"#", b"!"))]
    with file.open("ab") as end:
        end.write((b"\n" if theirs else b"") + ours + b"".join(ignored))
