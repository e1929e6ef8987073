"""Mend, split, fill in and classify SQL, without a database.

A `dialect` is SQLAlchemy's name for the kind of database, such as postgresql, mysql, sqlite or mssql.
"""

# ruff: noqa: F401
# mypy: implicit-reexport
from xltest.sql.dialects import name_parts, quote, text_literal
from xltest.sql.read_only import writes
from xltest.sql.shapes import Shape, filters_of, shape, union_branches
from xltest.sql.split import mend, split, sql_end
from xltest.sql.sql_or_prose import PRODUCTS, is_sql, is_statement, reads_both_ways, sets_the_scene
from xltest.sql.statements import changes_made, rename, same_query, table_names
from xltest.sql.variables import fill, in_conditions, splice
