"""Read a copy back: for `status`, `diff`, `history`, `--failed` and approvals."""

from xltest.history.changes import diff
from xltest.history.copies import Copy, is_unedited_copy, read_copy
from xltest.history.gate import status
from xltest.history.past import Past
from xltest.history.trends import read_folder, trend

__all__ = ["Copy", "Past", "diff", "is_unedited_copy", "read_copy", "read_folder", "status", "trend"]
