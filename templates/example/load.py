"""The example's ETL job: copy the orders from source.db to target.db."""

import sqlite3
from contextlib import closing
from pathlib import Path

here = Path(__file__).parent
with closing(sqlite3.connect(here / "target.db")) as target, target:
    target.execute("attach ? as source", [str(here / "source.db")])
    copied = target.execute("insert or replace into orders select *, datetime('now') from source.orders")
    print(f"Loaded: {copied.rowcount}")
