"""A project in a home of its own, in which the product judges one candidate after another against the same base."""

import shlex
import shutil
import threading

from harness.world import World

_IGNORED = {".gitignore": "__pycache__/\n/ranking\n"}
_NEVER = 1_000_000
_MOST_RUNS_FOR_A_TRIAL = 20


class Project:
    def __init__(self, case, go_cache, source=None):
        """Set up for cases like this one. `source` is a folder with another version of the product."""
        self.world = World()
        self._lock = threading.Lock()
        self._rejected = set()
        if source is not None:
            self.world.env["PYTHONPATH"] = str(source)
        repo = self.world.repo(files=case.base.files | _IGNORED)
        self.world.configure(_settings(case, repo, [self.world.shared, go_cache]), sandbox=case.trial.sandbox)

    def judge(self, case):
        """Run one experiment whose agent turns the base into the candidate, and return what its row says."""
        with self._lock:
            self._script_the_agent(case)
            return _outcome(self._run_a_new_experiment())

    def _script_the_agent(self, case):
        folder = self.world.shared / "candidate"
        shutil.rmtree(folder, ignore_errors=True)
        case.candidate.write(folder)
        gone = sorted(case.base.files.keys() - case.candidate.files.keys())
        self.world.always(f"rm -f {shlex.join(gone)}; cp -R {folder}/. .")

    def _run_a_new_experiment(self):
        """The product may first judge an earlier patch again. Such a row is no trial."""
        known = len(self.world.rows())
        for _ in range(_MOST_RUNS_FOR_A_TRIAL):
            output = self._command("run", "app", "-n", 1)
            self._reject_winners()
            rows = self.world.rows()[known:]
            if not rows:
                raise RuntimeError(f"No experiment ran:\n{output}")
            for row in rows:
                if row.get("revisits") is None:
                    return row
        raise RuntimeError("The product only judged earlier patches again")

    def _reject_winners(self):
        for row in self.world.rows():
            if row["status"] == "held" and row["id"] not in self._rejected:
                self.world.cli("reject", "app", row["id"])
                self._rejected.add(row["id"])

    def _command(self, *arguments):
        """Unlike `world.cli`, wait for as long as it takes."""
        out, err = self.world.spawn(*arguments).communicate()
        if "Traceback" in err:
            raise RuntimeError(err)
        return out + err


def _settings(case, repo, writable):
    metric = {"command": case.base.command}
    if case.trial.meter == "printed":
        metric |= {"name": "seconds", "direction": "lower"}
    if case.min_effect is not None:
        metric["min_effect"] = case.min_effect

    settings = {
        "path": str(repo.path),
        "metric": metric,
        "writable": [str(folder) for folder in writable],
        "critic": False,
        "merge": "review",
        "max_files": 1000,
        "max_lines": _NEVER,
        "stuck": {"after": _NEVER, "action": "continue"},
        "stop": {"without_gain": _NEVER},
    }
    if case.base.build:
        settings["benchmarks"] = [case.base.build]
    return settings


def _outcome(row):
    metric = row["metric"] or {}
    outcome = {key: row[key] for key in ("status", "reason", "detail", "notes")}
    outcome |= {key: metric.get(key) for key in ("gain", "interval", "runs", "pairing", "spread", "before")}
    return outcome | {"seconds": row["duration_s"]}
