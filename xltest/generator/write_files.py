"""`xltest init`, and writing its files or those of `generate` without replacing any."""

import os
from collections.abc import Iterable, Mapping
from contextlib import closing, suppress
from pathlib import Path

from msgspec import Struct

from xltest.model.problems import CannotRun
from xltest.workspace.new_files import create_file


class Written(Struct, frozen=True):
    paths: tuple[Path, ...]  # The workbook comes first.
    summary: str
    notices: tuple[str, ...] = ()


def refuse_existing(paths: Iterable[Path], remedy: str) -> None:
    for path in paths:
        if os.path.lexists(path):
            raise CannotRun(f"{path} already exists, and xltest never overwrites a file. {remedy}")


def write_new(files: Mapping[Path, bytes], remedy: str) -> None:
    """All of them or none."""
    refuse_existing(files, remedy)
    made: list[Path] = []
    try:
        for path, content in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            made.append(create_file(path.parent, [path.name], [content]))
    except BaseException as error:
        for each in made:
            with suppress(OSError):
                each.unlink()
        if isinstance(error, OSError):
            raise CannotRun(f"{path} cannot be written ({error.strerror}). {remedy}") from error
        raise


def init(folder: Path, *, checklist: bool = False) -> Written:
    templates = _templates()
    example = templates / "example"
    files = {
        "cases.xlsx": (templates / ("checklist.xlsx" if checklist else "cases.xlsx")).read_bytes(),
        "xltest.toml": (templates / "xltest.toml").read_bytes(),
        "example/orders.csv": (example / "orders.csv").read_bytes(),
        "example/load.py": (example / "load.py").read_bytes(),
        "example/source.db": _database(example / "shop.sql"),
        "example/target.db": _database(example / "shop.sql", example / "warehouse.sql"),
    }
    paths = {folder / name: content for name, content in files.items()}
    write_new(paths, "Choose another folder.")
    return Written(tuple(paths), f"{'the ETL checklist' if checklist else 'a workbook'}, its settings and an example")


def _templates() -> Path:
    """Inside the package once it is installed, and beside it in a checkout."""
    package = Path(__file__).parent.parent
    return package / "templates" if (package / "templates").is_dir() else package.parent / "templates"


def _database(*scripts: Path) -> bytes:
    import sqlite3

    with closing(sqlite3.connect(":memory:")) as database:
        for script in scripts:
            database.executescript(script.read_text(encoding="utf-8"))
        return database.serialize()
