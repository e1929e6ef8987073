"""Which files a workbook may read."""

import glob
import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path

from xltest.model.problems import CannotCheck, NotFound


class Folders:
    def __init__(self, home: Path, others: Iterable[Path] = (), settings_file: Path | None = None) -> None:
        self.home = home.resolve()
        others = list(others)
        self._allowed = [self.home, *(folder.resolve() for folder in others)]
        self._as_typed = [*self._allowed, *(Path(os.path.normpath(each.absolute())) for each in (home, *others))]
        self._settings_file = settings_file
        self.asked: set[str] = set()  # Every path that was looked for, so that verdicts can rest on the files.

    def find(self, pattern: str, doubt: Callable[[str], object] = len) -> list[Path]:
        """The files that a path from the workbook names, in order. `*` and `?` are wildcards.

        `doubt` is told why there may be a file that the tester meant and that was not found.
        """
        self.asked.add(pattern.strip())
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
        if why := _missed(root, typed.relative_to(root), found) or ("" if files else _unsearched(root, wild, found)):
            doubt(f"'{pattern}' {why}")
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


def _missed(root: Path, typed: Path, found: list[Path]) -> str:
    if "**" in typed.parts[:-1]:
        return "looks only one folder down for **. Write */ for each level."
    if found and not re.search(r"[*?]", str(typed)):
        return ""
    # Windows ignores letter case, and the same workbook is then run on a Linux server.
    either = re.sub(r"[^\W\d_]|\[", lambda sign: f"[{sign[0]}{sign[0].swapcase()[0]}]", str(typed))
    others = {root / name for name in glob.glob(either, root_dir=root)}.difference(found)  # noqa: PTH207
    # Where the disk ignores letter case, one file can be found under two spellings.
    missed = [path for path in others if path.is_file() and not path.name.startswith("~$")]
    known = {(status.st_dev, status.st_ino) for status in (path.stat() for path in found if missed and path.is_file())}
    if missed := [path for path in missed if ((status := path.stat()).st_dev, status.st_ino) not in known]:
        return f"misses {min(missed).relative_to(root)} over its letter case. Rename the file, or change the path."
    return ""


def _unsearched(root: Path, wild: str, found: list[Path]) -> str:
    """Why finding no file does not show that there is none."""
    folder, name = os.path.split(wild)
    folders = [root / each for each in glob.glob(folder or ".", root_dir=root)]  # noqa: PTH207
    if not any(map(Path.is_dir, folders)):
        return "is in a folder that is not there. Check the path, which starts from the workbook's folder."
    if not all(os.access(each, os.R_OK | os.X_OK) for each in folders if each.is_dir()):
        return "is in a folder that cannot be opened. Ask for access."
    if any(not path.name.startswith("~$") for path in found):
        return "is a folder or a broken link, not a file. For the files in a folder, end its name with /*."
    if re.search(r"""[][{}<>|%$:"]|(?i:yyyy|yymm|mmdd|ddmm)|\.\w+[,; ]""", name):
        return "was looked for as one name, letter for letter. Only * and ? are wildcards."
    if "." not in name and glob.glob(wild + ".*", root_dir=root):  # noqa: PTH207
        return "has no ending, and a file of that name has one. Add it, as in .csv."
    return ""


def _private(pattern: str) -> CannotCheck:
    return CannotCheck(f"'{pattern}' may not be read: settings files and dotfiles are never readable.")
