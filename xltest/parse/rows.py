"""Turn each row of a suite into a `Case`."""

import re
from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from xltest.checks.expected_lines import Said, read_expected
from xltest.model.cases import Case, JobAlone, Statements
from xltest.model.faults import Reading, require_value
from xltest.model.problems import Problem
from xltest.model.sheets import CaseRow, Field, Suite
from xltest.model.variables import variable_keys
from xltest.parse.dependencies import with_needs
from xltest.parse.earlier_rows import Earlier
from xltest.parse.expected_cell import allows_empty, read_checks
from xltest.parse.input_lines import Instructions
from xltest.parse.label_names import SUBJECTS, Label
from xltest.parse.labels import Line, Prose
from xltest.parse.modifiers import with_modifiers
from xltest.parse.options import Switch, read_switch
from xltest.parse.plain_rows import plain_case
from xltest.parse.source_names import Places
from xltest.parse.subjects import Subjects
from xltest.parse.tolerance import read_tolerance
from xltest.parse.unused_lines import with_unused
from xltest.settings import Settings


class _Shared(Struct, frozen=True):
    """What a case's first step settles for the others."""

    case: str = ""
    switch: Switch = Switch.YES
    problems: tuple[Problem, ...] = ()  # Of its Run cell, which may have meant no.
    connections: dict[Label, Line] = {}
    prose: tuple[Prose, ...] = ()  # Of its Input, which may say where the whole case is to run.


def read_cases(suite: Suite, settings: Settings, read_sql: Callable[[str], str]) -> list[Case]:
    """One for each row. What is wrong with a row is in its `problems`."""
    rows = suite.rows
    places, earlier = Places(suite, settings, read_sql), Earlier(rows)
    cases = []
    shared = alone = _Shared()
    for row in rows:
        first = shared if shared.case == row.case else alone
        if first is alone and (case := plain_case(row, places)):
            shared = _Shared(row.case)
        else:
            switch, problems = _switch(row, first)
            given = Instructions(row, places, first.connections, list(problems))
            case = _read_case(given, switch, problems, earlier, first.prose)
            prose = tuple(each for each in given.prose if not given.in_procedure(each))
            shared = first if first is not alone else _Shared(row.case, switch, problems, given.connections, prose)
        cases.append(case := _with_mentions(case, places))
        earlier.add(case)
    return cases


def _with_mentions(case: Case, places: Places) -> Case:
    text, files = case.row.decisive_text(), tuple(places.sql_files)
    if "${" not in text and not files:
        return case
    places.sql_files.clear()
    names = variable_keys("\n".join([text, *(side.sql for side in case.every_side)]))
    return replace(case, mentions=tuple(names), sql_files=files)


def _switch(row: CaseRow, first: _Shared) -> tuple[Switch, tuple[Problem, ...]]:
    entry = row.entries.get(Field.RUN)
    if entry is None or first.switch is Switch.NO or first.problems:
        return first.switch, first.problems
    problems: list[Problem] = []
    with Reading(problems, entry.at, entry.text):
        require_value(entry)
        return read_switch(entry.text), ()
    return Switch.YES, tuple(problems)


def _read_case(
    given: Instructions, switch: Switch, switch_problems: tuple[Problem, ...], earlier: Earlier, above: Sequence[Prose]
) -> Case:
    row = given.row
    tags = re.split(r"[,;\n]", row.text(Field.TAGS)) if Field.TAGS in row.entries else ()
    manual = Case(row, row.fingerprint(), tags=tuple(filter(None, map(str.strip, tags))))
    if switch is Switch.MANUAL:
        return manual
    automated, used = _automated(manual, given, earlier) if given.lines else (None, [])
    case = automated or manual
    if switch is Switch.NO:
        return replace(case, skipped=True)
    # On a manual row, `Key: Enter` or a Tolerance of "some" is the tester's own business.
    problems = given.problems if automated or given.broken else switch_problems
    return replace(case, problems=tuple(problems)) if problems else with_unused(case, given, used, above)


def _automated(case: Case, given: Instructions, earlier: Earlier) -> tuple[Case | None, list[Line]]:
    """None if the row has nothing to run. With it come the lines that gave its subject."""
    said = _expected(given)
    lines = [each for each in said if not allows_empty(each)]
    subjects = Subjects(given, lines, earlier)
    subject = subjects.read()
    given.follow_subject()
    if not subjects.used:
        if Label.RUN in given.lines:
            subject = JobAlone()
        elif given.has_fixtures():
            subject = Statements(())
        elif not given.broken:
            return None, []
    case = replace(case, subject=subject, may_be_empty=len(lines) < len(said), writes=any(subjects.writing))
    used = subjects.used
    if not SUBJECTS.issuperset(given.lines):
        case = with_modifiers(case, given, earlier)
        used = used + [line for label, each in given.lines.items() if label not in SUBJECTS for line in each]
    writing = subjects.writing
    if subject == Statements(()) and lines and case.setup:
        # Bare SQL under `Setup:` is part of it. With nothing else to check, a closing query is the check.
        *setup, last = case.setup
        if not given.places.writes(last):
            case, writing = replace(case, setup=tuple(setup), subject=Statements((last,))), [False]
    if entry := case.row.entries.get(Field.TOLERANCE):
        with Reading(given.problems, entry.at, entry.text):
            require_value(entry)
            case = replace(case, tolerance=read_tolerance(given.places.variables.fill(entry.text), entry.stored))
    case = replace(case, expected=read_checks(case, lines, writing, given))
    return with_needs(case, given, used, earlier), subjects.used


def _expected(given: Instructions) -> Sequence[Said]:
    if entry := given.row.entries.get(Field.EXPECTED):
        with Reading(given.problems, entry.at, entry.text):
            require_value(entry)
            return read_expected(entry.text)
    return ()
