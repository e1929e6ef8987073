import csv
import io
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from xltest.model.problems import CannotCheck
from xltest.sources.files import delimited, text_files

CLEAN = "id,name,price\n007,Peña,7.50\n2,Desk,\n"
TABLE = [("id", "name", "price"), ("007", "Peña", "7.50"), ("2", "Desk", None)]
AS_SAVED = {
    "clean": CLEAN,
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "sep line": "sep=^\n" + CLEAN.replace(",", "^"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "doubled cr": CLEAN.replace("\n", "\r\r\n"),
    "mixed line ends": CLEAN.replace("\n", "\r\n", 1),
    "no last line end": CLEAN.rstrip(),
    "ctrl-z": CLEAN + "\x1a",
    "bom": "\ufeff" + CLEAN,
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "utf-32": CLEAN.encode("utf-32"),
    "utf-32 big-endian": ("\ufeff" + CLEAN).encode("utf-32-be"),
    "all quoted": '"id","name","price"\n"007","Peña","7.50"\n"2","Desk",""\n',
    "title": "Orders of March\n" + CLEAN,
    "padded title": "Orders,,\n,,\n" + CLEAN,
    "title with a comma": "Orders, March 2026\n" + CLEAN,
    "title with a comma, semicolons": "Orders, March 2026\n" + CLEAN.replace(",", ";"),
    "labels": "Orders\nExported,2026-03-01\nBy,QA\n\n" + CLEAN,
    "remark": "# made by a,b\n" + CLEAN,
    "blank lines": "\n" + CLEAN.replace("\n", "\n\n") + " \n",
    "empty rows": CLEAN.replace("\n", "\n,,\n"),
    "trailing columns": CLEAN.replace("\n", ",,\n"),
    "trailing delimiter in the header": CLEAN.replace("\n", ",\n", 1),
    "trailing delimiter in the rows": "id,name,price\n007,Peña,7.50,\n2,Desk,,\n",
    "leading column": ",id,name,price\n,007,Peña,7.50\n,2,Desk,\n",
    "spaces around names": " id ,name , price\n007,Peña,7.50\n2,Desk,\n",
    "spaces after commas": 'id, name, price\n007, "Peña", 7.50\n2, Desk,\n',
}


@pytest.fixture(params=["whole", "in small blocks"])
def blocks(request, monkeypatch):
    if request.param != "whole":
        monkeypatch.setattr(text_files, "BLOCK", 500)


def test_a_file_as_people_save_it_gives_the_same_rows(run_files, shown):
    results = run_files([("a.csv", content, "") for content in AS_SAVED.values()])
    assert dict(zip(AS_SAVED, map(shown, results), strict=True)) == dict.fromkeys(AS_SAVED, TABLE)


WITH_OPTIONS = [
    (CLEAN.encode("cp1252"), "encoding=cp1252"),
    (CLEAN.encode("cp037"), "encoding=cp037"),
    ("\ufeff" + CLEAN, "encoding=cp1252"),
    (CLEAN.replace(",", "~|~"), "delimiter=~|~"),
    (CLEAN.replace(",", "¦"), "delimiter=¦"),
    ('H,"1\nH,2,3\n' + CLEAN + "T,2\n\nEOF\n\n", "skip header=2, skip trailer=2"),
    (CLEAN.partition("\n")[2], "columns=id,name,price"),
    (CLEAN, "columns=id,name,price"),
    (CLEAN.replace("id", "no"), "columns=id,name,price, skip header=1"),
]


def test_options_settle_the_rest(run_files, shown):
    assert [*map(shown, run_files([("a.txt", *each) for each in WITH_OPTIONS]))] == [TABLE] * len(WITH_OPTIONS)


AS_WRITTEN = [
    ("v\ra\rb", [("v",), ("a",), ("b",)]),
    ("id;price\n1;7,50\n2;8,25\n", [("id", "price"), ("1", "7,50"), ("2", "8,25")]),
    ('id,note\n1,"a;b;c"\n', [("id", "note"), ("1", "a;b;c")]),
    ('a,b\n5" nail," x\r\n\n""y"""\n', [("a", "b"), ('5" nail', ' x\r\n\n"y"')]),
    ("a,b\n x ,NULL\n#1,\\N\n", [("a", "b"), (" x ", "NULL"), ("#1", "\\N")]),
    ("email\na\n\nb\n\n", [("email",), ("a",), (None,), ("b",)]),
    ('email\na\n""\n', [("email",), ("a",), (None,)]),
    (",v\n0,a\n", [("column 1", "v"), ("0", "a")]),
    ("land,2025,2026\nFR,1,2\n", [("land", "2025", "2026"), ("FR", "1", "2")]),
    ("#id,name\n1,a\n", [("#id", "name"), ("1", "a")]),
    ("a,b\nx,\n\ny,z\n", [("a", "b"), ("x", None), ("y", "z")]),
]


def test_values_are_handed_on_as_written(run_files, shown):
    results = run_files([("a.csv", content, "") for content, _ in AS_WRITTEN])
    assert [*map(shown, results)] == [table for _, table in AS_WRITTEN]


def test_a_file_with_no_records_has_only_the_columns_that_it_names(run_files):
    files = [("a.csv", content, "") for content in ("", "\n\n", "id,name\n", "Orders of March\nid,name\n")]
    assert [each.verdict for each in run_files(files, "No rows")] == ["Pass"] * 4
    assert [each.verdict for each in run_files(files, "has columns id, name")] == ["Fail", "Fail", "Pass", "Pass"]


MANY = "".join(f"{number},x,y\n" for number in range(300))


FAULTS = [
    (CLEAN + "3,hush\n4,a,b\n", "", "a.csv, line 4: it has 2 fields, but there are 3 columns"),
    (CLEAN + "3,hush,a,b\n", "", "line 4: it has 4 fields"),
    (CLEAN + "3,hush,John,\n", "", "line 4: it has 4 fields"),
    (CLEAN + "Total hush\n", "", "skip trailer="),
    ("a,b\n1,2,hush\n3,4,5\n", "", "line 2: it has 3 fields"),
    ("a;b\n1\n2\n", "", "line 2: it has 1 field,"),
    ("email\na\nb\nc,hush\n", "", "line 4: it has 2 fields"),
    ("email\nc,hush\na\nb\n", "", "line 2: it has 2 fields"),
    ("id,name\n1,a\n\nx,b,hush\n", "", "line 4: it has 3 fields"),
    ("amount\n7,50\n8,25\n", "", "line 2: it has 2 fields"),
    ("name\nSmith, John\nLee, Ann\n", "", "line 2: it has 2 fields"),
    ('T\n\na,b,c\n1,"x\ny",z\n' + MANY + "hush\n" + MANY, "", "line 306: it has 1 field,"),
    (CLEAN + '3,"hush,1\n' + MANY, "", "line 4: a value opens with a quote"),
    (CLEAN + '3,"hush" x,1\n', "", "line 4: a value opens with a quote"),
    ('"id,name\n1,hush\n', "", "line 1"),
    (CLEAN.encode("cp1252"), "", "a.csv, line 2: this is not UTF-8 text.*encoding="),
    (("a,b,c\n" + MANY + "é,a,b\n").encode("cp1252"), "", "line 302: this is not UTF-8"),
    (CLEAN.encode("utf-16-le"), "", "this is not UTF-8"),
    (b"a\0,\0b\0", "", "line 1: this is not UTF-8"),
    (CLEAN, "encoding=klingon", "no encoding 'klingon'"),
    (CLEAN, "encoding=hex", "no encoding 'hex'"),
    ("1,hush\n2,b\n", "", "line 1 looks like data.*columns="),
    ("Order ID,order_id\n1,2\n", "", "columns 1 and 2 have the same name"),
    (CLEAN, "skip trailer=4", "shorter than its trailer"),
    (CLEAN, "skip header=4", "shorter than its header"),
]


def test_a_fault_is_named_by_file_and_line(assert_refused, blocks):
    assert_refused([("a.csv", *each) for each in FAULTS])


def test_a_long_header_and_trailer_are_skipped_whatever_the_block_size(run_files, blocks):
    content = "junk\n" * 40 + "a,b,c\n" + MANY + "junk\n" * 400
    assert run_files([("a.csv", content, "skip header=40, skip trailer=400")], "300 rows")[0].verdict == "Pass"


def test_a_semicolon_is_a_hint_that_a_point_may_not_be_the_decimal_mark(run_files):
    results = run_files([("a.csv", f"id{mark}price\n1{mark}1.500\n", "") for mark in ",;"], "price < 2")
    assert [each.verdict == "Pass" for each in results] == [True, False]


def test_a_value_of_megabytes_is_read(read):
    assert read("a.csv", "a,b,c\n" + MANY + f"1,{'é' * 3_000_000},2\n")[-1] == ("1", "é" * 3_000_000, "2")


def test_a_file_without_line_breaks_is_refused_before_it_fills_memory(run_files):
    assert "over 16,777,216 characters" in run_files([("a.csv", "x" * 17_000_000, "")])[0].actual


def test_rows_stay_as_they_were_when_a_job_rewrites_the_file(project):
    project.file("a.csv", "a,b,c\n" + MANY)
    project.file("edit.py", "text = open('a.csv').read(); open('a.csv', 'w').write(text.replace('299,x', '299,z'))")
    project.settings('[jobs.edit]\ncommand = ["PYTHON", "edit.py"]')
    assert [each.verdict for each in project.run(*[("Run: edit\nFile: a.csv", "Unchanged")] * 2)] == ["Fail", "Pass"]


def test_a_small_file_does_not_start_duckdb(project):
    project.file("a.csv", CLEAN)
    project.cases(("File: a.csv", "2 rows"))
    program = "import sys, xltest; print(xltest.run('cases.xlsx').results[0].verdict, 'duckdb' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], cwd=project.folder, text=True) == "Pass False\n"


@settings(max_examples=60)
@given(
    st.lists(st.tuples(*[st.text('ab ,;"\r\n\t\\é\ufeff\0#', max_size=4)] * 2), min_size=1, max_size=8),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(",;\t|"),
)
def test_whatever_is_written_is_read_back(read, blocks, rows, quoting, delimiter):
    rows = [(*row, "k") for row in rows] * 101
    written = io.StringIO()
    csv.writer(written, delimiter=delimiter, quoting=quoting).writerows([("a", "b", "c"), *rows])
    assert read("a.csv", written.getvalue())[1:] == [tuple(value or None for value in row) for row in rows]


@settings(max_examples=300)
@given(
    st.lists(st.sampled_from(["x", ",", ",", "\n", "\n", "\r\n", "\r", '"', '""', '"x"', " "]), max_size=12),
    st.integers(1, 3),
    st.booleans(),
)
def test_the_quick_route_agrees_with_the_csv_module(read, monkeypatch, pieces, width, trailing):
    end = ",\n" if trailing else "\n"
    good = ",".join("x" * width) + end
    content = ",".join("abc"[:width]) + "\n" + good * 101 + "".join(pieces) + end + good

    def outcome():
        try:
            return read("a.csv", content)
        except CannotCheck as error:
            return str(error)

    quick = outcome()
    with monkeypatch.context() as patch:
        patch.setattr(delimited.RegularBlocks, "clean", lambda *_: None)
        assert quick == outcome()


@settings(max_examples=300)
@given(st.text('a1 ,;|\t"\r\n#:\0\x1a', max_size=30), st.sampled_from([{}, {"skip_trailer": 1}, {"widths": (1, 2)}]))
def test_any_text_gives_rows_or_a_message(read, content, options):
    try:
        names, *rows = read("a.csv", content, **options)
    except CannotCheck as error:
        assert "a.csv" in str(error)
    else:
        assert all(len(row) == len(names) for row in rows)
