"""The parts of a query that other layers ask for: its tables, and the two sides of a UNION ALL."""

from collections.abc import Iterator

from xltest.sql.dialects import dialect_named
from xltest.sql.lexer import NUMBER, TEXT, Tokens, code, key_at, without_final_semicolons
from xltest.sql.shapes import outputs, shape
from xltest.sql.tree import GROUP, NAMES, branches, clauses, common_tables, cut, is_query, sources, spelling, tree


def same_query(a: str, b: str, dialect: str) -> bool:
    """The same but for spacing, comments and the case of unquoted words."""
    first, second = (spelling(without_final_semicolons(code(sql, dialect_named(dialect)))) for sql in (a, b))
    return first == second


def table_names(sql: str, dialect: str) -> list[str]:
    """The tables that a query reads, without their quotes. A file in `from 'in/orders.csv'` is one too."""
    return list(dict.fromkeys(_tables(tree(sql, dialect), frozenset())))


def _tables(tokens: Tokens, own: frozenset[str], joined: bool = False) -> Iterator[str]:
    named, body = common_tables(tokens)
    if key_at(tokens, 1) == "recursive":
        own |= set(named)
    for name, query in named.items():
        yield from _tables(query, own)
        own |= {name}
    for part in branches(body)[0]:
        if key_at(part, 0) in ("describe", "summarize", "table", "pivot", "unpivot"):
            part, joined = part[1:], not is_query(part[1:])
        # The FROM of extract(year from day) names no table.
        listed = sources(part if joined else clauses(part).get("from", ()) if is_query(part) else ())
        for source in listed:
            if source[0].kind in (*NAMES, TEXT) and key_at(source, 1) != GROUP:
                size = 1
                while key_at(source, size) == "." and size + 1 < len(source):
                    size += 2
                name = "".join(token.name for token in source[:size])
                if name.lower() not in own:
                    yield name
        firsts = {source[0].start for source in listed}
        for token in part:
            if token.inside:
                yield from _tables(token.inside, own, token.start in firsts and not is_query(token.inside))


def union_branches(sql: str, dialect: str) -> tuple[str, str] | None:
    """The two queries of `a UNION ALL b`, each able to run alone."""
    tokens = tree(sql, dialect)
    body = common_tables(tokens)[1]
    parts, operators = branches(body)
    if operators != ["union all"] or not all(parts):
        return None
    ending = clauses(parts[1])
    if "limit" in ending or "fetch" in ending:  # It limits the two together.
        return None
    if "order" in ending:
        parts[1] = parts[1][: -len(ending["order"]) - 2]
    parts = [part[0].inside if len(part) == 1 else part for part in parts]
    if not all(map(is_query, parts)):
        return None
    lead = sql[: body[0].start]
    source, target = (lead + sql[part[0].start : part[-1].end] for part in parts)
    return _without_labels(source, target, dialect)


def _without_labels(source: str, target: str, dialect: str) -> tuple[str, str]:
    """In `select 'source', count(*) … union all select 'target', count(*) …` the words only say which row is which."""
    labels, texts = [], []
    for sql in (source, target):
        parts, found = clauses(common_tables(tree(sql, dialect))[1]), shape(sql, dialect)
        items, listed = outputs(parts.get("select", ()))[0], cut(parts.get("select", ()))
        by_position = any(token.kind == NUMBER for token in parts.get("group", ()))
        if not found or not (found.aggregate or found.grouped) or by_position or len(items) < 2 or not all(listed):
            return source, target
        for item, start, end in (
            (items[0], listed[0][0].start, listed[1][0].start),
            (items[-1], listed[-2][-1].end, listed[-1][-1].end),
        ):
            grouped_by = item.name and item.name in (token.key for token in parts.get("group", ()))
            if [token.kind for token in item.expression] == [TEXT] and not grouped_by:
                labels.append(item.expression[0].text)
                texts.append(sql[:start] + sql[end:])
                break
    return (texts[0], texts[1]) if len(set(labels)) == 2 else (source, target)
