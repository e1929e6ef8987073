import csv
import tracemalloc

import pytest

from xltest.model.problems import CannotCheck, CannotRun
from xltest.reports.evidence_files import write


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def evidence_of(project, new_database, *rows):
    """The evidence file of a case that expects no rows and gets these, of two texts each."""
    values = [", ".join("null" if text is None else f"'{text}'" for text in row) for row in rows]
    inserts = [f"insert into t values ({number}, {each})" for number, each in enumerate(values)]
    project.settings(shop=new_database("sqlite", "create table t (id integer, a text, b text)", *inserts))
    folder = project.folder / "new" / "folder"
    project.run(('select a, b as "=b" from t order by id', "No rows"), evidence=folder)
    (path,) = folder.iterdir()
    return path


def test_null_differs_from_empty_and_text_is_kept(project, new_database):
    path = evidence_of(project, new_database, (None, ""), ('say "hi",\r\n', "Peña "))
    assert path.read_bytes() == '\ufeff"a","\'=b"\r\n,""\r\n"say ""hi"",\r\n","Peña "\r\n'.encode()


def test_nothing_becomes_a_formula(project, new_database):
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\t=1", "\r=1", "＝1"]
    harmless = ["-12.50", "+3", "-1e-5", "a=b"]
    path = evidence_of(project, new_database, *((each, "x") for each in formulas + harmless))
    assert read(path) == [["a", "'=b"], *([f"'{each}", "x"] for each in formulas), *([each, "x"] for each in harmless)]


@pytest.mark.parametrize(
    ("case_id", "title", "name"),
    [
        ("T005.2", "Different rows", "T005.2-Different_rows.csv"),
        ("../../up", "a/b", "up-a_b.csv"),
        ("Sheet!12", 'C:\\x*?"<>|\n', "Sheet_12-C_x.csv"),
        ("NUL.1", "Rows", "_NUL.1-Rows.csv"),
        ("..", "", "evidence.csv"),
        ("語" * 300, "Rows", "語" * 26 + "-Rows.csv"),
    ],
)
def test_file_names_are_safe_everywhere(tmp_path, case_id, title, name):
    assert write(tmp_path, case_id, title, ["a"], []) == tmp_path / name


def test_no_file_is_overwritten(tmp_path):
    (tmp_path / "a_b-Rows.csv").write_text("mine")
    paths = [write(tmp_path, case_id, "Rows", [case_id], []) for case_id in ("a/b", "a!b")]
    assert {path.name: read(path) for path in paths} == {"a_b-Rows (2).csv": [["a/b"]], "a_b-Rows (3).csv": [["a!b"]]}
    assert (tmp_path / "a_b-Rows.csv").read_text() == "mine"


def test_rows_that_break_off_leave_no_short_file(tmp_path):
    def rows():
        yield ("1",)
        raise CannotCheck("Timed out.")

    with pytest.raises(CannotCheck):
        write(tmp_path, "T1", "Rows", ["a"], rows())
    assert list(tmp_path.iterdir()) == []


def test_an_unusable_folder_is_named(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(CannotRun, match="file: the evidence cannot be saved"):
        write(tmp_path / "file", "T1", "Rows", ["a"], [])


def test_rows_are_not_held(tmp_path):
    tracemalloc.start()
    path = write(tmp_path, "T1", "Rows", ["a"], ((f"{n:0500}",) for n in range(20_000)))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2_000_000 < 10_000_000 < path.stat().st_size
