"""Lines about a traced record."""

from msgspec.structs import replace

from xltest.checks.check import Check, ForReview, RowInput, combined, for_review, lacking, phrase, topic
from xltest.checks.review import status
from xltest.model.cases import Case, Trace
from xltest.model.faults import Fault
from xltest.model.observations import Journey, Observation
from xltest.model.problems import CannotCheck, did_you_mean
from xltest.model.results import Judgement
from xltest.model.variables import VARIABLE, variable_names
from xltest.table.column import find_column
from xltest.values.numbers import show_count
from xltest.workspace import Workspace


class Reaches(Check, frozen=True):
    stage: str

    wording = "the record reaches {stage}"

    def resolve(self, runs: RowInput) -> Check:
        if not isinstance(runs.subject, Trace):
            return lacking("a Trace: line")
        typed, stages = self.stage, {name.casefold(): name for name in runs.around.stage_names}
        if stage := stages.get(typed.casefold()):
            return replace(self, stage=stage)
        if variable_names(typed) and " " not in VARIABLE.sub("", typed):
            return self
        if len(typed.split()) > 2 or any(typed.casefold().startswith(f"{name} ") for name in stages):
            return ForReview()
        raise Fault(f"There is no stage '{typed}'.", did_you_mean(typed, stages.values()), typed)

    def holds_at(self, position: int, journey: Journey) -> bool:
        return journey.counts[position][1] > 0

    def judge(self, seen: Observation, case: Case, space: Workspace) -> Judgement:
        assert isinstance(seen, Journey)
        stages = [stage for stage, _ in seen.counts]
        if not (found := find_column(stages, self.stage)):
            raise CannotCheck(f"There is no stage '{self.stage}'. {did_you_mean(self.stage, stages)}".rstrip())
        held = self.holds_at(found[0], seen)
        finding = self.decided(held, status(seen))
        there = [number for _, number in seen.counts[: found[0] + 1] if number]
        if held and min(there) < there[0]:
            why = f"{show_count(there[0], 'record')} set out and only {min(there):,} arrived. Trace one by its key."
            return combined([finding, for_review(why)])
        return finding if held else replace(finding, tables=(seen.table,))


class DroppedAt(Reaches, frozen=True):
    wording = "the record is dropped at {stage}"

    def holds_at(self, position: int, journey: Journey) -> bool:
        # A record that turns up again further on was not dropped.
        counts = journey.counts[position:]
        return journey.dropped_at == counts[0][0] and not any(later for _, later in counts)


PHRASES = topic(
    "A trace",
    phrase(
        "[[the] (record|row|it)] [{should}] (reach|reaches|arrives? (at|in)) [the] [stage] {name} [stage]",
        lambda name: Reaches(name), "The record is in that stage", "Reaches Target", "Never reaches Target",
    ),
    phrase(
        "[[the] (record|row|it)] [{is}|gets] (dropped|filtered [out]|rejected) (at|by|in) [the] [stage] {name}"
        " [stage]",
        lambda name: DroppedAt(name), "That stage is the first without the record", "Dropped at Router",
        "Not dropped at Router",
    ),
)  # fmt: skip
