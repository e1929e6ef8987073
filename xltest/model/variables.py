"""What `${name}` means, wherever it stands: in a cell, in SQL, in a file's name or in a job's command."""

import re
from collections.abc import Callable

VARIABLE = re.compile(r"\$\{([^${}]*)\}")
ANY_VARIABLE = r"\$\{[^${}]*\}"  # The same without a group, to be part of a longer pattern.
# A day that is built in, by its key: today, today-3, today_+_3.
TODAY = re.compile(r"today(?:_?([+-])_?([0-9]{1,5}))?")


def variable_key(name: str) -> str:
    """What two spellings of one name have in common: `${order_date}` finds the column Order Date."""
    return "_".join(name.casefold().split())


def variable_names(text: str) -> list[str]:
    """As they are typed, each once."""
    return list(dict.fromkeys(name.strip() for name in VARIABLE.findall(text))) if "${" in text else []


def variable_keys(text: str) -> list[str]:
    return [variable_key(name) for name in variable_names(text)]


def only_variable(text: str) -> str | None:
    """The name, if the text is one variable and nothing else."""
    found = VARIABLE.fullmatch(text)
    return found[1].strip() if found else None


def fill_in(text: str, value_of: Callable[[str], str]) -> str:
    """Plain text with each variable replaced. SQL has `sql.fill`, which also keeps a value from becoming code."""
    return VARIABLE.sub(lambda found: value_of(found[1].strip()), text) if "${" in text else text
