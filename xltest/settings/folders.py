"""Which files a workbook may read."""

import glob
import os
from collections.abc import Iterable
from pathlib import Path

from xltest.model.problems import CannotCheck, NotFound


class Folders:
    def __init__(self, home: Path, others: Iterable[Path] = (), settings_file: Path | None = None) -> None:
        self.home = home.resolve()
        others = list(others)
        self._allowed = [self.home, *(folder.resolve() for folder in others)]
        self._as_typed = [*self._allowed, *(Path(os.path.normpath(each.absolute())) for each in (home, *others))]
        self._settings_file = settings_file

    def find(self, pattern: str) -> list[Path]:
        """The files that a path from the workbook names, in order. `*` and `?` are wildcards."""
        # Testers on Windows type backslashes, and the same workbook is then run on a Linux server.
        typed = Path(os.path.normpath(self.home / pattern.strip().replace("\\", "/")))
        # Judged by its spelling first: merely looking at \\host\share would send that host the tester's login.
        root = self._vet(typed, self._as_typed, pattern)
        wild = str(typed.relative_to(root)).replace("[", "[[]")
        found = [root / name for name in sorted(glob.glob(wild, root_dir=root))]  # noqa: PTH207
        files = [path.resolve() for path in found if path.is_file() and not path.name.startswith("~$")]
        for path in files:
            self._vet(path, self._allowed, pattern)
            if self._settings_file and self._settings_file.exists() and path.samefile(self._settings_file):
                raise _private(pattern)
        if not files:
            raise NotFound(f"There is no file '{pattern}'. Paths start from the workbook's folder.")
        return files

    def _vet(self, path: Path, allowed: list[Path], pattern: str) -> Path:
        roots = [folder for folder in allowed if path.is_relative_to(folder)]
        if not roots:
            raise CannotCheck(
                f"'{pattern}' is outside the folders that may be read. Add its folder to 'folders' in xltest.toml."
            )
        root = max(roots, key=lambda folder: len(folder.parts))
        if any(part.startswith(".") or ".toml" in part.lower() for part in path.relative_to(root).parts):
            raise _private(pattern)
        return root


def _private(pattern: str) -> CannotCheck:
    return CannotCheck(f"'{pattern}' may not be read: settings files and dotfiles are never readable.")
