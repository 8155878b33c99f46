"""What a command prints under `--json`."""

import sys


def show(value: object) -> None:
    import msgspec

    encoded = msgspec.json.format(msgspec.json.encode(value), indent=2)
    sys.stdout.flush()
    sys.stdout.buffer.write(encoded + b"\n")  # JSON is UTF-8, whatever the locale.
    sys.stdout.buffer.flush()
