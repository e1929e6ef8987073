"""What many tests do: lay out a tester's folder, run xltest in it, and open the copy."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import openpyxl
import pytest

import xltest
from tests import servers

ROOT = Path(__file__).parent.parent
HEADER = ["ID", "Purpose", "Input", "Expected", "Tolerance"]


@contextmanager
def needed():
    """Skip the test if a program that it needs is missing, except in CI."""
    try:
        yield
    except servers.NotInstalled as missing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(missing))


def write_workbook(path, sheets):
    """Sheets by name, each a list of rows. Text stays text even if it starts with `=`."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for number, row in enumerate(rows, 1):
            for column, value in enumerate(row, 1):
                if value not in ("", None):
                    cell = sheet.cell(number, column, value)
                    cell.data_type = "s" if isinstance(value, str) else cell.data_type
    book.save(path)
    return path


def through_libreoffice(path, folder, to="xlsx"):
    """Open a workbook in LibreOffice and save it into another folder."""
    with needed():
        soffice = servers.program("soffice", "libreoffice-calc")
    with tempfile.TemporaryDirectory() as profile:
        command = [soffice, f"-env:UserInstallation={Path(profile).as_uri()}", "--headless", "--convert-to", to]
        subprocess.run([*command, "--outdir", str(folder), str(path)], check=True, capture_output=True, timeout=300)
    saved = Path(folder) / f"{Path(path).stem}.{to}"
    assert saved.exists(), f"LibreOffice could not open {path}"
    return saved


class Project:
    """A tester's folder."""

    def __init__(self, folder):
        self.folder = folder
        self.workbook = folder / "cases.xlsx"

    def settings(self, text="", writable=False, **urls):
        for name, url in urls.items():
            text += f"\n[connections.{name}]\nurl = {json.dumps(url)}\nwritable = {json.dumps(writable)}\n"
        self.file("xltest.toml", text.replace('"PYTHON"', json.dumps(sys.executable)))

    def file(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    def cases(self, *rows, **sheets):
        """Rows of (Input, Expected[, Tolerance]), which get the IDs T1, T2 and so on."""
        table = [HEADER, *([f"T{number}", f"Case {number}", *row] for number, row in enumerate(rows, 1))]
        return write_workbook(self.workbook, {"Cases": table, **sheets})

    def run(self, *rows, sheets=None, **options):
        """Write these cases and run them through the API. Gives their results."""
        return xltest.run(self.cases(*rows, **sheets or {}), **options).results

    def command(self, *arguments, **how):
        command = [sys.executable, "-m", "xltest", *map(str, arguments)]
        return subprocess.run(command, cwd=self.folder, capture_output=True, encoding="utf-8", timeout=300, **how)
