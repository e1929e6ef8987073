"""Select, order and run cases, and turn what was judged into results that are safe to show."""

from xltest.runner.case_run import trace_record
from xltest.runner.context import Context, EvidenceSink
from xltest.runner.dry_run import files_read, require_variables_named
from xltest.runner.masking import with_cells_scrubbed
from xltest.runner.schedule import Progress, run_cases
from xltest.runner.selection import select
from xltest.runner.stop import Interrupts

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
