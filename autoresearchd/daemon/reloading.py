"""Following the config file while the user edits it."""

import time
from pathlib import Path

from autoresearchd.base import files
from autoresearchd.base.errors import UsageError
from autoresearchd.config import snapshot
from autoresearchd.config.load import load

# An editor may empty the file before it writes, and an empty config would close every window.
_SETTLE_SECONDS = 0.2


class ConfigFile:
    """The last valid version of the config, which workers get through its snapshot."""

    def __init__(self, path: Path) -> None:
        """Raises UsageError if the file is not valid now."""
        self.path = path
        self.stamp = files.stamp(path)  # Before the file is read, so that no edit is missed.
        self.config = load(path)
        self.error = ""  # What is wrong with the file's latest version.
        self._is_shared = True  # False from a change until the snapshot has it, which a full disk delays.

    def reload(self) -> bool:
        """Read the file if it has changed, and keep the snapshot in place. True if that gave a valid config."""
        if files.stamp(self.path) == self.stamp:
            if not (self._is_shared and snapshot.file().exists()):
                self._share()
            return False
        self._wait_until_settled()
        is_valid = self._read()
        self._share()
        return is_valid

    def _share(self) -> None:
        self._is_shared = False
        snapshot.write(self.config)
        self._is_shared = True

    def _wait_until_settled(self) -> None:
        stamp = files.stamp(self.path)
        while stamp != self.stamp:
            self.stamp = stamp
            time.sleep(_SETTLE_SECONDS)
            stamp = files.stamp(self.path)

    def _read(self) -> bool:
        try:
            self.config = load(self.path)
        except UsageError as error:
            self.error = str(error)
            return False
        self.error = ""
        return True
