"""Judge what was seen against each line of Expected, and add up the findings. Nothing here fetches anything."""

from collections.abc import Sequence

from msgspec.structs import replace

from xltest.checks.check import Check, ForReview, Need, combined, for_review, needs_of
from xltest.checks.contents import single_value
from xltest.checks.exists import Exists
from xltest.checks.job import ExitsWith, Fails, Says, Succeeds
from xltest.checks.review import digest, status, what_came_back
from xltest.checks.unique import Unique
from xltest.compare.size_of_failure import sizes_of
from xltest.grammar.conditions import NOT_BLANK, NOT_NULL
from xltest.model.cases import Case
from xltest.model.observations import Absent, Executed, Fetched, JobRun, Observation, TwoSides
from xltest.model.predicates import Compare, Contains, OneOf, Sign
from xltest.model.problems import CannotCheck
from xltest.model.quoted_data import data
from xltest.model.results import Judgement
from xltest.model.table import NULL_WORDS, Doubt, Kind, Table, null_word_in
from xltest.model.verdicts import Verdict
from xltest.table.column import Values, fetch, find_column, unknown_column
from xltest.values.literals import text_sql
from xltest.workspace import Workspace


def judge(case: Case, seen: Observation, space: Workspace, job: JobRun | None = None) -> Judgement:
    """The verdict on a case whose variables are filled in. `job` is the run that preceded a second subject."""
    job = seen if isinstance(seen, JobRun) else job
    of_job = [each for each in case.expected if job and each.about_job]
    if isinstance(seen, Executed):
        # With a statement as the second subject, Succeeds and Fails are about the statement.
        of_job = [each for each in of_job if Need.REJECTION not in each.needs]
    others = [each for each in case.expected if each not in of_job]
    if job and (failure := _unwanted_failure(job, of_job)):
        return failure
    if isinstance(seen, Executed) and (failure := _unwanted_rejection(seen, others)):
        return failure
    # A comparison finds the Tolerance's columns itself, on either side.
    if isinstance(seen, Fetched) and case.tolerance.columns and not job and Need.KEY not in needs_of(case):
        for name, _ in case.tolerance.columns:
            if not find_column(seen.rows.names, name):
                raise unknown_column(name, seen.rows.names, " for the Tolerance")
    if isinstance(seen, Fetched | TwoSides):
        _note_doubts(case, seen, space)

    checks = [*of_job, *others]
    findings = [each.judge(job, case, space) for each in of_job if job]
    findings += [_judge_line(each, seen, case, space) for each in others]
    if isinstance(seen, Fetched):
        findings = [each.reconsider(found, seen, case, space) for each, found in zip(checks, findings, strict=True)]
    findings = findings or [_without_lines(case, seen, space)]
    result = combined(findings)
    if result.verdict is Verdict.FAIL:
        return replace(result, sizes=sizes_of([each.line for each in checks], findings, seen))
    if result.verdict is not Verdict.REVIEW:
        return result
    return replace(combined([what_came_back(seen, space), *findings]), digest=digest(seen, job, space))


def _judge_line(check: Check, seen: Observation, case: Case, space: Workspace) -> Judgement:
    try:
        return check.judge(seen, case, space)
    except CannotCheck:
        if isinstance(seen, Absent) and any(isinstance(each, Exists) and not each.negated for each in case.expected):
            return Judgement(Verdict.FAIL, "")  # That line's finding says it all.
        raise


def _without_lines(case: Case, seen: Observation, space: Workspace) -> Judgement:
    if case.save_as and isinstance(seen, Fetched):
        single_value(seen.rows)
    elif not isinstance(seen, JobRun | Executed):
        return for_review("Expected is blank.")
    return replace(what_came_back(seen, space), tables=())


def _expects_failure(checks: Sequence[Check]) -> bool:
    return any(isinstance(each, Fails) or (isinstance(each, Says) and each.error) for each in checks)


def _unwanted_failure(job: JobRun, lines: Sequence[Check]) -> Judgement | None:
    """A job must succeed unless Expected says otherwise. An exit code of 0 does not say so."""
    excused = _expects_failure(lines) or (job.exit_code and any(isinstance(line, ExitsWith) for line in lines))
    return None if job.succeeded or excused else Judgement(Verdict.FAIL, status(job))


def _unwanted_rejection(done: Executed, lines: Sequence[Check]) -> Judgement | None:
    """Prose may well describe the rejection, so that is left to a person."""
    if not done.rejection or _expects_failure(lines) or (lines and all(isinstance(each, ForReview) for each in lines)):
        return None
    wanted_success = not lines or any(isinstance(line, Succeeds) for line in lines)
    return Judgement(Verdict.FAIL if wanted_success else Verdict.ERROR, status(done))


def doubts_about_failure(found: Sequence[Check]) -> list[ForReview]:
    """A job can fail for any reason, a typo in its command included, so Expected has to say how."""

    def tells_how(check: Check) -> bool:
        match check:
            case Says(Contains(negated=False)) | ExitsWith(Compare(Sign.EQUAL) | OneOf(negated=False)):
                return True
        return False

    vague = [each for each in found if isinstance(each, Fails | ExitsWith)]
    if not vague or any(map(tells_how, found)):
        return []
    why = f"A job that crashed for any reason could meet '{vague[0].line}'."
    return [ForReview(why, "Exit code 2, or Output contains TEXT", line=vague[0].line)]


def _note_doubts(case: Case, seen: Fetched | TwoSides, space: Workspace) -> None:
    """Stop a Pass where a file can be read two ways, if the difference matters to what this row checks."""
    sides = [seen.rows, *seen.others.values()] if isinstance(seen, Fetched) else [seen.source.rows, seen.target.rows]
    of_rows = [each for each in case.expected if not each.about_job]
    no_nulls = [each for each in of_rows if getattr(each, "predicate", None) in (NOT_NULL, NOT_BLANK)]
    # One more record, of words that do not come again, would change none of these.
    either_way = all(each.ignores_empty_record or each in no_nulls or isinstance(each, Unique) for each in of_rows)
    for rows in sides:
        for doubt, why in rows.doubts:
            if doubt is Doubt.WORDS and either_way and isinstance(seen, Fetched) and not case.save_as:
                continue
            if doubt in (Doubt.NAMES, Doubt.WORDS):
                known = [*_named(case), *(name for other in sides if other is not rows for name in other.names)]
                matters = not any(find_column(rows.names, name) for name in known)
            else:
                harmless = doubt is not Doubt.EMPTY_RECORD or all(check.ignores_empty_record for check in case.expected)
                matters = bool(no_nulls) or not harmless
            if matters:
                space.stop_pass(why)
    if isinstance(seen, Fetched) and seen.rows.from_file:
        for check in no_nulls:
            _note_null_words(seen.rows, next(iter(check.columns), None), space)


def _named(case: Case) -> list[str]:
    """The columns that the tester named, and so expects the file to have."""
    lists = [case.pairing.key, *case.pairing.map, *(check.columns for check in case.expected)]
    return [name for names in lists for name in names]


def _note_null_words(rows: Table, column: str | None, space: Workspace) -> None:
    for index in find_column(rows.names, column) if column else range(len(rows.columns)):
        values = Values(rows, index, space)
        found = any(text in NULL_WORDS for text in values.first_texts)
        if not found and rows.on_disk and Kind.TEXT in values.kinds:
            words = ", ".join(map(text_sql, NULL_WORDS))
            found = bool(fetch(space, f"select 1 from {values.texts_sql()} where trim(x) in ({words}) limit 1"))
        if found:
            space.stop_pass(null_word_in(data(values.name, "A column")))
