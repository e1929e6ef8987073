"""Large floats, blanks, and dates as files write them."""

import pytest


@pytest.mark.parametrize(
    ("double", "decimal", "verdict"),
    [
        ("31415926535897.93", "31415926535897.94", "Fail"),
        ("31415926535897.93", "31415926535897.93", "Pass"),
        ("31415926535897.934", "31415926535897.93", "Pass"),
        ("-314159265358979.25", "-314159265358979.23", "Fail"),
        ("314159265358979.5", "314159265358979.50", "Pass"),
        ("0.30000000000000004", "0.3", "Pass"),
    ],
)
def test_a_float_keeps_its_cents(project, new_database, double, decimal, verdict):
    project.settings(source=new_database("duckdb"), target=new_database("duckdb"))
    query = f"select '{double}'::double v"
    found = project.run((query, decimal), (f"Source: select {decimal} v\nTarget: {query}", "Match"))
    assert [each.verdict for each in found] == [verdict] * 2


def test_not_blank_knows_every_space(project, new_database):
    project.settings(target=new_database("sqlite"))
    spaces = [code for code in range(0x3001) if chr(code).isspace()] + [0x200B, 0x2060, 0xFEFF]
    found = project.run(*((f"select char({code}, 32) v", "v is not blank") for code in spaces))
    assert {each.verdict for each in found} == {"Fail"}
    assert project.run(("select char(12288, 26481) v", "v is not blank"))[0].verdict == "Pass"


@pytest.mark.parametrize(
    ("written", "options", "verdict"),
    [
        ("20111205", "", "Pass"),
        ("20111205000000", "", "Pass"),
        ("20111205", "Options: date format=MM/DD/YYYY", "Pass"),
        ("20111206", "", "Fail"),
        ("05122011", "Options: date format=DDMMYYYY", "Pass"),
        ("05122011", "", "Fail"),
    ],
)
def test_a_date_without_separators(project, new_database, written, options, verdict):
    project.settings(target=new_database("duckdb"))
    project.file("a.csv", f"k,d\n1,{written}\n")
    [result] = project.run((f"Source: a.csv\nTarget: select 1 k, date '2011-12-05' d\n{options}", "Match"))
    assert result.verdict == verdict


@pytest.mark.parametrize("key", ["Key: k", ""])
@pytest.mark.parametrize("blanks", [0, 150])
@pytest.mark.parametrize(("second", "verdict"), [("06/07/2025", "Fail"), ("07/06/2025", "Pass")])
def test_each_side_has_its_own_order_of_day_and_month(project, key, blanks, second, verdict):
    start = "k,d\n" + "".join(f"x{n},\n" for n in range(blanks))
    project.file("uk.csv", start + "a,06/07/2025\nb,31/01/2025\n")
    project.file("us.csv", start + f"a,{second}\nb,01/31/2025\n")
    [result] = project.run((f"Source: uk.csv\nTarget: us.csv\n{key}", "Match", "d: 1 min"))
    assert result.verdict == verdict
