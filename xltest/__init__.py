"""Run a workbook of data tests and fill a copy of it."""

from typing import TYPE_CHECKING, Any

from xltest.model import VERSION

if TYPE_CHECKING:
    from xltest.api import (
        CannotRun,
        Verdict,
        check,
        diff,
        generate,
        init,
        run,
        status,
        trace_record,
        trends,
    )

__version__ = VERSION
__all__ = ["CannotRun", "Verdict", "check", "diff", "generate", "init", "run", "status", "trace_record", "trends"]


def __getattr__(name: str) -> Any:
    """Each command's libraries load when it is first used, so that `xltest --help` and the like start at once."""
    if name not in __all__:
        raise AttributeError(f"module 'xltest' has no attribute '{name}'")
    from xltest import api

    return getattr(api, name)
