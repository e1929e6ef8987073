"""Compare two sides with datacompy on Polars, and print the rows missing, extra and different.

Arguments: `decimals` or `floats`, and then each side's URL or CSV file, and its table.
"""

import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import connectorx
import polars as pl
from datacompy import PolarsCompare

amounts, *sides = sys.argv[1:]
SCHEMA = {
    "id": pl.Int64,
    "customer_id": pl.Int32,
    "code": pl.String,
    "name": pl.String,
    "status": pl.String,
    "quantity": pl.Int32,
    "amount": pl.Decimal(12, 2) if amounts == "decimals" else pl.Float64,
    "weight": pl.Float64,
    "ordered_on": pl.Date,
    "updated_at": pl.Datetime("us"),
}


def read(place, table):
    if "://" not in place:
        return pl.read_csv(place, schema=SCHEMA)
    columns = ", ".join(SCHEMA)
    if amounts == "floats":  # So that no decimal is ever built.
        double = "double" if place.startswith("mysql") else "double precision"
        columns = columns.replace("amount", f"cast(amount as {double}) as amount")
    return pl.from_arrow(connectorx.read_sql(place, f"select {columns} from {table}", return_type="arrow")).cast(SCHEMA)


with ThreadPoolExecutor() as pool:
    source, target = pool.map(read, sides[::2], sides[1::2])
comparison = PolarsCompare(source, target, join_columns="id")
Path("out/report.txt").write_text(comparison.report(), encoding="utf-8")
different = len(comparison.intersect_rows) - comparison.count_matching_rows()
print(len(comparison.df1_unq_rows), len(comparison.df2_unq_rows), different)
