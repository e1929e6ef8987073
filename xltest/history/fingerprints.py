"""A verdict's fingerprint: a hash of each thing that it rests on beyond its own cells, by kind and name.

A run stores the fingerprints. The gate looks each thing up again, and names the first that has changed.
"""

import getpass
import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime
from fnmatch import fnmatchcase
from functools import cache, cached_property, partial
from pathlib import Path, PureWindowsPath

from msgspec import to_builtins
from msgspec.structs import replace

from xltest.history.copies import Copy
from xltest.history.hashes import hashed, matches
from xltest.history.records import Fingerprint, Stamp
from xltest.model import LOCAL
from xltest.model.cases import Case
from xltest.model.problems import CannotCheck
from xltest.model.sheets import EVIDENCE_SHEET, RECORD_SHEET, SUMMARY_SHEET, CaseRow, Suite
from xltest.model.variables import TODAY, fill_in, variable_key, variable_keys
from xltest.parse.variable_values import NamedCells
from xltest.settings import Settings
from xltest.settings.folders import Folders

_SETTINGS = ("connection", "job", "variable")
# A new password does not make another database.
_PASSWORD = r"passw(?:or)?d|pwd|secret|token|passphrase|private_key"
_IN_URL = re.compile(rf"(://[^:/@]*):.*(?=@)|(?:{_PASSWORD})(?:=|%3D).*?(?=[&;]|%3B|$)", re.IGNORECASE)


def _with_saved(row: CaseRow, saved: str) -> str:
    return hashed(row.fingerprint() + saved)


class Contents:
    """What a workbook's sheets and the files near it hold now."""

    def __init__(self, suite: Suite, folders: Sequence[Folders]) -> None:
        self._suite = suite
        filled = {SUMMARY_SHEET, EVIDENCE_SHEET, RECORD_SHEET, *(table.sheet for table in suite.tables)}
        self.data_sheets = [name.casefold() for name in suite.sheet_names if name not in filled]
        self._folders = folders
        self._named = {"variable": NamedCells(suite, "Variables"), "query": NamedCells(suite, "Queries")}
        self.text = cache(self._text)

    def _text(self, key: str) -> str:
        """Empty if there is no such thing."""
        kind, _, name = key.partition(" ")
        if kind in self._named:
            return "\n".join(cell.text for cell in self._named[kind].cells.get(name, ()) if cell)
        if kind == "sheet" and (sheet := self._suite.sheet(name)):
            # In any row order, but for stages. A value that moves to another column is a change.
            rows = [
                "\t".join(f"{column}: {entry.text}" for column, entry in row.items()) for row in sheet.rows.values()
            ]
            return "\n".join(rows if name == "stages" else sorted(rows))
        for folders in self._folders if kind == "file" else ():
            try:
                return "".join(map(_content, folders.find(name)))
            except (CannotCheck, OSError):
                continue
        return ""

    def lacks(self, file: str, home: str) -> bool:
        """Whether a file is gone from a workbook's folder that is still there. Feeds elsewhere come and go."""
        inside = not (PureWindowsPath(file).anchor or ".." in PureWindowsPath(file).parts)
        return inside and any(str(each.home) == home for each in self._folders) and not self.text(f"file {file}")


def _content(path: Path) -> str:
    if path.suffix.lower() == ".sql":  # Version control changes the ends of its lines.
        return hashed(repr(path.read_bytes().splitlines()))
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _one_text(texts: Iterable[str]) -> str:
    return "\n".join(texts).replace("\\", "/")


def _connections(names: Iterable[str]) -> list[str]:
    return [f"connection {name.casefold()}" for name in names if name not in ("", LOCAL)]


class Fingerprints:
    """Takes the fingerprints of one run's verdicts."""

    def __init__(self, contents: Contents, cases: Sequence[Case], settings: Settings, stamp: Stamp) -> None:
        self._contents, self._settings, self._stamp = contents, settings, stamp
        self._cases = {case.id: case for case in cases}
        self._given = {variable_key(name): value for name, value in settings.variables.items()}
        self._hash = cache(self._hash_of)
        self._steps: dict[str, list[Case]] = {}
        for case in cases:
            if case.writes or case.job:
                self._steps.setdefault(case.row.case, []).append(case)
        # Until a row runs, only SQL has been read. The other files were only looked for.
        asked = settings.folders.asked
        asked &= {name for name in asked if name.lower().endswith(".sql")}

    def of(self, case: Case, saved: Mapping[str, str], *, files: bool = True) -> Fingerprint:
        """`saved` has the hash of each row's saved value. A run's files are known only once it is over."""
        keys, texts = self._named_by(case)
        if files and case.automated and self._settings.folders.asked:
            text = _one_text([*case.files, *texts])
            keys += [f"file {name}" for name in self._settings.folders.asked if name.replace("\\", "/") in text]
            keys += self._unnamed_files if case.mentions or "${" in text or "sheet stages" in keys else []
        found = {key: self._hash(key) for key in keys}
        steps = [step for step in self._steps.get(case.row.case, ()) if step.row.row < case.row.row]
        for other in (*steps, *map(self._cases.__getitem__, case.depends_on)):
            found[f"case {other.id}"] = _with_saved(other.row, saved.get(other.id, ""))
            if other.id in saved:
                found[f"value {other.save_as}"] = saved[other.id]
        return found

    def _hash_of(self, key: str) -> str:
        if key == "day":
            return str(self._stamp.day)
        return self._stamp.settings.get(key) or hashed(self._contents.text(key))

    @cached_property
    def _unnamed_files(self) -> list[str]:
        """Those whose names were put together from variables. Any row with a variable may have read them."""
        text = _one_text(each for case in self._cases.values() for each in (*case.files, *self._named_by(case)[1]))
        return [f"file {name}" for name in self._settings.folders.asked if name.replace("\\", "/") not in text]

    def _named_by(self, case: Case) -> tuple[list[str], list[str]]:
        """What the row names, at first or second hand, and the text of those things that may name a file."""
        sides, contents = case.every_side, self._contents
        # With no sides, nothing tells where a person, a job or a trace looked.
        keys = _connections([side.connection for side in sides] if sides else self._settings.connections)
        texts = []
        for name in case.sheets:
            pattern = fill_in(name, partial(self._value_in, case)).casefold().strip()
            keys += [f"sheet {each}" for each in contents.data_sheets if fnmatchcase(each.strip(), pattern)]
        if "sheet stages" in keys:
            texts.append(contents.text("sheet stages"))
        if case.job:
            keys.append(f"job {case.job.name}")
            texts.append(repr(self._settings.jobs[case.job.name]))
        names = [*case.mentions, *variable_keys("\n".join(texts))]
        for name in names:  # It grows as definitions are found.
            if TODAY.fullmatch(name):
                keys.append("day")
            if f"variable {name}" not in keys:
                named = [f"variable {name}", f"query {name}"]
                keys += named
                texts.append("\n".join([self._given.get(name, ""), *map(contents.text, named)]))
                names += variable_keys(texts[-1])
        return keys, texts

    def _value_in(self, case: Case, name: str) -> str:
        """A wildcard, where only the run can tell."""
        value = self._given.get(key := variable_key(name)) or self._contents.text(f"variable {key}")
        return "*" if case.for_each or case.depends_on or "${" in value else value or "*"


class Present:
    """What things are now, for a copy whose latest run has this stamp."""

    def __init__(self, copy: Copy, contents: Contents, latest: Stamp, settings: Settings | None = None) -> None:
        """`settings` is None where they are those of the latest run, or cannot be seen."""
        self.unseen: dict[str, None] = {}  # The files that are not there to be compared.
        self._copy, self._contents, self.latest = copy, contents, latest
        self._settings = settings_now(settings, latest) if settings else None
        self._holds = cache(self._still_holds)

    def changed(self, fingerprint: Fingerprint, stamp: Stamp) -> str:
        """The first thing that is not as it was for a verdict of this run."""
        for key, stored in fingerprint.items():
            kind, _, name = key.partition(" ")
            if kind == "file" and not matches(stored, "") and self._contents.lacks(name, stamp.home):
                return f"The file '{name}', which is no longer there,"
            if not self._holds(key, stored, key in stamp.flagged):
                return f"The {kind} '{name}'" if name else "The day that ${today} stands for"
        return ""

    def moved(self, case: Case, fingerprint: Fingerprint, stamp: Stamp) -> str:
        """A new connection with a usual name takes over the rows that name none."""
        if self._settings is None or not stamp.config or any(key.startswith("connection") for key in stamp.flagged):
            return ""
        used = _connections(side.connection for side in case.every_side)
        return "Its connection" if any(key not in fingerprint for key in used) else ""

    @cached_property
    def _cases(self) -> set[str]:
        return {_with_saved(line.row, line.record.saved if line.record else "") for line in self._copy.lines}

    def _still_holds(self, key: str, stored: str, flagged: bool) -> bool:
        kind, _, name = key.partition(" ")
        latest, settings = self.latest, self._settings
        if kind in ("case", "value"):  # Found by content, since a row may have no ID. A value is part of its case's.
            return kind == "value" or stored in self._cases
        if kind == "day":
            return stored == str(latest.day)
        if kind in _SETTINGS:
            if settings is not None and key in settings and key not in latest.flagged:
                if (text := settings[key]) is not None:
                    return matches(stored, text)
                return stored == latest.settings.get(key)
            if key in latest.settings and (settings is None or key in latest.flagged):
                return stored == latest.settings[key]
        text = self._contents.text(key)
        if text or matches(stored, text):
            return matches(stored, text)
        if kind == "file":
            self.unseen[name] = None
        return kind == "file" or flagged


def stamp_of(settings: Settings, started: datetime, as_of: date | None, variables: Iterable[str]) -> Stamp:
    """`variables` are the names that `--var` gave."""
    try:
        user = getpass.getuser()
    except (KeyError, OSError):  # A container's user may have no name.
        user = ""
    addresses = {name: settings.address(name) for name in settings.connections}
    hashes = _hashes(settings, settings.path.parent)
    flagged = (*_connections(settings.flagged), *(f"variable {variable_key(name)}" for name in variables))
    home, config = (settings.secrets.scrub(str(path)) for path in (settings.folders.home, settings.path))
    return Stamp(started, user, settings.environment, addresses, hashes, flagged, as_of, home, config)


def after_a_move(stamp: Stamp, settings: Settings, earlier: Stamp) -> Stamp:
    """A folder that was moved whole has the same database files. One that was copied has others."""
    old = Path(earlier.config).parent
    first = earlier.moved_from
    if earlier.config != stamp.config:  # Looking at another drive or share could send its host the tester's login.
        first = (first or str(old)) if old.anchor == settings.path.anchor and not os.path.lexists(old) else ""
    return replace(stamp, settings=_hashes(settings, Path(first)), moved_from=first) if first else stamp


def _hashes(settings: Settings, folder: Path) -> dict[str, str]:
    return {key: hashed(text, settings.secrets.scrub(text) != text) for key, text in _described(settings, folder)}


def settings_now(settings: Settings, stamp: Stamp) -> dict[str, str | None]:
    """None for one that needs an environment variable which is not set here.

    Database files are placed as they were for the stamp's run, so that a folder can be moved whole.
    """
    moved = settings.secrets.scrub(str(settings.path)) != stamp.config
    folder = Path(stamp.moved_from or (Path(stamp.config) if moved else settings.path).parent)
    return {key: None if "${env:" in text else text for key, text in _described(settings, folder)}


def _described(settings: Settings, folder: Path) -> Iterator[tuple[str, str]]:
    for name, connection in settings.connections.items():
        url = connection.address.with_file(lambda file: os.path.normpath(folder / file))
        parts = _IN_URL.sub(r"\1", url), connection.timezone, connection.init_sql, _public(connection.connect_args)
        yield f"connection {name.casefold()}", repr(parts)
    for name, job in settings.jobs.items():
        yield f"job {name}", repr(_public(to_builtins(job)))
    for name, value in settings.variables.items():
        yield f"variable {variable_key(name)}", value


def _public(keys: dict[str, object]) -> list[tuple[str, object]]:
    return sorted(item for item in keys.items() if item[1] and not re.search(_PASSWORD, item[0], re.IGNORECASE))
