"""What a line of Expected can say. Each meaning is a subclass of `Check`, in a module beside its phrases."""

from collections.abc import Iterable
from importlib import import_module

from xltest.checks.check import Built
from xltest.checks.expected_lines import GRAMMAR, read_expected, readings
from xltest.grammar.matcher import Phrase

# In the order of the Help sheet.
MODULES = (
    "value", "row_count", "offenders", "every_value", "unique", "column_rules", "schema", "match", "change",
    "job", "exists", "run_time", "traced_record",
)  # fmt: skip


def register(phrases: Iterable[Phrase[Built]]) -> None:
    """Add phrases, from outside the package too."""
    GRAMMAR.add(phrases)
    readings.cache_clear()
    read_expected.cache_clear()


for module in MODULES:
    register(import_module(f"{__name__}.{module}").PHRASES)
