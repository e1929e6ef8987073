"""Traces: a `Trace:` row, `xltest trace`, and where a comparison's first missing row was lost."""

from collections.abc import Sequence
from contextlib import closing

from msgspec.structs import replace

from xltest import trace
from xltest.model.cases import Case, Comparison, Stage, Trace
from xltest.model.observations import Journey
from xltest.model.problems import CannotCheck
from xltest.model.quoted_data import data
from xltest.model.results import EvidenceTable, Judgement
from xltest.model.sheets import CaseRow
from xltest.parse import Variables
from xltest.runner.context import Context
from xltest.runner.masking import Masking
from xltest.sources.reader import Reader
from xltest.workspace import Workspace

NO_RECORD = EvidenceTable("", (), (), 0, ())


class Tracer:
    def __init__(
        self, variables: Variables, reader: Reader, space: Workspace, context: Context, masking: Masking
    ) -> None:
        self._variables = variables
        self._reader = reader
        self._space = space
        self._context = context
        self._masking = masking

    def stages(self, stop_at: str | None = None) -> Sequence[Stage]:
        stages = trace.until(self._context.stages(), stop_at)
        return [replace(stage, side=stage.side.fill(self._variables)) for stage in stages]

    def follow(self, condition: str, stop_at: str | None = None) -> Journey:
        stages = self.stages(stop_at)
        for stage in stages:
            if stage.side.sql:
                self._masking.reads(stage.side, self._space)
        return trace.follow(stages, condition, self._reader, self._space)

    def explain(self, judgement: Judgement, comparison: Comparison) -> Judgement:
        """The comparison's verdict stands whatever the trace finds, also if the stages are about other data."""
        condition = trace.condition_for(judgement.first_missing)
        try:
            stages = self.stages()
            if not any(trace.is_a_stage(side, stages, self._reader) for side in (comparison.source, comparison.target)):
                return judgement
            journey = self.follow(condition)
        except CannotCheck:
            return judgement
        if not journey.dropped_at:
            return judgement
        self._masking.uses(name for names in journey.table.origins for name in names)
        said = f"The first missing row{data(f' ({condition})')} was dropped at {journey.dropped_at}."
        return replace(judgement, actual=f"{judgement.actual}\n{said}", tables=(*judgement.tables, journey.table))


def trace_record(condition: str | None, stop_at: str | None, context: Context) -> Journey:
    """A record's journey, safe to show. With no condition, each stage's row count."""
    case = Case(CaseRow("", 0, "", "", {}), Trace(condition or ""))
    with closing(context.sources.reader()) as reader, Workspace(context.sources.scratch) as space:
        masking = Masking(case, context, reader)
        masking.watch(space)
        tracer = Tracer(context.variables, reader, space, context, masking)
        try:
            if condition is None:
                return Journey(trace.count(tracer.stages(stop_at), reader, space), NO_RECORD)
            journey = tracer.follow(condition, stop_at)
        except CannotCheck as error:
            raise CannotCheck(masking.cause(error)) from None
        return replace(journey, table=next(iter(masking.tables([journey.table], space)), NO_RECORD))
