"""Turn each row of a suite into a `Case`."""

import re
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from msgspec.structs import replace

from xltest import sql
from xltest.language.conditions import allows_empty, conditions
from xltest.language.expected import Said, read_expected
from xltest.language.faults import Fault, Reading, require_value
from xltest.language.fitting import Fitting
from xltest.language.instructions import LOAD, Instructions, is_load, is_statement
from xltest.language.labels import Label, Line
from xltest.language.modifiers import Switch, read_job_call, read_map, read_options, read_switch, read_timeout
from xltest.language.names import column_names
from xltest.language.operands import VARIABLE, without_quotes
from xltest.language.references import Earlier
from xltest.language.sides import Places, require_two_things
from xltest.language.stages import stage_names
from xltest.language.subjects import Subjects
from xltest.language.tolerance import read_tolerance
from xltest.language.variables import Variables, variable_key
from xltest.model import expected as x
from xltest.model.cases import Case, Comparison, Data, JobAlone, JobCall, Load, Pairing, RuntimeOf, Statements, Subject
from xltest.model.problems import Problem, did_you_mean
from xltest.model.sheets import CaseRow, Field, Stored, Suite
from xltest.model.sides import LOCAL, FileName, Query, SheetName, Side, TableName
from xltest.settings import Settings

_SUBJECT_LABELS = frozenset(
    {Label.SQL, Label.TABLE, Label.FILE, Label.SOURCE, Label.TARGET, Label.RUNTIME_OF, Label.TRACE}
)


def read_cases(suite: Suite, settings: Settings, read_sql: Callable[[str], str]) -> list[Case]:
    """One for each row. What is wrong with a row is in its `problems`."""
    rows = suite.rows
    places, earlier = Places(suite, settings, read_sql), Earlier(rows)
    stages = cache(lambda: stage_names(suite))
    cases: list[Case] = []
    first_step: _Row | None = None
    for row in rows:
        reader = _Row(
            row, places, earlier, stages, first_step if first_step and first_step.row.case == row.case else None
        )
        cases.append(reader.read())
        earlier.add(cases[-1])
        if reader.first_step is None:
            first_step = reader
    return cases


class _Row:
    def __init__(
        self,
        row: CaseRow,
        places: Places,
        earlier: Earlier,
        stages: Callable[[], Sequence[str]],
        first_step: "_Row | None",
    ) -> None:
        self.row, self.places, self.earlier, self.stages, self.first_step = row, places, earlier, stages, first_step
        self.problems: list[Problem] = []
        self.switch = self._switch()
        self.switch_problems = tuple(self.problems)
        inherited = first_step.given.connections if first_step else {}
        self.given = Instructions(row, places, inherited, self.problems)

    def _switch(self) -> Switch:
        first = self.first_step
        if first and (first.switch is Switch.NO or first.switch_problems):
            self.problems += first.switch_problems
            return first.switch
        if entry := self.row.entries.get(Field.RUN):
            with Reading(self.problems, entry.at, entry.text):
                require_value(entry)
                return read_switch(entry.text)
        return first.switch if first else Switch.YES

    def read(self) -> Case:
        row, given = self.row, self.given
        tags = row.text(Field.TAGS)
        case = Case(
            row, row.fingerprint(), tags=tuple(filter(None, map(str.strip, re.split(r"[,;\n]", tags)))) if tags else ()
        )
        if self.switch is Switch.MANUAL:
            return case
        automated = self._automated(case) if given.lines else None
        if self.switch is Switch.NO:
            return replace(automated or case, skipped=True)
        problems = tuple(self.problems) if automated or given.broken else self.switch_problems
        return replace(automated or case, problems=problems) if problems else automated or case

    def _automated(self, case: Case) -> Case | None:
        """None if the row has nothing to run."""
        given = self.given
        said = self._expected()
        lines = [each for each in said if not allows_empty(each)]
        subjects = Subjects(given, lines, self.earlier)
        subject = subjects.read()
        given.connections |= given.implied
        if not subjects.claimed:
            if Label.RUN in given.lines:
                subject = JobAlone()
            elif self._has_fixtures():
                subject = Statements(())
            elif not given.broken:
                return None
        case = replace(case, subject=subject, may_be_empty=len(lines) < len(said), writes=any(subjects.writing))
        used = subjects.used
        if not _SUBJECT_LABELS.issuperset(given.lines):
            case = self._with_modifiers(case)
            used = used + [line for label, each in given.lines.items() if label not in _SUBJECT_LABELS for line in each]
        if subject is not None:
            case = replace(case, expected=self._conditions(case, subject, lines, subjects.writing))
        if (entry := self.row.entries.get(Field.TOLERANCE)) is not None:
            with Reading(self.problems, entry.at, entry.text):
                require_value(entry)
                case = replace(case, tolerance=read_tolerance(self.places.variables.fill(entry.text), entry.stored))
        return self._with_needs(case, used)

    def _has_fixtures(self) -> bool:
        statements = (*self.given.all(Label.SETUP), *self.given.all(Label.TEARDOWN))
        return any(is_statement(line.text) for line in statements) or any(
            is_load(line.text) for line in self.given.all(Label.LOAD)
        )

    def _expected(self) -> tuple[Said, ...]:
        if entry := self.row.entries.get(Field.EXPECTED):
            with Reading(self.problems, entry.at, entry.text):
                if entry.stored is not Stored.TEXT:
                    require_value(entry)
                return read_expected(entry.text)
        return ()

    def _conditions(
        self, case: Case, subject: Subject, lines: Sequence[Said], writing: Sequence[bool]
    ) -> tuple[x.Expectation, ...]:
        job = self.places.settings.jobs.get(case.job.name) if case.job else None
        if case.job is None and Label.RUN in self.given.lines:
            return ()
        queries = subject.queries if isinstance(subject, Statements) else ()
        unjudged = subject.unjudged if isinstance(subject, Statements) else frozenset()
        fittings = [
            Fitting(subject, job, self.stages, query.sql, self.places.dialect(query.connection), writing[position])
            for position, query in enumerate(queries)
            if position not in unjudged
        ]
        entry = self.row.entries.get(Field.EXPECTED)
        found = conditions(
            entry, lines, fittings or [Fitting(subject, job, self.stages)], bool(case.save_as), self.problems
        )
        if entry and any(isinstance(each, x.ExistsIn | x.ExactRows) for each in found):
            return tuple(
                self._placed(each, subject, Reading(self.problems, entry.at, entry.text, each.line)) for each in found
            )
        return found

    def _placed(self, condition: x.Expectation, subject: Subject, reading: Reading) -> x.Expectation:
        """With the connection or the sheet that it names looked up."""
        own = next(_sides(subject), None)
        with reading:
            if isinstance(condition, x.ExistsIn):
                on_server = isinstance(own, Query | TableName) and own.connection != LOCAL
                connection = (
                    own.connection
                    if on_server and isinstance(own, Query | TableName)
                    else self.given.connection(Label.TABLE)
                )
                return replace(condition, table=self.places.table(condition.table.name, connection))
            if isinstance(condition, x.ExactRows) and isinstance(condition.golden, SheetName):
                return replace(condition, golden=self.places.sheet(condition.golden.name))
            if isinstance(condition, x.ExactRows) and own:
                require_two_things(condition.golden, own, self.places.settings)
        return condition

    def _with_modifiers(self, case: Case) -> Case:
        given = self.given
        for label, lines in given.lines.items():
            for line in (
                lines if label in _REPEATED else filter(None, [None if label in _SUBJECT_LABELS else given.one(label)])
            ):
                with given.reading(line):
                    case = self._modified(case, line)
        if case.save_as and (line := given.one(Label.SAVE_AS)):
            subject = case.subject
            one = isinstance(subject, Statements) and len(subject.queries) - len(subject.unjudged) == 1
            if case.for_each or not (one or subject is None or isinstance(subject, Data)):
                with given.reading(line):
                    raise Fault("Save as: keeps the one value of one query.", "Give that query a row of its own.")
        return case

    def _modified(self, case: Case, line: Line) -> Case:
        text, pairing, places = line.text, case.pairing, self.places
        match line.label:
            case Label.RUN:
                return replace(case, job=self._job(text))
            case Label.KEY:
                return replace(case, pairing=replace(pairing, key=column_names(text.removesuffix("."))))
            case Label.IGNORE:
                return replace(
                    case, pairing=replace(pairing, ignore=pairing.ignore + column_names(text.removesuffix(".")))
                )
            case Label.MAP:
                return replace(case, pairing=Pairing(pairing.key, pairing.ignore, pairing.map + read_map(text)))
            case Label.OPTIONS:
                return replace(case, options=read_options(places.variables.fill(text), case.options))
            case Label.SETUP:
                return replace(case, setup=case.setup + self._fixture(line), writes=True)
            case Label.TEARDOWN:
                return replace(case, teardown=case.teardown + self._fixture(line), writes=True)
            case Label.LOAD:
                return replace(case, loads=(*case.loads, self._load(line)), writes=True)
            case Label.FOR_EACH:
                return replace(
                    case, for_each=places.sheet(places.variables.fill(re.sub(r"(?i)^sheet *: *", "", text))).name
                )
            case Label.SAVE_AS:
                if not (name := re.fullmatch(r"\$\{(\w+)\}|(\w+)", text)) or name[0].lower() in ("today", "${today}"):
                    raise Fault(f"'{text[:40]}' cannot be a variable's name.", "Use letters, digits and underscores.")
                return replace(case, save_as=variable_key(name[1] or name[2]))
            case Label.DEPENDS_ON:
                return replace(case, depends_on=(*case.depends_on, *self.earlier.listed(text, self.row)))
            case Label.TIMEOUT:
                return replace(case, timeout=read_timeout(places.variables.fill(text)))
        # A Connection line is checked even if nothing comes to use it.
        self.given.connection(
            {Label.SOURCE_CONNECTION: Label.SOURCE, Label.TARGET_CONNECTION: Label.TARGET}.get(line.label, Label.SQL)
        )
        return case

    def _job(self, text: str) -> JobCall:
        settings, name = self.places.settings, text.split()[0]
        for known in settings.jobs:
            if known.casefold() == name.removesuffix(".").casefold():
                return replace(read_job_call(text), name=known)
        hint = did_you_mean(name[:60], settings.jobs) or f"A job is defined in {settings.path.name}, under [jobs.NAME]."
        raise Fault(f"There is no job '{name[:60]}'.", hint, name)

    def _fixture(self, line: Line) -> tuple[Query, ...]:
        queries = self.places.queries(line.text, self.given.connection(line.label, line.connection))
        for query in queries:
            self.places.vet_statement(query)
        return queries

    def _load(self, line: Line) -> Load:
        if not (found := re.fullmatch(LOAD, line.text[:1000])) or len(line.text) > 1000:
            raise Fault("Load: needs a file or a sheet, and a table.", "Write it like Load: mock.csv into stg_orders.")
        kind, name = re.fullmatch(r"(?i)(?:(sheet|file) *: *)?(.*)", found[1]).groups("")  # type: ignore[union-attr]
        data = self.places.sheet(name) if kind.lower() == "sheet" else FileName(without_quotes(name))
        table = self.places.table(found[2], self.given.connection(line.label, line.connection))
        self.places.require_writable(table.connection, "Load: writes")
        return Load(data, table)

    def _with_needs(self, case: Case, used: Sequence[Line]) -> Case:
        """With the variables that it uses, and the earlier rows that it needs."""
        subject = case.subject
        queries = [*(side for side in _sides(subject) if isinstance(side, Query)), *case.setup, *case.teardown]
        needs = [subject.case_id] if isinstance(subject, RuntimeOf) else []
        results: dict[str, str] = {}
        for query in queries:
            if query.connection == LOCAL:
                with self.given.reading(used[0]):
                    for name in sql.table_names(query.sql, "duckdb"):
                        if found := self.earlier.result(name, self.row):
                            results[name] = found
        names = self._variables(case, queries, used)
        if self.earlier.savers:
            job = self.places.settings.jobs[case.job.name] if case.job else ""
            given = {name.casefold() for name, _ in case.job.parameters} if case.job else set()
            in_job = {variable_key(name) for name in VARIABLE.findall(repr(job))} - given
            own = self._own_columns(case)
            needs += [
                self.earlier.savers[name]
                for name in (*names, *sorted(in_job))
                if name in self.earlier.savers and name not in own
            ]
        if not (names or needs or results or case.depends_on):
            return case
        depends_on = tuple(dict.fromkeys([*case.depends_on, *needs, *results.values()]))
        return replace(case, variables=names, depends_on=depends_on, reads_results=tuple(results.items()))

    def _own_columns(self, case: Case) -> list[str]:
        return self.places.columns_of(case.for_each) if case.for_each else []

    def _variables(self, case: Case, queries: Sequence[Query], used: Sequence[Line]) -> tuple[str, ...]:
        entry = self.row.entries.get(Field.EXPECTED)
        texts = [(line.at, line.typed) for line in used] + ([(entry.at, entry.text)] if entry else [])
        if not any("${" in text for _, text in texts) and not any("${" in query.sql for query in queries):
            return ()
        # What came in from the Queries sheet or a file is blamed on the line that brought it.
        texts += [(used[0].at, query.sql) for query in queries]
        known = self.places.variables.with_values(dict.fromkeys([*self.earlier.savers, *self._own_columns(case)]))
        names: dict[str, None] = {}
        unknown_columns = Label.FOR_EACH in self.given.lines and not case.for_each
        for at, text in texts:
            for name in VARIABLE.findall(text):
                key = variable_key(name)
                if key not in names and not self.places.is_query(key) and not unknown_columns:
                    names[key] = None
                    with Reading(self.problems, at, text, f"${{{name}}}"):
                        self._require(name, known)
        return tuple(names)

    def _require(self, name: str, known: Variables) -> None:
        try:
            known.value(name)
        except Fault:
            if saver := self.earlier.later_saver(variable_key(name)):
                raise Fault(
                    f"'{name}' is saved by {saver}, which does not come before this row.", "Move it up."
                ) from None
            raise


_REPEATED = frozenset(
    {Label.IGNORE, Label.MAP, Label.OPTIONS, Label.SETUP, Label.TEARDOWN, Label.LOAD, Label.DEPENDS_ON}
)


def _sides(subject: Subject | None) -> Iterator[Side]:
    match subject:
        case Statements():
            yield from subject.queries
        case Data():
            yield subject.side
        case Comparison():
            yield from (subject.source, subject.target)
