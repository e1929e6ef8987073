"""The phrase table. It feeds the parser, the tests, the manual and the template's Help sheet."""

from xltest.parse.phrases.columns import COLUMNS, OFFENDERS
from xltest.parse.phrases.outcomes import JOBS, OTHERS
from xltest.parse.phrases.results import EXACT, ROWS, VALUES
from xltest.parse.phrases.sides import CHANGES, SIDES

PHRASES = (*VALUES, *ROWS, *OFFENDERS, *COLUMNS, *EXACT, *SIDES, *CHANGES, *JOBS, *OTHERS)
