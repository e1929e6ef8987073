"""The flags that several commands share, and how their values are read."""

import re
from datetime import date, datetime, time
from pathlib import Path
from typing import Annotated, Any

from typer import BadParameter, Option

from xltest.values.dates import read_moment
from xltest.values.numbers import read_number
from xltest.values.times import read_duration


def day(text: str, example: str = ": 2026-03-01.") -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise BadParameter(f"'{text}' is not a date. Write it as year-month-day{example}") from None


def moment(text: str) -> datetime:
    if found := read_moment(re.sub(r"[ T]+(?=\d:)", " 0", " ".join(text.split()))):
        return found
    return datetime.combine(day(text, ', with a time if need be: "2026-03-01 14:30".'), time())


def seconds(text: str) -> float:
    if (number := read_number(str(text))) is not None:
        return float(number)
    if (duration := read_duration(text)) is not None:
        return duration.total_seconds()
    raise BadParameter(f"'{text}' is not a length of time. Write 90s, 5min or 2h.")


def _variables(pairs: list[str] | None) -> dict[str, str]:
    if any("=" not in pair.lstrip("=") for pair in pairs or ()):
        raise BadParameter("write it as NAME=VALUE.", param_hint="--var")
    return {name.strip(): value for name, _, value in (pair.partition("=") for pair in pairs or ())}


def path(help: str, *names: str, metavar: str = "FILE") -> Any:
    return Option(*names, metavar=metavar, help=help, parser=Path)


Config = Annotated[Path | None, path("The settings, if not xltest.toml beside the workbook.")]
Env = Annotated[str | None, Option("--env", metavar="NAME", help="Apply this environment from the settings.")]
Db = Annotated[
    list[str] | None,
    Option("--db", metavar="URL", help="A read-only connection, as URL or NAME=URL. May be repeated."),
]
Var = Annotated[
    list[str] | None,
    Option("--var", metavar="NAME=VALUE", callback=_variables, help="Set a variable. May be repeated."),
]
AsOf = Annotated[date | None, Option("--as-of", metavar="DATE", parser=day, help="Take this day for ${today}.")]
Since = Annotated[
    datetime | None,
    Option(metavar="WHEN", parser=moment, help="The data was not reloaded after this. Older verdicts are refused."),
]
Json = Annotated[Path | None, path("Also write the findings as JSON.")]
