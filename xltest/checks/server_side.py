"""Each line's server-side form."""

from typing import Any

from xltest.checks.check import Check
from xltest.checks.column_rules import ColumnRule, ExistsIn, Latest, ValuesFrom, whole_number
from xltest.checks.every_value import EveryValue
from xltest.checks.exists import Exists
from xltest.checks.job import ExitsWith, Figure, Succeeds
from xltest.checks.match import SidesMatch
from xltest.checks.row_count import RowCount
from xltest.checks.schema import HasColumns
from xltest.checks.unique import Unique
from xltest.model.cases import Case
from xltest.model.observations import Fetched, TwoSides
from xltest.model.verdicts import Verdict
from xltest.pushdown.column_rules import Failing, Misnumbered, Newest, Orphans, Repeated
from xltest.pushdown.plan import Filter, NoRows
from xltest.workspace import Workspace


def can_push_down(case: Case, *, evidence: bool, comparing: bool) -> bool:
    job = (Succeeds, ExitsWith, Figure) if case.job else ()
    # A count that fails has every row for its evidence.
    own = (SidesMatch,) if comparing else (ColumnRule, HasColumns, Exists, *([] if evidence else [RowCount]))
    kinds: Any = own + job
    return bool(case.expected) and all(isinstance(line, kinds) for line in case.expected)


def server_filter(line: Check, seen: Fetched | TwoSides, case: Case, space: Workspace) -> Filter | None:
    if isinstance(seen, TwoSides):
        if not isinstance(line, SidesMatch):
            return NoRows()
        # The digest of a Review covers every row.
        return line.task(seen, case) or (None if line.judge(seen, case, space).verdict is Verdict.REVIEW else NoRows())
    if not isinstance(line, ColumnRule):
        return None if line.needs_rest(seen.rows, "", case) else NoRows()
    columns = line.columns_in(seen.rows, space)
    match line:
        case EveryValue():
            return None if line.misread(columns[0]) else Failing([(each, line.predicate) for each in columns])
        case Unique():
            return Repeated(columns)
        case ExistsIn():
            return Orphans(columns[0], line.table, line.other)
        case Latest():
            return Newest(columns[0])
        case ValuesFrom():
            return (
                Misnumbered(columns[0], whole_number(line.low), whole_number(line.high)) if len(columns) == 1 else None
            )
    return None
