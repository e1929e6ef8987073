"""Comparisons that lie just inside or just outside a Pass, and the evidence for them."""

import pytest

from tests.checks.making import compared, counts, judged, long, rows, tolerance
from xltest.checks.exact_rows import ExactRows
from xltest.checks.match import ColumnsMatch, CountsMatch
from xltest.model.cases import Pairing
from xltest.model.observations import Reading
from xltest.model.options import Options
from xltest.model.problems import CannotCheck
from xltest.model.table import Column, Kind, Table
from xltest.sources.sheet import SheetName

BERLIN = {"timezone": "Europe/Berlin"}
FILE = {"from_file": True}
UUID = "123e4567-e89b-12d3-a456-426614174000"


def one(kind, text, **more):
    return rows(f"id:i v:{kind}", ("1", text), **more)


def table(finding, title):
    return next(each for each in finding.tables if each.title == title)


@pytest.mark.parametrize(
    ("source", "target", "verdict"),
    [
        (one("t", "1:05 PM"), one("c", "13:05:00"), "Pass"),
        (one("t", "1:05 PM"), one("c", "01:05:00"), "Fail"),
        (one("t", "1:05 AM"), one("c", "01:05:00"), "Pass"),
        (one("t", "2026-03-01 or so"), one("d", "2026-03-01"), "Fail"),
        (one("t", "2026-03-01 10:00:00"), one("t", "2026-03-01T10:00:00"), "Fail"),
        (one("t", "", **FILE), one("t", None), "Pass"),
        (one("t", "a\0b"), one("t", "a\0c"), "Fail"),
        (one("m", "b1"), one("m", "t1"), "Pass"),
        (one("t", "12:05 AM"), one("c", "00:05:00"), "Pass"),
        (one("t", "13:05 PM"), one("c", "13:05:00"), "Fail"),
        (one("t", "2026-03-01 13:05 PM"), one("s", "2026-03-01 13:05:00"), "Fail"),
        (one("t", "2026-03-01 10:00:00+"), one("s", "2026-03-01 10:00:00"), "Fail"),
        (one("t", "2026-03-01T10:00:00Z"), one("s", "2026-03-01 10:00:00"), "Pass"),
        (one("t", "2026-03-01T10:00:00Z"), one("s", "2026-03-01 11:00:00"), "Fail"),
        (one("t", "1 day 02:00:00"), one("c", "26:00:00"), "Pass"),
        (one("t", "1.234,5"), one("n", "1234.5"), "Pass"),
        (one("n", "-0.0"), one("i", "0"), "Pass"),
        (one("n", "0.1000000000000000001"), one("n", "0.1"), "Fail"),
        (one("t", UUID + "-"), one("u", UUID), "Fail"),
        (one("t", "-" + UUID), one("u", UUID), "Fail"),
        (one("t", "[01]"), one("j", "[1]"), "Fail"),
        (one("t", None), one("t", "a"), "Fail"),
        (one("t", "a"), one("t", None), "Fail"),
        (one("c", None), one("i", "1"), "Fail"),
        (one("i", "1"), one("c", None), "Fail"),
        (one("m", "i1"), one("t", "i1"), "Fail"),
        (one("m", "t1"), one("t", "1"), "Pass"),
        (one("s", "2026-10-25 02:30:00", **BERLIN), one("z", "2026-10-25 01:30:00+00"), "Pass"),
        (one("s", "2026-10-25 02:30:00", **BERLIN), one("z", "2026-10-25 00:30:00+00"), "Fail"),
        (one("z", "2026-10-25 00:30:00+00", **BERLIN), one("z", "2026-10-25 01:30:00+00", **BERLIN), "Fail"),
        (one("d", "2026-03-01"), one("s", "2026-03-01 00:00:00", **BERLIN), "Pass"),
        (one("d", "2026-03-01", **BERLIN), one("t", "2026-03-01", **FILE), "Pass"),
        (one("s", "2026-03-01 10:00:00", **BERLIN), one("t", "2026-03-01 10:00", **FILE), "Pass"),
        (one("s", "2026-03-01 10:00:00", **BERLIN), one("s", "2026-03-01 10:00:00"), "Fail"),
        (one("s", "2026-03-01 10:00:00", **BERLIN), one("s", "2026-03-01 09:00:00"), "Pass"),
    ],
)
@pytest.mark.parametrize("kept", [lambda short: short, long], ids=["short", "long"])
def test_two_values(space, source, target, verdict, kept):
    assert compared(space, kept(source), kept(target), "id").verdict == verdict


@pytest.mark.parametrize(("zone", "verdict"), [("UTC", "Pass"), ("Europe/Berlin", "Fail")])
def test_dates_that_a_database_keeps_as_text_meet_a_file_as_dates(space, zone, verdict):
    source, target = one("t", "2026-03-01 10:00:00", timezone=zone), one("t", "2026-03-01T10:00:00Z", **FILE)
    assert compared(space, source, target, "id").verdict == verdict


def test_empty_is_null_only_when_asked(space):
    assert compared(space, one("t", ""), one("t", None), options=Options(empty_is_null=True)).verdict == "Pass"
    assert compared(space, one("t", ""), one("t", None)).verdict == "Fail"


def test_text_that_meets_a_mixed_column_stays_text_against_its_text(space):
    mixed = rows("id:i v:m", ("1", "t7"), ("2", "i8"))
    assert counts(compared(space, rows("id:i v", ("1", "007"), ("2", "08")), mixed, "id")) == (0, 0, 1)
    assert counts(compared(space, rows("id:i v", ("1", "7"), ("2", "08")), mixed, "id")) == (0, 0, 0)


def test_rows_pair_by_every_column_of_the_key(space):
    source = rows("a:i b:i v", ("1", "1", "x"), ("1", "2", "y"))
    target = rows("a:i b:i v", ("1", "1", "x"), ("1", "3", "y"))
    assert counts(compared(space, source, target, "a b")) == (1, 1, 0)


def two(header, source, target):
    return rows(f"id:i {header}", ("1", *source.split())), rows(f"id:i {header}", ("1", *target.split()))


@pytest.mark.parametrize(
    ("sides", "room", "verdict"),
    [
        (two("a:n b:b", "100 t", "101 t"), tolerance("1%"), "Pass"),
        (two("a:n b:n", "100 5", "101 6"), tolerance("1%", a="1", b="1"), "Pass"),
        (two("a:n b:s", "1 2026-03-01T10:00:00", "1 2026-03-01T10:00:05"), tolerance("5 s"), "Pass"),
        (two("a:n b", "1 10:00:00", "1 10:00:01"), tolerance("5 s"), "Fail"),
        (two("a:n b", "1.5 1.5", "1.5 1.6"), tolerance("0.01"), "Fail"),
        (two("a:n", "100", "100.001"), tolerance("0%"), "Fail"),
        (two("a:n", "100", "50"), tolerance("1"), "Fail"),
        (two("a:n", "100", "99.5"), tolerance("1 above"), "Fail"),
        (two("a:n", "100", "Infinity"), tolerance("1%"), "Fail"),
        (two("a:n", "Infinity", "100"), tolerance("1%"), "Fail"),
        (two("a:n", "100", "NaN"), tolerance("1"), "Fail"),
        (two("a", "2026-03-01T10:00:00", "2026-03-01T10:00:05"), tolerance("5 s"), "Pass"),
        (two("a", "1.99", "2"), tolerance("0.01"), "Pass"),
        (two("a", "1.5x", "1.50x"), tolerance("0.01"), "Fail"),
        (two("a", "7", "007"), tolerance("0.01"), "Fail"),
        ((one("i", "2"), one("n", "2.01")), tolerance("0.01"), "Pass"),
        ((one("t", "2.01"), one("n", "2")), tolerance(v="0.01"), "Pass"),
        ((one("b", "t"), one("i", "0")), tolerance("1"), "Fail"),
        ((one("t", "2026-03-01T10:00:00"), one("t", "1-MAR-2026 10:00:05")), tolerance("5 s"), "Pass"),
    ],
)
def test_which_columns_a_tolerance_covers(space, sides, room, verdict):
    assert compared(space, *sides, "id", tolerance=room).verdict == verdict


@pytest.mark.parametrize("room", ["1", "0.5%"])
def test_only_an_amount_below_one_may_cover_several_columns_unnamed(space, room):
    sides = two("weight:n amount:n", "1000 5", "1001 5")
    with pytest.raises(CannotCheck, match="could cover weight, amount"):
        compared(space, *sides, "id", tolerance=tolerance(room))
    groups = [Reading(side, aggregate=True) for side in sides]
    assert compared(space, *groups, "id", tolerance=tolerance(room)).verdict == "Pass"


def test_a_tolerance_covers_both_the_numbers_and_the_times_of_a_mixed_column(space):
    source = rows("id:i v:m", ("1", "i5"), ("2", "c10:00:00"))
    target = rows("id:i v:m", ("1", "i6"), ("2", "c10:00:01"))
    assert compared(space, source, target, "id", tolerance=tolerance("1", "1 s")).verdict == "Pass"


def test_columns_that_pair_by_position_are_compared(space):
    finding = compared(space, rows("id:i old", ("1", "x")), rows("id:i new", ("1", "y")), "id")
    assert finding.actual == "1 different (old / new: 1) of 1 source row\nPaired by position: old with new"


def test_unequally_many_columns_do_not_pair_by_position(space):
    finding = compared(space, rows("id:i a b", ("1", "x", "x")), rows("id:i c", ("1", "x")))
    assert finding.verdict == "Fail"
    assert finding.actual.startswith("Columns only in the source: a, b\nColumn only in the target: c")


def test_ignoring_a_source_column_leaves_out_its_partner(space):
    pairing = Pairing(ignore=("old",), map=(("old", "new"),))
    assert compared(space, rows("id old", ("1", "x")), rows("id new", ("1", "y")), pairing=pairing).verdict == "Pass"


def test_a_column_is_mapped_only_once(space):
    with pytest.raises(CannotCheck, match="Map cannot tell"):
        compared(space, rows("a", "1"), rows("b c", ("1", "1")), pairing=Pairing(map=(("a", "b"), ("a", "c"))))


def test_rows_that_were_only_counted_are_never_compared(space):
    counted = Table((Column("a"),), 1, (("x",),)).counted(2)
    with pytest.raises(CannotCheck, match="only counted"):
        compared(space, counted, counted)


@pytest.mark.parametrize(
    ("source", "target", "more", "verdict"),
    [
        (rows("n:i"), rows("n:i", "5"), {}, "Fail"),
        (rows("n:i", "0", "5"), rows("n:i", "0", "5"), {}, "Pass"),
        (rows("n:i", "0"), rows("n:i", "1"), {"tolerance": tolerance("1")}, "Pass"),
        (rows("n:i", "1"), rows("n:i", "0"), {"tolerance": tolerance("1")}, "Pass"),
        (
            Reading(rows("n:i", "100"), aggregate=True),
            Reading(rows("n:i", "101"), aggregate=True, count_only=True),
            {"tolerance": tolerance(rows="5")},
            "Fail",
        ),
    ],
)
def test_zeros_and_totals(space, source, target, more, verdict):
    assert compared(space, source, target, **more).verdict == verdict


@pytest.mark.parametrize(
    ("source", "target", "more", "verdict"),
    [
        (rows("a"), rows("a"), {"may_be_empty": True}, "Pass"),
        (rows("a:i b", ("7", "x")), rows("a:i b", ("8", "y")), {}, "Pass"),
        (rows("n:i", "2"), rows("a", "x", "y"), {}, "Pass"),
        (rows("n:i", "3"), rows("a", "x", "y"), {}, "Fail"),
        (rows("n:n", "2.5"), rows("a", "x", "y"), {}, "Fail"),
        (Reading(rows("n:i", "2"), True, True), Reading(rows("a:i b:i", ("2", "2"))), {}, "Fail"),
    ],
)
def test_counts_match(space, source, target, more, verdict):
    assert compared(space, source, target, agreement=CountsMatch, **more).verdict == verdict


def test_counts_have_no_columns_for_a_tolerance_to_name(space):
    with pytest.raises(CannotCheck, match="names a column"):
        compared(space, rows("a", "x"), rows("a", "x"), agreement=CountsMatch, tolerance=tolerance(a="1"))


@pytest.mark.parametrize(
    ("golden", "result", "more", "verdict"),
    [
        (rows("a"), rows("a"), {"may_be_empty": True}, "Pass"),
        (rows("a"), rows("a", "x"), {}, "Fail"),
        (rows("a", "x"), rows("b", "x"), {"pairing": Pairing(map=(("a", "b"),))}, "Pass"),
        (rows("a", "x"), rows("b", "x"), {"pairing": Pairing(map=(("b", "a"),))}, "Pass"),
    ],
)
def test_golden_rows(space, golden, result, more, verdict):
    sheet = SheetName("Golden")
    assert judged(space, result, ExactRows(sheet), seen={"others": {sheet: golden}}, **more).verdict == verdict


TYPES = {
    "int": Column("a", Kind.INTEGER, "INT"),
    "bigint": Column("a", Kind.INTEGER, "BIGINT"),
    "boolean": Column("a", Kind.BOOLEAN, "BOOLEAN"),
    "decimal(9,0)": Column("a", Kind.DECIMAL, "DECIMAL(9,0)", precision=9, scale=0),
    "decimal(9,2)": Column("a", Kind.DECIMAL, "DECIMAL(9,2)", precision=9, scale=2),
    "decimal(1,1)": Column("a", Kind.DECIMAL, "DECIMAL(1,1)", precision=1, scale=1),
    "number": Column("a", Kind.DECIMAL, "NUMBER"),
    "number(1)": Column("a", Kind.DECIMAL, "NUMBER(1)", precision=1, scale=0),
    "real": Column("a", Kind.FLOAT, "REAL"),
    "text": Column("a", Kind.TEXT, "TEXT"),
    "char(31)": Column("a", Kind.TEXT, "CHAR(31)", length=31),
    "char(32)": Column("a", Kind.TEXT, "CHAR(32)", length=32),
    "binary(16)": Column("a", Kind.BINARY, "BINARY(16)", length=16),
    "uuid": Column("a", Kind.UUID, "UUID"),
    "date": Column("a", Kind.DATE, "DATE"),
    "timestamp": Column("a", Kind.TIMESTAMP, "TIMESTAMP"),
    "numeric": Column("a", Kind.MIXED, "NUMERIC"),
    "untyped": Column("a", Kind.MIXED),
}


def declared(text):
    dialect, name = text.split()
    return Reading(rows("a"), declared=(TYPES[name],), dialect=dialect)


@pytest.mark.parametrize(
    ("source", "target", "verdict"),
    [
        ("mysql int", "mysql int", "Pass"),
        ("mysql int", "mysql bigint", "Fail"),
        ("mysql int", "postgresql bigint", "Pass"),
        ("mysql int", "postgresql int", "Pass"),
        ("mysql bigint", "postgresql int", "Fail"),
        ("sqlite real", "postgresql decimal(9,2)", "Pass"),
        ("postgresql decimal(9,2)", "sqlite real", "Pass"),
        ("mysql real", "sqlite decimal(9,2)", "Fail"),
        ("sqlite untyped", "mysql date", "Pass"),
        ("sqlite numeric", "mysql int", "Pass"),
        ("sqlite numeric", "mysql date", "Fail"),
        ("mysql decimal(9,0)", "postgresql int", "Pass"),
        ("mysql decimal(9,2)", "postgresql int", "Fail"),
        ("oracle number(1)", "postgresql boolean", "Pass"),
        ("mysql decimal(1,1)", "postgresql boolean", "Fail"),
        ("oracle number", "postgresql int", "Fail"),
        ("postgresql number", "mysql int", "Fail"),
        ("oracle text", "postgresql int", "Fail"),
        ("oracle date", "postgresql timestamp", "Pass"),
        ("oracle text", "postgresql timestamp", "Fail"),
        ("mysql date", "postgresql timestamp", "Fail"),
        ("postgresql uuid", "mysql char(32)", "Pass"),
        ("postgresql uuid", "mysql char(31)", "Fail"),
        ("postgresql uuid", "mysql binary(16)", "Pass"),
    ],
)
def test_columns_match(space, source, target, verdict):
    assert compared(space, declared(source), declared(target), agreement=ColumnsMatch).verdict == verdict


def test_only_a_file_without_types_matches_by_name(space):
    text = compared(space, rows("a", **FILE), declared("mysql int"), agreement=ColumnsMatch)
    assert (text.verdict, text.actual) == ("Pass", "1 column matches by name (a file has no types)")
    parquet = Table((TYPES["date"],), 0, (), from_file=True)
    assert compared(space, parquet, declared("mysql int"), agreement=ColumnsMatch).verdict == "Fail"


def test_the_evidence_has_each_column_that_differs(space):
    source = Reading(rows("a"), declared=(TYPES["bigint"], Column("b", Kind.DATE)), dialect="mysql")
    [found] = compared(space, source, declared("mysql int"), agreement=ColumnsMatch).tables
    assert found.rows == (("b", "date", ""), ("a", "BIGINT", "INT"))
    assert found.marked == {(0, 1), (0, 2), (1, 1), (1, 2)}


@pytest.mark.parametrize(
    ("kind", "pairs", "cause"),
    [
        ("t", [("a", None), ("b", None)], "always NULL in the target"),
        ("n", [("1.5", "7")], ""),
        ("n", [("1.54", "1.5")], "only by rounding"),
        ("c", [("10:00:00", "11:00:00")], "1 hour later in the target"),
        ("c", [("10:00:00", "11:00:00"), ("10:00:00", "12:00:00")], ""),
    ],
)
def test_a_cause_is_named_only_if_every_difference_has_it(space, kind, pairs, cause):
    sides = (rows(f"id:i v:{kind}", *((str(at), pair[side]) for at, pair in enumerate(pairs))) for side in (0, 1))
    found = table(compared(space, *sides, "id"), "Differences per column")
    assert found.rows == (("v", str(len(pairs)), cause),)


def groups(*data):
    return Reading(rows("id:i v:s", *data), aggregate=True, grouped_by=("id",))


def test_groups_show_their_variance(space):
    noon, later, night = (f"2026-03-01 {hour}:00:00" for hour in (12, 13, 23))
    source, target = groups(("1", noon), ("2", noon), ("3", noon)), groups(("1", later), ("2", night))
    finding = compared(space, source, target, tolerance=tolerance("3600 s"))
    differ, agree = table(finding, "Rows that differ"), table(finding, "Rows that agree")
    assert differ.rows == (("Different", "2", noon, night, "+11 hours"), ("Missing", "3", noon, "", ""))
    assert differ.blank == {(1, 3), (1, 4)}
    assert (agree.total, agree.rows) == (1, (("Within tolerance", "1", noon, later, "+1 hour"),))


@pytest.mark.parametrize(
    ("target", "titles"),
    [
        (["2026-03-09"], ["Rows that differ", "Differences per column"]),
        (["2026-03-01"] * 2, ["Rows that differ", "Keys repeated in the target"]),
    ],
)
def test_rows_that_agree_are_shown_only_if_some_certainly_do(space, target, titles):
    sides = groups(("1", "2026-03-01")), groups(*(("1", each) for each in target))
    assert [each.title for each in compared(space, *sides, tolerance=tolerance("1 s")).tables] == titles


def test_one_row_of_totals_needs_only_one_table(space):
    sides = (Reading(rows("n:i", each), aggregate=True) for each in "12")
    assert [each.title for each in compared(space, *sides).tables] == ["Rows that differ"]


def test_without_a_key_only_the_tolerated_columns_are_shown_twice(space):
    finding = compared(space, rows("a v:n", ("x", "1")), rows("a v:n", ("x", "5")), tolerance=tolerance("1"))
    assert finding.tables[0].header == ("Finding", "a", "v (source)", "v (target)", "v variance")


@pytest.mark.parametrize(("width", "changed", "shown"), [(12, 1, 12), (13, 1, 1), (13, 0, 13)])
def test_past_twelve_columns_only_those_that_differ_are_shown(space, width, changed, shown):
    header = " ".join(["id", *(f"v{number}" for number in range(width))])
    row = ("1", *"x" * width)
    other = (*row[:-1], "y") if changed else ("2", *row[1:])
    assert len(compared(space, rows(header, row), rows(header, other), "id").tables[0].header) == 2 + 2 * shown


@pytest.mark.parametrize(("size", "advised"), [(1, False), (2, True)])
def test_a_key_is_advised_when_there_are_rows_to_pair(space, size, advised):
    sides = (rows("a b", *((str(number), each) for number in range(size))) for each in "xy")
    assert ("Add a 'Key:' line" in compared(space, *sides).actual) == advised


@pytest.mark.parametrize(("missing", "verdict"), [(2, "Pass"), (3, "Fail")])
def test_a_percentage_of_rows_is_of_the_source_rows(space, missing, verdict):
    source, target = (rows("a:i", *map(str, range(start, 20))) for start in (0, missing))
    assert compared(space, source, target, tolerance=tolerance(rows="10%")).verdict == verdict


def test_ignoring_every_column_is_an_error(space):
    finding = compared(space, rows("a", "x"), rows("a", "x"), pairing=Pairing(ignore=("a",)))
    assert (finding.verdict, finding.actual) == ("Error", "Every column is ignored, so nothing was compared")


def test_the_values_of_a_sqlite_query_show_its_types(space):
    source = Reading(rows("a:i", "1"), dialect="sqlite")
    assert compared(space, source, declared("mysql int"), agreement=ColumnsMatch).verdict == "Pass"
