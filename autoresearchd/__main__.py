"""The entry point. What must be quick or small is run from here, with click left unloaded.

Claude Code waits for `hook` and `statusline`, and people for `status`. A `pane` stays all night, one for each project.
"""

import io
import os
import sys


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # The locale may lack some of the characters.
    match sys.argv[1:]:
        case ["hook"]:
            _run_hook(config=None)
        case ["hook", "--config", config]:
            _run_hook(config)
        case ["statusline"]:
            _run_status_line(wrapped=None)
        case ["statusline", "--wrap", wrapped]:
            _run_status_line(wrapped)
        case ["status"]:
            _run_status(as_json=False)
        case ["status", "--json"]:
            _run_status(as_json=True)
        case ["pane", daemon_pid, kind]:
            _run_pane(daemon_pid, kind, tag=None)
        case ["pane", daemon_pid, kind, tag]:
            _run_pane(daemon_pid, kind, tag)
        case _:
            _run_command_line()


def _run_hook(config: str | None) -> None:
    from autoresearchd.claude_code import hook

    hook.main(config)
    os._exit(0)  # Taking the interpreter apart would add a tenth to the time.


def _run_status_line(wrapped: str | None) -> None:
    from autoresearchd.claude_code import statusline

    exit_code = statusline.main(wrapped)
    os._exit(exit_code)


def _run_status(*, as_json: bool) -> None:
    import gc

    gc.disable()  # The time goes to imports, which make no garbage.
    _load_msgspec_alone()

    from autoresearchd.base import environment
    from autoresearchd.cli import failures, status

    environment.adopt(os.environ)
    with failures.reported():
        status.show(as_json=as_json)
    os._exit(0)


def _load_msgspec_alone() -> None:
    """It takes from typing_extensions, if that is there, what `typing` has too. That is a tenth of `status`'s time."""
    sys.modules["typing_extensions"] = None  # type: ignore[assignment]
    import msgspec  # noqa: F401

    del sys.modules["typing_extensions"]


def _run_pane(daemon_pid: str, kind: str, tag: str | None) -> None:
    from autoresearchd.cli import failures
    from autoresearchd.daemon import pane

    with failures.reported():
        pane.main(int(daemon_pid), pane.PaneKind(kind), tag)


def _run_command_line() -> None:
    import atexit
    import gc

    atexit.register(gc.freeze)  # At the exit, nobody needs garbage collected.

    from autoresearchd.cli.main import cli

    cli(prog_name="autoresearchd")


if __name__ == "__main__":
    main()
