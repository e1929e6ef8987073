"""Whether the target's types can hold the source's values."""

from tests.compare.sides import Side, check, match, rows
from xltest.checks.column_types import Type, alike
from xltest.model.table import Column, Kind

TYPES = [
    ("postgres boolean", "mariadb tinyint(1)", "Pass"),
    ("postgres boolean", "mariadb bigint", "Fail"),
    ("postgres uuid", "mariadb char(36)", "Pass"),
    ("postgres uuid", "mariadb char(32)", "Pass"),
    ("postgres uuid", "mariadb char(31)", "Fail"),
    ("postgres uuid", "mariadb binary(16)", "Pass"),
    ("postgres uuid", "postgres text", "Fail"),
    ("postgres jsonb", "mariadb longtext", "Pass"),
    ("postgres timestamptz", "mariadb datetime(6)", "Pass"),
    ("postgres timestamp", "mariadb date", "Fail"),
    ("mariadb date", "postgres timestamp", "Fail"),
    ("postgres varchar(20)", "duckdb varchar", "Pass"),
    ("duckdb varchar", "postgres varchar(20)", "Fail"),
    ("postgres text", "mariadb varchar(20)", "Fail"),
    ("postgres text", "mariadb varchar(255)", "Fail"),
    ("postgres varchar(20)", "mariadb varchar(10)", "Fail"),
    ("postgres numeric", "mariadb decimal(20,4)", "Fail"),
    ("postgres numeric", "postgres numeric(20,4)", "Fail"),
    ("postgres numeric", "mariadb int", "Fail"),
    ("postgres numeric(12,2)", "mariadb decimal(12,2)", "Pass"),
    ("postgres numeric(12,2)", "mariadb decimal(12,1)", "Fail"),
    ("postgres numeric(12,2)", "mariadb double", "Fail"),
    ("mariadb decimal(9,0)", "postgres int", "Pass"),
    ("mariadb decimal(9,2)", "postgres int", "Fail"),
    ("mariadb decimal(1,1)", "postgres boolean", "Fail"),
    ("mariadb int", "mariadb int", "Pass"),
    ("mariadb int", "mariadb bigint", "Fail"),
    ("mariadb int", "postgres bigint", "Pass"),
    ("mariadb int", "postgres int", "Pass"),
    ("mariadb bigint", "postgres int", "Fail"),
    ("postgres bigint", "mariadb int", "Fail"),
    ("postgres bigint", "sqlite integer", "Pass"),
    ("postgres date", "sqlite text", "Pass"),
    ("sqlite integer", "sqlite text", "Fail"),
    ("sqlite date", "sqlite text", "Fail"),
    ("sqlite varchar(20)", "sqlite varchar(10)", "Fail"),
    ("sqlite real", "postgres decimal(9,2)", "Pass"),
    ("postgres decimal(9,2)", "sqlite real", "Pass"),
    ("mariadb real", "sqlite decimal(9,2)", "Fail"),
    ("sqlite ", "mariadb date", "Pass"),
    ("sqlite numeric", "mariadb int", "Fail"),
    ("sqlite numeric", "mariadb date", "Fail"),
]


def test_columns_match_across_databases(project, new_database):
    tables, cases = {}, []
    for number, (*sides, _) in enumerate(TYPES):
        lines = []
        for label, (kind, _, words) in zip(("Source", "Target"), (side.partition(" ") for side in sides), strict=True):
            tables.setdefault(kind, []).append(f"create table {label.lower()}{number} (v {words})")
            lines.append(f"{label} ({kind}): {label.lower()}{number}")
        cases.append(("\n".join(lines), "Columns match"))
    project.settings(**{kind: new_database(kind, *statements) for kind, statements in tables.items()})
    found = project.run(*cases)
    assert [(*sides, result.verdict) for (*sides, _), result in zip(TYPES, found, strict=True)] == TYPES


def test_oracles_types():
    """The tests have no Oracle to ask."""
    flag, number = Column("v", Kind.DECIMAL, "NUMBER(1)", precision=1, scale=0), Column("v", Kind.DECIMAL, "NUMBER")
    text, whole = Column("v", Kind.TEXT, "TEXT"), Column("v", Kind.INTEGER, "INT")
    moment = Column("v", Kind.TIMESTAMP, "TIMESTAMP")
    for source, target, expected in [
        (flag, Column("v", Kind.BOOLEAN, "BOOLEAN"), True),
        (Column("v", Kind.DATE, "DATE"), moment, True),
        (number, whole, False),
        (text, whole, False),
        (text, moment, False),
    ]:
        assert alike(Type(source, "oracle"), Type(target, "postgresql")) is expected


def test_a_declared_type_whose_values_are_mixed_stands_for_numbers_only():
    mixed = Type(Column("v", Kind.MIXED, "NUMERIC"), "sqlite")
    assert alike(mixed, Type(Column("v", Kind.INTEGER, "INT"), "mysql"))
    assert not alike(mixed, Type(Column("v", Kind.DATE, "DATE"), "mysql"))


def test_queries_show_what_types_they_can(run):
    unseen, whole = Side("select null v", "sqlite"), rows("v:i", 1)
    pairs = [(unseen, unseen, "Review"), (Side("select 1 v", "sqlite"), whole, "Pass")]
    pairs.append((rows("v:i takings:n", (1, 2)), whole, "Fail"))
    results = check(run, [(match(*sides, expected="Columns match"), verdict) for *sides, verdict in pairs])
    assert results[-1].actual.startswith("Column only in the source: takings")


def test_only_a_file_without_types_matches_by_name_and_each_difference_is_shown(project, new_database):
    parquet = f"copy (select date '2026-03-01' a) to '{project.folder / 'a.parquet'}'"
    tables = "create table wide (a bigint, b date)", "create table narrow (a int)"
    project.settings(target=new_database("duckdb", parquet, *tables))
    project.file("a.csv", "a\n1\n")
    text, typed, table = project.run(
        *((f"Source (target): {source}\nTarget: narrow", "Columns match") for source in ("a.csv", "a.parquet", "wide"))
    )
    assert (text.verdict, text.actual) == ("Pass", "1 column matches by name (a file has no types)")
    assert typed.verdict == "Fail"
    assert table.tables[0].rows == (("b", "DATE", ""), ("a", "BIGINT", "INTEGER"))
    assert table.tables[0].marked == {(0, 1), (0, 2), (1, 1), (1, 2)}
