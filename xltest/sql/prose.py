"""Tell bare SQL, typos and all, from a manual step that starts with the same word.

The text is boiled down to a sketch, in which keywords and signs stand for themselves and the rest is one of:
`W` a plain word, `T` a word that only prose has, `U` a part of a screen, `I` a name that only code has,
`F` a function, `S` a text in single quotes, `Q` one in double quotes, and `N` a number.
"""

import re
from functools import lru_cache

from xltest.sql.dialects import dialect_named
from xltest.sql.lexer import FILLED, NAME, NUMBER, SYMBOL, TEXT, UNCLOSED, Token, code
from xltest.sql.tree import words

_VERBS = words("select insert update delete create truncate")
_STARTS = _VERBS | words("""
    alter analyze begin call commit declare desc describe do drop exec execute explain from grant merge pragma refresh
    replace revoke rollback set show start summarize use vacuum values with
""")
_KEYWORDS = _STARTS | words("""
    all and as between by case cross distinct else end except exists full group having if in inner intersect into is
    join left like limit minus not null on or order right table then to top union using when where
""")
_PROSE = words("the an any your my our their its this that these those each every some another both please which")
_SCREEN = words("""
    bar basket box browser button calendar cart catalog catalogue checkbox checkboxes choices combo combobox computer
    dashboard desktop device dialog down drop-down dropdown dropdowns explorer field filter filters folder form gallery
    grid header homepage icon link list listbox lov menu menus modal navbar navigation navigator option options page
    palette pane panel picker picklist popup radio results ribbon screen section selector sidebar suggestions tab toolbar
    tree ui view window wizard
""")
_MISTYPED_FROM = words("form frm fom fro fron frome fromm ffrom frmo rom fram")

_N = r"(?:[WUIQF]|order|group|table|N [WI]|[@#]+ \S+) "
_COMPARES = r"(?:[=<>] |! = |(?:not )?(?:like [SQ]|in \(|between [NSIF]) |is (?:not )?null )"
_CLAUSE = (
    rf"\b(?:(?:where|on|having|and|or) (?:not )?(?:\( )*(?:F |exists \( |\S+ {_COMPARES})|(?:group|order) by [^T])"
)
_END = r"(?:; .*)?$"
# Openings that no sentence has.
_CERTAIN = rf"""(?:insert|replace) (?:\S+ ){{0,2}}into (?:table )?{_N}(?:\( {_N}[,)]|(?:\( )?select|values|with {_N}as|set {_N}=)
|insert (?:[^T ]+ ){{1,3}}(?:\( [^()]*\) )?(?:values|F) \( [NSQ]
|update {_N}(?:as )?(?:{_N})?(?:(?:,|inner|left|join) .*)?set (?:{_N}=|\( {_N},)
|update {_N}(?:[^T ]+ ){{1,3}}= .*where {_N}{_COMPARES}
|delete (?:\* |top \S+ |{_N})?(?:from )?{_N}(?:as )?(?:{_N})?(?:using |(?:inner |left )?join |(?={_CLAUSE}))
|delete \* from |merge (?:into )?{_N}(?:as )?(?:{_N})?using (?:\(|{_N}(?:as )?(?:{_N})?on)
|with (?:W )?{_N}(?:\( [^()]*\) )?as (?:not )?(?:[WF] )?\( (?:\(|select|values|from|with|insert|update|delete)
|create (?:or replace )?(?:W ){{0,2}}table (?:if not exists )?{_N}(?:\( {_N}[WFI] |as (?:\( )?(?:select|with|from) |like {_N}{_END})
|create (?:or \S+ )?(?:W )?[WU] (?:if not exists )?{_N}(?:\( [^()]*\) )?as (?:\( )?(?:select|with|begin) [^T]
|create (?:W ){{1,2}}(?:if not exists )?{_N}on {_N}(?:\(|using)
|(?:drop|alter) (?:W )?\S+ if exists |alter table {_N}(?:[WF]|drop|alter|set) [^T]
|(?:call|exec) F \( |exec {_N}(?:[@NS]|{_END})|execute {_N}@ |declare @ |set @ |values \( [NS(-]
|pragma (?:F |{_N}(?:[=(]|{_END}))|(?:\( )+select .*\) (?:union|except|minus|intersect) 
|(?:grant|revoke) (?:select|insert|update|delete|all) (?:\S+ ){{0,8}}on (?:table )?{_N}(?:to|from) {_N}{_END}"""
# Openings that are SQL if they are typed like code: see `_like_code`.
_LIKELY = rf"""delete from [WIQ] (?:where .*|{_END})|insert into {_N}(?:[WF] )?(?:\( |{_END})|update {_N}set 
|(?:describe|desc|summarize) (?:table )?[WIQS] {_END}|truncate I {_END}|from [SI] (?:select|where|{_END})
|(?:commit|rollback|vacuum) {_END}|(?:begin|start) W ; |begin .*; end |do S """
_OBJECTS = "table|view|index|schema|database|sequence|procedure|function|trigger|synonym"
# These are matched against the words themselves.
_CERTAIN_WORDS = rf"""show (?:full )?(?:tables|databases|schemas|catalogs|processlist|grants)(?: (?:from|in|like) \S+)?(?: ;.*)?$
|show (?:full )?(?:columns|fields|index|indexes|keys) (?:from|in) (?!the )\S+(?: \. \S+)?(?: (?:from|in|like) \S+| where .*)?(?: ;.*)?$
|show create (?:{_OBJECTS}) \S+(?: \. \S+)?(?: ;.*)?$|show (?:\w+ ){{1,2}}(?:like '|where \w+ =)
|create (?:or \w+ )?(?:procedure|function) \S+(?: \. \S+)? (?:\(|as begin|@)|create (?:or \w+ )?trigger \S+ (?:before|after|instead of) (?:insert|update|delete) 
|execute (?:immediate '|(?:\w+ \. )?u?sp_)"""
_OF_AN_OBJECT = rf"(?:drop|truncate|create|refresh|analyze) (?:materialized )?(?:{_OBJECTS}) "


@lru_cache(maxsize=4096)
def is_sql(text: str, dialect: str = "") -> bool:
    """Whether the text starts as a statement does. What follows may be anything: then running it says what is wrong."""
    first = re.match(r"[\W_]*+([A-Za-z]++)", text)
    if not first or not (_verb(first[1].lower()) or text.lstrip().startswith(("--", "/*", "#"))):
        return False
    tokens = code(text.replace("_x000D_", "\n"), dialect_named(dialect, pasted=not text.isascii()))[:400]
    while tokens and tokens[0].key == ";":
        tokens = tokens[1:]
    head = next((token for token in tokens if token.key != "("), None)
    if not head or not (verb := _verb(head.key)):
        return False
    if verb == "explain":
        query = next((token for token in tokens[1:12] if token.key in _VERBS | {"with"}), None)
        return bool(
            query and "T" not in _sketch(tokens[: tokens.index(query)]) and is_sql(text[query.start :], dialect)
        )
    sketch = _sketch(tokens[tokens.index(head) + 1 :])
    if verb == "select":
        return _is_select(sketch, _like_code(head, sketch), mistyped=verb != head.key, capitals=_capitals(tokens))
    sketch = f"{verb} {sketch}"
    if re.match(_CERTAIN.replace("\n", ""), sketch):
        return True
    spelt = " ".join(token.key or token.text.replace(" ", "_") for token in tokens)
    if verb != head.key or re.match(_CERTAIN_WORDS.replace("\n", ""), spelt):
        return verb == head.key
    if re.match(_OF_AN_OBJECT, spelt):
        if verb in ("drop", "truncate") and re.match(rf"\S+ table [WIQ] (?:W )?{_END}", sketch):
            return bool(re.match(rf"\S+ table \S+ {_END}", sketch)) or _capitals(tokens)
        named = re.match(rf"\S+ (?:W )?\S+ {_N}(?:\( .*|{_END})", sketch)
        return bool(named) and (_capitals(tokens) or "; " in sketch or (verb != "create" and "I " in sketch))
    if re.match(rf"(?:show|use|truncate|call|execute|set) {_N}(?:\( .*\) |(?:=|to) \S+ )?{_END}", sketch):
        return (_capitals(tokens) and verb != "execute") or (
            "I " in sketch and ("; " in sketch or (verb in ("show", "truncate") and head.text.islower()))
        )
    return bool(re.match(_LIKELY.replace("\n", ""), sketch)) and _like_code(head, sketch)


@lru_cache(maxsize=1024)
def _verb(word: str) -> str:
    """The keyword that this word is, or is one slip of a finger away from."""
    if word in _STARTS:
        return word
    for verb in _VERBS:
        if abs(len(word) - len(verb)) < 2 and word not in (verb + "s", verb + "d"):
            shorter = {verb[:index] + verb[index + 1 :] for index in range(len(verb))} | {verb}
            if word in shorter or any(word[:index] + word[index + 1 :] in shorter for index in range(len(word))):
                return verb
    return ""


def _capitals(tokens: tuple[Token, ...]) -> bool:
    """Keywords in capitals and names not, which is how code is typed and no sentence is."""
    return tokens[0].text.isupper() and any(token.key and token.text != token.text.upper() for token in tokens)


def _like_code(head: Token, sketch: str) -> bool:
    return not head.text.istitle() or "; " in sketch or "I " in sketch


def _sketch(tokens: tuple[Token, ...]) -> str:
    marks: list[str] = []
    for index, token in enumerate(tokens):
        after = tokens[index + 1] if index + 1 < len(tokens) and tokens[index + 1].start == token.end else None
        if marks[-1:] == ["."] and len(marks) > 1 and tokens[index - 1].end == token.start and marks[-2] != "N":
            marks[-2:] = ["*" if token.key == "*" else "F" if after and after.key == "(" else "I"]
        elif token.kind in (TEXT, UNCLOSED):
            marks.append("S")
        elif token.kind in (NAME, FILLED):
            marks.append("Q" if token.text[0] in '"“”„' else "I")
        elif token.key == "]" and "[" in marks[-6:]:  # A [name], where the dialect is not known.
            del marks[len(marks) - 1 - marks[::-1].index("[") :]
            marks += ["I"] if marks[-1:] != ["."] else []
            marks[-2:] = ["I"] if marks[-1] == "." else marks[-2:]
        elif token.kind in (NUMBER, SYMBOL):
            marks.append(token.key or "N")
        elif after and after.key == "(" and token.key not in _KEYWORDS - {"replace", "left", "right", "if"}:
            plural = [each.key for each in tokens[index + 2 : index + 4]] == ["s", ")"]  # Select item(s)
            marks.append("T" if plural and token.key not in ("count", "sum", "min", "max") else "F")
        else:
            marks.append(_word(token.key, tokens[index + 1 : index + 2]))
    return "".join(f"{mark} " for mark in marks)


def _word(word: str, following: tuple[Token, ...]) -> str:
    if word in _KEYWORDS:
        return word
    if word in _MISTYPED_FROM:
        return "form"
    if word == "a" or word in _PROSE:
        # `select a from t` and `from orders a join …` are SQL.
        noun = following and following[0].kind != SYMBOL and following[0].key not in _KEYWORDS - {"table", "order"}
        return "T" if noun or word == "the" else "W"
    return "I" if "_" in word or "$" in word else "U" if word in _SCREEN else "W"


def _is_select(sketch: str, like_code: bool, *, mistyped: bool, capitals: bool) -> bool:
    """`sketch` is of what follows the word SELECT."""
    sketch = re.sub(r"^(?:distinct |top (?:N |\( N \) ))+", "", sketch) if "from " in sketch else sketch
    if re.match(
        r"\* (?:from|form|,|I|[WU] (?:;|where|$)|$)|(?:[WIQ] (?:as \S+ )?, |\( )*(?:F \( |\( select |case when )",
        sketch,
    ):
        return "from " in sketch or "( * )" in sketch or not re.search(r"\) (?:\S+ )?(?:T|W [WU]|in|to)", sketch)
    outputs, found, rest = sketch.partition("from ") if "from " in sketch else sketch.partition("form ")
    if "T " in outputs or rest.startswith("T "):
        return False
    if re.search(_CLAUSE, rest if found else sketch) and (found or "where " in sketch):
        return bool(re.match(rf"(?:{_N}|S )(?:as )?(?:[WIU] )?(?:[a-z,]|\()|\( ", rest)) or not found
    if not found:
        return not mistyped and _is_expression(outputs, like_code)
    table = re.match(
        rf"(?:{_N}|S )(?P<alias>(?:as )?[WIU] )?(?:; |$|, |\. $|(?:where|join|inner|left|limit|union|minus|except|intersect) )|F \(|\( select",
        rest,
    )
    if not table:
        return found == "from " and like_code and (capitals or "I " in outputs) and rest[:1] in ("I", "")
    evidence = capitals or "; " in rest or rest.startswith(("I ", "F ", "( "))
    if "U " in table[0]:
        return capitals or (evidence and "I " in outputs + rest)
    wordy = re.search(r"[WUQSN] [WU] |\b(?:all|and|or|to|in|on) |^[QS] $", outputs) or table["alias"]
    if wordy or mistyped or found == "form " or table[0].endswith((". ", "where ")):
        return evidence or (bool(re.search(r"[IF] .*, |, .*[IF] |^I $", outputs)) and not table["alias"])
    return True


def _is_expression(outputs: str, like_code: bool) -> bool:
    """What follows SELECT when there is no FROM: `1`, `0.1 + 0.2 as x`, `@@version`, but not `2 items` or `'Yes'`."""
    outputs = outputs.partition("; ")[0]
    if re.search(r"as \S+ (?:,|$)|(?:union|except) (?:all )?select |@ @ |: : |[NS] \| \| ", outputs):
        return bool(re.match(r"(?:[-+(] )*(?:[NS@]|null)", outputs)) and (like_code or outputs[0] == "N")
    if re.fullmatch(r"(?:[-+(] )*N (?:[-+*/%()=<>] |N )*", outputs):
        return True
    return like_code and bool(
        re.fullmatch(r"(?:(?:- )?(?:[NSI]|null) (?:[WI] )?, )+(?:- )?(?:[NSI]|null) (?:[WI] )?|S |null ", outputs)
    )
