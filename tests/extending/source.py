"""A source of consecutive numbers, as in `Source: Numbers: 1 to 500`."""

from collections.abc import Callable
from typing import Self

from xltest.model.problems import CannotCheck
from xltest.model.table import Table
from xltest.sources import register
from xltest.sources.source import Names, Request, Source, Variables
from xltest.table.collect import collect


@register
class Numbers(Source, frozen=True):
    labels = ("numbers",)

    span: str

    @classmethod
    def parse(cls, text: str, names: Names, connection: Callable[[], str]) -> Self:
        return cls(text)

    def fill(self, variables: Variables) -> Self:
        return type(self)(variables.fill(self.span))

    def describe(self) -> str:
        return f"the numbers {self.span}"

    def read(self, request: Request) -> Table:
        first, _, last = self.span.partition(" to ")
        if not (first.isdecimal() and last.isdecimal()):
            raise CannotCheck("Write the numbers like 1 to 500.")
        rows = [(number,) for number in range(int(first), int(last) + 1)]
        return collect(["n"], [rows], request.space, whole=request.whole)
