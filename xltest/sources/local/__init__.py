"""The built-in connection `local`: a tester's SQL over files and over the results of earlier cases."""

from xltest.sources.local.connection import Local

__all__ = ["Local"]
