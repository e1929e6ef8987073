"""Whether a query can show a column's values without naming that column or keeping its name. Masks go by names."""

import re
from functools import lru_cache

from sqlglot import exp

from xltest.sql.analyse import parse
from xltest.sql.dialects import Dialect

_ABOUT_THE_SCHEMA = re.compile(r"\s*(show|describe|desc|pragma)\b", re.IGNORECASE)
_ESCAPED_NAME = re.compile(r'u&"', re.IGNORECASE)


@lru_cache(maxsize=1024)
def hides_names(sql: str, dialect: Dialect) -> bool:
    """True for `select p from person p`, `from person p(a, b)`, and whatever cannot be parsed."""
    if _ABOUT_THE_SCHEMA.match(sql):
        return False
    tree = parse(sql, dialect)
    if tree is None or _ESCAPED_NAME.search(sql):
        return True
    if tree.find(exp.Columns, exp.PositionalColumn, exp.Pivot, exp.Summarize):
        return True
    aliases = list(tree.find_all(exp.TableAlias))
    if any(alias.columns and isinstance(alias.parent, exp.Table) for alias in aliases):
        return True
    whole_rows = {each.name.casefold() for each in (*aliases, *tree.find_all(exp.Table))}
    if any(column.name.casefold() in whole_rows for column in tree.find_all(exp.Column)):
        return True
    # With these, what a star stands for takes its names from somewhere else.
    by_position = any(alias.columns for alias in aliases) or tree.find(exp.Union, exp.Insert, exp.Create) is not None
    for star in tree.find_all(exp.Star):
        output = star.parent if isinstance(star.parent, exp.Column) else star
        user = output.parent
        if isinstance(user, exp.Count):
            continue
        if by_position or not isinstance(user, exp.Select) or user.args.get("for_"):
            return True
        # A subquery that stands for one value gives that value a new name.
        holder = user.parent.parent if isinstance(user.parent, exp.Subquery) else user.parent
        keeping = (exp.From, exp.Join, exp.CTE, exp.Exists, exp.In, exp.Except, exp.Intersect, exp.Lateral)
        if holder is not None and not isinstance(holder, keeping):
            return True
    return False
