"""Making Claude Code's own folder a repository. It holds the login and transcripts, so only an allow-list goes in."""

from pathlib import Path

from autoresearchd.base import paths
from autoresearchd.base.text import count, listing
from autoresearchd.config.schema import Config
from autoresearchd.git.command import Git
from autoresearchd.log.log import Log
from autoresearchd.log.project_log import ProjectLog
from autoresearchd.setup.terminal import confirm, is_attended, say
from autoresearchd.worker import blocks
from autoresearchd.workspace.removal import remove_tree
from autoresearchd.workspace.scope.claude_folder import CLAUDE_FOLDERS

_SUFFIXES = ("md", "sh", "py", "js", "mjs", "ts")  # A skill may keep a token in any data file beside its scripts.
_OUR_IDENTITY = ["-c", "user.name=autoresearchd", "-c", "user.email=autoresearchd@localhost"]


def offer(config: Config, assume_yes: bool) -> None:
    """Offer to make `~/.claude` a repository, unless it is in one already. Without a terminal, only say how."""
    folder = paths.claude_dir()
    if not folder.is_dir() or is_versioned(folder):
        return
    shown = paths.shorten(folder)
    tracked_folders = ", ".join(f"{name}/" for name in CLAUDE_FOLDERS)
    say(f"{shown} is not a git repository. As one, it would track only CLAUDE.md and the Markdown files and scripts")
    say(f"in {tracked_folders}: never your login, settings, transcripts or history.")
    if confirm(f"Make {shown} a repository?", assume_yes=assume_yes, default=False):
        files = _create(folder)
        say(f"Made {shown} a repository, with {count(len(files), 'file')}: {listing(files) or 'none'}.")
        _lift_blocks(config)
    elif is_attended():
        say(f"Left as it is. To do it later: autoresearchd init {shown}")
    else:
        say(f"Left as it is. To do it later: autoresearchd init {shown} --yes")


def is_versioned(folder: Path) -> bool:
    """Is the folder in a git checkout?"""
    real = folder.resolve()
    return any((each / ".git").exists() for each in (real, *real.parents))


def _lift_blocks(config: Config) -> None:
    """Free the projects that were listed before the folder was a repository."""
    for project in config.projects:
        if project.is_claude_config:
            blocks.lift(ProjectLog(Log(), project.name))


def _create(folder: Path) -> list[str]:
    """Make the repository and its first commit, and return the files in that."""
    git = Git(folder)
    try:
        git("init", "--quiet", "--initial-branch=main", "--template=")
        _write_allow_list(folder)
        files = _add_allowed_files(git)
        _commit(git)
    except BaseException:
        remove_tree(folder / ".git")  # Half a repository might lack the allow-list.
        raise
    return files


def _add_allowed_files(git: Git) -> list[str]:
    allowed = git.fields("ls-files", "-z", "-o", "--exclude-standard")
    # A name that ends in a slash is a repository of its own, such as a cloned skill.
    files = [name for name in allowed if not name.endswith("/")]
    git("update-index", "--add", "-z", "--stdin", stdin="".join(name + "\0" for name in files))
    return files


def _commit(git: Git) -> None:
    arguments = ["commit", "--quiet", "--allow-empty", "-m", "Track instructions, skills, agents and commands"]
    users_identity = git.maybe("-c", "user.useConfigOnly=true", "var", "GIT_COMMITTER_IDENT")
    if not users_identity:
        arguments = _OUR_IDENTITY + arguments
    git(*arguments)


def _write_allow_list(folder: Path) -> None:
    """Write it in two places: a clone gets .gitignore, and git's own list holds if that is deleted or is a link."""
    allow_list = _allow_list()
    info = folder / ".git" / "info"
    info.mkdir(exist_ok=True)
    (info / "exclude").write_bytes(allow_list)
    gitignore = folder / ".gitignore"
    if not gitignore.is_symlink():
        _append_allow_list(gitignore, allow_list)


def _allow_list() -> bytes:
    lines = [
        "# This folder holds your login, transcripts and history. Everything is ignored, except what is listed here.",
        "*",
        "!/.gitignore",
        "!/CLAUDE.md",
    ]
    for folder in CLAUDE_FOLDERS:
        lines += [f"!/{folder}/", f"!/{folder}/**/"]
    for folder in CLAUDE_FOLDERS:
        lines += [f"!/{folder}/**/*.{suffix}" for suffix in _SUFFIXES]
    lines += ["/skills/autoresearch/", "node_modules/", ".venv/"]
    return "".join(line + "\n" for line in lines).encode()


def _append_allow_list(gitignore: Path, allow_list: bytes) -> None:
    theirs = gitignore.read_bytes() if gitignore.is_file() else b""
    if allow_list in theirs:
        return
    # The last match counts. The user's exceptions must not open the list, and what they ignored must stay ignored.
    ignored = [line + b"\n" for line in theirs.splitlines() if _ignores(line)]
    with gitignore.open("ab") as file:
        if theirs:
            file.write(b"\n")
        file.write(allow_list)
        file.writelines(ignored)


def _ignores(line: bytes) -> bool:
    """Is this line of a .gitignore neither blank, a comment nor an exception?"""
    return bool(line.strip()) and not line.startswith((b"#", b"!"))
