# ruff: noqa


# Old names, until their users have moved.
from xltest.compare.evaluate import holds_sql as holds_sql
from xltest.compare.evaluate import null_sql as null_sql
