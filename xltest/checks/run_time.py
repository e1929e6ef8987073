"""Lines about how long the row's job or query took."""

import re
from datetime import timedelta

from msgspec.structs import replace

from xltest.checks.check import Built, Check, ForReview, Need, RowInput, for_review, lacking, phrase, topic
from xltest.checks.contents import NARROW, length_column, measure_column, moment_column
from xltest.checks.measure import measure
from xltest.model.cases import Case, Data, Trace
from xltest.model.observations import Absent, Fetched, Journey, Observation
from xltest.model.predicates import Compare, Predicate, Sign, operands_of
from xltest.model.quoted_data import with_data
from xltest.model.results import Judgement
from xltest.model.sheets import Field, Stored
from xltest.model.table import Kind
from xltest.table.column import Values
from xltest.values.times import show_clock, show_seconds
from xltest.workspace import Workspace


class Takes(Check, frozen=True):
    predicate: Predicate  # Its operands are durations.

    about_job = True
    needs = Need.RUN_TIME
    operand_type = timedelta
    ignores_empty_record = True
    wording = "the run time {predicate}"

    def resolve(self, runs: RowInput) -> Check:
        if runs.reads and re.search(r"(?i)[0-9] ?(?:m|d|days?|weeks?)$", operands_of(self.predicate)[0].text):
            return ForReview("It may be about the value or about the run time.", "under 5 min, or a plain number")
        return lacking("a job or a query") if isinstance(runs.subject, Trace) else self

    def look_up(self, runs: RowInput) -> Check:
        entry = runs.case.row.entries[Field.EXPECTED]
        if entry.stored is Stored.TIME and entry.text.endswith(":00"):
            why = f"Excel stored this time as {entry.text}, in hours and minutes, which may not be what was meant."
            return ForReview(why, "2 min 30 s, or 2 h 30 min", line=self.line)
        return self

    def judge(self, seen: Observation, case: Case, space: Workspace) -> Judgement:
        if isinstance(seen, Absent | Journey):
            return super().judge(seen, case, space)
        value = Values.single(Kind.TIME, show_clock(timedelta(seconds=seen.seconds)), space)
        finding = measure(self, self.predicate, value, case, case.tolerance.plain, show_seconds(seen.seconds))
        # No two runs take the same time, so its failure has no size.
        return replace(finding, actual=with_data(finding.actual), sizes={})

    def reconsider(self, finding: Judgement, seen: Fetched, case: Case, space: Workspace) -> Judgement:
        if not (what := self._timed_instead(seen, case)):
            return finding
        remedy = "For the data, write a line such as 'latest COLUMN within 1 day' or 'COLUMN < 5'"
        return for_review(
            f"'{self.line}' may be about {what}, and not about how long this row took. {remedy}."
            f" For the run time, write '{'Job' if case.job else 'Query'} takes under 5 min'."
        )

    def _timed_instead(self, seen: Fetched, case: Case) -> str:
        """What else the line may be about."""
        from xltest.checks.value import Value  # It imports this module.

        rows, says = seen.rows, self.line.lower()
        names_a_job = re.search(r"\b(?:job|workflow|session|load|etl|mapping)\b", says)
        of_a_run = re.search(r"\b(?:takes?|took|lasts?|runs?|runtime|completes?|finish|finishes|execution)\b", says)
        if re.search(r"\b(?:query|sql|statement|response)\b", says) or (case.job and (names_a_job or not seen.query)):
            return ""
        if names_a_job:
            return "a job that this row does not run"
        # A value that another line gives exactly has nothing left to be said of it.
        signs = (getattr(each.predicate, "sign", None) for each in case.expected if isinstance(each, Value))
        if seen.count_only or Sign.EQUAL in signs:
            return ""
        column = length_column(rows, seen.query)
        if column is None and not of_a_run:
            if isinstance(case.subject, Data) and case.subject.side.files():
                return "the file's age"
            # Whole records nearly always have a date, and `under 5 min` is not said of it.
            listed = rows.count > 1 and len(rows.columns) > NARROW and not re.search(r"within|\bin\b|\d ?h", says)
            column = None if listed else moment_column(rows) or measure_column(rows)
        return "" if column is None else f"the column {column}"


def _within(time: Predicate) -> Built:
    equal = isinstance(time, Compare) and time.sign is Sign.EQUAL
    return Takes(Compare(Sign.AT_MOST, operands_of(time)[0])) if equal else None


PHRASES = topic(
    "Time",
    phrase(
        "([{job}] [{should}] (takes?|took|lasts?|(runs?|completes?|finish|finishes) [{cleanly}] (in|for))"
        "|[the] [job|total] (runtime|(run|execution|elapsed|load|response) time|duration|time [taken]) [:]) {time}",
        lambda time: Takes(time), "How long the job or the query took",
        "Takes less than 90 s · Run time should be 2 minutes 30 seconds", "Takes about 5 min · Takes 2:30",
    ),
    phrase(
        "[[{job}] [{should}] (runs?|completes?|finish|finishes) [{cleanly}]|{is}] within {time}"
        "|[{job}] {not} take (more|longer) than {time}",
        _within,
        "It took no longer than that", "within 5 min · Job should finish within 1 hour", "within 5 min of midnight",
    ),
)  # fmt: skip
