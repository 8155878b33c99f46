"""Makes Python on Linux answer as it does on macOS. psutil still works, but shows no process's environment."""

import os
import sys

_DARWIN_FOLDERS = {65537: "T", 65538: "C"}  # The user's temporary and cache folders, as `confstr` numbers them.

_uname = os.uname()


def _confstr(name):
    if name not in _DARWIN_FOLDERS:
        raise ValueError("unrecognized configuration name")
    return os.path.join(os.environ["TMUX_TMPDIR"], "folders", _DARWIN_FOLDERS[name], "")


def _is_psutil_asking():
    frame = sys._getframe()
    while frame and not frame.f_globals.get("__name__", "").startswith("psutil"):
        frame = frame.f_back
    return frame is not None


def _hide_proc(event, arguments):
    if event not in ("open", "os.listdir", "os.scandir"):
        return
    path = str(arguments[0])
    if not path.startswith(("/proc/", "/sys/")):
        return
    if path.endswith("/environ"):
        raise PermissionError(path)
    if not _is_psutil_asking():
        raise FileNotFoundError(path)


os.uname = lambda: os.uname_result(("Darwin", *_uname[1:]))
os.confstr = _confstr
del os.sched_getaffinity, os.sched_setaffinity
sys.addaudithook(_hide_proc)
