# ruff: noqa


# Old names, until their users have moved.
from xltest.compare.show_value import shown as shown
from xltest.compare.show_value import shown_value as shown_value
from xltest.values.within import gap_between as gap_between
from xltest.values.times import show_duration as show_duration

shown_length = show_duration
