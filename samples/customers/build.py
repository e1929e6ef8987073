"""Make a CRM and a warehouse that has fallen behind it: Spain is 25% short, and Portugal never arrived."""

import sqlite3
from contextlib import closing
from pathlib import Path

# Customers in the CRM, and in the warehouse.
COUNTRIES = {"France": (120, 120), "Germany": (200, 190), "Italy": (50, 54), "Spain": (80, 60), "Portugal": (12, 0)}


def build(file, table, side):
    rows = [
        (block * 1000 + number, f"Customer {block}-{number}", country)
        for block, (country, counts) in enumerate(COUNTRIES.items(), 1)
        for number in range(counts[side])
    ]
    with closing(sqlite3.connect(Path(__file__).parent / file)) as database, database:
        database.execute(f"drop table if exists {table}")
        database.execute(f"create table {table} (customer_id integer primary key, name text, country text)")
        database.executemany(f"insert into {table} values (?, ?, ?)", rows)
    print(f"{file}: {len(rows)} customers")


if __name__ == "__main__":
    build("crm.db", "customers", 0)
    build("warehouse.db", "dim_customer", 1)
