"""Let a server discard the rows that the judge need not see. Whatever goes wrong here, they are fetched whole."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

from msgspec.structs import replace

from xltest.checks import may_be_about_every_row
from xltest.model.cases import Case
from xltest.model.expected import (
    ColumnRule,
    Exists,
    ExistsIn,
    ExitsWith,
    Figure,
    HasColumns,
    RowCount,
    SidesMatch,
    Succeeds,
)
from xltest.model.observations import Fetched, Reading, TwoSides
from xltest.model.problems import CannotCheck
from xltest.model.table import Counted, Table
from xltest.pushdown import Sample, Sifter, Unsiftable
from xltest.runner.context import Context
from xltest.runner.masking import Masking
from xltest.sources.reader import Reader
from xltest.sources.source import Source
from xltest.workspace import Workspace


class Sifting:
    def __init__(self, case: Case, reader: Reader, space: Workspace, context: Context, masking: Masking) -> None:
        self._case = case
        self._reader = reader
        self._space = space
        self._context = context
        self._masking = masking

    def sides(
        self, source: Source, target: Source, describe: Callable[[Source, Table], Reading]
    ) -> dict[Source, Reading]:
        """Both sides sifted, or else any that turned out short enough to be read whole on the way."""
        if not (source.connection and target.connection):
            return {}
        with self._if_possible():
            self._need_only(SidesMatch)
            sifter = Sifter(self._reader.session(source.connection), self._space, comparing=True)
            samples = []
            for side in (source, target):
                samples.append(sample := self._sample(sifter, side))
                if sample.is_whole:
                    return {side: describe(side, sample.rows)}
            from xltest.pushdown.plan import for_comparison

            left, right = describe(source, samples[0].rows), describe(target, samples[1].rows)
            if sieve := for_comparison(self._case, TwoSides(left, right, 0), self._space):
                rows = sifter.compared(samples[0], samples[1], sieve)
                return {source: replace(left, rows=rows[0]), target: replace(right, rows=rows[1])}
        return {}

    def rules(self, table: Source) -> Fetched | None:
        case, started = self._case, time.perf_counter()
        rules = [line for line in case.expected if isinstance(line, ColumnRule)]
        references = [rule for rule in rules if isinstance(rule, ExistsIn)]
        if not rules or case.id in self._context.wanted:
            return None
        with self._if_possible():
            # A count that fails has every row for its evidence.
            self._need_only(ColumnRule, HasColumns, Exists, *([] if self._context.evidence else [RowCount]))
            if any(rule.table.connection != table.connection for rule in references):
                return None
            session = self._reader.session(table.connection)
            sifter = Sifter(session, self._space, comparing=False)
            sample = self._sample(sifter, table)
            if may_be_about_every_row(case, sample.rows, ""):
                return None
            if sample.is_whole:
                return None if references else Fetched(sample.rows, time.perf_counter() - started, self._context.now())
            from xltest.pushdown.plan import for_rule

            sieves = [sieve for rule in rules if (sieve := for_rule(rule, sample.rows, case, self._space))]
            if len(sieves) < len(rules):
                return None
            sifted = sifter.suspects(sample, sieves)
            self._masking.renames((rule.column, rule.other) for rule in references)
            # None of the other table's rows matches a suspect, so the judge needs only its columns.
            others: dict[Source, Table] = {
                rule.table: Table(session.find(rule.table.table, self._space).columns, 0, ()) for rule in references
            }
            seen = Fetched(
                replace(sifted[0], storage=Counted()), time.perf_counter() - started, self._context.now(), others=others
            )
            return replace(seen, sifted=dict(zip(rules, sifted, strict=True)))
        return None

    def _sample(self, sifter: Sifter, side: Source) -> Sample:
        sample = sifter.sample(side)
        self._masking.saw(sample.rows)
        return sample

    def _need_only(self, *kinds: Any) -> None:
        """Any other line may need every row, if only for the digest of a Review, or be about the time they take."""
        about_the_job = (Succeeds, ExitsWith, Figure) if self._case.job else ()
        if not all(isinstance(line, kinds + about_the_job) for line in self._case.expected):
            raise Unsiftable

    @contextmanager
    def _if_possible(self) -> Iterator[None]:
        """A fault in the row itself comes up again when its rows are fetched whole, in the tester's own terms."""
        with suppress(Unsiftable, CannotCheck):
            yield
        self._space.check()
