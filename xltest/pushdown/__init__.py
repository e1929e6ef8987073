"""Have a server hold back the rows that certainly pass, so that only the rest travel. `plan.push_down` is the way in.

A filter may let any number of good rows through, and never holds back a bad one. It is one statement that also
counts, so it sees one state of the data, and it writes nothing.
"""

from msgspec import Struct


class Filter(Struct, frozen=True):
    """Which rows a check must see."""


class NoRows(Filter, frozen=True):
    """The columns and the count are enough."""
