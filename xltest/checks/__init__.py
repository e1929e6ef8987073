"""Judge what was seen against what was expected. Nothing here fetches anything."""

from xltest.checks.contents import shared_counts
from xltest.checks.judging import judge, needs_every_row
from xltest.checks.other_readings import may_be_about_every_row
from xltest.checks.outcomes import expects_failure
from xltest.checks.single import same_value, single_value

__all__ = [
    "expects_failure",
    "judge",
    "may_be_about_every_row",
    "needs_every_row",
    "same_value",
    "shared_counts",
    "single_value",
]
