"""The phrase table. It feeds the parser, the tests, the manual and the template's Help sheet."""

from xltest.language.phrases.columns import COLUMNS, OFFENDERS
from xltest.language.phrases.outcomes import JOBS, OTHERS
from xltest.language.phrases.results import EXACT, ROWS, VALUES
from xltest.language.phrases.sides import CHANGES, SIDES

PHRASES = (*VALUES, *ROWS, *OFFENDERS, *COLUMNS, *EXACT, *SIDES, *CHANGES, *JOBS, *OTHERS)
