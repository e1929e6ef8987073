"""Parquet, whose columns come with their types."""

from pathlib import Path

from xltest.model.options import Options
from xltest.model.problems import CannotCheck, QuotesData
from xltest.model.quoted_data import data
from xltest.model.table import Table
from xltest.sources.files.columns import named
from xltest.table.collect import from_duckdb
from xltest.table.row_file import exact_path
from xltest.workspace import Workspace


def read(path: Path, options: Options, space: Workspace) -> Table:
    import duckdb

    file = exact_path(path)
    try:
        # DuckDB would read these as binary floats.
        wide = space.duckdb().execute(f"select name from parquet_schema({file}) where precision > 38").fetchall()
        if wide:
            raise CannotCheck(
                f"{path.name}: '{wide[0][0]}' has over 38 digits and cannot be read exactly. Save it as text."
            )
        query = f"from read_parquet({file}, hive_partitioning = false)"
        return named(from_duckdb(space.duckdb(), query, space, whole=True), path.name, space)
    except duckdb.Error as error:
        space.check()
        fault = f"{path.name} cannot be read as Parquet"
        reason = str(error).splitlines()[0].replace(str(path), path.name)
        raise QuotesData(fault + data(f": {reason}", ".")) from None
