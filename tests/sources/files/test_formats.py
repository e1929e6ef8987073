import json

import duckdb
import pytest

from xltest.sources.files import text_files

TABLE = [("id", "name"), ("1", "Peña"), ("2", None)]
RECORDS = '{"id": 1, "name": "Peña"}, {"id": 2}'
ELEMENTS = "<o><id>1</id><name>Peña</name></o><o><id>2</id><name/></o>"
FIXED = "widths=3,5"


SAME_ROWS = [
    ("a.txt", "id name \n  1Peña \n\n  2     \n", FIXED),
    ("a.txt", "id name\r\n1  Peña\r\n2\r\n", FIXED),
    (
        "a.dat",
        "HDR20260301\n  1Peña \n  2     \nTRL2\n",
        f"{FIXED}, columns=id,name, skip header=1, skip trailer=1",
    ),
    ("a.json", f"[{RECORDS}]", ""),
    ("a.JSON", f"\ufeff[\r\n{RECORDS}\r\n]\r\n", ""),
    ("a.json", f"[{RECORDS}]".encode("utf-16"), ""),
    ("a.json", f'{{"count": 2, "tags": ["x"], "data": {{"orders": [{RECORDS}]}}}}', ""),
    ("a.json", f'{{"errors": [], "orders": [{RECORDS}]}}', ""),
    ("a.json", f'{{"users": [{{"x": 1}}], "Orders": [{RECORDS}]}}', "record=orders"),
    ("a.jsonl", RECORDS.replace("}, ", "}\n\n"), ""),
    ("a.json", RECORDS.replace("}, ", "}\n"), ""),
    ("a.jsonl", "HDR\n" + RECORDS.replace("}, ", "}\n") + "\nTRL\n", "skip header=1, skip trailer=1"),
    ("a.xml", f"<all>{ELEMENTS}</all>", ""),
    ("a.xml", '<all xmlns="urn:x"><o id="1" name="Peña"/><!-- c --><o id="2"/></all>', ""),
    ("a.xml", f"<file><head><day>1</day></head><all>{ELEMENTS}</all></file>", ""),
    ("a.xml", f"<all>{ELEMENTS}<p x='1'/><p x='2'/></all>", "record=O"),
    ("a.xml", f'<?xml version="1.0" encoding="windows-1252"?><all>{ELEMENTS}</all>'.encode("cp1252"), ""),
    ("a.xml", f"<all>{ELEMENTS}</all>".encode("cp1252"), "encoding=cp1252"),
    ("a.xml", f"<all>{ELEMENTS}</all>".encode("utf-16"), ""),
]


def test_each_format_gives_the_same_rows(run_files, shown):
    assert [*map(shown, run_files(SAME_ROWS))] == [TABLE] * len(SAME_ROWS)


RECORD_SHAPES = [
    ("a.json", '{"id": 1, "tags": ["a"]}', [("id", "tags"), ("1", '["a"]')]),
    ("a.jsonl", '{"id": 1, "lines": [{"n": 1.10}]}', [("id", "lines"), ("1", '[{"n":1.10}]')]),
    ("a.json", '[{"a": null}, {"a": {"b": ""}}]', [("a.b",), (None,), ("",)]),
    ("a.json", '[{"n": 0.1234567890123456789012}, {"n": 1e3}]', [("n",), ("0.1234567890123456789012",), ("1000",)]),
    ("a.json", f'[{{"n": {10**40 + 1}}}]', [("n",), (str(10**40 + 1),)]),
    ("a.xml", "<all><id>1</id><id>2</id></all>", [("id",), ("1",), ("2",)]),
    ("a.xml", "<o><id>1</id><n> a &amp; <![CDATA[<b>]]></n></o>", [("id", "n"), ("1", " a & <b>")]),
    ("a.xml", "<all><o><id>1</id><l n='1'/><l n='2'/></o></all>", [("id", "l.n", "l.2.n"), ("1", "1", "2")]),
    (
        "a.xml",
        "<all><o><p cur='EUR'>5</p><t>a</t><t>b</t></o></all>",
        [("p.cur", "p", "t", "t.2"), ("EUR", "5", "a", "b")],
    ),
]


def test_nothing_of_a_record_is_lost(run_files, shown):
    results = run_files([(name, content, "") for name, content, _ in RECORD_SHAPES])
    assert [*map(shown, results)] == [table for *_, table in RECORD_SHAPES]


def test_a_document_may_have_no_records(run_files):
    files = [("a.json", "[]", ""), ("a.json", '{"rows": []}', ""), ("a.jsonl", "", ""), ("a.xml", "<all/>", "")]
    assert [each.verdict for each in run_files(files, "No rows")] == ["Pass"] * len(files)


def test_each_json_value_keeps_its_own_type(read):
    assert read("a.json", '[{"v": "007"}, {"v": 7}, {"v": true}]') == [("v",), ("t007",), ("i7",), ("btrue",)]


@pytest.mark.parametrize("indent", [None, 1])
def test_json_is_read_across_blocks_and_a_late_field_is_a_column(read, monkeypatch, indent):
    monkeypatch.setattr(text_files, "BLOCK", 7)
    records = [{"n": 10**9 + number} for number in range(1500)] + [{"late": "x"}]
    table = read("a.json", json.dumps({"size": 1234567.25, "rows": records}, indent=indent))
    assert table == [("n", "late"), *((str(10**9 + number), None) for number in range(1500)), (None, "x")]


def test_a_late_list_makes_its_whole_column_json(read):
    table = read("a.jsonl", '{"a": "x", "b": null}\n' * 2500 + '{"a": [1], "b": {"c": 2}}')
    assert (table[0], table[1], table[-1], len(table)) == (("a", "b.c"), ('"x"', None), ("[1]", "2"), 2502)


def test_json_lines_with_long_records_is_not_taken_for_one_document(assert_refused, monkeypatch):
    monkeypatch.setattr(text_files, "BLOCK", 7)
    assert_refused([("a.json", '{"id": 1, "l": [{"n": 1}]}\n{"id": 2, "l": []}', "", "more than one document")])


BOMB = '<!DOCTYPE a [<!ENTITY x "hush"><!ENTITY y "&x;&x;">]><a><b>&y;</b></a>'


NO_TABLES = [
    ("a.txt", "id name \n  1Peña hush\n", FIXED, "a.txt, line 2: it has 12 characters, but the widths add up to 8"),
    ("a.txt", "id name \n  1Peña \n  2Desk \nT2\n", FIXED, "line 4: it has 2 characters"),
    ("a.txt", "  1Peña \n", FIXED, "looks like data"),
    ("a.txt", "x", f"{FIXED}, columns=id", "2 widths but 1 column"),
    ("a.json", '[{"a": 1},\n{"a": hush}]', "", "a.json, line 2: this is not JSON"),
    ("a.json", '[{"a": 1},\n{"a": 2}', "", "line 2: this is not JSON"),
    ("a.jsonl", '{"a": 1}\n{"a": "hush', "", "line 2: this is not JSON"),
    ("a.json", '[{"a": 1, "a": 2}]', "", "the same key twice"),
    ("a.json", '[{"a.b": 1, "a": {"b": 2}}]', "", "the same key twice"),
    ("a.json", '[{"a": 1e999999999}]', "", "exponent"),
    ("a.json", '[{"a": "\\ud83d"}]', "", "half of a character"),
    ("a.json", "[[1, 2]]", "", "must be objects"),
    ("a.json", "[" * 100_000, "", "nested too deeply"),
    ("a.json", '{"a": [{"x": 1}], "b": [{"x": 2}]}', "", "several lists.*record=a"),
    ("a.json", '{"orders": [{"x": 1}]}', "record=order", "Did you mean 'orders'"),
    ("a.xml", "<a>\n<b>hush</a>", "", "a.xml, line 2: this is not XML"),
    ("a.xml", "", "", "this is not XML"),
    ("a.xml", BOMB, "", "entities are not read"),
    ("a.xml", '<!DOCTYPE a [<!ENTITY x SYSTEM "a.xml">]><a><b>&x;</b></a>', "", "entities are not read"),
    ("a.xml", '<!DOCTYPE a SYSTEM "a.dtd"><a><b>&x;</b></a>', "", "entities are not read"),
    ("a.xml", "<a>" * 1000, "", "nested too deeply"),
    ("a.xml", f"<all>{ELEMENTS}<p x='1'/><p x='2'/></all>", "", "several kinds of record.*record=o"),
    ("a.xml", f"<all>{ELEMENTS}</all>", "record=order", "no element 'order'"),
    ("a.parquet", "hush", "", "a.parquet cannot be read as Parquet"),
    ("a.xlsx", "hush", "", "a.xlsx cannot be read as a workbook"),
    ("a.jsonl", "\n".join(f'{{"key{number}": 1}}' for number in range(16_385)), "", "over 16,384 different fields"),
    ("a.xls", "hush", "", "Save it as .xlsx"),
    ("a.csv.gz", "hush", "", "Unpack it"),
]


def test_a_file_that_is_no_table_gets_a_message(assert_refused):
    assert_refused(NO_TABLES)


def test_parquet_keeps_its_types_and_gains_no_column_from_its_folder(project, shown):
    query = "select 9007199254740993 i, 0.123456789012345678::decimal(38, 18) n, date '9999-12-31' d, '' t, null::int e"
    duckdb.sql(query).write_parquet(str(project.file("day=1/a[1].parquet", "")))
    spelt = "i | n | d | e\n9007199254740993.0 | .1234567890123456780 | 31-Dec-9999 | NULL"
    seen, typed = project.run(
        ("File: day=1/a[1].parquet", "Look at it"), ("File: day=1/a[1].parquet\nIgnore: t", spelt)
    )
    assert shown(seen) == [(*"indte",), ("9007199254740993", "0.123456789012345678", "9999-12-31", "", None)]
    assert typed.verdict == "Pass"


def test_a_parquet_decimal_of_over_38_digits_is_refused(assert_refused, tmp_path):
    path = tmp_path / "wide.parquet"
    duckdb.sql("select 1.5::decimal(38, 2) as amount").write_parquet(str(path))
    # DuckDB cannot write one, so the precision is changed in the file's footer, where 38 is stored as 0x4c.
    assert_refused(
        [(path.name, path.read_bytes().replace(b"\x15\x4c", b"\x15\x4e"), "", "'amount' has over 38 digits")]
    )


@pytest.mark.parametrize(("files", "size"), [(2, 1), (3, 60), (2, 150), (12, 150)])
def test_several_files_pair_their_columns_by_name(read, files, size):
    contents = ["Order ID,v\n" + "1,a\n" * size, "v;order_id\n" + "b;2\n" * size] * 6
    arguments = [each for number in range(files) for each in (f"{number}.csv", contents[number])]
    names, *rows = read(*arguments, "empty.csv", "", "header.csv", "v,order id\n")
    assert names == ("Order ID", "v")
    assert rows == [row for row in [("1", "a"), ("2", "b")] * 6 for _ in range(size)][: files * size]


@pytest.mark.parametrize("size", [1, 150])
def test_files_of_different_types_keep_each_value_as_it_was(read, size):
    table = read("a.jsonl", '{"v": 7}\n' * size, "b.csv", "v\n007\n", "c.json", '[{"v": null}]')
    assert table == [("v",), *[("i7",)] * size, ("t007",), (None,)]


def test_a_file_that_lacks_a_column_is_named(project):
    project.file("a.csv", "id,v\n1,2\n")
    project.file("b.csv", "id\n1\n")
    (result,) = project.run(("File: *.csv", "2 rows"))
    assert "a.csv and b.csv do not have the same columns: only one has 'v'" in result.actual


def test_a_typed_table_is_text(project, shown):
    project.file("a.csv", "id\n1\n")
    (result,) = project.run(("Source: id | note\n007 |\n2 | NULL\nTarget: a.csv", "Look at it"))
    assert shown(result) == [("id", "note"), ("007", None), ("2", None)]


def test_every_ending_that_is_read_makes_a_files_name(project):
    endings = ["pq", "parq", "parquet", "PQ"]
    project.file("a.csv", "id\n1\n")
    for number, ending in enumerate(endings):
        duckdb.sql("select 1 as id").write_parquet(str(project.folder / f"o{number}.{ending}"))
    rows = [(f"Source: o{number}.{ending}\nTarget: a.csv", "Match") for number, ending in enumerate(endings)]
    assert [each.verdict for each in project.run(*rows)] == ["Pass"] * len(endings)
