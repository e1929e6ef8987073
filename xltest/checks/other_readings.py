"""A line about the row's run or its number of rows may also be about the data. It passes only if both readings hold."""

import re

from xltest.checks.contents import (
    NARROW,
    column_texts,
    count_columns,
    counts_nothing,
    is_one_number,
    length_column,
    measure_column,
    moment_column,
    starts_blank,
)
from xltest.checks.findings import for_review
from xltest.checks.outcomes import ABOUT_A_JOB
from xltest.checks.single import is_single
from xltest.model import expected as x
from xltest.model.cases import Case, Data
from xltest.model.observations import Fetched
from xltest.model.predicates import Sign
from xltest.model.problems import CannotCheck
from xltest.model.results import Judgement
from xltest.model.table import Table, plain_name
from xltest.model.verdicts import Verdict
from xltest.table.column import Values, fetch, find_column, relation
from xltest.workspace import Workspace

_SAYS_COUNT = r"(?i)count|number|\bno\.? of|(?:rows|records)\b.*[\d$]"


def reconsidered(finding: Judgement, line: x.Expectation, seen: Fetched, case: Case, space: Workspace) -> Judgement:
    if isinstance(line, x.Takes) and (what := _timed_instead(line, seen, case)):
        remedy = "For the data, write a line such as 'latest COLUMN within 1 day' or 'COLUMN < 5'"
        return for_review(
            f"'{line.line}' may be about {what}, and not about how long this row took. {remedy}."
            f" For the run time, write '{'Job' if case.job else 'Query'} takes under 5 min'."
        )
    if finding.verdict is not Verdict.PASS:
        return finding
    if isinstance(line, x.Succeeds) and case.job and _is_unjudged(case) and (status := _status_column(seen)):
        return for_review(f"'{line.line}' may be about the job or about {status}. Add a line for what that should be.")
    if _asks_for_data(line, seen.rows) and not _has_a_value(seen.rows, space):
        return for_review("There are rows, but every value is NULL or blank. If that is right, write 'at least 1 row'.")
    for rule in _as_rules(line, seen.rows, seen.query, case):
        if not _holds(rule, seen, case, space):
            return for_review(
                f"'{line.line}' may also be about the column {rule.column}, where it does not hold. If it is, name the"
                " column n with AS and write a line such as 'n > 0'. If it is not, leave the column out of the query."
            )
    return finding


def _holds(rule: x.EveryValue, seen: Fetched, case: Case, space: Workspace) -> bool:
    from xltest.checks.column_rules import judge_rule

    try:
        return judge_rule(rule, seen, case, space).verdict is Verdict.PASS
    except CannotCheck:
        return False


def _timed_instead(line: x.Takes, seen: Fetched, case: Case) -> str:
    """What else the line may be about."""
    rows, says = seen.rows, line.line.lower()
    names_a_job = re.search(r"\b(?:job|workflow|session|load|etl|mapping)\b", says)
    of_a_run = re.search(r"\b(?:takes?|took|lasts?|runs?|runtime|completes?|finish|finishes|execution)\b", says)
    if re.search(r"\b(?:query|sql|statement|response)\b", says) or (case.job and (names_a_job or not seen.query)):
        return ""
    if names_a_job:
        return "a job that this row does not run"
    # A value that another line gives exactly has nothing left to be said of it.
    signs = (getattr(each.predicate, "sign", None) for each in case.expected if isinstance(each, x.Value))
    if seen.count_only or Sign.EQUAL in signs:
        return ""
    column = length_column(rows, seen.query)
    if column is None and not of_a_run:
        if isinstance(case.subject, Data) and case.subject.side.files():
            return "the file's age"
        # Whole records nearly always have a date, and `under 5 min` is not said of it.
        listed = rows.count > 1 and len(rows.columns) > NARROW and not re.search(r"within|\bin\b|\d ?h", says)
        column = None if listed else moment_column(rows) or measure_column(rows)
    return "" if column is None else f"the column {column}"


def _status_column(seen: Fetched) -> str:
    for name in seen.rows.names if seen.query and "*" not in seen.query else ():
        if re.search(r"(?i)status|state$|outcome|result", name):
            return f"the column {name}"
    return "the query's value" if is_single(seen.rows) and (column_texts(seen.rows, 0)[0] or "").isalpha() else ""


def _has_a_value(rows: Table, space: Workspace) -> bool:
    if rows.in_memory:
        return False
    cells = ", ".join(Values(rows, index, space).untagged_sql(f"c{index}") for index in range(len(rows.columns)))
    return bool(fetch(space, f"select 1 from {relation(rows)} where trim(concat({cells})) <> '' limit 1"))


def _as_rules(line: x.Expectation, rows: Table, query: str, case: Case) -> list[x.EveryValue]:
    """The line as a rule on each column that it may be about."""
    names = rows.names
    found: list[int] = []
    match line:
        case x.RowCount(counted=False) if rows.count:
            of_counts = query and (is_single(rows) or ("row" not in line.line.lower() and counts_nothing(rows, query)))
            if of_counts or re.search(_SAYS_COUNT, line.line):
                found = count_columns(rows, query)
            if query and is_one_number(rows) and re.match(r"(?i)(?:the )?(?:total )?count\b(?! of r)", line.line):
                found = [0]
        case x.Figure(name=name) if rows.count or _is_unjudged(case):
            found = find_column(names, name)
            named = rf"(?i)\b{re.escape(name)}\b" if _is_unjudged(case) else rf"(?i)[(.]{re.escape(name)}\)"
            if len(names) == 1 and re.search(named, query):
                found = [0]
        case x.ExitsWith() if rows.count:
            found = [at for at, name in enumerate(names) if plain_name(name) in ("exitcode", "returncode", "rc")]
        case _:
            return []
    return [x.EveryValue(names[index] or None, line.predicate, line=line.line) for index in found]


def may_be_about_every_row(case: Case, rows: Table, query: str) -> bool:
    return any(_as_rules(line, rows, query, case) or _asks_for_data(line, rows) for line in case.expected)


def _asks_for_data(line: x.Expectation, rows: Table) -> bool:
    about_rows = isinstance(line, x.RowCount) and not line.counted
    return about_rows and starts_blank(rows) and bool(re.search(r"(?i)empty|data", line.line))


def _is_unjudged(case: Case) -> bool:
    return not case.save_as and all(isinstance(line, ABOUT_A_JOB) for line in case.expected)
