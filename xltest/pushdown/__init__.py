"""Have a server discard the rows that the judge need not see, so that only the rest travel.

Each sifting is one statement that also counts, so it sees one state of the data, and it writes nothing.
"""

from xltest.pushdown.engines import Unsiftable
from xltest.pushdown.fetch_rest import Sample, Sifter

__all__ = ["Sample", "Sifter", "Unsiftable"]
