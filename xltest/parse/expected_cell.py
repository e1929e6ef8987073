"""A whole Expected cell as checks on what a row runs, with what a blank or unquoted text stands for."""

import re
from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from xltest.checks.check import Check, ForReview, RowInput
from xltest.checks.expected_lines import Said, expects_nothing, is_compound, readings, without_full_stop
from xltest.checks.job import NEVER_A_VALUE, Succeeds
from xltest.checks.judging import doubts_about_failure
from xltest.checks.match import SidesMatch
from xltest.checks.offenders import Offenders, doubt_about_nothing
from xltest.checks.value import Value
from xltest.model.cases import Case, Comparison, JobAlone, RuntimeOf, Statements, Trace
from xltest.model.faults import Reading
from xltest.model.predicates import Compare, Literal, OneOf, Pending, Sign
from xltest.model.sheets import Field
from xltest.parse.input_lines import Instructions
from xltest.parse.labels import Label

# A range, a share, money or a placeholder: one word, but no reason to fail.
_NOT_QUITE_A_VALUE = r"[0-9.]+ ?[-–] ?[0-9.]+|[-+0-9.,]+ ?[%€k]|[$€£₹~≈][0-9.,]+|n/a|tb[dc]|-|\?+|[<>].*"
_SPELT = r"(?i)(?:(?:the )?(?:query|result|value) )?(?:(?:should|must) (?:be|return)|returns|is) (.+)"
_FOR_ROWS = (
    ("duplicat|repeat", "No duplicates"),
    ("uniq|distinct", "COLUMN is unique"),
    ("null|mandatory|blank|populated", "COLUMN is not null"),
    ("orphan|foreign|referen|parent", "COLUMN exists in TABLE.COLUMN"),
    ("source|match|same", "Match, with a Source: and a Target: line in Input"),
    ("format|pattern", "COLUMN matches ^PATTERN$"),
    ("range|between", "COLUMN between 1 and 99"),
    ("recent|latest|fresh", "latest COLUMN within 1 day"),
    ("column|structure|schema", "has columns A, B"),
    (r"^(?:no|none|nothing|zero)\b", "No rows"),
)


def read_checks(case: Case, lines: Sequence[Said], given: Instructions) -> tuple[Check, ...]:
    subject = case.subject
    if subject is None or (case.job is None and Label.RUN in given.lines):
        return ()
    first, *others = _inputs(case, given)
    found: list[Check] = []
    for said in lines:
        entry = case.row.entries[Field.EXPECTED]
        with Reading(given.problems, entry.at, entry.text, said.line):
            checks = resolve(said, first)
            if others and any(resolve(said, other) != checks for other in others):
                why = f"'{said.line}' would mean different things for the queries in this cell."
                checks = (ForReview(why, "each query in a row of its own", line=said.line),)
            found += [each.look_up(first) for each in checks]
    if isinstance(subject, Comparison) and not any(isinstance(each, SidesMatch | ForReview) for each in found):
        found.append(SidesMatch())
    if found or lines or case.save_as:
        return (*found, *doubts_about_failure(found)) if case.job and not first.writes else tuple(found)
    if first.writes or subject in (JobAlone(), Statements(())):
        return (Succeeds(),)
    return (ForReview("Expected is blank.", _suggestion("", first)),)


def _inputs(case: Case, given: Instructions) -> list[RowInput]:
    subject, places, connection = case.subject, given.places, partial(given.connection, Label.TABLE)
    if not isinstance(subject, Statements) or not subject.queries:
        return [RowInput(case, places, connection)]
    judged = [query for position, query in enumerate(subject.queries) if position not in subject.unjudged]
    return [
        RowInput(case, places, connection, each.sql, places.dialect(each.connection), each.writes(places.settings))
        for each in judged
    ]


def resolve(said: Said, runs: RowInput) -> tuple[Check, ...]:
    """The one reading of a line that suits what the row runs."""
    line = said.line
    if doubt := expects_nothing(said) and not runs.writes and doubt_about_nothing(line, runs.query, runs.dialect):
        return (replace(doubt, line=line),)
    if line.isdigit() and runs.has_rows and said.readings and isinstance(value := said.readings[0][0], Value):
        return (Value(value.predicate, line=line),)  # The commonest line of all, and it has no traps.
    resolved = [
        tuple([replace(replace(each, line=line).resolve(runs), line=line) for each in reading])
        for reading in said.readings
    ]
    sound = {reading for reading in resolved if ForReview not in map(type, reading)}
    if runs.reads and _is_text(said, runs.query, bool(sound)):
        return (replace(_text(line, runs), line=line),)
    if len(sound) == 1:
        return sound.pop()
    doubts = (each for reading in resolved for each in reading if isinstance(each, ForReview))
    doubt = ForReview("It can be read in two ways.") if sound else next(doubts, ForReview())
    why = f"'{line[:80]}'{doubt.why[2:]}" if doubt.why.startswith("It ") else doubt.why
    return (ForReview(why, doubt.suggestion or _suggestion(line, runs), line if runs.reads else "", line=line),)


def _is_text(said: Said, query: str, suits: bool) -> bool:
    """Whether the line is unquoted text, which may look like a phrase, as a status column's SUCCESS does."""
    if not said.readings:
        return not re.fullmatch(_NOT_QUITE_A_VALUE, said.line.lower()[:50])
    if not query or not said.line[0].isalpha():
        return False
    line = without_full_stop(said.line)
    word = line.lower()
    if f"'{line}'" in query and re.search(rf"(?i:then|else|select)\s+'{re.escape(line)}'", query):
        return "null" not in word.split()
    is_phrase = suits or word in NEVER_A_VALUE or isinstance(said.readings[0][0], Offenders)
    return word.isalpha() and not is_phrase


def _text(line: str, runs: RowInput) -> Check:
    suggestion = _suggestion(line, runs)
    if runs.only_counts and (" " in line or readings(line)):
        return ForReview("", suggestion if is_compound(line) else "the number that it should count")
    if spelt := re.fullmatch(_SPELT, line):
        return ForReview("", suggestion, spelt[1])
    if "${" in line:
        return Value(Compare(Sign.EQUAL, Pending(line)), suggestion)
    if line[-1] == "." and len(line) > 1:
        # The full stop may end the sentence, or the word: ACTIVE. or Inc.
        if " " in line:
            return ForReview("", suggestion, line)
        return Value(OneOf((Literal(line[:-1], line[:-1]), Literal(line, line))), suggestion)
    return Value(Compare(Sign.EQUAL, Literal(line, line)), suggestion)


def _suggestion(typed: str, runs: RowInput) -> str:
    if is_compound(typed):
        return "each condition on a line of its own"
    line = typed.lower()[:500]
    match runs.subject:
        case Comparison():
            return "Counts match" if re.search("count|number", line) else "Match"
        case RuntimeOf():
            return "under 5 min"
        case Trace():
            return "Dropped at STAGE" if re.search("drop|filter|reject", line) else "Reaches STAGE"
    if runs.writes or isinstance(runs.subject, JobAlone):
        failure = re.search("fail|error|reject|violat", line) and not re.search(r"\b(?:no|not|without)\b", line)
        return ("Error contains TEXT" if runs.writes else "Exit code 1") if failure else "Succeeds"
    if count := re.search(r"\b([0-9]+) (?:\w+ )?(?:row|record)", line):
        return f"{count[1]} rows"
    is_name = typed.istitle() and len(typed.split()) < 4
    usual = f'"{typed}", in quotes' if is_name else "a value, a number of rows or a rule on a column"
    return next((phrase for cue, phrase in _FOR_ROWS if re.search(cue, line)), usual)
