import pytest
from msgspec.structs import replace

from tests.checks.making import QUERY, compared, counts, long, rows, tolerance
from xltest.checks.match import ColumnsMatch, CountsMatch, SourceInTarget
from xltest.model.cases import Pairing
from xltest.model.observations import Reading
from xltest.model.options import Options
from xltest.model.problems import CannotCheck
from xltest.model.table import Column, Kind, OnDisk
from xltest.sources.db_table import TableName
from xltest.table import column

TABLES = (TableName("a", "db"), TableName("b", "db"))
SHOP = rows("id:i land takings:n", ("1", "FR", "100"), ("2", "FR", "200"), ("3", "DE", "300"), ("4", "ES", "400"))
COPY = rows("ID:i Land Takings:n", ("1", "FR", "100.0"), ("2", "FR", "210"), ("3", "DE", "300"), ("5", "IT", "500"))
BIG = "1234567890" * 5


@pytest.mark.parametrize("how", ["short", "keyed", "as key", "as bags"])
@pytest.mark.parametrize(
    ("source", "target", "same"),
    [
        ("n 7.50", "n 7.5", True),
        ("i 9007199254740993", "f 9007199254740992.0", False),
        (f"n {BIG}.10", f"n {BIG}.1", True),
        (f"n {BIG}.000000000000000001", f"i {BIG}", False),
        ("f 0.30000000000000004", "n 0.3", True),
        ("f 0.30000000000000004", "t 0.30000000000000004", True),
        ("f 0.300000000000001", "n 0.3", False),
        ("f 1.0", "n 1.000000000000000001", False),
        ("f 1e+20", "i 100000000000000000000", True),
        ("f nan", "n NaN", True),
        ("f inf", "f -inf", False),
        ("t 007", "i 7", True),
        ("t 7.4", "i 7", False),
        ("t 007", "t 7", False),
        ("t n/a", "i 0", False),
        ("t 1,234.50", "n 1234.5", True),
        ("t 1.234,50", "n 1234.5", True),
        ("t abc", "t ABC", False),
        ("t x ", "t x", False),
        ("t ", None, False),
        ("t NULL", None, False),
        ("i 0", None, False),
        ("d 2026-03-01", "s 2026-03-01 00:00:00", True),
        ("d 2026-03-01", "s 2026-03-01 00:00:00.000000001", False),
        ("s 2026-03-01 10:00:00.120", "z 2026-03-01 12:00:00.12+02", True),
        ("z 2026-03-01 10:00:00+00", "z 2026-03-01 10:00:00+02", False),
        ("t 25.03.2026", "d 2026-03-25", True),
        ("t 03/25/2026 1:05 PM", "s 2026-03-25 13:05:00", True),
        ("t 25-MAR-2026", "d 2026-03-25", True),
        ("d 9999-12-31", "s 9999-12-31 00:00:00", True),
        ("d 0000-00-00", "t 0000-00-00", True),
        ("d 0000-00-00", None, False),
        ("c 10:00:00.000", "t 10:00", True),
        ("b t", "i 1", True),
        ("b true", "t Y", True),
        ("b t", "i 2", False),
        ("t Y", "i 1", False),
        ("u a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11", "t A0EEBC999C0B4EF8BB6D6BB9BD380A11", True),
        ('j {"a": 1.0, "b": [2]}', 't {"b":[2],"a":1}', True),
        (f"j [{BIG}1]", f"j [{BIG}2]", False),
        ('j {"a": 1}', 'j {"a": "1"}', False),
        ("x \\x00ff", "t 0x00FF", True),
        ("m i7", "t 7.0", True),
        ("m t007", "t 7", False),
        ("m t007", "i 7", True),
        ("m i7", "m f7.0", True),
    ],
)
def test_values_are_compared_by_what_they_mean(space, how, source, target, same):
    sides = [
        rows(f"k:i v:{each[0]}", ("1", each[2:])) if each else rows("k:i v", ("1", None)) for each in (source, target)
    ]
    sides = sides if how == "short" else map(long, sides)
    result = compared(space, *sides, {"short": "k", "keyed": "k", "as key": "v", "as bags": ""}[how])
    assert counts(result) == ((0, 0, 0) if same else (0, 0, 1) if how in ("short", "keyed") else (1, 1, 0))
    assert result.verdict == ("Pass" if same else "Fail")


def test_a_failure_gives_counts_and_the_rows_side_by_side(space):
    result = compared(space, SHOP, COPY, "id", tolerance=tolerance(takings="1%"))
    assert result.actual == result.discreet == "1 missing, 1 extra, 1 different (takings: 1) of 4 source rows"
    assert result.first_missing == (("id", "4"),)
    table, per_column = result.tables
    assert table.header == (
        *("Finding", "id", "land (source)", "Land (target)"),
        *("takings (source)", "Takings (target)", "takings variance"),
    )
    assert table.rows == (
        ("Different", "2", "FR", "FR", "200", "210", "+10 (5.0%)"),
        ("Missing", "4", "ES", "", "400", "", ""),
        ("Extra", "5", "", "IT", "", "500", ""),
    )
    assert table.marked == {(0, 4), (0, 5), (1, 1), (2, 1)}
    assert table.origins[0] == () and table.origins[6] == ("takings", "Takings")
    assert per_column.rows == (("takings", "1", ""),)


def test_evidence_is_capped_but_counts_and_every_row_are_not(space):
    source, target = (rows("k:i v", *((str(k), v) for k in range(250, 0, -1))) for v in "ab")
    table = compared(space, long(source, 100), long(target, 100), "k").tables[0]
    assert (table.total, [row[1] for row in table.rows]) == (250, [str(k) for k in range(1, 101)])
    assert len(list(table.every_row())) == 250


@pytest.mark.parametrize(
    ("kind", "source", "target", "how"),
    [
        ("t", ["ab", "c"], ["AB", "C"], "only by case"),
        ("t", ["ab ", "c"], ["ab", "c  "], "only by trailing spaces"),
        ("t", [" ab", "c"], ["ab", "c\t"], "only by padding"),
        ("t", ["abc", "def"], ["ab", "de"], "cut short in the target"),
        ("t", ["", None], [None, ""], "only by NULL against empty text"),
        ("i", ["1", "2"], [None, None], "always NULL in the target"),
        ("n", ["1.234", "2.005"], ["1.23", "2.01"], "only by rounding"),
        ("n", ["1.234", "2.5"], ["1.23", "2.6"], ""),
        (
            "s",
            ["2026-03-01 10:00:00", "2026-03-01 23:00:00"],
            ["2026-03-01 12:00:00", "2026-03-02 01:00:00"],
            "always 2 hours later in the target",
        ),
        ("t", ["2026-03-01", "2026-03-05"], ["2026-02-28", "2026-03-04"], "always 1 day earlier in the target"),
        ("t", ["7.50", "1"], ["7,5", "01"], "only in how the numbers are written"),
        ("t", ["ab", "c"], ["AB", "d"], ""),
    ],
)
def test_a_column_is_diagnosed_only_if_all_its_differences_agree(space, kind, source, target, how):
    result = compared(space, *(rows(f"k:i v:{kind}", *zip("12", side, strict=True)) for side in (source, target)), "k")
    assert result.tables[1].rows == (("v", "2", how),)
    assert how in result.actual and "hours" not in result.discreet


@pytest.mark.parametrize(
    ("source", "target", "key", "verdict", "expected"),
    [
        ("1a 2b", "2b 1a", "", "Pass", (0, 0, 0)),
        ("1a 2b", "1a 2b 2b", "", "Fail", (0, 1, 0)),
        ("1a 1a 1a 2b", "1a 2b 2b 2b", "", "Fail", (2, 2, 0)),
        ("1a 1a", "1a 1a", "", "Pass", (0, 0, 0)),
        ("1a 1a", "1a 1a", "k", "Fail", (0, 0, 0)),
        ("1b", "1a 1b", "k", "Fail", (0, 1, 0)),
        ("1a 1b 2c", "1a 1c 2d", "k", "Fail", (0, 0, 2)),
        ("1a 2b 2b", "1a", "k", "Fail", (2, 0, 0)),
        ("_a 1b", "1b _a", "k", "Pass", (0, 0, 0)),
        ("_a", "_b", "k", "Fail", (0, 0, 1)),
        ("_a _a", "_a _a", "k", "Fail", (0, 0, 0)),
        ("1_ 1a", "1a 1_", "k v", "Pass", (0, 0, 0)),
        ("1a", "", "k", "Fail", (1, 0, 0)),
        ("", "1a", "", "Fail", (0, 1, 0)),
        ("", "", "k", "Review", (0, 0, 0)),
    ],
)
def test_rows_pair_by_key_or_as_bags(space, source, target, key, verdict, expected):
    sides = [
        rows("k:i v", *(tuple(None if c == "_" else c for c in row) for row in side.split()))
        for side in (source, target)
    ]
    for form in (sides, map(long, sides)):
        result = compared(space, *form, key)
        assert (result.verdict, counts(result)) == (verdict, expected)


@pytest.mark.parametrize(("key", "expected"), [("id", (1, 1, 1)), ("", (2, 2, 0))])
def test_wide_rows_taken_in_slices_give_the_same_counts(space, monkeypatch, key, expected):
    for module in ("tables", "differences", "bags"):
        monkeypatch.setattr(f"xltest.checks.{module}.COLUMNS_THAT_SPILL", 1)
    for module in ("tables", "bags"):
        monkeypatch.setattr(f"xltest.checks.{module}.CELLS_IN_MEMORY", 4)
    assert counts(compared(space, long(SHOP, 1), long(COPY, 1), key)) == expected


def test_a_repeated_key_fails_whatever_the_tolerance_and_however_it_is_written(space):
    source, target = rows("k:i", "1"), rows("k", "1", "2", "02")
    result = compared(space, source, target, "k", tolerance=tolerance(rows="9"))
    assert (result.verdict, result.actual.splitlines()[0]) == ("Fail", "1 key repeated in the target (k)")
    assert result.tables[-1].rows == (("02", "2"),)


def test_a_key_with_few_values_does_not_make_the_join_explode(space):
    many = replace(
        rows("k:i v:i"), count=200_000, storage=OnDisk("(select '1' c0, i::varchar c1 from range(200000) r(i))")
    )
    assert compared(space, many, many, "k").actual.startswith("1 key repeated in the source")


@pytest.mark.parametrize(
    ("allowed", "verdict", "different"),
    [
        (tolerance("5%"), "Fail", 0),
        (tolerance("4.99%"), "Fail", 1),
        (tolerance(takings="10 above"), "Fail", 0),
        (tolerance(takings="10 below"), "Fail", 1),
        (tolerance(rows="3"), "Pass", 1),
        (tolerance(rows="2"), "Fail", 1),
        (tolerance("10", rows="50%"), "Pass", 0),
    ],
)
def test_tolerance_in_a_comparison(space, allowed, verdict, different):
    result = compared(space, SHOP, COPY, "id", tolerance=allowed)
    assert (result.verdict, counts(result)) == (verdict, (1, 1, different))


@pytest.mark.parametrize(
    ("source", "target", "expected"),
    [
        ("1 2", "2 3", (0, 0, 0)),
        ("10 50 90", "50.5 89.5", (1, 0, 0)),
        ("10 10 10", "10.5 9.5 12", (1, 1, 0)),
    ],
)
def test_tolerance_without_a_key_pairs_the_nearest(space, source, target, expected):
    result = compared(space, rows("v:n", *source.split()), rows("v:n", *target.split()), tolerance=tolerance("1"))
    assert counts(result) == expected


def test_tolerance_without_a_key_in_two_columns(space):
    source, target = (
        rows("a:n b:n", ("10.001", "5"), ("10.002", "7")),
        rows("a:n b:n", ("10.002", "5"), ("10.001", "7")),
    )
    assert compared(space, source, target, tolerance=tolerance("0.01")).actual == "2 rows match, 2 within tolerance"


def test_a_tolerance_reads_the_amounts_of_two_files_but_not_their_codes(space):
    source, target = rows("k code amount", ("a", "007", "10.00")), rows("k code amount", ("a", "7", "10,01"))
    assert compared(space, source, target, "k", tolerance=tolerance("0.01")).tables[1].rows[0][0] == "code"
    assert (
        compared(space, source, target, pairing=Pairing(ignore=("code",)), tolerance=tolerance("1%")).verdict == "Pass"
    )


def test_a_time_tolerance_covers_only_times(space):
    source = rows("k:i at:s n:i", ("1", "2026-03-01 10:00:00", "1"), ("2", "2026-03-01 10:00:00", "1"))
    target = rows("k:i at:s n:i", ("1", "2026-03-01 10:00:05", "2"), ("2", "2026-03-01 10:00:05.000001", "1"))
    result = compared(space, source, target, "k", tolerance=tolerance("5 s"))
    assert [row[:2] for row in result.tables[1].rows] == [("at", "1"), ("n", "1")]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"tolerance": tolerance("1%")}, "could cover id, takings"),
        ({"tolerance": tolerance(taking="1")}, "Did you mean 'Takings'"),
        ({"tolerance": tolerance(id="1"), "key": "id"}, "pairs the rows"),
        ({"tolerance": tolerance(takings="5 s")}, "does not fit"),
        ({"key": "idd"}, "no column 'idd'"),
        ({"pairing": Pairing(ignore=("lnd",))}, "no column 'lnd' to ignore"),
        ({"pairing": Pairing(map=(("id", "nr"),))}, "no column 'nr' in the target"),
    ],
)
def test_what_cannot_be_meant_is_an_error(space, more, message):
    with pytest.raises(CannotCheck, match=message):
        compared(space, SHOP, COPY, **more)


def test_columns_pair_by_name_then_map_then_position(space):
    source, target = rows("cust_no:i FirstName x", ("1", "a", "p")), rows("first_name id:i y", ("a", "1", "q"))
    mapped = Pairing(ignore=("x", "y"), map=(("cust_no", "id"),))
    assert compared(space, source, target, pairing=mapped, sides=TABLES).actual == "1 row matches"
    unmapped = Pairing(ignore=("x", "y"))
    assert (
        compared(space, source, target, pairing=unmapped).actual == "1 row matches\nPaired by position: cust_no with id"
    )
    result = compared(space, source, target, pairing=unmapped, sides=TABLES)
    assert result.verdict == "Fail"
    assert result.actual.startswith("Column only in the source: cust_no\nColumn only in the target: id")
    assert compared(space, SHOP, SHOP, pairing=Pairing(ignore=("id", "land", "takings"))).verdict == "Error"


def test_options_loosen_text(space):
    source, target = long(rows("k v w", ("A", "Abc ", " "))), long(rows("k v w", ("a", "abc", None)))
    loose = Options(ignore_case=True, trim=True, empty_is_null=True)
    assert compared(space, source, target, "k", options=loose).verdict == "Pass"
    assert counts(compared(space, source, target, "k", options=Options(ignore_case=True))) == (0, 0, 1)


def test_an_empty_field_of_a_file_is_null_or_empty(space):
    file, table = rows("k:i v", ("1", None), ("2", None), from_file=True), rows("k:i v", ("1", ""), ("2", None))
    assert [compared(space, long(file), long(table), key).verdict for key in ("k", "")] == ["Pass", "Pass"]


@pytest.mark.parametrize("key", ["k", ""])
def test_a_mixed_column_against_text_goes_by_each_value(space, key):
    def against(*texts):
        mixed = rows("k:i v:m", ("1", "i1"), ("2", "t007"), ("3", "f2.5"), ("4", "tabc"))
        return compared(space, long(mixed), long(rows("k:i v", *zip("1234", texts, strict=True))), key).verdict

    assert (against("1.0", "007", "2.50", "abc"), against("1", "7", "2.5", "abc")) == ("Pass", "Fail")


@pytest.mark.parametrize("head", [0, 1, 9])
@pytest.mark.parametrize(
    ("texts", "delimiter", "kind", "meant", "outcome"),
    [
        (["1", "1,500", "7,50"], "", "n", ["1", "1.5", "7.5"], "Pass"),
        (["1", "1,500", "7.5"], "", "n", ["1", "1500", "7.5"], "Pass"),
        (["1", "1.500", "7,5"], ";", "n", ["1", "1.500", "7.5"], "Fail"),
        (["1", "1,500"], ",", "n", ["1", "1500"], "Pass"),
        (["1", "1,500"], ";", "n", ["1", "1.5"], "Pass"),
        (["1", "1,500"], "\t", "n", ["1", "1500"], "decimal="),
        (["1", "1.500"], ";", "n", ["1", "1.500"], "decimal="),
        (["04/03/2026", "25/03/2026"], ",", "d", ["2026-03-04", "2026-03-25"], "Pass"),
        (["04/03/2026", "03/25/2026"], ",", "d", ["2026-03-04", "2026-03-25"], "Fail"),
        (["04/03/2026", "05/03/2026"], ",", "d", ["2026-03-04", "2026-03-05"], "date format"),
        (["03/03/2026"], ",", "d", ["2026-03-03"], "Pass"),
        (["04.03.2026", "25.03.2026"], ";", "t", ["2026-03-04", "2026-03-25"], "Pass"),
    ],
)
def test_a_files_notation_is_settled_by_all_its_values(space, head, texts, delimiter, kind, meant, outcome):
    file = rows("k v", *zip("123", texts, strict=False), from_file=True, delimiter=delimiter)
    sides = long(file, head), rows(f"k:i v:{kind}", *zip("123", meant, strict=False))
    if outcome in ("Pass", "Fail"):
        assert compared(space, *sides, "k").verdict == outcome
    else:
        with pytest.raises(CannotCheck, match=outcome):
            compared(space, *sides, "k")


@pytest.mark.parametrize(
    ("layout", "text"),
    [
        ("DD/MM/YYYY", "04/03/2026"),
        ("MM/DD/YY", "3/4/26"),
        ("DDMMYYYY", "04032026"),
        ("DD-MON-YY HH24:MI:SS", "04-MAR-26 00:00:00"),
    ],
)
def test_date_format_settles_the_order(space, layout, text):
    sides = rows("v", text, from_file=True), rows("v:d", "2026-03-04")
    assert [
        compared(space, *form, options=Options(date_format=layout)).verdict for form in (sides, map(long, sides))
    ] == ["Pass"] * 2


@pytest.mark.parametrize(
    ("source", "target", "verdict"),
    [
        ("s 2026-07-01 12:00:00", "s 2026-07-01 10:00:00", "Pass"),
        ("s 2026-07-01 12:00:00", "s 2026-07-01 12:00:00", "Fail"),
        ("s 2026-07-01 12:00:00", "z 2026-07-01 11:00:00+01", "Pass"),
        ("d 2026-07-01", "d 2026-07-01", "Pass"),
        ("d 2026-07-01", "s 2026-07-01 00:00:00", "Pass"),
        ("d 2026-07-01", "z 2026-07-01 00:00:00+02", "Pass"),
    ],
)
def test_an_unzoned_time_is_in_its_connections_zone(space, source, target, verdict):
    sides = (
        rows(f"k v:{source[0]}", ("a", source[2:]), timezone="Europe/Berlin"),
        rows(f"k v:{target[0]}", ("a", target[2:])),
    )
    assert {compared(space, *form, key).verdict for key in ("k", "") for form in (sides, map(long, sides))} == {verdict}


def test_source_in_target_allows_extra_rows_only(space):
    def verdict(source):
        return compared(space, rows("v", *source), rows("v", *"abc"), agreement=SourceInTarget).verdict

    assert [verdict(each) for each in ("ab", "ad", "aa", "")] == ["Pass", "Fail", "Fail", "Review"]


def count(number):
    return Reading(rows("n:i", str(number)), aggregate=True, count_only=True)


def plain(number):
    return Reading(rows("a b").counted(number))


@pytest.mark.parametrize(
    ("source", "target", "more", "verdict", "actual"),
    [
        (plain(500), plain(500), {}, "Pass", "Source 500 rows, target 500 rows"),
        (plain(500), count(500), {}, "Pass", "Source 500 rows, target 500 rows"),
        (count(4), count(3), {}, "Fail", "Source 4, target 3"),
        (
            count(400),
            count(3),
            {"tolerance": tolerance(rows="5")},
            "Fail",
            "Source 400, target 3, variance -397 (99.2%)",
        ),
        (count(7), count(3), {"tolerance": tolerance(rows="5")}, "Pass", "Source 7, target 3, variance -4 (57.1%)"),
        (plain(200), count(190), {"tolerance": tolerance("5%")}, "Pass", "variance -10 (5.0%)"),
        (plain(0), count(0), {}, "Review", "proves nothing"),
        (count(0), count(0), {}, "Review", "proves nothing"),
        (count(0), count(0), {"may_be_empty": True}, "Pass", "Source 0, target 0"),
        (rows("n:i", "500"), rows("n:i", "499"), {}, "Review", "may be a count"),
        (rows("n:i", "500"), count(500), {}, "Pass", "500"),
        (rows("n:i", "0"), rows("n:i", "0"), {}, "Review", ""),
        (Reading(rows("a n:i", ("x", "9")), aggregate=True), plain(7), {}, "Review", "figures"),
    ],
)
def test_counts_match(space, source, target, more, verdict, actual):
    result = compared(space, source, target, agreement=CountsMatch, **more)
    assert result.verdict == verdict and actual in result.actual


def test_grouped_figures_are_compared_by_group_and_shown_when_within_tolerance(space):
    def grouped(*data):
        return Reading(rows("land n:i", *data), aggregate=True, grouped_by=("land",))

    source, more = grouped(("DE", "100"), ("FR", "50")), {"agreement": CountsMatch, "tolerance": tolerance("10%")}
    passed = compared(space, source, grouped(("DE", "110"), ("FR", "50")), **more)
    assert (passed.verdict, passed.actual) == ("Pass", "2 rows match, 1 within tolerance")
    assert passed.tables[0].rows == (
        ("Within tolerance", "DE", "100", "110", "+10 (10.0%)"),
        ("Equal", "FR", "50", "50", "0"),
    )
    assert counts(compared(space, source, grouped(("DE", "111"), ("IT", "50")), **more)) == (1, 1, 1)


def test_one_row_of_totals_is_not_excused_as_one_offending_row(space):
    source, target = (Reading(rows("n:i total:n", ("4", total)), aggregate=True) for total in ("1000", "77"))
    result = compared(space, source, target, tolerance=tolerance(rows="5"))
    assert (result.verdict, result.actual) == ("Fail", "n: source 4, target 4; total differs: source 1000, target 77")
    assert "77" not in result.discreet


def test_the_targets_primary_key_pairs_rows_unless_it_is_ignored(space):
    target = Reading(COPY, primary_key=("ID",))
    assert counts(compared(space, SHOP, target)) == (1, 1, 1)
    assert counts(compared(space, SHOP, target, pairing=Pairing(ignore=("id",)))) == (2, 2, 0)


def declared(text):
    dialect, kind, words = text.split(" ", 2)
    size = [int(each) for each in words.rstrip(")").partition("(")[2].split(",") if each] + [None, None]
    column = Column("v", Kind(kind), words, *([None, *size[:2]] if kind == "n" else size[:1]))
    return Reading(rows("v"), declared=(column,), dialect=dialect)


@pytest.mark.parametrize(
    ("source", "target", "verdict"),
    [
        ("postgresql b BOOLEAN", "mysql i TINYINT(1)", "Pass"),
        ("postgresql b BOOLEAN", "mysql i BIGINT", "Fail"),
        ("postgresql u UUID", "mysql t CHAR(36)", "Pass"),
        ("postgresql u UUID", "mysql t CHAR(20)", "Fail"),
        ("postgresql u UUID", "postgresql t TEXT", "Fail"),
        ("postgresql j JSONB", "mysql t LONGTEXT", "Pass"),
        ("postgresql z TIMESTAMPTZ", "mysql s DATETIME(6)", "Pass"),
        ("postgresql s TIMESTAMP", "mysql d DATE", "Fail"),
        ("postgresql t VARCHAR(20)", "duckdb t VARCHAR", "Pass"),
        ("duckdb t VARCHAR", "postgresql t VARCHAR(20)", "Fail"),
        ("postgresql t TEXT", "mysql t VARCHAR(20)", "Fail"),
        ("postgresql t TEXT", "mysql t VARCHAR(255)", "Fail"),
        ("postgresql n NUMERIC", "mysql n DECIMAL(20,4)", "Fail"),
        ("postgresql n NUMERIC", "postgresql n NUMERIC(20,4)", "Fail"),
        ("postgresql t VARCHAR(20)", "mysql t VARCHAR(10)", "Fail"),
        ("postgresql n NUMERIC(12,2)", "mysql n DECIMAL(12,2)", "Pass"),
        ("postgresql n NUMERIC(12,2)", "mysql n DECIMAL(12,1)", "Fail"),
        ("postgresql n NUMERIC(12,2)", "mysql f DOUBLE", "Fail"),
        ("postgresql i BIGINT", "mysql i INT", "Fail"),
        ("postgresql i BIGINT", "sqlite i INTEGER", "Pass"),
        ("postgresql d DATE", "sqlite t TEXT", "Pass"),
        ("sqlite i INTEGER", "sqlite t TEXT", "Fail"),
        ("sqlite d DATE", "sqlite t TEXT", "Fail"),
        ("sqlite t VARCHAR(20)", "sqlite t VARCHAR(10)", "Fail"),
    ],
)
def test_columns_match_across_databases(space, source, target, verdict):
    assert compared(space, declared(source), declared(target), agreement=ColumnsMatch).verdict == verdict


def test_a_type_that_nothing_shows_is_not_taken_to_match(space):
    unseen = Reading(rows("v"), dialect="sqlite")
    assert compared(space, unseen, unseen, agreement=ColumnsMatch).verdict == "Review"


def test_columns_match_names_a_dropped_column(space):
    result = compared(space, SHOP, rows("id:i land"), agreement=ColumnsMatch, sides=(QUERY, QUERY))
    assert (result.verdict, result.actual) == ("Fail", "Column only in the source: takings")


def test_work_that_runs_out_of_memory_is_tried_again_in_slices(space):
    def gathered(where):
        return lambda within: (
            f"""select len(list(repeat('x', 200) || k0)) n from range(400000) r(k0)
            where {where} or {within}"""
        )

    space.duckdb().execute("set memory_limit = '50MB'")
    table, slices = column.store_sliced(space, gathered("false"), "k0", 400_000, 1)
    assert slices > 1
    assert column.fetch(space, f"select sum(n) from {table}") == [(400_000,)]
    with pytest.raises(CannotCheck, match="too wide to check in the memory allowed"):
        column.store_sliced(space, gathered("true"), "k0", 400_000, 1)
