"""`xltest.status`, `xltest.diff` and `xltest.trends`: what filled copies and the log say."""

from datetime import date
from pathlib import Path

from xltest import history
from xltest.api import opening
from xltest.api.opening import AnyPath, Several
from xltest.model.release import Status, Trend
from xltest.model.results import Change
from xltest.workspace import Scratch, Workspace


def status(copy: AnyPath, *, accept: Several = (), since: date | None = None, config: AnyPath | None = None) -> Status:
    """The release gate, over automated and hand-entered verdicts."""
    settings = opening.settings_for(opening.home_of(copy, config), config)
    with opening.refusing(settings):
        filled = history.read_copy(Path(copy), settings)
        cases = opening.cases_of(filled.suite, settings)
        return history.status(filled, cases, accept=opening.comma_separated(accept), since=since)


def diff(old: AnyPath, new: AnyPath, *, config: AnyPath | None = None) -> tuple[Change, ...]:
    """What broke, was fixed, appeared, vanished or slowed between two copies, worst first."""
    settings = opening.settings_for(opening.home_of(new, config), config)
    with opening.refusing(settings):
        return history.diff(history.read_copy(Path(old), settings), history.read_copy(Path(new), settings))


def trends(
    folder: AnyPath | None = None, *, config: AnyPath | None = None, env: str | None = None
) -> tuple[tuple[Trend, ...], list[str]]:
    """Each case's verdicts and run times, and a notice for each workbook that could not be read.

    They come from the copies in `folder`. With none, from the log table if there is one, or else the current folder.
    """
    home = Path(folder) if folder else opening.home_of(None, config)
    settings = opening.settings_for(home, config, env)
    with opening.refusing(settings):
        if folder or not settings.log:
            outcomes, notices = history.read_folder(home, settings)
            return history.trend(outcomes), notices
        from xltest.history.log import read_log

        with Scratch() as scratch, Workspace(scratch) as space:
            return history.trend(read_log(settings, space)), []
