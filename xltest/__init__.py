"""Run a workbook of data tests and fill a copy of it."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from xltest.model import VERSION

if TYPE_CHECKING:
    from xltest.api.release import diff, status, trends
    from xltest.api.run_workbook import run
    from xltest.api.workbooks import check, generate, init, trace_record
    from xltest.model.problems import CannotRun
    from xltest.model.verdicts import Verdict

__version__ = VERSION
__all__ = ["CannotRun", "Verdict", "check", "diff", "generate", "init", "run", "status", "trace_record", "trends"]
_HOMES = {
    "run": "xltest.api.run_workbook",
    **dict.fromkeys(["check", "generate", "init", "trace_record"], "xltest.api.workbooks"),
    **dict.fromkeys(["diff", "status", "trends"], "xltest.api.release"),
    "CannotRun": "xltest.model.problems",
    "Verdict": "xltest.model.verdicts",
}


def __getattr__(name: str) -> Any:
    """Each command's libraries load when it is first used, so that `xltest --help` and the like start at once."""
    if name not in _HOMES:
        raise AttributeError(f"module 'xltest' has no attribute '{name}'")
    return getattr(import_module(_HOMES[name]), name)
