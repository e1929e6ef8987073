"""What a case needs before it can run: variables, and the earlier rows that it reads or that save them."""

from msgspec.structs import replace

from xltest.model.cases import Case, RuntimeOf
from xltest.model.faults import Fault, Reading
from xltest.model.sheets import Field
from xltest.model.variables import VARIABLE, variable_key, variable_keys
from xltest.parse.input_lines import Instructions
from xltest.parse.labels import Label
from xltest.parse.places import EarlierRows
from xltest.parse.variables import Variables, half_typed_variable


def with_dependencies(case: Case, given: Instructions) -> Case:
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
