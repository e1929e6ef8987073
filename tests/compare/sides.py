"""Write the two sides of a comparison briefly, as queries on real databases or as files."""

import csv
import io
import zlib
from typing import NamedTuple

TYPES = {
    "i": "bigint",
    "n": "decimal",
    "f": "float8",
    "b": "boolean",
    "d": "date",
    "s": "timestamp",
    "z": "timestamptz",
    "c": "time",
    "t": "text",
    "u": "uuid",
    "j": "json",
    "x": "bytea",
}
MORE_THAN_A_HEAD = range(1000, 1120)  # Keys of rows that push a result out of memory and into DuckDB.


class Side(NamedTuple):
    text: str
    on: str = ""  # A kind of database, perhaps with _berlin for its zone. A file has none.
    content: str = ""


class Case(tuple):
    """Input, Expected and Tolerance."""

    files: dict


def rows(header, *data, on="duckdb"):
    """rows("id:i name", (1, "a")): a column is its name and its type's letter, and is text without one."""
    columns = [each.partition(":")[::2] for each in header.split()]
    data = [row if isinstance(row, tuple) else (row,) for row in data]
    values = ", ".join(f"({', '.join(map(_literal, row))})" for row in data or [(None,) * len(columns)])
    outputs = []
    for at, (name, kind) in enumerate(columns):
        type_ = TYPES[kind or "t"]
        if kind == "n" and on.startswith("duckdb"):
            type_ += f"(38, {max((len(str(row[at]).partition('.')[2]) for row in data), default=0)})"
        outputs.append(f'c{at}::{type_} "{name}"')
    names = ", ".join(f"c{at}" for at in range(len(columns)))
    return Side(f"select {', '.join(outputs)} from (values {values}) v({names}){' where false' * (not data)}", on)


def _literal(value):
    return "null" if value is None else "'" + str(value).replace("'", "''").replace("\0", "' || chr(0) || '") + "'"


def file(header, *data, delimiter=","):
    content = io.StringIO()
    csv.writer(content, delimiter=delimiter).writerows([header.split(), *data])
    return Side(f"f{zlib.crc32(content.getvalue().encode())}.csv", content=content.getvalue())


def long(side):
    """A query of a key and a value, with many more rows whose value is NULL."""
    if side.on.startswith(("duckdb", "postgres")):
        return side._replace(text=f"{side.text} union all select n, null from generate_series(1000, 1119) g(n)")
    return side._replace(text=side.text + "".join(f" union all select {key}, null" for key in MORE_THAN_A_HEAD))


def match(source, target, *lines, expected="Match", tolerance=""):
    sides = [
        f"{label} ({side.on}_{at}): {side.text}" if side.on else f"{label}: {side.text}"
        for at, (label, side) in enumerate([("Source", source), ("Target", target)])
    ]
    case = Case(("\n".join([*sides, *filter(None, lines)]), expected, tolerance))
    case.files = {side.text: side.content for side in (source, target) if side.content}
    return case


def counts(result):
    assert result.comparison, result.actual
    return result.comparison.missing, result.comparison.extra, result.comparison.different


def check(run, table, seen=lambda result: result.verdict, **more):
    """Run a table of (case, what is wanted of its result) in one workbook."""
    results = run(*(case for case, _ in table), **more)
    wrong = [
        (case[0][:300], *case[1:], wanted, result.actual)
        for (case, wanted), result in zip(table, results, strict=True)
        if seen(result) != wanted
    ]
    assert not wrong, wrong
    return results
