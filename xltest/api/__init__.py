"""What `import xltest` offers. The command line only calls these and prints."""

from xltest.api.check_workbook import check
from xltest.api.new_workbooks import generate, init
from xltest.api.release import diff, status, trends
from xltest.api.run_workbook import Report, run
from xltest.api.trace import trace_record
from xltest.model.problems import CannotRun
from xltest.model.verdicts import Verdict

__all__ = [
    "CannotRun",
    "Report",
    "Verdict",
    "check",
    "diff",
    "generate",
    "init",
    "run",
    "status",
    "trace_record",
    "trends",
]
