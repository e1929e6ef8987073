# ruff: noqa


# Old names, until their users have moved.
from xltest.values.dates import ISO_MOMENT as ISO_MOMENT
from xltest.values.dates import date_order as date_order
from xltest.values.dates import date_rewrites as date_rewrites
from xltest.values.text import compiled as compiled
from xltest.values.text import tester_pattern as tester_pattern
from xltest.values.numbers import NUMBER as NUMBER
