"""Where `${name}` gets its value, and how a case takes its values just before it runs."""

import re
from collections.abc import Iterator, Mapping
from copy import copy
from datetime import date, timedelta
from functools import cached_property

from msgspec.structs import replace

from xltest import sql
from xltest.checks.check import ForReview
from xltest.checks.fill_operands import fill_columns
from xltest.databases.duckdb import DuckDB
from xltest.model.cases import Case, Comparison, Data, JobCall, Load, Pairing, Statements, Subject, Trace
from xltest.model.faults import Fault, require_value
from xltest.model.problems import CannotCheck, did_you_mean
from xltest.model.sheets import Entry, Sheet, Suite
from xltest.model.variables import TODAY, VARIABLE, fill_in, variable_key
from xltest.settings import Settings
from xltest.sources.source import require_two_things
from xltest.table.find_header import named_columns

_VALUE_HEADERS = {"Variables": ("value",), "Queries": ("sql", "query")}
# Not v$name, a $tag$, or the path after PostgreSQL's #> and #>>.
_HALF_TYPED = (
    r"\$\{ *(\w+)|(?:(?<![\w$])\$ ?[{(\[]?|(?<!#> ')(?<!#>')(?<!>> ')(?<!>>')\{)([^\W\d]\w*+)(?![$,\":])[})\]]?"
)


class Variables:
    def __init__(self, suite: Suite, settings: Settings, today: date) -> None:
        self.settings = settings
        self._today = today
        self._typed = NamedCells(suite, "Variables")
        self._given = {variable_key(name): value for name, value in settings.variables.items()}
        self._added: Mapping[str, str | None] = {}

    def with_values(self, values: Mapping[str, str | None]) -> "Variables":
        """Saved values or a For-each row, which come before all others."""
        self.settings.secrets.find_in(values)
        other = copy(self)
        other._added = {**self._added, **{variable_key(name): value for name, value in values.items()}}
        return other

    def value(self, name: str) -> str | None:
        key = variable_key(name)
        if key in self._added:
            return self._added[key]
        if key.startswith("env:"):
            hint = "Use it in the settings, under [variables] or in a connection."
            raise Fault("A workbook cannot read environment variables.", hint, f"${{{name}}}")
        value = self._given[key] if key in self._given else self._typed.text(key)
        if value is not None:
            self.settings.secrets.find_in(value, key)
            value = VARIABLE.sub(lambda found: self._day(found[1]) or found[0], value)
            if "${today" in value.lower():
                raise Fault(f"The value of '{name[:80]}' has a mistyped day.", "Write it like ${today-1}.")
            return value
        if day := self._day(name):
            return day
        hint = did_you_mean(name[:80], [*self._added, *self._given, *self._typed.cells, "today"])
        raise Fault(f"There is no variable '{name[:80]}'.", hint, f"${{{name}}}")

    def is_null(self, name: str) -> bool:
        return self._added.get(variable_key(name), "") is None

    def knows(self, name: str) -> bool:
        key = variable_key(name)
        return key in self._added or key in self._given or key in self._typed.cells or bool(self._day(name))

    def fill(self, text: str) -> str:
        """Plain text, such as a name or a path, with its variables filled in."""

        def value(name: str) -> str:
            if (value := self.value(name)) is None:
                raise CannotCheck(f"${{{name}}} is empty or NULL, and '{text[:80]}' needs a value for it.")
            return value

        return fill_in(text, value)

    def _day(self, name: str) -> str | None:
        if not (found := TODAY.fullmatch(variable_key(name))):
            return None
        try:
            return (self._today + timedelta(int(found[1] + found[2]) if found[1] else 0)).isoformat()
        except OverflowError:
            raise Fault(f"${{{name}}} is outside the calendar.") from None


def half_typed_variable(text: str, known: Variables) -> Fault | None:
    """`'${area'` is a text that no row holds, so a check that looks for it would find nothing wrong."""
    code = re.sub(r"(?s)('[^']*')|--[^\n]*|/\*.*?\*/", lambda found: found[1] or " ", text)
    for found in re.finditer(_HALF_TYPED, VARIABLE.sub(" ", code)):
        if name := found[1] or (known.knows(found[2]) and found[2]):
            return Fault(f"'{found[0]}' is a variable that is not typed in full.", f"Write ${{{name}}}.", found[0])
    return None


class NamedCells:
    """A sheet with a Name column and one more that matters: Variables or Queries. It is read when first needed."""

    def __init__(self, suite: Suite, sheet: str) -> None:
        self._suite, self._sheet = suite, sheet

    def text(self, key: str) -> str | None:
        if not (cells := self.cells.get(key)):
            return None
        where = f"'{key}' on the {self._sheet} sheet"
        if len({cell and cell.text for cell in cells}) > 1:
            raise Fault(f"{where} is given twice, differently.", "Remove one of them.")
        if cells[0] is None:
            raise Fault(f"{where} has no value.", "Fill it in.")
        return cell_text(cells[0])

    @cached_property
    def cells(self) -> dict[str, list[Entry | None]]:
        sheet = self._suite.sheet(self._sheet)
        header, rows = named_columns(sheet) if sheet else ((), [])
        name = find_column(header, ("name", "variable", "parameter")) or 0
        value = find_column(header, _VALUE_HEADERS[self._sheet])
        value = name + 1 if value is None else value
        cells: dict[str, list[Entry | None]] = {}
        for row in rows if value < len(header) else ():
            if named := row[name]:
                cells.setdefault(variable_key(VARIABLE.sub(r"\1", named.text)), []).append(row[value])
        return cells


def find_column(header: tuple[str, ...], names: tuple[str, ...]) -> int | None:
    keys = [variable_key(each) for each in header]
    return next((keys.index(name) for name in names if name in keys), None)


def cell_text(entry: Entry) -> str:
    try:
        require_value(entry)
    except Fault as fault:
        raise Fault(f"{entry.at}: {fault.message}", fault.hint) from None
    return entry.text


def for_each_rows(sheet: Sheet) -> list[dict[str, str | None]]:
    """Each row of the sheet as variables, named after its columns."""
    header, rows = named_columns(sheet)
    keys = [variable_key(name) for name in header]
    if repeated := next((key for key in keys if key and keys.count(key) > 1), None):
        raise CannotCheck(f"The sheet {sheet.name} has two columns called '{repeated}'. Rename one.")
    return [
        {key: cell_text(cell) if cell else None for key, cell in zip(keys, row, strict=True) if key} for row in rows
    ]


def bind(case: Case, variables: Variables) -> Case:
    if not case.variables:
        return case
    fill, job, pairing = variables.fill, case.job, case.pairing
    return replace(
        case,
        subject=case.subject and _subject(case.subject, variables),
        expected=(*(each.fill(variables) for each in case.expected), *_nulls(case, variables)),
        pairing=Pairing(
            fill_columns(pairing.key, variables),
            fill_columns(pairing.ignore, variables),
            tuple((fill(source), fill(target)) for source, target in pairing.map),
        ),
        job=job and JobCall(job.name, tuple((name, fill(value)) for name, value in job.parameters)),
        setup=tuple(query.fill(variables) for query in case.setup),
        loads=tuple(Load(load.data.fill(variables), load.into.fill(variables)) for load in case.loads),
        teardown=tuple(query.fill(variables) for query in case.teardown),
    )


def _nulls(case: Case, variables: Variables) -> Iterator[ForReview]:
    """No row meets a condition on NULL, so a check with one finds nothing wrong whatever the data."""
    for query in (*case.setup, *case.sides, *case.teardown) if any(map(variables.is_null, case.variables)) else ():
        if query.sql:
            dialect = variables.settings.dialect(query.connection)
            for name in filter(variables.is_null, sql.in_conditions(query.sql, dialect)):
                why = f"${{{name}}} is empty or NULL, so no row can meet its condition. Use coalesce(${{{name}}}, …)."
                if case.writes or case.job:
                    raise CannotCheck(why)
                yield ForReview(why)
    # A blank For-each cell is meant as NULL. A saved NULL may only mean that its query found no rows.
    for each in () if case.for_each else case.expected:
        for name in filter(variables.is_null, VARIABLE.findall(each.line)):
            yield ForReview(f"${{{name}}} was saved as NULL, so there is no value to expect.", "NULL")


def _subject(subject: Subject, variables: Variables) -> Subject:
    match subject:
        case Statements():
            return Statements(tuple(query.fill(variables) for query in subject.queries), subject.unjudged)
        case Data():
            return Data(subject.side.fill(variables))
        case Comparison():
            bound = Comparison(subject.source.fill(variables), subject.target.fill(variables))
            require_two_things(bound.source, bound.target, variables.settings)
            return bound
        case Trace():
            return Trace(sql.fill(subject.condition, variables.value, DuckDB.dialect))
    return subject
