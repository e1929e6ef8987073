"""What `import xltest` offers. The command line only calls these and prints."""

from xltest.api.checking import check
from xltest.api.looking_back import diff, status, trends
from xltest.api.running import Report, run
from xltest.api.starting import generate, init
from xltest.api.tracing import trace_record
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
