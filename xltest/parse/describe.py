"""Say in plain words how a row was understood."""

from collections.abc import Iterator

from xltest.model.cases import Case, Comparison, Data, RuntimeOf, Statements, Subject, Trace
from xltest.model.options import Options
from xltest.values.numbers import show_count
from xltest.values.times import show_seconds


def describe(case: Case) -> str:
    if case.skipped:
        return "Skipped: its Run cell says no."
    if case.problems:
        return f"Cannot run: {show_count(len(case.problems), 'problem')}."
    if case.subject is None:
        return "Manual: nothing to run."
    return " ".join(f"{sentence[0].upper()}{sentence[1:]}." for sentence in _sentences(case, case.subject))


def _sentences(case: Case, subject: Subject) -> Iterator[str]:
    if case.depends_on:
        yield f"needs {', '.join(case.depends_on)}"
    if steps := ", then ".join(_steps(case, subject)):
        yield f"for each row of the sheet {case.for_each}, {steps}" if case.for_each else steps
    if known := [check.describe() for check in case.expected if not check.is_doubt]:
        yield f"passes if {' and '.join(known)}"
    yield from (check.describe() for check in case.expected if check.is_doubt)
    yield from _details(case)


def _steps(case: Case, subject: Subject) -> Iterator[str]:
    if case.setup:
        yield f"sets up with {show_count(len(case.setup), 'statement')} on {case.setup[0].connection}"
    yield from (f"loads {load.data.describe()} into {load.into.describe()}" for load in case.loads)
    if case.job:
        yield " ".join([f"runs the job {case.job.name}", *(f"{name}={value}" for name, value in case.job.parameters)])
    match subject:
        case Statements():
            for position, query in enumerate(subject.queries):
                yield f"runs {query.describe()}{' unchecked' if position in subject.unjudged else ''}"
        case Data():
            yield f"reads {subject.side.describe()}"
        case Comparison():
            yield f"compares {subject.source.describe()} with {subject.target.describe()}"
        case RuntimeOf():
            yield f"takes the run time of {subject.case_id}"
        case Trace():
            yield f"traces {subject.condition} through the stages"


def _details(case: Case) -> Iterator[str]:
    pairing, tolerance = case.pairing, case.tolerance
    allowed = [each.text for each in (*tolerance.plain, tolerance.rows) if each]
    defaults = Options()
    options = {name: getattr(case.options, name) for name in defaults.__struct_fields__}
    lists = {
        "allows": allowed + [f"{allowance.text} on {name}" for name, allowance in tolerance.columns],
        "pairs rows by": pairing.key,
        "ignores": pairing.ignore,
        "pairs the columns": [f"{source} with {target}" for source, target in pairing.map],
        "options:": [
            name.replace("_", " ") + ("" if value is True else f"={value!r}")
            for name, value in options.items()
            if value != getattr(defaults, name)
        ],
    }
    yield from (f"{verb} {', '.join(items)}" for verb, items in lists.items() if items)
    if case.may_be_empty:
        yield "the data may be empty"
    if case.save_as:
        yield f"saves the value as ${{{case.save_as}}}"
    if case.timeout:
        yield f"stops after {show_seconds(case.timeout)}"
    if case.teardown:
        yield f"tears down with {show_count(len(case.teardown), 'statement')} on {case.teardown[0].connection}"
