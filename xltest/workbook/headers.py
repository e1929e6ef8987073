"""Tell what kind of column a header names."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache, lru_cache

from msgspec import Struct

from xltest.model.sheets import Field
from xltest.workbook.header_names import SPELLINGS, Kind, Unsure

QUERIES = frozenset({Field.QUERY, Field.SOURCE_QUERY, Field.TARGET_QUERY})
RUNS = QUERIES | {Field.INPUT, Field.PROCEDURE}
RESULTS = (Field.ACTUAL, Field.VERDICT, Field.EXECUTED_AT, Field.DURATION)
STATUSES = (Field.VERDICT, Unsure.RESULT, Unsure.STATUS)
LONGEST_HEADER = 120
HEADER_RULE = (
    "A header row needs Expected or Query, and one more column such as ID or Input. "
    "Name a team's own headers under [columns] in xltest.toml."
)

_NOT_A_LETTER = re.compile(r"[\W_]+")
_ASIDE = re.compile(r"[(\[（【].*?(?:[)\]）】]|$)", re.DOTALL)
# Where two names for one column meet: at a sign, or at a change of alphabet.
_JOINT = re.compile(
    r"[\n/|&()\[\]（）【】]| - | – |(?<=[a-zA-Z]) *(?=[^\x00-\u03ff])|(?<=[^\x00-\u03ff]) *(?=[a-zA-Z])"
)
_PREFIXES = ("testcase", "test", "tc")
_PARTIAL, _MISSPELT, _LOOSE = 1000, 2000, 3000
_OF_A_RESULT = r"(?!\w*(asexpected|verdict|date|time|duration|hours|input|query|sql|fecha|datum|дата|日|时间|時間))"
# Longer headers that no list could hold, as patterns for their letters and digits.
_PATTERNS: dict[Kind, str] = {
    Field.SOURCE_QUERY: r"(source|src)\w{0,12}(query|sql)|(sql|query)+(for|on|in)?source\w{0,8}",
    Field.TARGET_QUERY: r"(target|tgt)\w{0,12}(query|sql)|(sql|query)+(for|on|in)?target\w{0,8}",
    Field.QUERY: r"(sql|query|queries)+(to|for|used|executed)\w*|(etl|qa|db|backend|\w*validation)(test)?(sql|query)+",
    Field.EXPECTED: rf"{_OF_A_RESULT}(\w{{0,8}}expect|\w{{0,16}}(esperad|attendu)|erwartet|\w{{0,16}}ожидаем"
    r"|\w{0,4}([预預]期|期[望待]|想定))\w{0,24}",
    Field.ACTUAL: rf"{_OF_A_RESULT}(\w{{0,8}}actual\w{{0,14}}(result|output|outcome|behavio)"
    r"|actual(?!iz|is|source|target)|(result\w{2,4}|salida|saida|comport\w{5,7})(obt|real|reel)"
    r"|tatsa?e?chlich|фактическ|[实實実][际際])\w*",
    Field.VERDICT: r"(test|status|result)*pass(ed)?(or)?fail\w*|\w{1,12}verdict",
    Unsure.STATUS: r"\w{1,16}(status|result)|(status|result|estado|statut|ergebnis|статус|результат)\w{1,16}",
    Field.ID: r"\w{0,10}(testcase|tc)(id|no|number|ref|code)+",
    Field.PROCEDURE: r"(test\w{0,12}|repro\w{0,6}|manual)?(steps|procedure)\w*"
    r"|(pasos|passos|etapes|schritte|actions|шаги)\w+|\w+schritte"
    r"|\w{1,4}(步骤|步驟|手順)",
    Field.INPUT: r"(test)?input\w+|(testdata|datosde|dadosde|donneesd|[输輸]入|入力)\w+|\w+(entrada|entree)|вход\w*",
    Field.PURPOSE: r"test\w{0,12}(description|title|objective|purpose|summary)"
    r"|(descri[pc]|objeti|objecti|titre|titulo|beschreibung|описание|название|e?scenario)\w+",
}
# Before or after a word for a case, as in "Nº de prueba" or "試験番号", these make it the ID.
_NUMBER_BEFORE = ("id", "no", "nr", "nro", "numero", "codigo", "cod", "номер")
_NUMBER_AFTER = ("id", "no", "nr", "number", "nummer", "code", "ref", "编号", "編號", "番号")


class Heading(Struct, frozen=True):
    kind: Kind
    rank: int  # Of two columns of one kind, the lower wins. A team's own header is below 0.

    @property
    def is_exact(self) -> bool:
        return self.rank < _PARTIAL

    @property
    def is_loose(self) -> bool:
        return self.rank >= _LOOSE


def plain(text: str) -> str:
    """Letters and digits alone, with no case or accents."""
    return _NOT_A_LETTER.sub("", unicodedata.normalize("NFKD", text.replace("#", "no").replace("°", "o")).casefold())


@cache
def _known() -> dict[str, Heading]:
    return {
        plain(spelling): Heading(kind, rank)
        for kind, spellings in SPELLINGS.items()
        for rank, spelling in enumerate(spellings.split(","))
    }


def _look_up(name: str) -> Heading | None:
    known = _known()
    for word in (name, *(name[len(prefix) :] for prefix in _PREFIXES if name.startswith(prefix))):
        if found := known.get(word) or (len(word) > 2 and (known.get(word.removesuffix("s")) or known.get(word + "s"))):
            return found
    return None


def _numbers_cases(name: str) -> bool:
    rests = [name.removesuffix(word) for word in _NUMBER_AFTER if name.endswith(word)]
    for rest in (name.removeprefix(word) for word in _NUMBER_BEFORE if name.startswith(word)):
        rests += [rest.removeprefix(of) for of in ("", "de", "del", "dela", "do", "du")]
    return any((found := _look_up(rest)) and found.kind is Field.PURPOSE for rest in rests)


@lru_cache(4096)
def _spelt_right(text: str) -> Heading | None:
    if found := _look_up(name := plain(text)):
        return found
    if _numbers_cases(name):
        return Heading(Field.ID, _PARTIAL - 1)
    # "Status (Pass/Fail)", "Pass / Fail / Blocked", or a header in two languages.
    pieces = [_ASIDE.sub("", text).lstrip("0123456789"), *_JOINT.split(text)]
    for piece in filter(None, map(plain, pieces)):
        if found := _look_up(piece):
            yes_or_no = piece in ("no", "n") and piece != plain(pieces[1])
            return None if yes_or_no else _ranked(found, _PARTIAL, text)
    return None


@lru_cache(4096)
def _worded_otherwise(text: str) -> Heading | None:
    name = plain(_ASIDE.sub("", text))
    kinds = (kind for kind, pattern in _PATTERNS.items() if re.fullmatch(pattern, name))
    return next((Heading(kind, _LOOSE) for kind in kinds), None) if len(name) < 45 else None


@lru_cache(4096)
def _misspelt(text: str) -> Heading | None:
    for name in dict.fromkeys(map(plain, (text, _ASIDE.sub("", text), *text.split("\n")))):
        if len(name) < 5 or name[-1].isdigit():
            continue
        from rapidfuzz import process
        from rapidfuzz.distance import OSA

        for word in dict.fromkeys([name, *(name.removeprefix(prefix) for prefix in _PREFIXES)]):
            slips = 0 if len(word) < 5 else 1 if len(word) < 11 else 2
            near = process.extract(word, _long_spellings(), scorer=OSA.distance, score_cutoff=slips)
            nearest = [_known()[spelling] for spelling, distance, _ in near if distance == near[0][1]]
            if len({each.kind for each in nearest}) == 1:
                return _ranked(nearest[0], _MISSPELT, text)
    return None


@cache
def _long_spellings() -> list[str]:
    """One slip turns a short word into another word: "state" into "stage", "name" into "frame"."""
    return [name for name in _known() if len(name) > 5 or name in ("query", "input", "title")]


def _ranked(heading: Heading, penalty: int, text: str) -> Heading:
    if heading.kind is Field.DURATION and len(text.split()) + len(_JOINT.findall(text)) > 1:
        return Heading(Unsure.OTHER, 0)  # Seconds must not be written under "Duration (min)".
    return Heading(heading.kind, heading.rank + penalty)


class Vocabulary:
    """The usual spellings, and ahead of them a team's own from `[columns]`."""

    def __init__(self, columns: Mapping[Field, str]) -> None:
        self._own = {plain(header) or header.strip(): Heading(field, -1) for field, header in columns.items()}

    def heading(self, text: str, *, loosely: bool = False) -> Heading | None:
        """`loosely` allows for typos and rewordings, which is slower, and too eager for any row but a likely header."""
        if self._own and (own := self._own.get(plain(text) or text.strip())):
            return own
        text = text[:LONGEST_HEADER]  # What follows can only be help for whoever fills in the column.
        return _spelt_right(text) or ((_misspelt(text) or _worded_otherwise(text)) if loosely else None)


def make_a_header(kinds: Iterable[Kind | None]) -> bool:
    """Expected or a query column, and at least one more."""
    known = set(kinds) - {None, Unsure.OTHER, Unsure.STATUS, Unsure.DATA}
    return bool(known & (QUERIES | {Field.EXPECTED})) and len(known) > 1
