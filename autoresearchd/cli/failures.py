"""Turning a command's failure into a message and an exit code."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import NoReturn

from autoresearchd.base.errors import Failure
from autoresearchd.base.signals import Ended
from autoresearchd.base.text import printable


@contextmanager
def reported() -> Iterator[None]:
    try:
        yield
    except Failure as failure:
        _exit(str(failure), failure.exit_code)
    except BrokenPipeError:  # The reader has gone. Python would complain again as it flushes at the exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except OSError as error:
        _exit(f"{error}. Check the path, its rights and the free space.")
    except Ended:
        _exit("Interrupted. What was under way has been cleaned up.")


def _exit(message: str, code: int = 1) -> NoReturn:
    with suppress(OSError):  # The terminal may have been closed.
        print(printable(message), file=sys.stderr)
    sys.exit(code)
