"""The zone in which MySQL shows a TIMESTAMP. It may call it only SYSTEM, so it is known by the times that it shows."""

from collections.abc import Callable
from datetime import datetime
from typing import Any
from zoneinfo import ZoneInfo, available_timezones

_INSTANTS = range(2**31 - 10**6, 10**6, -1_999_000)  # About every 23 days of a TIMESTAMP's range.


def zone_shown(ask: Callable[[str], list[Any]], *likely: str) -> str:
    """Empty if it is like no zone that has a name."""
    [shown] = ask(f"select {', '.join(f'from_unixtime({each})' for each in _INSTANTS)}")

    def fits(name: str) -> bool:
        try:
            zone = ZoneInfo(name)
        except (KeyError, ValueError):
            return False
        clocks = (datetime.fromtimestamp(each, zone).replace(tzinfo=None) for each in _INSTANTS)
        return all(clock == theirs for clock, theirs in zip(clocks, shown, strict=True))

    return next(filter(fits, [*likely, "UTC"]), "") or next(filter(fits, sorted(available_timezones())), "")
