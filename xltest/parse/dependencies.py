"""What a case needs before it can run: variables, and the earlier rows that it reads or that save them."""

from collections.abc import Sequence

from msgspec.structs import replace

from xltest import sql
from xltest.model import LOCAL
from xltest.model.cases import Case, RuntimeOf
from xltest.model.faults import Fault, Reading
from xltest.model.sheets import Field
from xltest.model.variables import VARIABLE, variable_key
from xltest.parse.earlier_rows import Earlier
from xltest.parse.input_lines import Instructions
from xltest.parse.label_names import Label
from xltest.parse.labels import Line
from xltest.parse.variables import Variables, require_whole_variables
from xltest.sources.source import Source


def with_needs(case: Case, given: Instructions, used: Sequence[Line], earlier: Earlier) -> Case:
    """`used` are the lines that count, the subject's first."""
    queries = [side for side in (*case.sides, *case.setup, *case.teardown) if side.sql]
    own = given.places.columns_of(case.for_each) if case.for_each else []
    names = _variables(case, given, used, queries, own, earlier)
    needs = [*case.depends_on]
    if isinstance(case.subject, RuntimeOf):
        needs += earlier.case_of(case.subject.case_id)
    if earlier.savers:
        wanted = (*names, *_variables_of_job(case, given))
        needs += [earlier.savers[name] for name in wanted if name in earlier.savers and name not in own]
    results: dict[str, str] = {}
    for query in queries:
        for name in sql.table_names(query.sql, "duckdb") if query.connection == LOCAL else ():
            with given.reading(used[0]):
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
    named = map(variable_key, VARIABLE.findall(repr(given.places.settings.jobs[case.job.name])))
    return [name for name in named if name not in passed]


def _variables(
    case: Case, given: Instructions, used: Sequence[Line], queries: Sequence[Source], own: list[str], earlier: Earlier
) -> tuple[str, ...]:
    texts = [(line.at, line.typed) for line in used]
    if entry := case.row.entries.get(Field.EXPECTED):
        texts.append((entry.at, entry.text))
    # What came in from the Queries sheet or a file is blamed on the row's own line.
    texts += [(used[0].at, query.sql) for query in queries]
    texts = [(at, text) for at, text in texts if "$" in text or "{" in text]
    if not texts or (Label.FOR_EACH in given.lines and not case.for_each):
        return ()
    in_sql = {variable_key(name) for query in queries for name in VARIABLE.findall(query.sql)}
    known = given.places.variables.with_values(dict.fromkeys(own))
    names: dict[str, None] = {}
    with_saved = known.with_values(dict.fromkeys(earlier.savers))
    for at, text in texts:
        with Reading(given.problems, at, text):
            require_whole_variables(text, with_saved)
        for name in VARIABLE.findall(text):
            key = variable_key(name)
            spliced = given.places.is_query(key) and key not in in_sql
            if key not in names and not spliced and f"${{{name}}}" != _saved_as(given):
                names[key] = None
                with Reading(given.problems, at, text, f"${{{name}}}"):
                    _require(name, known, earlier)
    return tuple(names)


def _saved_as(given: Instructions) -> str:
    return next((line.text for line in given.all(Label.SAVE_AS)), "")


def _require(name: str, known: Variables, earlier: Earlier) -> None:
    if variable_key(name) in earlier.savers:
        return
    try:
        known.value(name)
    except Fault:
        if saver := earlier.later_saver(variable_key(name)):
            raise Fault(f"'{name}' is saved by {saver}, which does not come before this row.", "Move it up.") from None
        # Again, so that the hint can name a saved value too.
        known.with_values(dict.fromkeys(list(earlier.savers)[-200:])).value(name)
