"""This machine in one line, for those who read a measurement elsewhere. Its name is left out."""

import os
import platform
import re
from pathlib import Path

_CPU_INFO = Path("/proc/cpuinfo")
_GIBIBYTE = 2**30


def describe() -> str:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / _GIBIBYTE
    return f"{_processor()}, {os.cpu_count()} cores, {memory:.0f} GiB, {platform.platform(terse=True)}"


def _processor() -> str:
    if _CPU_INFO.exists() and (model := re.search(r"(?m)^model name\s*: (.+)", _CPU_INFO.read_text())):
        return model[1]
    return platform.machine()
