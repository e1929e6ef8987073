"""Turn a phrase's template into a regular expression, and match lines against a table of them.

In a template `(a|b c)` is a choice, `[a]` is optional, `rows?` may lack its last letter, `{is}` stands for a
list of synonyms, and `{column}` or `{low:value}` is a slot, whose text is read and handed to `build`.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from string import ascii_lowercase, ascii_uppercase
from typing import Any, Generic, TypeVar

from msgspec import Struct

T = TypeVar("T")

_TOKEN = re.compile(r"[][()|]|[^][()|\s]+")
_WORD = re.compile(r"[a-z]+|[^\w\s]")
# Unlike str.lower this keeps the length, so that a slot's span fits the line as typed.
_FOLD = str.maketrans(ascii_uppercase + "’", ascii_lowercase + "'")


class Slot(Struct, frozen=True):
    read: Callable[[str], Any]  # None refuses the text, and with it the phrase.
    pattern: str = ""  # By default any text, up to a space.


class Phrase(Struct, Generic[T], frozen=True):
    template: str
    build: Callable[..., T | None]
    meaning: str = ""
    examples: tuple[str, ...] = ()
    near_misses: tuple[str, ...] = ()  # They must not be understood as this phrase.
    topic: str = ""


class _Choice(Struct, frozen=True):
    branches: tuple[tuple["_Choice | str", ...], ...]
    optional: bool = False


@cache
def _parse(template: str) -> _Choice:
    def choice(tokens: Iterator[str], optional: bool) -> _Choice:
        branches: list[list[_Choice | str]] = [[]]
        for token in tokens:
            if token in ")]":
                break
            if token == "|":
                branches.append([])
            else:
                branches[-1].append(choice(tokens, token == "[") if token in "([" else token)
        return _Choice(tuple(map(tuple, branches)), optional)

    return choice(iter(_TOKEN.findall(template)), False)


class Grammar(Generic[T]):
    """A table of phrases. Compiling all of it would take longer than a small run, so a phrase is compiled only
    when a line has the words that it cannot do without."""

    def __init__(self, phrases: Sequence[Phrase[T]], synonyms: Mapping[str, str], slots: Mapping[str, Slot]) -> None:
        self._phrases, self._synonyms, self._slots = phrases, synonyms, slots
        self._compiled = cache(self._compile)
        self._token_cues = cache(self._cues_of_token)
        self._candidates = lru_cache(4096)(self._with_words)
        self._needs: list[list[frozenset[str]]] = []

    def readings(self, line: str) -> list[tuple[Phrase[T], T]]:
        """Each phrase that matches the whole line, and what it makes of it."""
        folded = line.translate(_FOLD)
        found = []
        for index in self._candidates(frozenset(_WORD.findall(folded))):
            phrase, match = self._phrases[index], self._compiled(index).fullmatch(folded)
            values = self._values(match, line) if match else None
            if values is not None and (built := phrase.build(**values)) is not None:
                found.append((phrase, built))
        return found

    def _values(self, match: re.Match[str], line: str) -> dict[str, Any] | None:
        """None if a slot refuses its text, or one that is there twice says two things."""
        values: dict[str, Any] = {}
        for group, text in match.groupdict().items():
            if text is not None:
                name, slot, _ = group.split("__")
                value = self._slots[slot].read(line[match.start(group) : match.end(group)])
                if value is None or values.setdefault(name, value) != value:
                    return None
        return values

    def _with_words(self, words: frozenset[str]) -> list[int]:
        self._needs = self._needs or [self._cues(_parse(phrase.template)) for phrase in self._phrases]
        return [index for index, needs in enumerate(self._needs) if not any(map(words.isdisjoint, needs))]

    def _cues(self, part: _Choice | str) -> list[frozenset[str]]:
        """Sets of words. A line that matches has a word from each."""
        if isinstance(part, str):
            return self._token_cues(part)
        if part.optional:
            return []
        branches = [[cue for each in branch for cue in self._cues(each)] for branch in part.branches]
        if len(branches) == 1:
            return branches[0]
        return [frozenset().union(*(cues[-1] for cues in branches))] if all(branches) else []

    def _cues_of_token(self, token: str) -> list[frozenset[str]]:
        if token[0] == "{":
            return self._cues(_parse(self._synonyms[token[1:-1]])) if token[1:-1] in self._synonyms else []
        spellings = (token[:-1], token[:-2]) if token[-1] == "?" else (token,)
        words = [_WORD.findall(each) for each in spellings]
        return [frozenset(each[0] for each in words)] if all(words) else []

    def _compile(self, index: int) -> re.Pattern[str]:
        return re.compile(self._pattern(_parse(self._phrases[index].template), []))

    def _pattern(self, part: _Choice | str, groups: list[str]) -> str:
        if isinstance(part, _Choice):
            branches = ("".join(self._pattern(each, groups) for each in branch) for branch in part.branches)
            return f"(?:{'|'.join(branches)}){'?' * part.optional}"
        if part[0] != "{":
            if part[-1] == "?":
                return rf"{re.escape(part[:-2])}(?:\({part[-2]}\)|{part[-2]}?\b)\s*"
            return re.escape(part) + (r"\b\s*" if part[-1].isalnum() else r"\s*")
        name, _, slot = part[1:-1].partition(":")
        if not slot and name in self._synonyms:
            return self._pattern(_parse(self._synonyms[name]), groups)
        groups.append(f"{name}__{slot or name}__{len(groups)}")
        if pattern := self._slots[slot or name].pattern:
            return rf"(?P<{groups[-1]}>{pattern})(?!\w)\s*"
        return rf"(?P<{groups[-1]}>\S.*?)(?<!\s)(?:\s+|\Z)"
