"""Boil a text down to what tells SQL from a sentence.

In a sketch, keywords and signs stand for themselves, each followed by a space. The rest is one of these:

    W  a plain word                  I  a name that only code has: t, order_id, dbo.orders
    T  a word that only prose has    F  a function
    U  a part of a screen            S  a text in single quotes
    N  a number                      Q  a text or name in double quotes
"""

import re

from xltest.sql.lexer import FILLED, NAME, NUMBER, SYMBOL, TEXT, UNCLOSED, Token, Tokens, key_at, words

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
_MISTYPED_FROM = words("form frm fom fro fron frome fromm ffrom frmo rom fram")


def sketch_of(tokens: Tokens) -> str:
    marks = ""
    for index, token in enumerate(tokens):
        touches = index + 1 < len(tokens) and tokens[index + 1].start == token.end
        # Only a dot with no space after it joins two names. The other kind ends a sentence.
        marks += ("·" if token.key == "." and touches else _mark(token, tokens[index + 1 : index + 4], touches)) + " "
    marks = re.sub(r"\[ (?:\w+ ){1,5}\] ", "I ", marks)  # A [name], where the dialect is not known.
    return re.sub(r"\b(?:\w+ · )++(\w+|\*)?", lambda found: found[1] if found[1] in ("F", "*") else "I", marks)


def _mark(token: Token, following: Tokens, touches: bool) -> str:
    if token.kind in (TEXT, UNCLOSED):
        return "S"
    if token.kind in (NAME, FILLED):
        return "Q" if token.text[0] in '"“”„' else "I"
    if token.kind in (NUMBER, SYMBOL):
        return token.key or "N"
    word = token.key
    if touches and key_at(following, 0) == "(" and word not in _NEVER_FUNCTIONS:
        plural = [each.key for each in following[1:]] == ["s", ")"]  # Select item(s)
        return "T" if plural and word not in ("count", "sum", "min", "max") else "F"
    if word in _KEYWORDS:
        return word
    if word in ("true", "false"):
        return "null"
    if word in _MISTYPED_FROM:
        return "form"
    if word in _PROSE:
        # `select a from t` and `from orders a join …` are SQL.
        noun = following and following[0].kind != SYMBOL and following[0].key not in _KEYWORDS - {"table", "order"}
        return "T" if noun or word == "the" else "I" if word == "a" and not following else "W"
    if "_" in word or "$" in word or word in ("sysdate", "dual") or (word[1:] or "0").isdigit():
        return "I"
    return "U" if word in _SCREEN else "W"
