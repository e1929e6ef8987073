"""The built-in connection `local`: a tester's SQL over files and over the results of earlier cases."""

from xltest.sources.local.query import Local

__all__ = ["Local"]
