"""`run --json`: the results, for another program to read."""

import msgspec

from xltest.model import VERSION
from xltest.model.results import Result, Run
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
