"""Apply a row's modifier lines to its case: the job, fixtures, pairing, options, order and limits."""

import re

from msgspec.structs import replace

from xltest.grammar.names import column_names
from xltest.grammar.operands import without_quotes
from xltest.model.cases import Case, JobCall, Load
from xltest.model.faults import Fault
from xltest.model.problems import did_you_mean
from xltest.model.variables import only_variable, variable_key
from xltest.parse.cell_lines import Line
from xltest.parse.input_lines import OWN_CONNECTION, Instructions
from xltest.parse.labels import SUBJECTS, Label
from xltest.parse.options import read_job_call, read_map, read_options, read_timeout, split_load
from xltest.settings import Settings
from xltest.sources.db_table import TableName
from xltest.sources.file import FileName
from xltest.sources.query import Query
from xltest.sources.sheet import SheetName

_REPEATED = {Label.IGNORE, Label.MAP, Label.OPTIONS, Label.SETUP, Label.TEARDOWN, Label.LOAD, Label.DEPENDS_ON}
_CONNECTS = {label: side for side, label in OWN_CONNECTION.items()}


def with_modifiers(case: Case, given: Instructions) -> Case:
    for label, lines in given.lines.items():
        if label in SUBJECTS:
            continue
        for line in lines if label in _REPEATED else filter(None, [given.one(label)]):
            with given.reading(line):
                case = _modified(case, line, given)
    if case.save_as and case.subject and not case.has_one_result:
        with given.reading(given.all(Label.SAVE_AS)[0]):
            raise Fault("Save as: keeps the one value of one query, run once.", "Give that query a row of its own.")
    return case


def _modified(case: Case, line: Line, given: Instructions) -> Case:
    text, pairing, places = line.text, case.pairing, given.places
    match line.label:
        case Label.RUN:
            return replace(case, job=_job(text, places.settings))
        case Label.KEY:
            return replace(case, pairing=replace(pairing, key=column_names(text)))
        case Label.IGNORE:
            return replace(case, pairing=replace(pairing, ignore=pairing.ignore + column_names(text)))
        case Label.MAP:
            return replace(case, pairing=replace(pairing, map=pairing.map + read_map(text)))
        case Label.OPTIONS:
            return replace(case, options=read_options(places.variables.fill(text), case.options))
        case Label.SETUP:
            return replace(case, setup=case.setup + _fixture(line, given), writes=True)
        case Label.TEARDOWN:
            return replace(case, teardown=case.teardown + _fixture(line, given), writes=True)
        case Label.LOAD:
            return replace(case, loads=(*case.loads, _load(line, given)), writes=True)
        case Label.FOR_EACH:
            name = places.variables.fill(re.sub(r"(?i)^sheet *: *", "", text))
            return replace(case, for_each=SheetName.named(name, places.suite).name)
        case Label.SAVE_AS:
            if not re.fullmatch(r"\w+", name := only_variable(text) or text) or name.lower() == "today":
                raise Fault(f"'{text[:40]}' cannot be a variable's name.", "Use letters, digits and underscores.")
            return replace(case, save_as=variable_key(name))
        case Label.DEPENDS_ON:
            return replace(case, depends_on=(*case.depends_on, *places.earlier.listed(text, case.row)))
        case Label.TIMEOUT:
            return replace(case, timeout=read_timeout(places.variables.fill(text)))
    # A connection is looked up even if nothing comes to use it.
    given.connection(_CONNECTS.get(line.label, Label.SQL))
    return case


def _job(text: str, settings: Settings) -> JobCall:
    name = text.split()[0]
    for known in sorted(settings.jobs, key=lambda each: each != name):
        if known.casefold() in (name.casefold(), name.casefold().removesuffix(".")):
            return replace(read_job_call(text), name=known)
    hint = did_you_mean(name[:60], settings.jobs) or f"A job is defined in {settings.path.name}, under [jobs.NAME]."
    raise Fault(f"There is no job '{name[:60]}'.", hint, name)


def _fixture(line: Line, given: Instructions) -> tuple[Query, ...]:
    queries = given.places.queries(line.text, given.connection_of(line))
    for query in queries:
        given.places.require_allowed(query)
    return queries


def _load(line: Line, given: Instructions) -> Load:
    if not (parts := split_load(line.text)):
        raise Fault("Load: needs a file or a sheet, and a table.", "Write it like Load: mock.csv into stg_orders.")
    kind, name, into = parts
    places = given.places
    table = TableName.named(into, given.connection_of(line))
    places.require_writable(table.connection, "Load: writes")
    return Load(SheetName.named(name, places.suite) if kind == "sheet" else FileName(without_quotes(name)), table)
