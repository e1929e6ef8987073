"""Write results into a case table's cells."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

from lxml import etree
from msgspec.structs import replace

from xltest.model.problems import Cell
from xltest.model.sheets import Field, ResultCells
from xltest.model.verdicts import COLOURS, Verdict, worst
from xltest.workbook.headers import RESULTS
from xltest.workbook.layout import Layout
from xltest.xlsx.areas import Area, Place, letters, read_area, reference, split_sheet
from xltest.xlsx.cells import Grid
from xltest.xlsx.markup import MAIN, Element
from xltest.xlsx.number_formats import serial
from xltest.xlsx.package import Package
from xltest.xlsx.patch import SheetXml
from xltest.xlsx.row_heights import row_height, wrapped_lines
from xltest.xlsx.styles import StyleChange, Styles

Results = Mapping[tuple[str, int], ResultCells]  # By sheet and row.

_WIDTHS = {Field.ACTUAL: 48, Field.VERDICT: 12, Field.EXECUTED_AT: 21, Field.DURATION: 12}
_NAMED_RANGES = ("_xlnm._FilterDatabase", "_xlnm.Print_Area")
_MOMENT = r"yyyy\-mm\-dd\ hh:mm:ss"
_TEXT, _SECONDS = StyleChange(fit="wrapText"), StyleChange('0.000" s"')
_VERDICT_COLOURS = {verdict: StyleChange(colours=colours) for verdict, colours in COLOURS.items()}


def writes(layout: Layout, results: Results) -> Iterator[tuple[Field, Place, ResultCells]]:
    """Each result cell that these results change, row by row, and the result that it shows."""
    grid = layout.grid
    shared: dict[tuple[Field, Place], list[ResultCells | None]] = defaultdict(list)
    merged = {field: grid.merged(column) for field, column in layout.results.items()}
    columns = sorted(layout.results.items(), key=lambda each: each[1])
    manual = Verdict.MANUAL
    for line in layout.lines:
        result = results.get((grid.name, line.row))
        result = None if result and result.link_only else result
        for field, column in columns:
            if layout.form_rows or line.row in merged[field]:
                shared[field, layout.place(line.row, field)].append(result)
            elif result and (result.verdict is not manual or _is_open(layout, field, (line.row, column))):
                yield field, (line.row, column), result
    for (field, place), steps in shared.items():
        result = _as_one(steps, field)
        if result and (result.verdict is not manual or _is_open(layout, field, place)):
            yield field, place, result


def _is_open(layout: Layout, field: Field, place: Place) -> bool:
    return field is Field.VERDICT and not layout.grid.entry(*place) and place not in layout.grid.formulas


def _as_one(steps: list[ResultCells | None], field: Field) -> ResultCells | None:
    """What a cell that is merged over several steps shows. It says Pass only if no step is left to do."""
    given = [step for step in steps if step]
    ran = [step for step in given if step.verdict not in (Verdict.MANUAL, Verdict.SKIPPED)]
    if not ran:
        return min(given, key=lambda step: step.verdict is not Verdict.MANUAL, default=None)
    verdict = worst(step.verdict for step in ran)
    unfinished = len(given) < len(steps) or any(step.verdict is Verdict.MANUAL for step in given)
    timed = [step.seconds for step in ran if step.seconds is not None]
    return replace(
        ran[0],
        verdict=Verdict.MANUAL if field is Field.VERDICT and unfinished and verdict is Verdict.PASS else verdict,
        actual="\n".join(f"Row {step.row}: {step.actual}" for step in ran) if len(ran) > 1 else ran[0].actual,
        seconds=sum(timed) if timed else None,
        evidence=next((step.evidence for step in ran if step.evidence and step.verdict is verdict), None),
    )


def fill_table(
    package: Package, sheet: SheetXml, styles: Styles, layout: Layout, results: Results, from_1904: bool
) -> None:
    _add_columns(sheet, layout)
    added = layout.added
    # New cells look like the Expected cell of their row, which no earlier verdict has coloured.
    model = (layout.columns.get(Field.EXPECTED) or next(iter(layout.columns.values()))).number
    model_row = layout.header_row if layout.form_rows else None
    narrow = sheet.width(layout.results[Field.EXECUTED_AT]) < _WIDTHS[Field.EXECUTED_AT] - 2
    short = sheet.width(layout.results[Field.ACTUAL]) / 3  # So few characters fit on one line in any usual font.
    moment = StyleChange(_MOMENT, fit="shrinkToFit" * narrow)
    actual, verdict, executed_at, _ = RESULTS
    links: dict[Place, Cell] = {}
    hiding = set()  # A result that is merged into a neighbour's cell would be hidden behind it.
    for field, (row, column), result in writes(layout, results):
        if (merge := layout.grid.merged(column).get(row)) and not layout.can_share(merge, column):
            hiding.add(merge)
        base = sheet.style(model_row or row, model) if field in added else sheet.style(row, column)
        if field is actual:
            sheet.put(row, column, styles.changed(base, _TEXT), result.actual)
            if "\n" in result.actual or len(result.actual) > short:
                _fit_row(sheet, styles, layout.grid, (row, column), base, result.actual)
        elif field is verdict:
            word = layout.words.get(result.verdict) or result.verdict.value
            sheet.put(row, column, styles.changed(base, _VERDICT_COLOURS[result.verdict]), word)
            if result.evidence:
                links[row, column] = result.evidence
        elif field is executed_at:
            number = serial(result.executed_at, from_1904) if result.executed_at else ""
            sheet.put(row, column, styles.changed(base, moment), number=number)
        else:
            number = "" if result.seconds is None else f"{result.seconds:.3f}"
            sheet.put(row, column, styles.changed(base, _SECONDS), number=number)
    _link_evidence(sheet, layout, results, links)
    if not layout.form_rows:
        sheet.unmerge(hiding)
        _continue_borders(sheet, styles, layout, model)
        _extend_ranges(package, sheet, layout)


def _fit_row(sheet: SheetXml, styles: Styles, grid: Grid, place: Place, style: str, text: str) -> None:
    """Make a row of the tester's tall enough for this text in this cell."""
    row, column = place

    def points(column: int, style: str, text: str) -> int:
        merge = grid.merged(column).get(row)
        width = sum(map(sheet.width, range(column, merge.right + 1))) if merge else sheet.width(column)
        lines = wrapped_lines(text, width, styles.font_size(style)) - (merge.bottom - row if merge else 0)
        return row_height(lines, styles.font_size(style)) if lines > 1 else 0

    needed, height = points(column, style, text), sheet.height(row)
    if needed <= (height or 0):
        return
    if height is None:
        # Excel would have fitted this row to all its cells, and will not once it has a height.
        for other, entry in grid.rows.get(row, {}).items():
            if other != column and styles.wraps(its := sheet.style(row, other)):
                needed = max(needed, points(other, its, entry.text))
    sheet.set_height(row, needed)


def _link_evidence(sheet: SheetXml, layout: Layout, results: Results, links: dict[Place, Cell]) -> None:
    """Link from the verdicts, in place of any links into the old Evidence sheet.

    Not from Actual Results, because LibreOffice shows a linked cell on one line, however long it is.
    """
    cells = {line.row: layout.place(line.row, Field.VERDICT) for line in layout.lines}
    for row, place in cells.items():
        if (result := results.get((layout.grid.name, row))) and result.link_only and result.evidence:
            links.setdefault(place, result.evidence)
    sheet.relink({reference(place): evidence for place, evidence in links.items()}, set(map(reference, cells.values())))


def _add_columns(sheet: SheetXml, layout: Layout) -> None:
    for title in layout.titles:
        row, column = title.like
        merge = layout.grid.merged(column).get(row)
        sheet.put(*title.at, sheet.style(merge.top if merge else row, column), title.text)
    for field, column in layout.results.items() if not layout.form_rows else ():
        width = _WIDTHS[field]
        if field in layout.added or (not sheet.has_own_width(column) and sheet.width(column) < width):
            sheet.set_width(column, max(width, sheet.width(column)))


def _continue_borders(sheet: SheetXml, styles: Styles, layout: Layout, model: int) -> None:
    """Rows that got no result still get the table's lines and bands in its new columns."""
    for column in layout.added.values():
        for line in layout.lines:
            if not sheet.has(line.row, column) and (base := sheet.style(line.row, model)) != "0":
                sheet.put(line.row, column, styles.changed(base, _TEXT))


def _extend_ranges(package: Package, sheet: SheetXml, layout: Layout) -> None:
    """Stretch the Excel table, the filter and the print area of a case table over the columns that were added."""
    added = sorted(layout.added.values())
    if not added or added[0] != layout.right + 1:
        return

    def stretched(ref: str) -> Area | None:
        area = read_area(ref)
        ends_here = area and area.right == layout.right and area.top <= layout.header_row <= area.bottom
        return replace(area, right=added[-1]) if area and ends_here else None

    def stretch(element: Element | None) -> None:
        if element is not None and (area := stretched(element.get("ref", ""))):
            element.set("ref", str(area))

    stretch(sheet.root.find(MAIN + "autoFilter"))
    for relation in package.relations(layout.grid.part, "table"):
        table = package.xml(relation.part)
        area = stretched(table.get("ref", ""))
        columns = table.find(MAIN + "tableColumns")
        # A table that a query fills must have exactly the query's columns.
        ordinary = table.get("tableType", "worksheet") == "worksheet" and table.get("headerRowCount") != "0"
        if area and area.top == layout.header_row and ordinary and columns is not None:
            titles = sorted((title.at, title.text) for title in layout.titles if title.at[0] == layout.header_row)
            # Excel asks for a repair if a table repeats a name, or takes in a merge or part of another table.
            names = {each.get("name", "").casefold() for each in columns}
            gained = replace(area, left=added[0])
            taken = any(layout.grid.within(gained)) or any(map(gained.meets, layout.grid.merges))
            if taken or any(text.casefold() in names for _, text in titles):
                continue
            stretch(table)
            stretch(table.find(MAIN + "autoFilter"))
            for number, (_, text) in enumerate(titles, max(int(each.get("id", 0)) for each in columns) + 1):
                etree.SubElement(columns, MAIN + "tableColumn", id=str(number), name=text)
            columns.set("count", str(len(columns)))
            package.write(relation.part, table)

    for name in package.edit(package.main).iter(MAIN + "definedName"):
        owner, ref = split_sheet(text := name.text or "")
        if name.get("name") in _NAMED_RANGES and owner == layout.grid.name and stretched(ref):
            name.text = text.removesuffix(ref) + re.sub(r"(?<=:\$)[A-Z]+", letters(added[-1]), ref)
