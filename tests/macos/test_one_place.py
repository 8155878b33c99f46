"""Only base/system.py asks which system this is."""

import re
from pathlib import Path

SOURCE = Path(__file__).parents[2] / "autoresearchd"
ASKS = re.compile(r"sys\.platform|os\.uname|platform\.system|psutil\.(LINUX|MACOS|OSX)")


def test_no_other_file_asks():
    asking = [str(file.relative_to(SOURCE)) for file in SOURCE.rglob("*.py") if ASKS.search(file.read_text())]
    assert asking == ["base/system.py"]
