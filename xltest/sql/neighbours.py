"""Recognise a statement on a line beside SQL, where less will do than for a line that stands alone."""

import re

from xltest.sql.dialects import dialect_named
from xltest.sql.lexer import TEXT, code

PRODUCTS = (
    r"(?:(?:ms|microsoft|azure|oracle|my) )?sql[ -]?(?:server(?: management studio)?|developer|workbench|\*? ?plus)"
    r"|ms ?sql|oracle|mysql(?: workbench)?|mariadb|postgres(?:ql)?|sqlite|duckdb|snowflake|trino|teradata|db2|redshift"
    r"|bigquery|databricks|hive|clickhouse|ssms|toad|dbeaver|datagrip|pgadmin|psql|workbench|informatica|excel"
)

# These are matched against a line's tokens in lower case, each followed by a space. A quoted text is a lone quote.
_NAME = r"(?:[@#] )*(?:[^\W\d]\S*|[\"`$]\S+|\[ .*?\])(?: \. \S+)* "
_VALUE = rf"(?:- )?(?:{_NAME}|' |[0-9.]+ )"
_TEST = rf"{_VALUE}(?:(?:[=<>!] )+{_VALUE}|is (?:not )?null |(?:not )?(?:like ' |in \( .*))"
_GUARDED = "(?:select|insert|update|delete|truncate|drop|exec) "
_SENTENCE = (
    r"\b(?:the|an|this|these|that|your|our|its?|below|above|following|given|same|please|should|up|query|queries|sql"
    r"|statements?|scripts?|steps?|job|workflow) "
)
_CERTAIN = (
    rf"use (?:(?:database|schema|catalog|warehouse|role) )?(?!(?:{PRODUCTS}) $){_NAME}(?:- \S+ )*$",
    r"set (?:@|(?:session|local|global|current|schema|catalog|role|names|search_path|time ?_?zone|transaction|nocount"
    r"|autocommit|xact_abort|rowcount|dateformat|datefirst|language|identity_insert|foreign_key_checks|sql_\w+"
    r"|ansi_\w+) (?!$))",
    r"alter (?:session|system) |refresh materialized view \S+ (?:\. \S+ )?$",
    r"(?:begin|commit|rollback|abort) (?:$|(?:tran|transaction|work|try|catch|immediate|deferred|exclusive) )",
    r"(?:start|end|save) (?:tran|transaction) |begin (?:isolation level|read only|read write) ",
    r"(?:rollback to|savepoint) \S",
    r"(?:if|while) (?:not )?(?:exists \( |@ |\( |\w+_\w+ \( )",
    rf"(?:if|while) {_TEST}(?:(?:and|or) {_TEST})*(?:then |begin )?(?:$|{_GUARDED})",
    r"exec \S|call (?=\S*_|\S+ \. )\S+ (?:\. \S+ )*(?:$|\( )|lock tables? \S",
)
# As a step for a person these start with a capital, and have no semicolon.
_AS_CODE = (
    rf"set (?:{_NAME}){{1,2}}(?:= |: = |to |on $|off $|' |[0-9])|set {_NAME}{_NAME}$|declare \S+ \S",
    rf"(?:call|execute) {_NAME}(?:$|[(@'0-9])",
    rf"(?:truncate|analyze|vacuum|reset|discard|flush|pragma|detach|release|unlock) (?:table )?{_NAME}(?:$|[=(])",
    r"(?:create|drop|alter|refresh|rename|comment on) (?:\w+ ){0,2}(?:table|view|index|schema|sequence|database) \S",
    r"attach (?:database )?' |\\ (?:c|connect) |(?:grant|revoke) .* (?:to|from) \S+ $|end (?:if )?$|else $",
)
_VERBS = (
    "(?:use|set|alter|begin|start|if|while|call|exec|execute|declare|create|drop|grant|revoke|copy|load|connect|end"
    "|do|prepare|waitfor|install) "
)
_SETS_THE_SCENE = r"(?:use|set|alter (?:session|system)|begin|start tran\w*|if|while|declare) "
# `Set threads = 1` and `Execute tidy_up` are code too, but not as numbered steps.
_TECHNICAL = r"Set +(?:[\w.]+ *=|\w*[_.][\w.]* to )|Execute +\w*[_.]\w"


def is_statement(line: str, numbered: bool = False) -> bool:
    """Whether a line reads as USE, SET, BEGIN, IF, CALL or the like. "Use the query below:" does not."""
    first, ended, _ = _spelt(line).partition("; ")
    verb = re.split("[^A-Za-z]", line.rpartition("*/")[2].strip())[0]
    signs = re.search(r"[=<>(@$]|' ", first) and not re.search(rf"^if [^(]*(?:, |then (?!$|{_GUARDED}))", first)
    if first.endswith(": ") or re.search(_SENTENCE, re.split(r"(?:\S+ )?[=(@]", first)[0]):
        return False
    technical = re.match(r"Call [\w.]+\(", line) or (not numbered and re.match(_TECHNICAL, line))
    as_code = ended or technical or not verb.istitle()
    surely = ended or (not verb.istitle() and signs) or (verb.isupper() and not line.isupper())
    patterns = (*_CERTAIN, *(_AS_CODE if as_code else ()), *([_VERBS] if surely else ()))
    return any(re.match(pattern, first) for pattern in patterns)


def sets_the_scene(line: str) -> bool:
    """Whether it is a statement that settles where, how or whether the next ones run."""
    return bool(re.match(_SETS_THE_SCENE, _spelt(line))) and is_statement(line)


def _spelt(line: str) -> str:
    tokens = code(line[:300], dialect_named("", pasted=True))
    return "".join("' " if token.kind == TEXT else f"{token.text.lower().replace(' ', '_')} " for token in tokens)
