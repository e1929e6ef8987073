"""A `Trace:` row, and where a comparison's first missing row was lost."""

from typing import TYPE_CHECKING

from msgspec.structs import replace

from xltest import trace
from xltest.model.cases import Comparison, Stage
from xltest.model.observations import Journey
from xltest.model.problems import CannotCheck
from xltest.model.quoted_data import data
from xltest.model.results import Judgement

if TYPE_CHECKING:
    from xltest.runner.step import Step


def stages_of(step: "Step", stop_at: str | None = None) -> list[Stage]:
    stages = trace.until(step.context.stages(), stop_at)
    return [replace(stage, side=stage.side.fill(step.variables)) for stage in stages]


def follow(step: "Step", condition: str, stop_at: str | None = None) -> Journey:
    stages = stages_of(step, stop_at)
    for stage in stages:
        step.masking.note_query(stage.side, step.space)
    return trace.follow(stages, condition, step.reader, step.space)


def explain(step: "Step", judgement: Judgement, comparison: Comparison) -> Judgement:
    """The comparison's verdict stands whatever the trace finds, also if the stages are about other data."""
    condition = trace.condition_for(judgement.first_missing)
    try:
        stages = stages_of(step)
        if not any(trace.is_a_stage(side, stages, step.reader) for side in (comparison.source, comparison.target)):
            return judgement
        journey = follow(step, condition)
    except CannotCheck:
        return judgement
    if not journey.dropped_at:
        return judgement
    step.masking.note_columns(name for names in journey.table.origins for name in names)
    said = f"The first missing row{data(f' ({condition})')} was dropped at {journey.dropped_at}."
    return replace(judgement, actual=f"{judgement.actual}\n{said}", tables=(*judgement.tables, journey.table))
