import pytest

from xltest.model.options import Options
from xltest.sources.files import read_files
from xltest.table.collect import every_row


@pytest.fixture
def rows_of(tmp_path, space):
    """rows_of("a.csv", content, …) writes those files and reads them together."""

    def read(*files, **options):
        paths = [tmp_path / name for name in files[::2]]
        for path, content in zip(paths, files[1::2], strict=True):
            if content is not None:
                path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_files(paths, Options(**options), space)

    return read


@pytest.fixture
def read(rows_of, space):
    """The same, as the column names and then every row."""

    def table(*files, **options):
        rows = rows_of(*files, **options)
        every = list(every_row(rows, space))
        assert (rows.count, list(rows.head)) == (len(every), every[:100])
        return [tuple(column.name for column in rows.columns), *every]

    return table


@pytest.fixture
def shown():
    """The column names and first rows that a result puts up for Review, or else its message."""
    return lambda result: [result.tables[0].header, *result.tables[0].rows] if result.tables else result.actual
