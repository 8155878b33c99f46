"""Claude Code's credentials on macOS, which it keeps in the Keychain and not in a file."""

import getpass
import hashlib
import os
import subprocess
import time
import unicodedata
from contextlib import suppress
from functools import lru_cache

_SERVICE = "Claude Code-credentials"
_DIGEST_LENGTH = 8
_PATIENCE = 5  # A locked Keychain waits for its password.
_SECONDS_TO_REMEMBER = 10  # One look at the gate asks several times.
_NO_SUCH_ITEM = 44

_last_answers: dict[bytes, bool] = {}


def holds(key: bytes) -> bool:
    """Tell whether the credentials have this key. That they exist says nothing: they may hold only MCP tokens."""
    answer = _holds(key, period=time.monotonic() // _SECONDS_TO_REMEMBER)
    if answer is not None:  # A Keychain that has locked itself is no sign of a logout.
        _last_answers[key] = answer
    return _last_answers.get(key, False)


@lru_cache(maxsize=1)
def _holds(key: bytes, period: float) -> bool | None:
    """None if the Keychain cannot be read just now."""
    command = ["security", "find-generic-password", "-a", _account(), "-s", _service(), "-w"]
    try:
        found = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, timeout=_PATIENCE, check=True)
    except subprocess.CalledProcessError as error:
        return False if error.returncode == _NO_SUCH_ITEM else None
    except (OSError, subprocess.TimeoutExpired):
        return None
    with suppress(ValueError):  # `security` prints in hexadecimal what is not plain ASCII.
        return key in bytes.fromhex(found.stdout.decode())
    return key in found.stdout


def _account() -> str:
    return os.environ.get("USER") or getpass.getuser()


def _service() -> str:
    """Each CLAUDE_CONFIG_DIR has an item of its own."""
    folder = os.environ.get("CLAUDE_CONFIG_DIR")
    if not folder:
        return _SERVICE
    digest = hashlib.sha256(os.fsencode(unicodedata.normalize("NFC", folder))).hexdigest()
    return f"{_SERVICE}-{digest[:_DIGEST_LENGTH]}"
