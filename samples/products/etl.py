"""Load products.txt into products.db, without category C or anything past its expiry date.

python etl.py validate    checks the flat file and loads nothing
python etl.py load        replaces the product table
"""

import csv
import sqlite3
import sys
from contextlib import closing
from datetime import date
from decimal import Decimal
from pathlib import Path

HERE = Path(__file__).parent
FIRST_ID = 1001
TABLE = """
create table product (
    Prod_ID integer primary key,
    Prod_Name varchar(30) not null,
    Prod_Description varchar(100),
    Prod_Category char(1) not null,
    Prod_Expiry_Date date not null,
    Prod_Price decimal(8, 2) not null
)"""


def extract():
    with (HERE / "products.txt").open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="|"):
            expiry, price = date.fromisoformat(row["Prod_Expiry_Date"]), Decimal(row["Prod_Price"])
            yield row["Prod_Name"], row["Prod_Description"], row["Prod_Category"], expiry, price


def transform(products):
    for name, description, category, expiry, price in products:
        if category != "C" and expiry >= date.today():
            yield name, description, category, expiry.isoformat(), str(price)


def load(products):
    rows = [(number, *product) for number, product in enumerate(products, FIRST_ID)]
    with closing(sqlite3.connect(HERE / "products.db")) as database, database:
        database.execute("drop table if exists product")
        database.execute(TABLE)
        database.executemany("insert into product values (?, ?, ?, ?, ?, ?)", rows)
    return len(rows)


if __name__ == "__main__":
    if sys.argv[1:] not in (["validate"], ["load"]):
        sys.exit(__doc__)
    products = list(extract())
    if sys.argv[1] == "validate":
        print(f"The job is valid: {len(products)} products can be read.")
    else:
        loaded = load(transform(products))
        print(f"Read: {len(products)}  Loaded: {loaded}  Dropped: {len(products) - loaded}")
