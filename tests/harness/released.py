"""Unpacks the home that the released program left in `fixtures/format-1-midlife`.

Its tags and its checkpoint's seal depend on where it lies. They are computed here as that release did, and not by the
product's own functions, so that a change in those makes a test fail.
"""

import hashlib
import json
import shutil
import sys
from pathlib import Path

from harness.world import Repo

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format-1-midlife"

_FOLD_VERSION = 9
_SEALED_BYTES = 4096


class ReleasedHome:
    def __init__(self, world):
        self.world = world
        self.settings = world.claude_dir / "settings.json"
        self.skill = world.claude_dir / "skills/autoresearch/SKILL.md"
        self.unit = world.home / ".config/systemd/user/autoresearchd.service"
        world.env["TZ"] = "UTC"  # The checkpoint's days were counted in it.
        world.stand_in("systemctl", "exit 1")

        self._unpack_files()
        self.repos = {bundle.stem: self._unpack_repository(bundle) for bundle in FIXTURE.glob("*.bundle")}
        self._released_rows = len(world.rows(None))

    def new_rows(self, *kinds):
        """Return the rows of these kinds that have been logged since the upgrade."""
        added = self.world.rows(None)[self._released_rows :]
        return [row for row in added if row["type"] in kinds]

    def add_checkpoint(self):
        """Put the released checkpoint in place, sealed for this copy of the log."""
        log = self.world.state / "log.jsonl"
        ending = hashlib.sha256(log.read_bytes()[-_SEALED_BYTES:]).hexdigest()
        checkpoint = json.loads(self._filled_in(FIXTURE / "claude/autoresearch/checkpoint.json"))
        checkpoint["seal"] = f"{_FOLD_VERSION} ('UTC', 'UTC') 0 {log.stat().st_ino} {ending}"
        checkpoint["cursor"]["offset"] = log.stat().st_size
        (self.world.state / "checkpoint.json").write_text(json.dumps(checkpoint))

    def _unpack_files(self):
        world = self.world
        without_checkpoint = shutil.ignore_patterns("checkpoint.json")
        shutil.copytree(
            FIXTURE / "claude",
            world.claude_dir,
            copy_function=self._copy,
            ignore=without_checkpoint,
            dirs_exist_ok=True,
        )
        live = world.state / "live"
        (live / "total-TAG.json").rename(live / f"total-{self._tag('billing')}.json")
        self.unit.parent.mkdir(parents=True)
        self._copy(FIXTURE / self.unit.name, self.unit)

    def _unpack_repository(self, bundle):
        repo = Repo(self.world, self.world.home / bundle.stem)
        repo.path.mkdir()
        repo.git("init", "-q", "-b", "main")
        held_winners = f"refs/autoresearch/TAG/*:refs/autoresearch/{self._tag(bundle.stem)}/*"
        repo.git("fetch", "--update-head-ok", str(bundle), "main:main", held_winners)
        repo.git("reset", "--hard")
        return repo

    def _copy(self, source, target):
        Path(target).write_text(self._filled_in(Path(source)))

    def _filled_in(self, file):
        text = file.read_text()
        text = text.replace("@ROOT@", str(self.world.root))
        text = text.replace("@PYTHON@", sys.executable)
        return text.replace("@PATH@", self.world.env["PATH"])

    def _tag(self, project):
        digest = hashlib.sha256(f"{self.world.state}\0{project}".encode()).hexdigest()
        return f"{project}-{digest[:8]}"
