"""`xltest check --json`."""

import msgspec

from xltest.model import VERSION
from xltest.model.checked import Checked
from xltest.model.problems import Problem
from xltest.model.sheets import Field


def check_json(checked: Checked) -> bytes:
    document = {
        "xltest": VERSION,
        "tables": [
            {
                "sheet": table.sheet,
                "header_row": table.header_row,
                "columns": {field.value: table.columns.get(field) for field in Field},
            }
            for table in checked.tables
        ],
        "cases": [
            {
                "sheet": each.case.row.sheet,
                "row": each.case.row.row,
                "id": each.case.id,
                "automated": each.case.automated,
                "skipped": each.case.skipped,
                "understood": each.meaning,
                "problems": list(map(_problem, each.problems)),
                "doubts": list(map(_problem, each.doubts)),
            }
            for each in checked.cases
        ],
        "connections": {
            name: {"connected": not why, "error": why or None} for name, why in checked.connections.items()
        },
        "notices": checked.notices,
        "unused": list(map(_problem, checked.unused)),
    }
    return msgspec.json.format(msgspec.json.encode(document)) + b"\n"


def _problem(problem: Problem) -> dict[str, str]:
    return {"cell": str(problem.at), "message": problem.message, "hint": problem.hint}
