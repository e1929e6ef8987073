"""The benchmarks' tables. DuckDB computes each value from its row's number, so every run has the same data."""

import csv
import sqlite3
import subprocess
from contextlib import closing
from dataclasses import dataclass
from xml.sax.saxutils import escape

import duckdb
import xlsxwriter

from tests import servers

# Name: type, and value in row i.
COLUMNS = {
    "id": ("bigint", "i"),
    "customer_id": ("integer", "hash(i, 1) % 100000"),
    "code": ("varchar(16)", "'C' || lpad((i * 7919 % 1000000007)::varchar, 10, '0')"),
    "name": ("varchar(40)", "'Item ' || left(md5(i::varchar), (8 + hash(i, 2) % 16)::int)"),
    "status": ("varchar(10)", "['NEW', 'PAID', 'SHIPPED', 'RETURNED'][(1 + hash(i, 3) % 4)::int]"),
    "quantity": ("integer", "case when hash(i, 4) % 20 > 0 then 1 + hash(i, 5) % 99 end"),
    "amount": ("decimal(12,2)", "(hash(i, 6) % 10000000)::bigint * 0.01 + changed"),
    "weight": ("double precision", "hash(i, 7) % 1000000 / 1000"),
    "ordered_on": ("date", "date '2020-01-01' + (hash(i, 8) % 2000)::int"),
    "updated_at": ("timestamp", "timestamp '2020-01-01' + to_seconds((hash(i, 9) % 170000000)::bigint)"),
}
# Of every 4,000 rows a target lacks the first, changes the next two, and has one more: 0.1% differ.
PERIOD = 4000
FIELD_WIDTH = 32


@dataclass(frozen=True)
class Table:
    # source; target; changed, in which every row differs; or the source with its rows shuffled or its columns turned.
    side: str
    rows: int
    width: int = len(COLUMNS)

    @property
    def name(self):
        return f"{self.side}_{self.rows}x{self.width}"

    @property
    def columns(self):
        more = {f"c{n}": COLUMNS[("customer_id", "status", "ordered_on")[n % 3]] for n in range(10, self.width)}
        return dict(list((COLUMNS | more).items())[:: -1 if self.side == "turned" else 1])

    @property
    def planted(self):
        """Rows missing, extra and different, against the source."""
        if self.side == "changed":
            return (0, 0, self.rows)
        first, second, third, fourth = (len(range(n, self.rows + 1, PERIOD)) for n in (1, 2, 3, 4))
        return (first, fourth, second + third)

    @property
    def query(self):
        numbers = f"range(1, {self.rows + 1}) numbers(i)"
        rows = f"select i, {int(self.side == 'changed')} as changed from {numbers}"
        if self.side == "target":
            rows = f"""select i, (i % {PERIOD} in (2, 3))::int as changed from {numbers} where i % {PERIOD} <> 1
                union all select i + {self.rows}, 0 from {numbers} where i % {PERIOD} = 4"""
        values = ", ".join(f'({value})::{kind} as "{name}"' for name, (kind, value) in self.columns.items())
        return f"select {values} from ({rows})" + " order by hash(i)" * (self.side == "shuffled")

    def definition(self, name=None, timestamp="timestamp"):
        columns = ", ".join(f"{column} {kind}" for column, (kind, _) in self.columns.items())
        return f"create table {name or self.name} ({columns.replace('timestamp', timestamp)}, primary key (id))"


def write_file(table, path):
    """In the format that the suffix names; .txt is fixed-width."""
    with duckdb.connect() as engine:
        engine.execute("set enable_progress_bar = false")
        if path.suffix in (".xml", ".xlsx"):
            rows = engine.execute(table.query).fetchall()
            (_write_xml if path.suffix == ".xml" else _write_xlsx)(path, list(table.columns), rows)
            return
        query = table.query
        if path.suffix == ".txt":
            padded = (f"rpad(coalesce(\"{name}\"::varchar, ''), {FIELD_WIDTH}, ' ')" for name in table.columns)
            query = f"select concat({', '.join(padded)}) from ({query})"
        how = {".tsv": "(delimiter '\t')", ".json": "(array true)", ".txt": "(format csv, header false)"}
        engine.execute(f"copy ({query}) to ? {how.get(path.suffix, '')}", [str(path)])


def _write_xml(path, names, rows):
    with path.open("w", encoding="utf-8") as file:
        file.write("<orders>\n")
        for row in rows:
            fields = (f"<{n}>{escape(str(v))}</{n}>" for n, v in zip(names, row, strict=True) if v is not None)
            file.write(f"<order>{''.join(fields)}</order>\n")
        file.write("</orders>\n")


def _write_xlsx(path, names, rows):
    write_workbook(path, {"Orders": [names, *rows]})


def write_workbook(path, sheets, formatted_to=0):
    """With shared strings, as Excel saves it. `formatted_to` gives the first sheet empty, bordered rows."""
    options = {"strings_to_formulas": False, "strings_to_urls": False, "default_date_format": "yyyy-mm-dd hh:mm:ss"}
    with xlsxwriter.Workbook(path, options) as book:
        bordered = book.add_format({"border": 1})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for number, row in enumerate(rows):
                sheet.write_row(number, 0, row)
            for number in range(len(rows), formatted_to):
                sheet.write_row(number, 0, [None] * len(rows[0]), bordered)
            formatted_to = 0


def load(table, kind, url, csv_file):
    name = table.name
    drop = f"drop table if exists {name}"
    if kind == "duckdb":
        servers.execute(url, drop, f"create table {name} as {table.query}")
    elif kind == "sqlite":
        with closing(sqlite3.connect(url.removeprefix("sqlite:///"))) as file, file, csv_file.open() as lines:
            file.execute(drop).execute(table.definition())
            rows = csv.reader(lines)
            marks = ", ".join("nullif(?, '')" for _ in next(rows))
            file.executemany(f"insert into {name} values ({marks})", rows)
    elif kind == "postgres":
        steps = ["set client_min_messages = error", drop, table.definition()]
        steps += [rf"\copy {name} from pstdin csv header", f"vacuum freeze analyze {name}"]
        with csv_file.open() as lines:
            subprocess.run([*psql(url), *(f"--command={step}" for step in steps)], stdin=lines, check=True)
    else:
        fields = ", ".join("@quantity" if column == "quantity" else column for column in table.columns)
        loading = f"""load data infile '{csv_file}' into table {name} fields terminated by ',' ignore 1 lines
            ({fields}) set quantity = nullif(@quantity, '')"""
        servers.execute(url, drop, table.definition(timestamp="datetime"), loading, f"analyze table {name}")


def psql(url):
    program = servers.program("psql", "postgresql-client")
    return [program, "-XqAt", "--set=ON_ERROR_STOP=1", f"--dbname={url}"]
