"""One line of the table that the benchmark prints."""

from dataclasses import dataclass


@dataclass
class Figure:
    what: str
    value: str
    floor: str = ""
    target: str = ""
    met: bool = True

    def __str__(self):
        line = f"{self.what:<48} {self.value:<28} {self.floor:<22} {self.target:<12}"
        if not self.met:
            line += " MISSED"
        return line.rstrip()


def against_floor(what, seconds, floor, factor, allowance=0.0):
    """Return the figure for a time whose target is `factor` times its floor, plus `allowance` seconds."""
    target = f"{factor:g}x"
    if allowance:
        target += f" + {milliseconds(allowance)}"
    return Figure(
        what,
        value=f"{milliseconds(seconds)}, {seconds / floor:.2f}x",
        floor=f"floor {milliseconds(floor)}",
        target=target,
        met=seconds <= factor * floor + allowance,
    )


def milliseconds(seconds):
    return f"{seconds * 1000:.0f} ms"
