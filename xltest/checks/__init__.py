"""Judge what was seen against what was expected. Nothing here fetches anything."""

from xltest.checks.judging import judge, needs_every_row
from xltest.checks.single import single_value

__all__ = ["judge", "needs_every_row", "single_value"]
