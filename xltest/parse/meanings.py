"""What a line of Expected says, where that is not yet a condition because it depends on what the row runs."""

from msgspec import Struct

from xltest.model.expected import Agreement, Expectation
from xltest.model.predicates import Predicate


class Offenders(Struct, frozen=True):
    """`No duplicates`, `No invalid emails`."""

    on_data: Expectation | None = None  # What it means for a table or a file, if anything.
    where: tuple[str, ...] = ()  # The email of `No nulls in email`, which a query has to mention.
    fault: str = ""  # The first word for what is wrong with them, in lower case.


class NoDifference(Struct, frozen=True):
    """`No data loss`, `No mismatches`."""

    agreement: Agreement


class Totals(Struct, frozen=True):
    """`Totals match`, which says nothing of sides that are not totals."""


class Named(Struct, frozen=True):
    """`rejected = 0`: about a column, a job's figure or the one value."""

    name: str
    predicate: Predicate


class Count(Struct, frozen=True):
    """`Count = 3`: the rows, or a column that counts."""

    predicate: Predicate


class Affected(Struct, frozen=True):
    """`3 rows inserted`."""

    predicate: Predicate


class MayBeEmpty(Struct, frozen=True):
    pass


Meaning = Expectation | Offenders | NoDifference | Totals | Named | Count | Affected | MayBeEmpty
