"""The lines that Options skip above and below a file's records."""

from collections.abc import Sequence

from xltest.model.rows import Rows
from xltest.model.sides import Options
from xltest.workspace import Workspace

Lines = Sequence[Sequence[str]]


def note_renamed(rows: Rows, above: Lines, options: Options, space: Workspace) -> None:
    """Any skipped line may hold the file's own names, and with `columns=` so may the first record."""
    first = [[text and column.untag(text)[1] for column, text in zip(rows.columns, row)] for row in rows.head[:1]]  # noqa: B905
    for line in [*above, *(first if options.columns else ())]:
        for at, (own, column) in enumerate(zip(line, rows.columns, strict=False), 1):
            if own and own.strip():
                space.renamed.add((own.strip(), column.name or f"column {at}"))
