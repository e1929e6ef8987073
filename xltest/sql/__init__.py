"""Mend, split, fill in and classify SQL, without a database.

A `dialect` is SQLAlchemy's name for the kind of database, such as postgresql, mysql, sqlite or mssql.
"""

from xltest.sql.beside_sql import PRODUCTS, is_statement, sets_the_scene
from xltest.sql.names import name_parts, quote, text_literal
from xltest.sql.read_only import writes
from xltest.sql.shapes import Shape, filters_of, shape, union_branches
from xltest.sql.split import mend, split, sql_end
from xltest.sql.sql_or_prose import is_sql, reads_both_ways
from xltest.sql.statements import changes_made, rename, same_query, table_names
from xltest.sql.variables import fill, in_conditions, splice

__all__ = [
    "PRODUCTS",
    "Shape",
    "changes_made",
    "fill",
    "filters_of",
    "in_conditions",
    "is_sql",
    "is_statement",
    "mend",
    "name_parts",
    "quote",
    "reads_both_ways",
    "rename",
    "same_query",
    "sets_the_scene",
    "shape",
    "splice",
    "split",
    "sql_end",
    "table_names",
    "text_literal",
    "union_branches",
    "writes",
]
