"""How far a Tolerance reaches: never over every row, nor by itself over an ID."""

import re

from xltest.model.cases import Allowance, Tolerance, Unit
from xltest.model.predicates import Compare, Predicate, Sign
from xltest.table.column import Values, find_column
from xltest.values.numbers import UNROUNDED, show_count
from xltest.workspace import Workspace

# Of a name in lower case, with one space between its words.
_ID = (
    r".*(?:id|key|code|.no|.num|.nbr|.nr|.number|ref|reference|identifier)|(?:id|pk|fk|sk) .*"
    r"|(?:.* )?(?:pk|fk|sk|cd|zip|phone|mobile|ssn|sku|ean|upc|isbn|iban|pin|serial)"
    r"|customer|cust|client|account|acct|order|invoice|employee|product|store|vendor|supplier|card|year"
)
_FIGURE = r"(?:.* )?(?:(?:count|cnt|distinct|total|sum|avg|of|amount|amt)(?: .*)?|\w*paid|bid|(?:in)?valid|void|liquid)"


def excused(offenders: int, allowance: Allowance | None, total: int, could_offend: int, space: Workspace) -> bool:
    """Whether this many of `total` rows may offend."""
    if not (allowance and offenders):
        return not offenders
    allowed = allowance.amount
    if allowance.unit is Unit.PERCENT:
        allowed = UNROUNDED.multiply(allowed, total).scaleb(-2, UNROUNDED)
    if allowed >= max(offenders, could_offend):
        space.stop_pass(
            f"The Tolerance '{allowance.text}' would hold whatever the data, as only {show_count(could_offend)} "
            "could offend. Make it smaller, or write a share such as 1% of rows."
        )
    return offenders <= allowed


def leaves_out_id(allowance: Allowance, *columns: Values) -> bool:
    """Whether a plain tolerance must leave these alone, as an ID that is nearly right is wrong. If so, it says so."""
    if allowance.unit is Unit.SECONDS or (allowance.unit is Unit.AMOUNT and allowance.amount < 1):
        return False
    if any(re.search(r"[.,]\d*[1-9]", text or "") for each in columns for _, text in each.head):
        return False
    for each in columns:
        words = " ".join(re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", each.name))).lower()
        if re.fullmatch(_ID, words.rstrip("0123456789 ")) and not re.fullmatch(_FIGURE, words):
            each.space.remark(
                f"The Tolerance does not cover {each.name}, which looks like an ID. "
                f"If it should, write '{each.name}: {allowance.text}'."
            )
            return True
    return False


def allowances_on(values: Values, predicate: Predicate, tolerance: Tolerance) -> tuple[Allowance, ...]:
    """Those that name the column, or else the plain ones. They loosen equality only."""
    if not (isinstance(predicate, Compare) and predicate.sign is Sign.EQUAL):
        return ()
    named = tuple(each for name, each in tolerance.columns if find_column([values.name], name))
    return named or tuple(each for each in tolerance.plain if not leaves_out_id(each, values))
