"""Each line's server-side form."""

from typing import Any

from xltest.checks.column_rules import columns_of, misread, whole_number
from xltest.checks.match import judge_sides, task_of
from xltest.checks.other_readings import may_be_about_every_row
from xltest.model import expected as x
from xltest.model.cases import Case
from xltest.model.observations import Fetched, TwoSides
from xltest.model.verdicts import Verdict
from xltest.pushdown.column_rules import Failing, Misnumbered, Newest, Orphans, Repeated
from xltest.pushdown.plan import Filter, NoRows
from xltest.workspace import Workspace


def can_push_down(case: Case, *, evidence: bool, comparing: bool) -> bool:
    job = (x.Succeeds, x.ExitsWith, x.Figure) if case.job else ()
    # A count that fails has every row for its evidence.
    own = (x.SidesMatch,) if comparing else (x.ColumnRule, x.HasColumns, x.Exists, *([] if evidence else [x.RowCount]))
    kinds: Any = own + job
    return bool(case.expected) and all(isinstance(line, kinds) for line in case.expected)


def server_filter(line: x.Expectation, seen: Fetched | TwoSides, case: Case, space: Workspace) -> Filter | None:
    if isinstance(seen, TwoSides):
        if not isinstance(line, x.SidesMatch):
            return NoRows()
        # The digest of a Review covers every row.
        return task_of(line, seen, case) or (
            None if judge_sides(line, seen, case, space).verdict is Verdict.REVIEW else NoRows()
        )
    if not isinstance(line, x.ColumnRule):
        return None if may_be_about_every_row(case, seen.rows, "") else NoRows()
    columns = columns_of(line, seen.rows, space)
    match line:
        case x.EveryValue():
            return None if misread(line, columns[0]) else Failing([(each, line.predicate) for each in columns])
        case x.Unique():
            return Repeated(columns)
        case x.ExistsIn():
            return Orphans(columns[0], line.table, line.other)
        case x.Latest():
            return Newest(columns[0])
        case x.ValuesFrom():
            return (
                Misnumbered(columns[0], whole_number(line.low), whole_number(line.high)) if len(columns) == 1 else None
            )
