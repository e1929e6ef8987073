"""A whole Expected cell as conditions on a row's subject, with what a blank or a lone `Fails` stands for."""

from collections.abc import Sequence

from msgspec.structs import replace

from xltest.model import LOCAL
from xltest.model import expected as x
from xltest.model.cases import Case, Comparison, JobAlone, Statements, Subject
from xltest.model.faults import Fault, Reading
from xltest.model.predicates import Compare, Contains, Matches, OneOf, Sign
from xltest.model.problems import CannotCheck
from xltest.model.sheets import Entry, Field, Stored
from xltest.parse.expected_lines import Said
from xltest.parse.fitting import Fitting
from xltest.parse.input_lines import Instructions
from xltest.parse.label_names import Label
from xltest.parse.meanings import MayBeEmpty
from xltest.parse.suggestions import suggest
from xltest.sources.db_table import TableName
from xltest.sources.sheet import SheetName
from xltest.sources.source import require_two_things
from xltest.values import patterns

_MAY_BE_EMPTY = ((MayBeEmpty(),),)


def allows_empty(said: Said) -> bool:
    return said.readings == _MAY_BE_EMPTY


def conditions(
    case: Case, lines: Sequence[Said], writing: Sequence[bool], given: Instructions
) -> tuple[x.Expectation, ...]:
    subject = case.subject
    if subject is None or (case.job is None and Label.RUN in given.lines):
        return ()
    first, *others = _fittings(case, subject, writing, given)
    found: list[x.Expectation] = []
    for said in lines:
        entry = case.row.entries[Field.EXPECTED]
        with Reading(given.problems, entry.at, entry.text, said.line):
            fitted = first.conditions(said)
            if others and any(other.conditions(said) != fitted for other in others):
                why = f"'{said.line}' would mean different things for the queries in this cell."
                fitted = (x.ForReview(why, "each query in a row of its own", line=said.line),)
            found += [_vetted(each, entry, case, given) for each in fitted]
    if isinstance(subject, Comparison) and not any(isinstance(each, x.SidesMatch | x.ForReview) for each in found):
        found.append(x.SidesMatch(x.Agreement.ROWS))
    if found or lines or case.save_as:
        return (*found, *_doubts_about_failure(found)) if case.job and not first.writes else tuple(found)
    if first.writes or subject in (JobAlone(), Statements(())):
        return (x.Succeeds(),)
    return (x.ForReview("Expected is blank.", suggest("", subject)),)


def _fittings(case: Case, subject: Subject, writing: Sequence[bool], given: Instructions) -> list[Fitting]:
    places = given.places
    job = places.settings.jobs[case.job.name] if case.job else None
    if not isinstance(subject, Statements) or not subject.queries:
        return [Fitting(subject, job, places)]
    return [
        Fitting(subject, job, places, query.sql, places.dialect(query.connection), writing[position])
        for position, query in enumerate(subject.queries)
        if position not in subject.unjudged
    ]


def _vetted(condition: x.Expectation, entry: Entry, case: Case, given: Instructions) -> x.Expectation:
    """With what it names looked up."""
    places = given.places
    match condition:
        case x.Value(Matches(pattern)) | x.EveryValue(_, Matches(pattern)) | x.Figure(_, Matches(pattern)):
            _vet_pattern(pattern)
        case x.Takes() if entry.stored is Stored.TIME and entry.text.endswith(":00"):
            why = f"Excel stored this time as {entry.text}, in hours and minutes, which may not be what was meant."
            return x.ForReview(why, "2 min 30 s, or 2 h 30 min", line=condition.line)
        case x.Unique(()) if case.pairing.key:
            return replace(condition, columns=case.pairing.key)
        case x.ExistsIn():
            own = case.sides[-1]
            served = own.connection if own.connection != LOCAL else ""
            return replace(
                condition, table=TableName.named(condition.table.table, given.connection(Label.TABLE, served))
            )
        case x.ExactRows(SheetName(name)):
            return replace(condition, golden=SheetName.named(name, places.suite))
        case x.ExactRows():
            require_two_things(condition.golden, case.sides[-1], places.settings)
    return condition


def _vet_pattern(pattern: str) -> None:
    try:
        patterns.tester_pattern(pattern)
    except (CannotCheck, UnicodeError):
        hint = r"Check its brackets. Look-arounds such as (?=…) and back-references such as \1 are not available."
        raise Fault("This is not a regular expression that xltest can use.", hint, pattern) from None


def _doubts_about_failure(found: Sequence[x.Expectation]) -> list[x.ForReview]:
    """A job can fail for any reason, a typo in its command included, so Expected has to say how."""

    def tells_how(condition: x.Expectation) -> bool:
        match condition:
            case x.Says(Contains(negated=False)) | x.ExitsWith(Compare(Sign.EQUAL) | OneOf(negated=False)):
                return True
        return False

    vague = [each for each in found if isinstance(each, x.Fails | x.ExitsWith)]
    if not vague or any(map(tells_how, found)):
        return []
    why = f"A job that crashed for any reason could meet '{vague[0].line}'."
    return [x.ForReview(why, "Exit code 2, or Output contains TEXT", line=vague[0].line)]
