"""Turn each row of a suite into a `Case`."""

import re
from collections.abc import Callable
from itertools import groupby

from msgspec.structs import replace

from xltest.checks.expected_lines import read_expected
from xltest.model.cases import Case, JobAlone, Statements
from xltest.model.sheets import Field, Suite
from xltest.model.variables import variable_keys
from xltest.parse.dependencies import with_dependencies
from xltest.parse.expected_cell import allows_empty, read_checks
from xltest.parse.input_lines import Instructions
from xltest.parse.labels import Label
from xltest.parse.modifiers import with_modifiers
from xltest.parse.options import Run
from xltest.parse.places import Places
from xltest.parse.subjects import Subjects
from xltest.parse.tolerance import read_tolerance
from xltest.parse.unused import with_unused
from xltest.settings import Settings


def read_cases(suite: Suite, settings: Settings, read_sql: Callable[[str], str]) -> list[Case]:
    """One for each row. What is wrong with a row is in its `problems`."""
    places = Places(suite, settings, read_sql)
    cases = []
    for _, steps in groupby(suite.rows, key=lambda row: row.case):
        first = None
        for row in steps:
            given = Instructions(row, places, first)
            first = first or given
            cases.append(_with_mentions(_read_case(given), places))
            places.earlier.add(cases[-1])
    return cases


def _with_mentions(case: Case, places: Places) -> Case:
    files = tuple(places.sql_files)
    if not files and "${" not in "".join([entry.text for entry in case.row.entries.values()]):
        return case
    places.sql_files.clear()
    names = variable_keys("\n".join([case.row.decisive_text(), *(side.sql for side in case.every_side)]))
    return replace(case, mentions=tuple(names), sql_files=files)


def _read_case(given: Instructions) -> Case:
    row = given.row
    tags = re.split(r"[,;\n]", row.text(Field.TAGS)) if Field.TAGS in row.entries else ()
    manual = Case(row, tags=tuple(filter(None, map(str.strip, tags))))
    if given.run is Run.MANUAL:
        return manual
    automated = _automated(manual, given) if given.lines else None
    case = automated or manual
    if given.run is Run.NO:
        return replace(case, skipped=True)
    # On a manual row, `Key: Enter` or a Tolerance of "some" is the tester's own business.
    problems = given.problems if automated or given.broken else given.run_problems
    return replace(case, problems=tuple(problems)) if problems else with_unused(case, given)


def _automated(case: Case, given: Instructions) -> Case | None:
    """None if the row has nothing to run."""
    said = given.read_cell(Field.EXPECTED, lambda entry: read_expected(entry.text)) or ()
    lines = [each for each in said if not allows_empty(each)]
    subject = Subjects(given, lines).read()
    given.follow_subject()
    if not given.used:
        if Label.RUN in given.lines:
            subject = JobAlone()
        elif given.has_fixtures():
            subject = Statements(())
        elif not given.broken:
            return None
    places, writing = given.places, given.writing
    case = replace(case, subject=subject, may_be_empty=len(lines) < len(said), writes=any(writing))
    case = with_modifiers(case, given)
    if case.setup and lines and subject == Statements(()):
        # Bare SQL under `Setup:` is part of it. With nothing else to check, a closing query is the check.
        *setup, last = case.setup
        if not places.writes(last):
            case, writing = replace(case, setup=tuple(setup), subject=Statements((last,))), [False]
    if tolerance := given.read_cell(
        Field.TOLERANCE, lambda entry: read_tolerance(places.variables.fill(entry.text), entry.stored)
    ):
        case = replace(case, tolerance=tolerance)
    return with_dependencies(replace(case, expected=read_checks(case, lines, writing, given)), given)
