# ruff: noqa


# Old names, until their users have moved.
from xltest.values.canonical import by_kind as by_kind
from xltest.values.canonical import canonical_sql as canonical_sql
from xltest.values.numbers import WHOLE_NUMBER as WHOLE_NUMBER
from xltest.values.literals import fits as fits
from xltest.values.literals import let as let
