"""Turn a phrase's template into a regular expression, and match lines against a table of them.

In a template `(a|b c)` is a choice, `[a]` is optional, `rows?` may lack its last letter, `{is}` stands for a
list of synonyms, and `{column}` or `{low:value}` is a placeholder, whose text is read and handed to `build`.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, lru_cache
from itertools import count
from string import ascii_lowercase, ascii_uppercase
from typing import Any, Generic, TypeVar

from msgspec import Struct

from xltest.grammar.synonyms import SYNONYMS

T = TypeVar("T")

_tokens = cache(re.compile(r"[][()|]|[^][()|\s]+").findall)
_WORD = re.compile(r"[a-z]+|[^\w\s]")
# Unlike str.lower this keeps the length, so that a placeholder's span fits the line as typed.
_FOLD = str.maketrans(ascii_uppercase + "’", ascii_lowercase + "'")
_compiled = lru_cache(4096)(re.compile)


class Placeholder(Struct, frozen=True):
    read: Callable[[str], Any]  # None refuses the text, and with it the phrase.
    pattern: str = ""  # By default any text, up to a space.


class Phrase(Struct, Generic[T], frozen=True):
    template: str
    build: Callable[..., T | None]
    meaning: str = ""
    examples: tuple[str, ...] = ()
    near_misses: tuple[str, ...] = ()  # They must not be understood as this phrase.
    topic: str = ""


class Grammar(Generic[T]):
    """A table of phrases.

    Compiling all of it would take longer than a small run. So each phrase is first cut down to the words that the
    line has, which leaves nothing of most and very little of the rest, and only that is compiled.
    """

    def __init__(self, placeholders: Mapping[str, Placeholder], phrases: Iterable[Phrase[T]] = ()) -> None:
        self.phrases, self._placeholders = list(phrases), placeholders
        self._vocabulary = cache(self._words_of)
        self._cut_down = lru_cache(20_000)(self._pattern_of)
        self._candidates = lru_cache(1024)(self._compile)

    def add(self, phrases: Iterable[Phrase[T]]) -> None:
        self.phrases += phrases
        self._candidates.cache_clear()

    def readings(self, line: str) -> list[tuple[Phrase[T], T]]:
        """Each phrase that matches the whole line, and what it makes of it."""
        folded = line.lower() if line.isascii() else line.translate(_FOLD)
        found = []
        for phrase, pattern in self._candidates(frozenset(_WORD.findall(folded))):
            match = pattern.fullmatch(folded)
            values = self._values(match, line) if match else None
            if values is not None and (built := phrase.build(**values)) is not None:
                found.append((phrase, built))
        return found

    def _values(self, match: re.Match[str], line: str) -> dict[str, Any] | None:
        """None if a placeholder refuses its text, or one that is there twice says two things."""
        values: dict[str, Any] = {}
        for group, text in match.groupdict().items():
            if text is not None:
                name, kind, _ = group.split("__")
                value = self._placeholders[kind].read(line[match.start(group) : match.end(group)])
                if value is None or values.setdefault(name, value) != value:
                    return None
        return values

    def _compile(self, words: frozenset[str]) -> list[tuple[Phrase[T], re.Pattern[str]]]:
        patterns = ((phrase, self._template(phrase.template, words)) for phrase in self.phrases)
        return [(phrase, _compiled(pattern)) for phrase, pattern in patterns if pattern]

    def _template(self, template: str, words: frozenset[str]) -> str | None:
        return self._cut_down(template, words & self._vocabulary(template))

    def _words_of(self, template: str) -> frozenset[str]:
        own = re.sub(r"\{[\w:]+\}", " ", template)
        synonyms = (SYNONYMS[name] for name in re.findall(r"\{(\w+)\}", template) if name in SYNONYMS)
        singulars = re.findall(r"(\w+)\w\?", own)
        return frozenset((*_WORD.findall(own), *singulars)).union(*map(self._vocabulary, synonyms))

    def _pattern_of(self, template: str, words: frozenset[str]) -> str | None:
        """None if it cannot match a line that has only these words."""
        tokens, groups = iter(_tokens(template)), count()

        def choice(optional: bool) -> str | None:
            """Up to its closing bracket."""
            branches: list[list[str | None]] = [[]]
            for token in tokens:
                if token in ")]":
                    break
                if token == "|":
                    branches.append([])
                elif token in "([":
                    branches[-1].append(choice(optional=token == "["))
                elif None not in branches[-1]:
                    branches[-1].append(self._token(token, words, groups))
            possible = ["".join(filter(None, branch)) for branch in branches if None not in branch]
            if optional:
                return f"(?:{'|'.join(possible)})?" if any(possible) else ""
            return f"(?:{'|'.join(possible)})" if len(possible) > 1 else next(iter(possible), None)

        return choice(optional=False)

    def _token(self, token: str, words: frozenset[str], groups: Iterator[int]) -> str | None:
        if token.isalpha():
            return token + r"\b\s*" if token in words else None
        if token[-1] == "?":
            stem, last = token[:-2], token[-2]
            return rf"{stem}(?:\({last}\)|{last}?\b)\s*" if stem in words or stem + last in words else None
        if token[0] != "{":
            end = r"\b\s*" if token[-1].isalnum() else r"\s*"
            return re.escape(token) + end if words.issuperset(_WORD.findall(token)) else None
        name, _, kind = token[1:-1].partition(":")
        if not kind and name in SYNONYMS:
            return self._template(SYNONYMS[name], words)
        pattern = self._placeholders[kind or name].pattern
        group = f"{name}__{kind or name}__{next(groups)}"
        return rf"(?P<{group}>{pattern})(?!\w)\s*" if pattern else rf"(?P<{group}>\S.*?)(?<!\s)(?:\s+|\Z)"
