"""Recognise a statement on a line beside SQL, where less will do than for a line that stands alone.

`patterns` explains the notation.
"""

import re

from xltest.sql.dialects import PLAIN, as_pasted
from xltest.sql.lexer import Tokens, code
from xltest.sql.patterns import words_of

PRODUCTS = (
    r"(?:(?:ms|microsoft|azure|oracle|my) )?sql[ -]?(?:server(?: management studio)?|developer|workbench|\*? ?plus)"
    r"|ms ?sql|oracle|mysql(?: workbench)?|mariadb|postgres(?:ql)?|sqlite|duckdb|snowflake|trino|teradata|db2|redshift"
    r"|bigquery|databricks|hive|clickhouse|ssms|toad|dbeaver|datagrip|pgadmin|psql|workbench|informatica|excel"
)

_VALUE = "[-] {ANY_NAME|'|NUMBER}"
_TEST = _VALUE + " {{=|<|>|!} [=|<|>]... " + _VALUE + "|is [not] null|[not] {like '|in ( ...}}"
_GUARDED = "{select|insert|update|delete|truncate|drop|exec}"
_SENTENCE = (
    "the|an|this|these|that|your|our|it|its|below|above|following|given|same|please|should|up|query|queries|sql"
    "|statement|statements|script|scripts|step|steps|job|workflow"
)
_CERTAIN = (
    "set {@|{session|local|global|current|schema|catalog|role|names|search_path|time zone|time_zone|timezone"
    "|transaction|nocount|autocommit|xact_abort|rowcount|dateformat|datefirst|language|identity_insert"
    "|foreign_key_checks|sql_*|ansi_*|session.*|global.*} ANY}",
    "alter {session|system}",
    "refresh materialized view ANY NOTHING",
    "{begin|commit|rollback|abort} {NOTHING|tran|transaction|work|try|catch|immediate|deferred|exclusive}",
    "{start|end|save} {tran|transaction}",
    "begin {isolation level|read only|read write}",
    "{rollback to|savepoint|exec|lock {table|tables}} ANY",
    "{if|while} [not] {exists (|@|(|*_* (}",
    "{if|while} " + _TEST + " [{and|or} " + _TEST + "]... [then|begin] {NOTHING|" + _GUARDED + "}",
    "call {*_*|*.*} {NOTHING|(}",
)
# As a step for a person these start with a capital, and have no semicolon.
_AS_CODE = (
    "set ANY_NAME [ANY_NAME] {=|: =|to|{on|off} NOTHING|'|NUMBER}",
    "set ANY_NAME ANY_NAME NOTHING",
    "declare ANY ANY",
    "{call|execute} ANY_NAME {NOTHING|(|@|TEXT|NUMBER}",
    "{truncate|analyze|vacuum|reset|discard|flush|pragma|detach|release|unlock} [table] ANY_NAME {NOTHING|=|(}",
    "{create|drop|alter|refresh|rename|comment on} [ANY] [ANY] {table|view|index|schema|sequence|database} ANY",
    "attach [database] '",
    r"\ {c|connect}",
    "{grant|revoke} ANY ... {to|from} ANY NOTHING",
    "{end [if]|else} NOTHING",
)
_VERBS = (
    "use|set|alter|begin|start|if|while|call|exec|execute|declare|create|drop|grant|revoke|copy|load|connect|end"
    "|do|prepare|waitfor|install"
)
_SETS_THE_SCENE = "use|set|alter {session|system}|begin|start tran*|if|while|declare"
# `Set threads = 1` and `Execute tidy_up` are code too, but not as numbered steps.
_TECHNICAL = r"Set +(?:[\w.]+ *=|\w*[_.][\w.]* to )|Execute +\w*[_.]\w"


def is_statement(line: str, numbered: bool = False) -> bool:
    """Whether a line reads as USE, SET, BEGIN, IF, CALL or the like. "Use the query below:" does not."""
    tokens = _tokens(line)
    first, ended, _ = words_of(tokens).cut(";")
    if first.have(": NOTHING") or first.cut("[ANY] {=|(|@}")[0].have(_SENTENCE):
        return False
    if first.start(*_CERTAIN):
        return True
    if first.are("use [database|schema|catalog|warehouse|role] ANY_NAME [- ANY]...") and not _names_a_product(tokens):
        return True
    verb = re.split("[^A-Za-z]", line.rpartition("*/")[2].strip())[0]
    technical = re.match(r"Call [\w.]+\(", line) or (not numbered and re.match(_TECHNICAL, line))
    if (ended or technical or not verb.istitle()) and first.start(*_AS_CODE):
        return True
    instruction = first.start("if [!{(} ANY]... {,|then !{" + _GUARDED + "} ANY}")  # if total > 0, raise a defect
    has_signs = first.have("=|<|>|(|@|'|*$*|*=*") and not instruction
    surely = ended or (has_signs and not verb.istitle()) or (verb.isupper() and not line.isupper())
    return bool(surely) and first.start(_VERBS)


def sets_the_scene(line: str) -> bool:
    """Whether it is a statement that settles where, how or whether the next ones run."""
    return words_of(_tokens(line)[:4]).start(_SETS_THE_SCENE) and is_statement(line)


def _names_a_product(tokens: Tokens) -> bool:
    """As "Use SSMS" does."""
    name = " ".join(token.text.lower() for token in tokens[1:]).partition(" ;")[0]
    return bool(re.fullmatch(rf"(?:\w+ )?(?:{PRODUCTS})", name))


def _tokens(line: str) -> Tokens:
    return code(line[:300], as_pasted(PLAIN))
