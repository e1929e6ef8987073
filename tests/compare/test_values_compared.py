"""Two values are compared by what they mean."""

import pytest

from tests.compare.sides import MORE_THAN_A_HEAD, Side, check, counts, file, long, match, rows

BIG = "1234567890" * 5
UUID = "a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11"
NANO = "select 1 k, '2026-03-01 00:00:00.000000001'::timestamp_ns v"


def one(value, on="duckdb"):
    """A type's letter and a text, or a whole side."""
    if isinstance(value, Side):
        return value
    return rows(f"k:i v:{value[0]}", (1, value[2:]), on=on) if value else rows("k:i v", (1, None), on=on)


def berlin(value):
    return one(value, "duckdb_berlin")


def mariadb(value):
    return Side(f"select 1 k, {value} v", "mariadb")


def mixed(*values):
    """SQLite types each value by itself."""
    return Side(" union all ".join(f"select {k} k, {value} v" for k, value in enumerate(values, 1)), "sqlite")


VALUES = {
    "duckdb": [
        ("n 7.50", "n 7.5", True),
        ("i 9007199254740993", "f 9007199254740992.0", False),
        ("f 0.30000000000000004", "n 0.3", True),
        ("f 0.30000000000000004", "t 0.30000000000000004", True),
        ("f 0.300000000000001", "n 0.3", False),
        ("f 1.0", "n 1.000000000000000001", False),
        ("f 1e+20", "n 100000000000000000000", True),
        ("f inf", "f -inf", False),
        ("f -0.0", "i 0", True),
        ("n 0.1000000000000000001", "n 0.1", False),
        ("t 007", "i 7", True),
        ("t 7.4", "i 7", False),
        ("t 007", "t 7", False),
        ("t n/a", "i 0", False),
        ("t 1,234.50", "n 1234.5", True),
        ("t 1.234,50", "n 1234.5", True),
        ("t abc", "t ABC", False),
        ("t x ", "t x", False),
        ("t a\0b", "t a\0c", False),
        ("t ", None, False),
        ("t NULL", None, False),
        (None, "t a", False),
        ("i 0", None, False),
        (rows("k:i v:c", (1, None)), "i 1", False),
        ("i 1", rows("k:i v:c", (1, None)), False),
        ("d 2026-03-01", "s 2026-03-01 00:00:00", True),
        ("d 2026-03-01", Side(NANO, "duckdb"), False),
        ("s 2026-03-01 10:00:00.120", "z 2026-03-01 12:00:00.12+02", True),
        ("z 2026-03-01 10:00:00+00", "z 2026-03-01 10:00:00+02", False),
        ("t 25.03.2026", "d 2026-03-25", True),
        ("t 03/25/2026 1:05 PM", "s 2026-03-25 13:05:00", True),
        ("t 25-MAR-2026", "d 2026-03-25", True),
        ("t 2026-03-01 or so", "d 2026-03-01", False),
        ("t 2026-03-01 10:00:00", "t 2026-03-01T10:00:00", False),
        ("t 2026-03-01 13:05 PM", "s 2026-03-01 13:05:00", False),
        ("t 2026-03-01 10:00:00+", "s 2026-03-01 10:00:00", False),
        ("t 2026-03-01T10:00:00Z", "s 2026-03-01 10:00:00", True),
        ("t 2026-03-01T10:00:00Z", "s 2026-03-01 11:00:00", False),
        ("d 9999-12-31", "s 9999-12-31 00:00:00", True),
        ("c 10:00:00.000", "t 10:00", True),
        ("t 1:05 PM", "c 13:05:00", True),
        ("t 1:05 PM", "c 01:05:00", False),
        ("t 1:05 AM", "c 01:05:00", True),
        ("t 12:05 AM", "c 00:05:00", True),
        ("t 13:05 PM", "c 13:05:00", False),
        ("b t", "i 1", True),
        ("b true", "t Y", True),
        ("b t", "i 2", False),
        ("t Y", "i 1", False),
        (f"u {UUID}", "t A0EEBC999C0B4EF8BB6D6BB9BD380A11", True),
        (f"t {UUID}-", f"u {UUID}", False),
        (f"t -{UUID}", f"u {UUID}", False),
        ('j {"a": 1.0, "b": [2]}', 't {"b":[2],"a":1}', True),
        (f"j [{BIG}1]", f"j [{BIG}2]", False),
        ('j {"a": 1}', 'j {"a": "1"}', False),
        ("t [01]", "j [1]", False),
        ("x \\x00\\xff", "t 0x00FF", True),
    ],
    "postgres": [
        (one(f"n {BIG}.10", "postgres"), one(f"n {BIG}.1", "postgres"), True),
        (one(f"n {BIG}.000000000000000001", "postgres"), one(f"n {BIG}", "postgres"), False),
        ("f nan", one("n NaN", "postgres"), True),
    ],
    "mariadb": [
        (mariadb("cast('0000-00-00' as date)"), "t 0000-00-00", True),
        (mariadb("cast('0000-00-00' as date)"), None, False),
        ("t 1 day 02:00:00", mariadb("cast('26:00:00' as time)"), True),
    ],
    "mixed": [
        (mixed(7, "'x'"), rows("k:i v", (1, "7.0"), (2, "x")), True),
        (mixed(1, "'x'"), rows("k:i v", (1, "i1"), (2, "x")), False),
        (mixed("'1'", 5), rows("k:i v", (1, "1"), (2, "5")), True),
        (mixed("'007'", 5), rows("k:i v", (1, "7"), (2, "5")), False),
        (mixed("'007'", 5), rows("k:i v:i", (1, 7), (2, 5)), True),
        (mixed(7, "'x'"), mixed(7.0, "'x'"), True),
    ],
    "zones": [
        (berlin("s 2026-07-01 12:00:00"), "s 2026-07-01 10:00:00", True),
        (berlin("s 2026-07-01 12:00:00"), "s 2026-07-01 12:00:00", False),
        (berlin("s 2026-03-01 10:00:00"), "s 2026-03-01 09:00:00", True),
        (berlin("s 2026-07-01 12:00:00"), "z 2026-07-01 11:00:00+01", True),
        (berlin("d 2026-07-01"), "d 2026-07-01", True),
        (berlin("d 2026-07-01"), "s 2026-07-01 00:00:00", True),
        (berlin("d 2026-07-01"), "z 2026-07-01 00:00:00+02", True),
        ("d 2026-03-01", berlin("s 2026-03-01 00:00:00"), True),
        (berlin("s 2026-10-25 02:30:00"), "z 2026-10-25 01:30:00+00", True),
        (berlin("s 2026-10-25 02:30:00"), "z 2026-10-25 00:30:00+00", False),
        (berlin("z 2026-10-25 00:30:00+00"), berlin("z 2026-10-25 01:30:00+00"), False),
    ],
}


@pytest.mark.parametrize(("kept", "key"), [(one, "Key: k"), (long, "Key: k"), (long, "Key: k, v"), (long, "")])
@pytest.mark.parametrize("values", VALUES.values(), ids=VALUES)
def test_values_are_compared_by_what_they_mean(run, values, kept, key):
    differs = (0, 0, 1) if key == "Key: k" else (1, 1, 0)
    table = [
        (match(kept(one(source)), kept(one(target)), key), ("Pass", (0, 0, 0)) if same else ("Fail", differs))
        for source, target, same in values
    ]
    check(run, table, lambda result: (result.verdict, counts(result)))


def long_file(*data, first=(), delimiter=","):
    """With the same extra rows as `long` gives, which come before all but the `first`."""
    return file("k v", *first, *((key, "") for key in MORE_THAN_A_HEAD), *data, delimiter=delimiter)


@pytest.mark.parametrize("key", ["Key: k", ""])
def test_a_file_has_no_zone_and_no_null_of_its_own(run, key):
    pairs = [
        (berlin("d 2026-03-01"), "2026-03-01", "Pass"),
        (berlin("s 2026-03-01 10:00:00"), "2026-03-01 10:00", "Pass"),
        (one("t 2026-03-01 10:00:00"), "2026-03-01T10:00:00Z", "Pass"),
        (berlin("t 2026-03-01 10:00:00"), "2026-03-01T10:00:00Z", "Fail"),
        (one(None), "", "Pass"),
        (one("t "), "", "Pass"),
    ]
    table = [(match(side, file("k v", (1, text)), key), verdict) for side, text, verdict in pairs]
    table += [(match(long(side), long_file((1, text)), key), verdict) for side, text, verdict in pairs]
    check(run, table)


@pytest.mark.parametrize("key", ["Key: k", ""])
def test_a_mixed_column_against_text_goes_by_each_value(run, key):
    def against(*texts):
        return match(long(mixed(1, "'007'", 2.5, "'abc'")), long(rows("k:i v", *enumerate(texts, 1))), key)

    def with_eight(text):
        return match(rows("k:i v", (1, text), (2, "08")), mixed("'7'", 8), key)

    table = [(against("1.0", "007", "2.50", "abc"), "Pass"), (against("1", "7", "2.5", "abc"), "Fail")]
    check(run, [*table, (with_eight("007"), "Fail"), (with_eight("7"), "Pass")])


def test_a_sheets_true_equals_its_text_1(run):
    sheets = {"A": [["k", "v"], [1, True], [2, "x"]], "B": [["k", "v"], [1, "1"], [2, "x"], [3, 5]]}
    sheets["A"].append([3, 5])
    check(run, [(match(Side("Sheet: A"), Side("Sheet: B"), "Key: k"), "Pass")], sheets=sheets)


def test_options_loosen_text(run):
    sides = rows("k v w", ("A", "Abc ", " ")), rows("k v w", ("a", "abc", None))
    table = [
        (match(*sides, "Key: k", "Options: ignore case, trim, empty is null"), (0, 0, 0)),
        (match(*sides, "Key: k", "Options: ignore case"), (0, 0, 1)),
        (match(long(one("t Abc ")), long(one("t abc")), "Key: k", "Options: ignore case, trim"), (0, 0, 0)),
        (match(one("t "), one(None), "Key: k", "Options: empty is null"), (0, 0, 0)),
        (match(long(one("t  ")), long(one(None)), "Key: k", "Options: trim, empty is null"), (0, 0, 0)),
    ]
    check(run, table, counts)


FORMATS = [
    (["1", "1,500", "7,50"], "|", "n", ["1", "1.5", "7.5"], "Pass"),
    (["1", "1,500", "7.5"], "|", "n", ["1", "1500", "7.5"], "Pass"),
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
]


@pytest.mark.parametrize("in_head", [0, 1, 9])
def test_a_files_format_is_settled_by_all_its_values(run, in_head):
    table = []
    for texts, delimiter, kind, meant, outcome in FORMATS:
        data = list(enumerate(texts))
        source = long_file(*data[in_head:], first=data[:in_head], delimiter=delimiter)
        table.append((match(source, long(rows(f"k:i v:{kind}", *enumerate(meant))), "Key: k"), outcome))

    def outcome(result):
        options = (option for option in ("decimal=", "date format") if option in result.actual)
        return next(options) if result.verdict == "Error" else result.verdict

    check(run, table, outcome)


def test_date_format_settles_the_order(run):
    layouts = {
        "DD/MM/YYYY": "04/03/2026",
        "MM/DD/YY": "3/4/26",
        "DDMMYYYY": "04032026",
        "DD-MON-YY HH24:MI:SS": "04-MAR-26 00:00:00",
    }
    day = one("d 2026-03-04")
    table = [
        (match(*sides, f"Options: date format={layout}"), "Pass")
        for layout, text in layouts.items()
        for sides in [(file("k v", (1, text)), day), (long_file((1, text)), long(day))]
    ]
    check(run, table)
