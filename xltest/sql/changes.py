"""What a statement's count of rows is a count of."""

from xltest.sql.lexer import key_at
from xltest.sql.tree import common_tables, tree

_CHANGES = {
    **dict.fromkeys(["insert", "create", "select", "copy", "load", "bulk"], ("inserted",)),
    **dict.fromkeys(["replace", "upsert"], ("inserted", "updated")),
    **dict.fromkeys(["delete", "truncate"], ("deleted",)),
    "update": ("updated",),
}


def changes_made(sql: str, dialect: str) -> set[str]:
    """Which of inserted, updated and deleted its rows may be. Empty if that is not known, as for a procedure."""
    _, tokens = common_tables(tree(sql, dialect))
    verbs = [key_at(tokens, 0)]
    for at, token in enumerate(tokens[1:], 1):
        # MERGE's THEN DELETE, ON CONFLICT DO UPDATE, ON DUPLICATE KEY UPDATE and INSERT OR REPLACE.
        clause = tokens[at - 1].key in ("then", "do", "key") and token.key in ("insert", "update", "delete")
        if clause or (at, verbs[0], token.key) == (2, "insert", "replace"):
            verbs.append(token.key)
    return {change for verb in verbs for change in _CHANGES.get(verb, ())}
