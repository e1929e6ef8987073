"""Judge what was seen against what was expected. Nothing here fetches anything."""

from xltest.checks.judging import judge, needs_every_row
from xltest.checks.outcomes import expects_failure
from xltest.checks.single import same_value, single_value

__all__ = ["expects_failure", "judge", "needs_every_row", "same_value", "single_value"]
