"""Write workbooks for the tester: from a template, from databases, or from a mapping sheet."""

from xltest.generator.command import generate
from xltest.generator.new_files import Written
from xltest.generator.templates import init

__all__ = ["Written", "generate", "init"]
