"""The flags that several commands share, and how their values are read."""

import re
from datetime import date, datetime, time
from pathlib import Path
from typing import Annotated

import typer

from xltest.values.dates import read_moment
from xltest.values.numbers import read_number
from xltest.values.times import read_duration


def day(text: str, example: str = ": 2026-03-01.") -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f"'{text}' is not a date. Write it as year-month-day{example}") from None


def moment(text: str) -> datetime:
    if found := read_moment(re.sub(r"[ T]+(?=\d:)", " 0", " ".join(text.split()))):
        return found
    return datetime.combine(day(text, ', with a time if need be: "2026-03-01 14:30".'), time())


def seconds(text: str) -> float:
    if (number := read_number(str(text))) is not None:
        return float(number)
    if (duration := read_duration(text)) is not None:
        return duration.total_seconds()
    raise typer.BadParameter(f"'{text}' is not a length of time. Write 90s, 5min or 2h.")


def variables(pairs: list[str] | None) -> dict[str, str]:
    if any("=" not in pair.lstrip("=") for pair in pairs or ()):
        raise typer.BadParameter("write it as NAME=VALUE.", param_hint="--var")
    return {name.strip(): value for name, _, value in (pair.partition("=") for pair in pairs or ())}


Config = Annotated[
    Path | None, typer.Option("--config", metavar="FILE", help="The settings, if not xltest.toml beside the workbook.")
]
Env = Annotated[str | None, typer.Option("--env", metavar="NAME", help="Apply this environment from the settings.")]
Db = Annotated[
    list[str] | None,
    typer.Option("--db", metavar="URL", help="A read-only connection, as URL or NAME=URL. May be repeated."),
]
Var = Annotated[list[str] | None, typer.Option("--var", metavar="NAME=VALUE", help="Set a variable. May be repeated.")]
AsOf = Annotated[date | None, typer.Option("--as-of", metavar="DATE", parser=day, help="Take this day for ${today}.")]
Since = Annotated[
    datetime | None,
    typer.Option(
        "--since",
        metavar="WHEN",
        parser=moment,
        help="The data was not reloaded after this. Older verdicts are refused.",
    ),
]
Json = Annotated[Path | None, typer.Option("--json", metavar="FILE", help="Also write the findings as JSON.")]
