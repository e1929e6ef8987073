"""How a row of the phrase table is written."""

from collections.abc import Callable

from msgspec.structs import replace

from xltest.grammar.matcher import Phrase
from xltest.parse.meanings import Meaning

Built = Meaning | tuple[Meaning, ...]


def row(template: str, build: Callable[..., Built | None], meaning: str, examples: str, misses: str) -> Phrase[Built]:
    return Phrase(template, build, meaning, tuple(examples.split(" · ")), tuple(misses.split(" · ")))


def topic(name: str, *phrases: Phrase[Built]) -> tuple[Phrase[Built], ...]:
    return tuple(replace(phrase, topic=name) for phrase in phrases)
