from datetime import timedelta
from decimal import Decimal

import pytest

from xltest.values.numbers import read_number
from xltest.values.text import contains
from xltest.values.times import read_duration


@pytest.mark.parametrize(
    ("text", "number"),
    [("12.50", "12.5"), ("1,414,777", "1414777"), ("-1e3", "-1000"), ("1,41", None), ("0,100", None), ("NaN", None)],
)
def test_numbers(text, number):
    assert read_number(text) == (number and Decimal(number))


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("500 ms", 0.5),
        ("2 minutes 30 seconds", 150),
        ("1h and 5 min", 3900),
        ("5", None),
        ("5 min or so", None),
        ("1 s 2 s", None),
    ],
)
def test_durations(text, seconds):
    assert read_duration(text) == (seconds and timedelta(seconds=seconds))


@pytest.mark.parametrize(
    ("whole", "part", "found"),
    [
        ("0 errors", "0 errors", True),
        ("10 errors", "0 errors", False),
        ("1,000 errors", "000 errors", False),
        ("loaded 15", "loaded 1", False),
        ("loaded 1.5", "loaded 1", False),
        ("loaded 1.", "loaded 1", True),
        ("balance -5", "5", False),
        ("ORA-00001", "00001", True),
    ],
)
def test_contains_never_splits_a_number(whole, part, found):
    assert contains(whole, part) is found
