# ruff: noqa


# Old names, until their users have moved.
from xltest.compare.tolerance_limits import allowances_on as allowances_on
from xltest.compare.tolerance_limits import excused as excused
