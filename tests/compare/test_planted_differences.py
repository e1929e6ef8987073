"""Plant differences in random typed tables, in every pair of places, and require exactly the planted counts."""

import csv
import io
import itertools
import random
from datetime import date, datetime, timedelta
from decimal import Decimal

import pytest

PLACES = ["sqlite", "duckdb", "postgres", "mariadb", "csv"]
WORDS = [
    "a",
    "A",
    "a ",
    " a",
    "ä",
    "NULL",
    "007",
    "7",
    "a\tb",
    "a\nb",
    "a\\b",
    "\\N",
    "O'Neil",
    'say "hi", twice',
    "日本",
]


def _moment(chance):
    return datetime(2026, 1, 1) + timedelta(seconds=chance.randrange(10**8), microseconds=chance.choice([0, 1, 120000]))


# For each type: how to draw a value, the nearest other value, and its name in SQLite, DuckDB, PostgreSQL and MariaDB.
TYPES = {
    "whole": (lambda c: 2**53 + c.randrange(-5, 5), lambda v: v + 1, ["integer", "bigint", "numeric(20)", "bigint"]),
    "cents": (
        lambda c: Decimal(c.randrange(-(10**6), 10**6)).scaleb(-2),
        lambda v: v + Decimal("0.01"),
        ["numeric", "decimal(12,2)", "numeric(14,4)", "decimal(12,3)"],
    ),
    "exact": (
        lambda c: Decimal(f"{c.randrange(10**9)}.{c.randrange(10**18):018}"),
        lambda v: v + Decimal("1e-18"),
        ["text", "decimal(38,18)", "numeric", "decimal(65,30)"],
    ),
    "ratio": (lambda c: c.uniform(-9, 9), lambda v: v * (1 + 1e-13), ["real", "double", "float8", "double"]),
    "words": (
        lambda c: c.choice(WORDS),
        lambda v: v + " " if v.upper() == v else v.upper(),
        ["text", "text", "text", "varchar(40)"],
    ),
    "day": (
        lambda c: c.choice([_moment(c).date(), date(9999, 12, 31)]),
        lambda v: v - timedelta(days=1),
        ["date", "date", "timestamp", "date"],
    ),
    "moment": (_moment, lambda v: v + timedelta(microseconds=1), ["text", "timestamp", "timestamptz", "datetime(6)"]),
    "flag": (lambda c: c.random() < 0.5, lambda v: not v, ["integer", "boolean", "boolean", "tinyint(1)"]),
}


def text_of(value):
    return (
        str(int(value)) if isinstance(value, bool) else format(value, "f") if isinstance(value, Decimal) else str(value)
    )


def literal(value, place):
    if value is None:
        return "null"
    text = text_of(value).replace("'", "''")
    if place == "postgres" and isinstance(value, datetime):
        text += "+00"
    return "'" + (text.replace("\\", "\\\\") if place == "mariadb" else text) + "'"


def plant(chance, size, alike=False):
    """Column types, source rows, target rows, and the counts of missing, extra and different rows."""
    types = ["whole", "words"] if alike else chance.sample(sorted(TYPES), chance.randint(2, len(TYPES)))

    def row(number):
        return [10**29 + number, *(None if chance.random() < 0.1 else TYPES[each][0](chance) for each in types)]

    source = [row(number) for number in range(size)]
    missing, extra, different = (chance.choice([0, 1, 3]) for _ in range(3))
    target = [list(each) for each in chance.sample(source, size - missing)]
    if alike:
        target.sort()
    for changed in chance.sample(target, different):
        for position in chance.sample(range(1, len(types) + 1), chance.randint(1, 2)):
            draw, nudge, _ = TYPES[types[position - 1]]
            value = changed[position]
            changed[position] = draw(chance) if value is None else chance.choice([nudge(value)] * 3 + [None])
    return types, source, target + [row(size + number) for number in range(extra)], (missing, extra, different)


def statements(name, types, rows, place):
    key = "text" if place == "sqlite" else "decimal(30)"
    columns = ", ".join(f"{each}_ {TYPES[each][2][PLACES.index(place)]}" for each in types)
    values = ", ".join(f"({', '.join(literal(value, place) for value in row)})" for row in rows)
    return [f"create table {name} (id {key}, {columns})", f"insert into {name} values {values}"]


def csv_text(types, rows):
    lines = io.StringIO()
    csv.writer(lines).writerows(
        [["ID", *types], *(["" if value is None else text_of(value) for value in row] for row in rows)]
    )
    return lines.getvalue()


@pytest.mark.parametrize(("source", "target"), list(itertools.product(PLACES, PLACES)))
def test_exactly_the_planted_differences_are_found(project, new_database, source, target):
    chance = random.Random(f"{source} {target}")
    setup, cases, planted = {"source": [], "target": []}, [], []
    # Short results stay in memory and long ones go through a file, so there are some of each.
    # The last is written alike everywhere and is in one order, so that most of its lines are dropped unread.
    for number, size in enumerate([8, 40, 250, 1000]):
        types, *both, (missing, extra, different) = plant(chance, size, alike=size == 1000)
        sides = ""
        for side, place, rows in zip(setup, (source, target), both, strict=True):
            name = f"{side}{number}"
            if place == "csv":
                name = project.file(f"{name}.csv", csv_text(types, rows)).name
            else:
                setup[side] += statements(name, types, rows, place)
            sides += f"{side}: {name}\n"
        cases += [(f"{sides}Key: id", "Match"), (sides, "Match")]
        planted += [(missing, extra, different), (missing + different, extra + different, 0)]
    places = {"source": source, "target": target}
    project.settings(**{side: new_database(place, *setup[side]) for side, place in places.items() if place != "csv"})

    results = project.run(*cases)

    found = [
        (each.comparison.missing, each.comparison.extra, each.comparison.different) if each.comparison else each.actual
        for each in results
    ]
    assert found == planted
    assert [each.verdict for each in results] == ["Fail" if any(counts) else "Pass" for counts in planted]
