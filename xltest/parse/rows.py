"""Turn each row of a suite into a `Case`, and each row of its Stages sheet into a `Stage`."""

import re
from collections.abc import Callable
from itertools import groupby

from msgspec.structs import replace

from xltest.checks.expected_lines import read_expected
from xltest.checks.match import MayBeEmpty
from xltest.model.cases import Case, JobAlone, RuntimeOf, Stage, Statements
from xltest.model.faults import Fault, Reading
from xltest.model.options import Options
from xltest.model.problems import CannotCheck, Problem
from xltest.model.sheets import CaseRow, Entry, Field, Suite
from xltest.model.variables import VARIABLE, variable_key, variable_keys
from xltest.parse.expected_cell import read_checks
from xltest.parse.input_lines import Instructions, Run
from xltest.parse.labels import Label, starts_with_label
from xltest.parse.modifiers import read_map, read_options, read_tolerance, with_modifiers
from xltest.parse.places import EarlierRows, Places, stage_rows
from xltest.parse.subjects import Subjects
from xltest.parse.unused import with_unused
from xltest.parse.variable_values import Variables, cell_text, half_typed_variable
from xltest.settings import Settings

_MAY_BE_EMPTY = ((MayBeEmpty(),),)
_STAGE_INPUTS = (Label.SQL, Label.TABLE, Label.FILE, Label.SOURCE, Label.TARGET)


def read_cases(suite: Suite, settings: Settings, read_sql: Callable[[str], str]) -> list[Case]:
    """One for each row. What is wrong with a row is in its `problems`."""
    places = Places(suite, settings, read_sql)
    cases = []
    for _, steps in groupby(suite.rows, key=lambda row: row.case):
        first = None
        for row in steps:
            given = Instructions(row, places, first)
            first = first or given
            case = _read_case(given)
            if given.may_have_variables:
                names = variable_keys("\n".join([row.decisive_text(), *(side.sql for side in case.every_side)]))
                case = replace(case, mentions=tuple(names), sql_files=tuple(places.sql_files))
                places.sql_files.clear()
            cases.append(case)
            places.earlier.add(case)
    return cases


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
    lines = [each for each in said if each.readings != _MAY_BE_EMPTY]
    subject = Subjects(given, lines).read()
    given.follow_subject()
    if not given.used:
        if Label.RUN in given.lines:
            subject = JobAlone()
        elif given.has_fixtures():
            subject = Statements(())
        elif not given.broken:
            return None
    places = given.places
    case = with_modifiers(replace(case, subject=subject, may_be_empty=len(lines) < len(said)), given)
    if case.setup and lines and subject == Statements(()):
        # Bare SQL under `Setup:` is part of it. With nothing else to check, a closing query is the check.
        *setup, last = case.setup
        if not last.writes(places.settings):
            case = replace(case, setup=tuple(setup), subject=Statements((last,)))
    if tolerance := given.read_cell(
        Field.TOLERANCE, lambda entry: read_tolerance(places.variables.fill(entry.text), entry.stored)
    ):
        case = replace(case, tolerance=tolerance)
    if any(side.writes(places.settings) for side in case.sides):
        case = replace(case, writes=True)
    return _with_dependencies(replace(case, expected=read_checks(case, lines, given)), given)


def _with_dependencies(case: Case, given: Instructions) -> Case:
    earlier = given.places.earlier
    own = given.places.columns_of(case.for_each) if case.for_each else []
    names = _variables(case, given, own) if given.may_have_variables else ()
    needs = [*case.depends_on]
    if isinstance(case.subject, RuntimeOf):
        needs += earlier.case_of(case.subject.case_id)
    if earlier.savers:
        wanted = (*names, *_variables_of_job(case, given))
        needs += [earlier.savers[name] for name in wanted if name in earlier.savers and name not in own]
    results: dict[str, str] = {}
    for query in case.queries:
        for name in query.files():  # A name that `local` SQL selects from may be a case's ID.
            with given.reading(given.counted()[0]):
                if found := earlier.result(name, case.row):
                    results[name] = found
    if not (names or needs or results):
        return case
    depends_on = tuple(dict.fromkeys([*needs, *results.values()]))
    return replace(case, variables=names, depends_on=depends_on, reads_results=tuple(results.items()))


def _variables_of_job(case: Case, given: Instructions) -> list[str]:
    if case.job is None:
        return []
    passed = {variable_key(name) for name, _ in case.job.parameters}
    return [name for name in variable_keys(repr(given.places.settings.jobs[case.job.name])) if name not in passed]


def _variables(case: Case, given: Instructions, own: list[str]) -> tuple[str, ...]:
    """`own` are the columns of its For-each sheet."""
    places, lines = given.places, given.counted()
    typed = [(line.at, line.typed) for line in lines]
    if entry := case.row.entries.get(Field.EXPECTED):
        typed.append((entry.at, entry.text))
    # What came in from the Queries sheet or a file is blamed on the row's own line.
    texts = [*typed, *((lines[0].at, query.sql) for query in case.queries)]
    texts = [(at, text) for at, text in texts if "$" in text or "{" in text]
    if not texts or (Label.FOR_EACH in given.lines and not case.for_each):
        return ()
    in_sql = {key for query in case.queries for key in variable_keys(query.sql)}
    saved_as = [line.text for line in given.all(Label.SAVE_AS)[:1]]
    known = places.variables.with_values(dict.fromkeys(own))
    with_saved = known.with_values(dict.fromkeys(places.earlier.savers))
    names: dict[str, None] = {}
    half_typed: set[str] = set()
    for at, text in texts:
        # SQL that the row's line holds itself has been reported with that line.
        if (fault := half_typed_variable(text, with_saved)) and ((at, text) in typed or fault.part not in half_typed):
            half_typed.add(fault.part)
            with Reading(given.problems, at, text):
                raise fault
        for name in VARIABLE.findall(text):
            key = variable_key(name)
            spliced = places.is_query(key) and key not in in_sql
            if key not in names and not spliced and f"${{{name}}}" not in saved_as:
                names[key] = None
                with Reading(given.problems, at, text, f"${{{name}}}"):
                    _require(name, known, places.earlier)
    return tuple(names)


def _require(name: str, known: Variables, earlier: EarlierRows) -> None:
    if variable_key(name) in earlier.savers:
        return
    try:
        known.value(name)
    except Fault:
        if saver := earlier.all_savers.get(variable_key(name)):
            raise Fault(f"'{name}' is saved by {saver}, which does not come before this row.", "Move it up.") from None
        # Again, so that the hint can name a saved value too.
        known.with_values(dict.fromkeys(list(earlier.savers)[-200:])).value(name)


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
    lines = [line for label in _STAGE_INPUTS for line in given.all(label)]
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
