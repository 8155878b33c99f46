"""Stands in for launchctl and launchd, with room for one job. Its state is in the folder that is the first argument."""

import os
import plistlib
import signal
import subprocess
import sys
from pathlib import Path

DOMAIN = f"gui/{os.getuid()}"
STATE = Path(sys.argv[1])
JOB = STATE / "job"  # The file as it was when it was loaded.
KEEPER = STATE / "keeper"  # The pid of the process that keeps the job alive.
EXIT_CODE = STATE / "exit-code"
DISABLED = STATE / "disabled"  # Holds the job's label.


def label():
    return plistlib.loads(JOB.read_bytes())["Label"]


def is_loaded(target):
    return JOB.exists() and target == f"{DOMAIN}/{label()}"


def launch():
    EXIT_CODE.unlink(missing_ok=True)
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    keeper = subprocess.Popen([sys.executable, "-I", __file__, STATE, "keep"], start_new_session=True, **quiet)
    KEEPER.write_text(str(keeper.pid))


def keep():
    """Run the job, again after each failure if it asks for that, until it is booted out."""
    job = plistlib.loads(JOB.read_bytes())
    env = {"HOME": os.environ["HOME"], "PATH": "/usr/bin:/bin"} | job["EnvironmentVariables"]

    def boot_out(*_):
        child.terminate()
        os.waitpid(child.pid, 0)
        JOB.unlink()
        os._exit(0)

    signal.signal(signal.SIGTERM, boot_out)
    while True:
        with open(job["StandardOutPath"], "a") as out, open(job["StandardErrorPath"], "a") as err:
            child = subprocess.Popen(
                job["ProgramArguments"], env=env, cwd=job["WorkingDirectory"], stdout=out, stderr=err
            )
        if child.wait() == 0 or job.get("KeepAlive") != {"SuccessfulExit": False}:
            EXIT_CODE.write_text(str(child.returncode))
            return


def main(arguments):
    if (STATE / "logged-out").exists():
        sys.exit("Could not find domain")
    match arguments:
        case ["keep"]:
            keep()
        case ["print", target] if target == DOMAIN or is_loaded(target):
            pass
        case ["print-disabled", domain] if domain == DOMAIN:
            if DISABLED.exists():
                print(f'\t"{DISABLED.read_text()}" => disabled')
        case ["enable", target] if target.startswith(f"{DOMAIN}/"):
            DISABLED.unlink(missing_ok=True)
        case ["bootstrap", domain, file] if domain == DOMAIN and not JOB.exists() and not DISABLED.exists():
            JOB.write_bytes(Path(file).read_bytes())
            launch()
        case ["kickstart", target] if is_loaded(target):
            if EXIT_CODE.exists():
                launch()
        case ["bootout", target] if is_loaded(target) and EXIT_CODE.exists():
            JOB.unlink()
        case ["bootout", target] if is_loaded(target):
            os.kill(int(KEEPER.read_text()), signal.SIGTERM)
            sys.exit("Operation now in progress")
        case ["list"]:
            print("PID\tStatus\tLabel")
            if JOB.exists():
                columns = ["-", EXIT_CODE.read_text()] if EXIT_CODE.exists() else [KEEPER.read_text(), "0"]
                print(*columns, label(), sep="\t")
        case _:
            sys.exit(f"{arguments[0]} failed: Input/output error")


main(sys.argv[2:])
