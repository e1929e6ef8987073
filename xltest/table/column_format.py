# ruff: noqa


# Old names, until their users have moved.
from xltest.table.settle_format import Formats as Formats
from xltest.table.settle_format import with_formats as with_formats
