"""`run --json` and `check --json`, for another program to read."""

import msgspec

from xltest.model import VERSION
from xltest.model.problems import Problem
from xltest.model.results import Checked, Result, Run
from xltest.model.sheets import Field
from xltest.model.verdicts import Verdict


def run_json(run: Run) -> bytes:
    totals = run.totals
    document = {
        "name": run.name,
        "version": VERSION,
        "sha256": run.sha256,
        "environment": run.environment,
        "started": run.started,
        "finished": run.finished,
        "interrupted": run.interrupted,
        "exit_code": run.exit_code,
        "totals": {verdict.value: totals[verdict] for verdict in Verdict},
        "left_out": run.left_out,
        "notices": run.notices,
        "changes": run.changes,
        "cases": [_case(result) for result in run.results],
    }
    return msgspec.json.format(msgspec.json.encode(document), indent=2) + b"\n"


def _case(result: Result) -> dict[str, object]:
    row = result.case.row
    return {
        "sheet": row.sheet,
        "row": row.row,
        "id": row.id,
        "purpose": row.text(Field.PURPOSE),
        "tags": result.case.tags,
        "verdict": result.verdict,
        "actual": result.actual,
        "approved": result.approved,
        "executed_at": result.executed_at,
        "seconds": result.seconds,
        "comparison": result.comparison,
    }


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
