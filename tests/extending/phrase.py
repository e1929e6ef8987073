"""A phrase with a new meaning: `at most 20 columns`."""

from xltest.checks import register
from xltest.checks.check import Check, Need, phrase, topic
from xltest.checks.measure import measure_count
from xltest.model.predicates import Predicate


class ColumnCount(Check, frozen=True):
    amount: Predicate  # Filled from the template's {amount}.

    needs = Need.NOTHING  # The first rows will do. By default a check gets them all.
    wording = "the number of columns {amount}"

    def judge_rows(self, seen, case, space):
        count = len(seen.rows.columns)
        return measure_count(self, self.amount, count, case, space, f"Columns: {count}")


WIDTH = phrase(
    "[{has}] {amount} columns?",
    ColumnCount,
    meaning="The result has that many columns",
    examples="3 columns · Should have at most 20 columns",
    misses="about 3 columns",
)
register(topic("How many columns", WIDTH))
