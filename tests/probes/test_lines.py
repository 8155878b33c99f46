"""Comparing two outputs."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from autoresearchd.measure.probes.lines import are_alike, counterparts


@pytest.mark.parametrize(
    ("one", "other", "is_alike"),
    [
        ("x=0.30000000000000004 m", "x=0.3 m", True),
        ("[1, 2.5e-7]", "[0.9999999999999999, 2.5000000000000004e-7]", True),
        ("0.0", "-5.551115123125783e-17", True),
        ("0.3333333333333333", "0.3333333333", False),
        ("1.234567890123456e-20", "2.234567890123456e-20", False),
        ("0.3333333333333333333333333333", "0.3333333333333333", False),
        ("9007199254740993", "9007199254740992.0", False),
        ("0.31", "0.32", False),
        ("1", "1.0", False),
        ("0.0", "-0.0", False),
        ("12345678901234567890", "12345678901234567891", False),
        ("0.30000000000000004 a", "0.3 b", False),
    ],
)
def test_only_the_last_digits_of_an_unrounded_float_are_noise(one, other, is_alike):
    assert are_alike(one, other) == are_alike(other, one) == is_alike


def test_an_extra_or_a_missing_line_moves_no_other():
    assert counterparts(["a", "b", "c"], ["a", "x", "b", "c"]) == ["a\nx", "b", "c"]
    assert counterparts(["a", "b", "c"], ["a", "c"]) == ["a", "(nothing)", "c"]


outputs = st.lists(st.sampled_from(["", "a", "b"]), min_size=1, max_size=8)


@given(outputs, outputs)
def test_no_difference_between_two_outputs_is_lost(reference, other):
    assert (counterparts(reference, other) == reference) == (other == reference)
