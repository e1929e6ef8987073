"""Write workbooks for the tester: from a template, from databases, or from a mapping sheet."""

from xltest.generator.choose_cases import generate
from xltest.generator.write_files import Written, init

__all__ = ["Written", "generate", "init"]
