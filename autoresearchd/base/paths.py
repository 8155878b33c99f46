"""Where everything lives."""

import os
from contextlib import suppress
from pathlib import Path

from autoresearchd.base.text import slug

_TAG_NAME_LENGTH = 24
_TAG_DIGEST_LENGTH = 8


def typed(path: str | Path) -> Path:
    """Make a path that the user typed absolute. Unlike pathlib, this takes `~report.html` for a file's name."""
    return Path(os.path.abspath(os.path.expanduser(path)))


def claude_dir() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser().absolute()


def default_config() -> Path:
    return claude_dir() / "autoresearch.yaml"


def skill_dir() -> Path:
    return claude_dir() / "skills" / "autoresearch"


def state_dir() -> Path:
    return claude_dir() / "autoresearch"


def log_file() -> Path:
    return state_dir() / "log.jsonl"


def daemon_output() -> Path:
    return state_dir() / "daemon.log"


def friction_index() -> Path:
    return state_dir() / "friction.index"


def live_dir() -> Path:
    """The folder of the small, disposable files that say what is going on now."""
    return state_dir() / "live"


def lock_file(name: str) -> Path:
    return state_dir() / "locks" / f"{name}.lock"


def experiment_file(project: str, number: int, suffix: str) -> Path:
    return state_dir() / "experiments" / project / f"{number:04d}.{suffix}"


def probes_dir(project: str) -> Path:
    return state_dir() / "probes" / project


def pull_requests_dir(project: str) -> Path:
    return state_dir() / "pull-requests" / project


def profile_file(project: str) -> Path:
    return state_dir() / "profiles" / f"{project}.json"


def surroundings_file(project: str) -> Path:
    return state_dir() / "surroundings" / tag(project)


def remains_dir(project: str) -> Path:
    """Holds a link to each folder that could not be removed."""
    return state_dir() / "remains" / tag(project)


def multiverse_file(project: str) -> Path:
    return state_dir() / "experiments" / project / "multiverse.md"


def cache_dir(project: str) -> Path:
    """The place for build caches and scratch folders. It is outside the state folder, which commands may not read."""
    return _xdg("XDG_CACHE_HOME", "~/.cache") / "autoresearch" / tag(project)


def wiki_dir(project: str) -> Path:
    """The folder of a project's wiki. It lies outside the state folder, so that agents can read it."""
    return cache_dir(project).resolve() / "wiki"


def kept_dir(project: str) -> Path:
    """The place for copies of the base's build."""
    return cache_dir(project).resolve() / "kept"


def outside_worktrees() -> Path:
    """The folder for worktrees, unless a project names another."""
    return _xdg("XDG_STATE_HOME", "~/.local/state") / "autoresearch"


def workloads_dir(project: str) -> Path:
    """The place for benchmarks that `workload` has had written. Unlike the state folder, commands can read it."""
    return _xdg("XDG_DATA_HOME", "~/.local/share") / "autoresearch" / "workloads" / tag(project)


def bundled(relative: str) -> Path:
    """A file that ships with the code, such as the skill: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent.parent
    in_wheel = package / "bundled"
    if in_wheel.is_dir():
        return in_wheel / relative
    return package.parent / relative


def tag(project: str) -> str:
    """A name for the project that is safe in refs and paths, and that no other project or user shares."""
    import hashlib  # It is slow to load, and the hook has no need of it.

    name = slug(project, _TAG_NAME_LENGTH) or "project"
    identity = os.fsencode(f"{state_dir().resolve()}\0{project}")
    digest = hashlib.sha256(identity).hexdigest()
    return f"{name}-{digest[:_TAG_DIGEST_LENGTH]}"


def ensure(folder: Path) -> Path:
    """Create a folder inside the state folder, which is private to the user."""
    if not folder.is_dir():
        state_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
        state_dir().chmod(0o700)
        folder.mkdir(parents=True, exist_ok=True)
    _keep_state_from_git()
    return folder


def _keep_state_from_git() -> None:
    """`~/.claude` may be a link into a repository of dotfiles, and the state holds keys and excerpts of sessions."""
    ignore_file = state_dir() / ".gitignore"
    with suppress(OSError):  # A full disk must not keep `stop` from working. The next call tries again.
        if not ignore_file.exists() or ignore_file.stat().st_size == 0:
            ignore_file.write_text("*\n")


def shorten(path: Path | str) -> str:
    """A path as people write it, with `~` for the home folder."""
    path = Path(path)
    home = Path.home()
    if path.is_relative_to(home):
        return str("~" / path.relative_to(home))
    return str(path)


def _xdg(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or default).expanduser()
