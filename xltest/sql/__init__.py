"""Clean up, split, fill in and classify SQL, without a database.

Only `analyse`, `filters` and `uses` load sqlglot. The write guard rests on the lexer alone.
"""

# ruff: noqa: F401
# mypy: implicit-reexport
from xltest.sql.dialects import name_parts, quote, text_literal
from xltest.sql.effects import changes_made, table_names
from xltest.sql.lexer import same_query
from xltest.sql.read_only import writes
from xltest.sql.shapes import Shape, filters_of, shape, union_branches
from xltest.sql.split import clean_up, split, sql_end
from xltest.sql.sql_or_prose import (
    PRODUCTS,
    STATEMENT_START,
    VERBS,
    affects_what_follows,
    first_word,
    holds_sql,
    is_sql,
    is_statement,
    reads_both_ways,
    starts_like_sql,
)
from xltest.sql.substitute import fill, in_conditions, rename, splice
