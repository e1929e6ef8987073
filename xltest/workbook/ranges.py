"""Stretch the Excel table, the filter and the print area of a case table over the columns that were added to it."""

import re

from lxml import etree
from msgspec.structs import replace

from xltest.workbook.layout import Layout
from xltest.xlsx.areas import Area, letters, read_area
from xltest.xlsx.markup import MAIN, Element
from xltest.xlsx.package import Package
from xltest.xlsx.patch import SheetXml

_NAMED_RANGES = ("_xlnm._FilterDatabase", "_xlnm.Print_Area")


def extend_ranges(package: Package, book: Element, sheet: SheetXml, layout: Layout) -> None:
    added = sorted(layout.added.values())
    if not added or added[0] != layout.edge + 1 or layout.form_rows:
        return

    def stretched(ref: str) -> Area | None:
        area = read_area(ref)
        ends_here = area and area.right == layout.edge and area.top <= layout.header_row <= area.bottom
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

    for name in book.iter(MAIN + "definedName"):
        owner, _, ref = (name.text or "").rpartition("!")
        here = owner.strip("'").replace("''", "'") == layout.grid.name
        if name.get("name") in _NAMED_RANGES and here and stretched(ref):
            name.text = owner + "!" + re.sub(r"(?<=:\$)[A-Z]+", letters(added[-1]), ref)
