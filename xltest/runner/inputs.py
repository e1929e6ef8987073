"""What a row reads."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from xltest.model.cases import Case
from xltest.model.expected import ExactRows, ExistsIn
from xltest.model.problems import CannotCheck
from xltest.model.sides import FileName, Side
from xltest.settings import Settings


def files_read(cases: Iterable[Case], settings: Settings) -> Iterator[Path]:
    for pattern in {side.pattern for case in cases for side in sides_of(case) if isinstance(side, FileName)}:
        with suppress(CannotCheck):
            yield from settings.folders.find(pattern)


def sides_of(case: Case) -> Iterator[Side]:
    yield from case.setup
    for load in case.loads:
        yield from (load.data, load.into)
    yield from case.sides
    for line in case.expected:
        if isinstance(line, ExactRows | ExistsIn):
            yield line.golden if isinstance(line, ExactRows) else line.table
    yield from case.teardown
