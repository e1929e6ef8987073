"""Write workbooks for the tester: from a template, from databases, or from a mapping sheet."""

from xltest.authoring.generating import generate
from xltest.authoring.new_files import Written
from xltest.authoring.starter import init

__all__ = ["Written", "generate", "init"]
