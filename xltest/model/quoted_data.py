"""Mark the parts of a message that quote data, so that one message serves rows with and without masked columns."""

import re
from operator import itemgetter

# Unicode keeps these code points for a program's own use.
_START, _INSTEAD, _END = _MARKS = "\ufdd0\ufdd1\ufdd2"
_MARKED = re.compile(f"{_START}([^{_MARKS}]*){_INSTEAD}([^{_MARKS}]*){_END}")
_NO_MARKS = str.maketrans(_MARKS, "\ufffd" * 3)


def data(text: str, instead: str = "") -> str:
    """`text` may quote data, so a row that touches a masked column shows `instead`."""
    shown, masked = with_data(text).translate(_NO_MARKS), without_data(instead).translate(_NO_MARKS)
    return f"{_START}{shown}{_INSTEAD}{masked}{_END}"


def with_data(message: str) -> str:
    return _MARKED.sub(itemgetter(1), message)


def without_data(message: str) -> str:
    return _MARKED.sub(itemgetter(2), message)
