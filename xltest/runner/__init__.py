"""Select, order and run cases, and turn what was judged into results that are safe to show."""

from xltest.runner.context import Context, EvidenceSink
from xltest.runner.files_read import files_read, require_variables_named
from xltest.runner.interrupts import Interrupts
from xltest.runner.masking import with_cells_scrubbed
from xltest.runner.schedule import Progress, run_cases
from xltest.runner.selection import select
from xltest.runner.trace_row import trace_record

__all__ = [
    "Context",
    "EvidenceSink",
    "Interrupts",
    "Progress",
    "files_read",
    "require_variables_named",
    "run_cases",
    "select",
    "trace_record",
    "with_cells_scrubbed",
]
