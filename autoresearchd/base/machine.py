"""This machine in one line, for those who read a measurement elsewhere. Its name is left out."""

import os
import platform
import re
import subprocess
from pathlib import Path

from autoresearchd.base import system

_CPU_INFO = Path("/proc/cpuinfo")
_ASK_FOR_BRAND = ["/usr/sbin/sysctl", "-n", "machdep.cpu.brand_string"]
_GIBIBYTE = 2**30


def describe() -> str:
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / _GIBIBYTE
    processor = _processor() or platform.machine()
    return f"{processor}, {os.cpu_count()} cores, {memory:.0f} GiB, {platform.platform(terse=True)}"


def _processor() -> str | None:
    try:
        if system.THIS.has_proc:
            model = re.search(r"(?m)^model name\s*: (.+)", _CPU_INFO.read_text())
            return model[1] if model else None
        return subprocess.run(_ASK_FOR_BRAND, capture_output=True, text=True, check=False).stdout.strip()
    except OSError:
        return None
