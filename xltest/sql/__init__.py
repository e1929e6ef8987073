"""Mend, split, fill in and classify SQL, without a database.

A `dialect` is SQLAlchemy's name for the kind of database, such as postgresql, mysql, sqlite or mssql.
"""

from xltest.sql.beside_sql import PRODUCTS, is_statement, sets_the_scene
from xltest.sql.expressions import Formula, formula, rename
from xltest.sql.filters import counts_past_nulls, filters_of, keeps_no_rows, repeats_found
from xltest.sql.names import name_parts, quote, text_literal
from xltest.sql.queries import same_query, table_names, union_branches
from xltest.sql.read_only import writes
from xltest.sql.shapes import Shape, shape
from xltest.sql.split import mend, split, sql_end
from xltest.sql.sql_or_prose import is_sql, reads_both_ways
from xltest.sql.variables import fill, in_conditions, splice

__all__ = [
    "PRODUCTS",
    "Formula",
    "Shape",
    "counts_past_nulls",
    "fill",
    "filters_of",
    "formula",
    "in_conditions",
    "is_sql",
    "is_statement",
    "keeps_no_rows",
    "mend",
    "name_parts",
    "quote",
    "reads_both_ways",
    "rename",
    "repeats_found",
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
