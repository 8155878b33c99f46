"""The entry point. Claude Code waits for `hook` and `statusline`, so they run before any library is loaded."""

import os
import sys


def main() -> None:
    match sys.argv[1:]:
        case ["hook"] | ["hook", "--config", _]:
            from autoresearchd.claude_code import hook

            hook.main(*sys.argv[3:])
            os._exit(0)  # Taking the interpreter apart would add a tenth to the time.
        case ["statusline"] | ["statusline", "--wrap", _]:
            from autoresearchd.claude_code import statusline

            os._exit(statusline.main(*sys.argv[3:]))
        case _:
            import atexit
            import gc

            atexit.register(gc.freeze)  # At the exit, nobody needs garbage collected.
            if sys.argv[1:2] == ["status"]:  # It is mostly imports, which make none.
                gc.set_threshold(20_000)

            from autoresearchd.cli.main import cli

            cli(prog_name="autoresearchd")


if __name__ == "__main__":
    main()
