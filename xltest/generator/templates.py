"""`xltest init`: a workbook, its settings, and an example that needs no server."""

from contextlib import closing
from pathlib import Path

from xltest.generator.new_files import Written, write_new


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
