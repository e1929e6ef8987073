"""Cell text to `Case`, the same for `check` and `run`. It opens no file and no database."""

from xltest.parse.describe import describe
from xltest.parse.rows import read_cases, read_stages
from xltest.parse.variable_values import Variables, bind, for_each_rows

__all__ = ["Variables", "bind", "describe", "for_each_rows", "read_cases", "read_stages"]
