"""A number is read rightly or refused, never cut short."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autoresearchd.measure.scanner import MetricError, Scanner
from autoresearchd.process.output import Excerpt, Stream


def read(output, name="ms", pattern=None, chunk=7):
    """Reads the metric from bytes that arrive in small chunks, so that lines and characters are split."""
    scanner = Scanner(name, pattern)
    stream = Stream(Excerpt(), scanner.feed, [])
    for start in range(0, len(output), chunk):
        stream.add(output[start : start + chunk])
    stream.flush()
    return scanner.result().value


@pytest.mark.parametrize(
    ("output", "value"),
    [
        (b"METRIC ms=41.2\n", 41.2),
        (b"ms=-1.5e-3", -0.0015),
        (b"ms:          +.5\r\n", 0.5),
        (b"50%\rms: 7\r", 7),
        (b"\x1b[1;32mMETRIC ms=\x1b[0m1\x1b[33m2\x1b[0m\n", 12),
        (b"\xff\xfe junk \x80\nMETRIC ms=3\n\xc3", 3),
        (b"\xffms=3\xff\n", 3),
        (b"\xef\xbb\xbfms=3\n", 3),
        (b"12:00:01 INFO METRIC rss=9 ms=3 n=5\n", 3),
        (b"total_ms=9\nms_max=9\nepoch 1 ms=9\nms: 3 ms (was 9)\n", 3),
        (b"ms=3\nms=3.0\n", 3),
        (b"ms: 1,234,567 ns/iter (+/- 56)\n", 1234567),
        (b"ms: -1,234.5\n", -1234.5),
        ("ms: \N{MINUS SIGN}3".encode(), -3),
    ],
)
def test_what_is_read(output, value):
    assert read(output) == value


@pytest.mark.parametrize(
    "value",
    [
        "nan",
        "-inf",
        "1e999",
        "1e-999",
        "12,5",
        "1,234",
        "1,234,56",
        "1,234,5678",
        "0,234,567",
        "1.234,567",
        "1 234",
        "1_000",
        "1.2.3",
        "0x1f",
        "0xff",
        "1/2",
        "1m30s",
        "1:30",
        "1.5k",
        "1e",
        "",
        "١٢",
    ],
)
def test_what_is_refused(value):
    with pytest.raises(MetricError, match="cannot read ms"):
        read(f"METRIC ms={value}\n".encode())


@pytest.mark.parametrize("line", ["took 1,234", "took 12.5", "took 1e9", "took -5", "took 1_000"])
def test_a_pattern_may_not_take_part_of_a_number(line):
    assert read(b"took 12, then stopped", pattern=r"took\D*(\d+)") == 12
    with pytest.raises(MetricError, match="part of the number"):
        read(line.encode(), pattern=r"took\D*(\d+)")


NOISE = st.binary(max_size=60).filter(lambda data: b"m" not in data)


@given(
    st.floats(allow_nan=False, allow_infinity=False),
    st.sampled_from(["METRIC ms=%r", "ms: %r", "\x1b[1mms=%.17e"]),
    NOISE,
    NOISE,
)
def test_any_finite_number_is_read_exactly_among_any_bytes(value, form, before, after):
    assert read(before + b"\n" + (form % value).encode() + b"\r" + after) == value


@given(st.text("0123456789.,_+-eE ", min_size=1, max_size=8))
def test_a_value_is_refused_or_means_what_it_says(text):
    try:
        value = read(f"ms={text}".encode())
    except MetricError:
        return
    assert value == float(text.replace(",", ""))


@pytest.mark.parametrize("output", [b"METRIC ms=2\nxMETRIC ms=100\n", b"ms=1 ms=100\n", b"METRIC ms=1 METRIC ms=100"])
def test_a_second_value_is_seen_on_any_part_of_a_line(output):
    with pytest.raises(MetricError):
        read(output)


@pytest.mark.parametrize(
    ("line", "pattern"), [("1m2.5s", r"([\d.]+)s"), ("took 1m 2s", r"took (\d+)"), ("1:02", r"(\d+)$")]
)
def test_a_pattern_may_not_take_part_of_a_duration(line, pattern):
    assert read(b"real 0m2.5s", pattern=r"([\d.]+)s") == 2.5
    with pytest.raises(MetricError, match="part of the number"):
        read(line.encode(), pattern=pattern)


def test_the_unit_after_a_patterns_group_is_part_of_the_reading():
    assert read(b"took 1 second\ntook 1 seconds", pattern=r"took (\d+)") == 1
    with pytest.raises(MetricError, match="two values"):
        read(b"took 1 second\ntook 1 minute", pattern=r"took (\d+)")
