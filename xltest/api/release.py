"""`xltest.status`, `xltest.diff` and `xltest.trends`: what filled copies and the log say."""

from datetime import date, datetime
from pathlib import Path, PureWindowsPath

from xltest.api import first_steps
from xltest.api.first_steps import AnyPath, Several
from xltest.history import gate
from xltest.history.copies import read_copy
from xltest.history.diff import changes_between
from xltest.history.fingerprints import Contents, Present
from xltest.history.records import Stamp
from xltest.history.trends import read_folder, trend
from xltest.model.problems import CannotRun
from xltest.model.results import Change, Status, Trend
from xltest.reports.log_table import read_log
from xltest.settings import Settings


def status(copy: AnyPath, *, accept: Several = (), since: date | None = None, config: AnyPath | None = None) -> Status:
    """The release gate, over automated and hand-entered verdicts. `since` may be a `datetime`."""
    settings = first_steps.settings_for(first_steps.home_of(copy, config), config)
    with first_steps.refusing(settings):
        filled, layout = read_copy(Path(copy), settings), (settings.sheets, settings.columns)
    latest = next(iter(filled.records.stamps), Stamp(datetime.now(), "", "", {}))
    places = _settings_of(latest, settings, given=config is not None)
    with first_steps.refusing(settings := places[0]):
        if (settings.sheets, settings.columns) != layout:
            filled = read_copy(Path(copy), settings)
        contents = Contents(filled.suite, [each.folders for each in places])
        seen = settings.path.exists() and (
            config is not None or settings.path.name == PureWindowsPath(latest.config).name
        )
        present = Present(filled, contents, latest, settings if seen else None)
        cases = first_steps.cases_of(filled.suite, settings)
        return gate.status(filled, cases, present, accept=first_steps.comma_separated(accept), since=since)


def _settings_of(stamp: Stamp, beside: Settings, *, given: bool) -> list[Settings]:
    """The run's settings as they are now: for the copy's folder, and for the workbook's if that is another."""
    home = beside.folders.home

    def near(name: str) -> Path | None:
        # Merely looking at a share that a workbook names would send that host the tester's login.
        path = Path(name)
        return path if path.anchor == home.anchor and path.exists() else None

    own = Path(stamp.config)
    named = [beside.path] if given else [home / own.name, near(stamp.config)] if own.suffix == ".toml" else []
    # Unless it was the usual one beside the workbook, a file of that name beside the copy is another file.
    named = named if given or str(own.parent) == stamp.home else named[::-1]
    config = next((path for path in named if path and path.is_file()), None)
    folders = dict.fromkeys(filter(None, [home, near(stamp.home)]))
    try:
        return [first_steps.settings_for(folder, config, stamp.environment) for folder in folders]
    except CannotRun:  # They no longer have that environment.
        return [first_steps.settings_for(folder, config) for folder in folders]


def diff(old: AnyPath, new: AnyPath, *, config: AnyPath | None = None) -> tuple[Change, ...]:
    """What broke, was fixed, appeared, vanished or slowed between two copies, worst first."""
    settings = first_steps.settings_for(first_steps.home_of(new, config), config)
    with first_steps.refusing(settings):
        return changes_between(read_copy(Path(old), settings).lines, read_copy(Path(new), settings).lines)


def trends(
    folder: AnyPath | None = None, *, config: AnyPath | None = None, env: str | None = None
) -> tuple[tuple[Trend, ...], list[str]]:
    """Each case's verdicts and run times, and a notice for each workbook that could not be read.

    They come from the copies in `folder`. With none, from the log table if there is one, or else the current folder.
    """
    home = Path(folder) if folder else first_steps.home_of(None, config)
    settings = first_steps.settings_for(home, config, env)
    with first_steps.refusing(settings):
        if folder or not settings.log:
            outcomes, notices = read_folder(home, settings)
            return trend(outcomes), notices
        return trend(read_log(settings)), []
