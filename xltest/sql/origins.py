"""Whether two queries ask the same thing, apart from what they call their tables and columns."""

from xltest.sql.lexer import Tokens, key_at
from xltest.sql.queries import table_names
from xltest.sql.shapes import outputs
from xltest.sql.tree import NAMES, branches, clauses, tree

_COUNTS = ("count ( * )", "count ( 1 )")


def paired_tables(first: str, second: str, dialect: str, *, counting: bool) -> list[tuple[str, str]]:
    """The tables that each reads in the same place, if the two must agree where those are the same. Else none."""
    (items, rest, tables), (other_items, other_rest, others) = (_outline(sql, dialect) for sql in (first, second))
    listings = [all(item == "*" or item.isidentifier() for item in each) for each in (items, other_items)]
    counts = [len(each) == 1 and each[0] in _COUNTS for each in (items, other_items)]
    same = items == other_items or (
        all(listing or count for listing, count in zip(listings, counts, strict=True))
        and (counting or all(counts) or ["*"] in (items, other_items))
    )
    return list(zip(tables, others, strict=True)) if same and rest == other_rest and len(tables) == len(others) else []


def _outline(sql: str, dialect: str) -> tuple[list[str], list[str], list[str]]:
    """Its outputs, the rest of it, and its tables."""
    tokens, tables = tree(sql, dialect), table_names(sql, dialect)
    if key_at(tokens, 0) != "select" or branches(tokens)[1]:
        return [""], [_spelt(tokens, tables)], tables
    parts = clauses(tokens)
    items, distinct = outputs(parts.pop("select"))
    if not (parts.keys() & {"limit", "fetch"} or key_at(tokens, 1) == "top"):
        parts.pop("order", None)
    source = parts.get("from", ())
    alone = len(tables) == 1 and _spelt(source, tables).removeprefix("? ").removeprefix("as ").isidentifier()
    alone = alone or _spelt(source, tables) == "?"
    if alone:
        del parts["from"]
    rest = [f"{name} {_spelt(part, tables, alone)}" for name, part in parts.items()]
    # DISTINCT and TOP stand before the first output.
    lead = [token for token in tokens[1:] if items and token.start < items[0].expression[0].start]
    rest.append(_spelt(tuple(lead), []) + str(distinct and len(items)))
    return [_spelt(item.expression, tables, alone) for item in items], rest, tables


def _spelt(tokens: Tokens, tables: list[str], alone: bool = False) -> str:
    """With ? for a table. A column of a table that is `alone` needs no prefix."""
    chains: list[list[str]] = []
    for at, token in enumerate(tokens):
        text = token.name if token.kind in NAMES else token.key or token.text
        if token.inside:
            text = f"( {_spelt(token.inside, tables, alone)} )"
        if chains and "." in (token.key, key_at(tokens, at - 1)):
            chains[-1].append(text)
        else:
            chains.append([text])
    texts = (
        "?" if "".join(chain) in tables and not alone else "".join(chain[-1:] if alone else chain) for chain in chains
    )
    return " ".join(text if "'" in text else text.lower() for text in texts)
