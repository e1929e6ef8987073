"""Tell bare SQL, typos and all, from a manual step that starts with the same word. `patterns` explains the notation."""

import re
from functools import lru_cache
from itertools import islice

from xltest.sql.dialects import PLAIN, Dialect, as_pasted
from xltest.sql.lexer import Tokens, code, words
from xltest.sql.patterns import Words, words_of

VERBS = words("""
    select with insert update delete merge create drop alter truncate call exec execute show describe desc explain
    values pragma grant revoke replace begin declare set use commit rollback copy vacuum analyze from refresh
""")
# What to search a longer text for.
STATEMENT_START = (
    r"select\b|with\s+\S+\s+as\b|insert\s+into\b|update\s+\S+\s+set\b|delete\s+from\b|merge\s+into\b|truncate\s"
    r"|(?:create|alter|drop)\s+(?:or\s+replace\s+)?(?:table|view|index|procedure)\b|call\s+[\w.]+\s*\("
)
_TRIES = 4
# A comment that databases read in different ways, or run, ends the search.
_FIRST_WORD = re.compile(r"(?:[\s(]|(?:--|#)[^\r\n]*+\r?\n|/\*(?![!]|M!)(?:(?!/\*|\*/).)*+\*/)*+(\w*)", re.DOTALL)

# Each pattern's first word is the statement's. No sentence starts like one of these.
_CERTAIN = (
    "{insert|replace} [ANY] [ANY] into [table] NAME {( NAME {,|)}|[(] select|values|with NAME as|set NAME =}",
    "insert NOT_PROSE [NOT_PROSE] [NOT_PROSE] [COLUMNS] {values|FUNCTION} ( {NUMBER|TEXT|QUOTED}",
    "update ALIASED [{,|inner|left|join} ...] set {NAME =|( NAME ,}",
    "update NAME NOT_PROSE [NOT_PROSE] [NOT_PROSE] = ... where NAME COMPARED",
    "delete [top ANY|form|NAME] [from] ALIASED {using ALIASED where|[inner|left] join|CLAUSE}",
    "delete * from",
    "merge [into] ALIASED using {(|ALIASED on}",
    "with [WORD] NAME [COLUMNS] as [not] [WORD|FUNCTION] ( {(|select|values|from|with|insert|update|delete}",
    "create [or WORD] [WORD] [WORD] table [if not exists] NAME {( {NAME|PROSE} {WORD|FUNCTION|CODE}|like NAME END}",
    "create [or ANY] [WORD] [WORD] {WORD|SCREEN|table} [if not exists] NAME [COLUMNS]"
    " as [(] {select|with|from} NOT_PROSE",
    "create WORD [WORD] [if not exists] NAME on NAME {(|using}",
    "create [or ANY] {procedure|function} !{the} ANY {(|as begin|@}",
    "create [or ANY] trigger ANY {before|after|instead of} {insert|update|delete}",
    "drop [WORD] ANY if exists",
    "{drop|truncate} table {WORD|CODE|QUOTED} END",
    "alter table [if exists] NAME {WORD|FUNCTION|drop|alter|set} NOT_PROSE",
    "call FUNCTION ( !{... ) {WORD|SCREEN|PROSE|with|and|to|from|on}}",
    "exec NAME {@|NUMBER|TEXT|(|END}",
    "execute {NAME @|immediate '|sp_*|usp_*|*.sp_*|*.usp_*}",
    "{declare|set} @",
    "values ( {NUMBER|TEXT|(|-}",
    "pragma NAME {=|(|END}",
    "{grant|revoke} {select|insert|update|delete|all} ... on [table] NAME {to|from} NAME END",
    "show [full] {tables|databases|schemas|catalogs|processlist|grants} [{from|in|like} !{the} ANY] END",
    "show [full] {columns|fields|index|indexes|keys} {from|in|like} !{the} ANY [{from|in|like} ANY]... {where ANY|END}",
    "show create OBJECT !{the} ANY END",
    "show ANY [ANY] {like '|where ANY =}",
)
# These are SQL unless they are typed as a sentence is.
_LIKELY = (
    "delete from {WORD|CODE|QUOTED} {where|END}",
    "insert into NAME [WORD|FUNCTION] {(|END}",
    "update NAME set {CODE|QUOTED}",
    "truncate {CODE END|WORD ; NOTHING}",
    "from {TEXT|CODE} {select|where|END}",
    "do TEXT",
    "begin {[WORD] ;|... ; end}",
    "start WORD ;",
    "{describe|desc|summarize} [table] {WORD|CODE|QUOTED|TEXT} END",
    "{commit|rollback|vacuum} END",
)
# These are SQL only with their keywords in capitals, or a semicolon after them.
_POSSIBLE = (
    "{show|use|truncate|call|set} NAME [( ... )|{=|to} ANY] END",
    "{drop|create|refresh} {OBJECT [table|WORD|SCREEN]|materialized OBJECT} NAME {(|[WORD] END}",
    "truncate {table|WORD|SCREEN} [table|WORD|SCREEN] NAME {(|[WORD] END}",
)


def _by_verb(patterns: tuple[str, ...]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for pattern in patterns:
        verbs, rest = pattern.split(maxsplit=1)
        for verb in verbs.strip("{}").split("|"):
            found.setdefault(verb, []).append(rest)
    return found


_AFTER_THE_VERB = tuple(map(_by_verb, (_CERTAIN, _LIKELY, _POSSIBLE)))
_KNOWN_VERBS = frozenset({"select", "explain"}).union(*_AFTER_THE_VERB)
_OFTEN_MISTYPED = words("select insert update delete create truncate")
_PLAINEST = re.compile(r"select\s+(?:(?:\*|count\([*1]\))\s+from\s|current_\w+\W*$)", re.IGNORECASE)
_TYPED_LITERAL = (
    r"(?:select|SELECT) (?i:date|time|timestamp|timestamptz|interval) '[0-9][^']*' *(?:$|[-+,;<=>]|(?i:as) )"
)


def first_word(sql: str) -> str:
    """In lower case. Empty if it is not certain."""
    found = _FIRST_WORD.match(sql)
    return found[1].lower() if found else ""


def starts_like_sql(text: str) -> bool:
    """By its first word alone, so "Select the country" does too."""
    return text.startswith(("/*", "--")) or first_word(text) in VERBS


def holds_sql(text: str) -> bool:
    """Errs towards no: a statement runs from somewhere in the text to its end, or to the end of that line."""
    for start in islice(re.finditer(rf"(?i)\b(?:{STATEMENT_START})", text), _TRIES):
        rest = text[start.start() :]
        if is_sql(rest) or ("\n" in rest and is_sql(rest.partition("\n")[0])):
            return True
    return False


@lru_cache(maxsize=4096)
def is_sql(text: str, dialect: Dialect = PLAIN) -> bool:
    """Whether the text starts as a statement does. What follows may be anything: running it will say what is wrong."""
    if _PLAINEST.match(text) or re.match(_TYPED_LITERAL, text):
        return True
    first = re.match(r"[\W_]*+([A-Za-z]++)", text)
    if not first or not (_verb(first[1].lower()) or text.lstrip().startswith(("--", "/*", "#"))):
        return False
    text = text.replace("_x000D_", "\n")
    tokens = code(text, as_pasted(dialect, not text.isascii()))[:400]
    start = next((index for index, token in enumerate(tokens) if token.key not in ("(", ";")), len(tokens))
    opened, tokens = any(token.key == "(" for token in tokens[:start]), tokens[start:]
    if not tokens or not (verb := _verb(tokens[0].key)):
        return False
    if verb == "explain":
        query = next((token for token in tokens[1:12] if token.key in _OFTEN_MISTYPED | {"with"}), None)
        return query is not None and is_sql(text[query.start :], dialect)
    bracket = next((token for token in tokens if token.key in ("(", ")")), None)
    if verb == "select" and opened and bracket and bracket.key == ")":  # As in (select a from t) except …
        tokens = tuple(token for token in tokens if token is not bracket)
    line = _Line(tokens, verb)
    return line.is_query() if verb == "select" else line.is_another_statement()


def reads_both_ways(text: str) -> bool:
    """Whether it is both a whole statement and a whole sentence, as "Select India from Country" is."""
    sentence = r"(?:(?:Select (?!1 )[A-Za-z0-9]+|Delete) from|(?:Drop|Truncate) table) [A-Za-z]+"
    return bool(re.fullmatch(sentence, text)) and is_sql(text.lower())


@lru_cache(maxsize=1024)
def _verb(word: str) -> str:
    """The keyword that this word is, or is one slip of a finger away from."""
    if word in _KNOWN_VERBS:
        return word
    for verb in _OFTEN_MISTYPED:
        if abs(len(word) - len(verb)) < 2 and word not in (verb + "s", verb + "d"):
            shorter = {verb[:index] + verb[index + 1 :] for index in range(len(verb))} | {verb}
            if word in shorter or any(word[:index] + word[index + 1 :] in shorter for index in range(len(word))):
                return verb
    return ""


class _Line:
    """A text that starts with a verb of SQL, and the evidence of how it was typed."""

    def __init__(self, tokens: Tokens, verb: str) -> None:
        typed = tokens[0].text
        self.verb, self.mistyped, self.lower_case = verb, typed.lower() != verb, typed.islower()
        self.words = words_of(tokens[1:])
        # Keywords in capitals and names not is how code is typed, and no sentence is.
        self.capitals = typed.isupper() and any(token.key and token.text != token.text.upper() for token in tokens)
        self.like_code = not typed.istitle() or self.words.have(";|CODE")

    def is_another_statement(self) -> bool:
        verb, rest = self.verb, self.words
        certain, likely, possible = (rest.start(*patterns.get(verb, ())) for patterns in _AFTER_THE_VERB)
        if certain or self.mistyped:
            return certain
        technical = rest.have("CODE") and (verb == "drop" or (verb == "show" and self.lower_case))
        ended = rest.have("; NOTHING") and (verb != "call" or rest.have("CODE"))  # Not "Call support;".
        return (likely and self.like_code) or (possible and (technical or self.capitals or ended))

    def is_query(self) -> bool:
        line = self.words
        keyword = "from" if line.have("from") else "form"
        if keyword == "from":
            line = line.cut("[distinct|top {NUMBER|( NUMBER )}]...")[2]
        if line.start("* {from|form|,|CODE|{WORD|SCREEN} {where|END}|NOTHING}", "[WORD|CODE] ( * )"):
            return True
        outputs, has_from, rest = line.cut(keyword)
        if line.start("[{WORD|CODE|QUOTED} [as ANY] ,|(]... {FUNCTION (|( select|case when}"):
            if not has_from and not self.like_code and line.start("FUNCTION ( {WORD|SCREEN}"):
                return False  # Select Country(India)
            # Select date(dd/mm/yyyy) from the calendar
            goes_on_in_prose = ") {[ANY] {PROSE|WORD {WORD|SCREEN}|to}|[ANY] in PROSE|from [WORD] SCREEN NOTHING}"
            return line.have("( * )") or not line.have(goes_on_in_prose)
        if outputs.have("PROSE") or rest.start("PROSE") or (has_from and not outputs and not self.like_code):
            return False
        if not has_from:
            return not self.mistyped and self._is_query_without_a_table(line)
        if rest.have("CLAUSE") and rest.start("{NAME|TEXT} [as] [WORD|CODE|SCREEN] {KEYWORD|,|(}", "("):
            return True
        return self._selects_from_a_table(outputs, rest, doubtful=self.mistyped or keyword == "form")

    def _selects_from_a_table(self, outputs: Words, rest: Words, *, doubtful: bool) -> bool:
        """With no condition to go by: `select name from person`, but not "Select start date from calendar"."""
        follows = "{END|,|. NOTHING|where|join|inner|left|cross|limit|union|minus|except|intersect}"
        source = f"{{NAME|TEXT}} [[as] {{WORD|CODE|SCREEN}}] {follows}|FUNCTION (|( select"
        if not rest.start(source):
            return not doubtful and (self.capitals or rest.start("CODE WORD ANY ="))  # … from t wher id = 1
        table = rest.cut(source)[1]
        aliased = table.start(f"{{NAME|TEXT}} [as] {{WORD|CODE|SCREEN}} {follows}")
        evidence = self.capitals or rest.have(";") or table.have("CODE") or rest.start("FUNCTION|(")
        if table.have("SCREEN"):  # Select customer_id from dropdown
            return self.capitals or (evidence and (outputs.have("CODE") or rest.have(";")))
        wordy = outputs.have("{WORD|SCREEN|QUOTED|TEXT|NUMBER} {WORD|SCREEN}|all|and|or|to|in|on")
        a_choice = outputs.are("TEXT") or (outputs.are("QUOTED") and not rest.start("QUOTED"))  # Select "India" from …
        if wordy or a_choice or aliased or doubtful or table.have("{.|where} NOTHING"):
            technical = outputs.are("CODE") or outputs.have("{CODE|FUNCTION} ... ,|, ... {CODE|FUNCTION}")
            return evidence or (technical and not aliased)
        return True

    def _is_query_without_a_table(self, line: Words) -> bool:
        """`select 0.1 + 0.2 as x` or `select @@version`, but not "Select 2 items" or "Select 'Yes'"."""
        if line.have("where") and line.have("CLAUSE") and line.start("NUMBER|CODE|WORD {,|CODE}"):
            return True
        if self.lower_case and line.start("{NUMBER|TEXT|null} where {NUMBER|exists|not}"):
            return True
        outputs = line.cut(";")[0]
        only_in_sql = "as ANY {,|NOTHING}|{union|except} [all] select|) union ( select|@ @|: :|{NUMBER|TEXT} PIPE PIPE"
        if outputs.have(only_in_sql):
            return outputs.start("NUMBER") or (self.like_code and outputs.start("[-|+|(]... {NUMBER|TEXT|@|null}"))
        if outputs.are("[-|+|(]... NUMBER [NUMBER|-|+|*|/|%|(|)|=|<|>]..."):
            return True
        value, part = "[-] {NUMBER|TEXT|CODE|null|WORD TEXT}", "{NUMBER|TEXT|null|not|=|<|>|PIPE|,|)}"
        return self.like_code and (
            outputs.are(f"{{NUMBER|TEXT|null}} {{=|<|>|PIPE|!|is|in (|not|like}} {part} [{part}]...")
            or outputs.are("TEXT|null|{NUMBER|TEXT|null} CODE")
            or outputs.start(f"{value} [WORD|CODE] , {value}")
        )


# On a line beside SQL, less will do than on a line that stands alone.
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
_CERTAIN_BESIDE_SQL = (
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
_SCRIPT_VERBS = (
    "use|set|alter|begin|start|if|while|call|exec|execute|declare|create|drop|grant|revoke|copy|load|connect|end"
    "|do|prepare|waitfor|install"
)
_AFFECTS_WHAT_FOLLOWS = "use|set|alter {session|system}|begin|start tran*|if|while|declare"
# `Set threads = 1` and `Execute tidy_up` are code too, but not as numbered steps.
_TECHNICAL = r"Set +(?:[\w.]+ *=|\w*[_.][\w.]* to )|Execute +\w*[_.]\w"


def is_statement(line: str, numbered: bool = False) -> bool:
    """Whether a line reads as USE, SET, BEGIN, IF, CALL or the like. "Use the query below:" does not."""
    tokens = _first_tokens(line)
    first, ended, _ = words_of(tokens).cut(";")
    if first.have(": NOTHING") or first.cut("[ANY] {=|(|@}")[0].have(_SENTENCE):
        return False
    if first.start(*_CERTAIN_BESIDE_SQL):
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
    return bool(surely) and first.start(_SCRIPT_VERBS)


def affects_what_follows(line: str) -> bool:
    """Whether it is a statement that settles where, how or whether the next ones run."""
    return words_of(_first_tokens(line)[:4]).start(_AFFECTS_WHAT_FOLLOWS) and is_statement(line)


def _names_a_product(tokens: Tokens) -> bool:
    """As "Use SSMS" does."""
    name = " ".join(token.text.lower() for token in tokens[1:]).partition(" ;")[0]
    return bool(re.fullmatch(rf"(?:\w+ )?(?:{PRODUCTS})", name))


def _first_tokens(line: str) -> Tokens:
    return code(line[:300], as_pasted(PLAIN))
