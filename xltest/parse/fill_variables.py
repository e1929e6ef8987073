"""Fill in a case's variables, just before it runs. A value never changes what a line means."""

from collections.abc import Iterator

from msgspec.structs import replace

from xltest import sql
from xltest.checks.check import ForReview
from xltest.checks.fill_operands import fill_columns
from xltest.databases.duckdb import DuckDB
from xltest.model.cases import Case, Comparison, Data, JobCall, Load, Pairing, Stage, Statements, Subject, Trace
from xltest.model.problems import CannotCheck
from xltest.model.variables import VARIABLE
from xltest.parse.variables import Variables
from xltest.sources.source import require_two_things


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


def bind_stage(stage: Stage, variables: Variables) -> Stage:
    return replace(stage, side=stage.side.fill(variables))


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
