"""Read a Tolerance cell."""

import re
import unicodedata
from datetime import timedelta
from decimal import Decimal
from functools import lru_cache

from xltest.grammar.names import column_names, split_outside_quotes
from xltest.model.faults import Fault, is_blank
from xltest.model.sheets import Stored
from xltest.model.tolerance import Allowance, Tolerance, Unit
from xltest.values.numbers import read_number
from xltest.values.times import read_clock, read_duration

_EXACT = ("exact", "exactly", "exact match", "none", "nil", "zero", "no tolerance", "zero tolerance")
_FORMS = "Write it like 0.01, 10%, ±10%, 5 s, 10% above, amount: 0.01; tax: 1%, or 5 rows."
_ALLOWANCE = (
    r"(?:(?:within|up to|at most|max|<=|≤) ?)?(?P<both>(?:±|\+ ?/ ?[-–−]|\+-|-/\+|\+ or -|plus or minus) ?)?"
    r"(?P<amount>[0-9.].*?)(?P<percent> ?(?:%|percent|per cent|pct))?"
    r"(?: (?:(?P<above>above|over|more|higher|later)|(?P<below>below|under|less|lower|earlier)"
    r"|(?P<rows>(?:of (?:the |all )?)?(?:rows?|records?))|variance|difference|tolerance|either way))?(?: allowed)?"
)


@lru_cache(1024)
def read_tolerance(text: str, stored: Stored = Stored.TEXT) -> Tolerance:
    if stored is Stored.DATE or (stored is Stored.TIME and text.endswith(":00")):
        raise Fault(f"Excel stored this tolerance as {text}.", "Write it with its unit, such as 2 min 30 s.")
    plain: dict[bool, Allowance] = {}
    columns: dict[str, tuple[str, Allowance]] = {}
    rows = None
    # A comma parts two tolerances only after an amount: `a, b: 1%` is one.
    for part in split_outside_quotes(re.sub(r"(: *[0-9±+.][^,:;]{0,40}|%), ", r"\1;", text), ";\n"):
        if is_blank(part) or part.lower() in _EXACT:
            continue
        named = re.fullmatch(r"""(?![0-9<])((?:"[^"]*"|\[[^][]*\]|[^"[:=±])+)(?:[:=]|(?=±))(.+)""", part)
        names = column_names(named[1]) if named and not re.match(_ALLOWANCE, part.lower()) else ()
        allowance, of_rows = _read_allowance(named[2].strip() if named and names else part)
        timed = allowance.unit is Unit.SECONDS
        if of_rows and names:
            raise Fault("A number of rows cannot be allowed for one column.", _FORMS, part)
        if rows if of_rows else any(name.casefold() in columns for name in names) if names else timed in plain:
            raise Fault("Two tolerances are given for the same thing.", "Keep one, or name each one's column.", part)
        if of_rows:
            rows = allowance
        elif names:
            columns |= {name.casefold(): (name, allowance) for name in names}
        else:
            plain[timed] = allowance
    return Tolerance(tuple(each for each in plain.values() if each.amount), tuple(columns.values()), rows)


def _read_allowance(text: str) -> tuple[Allowance, bool]:
    """The allowance, and whether it is of rows."""
    if text.lower() in _EXACT:
        return Allowance(text, Decimal(0)), False
    unreadable = Fault(f"The tolerance '{text[:60]}' cannot be read.", _FORMS, text)
    found = re.fullmatch(_ALLOWANCE, " ".join(unicodedata.normalize("NFKC", text).lower().split()).removesuffix("."))
    if not found or (found["both"] and (found["above"] or found["below"])):
        raise unreadable
    typed = found["amount"]
    if re.fullmatch(r"[1-9][0-9]{0,2},[0-9]{3}", typed):
        hint = f"Write {typed.replace(',', '')} or {typed.replace(',', '.')}."
        raise Fault(f"The comma in the tolerance '{typed}' can be read in two ways.", hint, typed)
    # No thousands separator looks like these: 0,01 and 2,5.
    typed = re.sub(r"^(0|[0-9]+(?=,[0-9]{1,2}\b)),(?=[0-9]+(?:$| ?[a-z]))", r"\1.", typed)
    amount, unit = read_number(typed), Unit.PERCENT if found["percent"] else Unit.AMOUNT
    if amount is None:
        length = read_clock(typed) if ":" in typed else read_duration(typed)
        if length is None or found["percent"] or found["rows"]:
            raise unreadable
        amount, unit = Decimal(length // timedelta(microseconds=1)) / 10**6, Unit.SECONDS
    if found["rows"] and (amount >= 100 if found["percent"] else amount != amount.to_integral_value()):
        raise Fault(f"'{text}' is not a number of rows that may offend.", "Write it like 5 rows or 0.1% of rows.", text)
    return Allowance(text, amount, unit, above=not found["below"], below=not found["above"]), bool(found["rows"])
