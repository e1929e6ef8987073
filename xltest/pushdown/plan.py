"""Read the first rows, ask each line of Expected for its filter, and have the server apply them."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import replace

from xltest.model.cases import Case
from xltest.model.observations import Observation
from xltest.model.problems import CannotCheck
from xltest.model.table import Counted, Table
from xltest.pushdown.column_rules import Orphans, RuleFilter, filter_table
from xltest.pushdown.comparisons import Differing, filter_sides
from xltest.pushdown.server import CannotPushDown, Server, require
from xltest.sources.reader import Reader
from xltest.sources.source import Source
from xltest.workspace import Workspace


class AlreadyRead(Struct, frozen=True):
    sides: Mapping[Source, Table] = {}  # Filtered, or so short that the first rows were all of them.
    by_rule: Mapping[object, Table] = {}  # For each column rule the table again, with the `rest` that may break it.
    referred: Mapping[Source, Table] = {}  # The tables that those rules name.


def push_down(
    case: Case, sides: Sequence[Source], reader: Reader, space: Workspace, observe: Callable[..., Observation]
) -> AlreadyRead:
    """For one table, or two sides on one connection. `observe` makes what a check sees from a `Table` for each."""
    # A fault in the row itself comes up again when its rows are fetched whole, in the tester's own terms.
    with suppress(CannotPushDown, CannotCheck):
        server = Server(reader.session(sides[0].connection), space)
        require(len(sides) == 1 or server.sql.compares)
        samples = []
        for side, alias in zip(sides, ("xltest_source", "xltest_target"), strict=False):
            samples.append(sample := server.sample(side, alias))
            if sample.is_whole:
                return AlreadyRead({side: sample.rows})
        seen = observe(*(sample.rows for sample in samples))
        filters = {line: line.server_filter(seen, case, space) for line in case.expected}
        require(all(filters.values()))
        if tasks := [each.task for each in filters.values() if isinstance(each, Differing)]:
            return AlreadyRead(dict(zip(sides, filter_sides(tasks[0], samples, server, case), strict=True)))
        rules = {line: each for line, each in filters.items() if isinstance(each, RuleFilter)}
        require(rules)
        tables = filter_table([*rules.values()], samples[0], server, case)
        # None of the other table's rows matches an orphan, so its columns are enough.
        others = [each.table for each in rules.values() if isinstance(each, Orphans)]
        return AlreadyRead(
            {sides[0]: replace(tables[0], storage=Counted())},
            dict(zip(rules, tables, strict=True)),
            {other: Table(server.session.find(other.table, space).columns, 0, ()) for other in others},
        )
    space.check()
    return AlreadyRead()
