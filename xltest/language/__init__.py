"""Cell text to `Case`, the same for `check` and `run`. It opens no file and no database."""

from xltest.language.binding import bind, bind_stage
from xltest.language.cases import read_cases
from xltest.language.describing import describe
from xltest.language.phrases import PHRASES
from xltest.language.stages import read_stages
from xltest.language.variables import Variables, for_each_rows

__all__ = ["PHRASES", "Variables", "bind", "bind_stage", "describe", "for_each_rows", "read_cases", "read_stages"]
