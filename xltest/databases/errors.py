"""What a tester is told when a database refuses a statement, or xltest refuses it first."""

import re

from xltest.model.problems import CannotCheck, Constraint, Rejected
from xltest.model.quoted_data import data
from xltest.workspace import Workspace

CUT_SHORT = r"(?i)\b01004\b|truncat|\bcut\b|incomplete|partial result"  # In a warning's code or words.
_CONSTRAINT_STATES = {
    "23505": Constraint.UNIQUE,
    "23503": Constraint.FOREIGN_KEY,
    "23001": Constraint.FOREIGN_KEY,
    "23502": Constraint.NOT_NULL,
    "23514": Constraint.CHECK,
}
_CONSTRAINT_WORDS = (
    r"(?i)(?P<UNIQUE>duplicate (?:key|entry)|contains duplicates|(?:primary key|unique(?: key)?) constraint)"
    r"|(?P<FOREIGN_KEY>(?:foreign key(?: same table)?|reference) constraint)|(?P<CHECK>check constraint)"
    r"|(?P<NOT_NULL>not.null (?:constraint|column)|non-nullable column|cannot (?:be|insert(?: the value)?) null)"
    r"""|"[^"]*"|'[^']*'"""
)


class NoSuchTable(CannotCheck):
    """The database knows no table of that name. It may have one that is spelt another way."""


def refusal(
    message: str, code: object, *, rejected: bool = False, no_table: bool = False, constraint: Constraint | None = None
) -> CannotCheck:
    said = data(message.strip(), f"The database reported error {code}. Its message is left out, as it may quote data.")
    if rejected:
        return Rejected(said, constraint or _CONSTRAINT_STATES.get(str(code)))
    return (NoSuchTable if no_table else CannotCheck)(said)


def constraint_named(message: str) -> Constraint | None:
    """Where one code covers every constraint. The database's own words come before any name or value."""
    return next(
        (Constraint[each.lastgroup] for each in re.finditer(_CONSTRAINT_WORDS, message) if each.lastgroup), None
    )


def read_only() -> CannotCheck:
    return CannotCheck("This connection only runs queries. To change data, set writable = true for it in xltest.toml.")


def not_undone(why: str = "This statement would commit") -> CannotCheck:
    return CannotCheck(
        f"{why}, so 'Options: rollback' could not undo it, and it was not run."
        " Leave the option out and undo it in a Teardown."
    )


def cut_short(warning: object, space: Workspace) -> None:
    said = "The server warned that it cut a result short" + data(f": {str(warning).rstrip('.')}")
    remedy = "Raise the server's limit in init_sql, or compare the rows themselves."
    space.stop_pass(f"{said}. {remedy}")


def several_results() -> CannotCheck:
    return CannotCheck("The statement returned more than one result, so it is not clear which to check.")
