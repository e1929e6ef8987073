"""Tell bare SQL, typos and all, from a manual step that starts with the same word.

Most patterns here are matched against a sketch of the text: `sketches` explains its capital letters.
"""

import re
from collections.abc import Mapping
from functools import lru_cache

from xltest.sql.dialects import dialect_named
from xltest.sql.lexer import Tokens, code, words
from xltest.sql.sketches import sketch_of

_N = r"(?:[WUIQF]|order|group|table|N [WI]|[@#]+ \S+) "  # A name.
_ALIASED = rf"{_N}(?:as )?(?:{_N})?"
_LIST = r"(?:\( [^()]*\) )?"
_COMPARES = r"(?:[=<>] |! = |(?:not )?(?:like [SQ]|in \(|between [NSIF]) |is (?:not )?null )"
_CLAUSE = (
    rf"\b(?:(?:where|on|having|and|or) (?:not )?(?:\( )*(?:F |exists \( |\S+ {_COMPARES})|(?:group|order) by [^T])"
)
_END = r"(?:; .*)?$"
_INTO = rf"(?:\S+ ){{0,2}}into (?:table )?{_N}(?:\( {_N}[,)]|(?:\( )?select|values|with {_N}as|set {_N}=)"
_RIGHTS = rf"(?:select|insert|update|delete|all) (?:\S+ ){{0,8}}on (?:table )?{_N}(?:to|from) {_N}{_END}"

# What follows the first word in SQL and in no sentence.
_CERTAIN = {
    "insert": [_INTO, rf"(?:[^T ]+ ){{1,3}}{_LIST}(?:values|F) \( [NSQ]"],
    "replace": [_INTO],
    "update": [
        rf"{_ALIASED}(?:(?:,|inner|left|join) .*)?set (?:{_N}=|\( {_N},)",
        rf"{_N}(?:[^T ]+ ){{1,3}}= .*where {_N}{_COMPARES}",
    ],
    "delete": [
        rf"(?:top \S+ |form |{_N})?(?:from )?{_ALIASED}(?:using {_ALIASED}where|(?:inner |left )?join |{_CLAUSE})",
        r"\* from ",
    ],
    "merge": [rf"(?:into )?{_ALIASED}using (?:\(|{_ALIASED}on)"],
    "with": [rf"(?:W )?{_N}{_LIST}as (?:not )?(?:[WF] )?\( (?:\(|select|values|from|with|insert|update|delete)"],
    "create": [
        rf"(?:or W )?(?:W ){{0,2}}table (?:if not exists )?{_N}(?:\( (?:{_N}|T )[WFI] |like {_N}{_END})",
        rf"(?:or \S+ )?(?:W ){{0,2}}(?:[WU]|table) (?:if not exists )?{_N}{_LIST}as (?:\( )?(?:select|with|from) [^T]",
        rf"(?:W ){{1,2}}(?:if not exists )?{_N}on {_N}(?:\(|using)",
    ],
    "drop": [r"(?:W )?\S+ if exists ", rf"table [WIQ] {_END}"],
    "truncate": [rf"table [WIQ] {_END}"],
    "alter": [rf"table (?:if exists )?{_N}(?:[WF]|drop|alter|set) [^T]"],
    "call": [r"F \( (?!.*\) (?:[WUT]|with|and|to|from|on) )"],
    "exec": [rf"{_N}(?:[@NS(]|{_END})"],
    "execute": [rf"{_N}@ "],
    "declare": ["@ "],
    "set": ["@ "],
    "values": [r"\( [NS(-]"],
    "pragma": [rf"{_N}(?:[=(]|{_END})"],
    "grant": [_RIGHTS],
    "revoke": [_RIGHTS],
}
# The same, where it takes the words themselves to tell.
_OBJECT = "(?:table|view|index|schema|database|sequence|procedure|function|trigger|synonym) "
_SPELT = r"(?!the )\S+ (?:\. \S+ )?"
_CERTAIN_WORDS = {
    "show": [
        rf"(?:full )?(?:tables|databases|schemas|catalogs|processlist|grants) (?:(?:from|in|like) {_SPELT})?{_END}",
        rf"(?:full )?(?:columns|fields|index|indexes|keys) (?:(?:from|in|like) {_SPELT})+(?:where .*)?{_END}",
        rf"create {_OBJECT}{_SPELT}{_END}",
        r"(?:\w+ ){1,2}(?:like '|where \w+ =)",
    ],
    "create": [
        rf"(?:or \w+ )?(?:procedure|function) {_SPELT}(?:\(|as begin|@)",
        r"(?:or \w+ )?trigger \S+ (?:before|after|instead of) (?:insert|update|delete) ",
    ],
    "execute": [r"immediate '", r"(?:\w+ \. )?u?sp_"],
}
# What is SQL unless it is typed as a sentence is: see `_like_code`.
_LIKELY = {
    "delete": [rf"from [WIQ] (?:where .*|{_END})"],
    "insert": [rf"into {_N}(?:[WF] )?(?:\( |{_END})"],
    "update": [rf"{_N}set [IQ]"],
    "truncate": [rf"I {_END}", "W ; $"],
    "from": [rf"[SI] (?:select|where|{_END})"],
    "do": ["S "],
    "begin": [r"(?:W )?; ", r".*; end "],
    "start": ["W ; "],
    **{verb: [rf"(?:table )?[WIQS] {_END}"] for verb in ("describe", "desc", "summarize")},
    **{verb: [_END] for verb in ("commit", "rollback", "vacuum")},
}
# What is SQL only with its keywords in capitals or a semicolon after it.
_POSSIBLE = {
    **{verb: [rf"{_N}(?:\( .*\) |(?:=|to) \S+ )?{_END}"] for verb in ("show", "use", "truncate", "call", "set")},
    **{
        verb: [rf"(?:table |[WU] ){{1,2}}{_N}(?:\( .*|W )?{_END}"] for verb in ("drop", "truncate", "create", "refresh")
    },
}
_OFTEN_MISTYPED = words("select insert update delete create truncate")
_VERBS = frozenset({"select", "explain", *_CERTAIN, *_LIKELY, *_POSSIBLE})
_PLAINEST = re.compile(r"select\s+(?:(?:\*|count\([*1]\))\s+from\s|current_\w+\W*$)", re.IGNORECASE)
_TYPED_LITERAL = (
    r"(?:select|SELECT) (?i:date|time|timestamp|timestamptz|interval) '[0-9][^']*' *(?:$|[-+,;<=>]|(?i:as) )"
)


@lru_cache(maxsize=4096)
def is_sql(text: str, dialect: str = "") -> bool:
    """Whether the text starts as a statement does. What follows may be anything: running it will say what is wrong."""
    if _PLAINEST.match(text) or re.match(_TYPED_LITERAL, text):
        return True
    first = re.match(r"[\W_]*+([A-Za-z]++)", text)
    if not first or not (_verb(first[1].lower()) or text.lstrip().startswith(("--", "/*", "#"))):
        return False
    text = text.replace("_x000D_", "\n")
    tokens = code(text, dialect_named(dialect, pasted=not text.isascii()))[:400]
    start = next((index for index, token in enumerate(tokens) if token.key not in ("(", ";")), len(tokens))
    opened, tokens = any(token.key == "(" for token in tokens[:start]), tokens[start:]
    if not tokens or not (verb := _verb(tokens[0].key)):
        return False
    if verb == "explain":
        query = next((token for token in tokens[1:12] if token.key in _OFTEN_MISTYPED | {"with"}), None)
        return query is not None and is_sql(text[query.start :], dialect)
    sketch = sketch_of(tokens[1:])
    if verb == "select":
        return _is_select(tokens, sketch.replace(") ", "", opened and "( " not in sketch.partition(") ")[0]))
    return _is_another_statement(verb, tokens, sketch)


def reads_both_ways(text: str) -> bool:
    """Whether it is both a whole statement and a whole sentence, as "Select India from Country" is."""
    sentence = r"(?:(?:Select (?!1 )[A-Za-z0-9]+|Delete) from|(?:Drop|Truncate) table) [A-Za-z]+"
    return bool(re.fullmatch(sentence, text)) and is_sql(text.lower())


@lru_cache(maxsize=1024)
def _verb(word: str) -> str:
    """The keyword that this word is, or is one slip of a finger away from."""
    if word in _VERBS:
        return word
    for verb in _OFTEN_MISTYPED:
        if abs(len(word) - len(verb)) < 2 and word not in (verb + "s", verb + "d"):
            shorter = {verb[:index] + verb[index + 1 :] for index in range(len(verb))} | {verb}
            if word in shorter or any(word[:index] + word[index + 1 :] in shorter for index in range(len(word))):
                return verb
    return ""


def _capitals(tokens: Tokens) -> bool:
    """Keywords in capitals and names not, which is how code is typed and no sentence is."""
    return tokens[0].text.isupper() and any(token.key and token.text != token.text.upper() for token in tokens)


def _like_code(tokens: Tokens, sketch: str) -> bool:
    return not tokens[0].text.istitle() or "; " in sketch or "I " in sketch


def _is_another_statement(verb: str, tokens: Tokens, sketch: str) -> bool:
    def fits(patterns: Mapping[str, list[str]], text: str) -> bool:
        return any(re.match(pattern, text) for pattern in patterns.get(verb, ()))

    if fits(_CERTAIN, sketch):
        return True
    if verb != tokens[0].key:
        return False
    spelt = "".join(f"{token.key or token.text.replace(' ', '_')} " for token in tokens[1:])
    if fits(_CERTAIN_WORDS, spelt) or (fits(_LIKELY, sketch) and _like_code(tokens, sketch)):
        return True
    if not fits(_POSSIBLE, sketch):
        return False
    if verb in ("drop", "create", "refresh") and not re.match(f"(?:materialized )?{_OBJECT}", spelt):
        return False
    technical = "I " in sketch and (verb == "drop" or (verb == "show" and tokens[0].text.islower()))
    return technical or _capitals(tokens) or (sketch.endswith("; ") and (verb != "call" or "I " in sketch))


def _is_select(tokens: Tokens, sketch: str) -> bool:
    """`sketch` is of what follows the word SELECT."""
    if "from " in sketch:
        sketch = re.sub(r"^(?:distinct |top (?:N |\( N \) ))+", "", sketch)
    if re.match(r"\* (?:from|form|,|I|[WU] (?:;|where|$)|$)|(?:[WI] )?\( \* \)", sketch):
        return True
    outputs, found, rest = sketch.partition("from " if "from " in sketch else "form ")
    if re.match(r"(?:[WIQ] (?:as \S+ )?, |\( )*(?:F \( |\( select |case when )", sketch):
        # Not "Select Country(India)" or "Select date(dd/mm/yyyy) from the calendar".
        if not found and not _like_code(tokens, sketch) and re.match(r"F \( [WU] ", sketch):
            return False
        return "( * )" in sketch or not re.search(r"\) (?:\S+ )?(?:T|W [WU]|in T|to) |\) from (?:W )?U $", sketch)
    if "T " in outputs or rest.startswith("T ") or (found and not outputs and not _like_code(tokens, sketch)):
        return False
    mistyped = tokens[0].key != "select"
    if not found:
        filtered = "where " in sketch and re.search(_CLAUSE, sketch) and re.match(r"[NI] |W (?:,|I)", sketch)
        filtered = filtered or (
            tokens[0].text.islower() and re.match(r"(?:[NS]|null) where (?:N |exists |not )", sketch)
        )
        return not mistyped and bool(filtered or _is_expression(outputs, _like_code(tokens, sketch)))
    if re.search(_CLAUSE, rest) and re.match(rf"(?:{_N}|S )(?:as )?(?:[WIU] )?(?:[a-z,]|\()|\( ", rest):
        return True
    return _selects_from_a_table(outputs, rest, _capitals(tokens), doubtful=mistyped or found == "form ")


def _selects_from_a_table(outputs: str, rest: str, capitals: bool, *, doubtful: bool) -> bool:
    """With no condition to go by: `select name from person`, but not "Select start date from calendar"."""
    follows = r"; |$|, |\. $|(?:where|join|inner|left|cross|limit|union|minus|except|intersect) "
    table = re.match(rf"(?:{_N}|S )(?P<alias>(?:as )?[WIU] )?(?:{follows})|F \(|\( select", rest)
    if not table:
        return not doubtful and (capitals or bool(re.match(r"I W \S+ = ", rest)))
    evidence = capitals or "; " in rest or "I " in table[0] or rest.startswith(("F ", "( "))
    if "U " in table[0]:
        return capitals or (evidence and ("I " in outputs or "; " in rest))
    wordy = re.search(r"[WUQSN] [WU] |\b(?:all|and|or|to|in|on) |^S $", outputs) or table["alias"]
    if wordy or doubtful or table[0].endswith((". ", "where ")) or (outputs == "Q " and not rest.startswith("Q ")):
        return evidence or (bool(re.search(r"[IF] .*, |, .*[IF] |^I $", outputs)) and not table["alias"])
    return True


def _is_expression(outputs: str, like_code: bool) -> bool:
    """What follows SELECT when there is no FROM: `1`, `0.1 + 0.2 as x`, `@@version`, but not `2 items` or `'Yes'`."""
    outputs = outputs.partition("; ")[0]
    if re.search(
        r"as \S+ (?:,|$)|(?:union|except) (?:all )?select |@ @ |: : |[NS] \| \| ",
        outputs.replace(") union ( ", "union "),
    ):
        return bool(re.match(r"(?:[-+(] )*(?:[NS@]|null)", outputs)) and (like_code or outputs[0] == "N")
    if re.fullmatch(r"(?:[-+(] )*N (?:[-+*/%()=<>] |N )*", outputs):
        return True
    if like_code and re.fullmatch(
        r"(?:[NS] |null )(?:[=<>|!] |is |in \( |not |like )(?:[NS=<>|,)] |null |not )+", outputs
    ):
        return True
    value = r"(?:- )?(?:[NSI]|null|W S) "
    return like_code and bool(re.match(rf"{value}(?:[WI] )?, {value}|(?:S|null) $|(?:[NS]|null) I $", outputs))
