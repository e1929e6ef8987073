"""Read a copy back: for `status`, `diff`, `history`, `--failed` and approvals."""

from xltest.history.copies import Copy, is_unedited_copy, read_copy
from xltest.history.diff import diff
from xltest.history.fingerprints import Things
from xltest.history.gate import present_of, status
from xltest.history.past import Past
from xltest.history.stamps import stamp_of
from xltest.history.trends import read_folder, trend

__all__ = [
    "Copy",
    "Past",
    "Things",
    "diff",
    "is_unedited_copy",
    "present_of",
    "read_copy",
    "read_folder",
    "stamp_of",
    "status",
    "trend",
]
