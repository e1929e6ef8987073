"""A line about the row's run or its number of rows may also be about the data. It passes only if both readings hold."""

from xltest.checks.check import Check, Need
from xltest.checks.findings import for_review
from xltest.model.cases import Case
from xltest.model.observations import Fetched, Observation
from xltest.model.predicates import Predicate
from xltest.model.problems import CannotCheck
from xltest.model.results import Judgement
from xltest.model.table import Table
from xltest.model.verdicts import Verdict
from xltest.pushdown import Filter, NoRows
from xltest.workspace.space import Workspace


class MayBeAboutColumn(Check, frozen=True):
    predicate: Predicate

    needs = Need.NOTHING

    def possible_columns(self, rows: Table, query: str, case: Case) -> list[int]:
        """The position of each column that the line may be about."""
        raise NotImplementedError

    def needs_rest(self, rows: Table, query: str, case: Case) -> bool:
        return bool(self.possible_columns(rows, query, case))

    def server_filter(self, seen: Observation, case: Case, space: Workspace) -> Filter | None:
        return None if isinstance(seen, Fetched) and self.needs_rest(seen.rows, seen.query, case) else NoRows()

    def reconsider(self, finding: Judgement, seen: Fetched, case: Case, space: Workspace) -> Judgement:
        for index in self.possible_columns(seen.rows, seen.query, case) if finding.verdict is Verdict.PASS else ():
            if not self._holds_for(column := seen.rows.columns[index].name or None, seen, case, space):
                return for_review(
                    f"'{self.line}' may also be about the column {column}, where it does not hold. If it is, name the"
                    " column n with AS and write a line such as 'n > 0'."
                    " If it is not, leave the column out of the query."
                )
        return finding

    def _holds_for(self, column: str | None, seen: Fetched, case: Case, space: Workspace) -> bool:
        from xltest.checks.every_value import EveryValue  # It imports subclasses of this one.

        try:
            return EveryValue(column, self.predicate, line=self.line).judge(seen, case, space).verdict is Verdict.PASS
        except CannotCheck:
            return False
