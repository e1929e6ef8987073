"""How a line of a cell starts: with a step's number, a label, both or neither."""

import re

from msgspec import Struct

from xltest.parse.label_names import Naming, naming

VERBS = (
    "select|with|insert|update|delete|merge|create|drop|alter|truncate|call|exec|execute|show|describe|desc|explain"
    "|values|pragma|grant|revoke|replace|begin|declare|set|use|commit|rollback|copy|vacuum|analyze|from|refresh"
)
_KEYWORD = rf"(?i)(?:{VERBS}|where|and|or|on|join|limit|order|group|having|when|then|else|like)\b"
_STEP = (
    r"(?i)(?:step *)?\(?[0-9]{1,2}(?:\.[0-9]{1,2})*(?:[.):](?![0-9])| [-–:])|step *[0-9]{1,2}\b|[a-h]\) "
    r"|[-*–] |[•·▪\uf0b7]"
)
_HEAD = r"([^\W\d][\w &,/#.-]{0,70}?) *(?:[(\[]([^()]{1,60})[)\]] *)?[:：](?![:=]) *"
SPACES = str.maketrans("\xa0\t\u202f\u200b\ufeff", "     ")


class Opening(Struct, frozen=True):
    """How a line starts. Offsets are into the cell."""

    start: int  # After its indent and its number or bullet.
    numbered: bool
    words: str = ""  # Before a colon.
    bracket: str = ""
    body: int = 0
    naming: Naming | None = None


def starts_with_label(text: str) -> bool:
    return ":" in text and opening_at(text, 0).naming is not None


def opening_at(text: str, position: int) -> Opening:
    line = text[position : position + 200].partition("\n")[0]
    if not line.isascii() or "\t" in line:
        line = line.translate(SPACES)
    start = len(line) - len(line.lstrip())
    step = None if line[start : start + 3].lower() in ("sel", "sql") else re.match(_STEP, line[start:])
    if step:
        start = len(line) - len(line[start + step.end() :].lstrip())
    head = re.match(_HEAD, line[start:]) if ":" in line or "：" in line else None
    if not head:
        return Opening(position + start, bool(step))
    named = naming(head[1])
    # `select sql from log limit :n` has no label.
    if named and named.loose and re.match(_KEYWORD, head[1]) and not head[0].endswith(": "):
        named = None
    return Opening(position + start, bool(step), head[1], (head[2] or "").strip(), position + start + head.end(), named)


def opens(text: str, position: int, inside: bool = False) -> bool:
    """Whether a label or a numbered step starts here. `inside` a list or a bracket, only a label of ours does."""
    opening = opening_at(text, position)
    if opening.naming or inside:
        return opening.naming is not None
    rest = text[opening.start : opening.start + 20]
    if opening.numbered:
        # A dash or a star that starts a line may as well be arithmetic.
        is_sign = text[position : opening.start].strip() in ("-", "*")
        return not is_sign or bool(re.match(r"(?i)(?:select|insert|update|delete) ", rest))
    if not opening.words[:1].isupper() or re.match(_KEYWORD, rest):
        return False
    return text[opening.body - 1 : opening.body + 1].strip(":")[:1] in ("", " ", "\n")


def end_of_line(text: str, position: int) -> int:
    end = text.find("\n", position)
    return len(text) if end < 0 else end
