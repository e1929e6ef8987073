"""How a driver's Python values are written, which no verdict shows."""

from datetime import UTC, date, datetime, time, timedelta
from decimal import Decimal
from uuid import UUID

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xltest.model.table import Column, Kind
from xltest.table.collect import collect, every_row
from xltest.workspace import Scratch, Workspace


@pytest.mark.parametrize(
    ("given_values", "kind", "texts"),
    [
        ([10**30, None], Kind.INTEGER, ["1000000000000000000000000000000", None]),
        ([1, 2.5], Kind.FLOAT, ["1", "2.5"]),
        ([2**53 + 1, 2.5], Kind.MIXED, ["i9007199254740993", "f2.5"]),
        ([1, Decimal("1E+3"), Decimal("1E-7")], Kind.DECIMAL, ["1", "1000", "0.0000001"]),
        ([7, "7", b"7", None, ""], Kind.MIXED, ["i7", "t7", "x\\x37", None, "t"]),
        ([True, False], Kind.BOOLEAN, ["true", "false"]),
        ([date(9999, 12, 31)], Kind.DATE, ["9999-12-31"]),
        ([datetime(2026, 3, 1, 10, 0, 0, 5)], Kind.TIMESTAMP, ["2026-03-01 10:00:00.000005"]),
        ([datetime(2026, 3, 1, tzinfo=UTC)], Kind.INSTANT, ["2026-03-01 00:00:00+00:00"]),
        ([time(1, 2), timedelta(hours=-30.5)], Kind.TIME, ["01:02:00", "-30:30:00"]),
        ([UUID(int=1)], Kind.UUID, ["00000000-0000-0000-0000-000000000001"]),
        ([{"a": "é\n"}], Kind.JSON, ['{"a": "é\\n"}']),
        ([None], Kind.TEXT, [None]),
        ([""], Kind.TEXT, [""]),
        (["\ufeffa", "\\N", "%s", '"', "#"], Kind.TEXT, ["\ufeffa", "\\N", "%s", '"', "#"]),
    ],
)
@pytest.mark.parametrize("times", [1, 101])
def test_values_become_exact_text(given_values, kind, texts, times, space):
    rows = collect(["v"], [[(value,)] for value in given_values * times], space, whole=True)
    assert rows.columns[0].kind is kind
    assert [text for (text,) in every_row(rows, space)] == texts * times
    assert [text for (text,) in rows.head] == (texts * times)[:100]


@pytest.mark.parametrize(("count", "whole"), [(100, True), (20_000, False)])
def test_small_or_counted_results_need_no_file(count, whole, space):
    rows = collect(["v"], [[(1,)] * (count // 2)] * 2, space, whole=whole)
    assert (rows.count, len(rows.head), rows.on_disk, space.scratch._folder) == (count, 100, False, None)


def test_progress_is_reported():
    seen = []
    with Scratch() as scratch, Workspace(scratch, seen.append) as space:
        collect(["v"], [[(1,)] * 70] * 3, space, whole=False)
    assert sum(seen) == 210


AWKWARD = st.none() | st.text("\\Nnt0b\t\n\r\0\"', é\u2028\x0b", max_size=6)


@settings(max_examples=40)
@given(st.lists(st.tuples(AWKWARD, AWKWARD), min_size=1, max_size=8))
def test_any_text_survives_the_file(space, texts):
    rows = collect([Column("a"), "b"], [texts] * 101, space, whole=True)
    assert list(every_row(rows, space)) == texts * 101


@pytest.mark.parametrize("times", [1, 101])
@pytest.mark.parametrize(
    ("early", "last", "texts"),
    [
        ([-1, None, 2.5], "x", ["i-1", None, "f2.5", "tx"]),
        ([1, 2.0], 10**15, ["i1", "f2.0", "i1000000000000000"]),
        (["", "a\tb", "\\N"], 1, ["t", "ta\tb", "t\\N", "i1"]),
    ],
)
def test_earlier_rows_keep_their_kinds_when_a_column_turns_mixed(early, last, texts, times, space):
    rows = collect(["v"], [[(value,) for value in early]] * times + [[(last,)]], space, whole=True)
    assert [text for (text,) in every_row(rows, space)] == texts[:-1] * times + texts[-1:]
    assert [text for (text,) in rows.head] == (texts[:-1] * times + texts[-1:])[:100]
