import re

import pytest

PROSE = """
Select the country from the list
Select a country from the list
select the country from the list
SELECT THE COUNTRY FROM THE LIST
Select country from list
Select Country from dropdown
Select country from country list
Select "India" from Country
Select 'India' from the drop-down
Select any product from catalog
Select all from menu
Select start date from calendar
Select first item from results
Select one or more rows from grid
Select valid file from local disk
Select user from Admin page and click Save
Select customer_id from the dropdown
Select item(s) from cart
Select item(s) to remove
Select Gender (Male or Female)
Select Gender(Male/Female) in the form
Select date(dd/mm/yyyy) from the calendar
Select size, colour and quantity
Select Size, Colour from the options
Select From and To dates
Select 2 items
Select 'Yes'
Select "Save"
Select Yes
Select Country(India)
Select True
Select m_load_orders
Select option B
Select plan B from the offers
Select all
Select * marked fields and leave them empty
Select File > Save as
Select quantity = 2
Select payment method as Cash
Select rows where status is active
Select the row where id = 5
Select records from source and compare with target
Select data from source table
Select product from wishlist.
Selected value is shown
Selects item from stock
Update profile
Update the set of rules
Update profile set up
Update password and save
Update status to Closed where needed
Update user_name field
Delete user from list
Delete from list
Delete from the cart
Delete all records from staging
Delete row where total is wrong
Deleted from orders
Insert card
Insert into the form
Insert into slot
Insert valid values
Insert new record into customers
Insert 5 rows into stg_orders
Show password
show password
SHOW PASSWORD
Show status
Show all tables in the list
Show columns in the grid
Create table view
Create table
Create account
Create user admin
Create table with 3 columns
Create new order (draft)
Create view as admin
Create database connection
Create mapping m_load_orders
Call support
Call support (24h)
Call get_orders API
Drop file here
Drop down is shown
Drop table from the canvas
Truncate long text
Truncate table before the load
Describe the issue
Describe issue
Explain the error
Explain how to select the country from the list
Execute INSERT statement for Staff
Execute wf_load_orders
Execute query
With admin role, log in
With user as admin
Set quantity = 2
Set up the database
Use valid login
Start the job
Begin checkout
Commit
Commit the changes
Merge two accounts
Grant access to user
Replace the file
Alter the address
Values are shown
From the menu, select Orders
Do nothing
Refresh page
Login
""".strip().splitlines()

SQL = """
select 1
Select 135
select 0.1 + 0.2
select -1
select 'a'
select null
select true
select 1 k, null v
select null k, 1 v where 1
select 'x' as a
select now()
select @@version
select current_date
select cast('1' as int)
select case when 1 = 1 then 'a' end
select (select count(*) from t)
select 1 union select 2
select 1 where 1 = 0
select * from t
SELECT*FROM t
select t.* from t
Select count(1) from [item];
Select Count (*) from Orders
Select name from customers
Select Name, City from Customers
select a from t
select a, b from t a join u b on a.id = b.id
select id from options where id = 1
SELECT name FROM menu
select distinct who from visit
select top 5 name from dbo.[Order Lines]
select [Order ID] from [Order Lines]
select "Name" from "People"
select ssn as x from person
select name n from person
select name from person p
select name from person order by name
select name from person limit 1
select price * qty from lines
select a + b total from t
select id from t where active
select name from 'in/orders.csv'
select name from ${kept} k
select first_name last_name email from t
select name city country from t where id = 1
select name from item where kind = ’C’
select\xa0name\xa0from\xa0item
select count(*) from t and verify the result
select count(*) from the_table
select count(* from t
select name, from t
select name from t wher id = 1
select name from t where name = 'x
select * form t
select name form customers where id = 1
select * from
selct * from t
slect count(*) from t
SELET name FROM t
seelct name from t where id = 1
-- how many\\nselect count(*) from t
/* x */ select 1
(select a from t) except (select a from u)
with x as (select 1) select * from x
;WITH x (a) AS (SELECT 1) SELECT a FROM x
with recursive x as(select 1) select * from x
insert into t values (1)
Insert into t(a, b) values(1, 2)
insert into t (a) select 1
INSERT INTO order VALUES (1)
insert t values (1)
isnert into t values (1)
insert in to t values (1)
update t set a = 1
Update Orders o set o.total = 0 where id = 1
updte t set a = 1
update t st a = 1 where id = 2
delete from t
DELETE FROM Orders
Delete from stg_orders
Delete from orders where id = 1
delete form t where id = 1
delete * from t
truncate table t
truncate stg_orders
TRUNCATE TABLE t;
drop table t
Drop table if exists t
DROP VIEW v
create table t (id int)
create table t(id int)
create temp table t as select 1
create or replace view v as select 1
create unique index i on t (a)
create index i on t(a)
alter table t add column a int
merge into t using u on t.id = u.id when matched then delete
call load_orders(1)
CALL refresh();
exec dbo.load_orders @day = 1
execute sp_help
show tables
SHOW TABLES;
show columns from t
show create table t
show variables like 'a%'
SHOW timezone
describe orders
DESC shop.orders;
explain select * from t
explain analyze select a from t
pragma table_info(t)
values (1, 2)
from 'in/orders.csv'
commit;
""".strip().splitlines()


KINDS = ["another", "postgresql", "mssql"]


@pytest.mark.parametrize("kind", KINDS)
def test_a_manual_step_is_not_sql(understood, kind):
    *cases, unclear = understood(kind, [(text, "1") for text in (*PROSE, "Delete from wishlist")])
    assert [text for text, case in zip(PROSE, cases, strict=True) if not case.meaning.startswith("Manual")] == []
    assert "may be SQL that deletes every row, so it was not run" in unclear.problems[0].message


@pytest.mark.parametrize("kind", KINDS)
def test_sql_is_sql_even_with_a_typo(understood, kind):
    cases = understood(kind, [(text.replace("\\n", "\n"), "1") for text in SQL])
    for text, case in zip(SQL, cases, strict=True):
        said = " ".join([case.meaning, *(problem.message for problem in case.problems)])
        assert re.search("^Runs|is read-only|does not start an SQL statement|no variable 'kept'", said), text
