"""Whether the saved value of a formula over TODAY() or NOW() is today's. xltest does not calculate formulas."""

import re
from datetime import date, datetime, timedelta

STALE = "is a formula over TODAY() or NOW(), and its saved value may be from an earlier day."

_DAY = r"(?:INT\()?(?:TODAY|NOW)\(\)\)?([+-]\d{1,5})?"
_AS_TEXT = rf'TEXT\({_DAY},"((?:YYYY|MM|DD)(?:[-/.]?(?:YYYY|MM|DD)){{2}})"\)'
_DAY_ZERO = date(1899, 12, 30)


def reads_clock(formula: str) -> bool:
    text = formula.upper()
    called = "TODAY" in text or "NOW" in text
    return called and bool(re.search(r"(?<![\w.])(?:TODAY|NOW)\s*\(", re.sub(r'"[^"]*"', "", text)))


def day_saved(stamp: str, changed: float) -> date | None:
    """From `dcterms:modified` in the file's properties. Its own time is not enough, since a download moves it."""
    try:
        return min(datetime.fromisoformat(stamp.strip()).astimezone().date(), date.fromtimestamp(changed))
    except (ValueError, OverflowError, OSError):
        return None


def is_stale(formula: str, value: str, saved: date | None) -> bool:
    """For a formula that reads the clock. A simple one's value shows its day, whatever the file says of its saving."""
    today = date.today()
    text = formula.upper().replace(" ", "").lstrip("=+")
    if found := re.fullmatch(_DAY, text):
        day = today + timedelta(int(found[1] or 0))
        return re.split("[ .]", value)[0] not in (day.isoformat(), str((day - _DAY_ZERO).days))
    days = re.findall(_AS_TEXT, text)
    if not days or "(" in re.sub(rf'{_AS_TEXT}|"[^"]*"', "", text):
        return saved != today
    forms = ((shift, form.replace("YYYY", "%Y").replace("MM", "%m").replace("DD", "%d")) for shift, form in days)
    return any((today + timedelta(int(shift or 0))).strftime(form) not in value for shift, form in forms)
