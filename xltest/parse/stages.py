"""Read the Stages sheet: a load's steps, in order."""

import re
from collections.abc import Callable

from xltest.model.cases import Stage
from xltest.model.faults import Fault, Reading
from xltest.model.options import Options
from xltest.model.problems import CannotCheck, Problem
from xltest.model.sheets import CaseRow, Entry, Field, Suite
from xltest.parse.input_lines import Instructions
from xltest.parse.labels import Label, starts_with_label
from xltest.parse.options import read_map, read_options
from xltest.parse.places import Places, stage_rows
from xltest.parse.variables import cell_text, half_typed_variable
from xltest.settings import Settings

_SIDES = (Label.SQL, Label.TABLE, Label.FILE, Label.SOURCE, Label.TARGET)


def read_stages(suite: Suite, settings: Settings, read_sql: Callable[[str], str]) -> tuple[Stage, ...]:
    """Raises CannotCheck with every problem of the sheet."""
    places = Places(suite, settings, read_sql)
    problems: list[Problem] = []
    stages: dict[str, Stage] = {}
    for row in stage_rows(suite):
        first = row.get("input") or next(iter(row.values()))
        with Reading(problems, first.at, first.text):
            if "stage" not in row or "input" not in row:
                raise Fault("A stage needs a name and an Input.", "Fill in both, or clear the row.")
            stage = _stage(row, places, problems)
            if stages.setdefault(stage.name.casefold(), stage) is not stage:
                raise Fault(f"There are two stages called '{stage.name}'.", "Rename one.")
    if problems:
        raise CannotCheck("\n".join(problem.brief() for problem in problems))
    return tuple(stages.values())


def _stage(row: dict[str, Entry], places: Places, problems: list[Problem]) -> Stage:
    entry = row["input"]
    text = cell_text(entry).strip()
    # A bare name, query or `Sheet:` is read as a side is.
    labelled = Entry(entry.at, text if starts_with_label(text) else f"Target: {text}")
    entries = {Field.INPUT: labelled} | ({Field.CONNECTION: row["connection"]} if "connection" in row else {})
    given = Instructions(CaseRow(entry.at.sheet, 0, "", "", entries), places)
    problems += given.problems
    lines = [line for label in _SIDES for line in given.all(label)]
    if len(lines) != 1:
        raise Fault("A stage's Input is one file, table or query.", "Write it like File: feed.csv or Table: staging.")
    line = lines[0]
    if spare := next((each for each in given.prose if not (line.is_sql and each.leads_in)), None):
        raise Fault(f"'{spare.text[:80]}' was not used.", "Put it in a query, or put Note: before it.")
    if fault := half_typed_variable(line.text, places.variables):
        raise fault
    named = line.text if line.label in (Label.SOURCE, Label.TARGET) else f"{line.label}: {line.text}"
    side = places.side(named, lambda: given.connection_of(line), line.is_sql)
    if side.writes(places.settings):
        raise Fault("A stage is a query that only reads.", "A trace never calls a procedure.")

    def texts(label: Label) -> list[str]:
        column = row.get(label.lower())
        return [each.text for each in given.all(label)] + ([cell_text(column)] if column else [])

    options = Options()
    for each in texts(Label.OPTIONS):
        options = read_options(re.sub(r"\s*\n\s*", ", ", each), options)
    return Stage(cell_text(row["stage"]).strip(), side, read_map(";".join(texts(Label.MAP))), options)
