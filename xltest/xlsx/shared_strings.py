"""Rid a copy of the text of its old results, which another program's save moved into the shared strings."""

from io import BytesIO

from xltest.xlsx.blank_rows import fold_blank_rows
from xltest.xlsx.markup import MAIN, ROW, VALUE, stream
from xltest.xlsx.package import Package, workbook_part


def prune_strings(package: Package) -> None:
    """Empty each string that no cell uses. The others keep their numbers, so no sheet has to change."""
    main = workbook_part(package)
    if not (part := package.related(main, "sharedStrings")):
        return
    used: set[int] = set()
    for sheet in package.relations(main):
        if sheet.kind.endswith("sheet") and sheet.part in package:  # Old macro sheets have cells too.
            for row in stream(BytesIO(fold_blank_rows(package.read(sheet.part))[0]), ROW):
                used.update(int(value) for cell in row if cell.get("t") == "s" and (value := cell.findtext(VALUE)))
    strings = package.xml(part)
    if unused := [item for index, item in enumerate(strings.iterfind(MAIN + "si")) if index not in used]:
        for item in unused:
            item[:] = [item.makeelement(MAIN + "t")]
        package.write(part, strings)
