"""A file that may have been misread does not pass, and one that plainly was not still does."""

import os
import random
from datetime import date, datetime, timedelta

import pytest
import xlsxwriter

from tests.support import write_workbook
from xltest.sources.files import delimited, register

MANY = "".join(f"{number},bed {number},{number % 7}\n" for number in range(1, 30_001))
WARD = "id,bed,nights\n"
FIXED = "widths=3,4, columns=id,dose"

# The file's name and text, Options, Expected, and words of the message.
STOPPED = [
    ("a.log", "OUT_OF_MEMORY\n", "", "No rows", "may be a record"),
    ("a.csv", "UAE,Dubai\nOman,Muscat\n", "", "1 row", "may be a record"),
    ("a.csv", "herb,use\nsage,tea\n", "", "No duplicates\n1 row", "may be a record"),
    ("a.csv", "sage,NULL\nmint,sauce\n", "", "No nulls", "may be a record"),
    ("a.csv", "sage,tea\nmint,sauce\nsage,tea\n", "", "No duplicates", "comes again"),
    ("a.csv", WARD + "1,\\N,2\n", "", "bed is not blank", "Export NULL"),
    ("a.log", "FATAL: out of disk space\n", "", "No rows", "may be a record"),
    ("a.log", "Error reading file\n", "", "No rows", "may be a record"),
    ("a.csv", "Order 17,refused\n", "", "No rows", "may be a record"),
    ("a.csv", "D,Omar Aziz\n", "", "No rows", "may be a record"),
    ("a.csv", WARD + MANY + "Total,,9\n", "", "30001 rows", "skip trailer="),
    ("a.log", "Aborted\n", "", "No rows", "skip header=0"),
    ("a.csv", "Okafor,invalid date\n", "", "No rows", "may be a record"),
    ("a.csv", "kim@example.org,bounced\n", "", "No rows", "may be a record"),
    ("a.csv", "B12,Ines\nB13,Omar\n", "", "1 row", "columns="),
    ("a.csv", "Ines,Porto\nOmar,Cairo\n", "", "1 row", "may be a record"),
    ("a.csv", "Ines,41\nOmar,7\n", "", "1 row", "may be a record"),
    ("a.csv", "HDR\n1,Ines\n2,Omar\n", "skip header=1", "1 row", "may be a record"),
    ("a.csv", "1,Ines\n2,Omar\n", "skip header=1, columns=id,name", "1 row", "reads as a record"),
    ("a.csv", "no,name\n1,Ines\n", "columns=id,patient", "2 rows", "reads as column names"),
    ("a.csv", "id,name\n--,----\n1,Ines\n", "", "2 rows", "underlines"),
    ("a.csv", WARD + "1,a,2\n" + WARD + "2,b,3\n", "", "3 rows", "comes again"),
    ("a.csv", WARD + MANY + '\ufeffID,"Bed",Nights\n', "", "not empty", "comes again"),
    ("a.csv", WARD + MANY + WARD + MANY, "skip header=1, columns=a,b,c", "not empty", "comes again"),
    ("a.txt", "id dose\n  1  20\nid dose\n", "widths=3,4", "2 rows", "comes again"),
    ("a.csv", WARD + "1,a,2\n2,b,-3\n", "skip trailer=1", "nights > 0", "reads as a record"),
    ("a.csv", WARD + MANY + "T,30000\n", "skip trailer=2", "not empty", "reads as a record"),
    ("a.csv", "id,n\nT1,2\nT2,-3\n", "skip trailer=1", "n > 0", "reads as a record"),
    ("a.txt", "  1  20\n  2 -20\n", FIXED + ", skip trailer=1", "dose > 0", "reads as a record"),
    ("a.jsonl", '{"n": 1}\n{"n": -1}\n', "skip trailer=1", "n > 0", "record's keys"),
    ("a.txt", "id^bed\n1^\n2^b\n", "", "No nulls", "'^'"),
    ("a.txt", "id\x01bed\n1\x01\n", "", "No nulls", "delimiter="),
    ("a.txt", "id#|#bed#|#n\n1#|##|#2\n", "", "No nulls", "'#'"),
    ("a.txt", "id;bed\n1;\n", "delimiter=comma", "No nulls", "';'"),
    ("a.txt", "id   bed\n1\n2    b\n", "", "No nulls", "widths="),
    ("a.csv", WARD + '1,"big,2\n1,b,3\n2,6 ft",4\n', "", "id is unique", "runs over lines"),
    ("a.csv", WARD + MANY + '0,",2\n0,",3\n', "", "id is unique", "runs over lines"),
    ("a.csv", WARD + "1,NULL,2\n", "", "No nulls", "the word NULL"),
    ("a.csv", WARD + MANY + "0,\\N,2\n", "", "bed is not null", "the word NULL"),
    ("a.csv", WARD + "1,a,2\n,,\n2,b,3\n", "", "2 rows", "skip empty rows"),
    ("a.csv", WARD + MANY + ",,\n" + MANY, "", "nights >= 0", "skip empty rows"),
    ("a.csv", WARD + '1,a,2\n"","",""\n', "", "1 row", "only empty fields"),
    ("a.tsv", "id\tbed\n1\ta\n\t\n", "", "id is not null", "only empty fields"),
    ("a.txt", "  1  20\n       \n  2  30\n", FIXED, "No nulls", "only empty fields"),
    ("a.json", '{"beds": [], "wards": [{"n": 1}]}', "", "not empty", "record="),
    ("a.json", '{"beds": null, "errors": [{"n": 1}]}', "", "not empty", "record="),
    ("a.json", '{"refused": [4, 5], "warnings": []}', "", "No rows", "record="),
    ("a.json", '{"id": 4, "visits": [{"n": 1}, {"n": 2}]}', "", "2 rows", "record="),
    ("a.json", '{"beds": [], "wards": [{"n": 1}]}', "", "n > 0", "record="),
    ("a.json", '[{"beds": []}]', "", "1 row", "record="),
    ("a.xml", "<r><beds><b n='1'/><b n='1'/></beds></r>", "record=beds", "1 row", "record="),
    ("a.csv", "id,bed\n1,a\nBed,ID\n", "", "2 rows", "comes again"),
    ("a.json", '{"count": 0, "beds": null}', "", "not empty", "record="),
    ("a.xml", "<r><new><b n='1'/><b n='2'/></new><old><b n='-1'/></old></r>", "", "n > 0", "record="),
    ("a.xml", "<r><meta><day>1</day></meta><beds/></r>", "", "not empty", "record="),
    ("a.xml", "<r><day>1</day><beds/></r>", "", "not empty", "record="),
    ("a.xml", "<r><beds count='0'/></r>", "", "not empty", "record="),
    ("a.xml", "<stays><stay id='1'><night n='1'/><night n='2'/></stay></stays>", "", "2 rows", "record="),
    ("a.xml", "<r><beds><count>2</count><bed n='1'/><bed n='2'/></beds></r>", "", "1 row", "record="),
    ("a.xml", "<r><ward><b n='1'/><b n='2'/></ward><ward><b n='3'/></ward></r>", "", "2 rows", "record="),
]
PASSING = [
    ("a.csv", "DEPTNO,DNAME,LOC\n", "", "No rows"),
    ("a.csv", "herb,use\nsage,tea\nmint,sauce\n", "", "No duplicates\nNo nulls\nRecords exist"),
    ("a.csv", "hostname,os\nalpha,linux\n", "", "1 row"),
    ("a.csv", "Patient ID,Reject reason\n", "", "No rows"),
    ("a.csv", "Stadt,Land\n", "skip header=0", "No rows"),
    ("a.log", "FATAL: out of disk space\n", "", "Exists"),
    ("a.csv", "Stadt,Land\nBonn,Deutschland\n", "", "Stadt is unique"),
    ("a.csv", "stadt,land\nBonn,Deutschland\n", "", "1 row"),
    ("a.csv", "region,status\neast,open\nwest,open\n", "", "No duplicates"),
    ("a.csv", "country,2025,2026\nFR,1200,1300\n", "", "1 row"),
    ("a.csv", "id,address1,Q1\n1,High St,5\n", "", "1 row"),
    ("a.csv", "id,n\n1,2\nT,1\n", "skip trailer=1", "1 row"),
    ("a.csv", "name,n\nInes,2\nTotal,2\n", "skip trailer=1", "1 row"),
    ("a.csv", "id,n\n1,2\n\n(1 row affected)\n", "skip trailer=1", "1 row"),
    ("a.csv", "H|20260105\nD|4\nD|5\nT|2\n", "skip header=1, skip trailer=1, columns=kind,n", "2 rows"),
    ("a.csv", "no,name\n1,Ines\n", "skip header=1, columns=id,patient", "1 row"),
    ("a.txt", "HDR0105\n  1  20\nTRL0001\n", FIXED + ", skip header=1, skip trailer=1", "1 row"),
    ("a.jsonl", '{"n": 1}\n{"count": 1}\n', "skip trailer=1", "n > 0"),
    ("a.txt", "id~|~bed\n1~|~a\n", "delimiter=~|~", "No nulls"),
    ("a.txt", "Full name\nInes Faria\nOmar Aziz\n", "", "No nulls"),
    ("a.csv", "id,tags\n1,a|b\n2,c|d\n", "", "2 rows"),
    ("a.csv", WARD + '1,"by the\nwindow, left",2\n', "", "1 row"),
    ("a.csv", 'id,address\n1,"4 High St\nLeeds, UK"\n', "", "1 row"),
    ("a.csv", WARD + "1,NULL,2\n", "", "id is not null"),
    ("a.csv", "id,name\n1,Null\n", "", "No nulls"),
    ("a.csv", WARD + "1,a,2\n,,\n,,\n", "", "1 row"),
    ("a.csv", WARD + "1,a,2\n,,\n2,b,3\n", "", "id is unique"),
    ("a.csv", WARD + "1,a,2\n,,\n2,b,3\n", "skip empty rows", "2 rows\nNo nulls"),
    ("a.json", '{"errors": [], "beds": [{"n": 1}], "next": null, "batch_id": 3}', "", "1 row"),
    ("a.json", '{"count": 0, "beds": [], "meta": {"page": 1}}', "", "No rows"),
    ("a.json", '{"beds": [], "wards": [{"n": 1}]}', "record=wards", "1 row"),
    ("a.json", '{"id": 1, "tags": ["a"]}', "", "1 row"),
    ("a.xml", "<r><header><day>1</day></header><beds n='2'><bed n='1'/><bed n='2'/></beds></r>", "", "2 rows"),
    ("a.xml", "<beds><bed><n>1</n><notes>a</notes></bed></beds>", "", "1 row"),
    ("a.xml", "<r><s><id>1</id><n a='1'/><n a='2'/></s><s><id>2</id><n a='1'/></s></r>", "", "2 rows"),
    ("a.xml", "<r><new><b n='1'/><b n='2'/></new><old><b n='3'/></old></r>", "record=b", "3 rows"),
]


def run_each(project, table):
    for number, (name, text, *_) in enumerate(table):
        project.file(f"{number}/{name}", text)
    rows = [
        (f"File: {number}/{name}" + (options and f"\nOptions: {options}"), expected)
        for number, (name, _, options, expected, *_) in enumerate(table)
    ]
    return zip(table, project.run(*rows), strict=True)


def test_what_may_have_been_misread_is_named(project):
    results = run_each(project, STOPPED)
    assert not [(row[1][:70], r.actual) for row, r in results if r.verdict != "Review" or row[4] not in r.actual]


def test_what_is_plain_still_passes(project):
    assert not [(row[1], result.actual) for row, result in run_each(project, PASSING) if result.verdict != "Pass"]


def test_a_load_and_a_trace_do_not_pass_over_an_empty_record(project, new_database):
    project.settings(writable=True, target=new_database("sqlite", "create table stays (id, bed, nights)"))
    project.file("gap.csv", WARD + "1,a,2\n,,\n2,b,3\n")
    project.file("null.csv", WARD + ",a,2\n,,\n2,b,3\n")
    load = "Load: gap.csv into stays\nSQL: select count(*) from stays where id is null"
    results = project.run(
        (load, "0"),
        (load + "\nOptions: skip empty rows", "0"),
        ("Trace: id is null", "Reaches Feed"),
        ("Trace: id = 2", "Reaches Feed"),
        sheets={"Stages": [["Stage", "Input"], ["Feed", "File: null.csv"]]},
    )
    assert [result.verdict for result in results] == ["Review", "Pass", "Review", "Pass"]


def test_the_other_side_shows_whether_the_first_line_holds_names(project, new_database):
    project.settings(target=new_database("sqlite", "create table t (ort, land)", "insert into t values ('A', 'B')"))
    project.file("named.csv", "Ort,Land\nBonn,Deutschland\n")
    project.file("bare.csv", "Graz,Austria\nBonn,Deutschland\n")
    results = project.run(*((f"Source: {name}.csv\nTarget: t", "Counts match") for name in ("named", "bare")))
    assert [result.verdict for result in results] == ["Pass", "Review"]


def test_a_workbook_is_held_to_the_same(project):
    table = [["id", "dose"], [1, 5], [2, -5]]
    write_workbook(project.folder / "a.xlsx", {"Data": table})
    write_workbook(project.folder / "b.xlsx", {"Data": table * 2})
    write_workbook(project.folder / "c.xlsx", {"Data": [*table, ["Total", 0]]})
    results = project.run(
        ("File: a.xlsx\nOptions: skip trailer=1", "dose > 0"),
        ("File: b.xlsx", "5 rows"),
        ("Source: Sheet: Twice\nTarget: Sheet: Twice2", "Counts match"),
        ("File: c.xlsx\nOptions: skip trailer=1", "2 rows"),
        sheets={"Twice": table * 2, "Twice2": table[:1] + table[1:2] * 5},
    )
    assert [result.verdict for result in results] == ["Review", "Review", "Review", "Pass"]


@pytest.mark.parametrize(
    ("formula", "days_ago", "verdict"),
    [
        ("=TODAY()", 0, "Pass"),
        ("=TODAY()", 1, "Review"),
        ("=Setup!A1", 1, "Review"),
        ("=run_day", 1, "Review"),
        ("=Setup!A1", 0, "Pass"),
        ("=A2+1", 1, "Pass"),
    ],
)
def test_a_formula_over_today_holds_only_on_its_day(project, formula, days_ago, verdict):
    day = date.today() - timedelta(days_ago)
    serial = (day - date(1899, 12, 30)).days
    with xlsxwriter.Workbook(project.folder / "a.xlsx") as book:
        book.set_properties({"created": datetime(day.year, day.month, day.day, 12)})
        sheet = book.add_worksheet("Data")
        sheet.write_row(0, 0, ["id", "day"])
        sheet.write(1, 0, 1)
        sheet.write_formula(1, 1, formula, None, serial)
        book.add_worksheet("Setup").write_formula(0, 0, "=TODAY()", None, serial)
        book.define_name("run_day", "=Setup!$A$1")
    (result,) = project.run(("File: a.xlsx\nOptions: record=Data", "day > 0"))
    assert (result.verdict, "TODAY()" in result.actual) == (verdict, verdict == "Review")


def test_a_file_that_grows_while_it_is_read_does_not_pass(project):
    def read_beside_a_writer(path, options, space):
        rows = delimited.read(path, options, space)
        path.write_text("id\n1\n1\n")
        return rows

    register(read_beside_a_writer, ".growing")
    project.file("a.growing", "id\n1\n")
    (result,) = project.run(("File: a.growing", "id is unique"))
    assert (result.verdict, "changed while it was read" in result.actual) == ("Review", True)


def test_a_file_is_absent_only_where_it_could_have_been_found(project):
    project.file("out/left_1.csv", "id\n1\n")
    project.file("out/2026/03/deep.csv", "id\n1\n")
    unsure = ["uot/left_1.csv", "out/left_[0-9].csv", "out/left_{1,2}.csv", "out/left_1", "out/2026", "**/deep.csv"]
    unsure += ["out/left_YYYYMMDD.csv", "out/left_%.csv", "out/LEFT_*.csv", "out/a.csv, out/left_1.csv"]
    absent = ["out/left_2.csv", "out/deep*.csv", "out/*/left_1.csv", "gone.csv"]
    results = project.run(*((f"File: {path}", "Does not exist") for path in unsure + absent))
    assert [result.verdict == "Pass" for result in results] == [False] * len(unsure) + [True] * len(absent)


@pytest.mark.skipif(os.name == "nt", reason="Windows finds a file in any letter case.")
def test_a_file_that_a_wildcard_missed_over_letter_case_is_named(project):
    project.file("in/day_1.csv", "id\n1\n")
    project.file("in/DAY_2.csv", "id\n1\n")
    rows = ("File: in/day_*.csv", "id is unique"), ("SQL (local): select count(*) from 'in/day_*.csv'", "1")
    assert [(each.verdict, "DAY_2.csv" in each.actual) for each in project.run(*rows)] == [("Review", True)] * 2


def test_one_more_record_is_counted_or_stops_the_pass(project):
    """Only a blank line is harmless, and Excel's empty row at the end."""
    chance, rows, added = random.Random(12), [], []
    for number in range(120):
        mark, size, trailer = chance.choice(",;|\t"), chance.choice([2, 5, 150]), chance.random() < 0.3
        lines = [["id", "bed", "nights"], *([str(at), f"b{at}", str(at % 4)] for at in range(1, size + 1))]
        extra = chance.choice(
            [["0", "x", "1"], lines[0], lines[1], [""] * 3, ['""'] * 3, [r"\N"] * 3, ["0", '"', "1"], ["0", "x"], [""]]
        )
        place = chance.choice([0, 1, 2, len(lines), len(lines)])
        # As a last line, it stands where a trailer was announced and is missing.
        last = place == len(lines)
        lines.insert(place, extra)
        lines += [["TRL", str(size)]] if trailer and not last else []
        harmless = extra == [""] or (extra == [""] * 3 and (last or not place)) or (extra == ['""'] * 3 and not place)
        if not (harmless or (trailer and last and len(extra) < 3)):
            project.file(f"{number}.csv", "".join(mark.join(line) + "\n" for line in lines))
            rows.append((f"File: {number}.csv" + "\nOptions: skip trailer=1" * trailer, f"{size} rows"))
            added.append((extra, place, mark, trailer))
    assert len(rows) > 60
    assert not [what for what, result in zip(added, project.run(*rows), strict=True) if result.verdict == "Pass"]
