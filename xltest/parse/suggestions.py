"""Point from prose to a phrase that would automate it. Spotting words will do for a hint, never for a verdict."""

import re

from xltest.model.cases import Comparison, JobAlone, RuntimeOf, Subject, Trace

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


def suggest(line: str, subject: Subject, writes: bool = False) -> str:
    typed, line = line, line.lower()[:500]
    match subject:
        case Comparison():
            return "Counts match" if re.search("count|number", line) else "Match"
        case RuntimeOf():
            return "under 5 min"
        case Trace():
            return "Dropped at STAGE" if re.search("drop|filter|reject", line) else "Reaches STAGE"
    if writes or isinstance(subject, JobAlone):
        failure = re.search("fail|error|reject|violat", line) and not re.search(r"\b(?:no|not|without)\b", line)
        return ("Error contains TEXT" if writes else "Exit code 1") if failure else "Succeeds"
    if count := re.search(r"\b([0-9]+) (?:\w+ )?(?:row|record)", line):
        return f"{count[1]} rows"
    is_name = typed.istitle() and len(typed.split()) < 4
    usual = f'"{typed}", in quotes' if is_name else "a value, a number of rows or a rule on a column"
    return next((phrase for cue, phrase in _FOR_ROWS if re.search(cue, line)), usual)
