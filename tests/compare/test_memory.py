"""Limits that a workbook cannot reach quickly, or at all."""

import pytest

from tests.compare.made_tables import compared, table
from xltest.model.problems import CannotCheck
from xltest.table import column


def test_work_that_runs_out_of_memory_is_tried_again_in_slices(space):
    def gathered(where):
        return lambda within: (
            f"""select len(list(repeat('x', 200) || k0)) n from range(400000) r(k0)
            where {where} or {within}"""
        )

    space.duckdb().execute("set memory_limit = '50MB'")
    table, slices = column.store_sliced(space, gathered("false"), "k0", 400_000, 1)
    assert slices > 1
    assert column.fetch(space, f"select sum(n) from {table}") == [(400_000,)]
    with pytest.raises(CannotCheck, match="too wide to check in the memory allowed"):
        column.store_sliced(space, gathered("true"), "k0", 400_000, 1)


def test_rows_that_were_only_counted_are_never_compared(space):
    counted = table("a", "x").counted(2)
    with pytest.raises(CannotCheck, match="only counted"):
        compared(space, counted, counted)
