"""What kind of rows a query returns: a count, totals, groups or plain rows."""

from collections.abc import Iterator, Mapping
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from xltest.sql.functions import NUMBERING, aggregates
from xltest.sql.lexer import NUMBER, SYMBOL, TEXT, Token, Tokens, key_at, words
from xltest.sql.tree import GROUP, NAMES, branches, clauses, common_tables, cut, is_query, sources, spelling, tree

_LISTINGS = words("show describe desc explain pragma values summarize")
_MODIFIERS = words("all distinct unique distinctrow sql_no_cache sql_calc_found_rows straight_join")
_NOT_AN_ALIAS = words("end null true false")
_OPERATORS = words("and or not is in like between when then else case interval collate zone over")


class Shape(Struct, frozen=True):
    count_only: bool = False  # The only output is one ungrouped COUNT, perhaps handed up from a subquery.
    aggregate: bool = False  # Ungrouped aggregates, that count too: the number of rows says nothing of the data.
    grouped: bool = False
    group_by: tuple[int, ...] = ()  # Positions among the outputs, from 0. Empty unless all of them are output.
    having: bool = False
    distinct: bool = False  # Also when it joins to a subquery that groups or drops duplicates.
    numbered: bool = False
    subtracts: bool = False
    width: int | None = None  # How many columns it returns, unless a * hides that.


class Output(Struct, frozen=True):
    expression: Tokens
    name: str  # Its alias or its column's name, in lower case.
    column: str  # Empty unless the expression is one column, or *.


class _Outline(Struct, frozen=True):
    shape: Shape = Shape()
    names: tuple[str, ...] = ()


class _Unknown(Exception):
    pass


@lru_cache(maxsize=4096)
def shape(sql: str, dialect: str) -> Shape | None:
    """None when it cannot be told."""
    tokens = tree(sql, dialect)
    try:
        outline = _query(tokens, {}, dialect)
    except _Unknown:
        return None
    return replace(outline.shape, width=None if "*" in outline.names else len(outline.names) or None)


def outputs(select: Tokens) -> tuple[list[Output], bool]:
    """What a select list returns, and whether it says DISTINCT."""
    start = 0
    while True:
        if key_at(select, start) in _MODIFIERS:
            start += 3 if key_at(select, start + 1) == "on" else 1
        elif key_at(select, start) == "top" and start + 2 < len(select) and select[start + 1].key in ("", GROUP):
            start += 2
            while key_at(select, start) in ("percent", "with", "ties"):
                start += 1
        else:
            break
    distinct = any(token.key.startswith(("distinct", "unique")) for token in select[:start])
    return [_output(item) for item in cut(select[start:]) if item], distinct


def _output(item: Tokens) -> Output:
    alias = ""
    if len(item) > 2 and item[1].key in ("=", ":") and item[0].kind in NAMES and item[2].key in ("count", "count_big"):
        alias, item = item[0].name, item[2:]  # n = count(*), as SQL Server has it.
    elif len(item) > 1 and item[-1].kind in (*NAMES, TEXT) and item[-1].key not in _NOT_AN_ALIAS:
        if item[-2].key == "as":
            alias, item = item[-1].name, item[:-2]
        elif item[-2].kind != SYMBOL and item[-2].key not in _OPERATORS:
            alias, item = item[-1].name, item[:-1]
    column = _column(item)
    return Output(item, alias.lower() or column, column)


def _column(tokens: Tokens) -> str:
    if key_at(tokens, 0) == "*":
        return "*"
    dotted = all(token.key == "." for token in tokens[1::2]) and len(tokens) % 2
    return tokens[-1].name.lower() if dotted and (tokens[-1].kind in NAMES or tokens[-1].key == "*") else ""


def _query(tokens: Tokens, known: Mapping[str, _Outline], dialect: str) -> _Outline:
    named, body = common_tables(tokens)
    if named:
        known = dict(known)
        for name, query in named.items():
            known[name] = _query(query, known, dialect)
    parts, operators = branches(body)
    outlines = [_branch(part, known, dialect) for part in parts]
    if not operators:
        return outlines[0]
    shapes = [outline.shape for outline in outlines]
    stacked = all(operator.startswith("union") for operator in operators)
    combined = Shape(
        aggregate=any(each.aggregate for each in shapes) and any(each.startswith("union") for each in operators),
        grouped=stacked and any(each.grouped for each in shapes),
        having=stacked and all(each.having for each in shapes),
        distinct=any("all" not in each for each in operators) or any(each.distinct or each.grouped for each in shapes),
        numbered=any(each.numbered for each in shapes),
        subtracts=any(each.startswith(("except", "minus")) for each in operators) or all(s.subtracts for s in shapes),
    )
    return _Outline(combined, outlines[0].names)


def _branch(tokens: Tokens, known: Mapping[str, _Outline], dialect: str) -> _Outline:
    head = key_at(tokens, 0)
    if head == GROUP:
        return _query(tokens[0].inside, known, dialect)
    if head == "table":
        return _source(tokens[1:], known, dialect)
    if head in _LISTINGS:
        return _Outline(Shape(aggregate=head == "values" and any(_subqueries(tokens))))
    if head not in ("select", "from"):
        raise _Unknown
    parts = clauses(tokens)
    items, distinct = outputs(parts["select"]) if "select" in parts else ([Output((), "*", "*")], False)
    if not items:
        raise _Unknown
    tables = [each for each in sources(parts.get("from", ())) if not {"dual", "sysdummy1"} & {t.key for t in each[:3]}]
    inner = [_source(each, known, dialect) for each in tables]
    below = inner[0] if len(inner) == 1 else _Outline()
    names = below.names if [item.column for item in items] == ["*"] else tuple(item.name for item in items)
    numbered = any(token.key in NUMBERING for item in items for token in _own(item.expression))
    found = Shape(
        having="having" in parts or below.shape.having,
        distinct=distinct or any(each.shape.distinct for each in inner),
        numbered=numbered or "qualify" in parts or any(each.shape.numbered for each in inner),
        subtracts=below.shape.subtracts,
    )
    if "group" in parts and spelling(parts["group"]) != GROUP:
        positions = _group_by(parts["group"], items, dialect)
        return _Outline(replace(found, grouped=True, group_by=positions, having="having" in parts), names)

    totals = [_total(item.expression, dialect) for item in items]
    if any(totals):
        count_only = len(items) == 1 and _is_count(items[0].expression)
        return _Outline(replace(found, aggregate=True, count_only=count_only), names)
    if None in totals and inner and not any(item.column for item in items):
        raise _Unknown  # A function of the team's own may be an aggregate.
    of_totals = all(each.shape.aggregate for each in inner) if inner else any(_subqueries(parts.get("select", ())))
    if of_totals and "where" not in parts:
        count_only = len(items) == 1 and _hands_up_a_count(items[0], inner, known, dialect)
        return _Outline(replace(found, aggregate=True, count_only=count_only), names)
    if inner and not any(item.column for item in items) and _repeats_a_total(items, dialect):
        return _Outline(replace(found, aggregate=True), names)
    if below.shape.grouped:
        columns = list(below.names) if names is below.names else [item.column for item in items]
        keys = [below.names[position] for position in below.shape.group_by]
        positions = tuple(map(columns.index, keys)) if all(key and key in columns for key in keys) else ()
        return _Outline(replace(found, grouped=True, group_by=positions), names)
    return _Outline(replace(found, distinct=found.distinct or any(each.shape.grouped for each in inner)), names)


def _source(tokens: Tokens, known: Mapping[str, _Outline], dialect: str) -> _Outline:
    if key_at(tokens, 0) == GROUP:
        return _query(tokens[0].inside, known, dialect) if is_query(tokens[0].inside) else _Outline()
    plain = tokens and key_at(tokens, 1) != "."
    return known.get(tokens[0].name.lower(), _Outline()) if plain else _Outline()


def _own(tokens: Tokens) -> Iterator[Token]:
    """An expression's tokens at any depth, without those of its subqueries."""
    for token in tokens:
        yield token
        if token.inside and not is_query(token.inside):
            yield from _own(token.inside)


def _subqueries(tokens: Tokens) -> Iterator[Tokens]:
    return (token.inside for token in _own(tokens) if token.inside and is_query(token.inside))


def _total(tokens: Tokens, dialect: str, windowed: bool = False) -> bool | None:
    """Whether an expression aggregates, outside a window or else in one. None if a function is not known."""
    answers: list[bool | None] = []
    for index, token in enumerate(tokens):
        if not token.inside and token.key != GROUP:
            continue
        if not is_query(token.inside):
            answers.append(_total(token.inside, dialect, windowed))
        if index and token.key == GROUP and tokens[index - 1].kind in NAMES:
            after = index + 1
            while key_at(tokens, after) in ("filter", "within", "group", "keep", "ignore", "respect", "nulls", GROUP):
                after += 1
            typed = key_at(tokens, index - 2) in (":", "as")  # ::numeric(9, 2)
            if (key_at(tokens, after) == "over") == windowed and not typed:
                answers.append(aggregates(tokens[index - 1].name.lower(), len(cut(token.inside)), dialect))
    return True if any(answers) else None if None in answers else False


def _repeats_a_total(items: list[Output], dialect: str) -> bool:
    """`select distinct count(*) over () from t` and `select (select count(*) from t) from u limit 1` hide a total."""
    return all(
        _total(item.expression, dialect, windowed=True)
        or any(_total(clauses(query).get("select", ()), dialect) for query in _subqueries(item.expression))
        for item in items
    )


def _is_count(tokens: Tokens) -> bool:
    while len(tokens) == 1 and tokens[0].key == GROUP:
        tokens = tokens[0].inside
    keys = [token.key for token in tokens]
    if keys[-3:-1] == [":", ":"] and keys[-1] in ("int", "integer", "bigint"):
        keys = keys[:-3]
    return keys[:1] in (["count"], ["count_big"]) and keys[1:] in ([GROUP], [GROUP, "filter", GROUP])


def _hands_up_a_count(item: Output, inner: list[_Outline], known: Mapping[str, _Outline], dialect: str) -> bool:
    if inner:
        return len(inner) == 1 and inner[0].shape.count_only and bool(item.column)
    only = item.expression[0].inside if len(item.expression) == 1 else ()
    return is_query(only) and _query(only, known, dialect).shape.count_only


def _group_by(clause: Tokens, items: list[Output], dialect: str) -> tuple[int, ...]:
    if any(item.column == "*" for item in items):
        return ()
    if key_at(clause, 0) == "all" and len(clause) == 1:
        return tuple(index for index, item in enumerate(items) if not _total(item.expression, dialect))
    if [token.key for token in clause[-2:]] == ["with", "rollup"]:
        clause = clause[:-2]
    elif [token.key for token in clause] in (["rollup", GROUP], ["cube", GROUP], [GROUP]):
        clause = clause[-1].inside
    positions = set()
    for term in cut(clause):
        column, spelt = _column(term), spelling(term)
        matches = [index for index, item in enumerate(items) if spelling(item.expression) == spelt]
        if len(term) == 1 and term[0].kind == NUMBER:
            matches = [index for index in range(len(items)) if str(index + 1) == spelt]
        elif column and not matches:
            # `t.a` is `a`, but not `u.a`.
            matches = [
                index
                for index, item in enumerate(items)
                if (column == item.column and 1 in (len(term), len(item.expression)))
                or (column == item.name and len(term) == 1 and not _total(item.expression, dialect))
            ]
        if not matches:
            return ()
        positions.add(matches[0])
    return tuple(sorted(positions))
