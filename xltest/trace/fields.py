"""A record's fields, each under the names that the stages give it."""

from collections.abc import Sequence

from msgspec import Struct

from xltest.model.cases import Stage
from xltest.model.problems import CannotCheck, did_you_mean
from xltest.model.table import Column, plain_name


class TracedField(Struct):
    names: list[str]  # In the order met. The last is its name now.
    positions: dict[str, int] = {}  # By stage.


class Fields:
    def __init__(self) -> None:
        self.all: list[TracedField] = []

    def meet(self, stage: Stage, columns: Sequence[Column]) -> None:
        """Take in the next stage's columns. One continues the field that Map names, or else that of its own name."""
        names = [column.name for column in columns]
        here = {plain_name(name) for name in names}
        renamed: dict[str, TracedField] = {}
        for before, after in stage.map:
            field = self._now_called(before) or self.first_called(before)
            if field is None:
                known = [each.names[-1] for each in self.all]
                raise CannotCheck(f"Map names '{before}', which no earlier stage has. {did_you_mean(before, known)}")
            if plain_name(after) not in here:
                raise CannotCheck(f"Map names '{after}', which this stage does not have. {did_you_mean(after, names)}")
            renamed[plain_name(after)] = field
        for position, name in enumerate(names):
            field = renamed.get(plain_name(name)) or self._now_called(name)
            taken = plain_name(name) not in renamed and any(field is each for each in renamed.values())
            if field is None or taken or stage.name in field.positions:
                field = TracedField([name])
                self.all.append(field)
            elif plain_name(name) != plain_name(field.names[-1]):
                field.names.append(name)
            field.positions[stage.name] = position

    def first_called(self, name: str) -> TracedField | None:
        """The field that a condition means. It is the same one at every stage, whatever takes the name later."""
        return next((field for field in self.all if plain_name(name) in map(plain_name, field.names)), None)

    def _now_called(self, name: str) -> TracedField | None:
        return next((field for field in reversed(self.all) if plain_name(name) == plain_name(field.names[-1])), None)
