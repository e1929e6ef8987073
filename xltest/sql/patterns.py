"""Match the words of a line against patterns that are written as a SQL manual writes them.

    drop table [if exists] {NAME|TEXT} [, NAME]... END

[a] may be left out, [a]... may also repeat, {a|b} is a choice, !{a} says that `a` does not come next, and ... is
any words. A word in lower case or a sign stands for itself, and the * in sp_* for any letters. In capitals are the
phrases in `_PHRASES`, and these kinds of word:

    KEYWORD   select, from                 CODE      a name that only code has: t, order_id, dbo.orders
    PROSE     the, your, please            FUNCTION  a name with a bracket right after it
    SCREEN    menu, dropdown, page         TEXT      'in single quotes'
    WORD      any other plain word         QUOTED    "in double quotes"
    NUMBER    12.5                         SIGN      a comma, a bracket, an operator
"""

import re
from functools import cache

from xltest.sql.lexer import Kind, Token, Tokens, key_at, words

_PHRASES = {
    "NOT_PROSE": "!{PROSE} ANY",
    "NAME": "{WORD|SCREEN|CODE|QUOTED|FUNCTION|order|group|table|NUMBER {WORD|CODE}|{@|#} [@|#]... ANY}",
    "ANY_NAME": "[@|#]... !{SIGN|TEXT|NUMBER} ANY",
    "ALIASED": "NAME [as] [NAME]",
    "COLUMNS": "( [!{(|)} ANY]... )",
    "COMPARED": "{=|<|>|! =|[not] {like {TEXT|QUOTED}|in (|between {NUMBER|TEXT|CODE|FUNCTION}}|is [not] null}",
    "CLAUSE": "{{where|on|having|and|or} [not] [(]... {FUNCTION|exists (|ANY COMPARED}|{group|order} by NOT_PROSE}",
    "OBJECT": "{table|view|index|schema|database|sequence|procedure|function|trigger|synonym}",
    "END": "{;|NOTHING}",
}
_NOTATION = {
    **{"[": "(?:", "]": ")?", "]...": ")*", "{": "(?:", "}": ")", "!{": "(?!", "|": "|"},
    **{"...": r"(?:\S+ )*?", "ANY": r"\S+ ", "NOTHING": "$", "PIPE": r"SIGN:\| "},
}
_KEYWORDS = words("""
    all alter and as begin between by case cross delete distinct drop else end except exists from full group having if
    in inner insert intersect into is join left like limit minus not null on or order right select set table then to
    top union update using values when where with
""")
_NEVER_FUNCTIONS = _KEYWORDS - {"left", "right", "if"}
_PROSE = words("a the an any your my our their its this that these those each every some another both please which")
_SCREEN = words("""
    bar basket box browser button calendar cart catalog catalogue checkbox checkboxes choices combo combobox computer
    dashboard desktop device dialog down dropdown dropdowns explorer field filter filters folder gallery grid header
    homepage icon link list listbox lov menu menus modal navbar navigation navigator option options page palette pane
    panel picker picklist popup radio results ribbon screen section selector sidebar suggestions tab toolbar tree ui
    view window wizard
""")
# A pattern's `form` stands for any slip in typing FROM, and its `null` for TRUE and FALSE too.
_READ_AS = dict.fromkeys(words("form frm fom fro fron frome fromm ffrom frmo rom fram"), "form")
_READ_AS |= {"true": "null", "false": "null"}


class Words:
    def __init__(self, line: str) -> None:
        self._line = line  # As in `KEYWORD:from CODE:stg_orders `.

    def __bool__(self) -> bool:
        return bool(self._line)

    def start(self, *patterns: str) -> bool:
        return any(_compiled(pattern).match(self._line) for pattern in patterns)

    def are(self, pattern: str) -> bool:
        return self.start(f"{{{pattern}}} NOTHING")

    def have(self, pattern: str) -> bool:
        return bool(_compiled(pattern).search(self._line))

    def cut(self, pattern: str) -> "tuple[Words, Words, Words]":
        """The words before the first match, in it, and after it. With no match, all of them come before."""
        found = _compiled(pattern).search(self._line)
        start, end = found.span() if found else (len(self._line),) * 2
        return Words(self._line[:start]), Words(self._line[start:end]), Words(self._line[end:])


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{_regex(pattern)})")


def _regex(pattern: str) -> str:
    regex = ""
    for piece in re.findall(r"\]\.\.\.|!\{|[\[\]{}|]|[^\s\[\]{}|]+", pattern):
        if piece in _PHRASES:
            regex += f"(?:{_regex(_PHRASES[piece])})"
        elif piece in _NOTATION:
            regex += _NOTATION[piece]
        elif piece.isupper():
            regex += rf"{piece}:\S+ "
        else:
            regex += r"[A-Z]++:" + re.escape(piece).replace(r"\*", r"\*" if piece == "*" else r"\S*") + " "
    return regex


def words_of(tokens: Tokens) -> Words:
    found: list[tuple[str, str]] = []
    for at, token in enumerate(tokens):
        kind, text, first = _kind(token, tokens[at + 1 : at + 4]), _spelling(token), at
        if text == "]":  # A [name], where the dialect is not known.
            first = next((n for n in range(at - 1, max(at - 7, -1), -1) if tokens[n].kind == Kind.SYMBOL), at)
            if tokens[first].key == "[" and first < at - 1:
                kind, text, found = "CODE", "[name]", found[: first - at]
        # Only a dot with no space after it joins two names. The other kind ends a sentence.
        dotted = key_at(tokens, first - 1) == "." and tokens[first - 1].end == tokens[first].start
        if dotted and found[1:] and found[-2][0] != "SIGN" and (kind != "SIGN" or text == "*"):
            if text != "*":
                kind, text = "FUNCTION" if kind == "FUNCTION" else "CODE", f"{found[-2][1]}.{text}"
            del found[-2:]
        found.append((kind, text))
    return Words("".join(f"{kind}:{text} " for kind, text in found))


def _spelling(token: Token) -> str:
    """A pattern's ' stands for a text whose quotes close, which an apostrophe does not start."""
    return "'" if token.kind == Kind.TEXT else _READ_AS.get(token.key) or re.sub(r"\s", "_", token.text.lower())


def _kind(token: Token, following: Tokens) -> str:
    word = token.key
    if token.kind in (Kind.TEXT, Kind.UNCLOSED):
        return "TEXT"
    if token.kind in (Kind.NAME, Kind.FILLED):
        return "QUOTED" if token.text[0] in '"“”„' else "CODE"
    if token.kind in (Kind.NUMBER, Kind.SYMBOL):
        return "SIGN" if word else "NUMBER"
    if key_at(following, 0) == "(" and following[0].start == token.end and word not in _NEVER_FUNCTIONS:
        plural = [each.key for each in following[1:]] == ["s", ")"]  # Select item(s)
        return "PROSE" if plural and word not in ("count", "sum", "min", "max") else "FUNCTION"
    if word in _KEYWORDS or word in _READ_AS:
        return "KEYWORD"
    if word in _PROSE:
        # `select a from t` and `from orders a join …` are SQL.
        noun = following and following[0].kind != Kind.SYMBOL and following[0].key not in _KEYWORDS - {"table", "order"}
        return "PROSE" if noun or word == "the" else "CODE" if word == "a" and not following else "WORD"
    if "_" in word or "$" in word or word in ("sysdate", "dual") or (word[1:] or "0").isdigit():
        return "CODE"
    return "SCREEN" if word in _SCREEN else "WORD"
