"""Each database's values arrive exactly, and the same by every route."""

import pytest

from xltest.model.problems import CannotCheck
from xltest.model.table import Kind
from xltest.table.collect import every_row

LONG = "123456789012345678901234567890123456789012345.123456789012345678"
KEY = "123456789012345678901234567890"
TRICKY = "a\tb\nc\rd\\N\\\\e\"'é😀\x0b\x08\x0c "
LITERAL = "'" + TRICKY.replace("'", "''") + "'"

# Type, SQL for a value, its kind and its text.
VALUES = {
    "postgres": [
        ("numeric(30)", KEY, Kind.DECIMAL, KEY),
        ("numeric", LONG, Kind.DECIMAL, LONG),
        ("numeric", "'NaN'", Kind.DECIMAL, "NaN"),
        ("bigint", "9007199254740993", Kind.INTEGER, "9007199254740993"),
        ("real", "0.1", Kind.FLOAT, "0.1"),
        ("float8", "0.1::float8 + 0.2", Kind.FLOAT, "0.30000000000000004"),
        ("text", LITERAL, Kind.TEXT, TRICKY),
        ("text", "''", Kind.TEXT, ""),
        ("text", r"'\N'", Kind.TEXT, r"\N"),
        ("char(6)", r"' a\'", Kind.TEXT, " a\\"),
        ("char(3)", "''", Kind.TEXT, ""),
        ("varchar(6)", "'a  '", Kind.TEXT, "a  "),
        ("boolean", "true", Kind.BOOLEAN, "t"),
        ("date", "'9999-12-31'", Kind.DATE, "9999-12-31"),
        ("date", "'infinity'", Kind.DATE, "infinity"),
        ("timestamp", "'2026-03-01 10:00:00.123456'", Kind.TIMESTAMP, "2026-03-01 10:00:00.123456"),
        ("timestamptz", "'2026-03-01 10:00+02'", Kind.INSTANT, "2026-03-01 13:30:00+05:30"),
        ("time", "'24:00'", Kind.TIME, "24:00:00"),
        ("money", "-1234.5", Kind.DECIMAL, "-1234.50"),
        ("money", "0.05", Kind.DECIMAL, "0.05"),
        ("bytea", r"'\x00ff5c'", Kind.BINARY, r"\x00ff5c"),
        ("jsonb", """'{"a":"\\n"}'""", Kind.JSON, '{"a": "\\n"}'),
        ("uuid", f"'{'A' * 32}'", Kind.UUID, "aaaaaaaa-aaaa-aaaa-aaaa-aaaaaaaaaaaa"),
        ("int[]", "'{1,2}'", Kind.TEXT, "{1,2}"),
    ],
    "mariadb": [
        ("decimal(65,18)", LONG, Kind.DECIMAL, LONG),
        ("bigint unsigned", "18446744073709551615", Kind.INTEGER, "18446744073709551615"),
        ("int(6) zerofill", "42", Kind.INTEGER, "42"),
        ("float", "0.1", Kind.FLOAT, "0.1"),
        ("float", "1234567", Kind.FLOAT, "1234567.0"),
        ("double", "0.1e0 + 0.2e0", Kind.FLOAT, "0.30000000000000004"),
        ("text", LITERAL.replace("\\", "\\\\"), Kind.TEXT, TRICKY),
        ("text", r"'a\0b'", Kind.TEXT, "a\0b"),
        ("text", "repeat('é', 300)", Kind.TEXT, "é" * 300),
        ("varchar(9) character set latin1", "'þÿý '", Kind.TEXT, "þÿý "),
        ("varchar(3)", "''", Kind.TEXT, ""),
        ("char(6)", "' a'", Kind.TEXT, " a"),
        ("enum('a','b')", "'b'", Kind.TEXT, "b"),
        ("date", "'0000-00-00'", Kind.DATE, "0000-00-00"),
        ("datetime(6)", "'9999-12-31 23:59:59.999999'", Kind.TIMESTAMP, "9999-12-31 23:59:59.999999"),
        ("time", "'-838:59:59'", Kind.TIME, "-838:59:59"),
        ("year", "2026", Kind.INTEGER, "2026"),
        ("bit(9)", "b'100000001'", Kind.INTEGER, "257"),
        ("varbinary(9)", "x'00fffe5c09'", Kind.BINARY, r"\x00fffe5c09"),
    ],
    "duckdb": [
        ("hugeint", KEY, Kind.INTEGER, KEY),
        ("decimal(38,18)", "-0.000000000000000001", Kind.DECIMAL, "-0.000000000000000001"),
        ("decimal(3,3)", "-0.5", Kind.DECIMAL, "-0.500"),
        ("float", "0.1", Kind.FLOAT, "0.1"),
        ("double", "'inf'", Kind.FLOAT, "inf"),
        ("varchar collate nocase", LITERAL, Kind.TEXT, TRICKY),
        ("varchar", "'a' || chr(0)", Kind.TEXT, "a\0"),
        ("varchar", "''", Kind.TEXT, ""),
        ("date", "'infinity'", Kind.DATE, "infinity"),
        ("timestamp_ns", "'2026-03-01 10:00:00.123456789'", Kind.TIMESTAMP, "2026-03-01 10:00:00.123456789"),
        ("timestamptz", "'2026-03-01 10:00:00+02'", Kind.INSTANT, "2026-03-01 13:30:00+05:30"),
        ("blob", r"'\x00\xFF'", Kind.BINARY, r"\x00ff"),
        ("enum('a','b')", "'b'", Kind.TEXT, "b"),
        ("int[]", "[1, 2]", Kind.TEXT, "[1, 2]"),
    ],
    "sqlite": [
        ("integer", "9007199254740993", Kind.INTEGER, "9007199254740993"),
        ("real", "0.1 + 0.2", Kind.FLOAT, "0.30000000000000004"),
        ("real", "1e999", Kind.FLOAT, "inf"),
        ("text", LITERAL, Kind.TEXT, TRICKY),
        ("text", "'a' || char(0) || 'b'", Kind.TEXT, "a\0b"),
        ("text", "''", Kind.TEXT, ""),
        ("timestamp", "'2026-03-01 10:00:00'", Kind.TEXT, "2026-03-01 10:00:00"),
        ("blob", "x'00ff'", Kind.BINARY, r"\x00ff"),
    ],
}
IN_INDIA = {"postgres": "set time zone 'Asia/Kolkata'", "duckdb": "set global TimeZone = 'Asia/Kolkata'"}


@pytest.mark.parametrize("pairs", [1, 80])
def test_values_are_exact_by_every_route(database_kind, pairs, new_database, connect, space):
    types, literals, kinds, texts = zip(*VALUES[database_kind], strict=True)
    two_rows = f"({', '.join(literals)}), ({', '.join(['null'] * len(types))})"
    url = new_database(
        database_kind,
        f"create table t ({', '.join(f'c{at} {each}' for at, each in enumerate(types))})",
        f"insert into t values {', '.join([two_rows] * pairs)}",
    )
    session = connect(url, init_sql=IN_INDIA.get(database_kind, []))
    expected = [texts, (None,) * len(texts)] * pairs

    whole, counted = (session.run("select * from t", space, whole=whole) for whole in (True, False))

    assert list(every_row(whole, space)) == expected
    for rows in (whole, counted, session.table("t", space, whole=False)):
        assert (rows.count, list(rows.head)) == (2 * pairs, expected[:100])
        assert tuple(column.kind for column in rows.columns) == kinds


@pytest.mark.parametrize(("kind", "fast_route"), [("postgres", "_copy"), ("mariadb", "_unpack")])
def test_the_fast_route_gives_the_rows_of_the_plain_one(kind, fast_route, new_database, connect, space, monkeypatch):
    chosen = [each for each in VALUES[kind] if not each[0].endswith(("float", "zerofill"))]
    types, literals, _, _ = zip(*chosen, strict=True)
    url = new_database(
        kind,
        f"create table t (id int, {', '.join(f'c{at} {each}' for at, each in enumerate(types))})",
        f"insert into t values {', '.join(f'''({id}, {', '.join(literals)})''' for id in range(150))}",
    )
    session, sql = connect(url), "select t.*, id / 7, id * 1e0 / 7, round(id / 3, 1), null from t order by id desc"
    connection = session.connect(space)
    taken, fast = [], getattr(connection, fast_route)
    monkeypatch.setattr(connection, fast_route, lambda *given, **named: taken.append(1) or fast(*given, **named))

    quick = session.run(sql, space, whole=True)
    plain = connection.run(sql, space, whole=True, writes=True) if kind == "postgres" else None
    plain = plain or connection._fetch(sql, space, whole=True, only_result=True)

    assert taken == [1]
    assert (quick.columns, quick.head) == (plain.columns, plain.head)
    assert list(every_row(quick, space)) == list(every_row(plain, space))


@pytest.mark.parametrize("whole", [True, False])
@pytest.mark.parametrize(
    ("sql", "names", "rows"),
    [
        ("select 1 as a, 2 as a", ["a", "a"], [("1", "2")]),
        ("select 1 as a where 1 = 0", ["a"], []),
        ("select '' as a -- a note", ["a"], [("",)]),
        ("/* first */ select ':x 5% %s ?' as a", ["a"], [(":x 5% %s ?",)]),
        ("with q as (select 2 as a) select a from q union all select 1 order by 1", ["a"], [("1",), ("2",)]),
        ("select * from (select 1 as a union select 2 order by 1 desc limit 1) q", ["a"], [("2",)]),
        ("select 'x' as a order by 1 limit 1", ["a"], [("x",)]),
    ],
)
def test_queries_reach_the_database_as_typed(database_kind, sql, names, rows, whole, new_database, connect, space):
    result = connect(new_database(database_kind)).run(sql, space, whole=whole)
    assert ([column.name for column in result.columns], list(result.head)) == (names, rows)


SERIES = {
    "postgres": "(select generate_series(1, {}) as n) s",
    "mariadb": "(select seq as n from seq_1_to_{}) s",
    "duckdb": "generate_series(1, {}) s(n)",
    "sqlite": "(with recursive r(n) as (select 1 union all select n + 1 from r where n < {}) select n from r) s",
}


@pytest.mark.parametrize("value", ["null", "''", "n"])
def test_a_long_result_of_one_column(database_kind, value, new_database, connect, space):
    session, sql = connect(new_database(database_kind)), f"select {value} from {SERIES[database_kind].format(60_000)}"
    expected = [({"null": None, "''": "", "n": str(n)}[value],) for n in range(1, 60_001)]
    assert list(every_row(session.run(sql, space, whole=True), space)) == expected
    counted = session.run(sql, space, whole=False)
    assert (counted.count, list(counted.head), counted.is_whole) == (60_000, expected[:100], False)


@pytest.mark.parametrize("size", [248, 249, 250, 251, 252, 65_534, 65_536, 3_000_000])
def test_mariadb_rows_of_any_length(size, new_database, connect, values):
    session = connect(new_database("mariadb"))
    assert values(session, f"select repeat('x', {size}) from seq_1_to_3") == [("x" * size,)] * 3


def test_a_mariadb_row_that_is_too_long_to_pack_is_an_error(new_database, connect, space, values):
    session, sql = connect(new_database("mariadb")), "select repeat('x', 9000000), repeat('y', 9000000)"
    with pytest.raises(CannotCheck, match="max_allowed_packet"):
        values(session, sql)
    assert values(session, "select length(repeat('x', 9))") == [("9",)]
    # These fill more than one packet each.
    assert values(session, "select repeat('x', 16777216) from seq_1_to_2") == [("x" * 2**24,)] * 2


def test_sqlite_columns_are_typed_by_all_their_values(new_database, connect, space):
    sql = f"select case when n < 9000 then n else 'x' end from {SERIES['sqlite'].format(9000)}"
    rows = connect(new_database("sqlite")).run(sql, space, whole=True)
    assert (rows.columns[0].kind, rows.head[0]) == (Kind.MIXED, ("i1",))


@pytest.mark.parametrize(
    ("kind", "setting", "sql", "expected"),
    [
        ("postgres", "set datestyle = 'German'", "select date '2026-03-01'", [("2026-03-01",)]),
        ("postgres", "set extra_float_digits = -5", "select 1.23456789012::float8", [("1.23456789012",)]),
        ("mariadb", "set sql_select_limit = 1", "select 1 union select 2", [("1",), ("2",)]),
        ("mariadb", "set names latin1", "select 'é'", [("é",)]),
    ],
)
def test_a_servers_settings_do_not_change_values(kind, setting, sql, expected, new_database, connect, values):
    assert values(connect(new_database(kind), init_sql=setting), sql) == expected


@pytest.mark.parametrize(
    ("kind", "sql"),
    [
        ("postgres", "show work_mem"),
        ("postgres", "explain select 1"),
        ("mariadb", "show tables"),
        ("mariadb", "describe t"),
        ("sqlite", "pragma table_info(t)"),
        ("sqlite", "explain query plan select * from t"),
        ("duckdb", "describe t"),
        ("duckdb", "show tables"),
        ("duckdb", "explain analyze select 1"),
    ],
)
def test_statements_that_show_things_are_reads(kind, sql, new_database, connect, values):
    assert len(values(connect(new_database(kind, "create table t (a int)")), sql)) == 1
