"""Questions that take a parser. Loading sqlglot is slow, so import this only when there is one to ask."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import lru_cache

import sqlglot
from msgspec import Struct
from msgspec.structs import replace
from sqlglot import exp

from xltest.sql.dialects import Dialect, quote
from xltest.sql.lexer import Kind, Token, code, key_at, nested, words
from xltest.sql.shapes import AGGREGATES, NUMBERING, SCALARS, Shape

# It would warn on the terminal about each text that it cannot parse.
logging.getLogger("sqlglot").setLevel(logging.ERROR)
# Databases let a column have one of these names, and sqlglot may then fail, as it does on `range < 1`.
_KEYWORDS_OF_SQLGLOT = words("cube drop force grant install list lock map nullable object range rollup row struct")


class Formula(Struct, frozen=True):
    columns: tuple[str, ...]  # Those outside subqueries, as typed but without their tables.
    aggregate: bool


class _Result(Struct, frozen=True):
    shape: Shape = Shape()
    names: tuple[str, ...] = ()  # Of its columns, in lower case.


class _Unknown(Exception):
    pass


def _sqlglot(dialect: Dialect) -> sqlglot.Dialect:
    return (sqlglot.Dialect.get(dialect.sqlglot or dialect.name) or sqlglot.Dialect)()


@lru_cache(maxsize=64)
def parse(sql: str, dialect: Dialect, into: type[exp.Expr] | None = None) -> exp.Expr | None:
    """None unless it is one statement that sqlglot understands. The tree is shared, so do not change it."""
    if not (outer := nested(sql, dialect)):
        return None
    tokens = [token for token in code(sql, dialect) if outer[0].start <= token.start < outer[-1].end]
    for names in (frozenset[str](), _KEYWORDS_OF_SQLGLOT):
        with suppress(Exception):  # Its functions' builders raise all sorts for arguments that they did not expect.
            tree = sqlglot.parse_one(_for_sqlglot(tokens, names, dialect), _sqlglot(dialect), into=into)
            return None if tree.find(exp.Command) else tree
    return None


def _for_sqlglot(tokens: list[Token], names: frozenset[str], dialect: Dialect) -> str:
    """The statement without comments and variables, and with these words quoted as names."""
    pieces = []
    for at, token in enumerate(tokens):
        text, after = token.text, key_at(tokens, at + 1)
        if token.kind == Kind.FILLED:
            text = _in_place_of_variable(tokens, at, dialect)
        elif token.key == "minus" and after in ("select", "(", "all"):
            text = "except"  # More databases take MINUS than sqlglot knows of.
        elif token.key in names and after != "(":
            text = quote(token.key, dialect)
        pieces.append(" " + text if at and tokens[at - 1].end < token.start else text)
    return "".join(pieces)


def _in_place_of_variable(tokens: list[Token], at: int, dialect: Dialect) -> str:
    """It passes for a name, except in `top ${n}`, `::char(${n})`, `sample (${n})` and `order by a ${direction}`."""
    third, second, last = (key_at(tokens, at - back) for back in (3, 2, 1))
    in_a_type = third in ("as", ":") and second.isalpha()
    if last == "top" or (last == "(" and (in_a_type or third == "tablesample" or second in ("sample", "tablesample"))):
        return "1"
    sorting = second in ("by", ",", ".") and any(token.key == "order" for token in tokens[:at])
    return "asc" if sorting and tokens[at - 1].kind != Kind.SYMBOL else quote(tokens[at].text, dialect)


def is_built_in(function: str, dialect: Dialect) -> bool:
    parser = _sqlglot(dialect).parser_class
    return function.upper() in parser.FUNCTIONS or function.upper() in parser.FUNCTION_PARSERS


def formula(text: str, dialect: Dialect) -> Formula | None:
    """A mapping sheet's rule. None unless it is one expression with no alias, which "Trim spaces" is not."""
    if any(token.key == ";" for token in code(text, dialect)):
        return None
    tree = parse(text, dialect, exp.Condition)
    if tree is None or isinstance(tree, exp.Alias | exp.Tuple | exp.Star):
        return None
    columns = dict.fromkeys(node.name for node in outside_subqueries(tree) if isinstance(node, exp.Column))
    return Formula(tuple(columns), aggregates(tree))


def ask_the_same(first: str, second: str, dialect: Dialect, *, counting: bool) -> bool:
    """Whether two queries must agree if they read the same tables. They may, if one cannot be parsed."""
    one, other = parse(first, dialect), parse(second, dialect)
    if one is None or other is None:
        return True
    (outputs, rest), (other_outputs, other_rest) = _without_table_names(one), _without_table_names(other)
    both = (outputs, other_outputs)
    counts = [each in (["count(*)"], ["count(1)"]) for each in both]
    listings = [all(output == "*" or output.isidentifier() for output in each) for each in both]
    plain = all(count or listing for count, listing in zip(counts, listings, strict=True))
    return rest == other_rest and (outputs == other_outputs or (plain and (counting or all(counts) or ["*"] in both)))


def _without_table_names(query: exp.Expr) -> tuple[list[str], str]:
    """Its outputs and the rest of it, spelt the same whatever it calls its tables and its outputs."""
    query = query.copy()
    tables = [table for table in query.find_all(exp.Table) if table.name]
    alone = len(tables) == 1
    for node in [*tables, *(query.find_all(exp.Column) if alone else ())]:
        for part in ("catalog", "db", "table", "alias" if alone else ""):
            node.set(part, None)
    for table in tables:
        table.set("this", exp.to_identifier("t"))
    for name in query.find_all(exp.Identifier):
        name.set("quoted", False)
    if not isinstance(query, exp.Select):
        return [""], spelt(query)
    outputs = [spelt(output.unalias()) for output in query.selects]
    query.set("expressions", [exp.Star() for _ in outputs if query.args.get("distinct")])
    if not query.args.get("limit"):
        query.set("order", None)
    return outputs, spelt(query)


def spelt(node: exp.Expr) -> str:
    """The same for two pieces of SQL that differ only in spacing, comments and the case of unquoted words."""
    return node.sql(normalize=True, normalize_functions="lower", unsupported_level=sqlglot.ErrorLevel.IGNORE)


def outside_subqueries(node: exp.Expr) -> Iterator[exp.Expr]:
    return node.dfs(prune=lambda each: isinstance(each, exp.Query))


def aggregates(node: exp.Expr, *, in_window: bool = False) -> bool:
    return any(_is_aggregate(each) and _has_window(each) == in_window for each in outside_subqueries(node))


def _is_aggregate(node: exp.Expr) -> bool:
    return _function_name(node) in AGGREGATES or (isinstance(node, exp.AggFunc) and not _numbers_rows(node))


def _numbers_rows(node: exp.Expr) -> bool:
    if isinstance(node, exp.Column | exp.Anonymous):
        return node.name.lower() in NUMBERING
    return isinstance(node, exp.RowNumber | exp.Rank | exp.DenseRank | exp.Uuid)


def _function_name(node: exp.Expr) -> str:
    """Empty unless it calls a function that sqlglot does not know."""
    return node.name.lower() if isinstance(node, exp.Anonymous) else ""


def _has_window(call: exp.Expr) -> bool:
    wrappers = (exp.Window, exp.Filter, exp.WithinGroup, exp.IgnoreNulls, exp.RespectNulls)
    while call.arg_key == "this" and isinstance(call.parent, wrappers):
        call = call.parent
        if isinstance(call, exp.Window) and call.args.get("over") != "KEEP":  # Oracle's KEEP is no window.
            return True
    return False


def parsed_shape(sql: str, dialect: Dialect) -> Shape | None:
    try:
        result = _result(parse(sql, dialect), {})
    except (_Unknown, RecursionError):
        return None
    return replace(result.shape, width=None if "*" in result.names else len(result.names) or None)


def _result(node: exp.Expr | None, defined: Mapping[str, _Result]) -> _Result:
    """Of a query, or of what stands in its FROM. `defined` holds the queries that a WITH has named."""
    for each in node.ctes if isinstance(node, exp.Query) else ():
        defined = {**defined, each.alias.lower(): _result(each.this, defined)}
    match node:
        case exp.Select():
            return _select(node, defined)
        case exp.SetOperation():
            return _set_operation(node, defined)
        case exp.Subquery() | exp.Lateral():
            return _result(node.this, defined)
        case exp.Table() if not node.db:
            return defined.get(node.name.lower(), _Result())
        case exp.Values():
            return _Result(Shape(aggregate=node.find(exp.Select) is not None))
        case exp.Expr() if node.find_ancestor(exp.From, exp.Join) and not isinstance(node, exp.Pivot):
            return _Result()
    raise _Unknown


def _set_operation(query: exp.SetOperation, defined: Mapping[str, _Result]) -> _Result:
    parts = list(query.dfs(prune=lambda node: not isinstance(node, exp.SetOperation)))
    operators = [each for each in parts if isinstance(each, exp.SetOperation)]
    results = [_result(each, defined) for each in parts if isinstance(each, exp.Select | exp.Subquery | exp.Values)]
    shapes, unions = [each.shape for each in results], [isinstance(each, exp.Union) for each in operators]
    combined = Shape(
        aggregate=any(unions) and any(each.aggregate for each in shapes),
        grouped=all(unions) and any(each.grouped for each in shapes),
        having=all(unions) and all(each.having for each in shapes),
        distinct=any(each.args.get("distinct") for each in operators) or any(s.distinct or s.grouped for s in shapes),
        numbered=any(each.numbered for each in shapes),
        subtracts=any(isinstance(each, exp.Except) for each in operators) or all(each.subtracts for each in shapes),
    )
    return _Result(combined, results[0].names if results else ())


def _select(query: exp.Select, defined: Mapping[str, _Result]) -> _Result:
    if not (outputs := [each.unalias() for each in query.selects]):
        raise _Unknown
    tables = [each.this for each in (query.args.get("from_"), *query.args.get("joins", ())) if each]
    inner = [_result(each, defined) for each in tables if each.name.lower() not in ("dual", "sysdummy1")]
    below = inner[0] if len(inner) == 1 else _Result()
    columns = [_column_name(each) for each in outputs]
    aliases = tuple(each.alias.lower() or column for each, column in zip(query.selects, columns, strict=True))
    names = below.names if columns == ["*"] else aliases
    nodes = [node for each in outputs for node in outside_subqueries(each)]
    having = bool(query.args.get("having"))
    found = Shape(
        having=having or below.shape.having,
        distinct=bool(query.args.get("distinct")) or any(each.shape.distinct for each in inner),
        numbered=any([query.args.get("qualify"), *map(_numbers_rows, nodes), *(each.shape.numbered for each in inner)]),
        subtracts=below.shape.subtracts,
    )
    if terms := group_terms(query):
        return _Result(replace(found, grouped=True, group_by=_positions(terms, query), having=having), names)
    if any(map(aggregates, outputs)):
        return _Result(replace(found, aggregate=True, count_only=len(outputs) == 1 and _is_count(outputs[0])), names)
    only_computes = bool(inner) and not any(columns)
    unknown = (node for node in nodes if _function_name(node) not in {"", *SCALARS, *NUMBERING})
    if only_computes and not all(map(_has_window, unknown)):
        raise _Unknown  # A function of the team's own may be an aggregate.
    of_totals = all(each.shape.aggregate for each in inner) if inner else any(isinstance(n, exp.Query) for n in nodes)
    if of_totals and not query.args.get("where"):
        if inner:
            hands_up_a_count = below.shape.count_only and bool(columns[0])
        else:
            hands_up_a_count = isinstance(outputs[0], exp.Subquery) and _result(outputs[0], defined).shape.count_only
        return _Result(replace(found, aggregate=True, count_only=len(outputs) == 1 and hands_up_a_count), names)
    if only_computes and all(map(_repeats_a_total, outputs)):
        return _Result(replace(found, aggregate=True), names)
    if below.shape.grouped:
        kept = list(below.names) if columns == ["*"] else columns
        keys = [below.names[position] for position in below.shape.group_by]
        positions = tuple(map(kept.index, keys)) if all(key and key in kept for key in keys) else ()
        return _Result(replace(found, grouped=True, group_by=positions), names)
    return _Result(replace(found, distinct=found.distinct or any(each.shape.grouped for each in inner)), names)


def _column_name(node: exp.Expr) -> str:
    """Empty unless it is one column, or *."""
    return node.name.lower() if isinstance(node, exp.Column | exp.Star) else ""


def _repeats_a_total(output: exp.Expr) -> bool:
    """`select distinct count(*) over () from t` and `select (select count(*) from t) from u limit 1` hide a total."""
    subqueries = (node for node in outside_subqueries(output) if isinstance(node, exp.Query))
    return aggregates(output, in_window=True) or any(aggregates(each) for query in subqueries for each in query.selects)


def _is_count(node: exp.Expr) -> bool:
    while isinstance(node, exp.Paren | exp.Filter) or (isinstance(node, exp.Cast) and node.is_type("int", "bigint")):
        node = node.this
    return isinstance(node, exp.Count) or _function_name(node) == "count_big"


def group_terms(query: exp.Select) -> list[exp.Expr]:
    """What it groups by, with an output in place of its number."""
    if not (group := query.args.get("group")):
        return []
    outputs = [each.unalias() for each in query.selects]
    if group.args.get("all"):
        return [each for each in outputs if not aggregates(each)]
    terms = group.expressions
    if len(terms) == 1 and isinstance(terms[0], exp.Rollup | exp.Cube | exp.Tuple):
        terms = terms[0].expressions
    by_number = {exp.Literal.number(number): each for number, each in enumerate(outputs, 1)}
    return [by_number.get(term, term.unnest()) for term in terms]


def _positions(terms: list[exp.Expr], query: exp.Select) -> tuple[int, ...]:
    """Where each term is among the outputs. Empty unless they all are."""
    outputs = query.selects
    found = set()
    for term in terms:
        same = [at for at, each in enumerate(outputs) if spelt(each.unalias().unnest()) == spelt(term.unnest())]
        same += [at for at, each in enumerate(outputs) if _refers_to(term, each)]
        if not same or any(_column_name(each) == "*" for each in outputs):
            return ()
        found.add(same[0])
    return tuple(sorted(found))


def _refers_to(term: exp.Expr, output: exp.Expr) -> bool:
    if not isinstance(term, exp.Column):
        return False
    name, value = term.name.lower(), output.unalias()
    if name == _column_name(value):
        return not (term.table and value.text("table"))  # `t.a` is `a`, but not `u.a`.
    return name == output.alias.lower() and not term.table and not aggregates(value)
