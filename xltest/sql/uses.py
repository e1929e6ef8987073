"""What a query does with a column, through its aliases and subqueries. It loads sqlglot, so import it late."""

import re
from collections.abc import Iterator
from functools import lru_cache

from sqlglot import exp

from xltest.model.table import NULL_WORDS
from xltest.sql.analyse import parse
from xltest.sql.dialects import Dialect

ORDERS, EQUATES, GROUPS, SEEKS_NULL = "orders", "compares", "groups", "seeks NULL in"

# These hand on their argument's text, or much the same text.
_HANDS_ON = re.compile(
    "paren|distinct|order|window|filter|ignorenulls|collate|tuple|array|arrayagg|list|coalesce|nullif|case|if|trim"
    "|dpipe|concat|lower|upper|replace|regexpreplace|translate|anyvalue|first|last|firstvalue|lastvalue|nthvalue|lag|lead|any|all"
)
_ORDERS = re.compile(
    r"[gl]te?|between|ordered|greatest|least|median|(?:arg_?|list_?|array_?)?m(?:in|ax)(?:_?by)?|.*(?:sort|quantile|percentile).*"
)
_EQUATES = re.compile("n?eq|nullsafen?eq|in")
_ABOUT_THE_SCHEMA = re.compile(r"\s*(show|describe|desc|pragma)\b", re.IGNORECASE)
_ESCAPED_NAME = re.compile(r'u&"', re.IGNORECASE)


class Uses:
    def __init__(self, sql: str, dialect: Dialect) -> None:
        self._sql, self._dialect = sql, dialect

    def of(self, name: str) -> Iterator[str]:
        tree = parse(self._sql, self._dialect)
        if tree is None or tree.find(exp.Columns, exp.PositionalColumn):
            # There is no telling which column goes where.
            yield from (ORDERS, EQUATES, SEEKS_NULL)
            return
        names, done = [name.casefold()], set[str]()
        # A table's alias can rename its columns by their places.
        for table in tree.find_all(exp.Table):
            names += [each.casefold() for each in table.alias_column_names]
        while names:
            if (name := names.pop()) in done:
                continue
            done.add(name)
            for node in tree.find_all(exp.Column, exp.Star, exp.Join):
                if isinstance(node, exp.Join):
                    if any(each.name.casefold() == name for each in node.args.get("using") or ()):
                        yield EQUATES
                elif isinstance(node, exp.Star) or node.name.casefold() == name:
                    yield from _uses(node, names)


def _uses(node: exp.Expr, names: list[str]) -> Iterator[str]:
    """What is done with this value on its way up the query. `names` learns what else it is called."""
    null_settled = False
    while parent := node.parent:
        kind = parent.name.lower() if isinstance(parent, exp.Anonymous) else parent.key
        if isinstance(node, exp.Star) and not isinstance(parent, exp.Select | exp.Column):
            return
        if isinstance(parent, exp.Select):
            yield from _uses_of_output(node, parent, names)
            if not isinstance(parent.parent, exp.Subquery) or isinstance(node, exp.Star):
                return
            parent = parent.parent  # A subquery stands for its value.
        elif isinstance(parent, exp.Alias):
            names.append(parent.alias.casefold())
        elif kind in ("is", "count", "coalesce") and not null_settled:
            yield SEEKS_NULL
        others = [each for each in parent.iter_expressions() if each is not node]
        if isinstance(parent, exp.Nullif):
            null_settled |= parent.expression.name in NULL_WORDS
        if _ORDERS.fullmatch(kind) and not (kind.startswith("arg") and node.arg_key == "this"):
            yield ORDERS
        elif kind in ("group", "distinct", "mode") or node.arg_key == "partition_by":
            yield GROUPS
        elif _EQUATES.fullmatch(kind) or (kind == "case" and node.arg_key == "this"):
            # To look for a word, as in amount = 'n/a', is to mean text.
            words = [each.is_string and not re.search(r"\d", each.name) for each in others]
            if not (words and all(words)):
                yield EQUATES
        as_text = isinstance(parent, exp.Cast) and parent.to.is_type(*exp.DataType.TEXT_TYPES)
        if not (as_text or _HANDS_ON.fullmatch(kind) or kind in ("alias", "select", "column", "argmax", "argmin")):
            return
        node = parent


def _uses_of_output(node: exp.Expr, select: exp.Select, names: list[str]) -> Iterator[str]:
    """By its place, as in `order by 2`, or under a name that is given elsewhere."""
    place = None if any(each.is_star for each in select.expressions) else (node.index or 0) + 1
    query: exp.Expr = select
    while isinstance(query.parent, exp.SetOperation):
        query = query.parent
        if query.args.get("distinct"):
            yield EQUATES
    named_by: list[exp.Expr] = list(query.selects) if query is not select and isinstance(query, exp.Query) else []
    if query.parent and (alias := query.parent.args.get("alias")):
        named_by = alias.args.get("columns") or named_by
    names += [each.alias_or_name.casefold() for at, each in enumerate(named_by, 1) if place in (at, None)]
    if select.args.get("distinct") and not node.is_star:
        yield GROUPS
    for owner, clause, use in (select, "order", ORDERS), (query, "order", ORDERS), (select, "group", GROUPS):
        if found := owner.args.get(clause):
            keys = [each.this if isinstance(each, exp.Ordered) else each for each in found.expressions]
            if found.args.get("all") or any(
                key.name.lower() == "all" or (key.is_int and place in (int(key.name), None)) for key in keys
            ):
                yield use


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
