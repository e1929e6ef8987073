"""Tell a statement that only reads from one that might do anything else."""

import re
from functools import lru_cache

from xltest.sql.dialects import Dialect, readings_of
from xltest.sql.lexer import (
    QUERY_STARTS,
    SET_OPERATORS,
    Kind,
    Tokens,
    code,
    key_at,
    scan,
    without_final_semicolons,
    words,
)

_READS = QUERY_STARTS | {"pivot", "unpivot"}
_DESCRIBES = words("explain describe desc summarize")
_EXPLAIN_OPTIONS = words("analyze analyse verbose extended formatted partitions query format = json tree traditional")
_CHANGES = words("insert update delete into")
_STATEMENTS = _CHANGES | words("""
    alter attach begin call checkpoint commit copy create declare detach do drop exec execute export grant import
    install load lock merge pragma refresh reindex replace revoke rollback set truncate upsert use vacuum
""")
# SQL Server needs no semicolon between statements. These words are reserved there, so they are never a column's name.
_BATCH = words("""
    alter backup begin bulk checkpoint close commit create dbcc deallocate declare deny drop exec execute goto grant if
    kill merge open print raiserror readtext reconfigure restore return revert revoke rollback save set setuser
    shutdown trigger truncate updatetext use waitfor while writetext holdlock tablock tablockx updlock xlock
""")
_AFTER_AN_ALIAS = SET_OPERATORS | words(", ) from where on using join left right inner cross full group order")
_PHRASES = re.compile(r" (?:for (?:key )?share|lock in share|next value for|\. nextval|(?:end|move|get) conversation) ")
_PRAGMAS_ABOUT_A_NAME = words("""
    foreign_key_check foreign_key_list index_info index_list index_xinfo integrity_check quick_check show storage_info
    table_info table_list table_xinfo
""")
_PRAGMAS_THAT_TELL = _PRAGMAS_ABOUT_A_NAME | words("""
    application_id collation_list compile_options database_list database_size encoding foreign_keys freelist_count
    function_list journal_mode page_count page_size schema_version show_tables show_tables_expanded user_version version
""")


@lru_cache(maxsize=4096)
def writes(sql: str, dialect: Dialect) -> bool:
    """True unless it is certainly one statement that only reads, however the server takes quotes and spaces."""
    texts = [sql] if sql.isascii() else [sql, re.sub(r"[^\x00-\x7f\w]", " ", sql)]
    for text in texts:
        if "\0" in text or _hides_code(text, dialect) or _writes(code(text, dialect), dialect):
            return True
        for reading in readings_of(text, dialect):
            tokens = code(text, reading)
            # Read that way a quote never closes, so such a server would refuse the statement.
            refused = tokens and tokens[-1].kind == Kind.UNCLOSED and all(token.key != ";" for token in tokens)
            if not refused and (_hides_code(text, reading) or _writes(tokens, dialect)):
                return True
    return False


def _hides_code(sql: str, dialect: Dialect) -> bool:
    """Databases disagree on whether a lone CR ends a comment."""
    if "/*" not in sql and "\r" not in sql:
        return False
    hidden = rf"\r(?!\n|\Z)|{dialect.unsafe_comments}"
    comments = (token.text for token in scan(sql, dialect) if token.kind in (Kind.COMMENT, Kind.UNCLOSED))
    return any(re.search(hidden, comment, re.IGNORECASE | re.DOTALL) for comment in comments)


def _writes(tokens: Tokens, dialect: Dialect) -> bool:
    tokens = without_final_semicolons(tokens)
    while key_at(tokens, 0) == ";":  # ;WITH is a habit on SQL Server.
        tokens = tokens[1:]
    if ";" in [token.key for token in tokens] or _calls_out(tokens, dialect):
        return True
    if not dialect.batches:  # There, a first word that is not a keyword runs the procedure of that name.
        if key_at(tokens, 0) == "pragma":
            return not _pragma_reads(tokens)
        if key_at(tokens, 0) == "show":
            return any(token.key in _CHANGES for token in tokens)
        if key_at(tokens, 0) in _DESCRIBES:
            lead, tokens = tokens[0].key, _described(tokens)
            if _is_name(tokens) and (tokens[0].key not in _STATEMENTS or (len(tokens) == 1 and lead != "explain")):
                return False
    head = next((token.key for token in tokens if token.key != "("), "")
    if head not in (("select", "with") if dialect.batches else _READS):
        return True
    return _holds_a_statement(tokens, dialect) or (dialect.batches and _is_batch(tokens))


def _pragma_reads(tokens: Tokens) -> bool:
    name, *rest = [token.key for token in tokens[3 if key_at(tokens, 2) == "." else 1 :]] or [""]
    return name in _PRAGMAS_ABOUT_A_NAME and rest[0] == "(" if rest else name in _PRAGMAS_THAT_TELL


def _described(tokens: Tokens) -> Tokens:
    """What EXPLAIN or DESCRIBE is about. EXPLAIN ANALYZE runs it, and Oracle's EXPLAIN PLAN fills a table."""
    index = 1
    if key_at(tokens, 1) == "(" and key_at(tokens, 2) not in _READS | _STATEMENTS | {"("}:
        index = next((at + 1 for at, token in enumerate(tokens) if token.key == ")"), len(tokens))
    while index + 1 < len(tokens) and (
        tokens[index].key in _EXPLAIN_OPTIONS or (tokens[index - 1].key, tokens[index].key) == ("query", "plan")
    ):
        index += 1
    return tokens[index:]


def _is_name(tokens: Tokens) -> bool:
    """A table, and perhaps one of its columns."""
    kinds = "".join(
        "." if token.key == "." else "n" if token.kind in (Kind.WORD, Kind.NAME, Kind.TEXT) else "?" for token in tokens
    )
    return bool(re.fullmatch(r"n(?:\.n)*n?", kinds))


def _keys(tokens: Tokens) -> list[str]:
    """With two blanks at each end, so that every token has neighbours."""
    return ["", "", *[token.key for token in tokens], "", ""]


def _holds_a_statement(tokens: Tokens, dialect: Dialect) -> bool:
    keys = _keys(tokens)
    line = " ".join(keys)
    if _PHRASES.search(line) or (dialect.pipes and " - > > " in line):
        return True
    forbidden = tuple(_CHANGES | _BATCH if dialect.batches else _CHANGES)
    within = "with" in keys
    for index, token in enumerate(tokens):
        if not (within or token.key.endswith(forbidden)) or token.kind != Kind.WORD:
            continue
        earlier, before, key, after = keys[index : index + 4]
        # A number ends where it can: 1delete and 0xupdate hold a keyword, as does MySQL's \Ninto.
        glued = tokens[index - 1].end == token.start and (
            tokens[index - 1].kind == Kind.NUMBER or before in ("\\", "$")
        )
        if glued and key.endswith(forbidden):
            return True
        if key in forbidden:
            function = (key, after) == ("insert", "(") and dialect.insert_function
            label = before in (".", "as") and key != "into" and not dialect.batches
            if not (function or label or (key == "merge" and after in ("join", "union"))):
                return True
        elif within and key in _STATEMENTS:
            # After a WITH's last query, or as one of its queries. An alias is followed by a comma or a clause.
            starts = before == ")" or (before == "(" and earlier in ("as", "materialized"))
            if starts and after not in _AFTER_AN_ALIAS and not (index + 1 == len(tokens) and key in ("load", "copy")):
                return True
    return False


def _is_batch(tokens: Tokens) -> bool:
    """Whether a second query follows the first with nothing between them."""
    depth = queries = 0
    for token in tokens:
        depth += (token.key == "(") - (token.key == ")")
        if not depth:
            queries += (token.key == "select") - (token.key in SET_OPERATORS)
    return queries > 1


def _calls_out(tokens: Tokens, dialect: Dialect) -> bool:
    keys = _keys(tokens)
    for index, token in enumerate(tokens):
        earlier, before, _, after = keys[index : index + 4]
        if before == "&" and earlier == "u" and token.kind == Kind.NAME:
            return True  # U&"…" can spell any name.
        if (before != "." and after not in ("(", ".")) or token.kind not in (Kind.WORD, Kind.NAME, Kind.TEXT):
            continue
        name = token.name.lower()
        if after == "(" and _reaches_out(name, dialect):
            return True
        if after == "(" and dialect.database_links and ("@" in token.text or before == "@"):
            return True
        for each in (dialect, *dialect.might_be) if "." in (before, after) else ():
            if before == "." and each.dot_calls and _reaches_out(name, each):
                return True
            member = "".join(part.name for part in tokens[index : index + 3]).lower()
            if after == "." and re.fullmatch(each.unsafe_members, member, re.VERBOSE | re.DOTALL):
                return True
    return False


@lru_cache(maxsize=1024)
def _reaches_out(function: str, dialect: Dialect) -> bool:
    if function in ("count", "sum", "min", "max", "in", "from", "as"):  # Most runs then never compile the pattern.
        return False
    patterns = (each.unsafe_functions for each in (dialect, *dialect.might_be))
    return any(re.fullmatch(pattern, function, re.VERBOSE) for pattern in patterns) or connects(function, dialect)


def connects(function: str, dialect: Dialect) -> bool:
    return any(re.fullmatch(each.connecting_functions, function, re.VERBOSE) for each in (dialect, *dialect.might_be))
