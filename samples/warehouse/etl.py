"""A daily load: flat files to staging, then to a type-2 customer dimension and a sales fact table."""

import argparse
import sys
from datetime import date
from pathlib import Path

import duckdb

HERE = Path(__file__).parent

TABLES = """
create or replace table stg_customer (customer_id text, name text, city text, feed_date date);
create or replace table stg_sales (
    sale_id text, customer_id text, sale_date text, quantity text, unit_price text, feed_date date);
create or replace table dim_customer (
    customer_key integer, customer_id text, name text, city text, valid_from date, valid_to date, is_current boolean);
create or replace table fact_sales (
    sale_id integer, customer_key integer, sale_date date, quantity integer, amount decimal(12, 2), feed_date date,
    loaded_at timestamptz);
create or replace table rejected_sales (sale_id text, reason text, feed_date date);

create or replace view typed_sales as
select sale_id, trim(customer_id) as customer_id, try_cast(sale_date as date) as sale_date,
       try_cast(quantity as integer) as quantity, try_cast(unit_price as decimal(12, 2)) as unit_price, feed_date
from stg_sales;

create or replace view valid_sales as
select * from typed_sales where sale_date is not null and quantity is not null and unit_price is not null;
"""

EXTRACT = """
delete from stg_customer where feed_date = {day};
delete from stg_sales where feed_date = {day};
insert into stg_customer select *, {day} from read_csv({customers}, all_varchar = true);
insert into stg_sales select *, {day} from read_csv({sales}, all_varchar = true);
"""

# A version holds from valid_from up to, but not including, valid_to.
TRANSFORM = """
create temp table arrived as
select customer_id, name as name, city from stg_customer where feed_date = {day};

update dim_customer d set valid_to = {day}, is_current = false
from arrived a
where a.customer_id = d.customer_id and d.is_current and (a.name, a.city) is distinct from (d.name, d.city);

insert into dim_customer
select (select coalesce(max(customer_key), 0) from dim_customer) + row_number() over (order by customer_id),
       customer_id, name, city, {day}, date '9999-12-31', true
from (from arrived except select customer_id, name, city from dim_customer where is_current);

delete from fact_sales where feed_date = {day};
insert into fact_sales
select s.sale_id, d.customer_key, s.sale_date, s.quantity, s.quantity * s.unit_price, s.feed_date, now()
from valid_sales s
inner join dim_customer d on d.customer_id = s.customer_id and s.sale_date >= d.valid_from and s.sale_date < d.valid_to
where s.feed_date = {day};

delete from rejected_sales where feed_date = {day};
insert into rejected_sales
select sale_id,
       case when sale_date is null then 'bad date' when quantity is null then 'bad quantity'
            when unit_price is null then 'bad price' else 'unknown customer' end as reason,
       feed_date
from typed_sales
where feed_date = {day} and sale_id not in (select sale_id::text from fact_sales);
"""

# Each defect is one slip in the SQL above: the right text, and what a developer might have written instead.
DEFECTS = {
    "rerun_doubles": ("delete from fact_sales where feed_date = {day};", ""),
    "full_reload": ("delete from fact_sales where feed_date = {day};", "delete from fact_sales;"),
    "history_overwritten": ("set valid_to = {day}, is_current = false", "set name = a.name, city = a.city"),
    "late_sale_misfiled": ("s.sale_date >= d.valid_from and s.sale_date < d.valid_to", "d.is_current"),
    "orphans_loaded": ("inner join dim_customer", "left join dim_customer"),
    "rejects_lost": ("and sale_id not in", "and quantity is not null and sale_id not in"),
    "cents_rounded": ("s.quantity * s.unit_price", "s.quantity * round(s.unit_price, 1)"),
    "names_truncated": ("name as name", "left(name, 30) as name"),
}

FIGURES = """
select (select count(*) from stg_sales where feed_date = $1), (select count(*) from fact_sales where feed_date = $1),
       (select count(*) from rejected_sales where feed_date = $1)
"""


def extract(day):
    files = {name: HERE / "feeds" / f"{name}_{day}.csv" for name in ("customers", "sales")}
    for file in files.values():
        if not file.exists():
            sys.exit(f"Feed not found: {file.name}")
    return EXTRACT.format(day=text(day), **{name: text(file) for name, file in files.items()})


def transform(day, defect):
    sql = TRANSFORM.replace(*DEFECTS[defect]) if defect in DEFECTS else TRANSFORM
    return sql.format(day=f"date {text(day)}")


def text(value):
    return "'" + str(value).replace("'", "''") + "'"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["create", "load", "transform"], help="transform starts from staging")
    parser.add_argument("--day", type=date.fromisoformat, default=date.today())
    parser.add_argument("--defect", choices=["none", *DEFECTS], default="none", help="plant a defect")
    asked = parser.parse_args()
    with duckdb.connect(HERE / "warehouse.duckdb") as database:
        if asked.step == "create":
            database.execute(TABLES)
            return
        steps = (extract(asked.day) if asked.step == "load" else "") + transform(asked.day, asked.defect)
        database.execute(f"begin; {steps} commit;")
        print("Read: {}  Loaded: {}  Rejected: {}".format(*database.execute(FIGURES, [asked.day]).fetchone()))


if __name__ == "__main__":
    main()
