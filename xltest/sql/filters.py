"""What a query looks for: the conditions that pick its rows, and the values that it finds repeated."""

import re
from collections.abc import Iterator

from sqlglot import exp

from xltest.sql.analyse import aggregates, group_terms, spelt

_MAY_FIND_REPEATS = r"\b(?:count|row_number|(?:dense_)?rank|join|select|rowid|ctid)\b|dup|(?:>|<>) 1\b|>= 2\b"
_MORE_THAN_ONE = {exp.GT: "1", exp.GTE: "2", exp.NEQ: "1"}


class Filters:
    """The conditions of a query at any depth."""

    def __init__(self, query: exp.Expr) -> None:
        self._query = query
        found: list[exp.Expr] = list(query.find_all(exp.Where, exp.Having, exp.Qualify))
        for node in query.find_all(exp.Select, exp.Table):
            if any(map(_drops_rows, joins := node.args.get("joins") or [])):
                found += [node.args.get("from_") or node, *joins]
        if query.find(exp.Except, exp.Intersect) or any(map(_counts_some, query.find_all(exp.Count))):
            found.append(query)
        found = [each for each in found if any(map(_depends_on_data, each.walk()))]
        self._conditions = found and [*found, *(case.this for case in query.find_all(exp.If))]
        # In lower case. Empty if the query returns or counts every row.
        self.text = " ".join(map(spelt, self._conditions)).lower()

    def keep_nothing(self) -> bool:
        """Whatever the tables hold: `limit 0`, `where 1 = 0`."""
        query = self._query
        if not isinstance(query, exp.Select) or not query.args.get("from_"):
            return False
        where, limit = query.args.get("where"), query.args.get("limit")
        most = limit and (limit.expression or limit.args.get("count"))
        return bool(where and _is_never_true(where.this)) or bool(most and spelt(most.unnest()) == "0")

    def keep_only_uncounted(self) -> bool:
        """`select count(a) … where a is null` is 0 whatever the data."""
        first = [output.unalias() for output in self._query.expressions[:1]]
        counted = [each for output in first if isinstance(output, exp.Count) for each in _counted(output)]
        return any(spelt(test.this) in map(spelt, counted) for test in self._query.walk() if _is_null_test(test))

    def may_find_repeats(self) -> bool:
        return bool(re.search(_MAY_FIND_REPEATS, self.text))

    def may_find_nulls(self) -> bool:
        return any(_may_find_nulls(node) for each in self._conditions for node in each.walk())

    def repeats_found(self) -> Iterator[list[set[str]]]:
        """For each HAVING that keeps every group of more than one row: the names in each term that makes a group."""
        for query in self._query.find_all(exp.Select):
            if not (having := query.args.get("having")):
                continue
            terms = [(term, _unaliased(term, query)) for term in group_terms(query)]
            keys = {spelt(each) for term in terms for each in term}
            for way in _parts(having.this, exp.Or):
                tests = [test.transform(_unaliased, query) for test in _parts(way, exp.And)]
                tests = [test for test in tests if aggregates(test)]
                if len(tests) != 1 or not _keeps_repeats(tests[0]):
                    continue
                told_apart = [tuple(each.expressions) for each in tests[0].find_all(exp.Distinct)]
                # Within a group, its own key has one value.
                if not any(keys.issuperset(map(spelt, each)) for each in told_apart):
                    yield [_names(term) for term in (*terms, *told_apart)]


def _drops_rows(join: exp.Join) -> bool:
    """An outer or a cross join keeps every row."""
    has_condition = join.args.get("on") or join.args.get("using") or join.method
    return bool(has_condition) and (not join.side or join.kind in ("ANTI", "SEMI"))


def _counted(count: exp.Count) -> list[exp.Expr]:
    return count.this.expressions if isinstance(count.this, exp.Distinct) else [count.this or exp.Star()]


def _counts_some(count: exp.Count) -> bool:
    return isinstance(_counted(count)[0], exp.Func)


def _depends_on_data(node: exp.Expr) -> bool:
    if isinstance(node, exp.Identifier):
        return node.name.lower() != "rownum"
    return isinstance(node, exp.Func) and not isinstance(node, exp.Connector)


def _parts(condition: exp.Expr, connector: type[exp.Connector]) -> list[exp.Expr]:
    condition = condition.unnest()
    return list(condition.flatten()) if isinstance(condition, connector) else [condition]


def _is_never_true(condition: exp.Expr) -> bool:
    match condition := condition.unnest():
        case exp.Or():
            return all(map(_is_never_true, condition.flatten()))
        case exp.And():
            return any(map(_is_never_true, condition.flatten()))
        case exp.EQ() | exp.NEQ() if condition.left.is_int and condition.right.is_int:
            return (condition.left == condition.right) == isinstance(condition, exp.NEQ)
    return condition == exp.false()


def _is_null_test(node: exp.Expr) -> bool:
    if not (isinstance(node, exp.Is | exp.NullSafeEQ) and isinstance(node.expression, exp.Null)):
        return False
    negated = bool(node.args.get("negate"))
    while isinstance(node.parent, exp.Not | exp.Paren):
        node = node.parent
        negated ^= isinstance(node, exp.Not)
    return not negated


def _may_find_nulls(node: exp.Expr) -> bool:
    """`= null` is never true, and `is not null` finds the good rows."""
    if isinstance(node, exp.Identifier | exp.Anonymous | exp.Literal):
        return "null" in node.name.lower()
    return _is_null_test(node) or isinstance(node, exp.Coalesce | exp.Nullif | exp.Count)


def _unaliased(node: exp.Expr, query: exp.Select) -> exp.Expr:
    """The output that this column names by its alias, or else the node itself."""
    named = isinstance(node, exp.Column) and not node.table and not node.find_ancestor(exp.AggFunc)
    outputs = (each.unalias() for each in query.selects if named and each.alias.lower() == node.name.lower())
    return next(outputs, node).copy() if named else node


def _keeps_repeats(test: exp.Expr) -> bool:
    """`count(*) > 1` in any of its spellings, or `count(*) > count(distinct a)`."""
    if isinstance(test, exp.LT):
        return spelt(test.left) == "1" and _counts_rows(test.right)
    if not isinstance(test, exp.GT | exp.GTE | exp.NEQ) or not _counts_rows(test.left):
        return False
    distinct = isinstance(test.right, exp.Count) and isinstance(test.right.this, exp.Distinct)
    return spelt(test.right) == _MORE_THAN_ONE[type(test)] or (distinct and not isinstance(test, exp.GTE))


def _counts_rows(node: exp.Expr) -> bool:
    return bool(re.fullmatch(r"count(?:_big)?\([^()]*\)|sum\(1\)", spelt(node)))


def _names(nodes: tuple[exp.Expr, ...]) -> set[str]:
    return {name.name.lower() for node in nodes for name in node.find_all(exp.Identifier)}
