"""A negative passes only if it could have failed."""

import pytest

TABLE = "create table parcel (barcode varchar(20), depot int, stage varchar(9), sent date, weight varchar(9), held int)"
ROW = "('7730012', 40, 'LOST', '1899-12-30', '2.5', 1)"
ANYWHERE = {
    'barcode does not contain "300"': "Fail",
    'barcode does not contain "999"': "Pass",
    'stage does not contain "lost"': "Fail",
    'stage does not contain "los"': "Pass",
    'stage does not contain "%OS%"': "Review",
    'stage does not contain "%XY%"': "Pass",
    "depot not in (40;50)": "Review",
    "depot not in (30-50)": "Review",
    'depot not in ("40, 50")': "Review",
    "depot not in (1,000)": "Review",
    "depot not in (40,50)": "Fail",
    "depot not in (40, closed)": "Fail",
    "depot not in (300,500)": "Pass",
    "depot <> 2026-01-01": "Review",
    "depot <> negative": "Review",
    "held <> Y": "Review",
    "stage not in (LOST;LATE)": "Review",
    "stage not in ('LOST';'LATE')": "Review",
    "stage not in (LOST|LATE)": "Review",
    "stage <> LOST/LATE": "Review",
    "stage not in (LO%)": "Review",
    "stage not in (LATE, N/A, ON-HOLD)": "Pass",
    "stage not in (LATE, barcode)": "Review",
    "stage not in (parcel.barcode)": "Review",
    'stage not in ("barcode")': "Pass",
    "stage <> blank": "Review",
    "stage <> 0": "Review",
    'stage <> "0"': "Pass",
    "weight <> 0": "Pass",
    "weight <> negative": "Review",
    "sent <> 18991230": "Fail",
    "sent <> 18991231": "Pass",
    "sent = 18991230": "Pass",
    "sent <> 30-DEC-99": "Review",
    "sent not in (30.12.99)": "Review",
    "sent <> Dec-1899": "Review",
    "weight <> 2.5kg": "Review",
    "depot <> $40": "Review",
    "sent <> 0": "Review",
    "sent <> 1900-01-01": "Pass",
    "sent <> 0000-00-00": "Pass",
}


def verdicts(project, source, lines):
    return dict(zip(lines, (each.verdict for each in project.run(*((source, line) for line in lines))), strict=True))


@pytest.mark.parametrize("count", [1, 120])
def test_in_a_table_short_or_long(project, new_database, database_kind, count):
    project.settings(target=new_database(database_kind, TABLE, f"insert into parcel values {', '.join([ROW] * count)}"))
    assert verdicts(project, "Table: parcel", ANYWHERE) == ANYWHERE


def test_in_a_file(project):
    project.file("parcel.csv", "barcode,depot,stage,sent,weight,held\n7730012,40,LOST,1899-12-30,2.5,1\n")
    lines = {line: verdict for line, verdict in ANYWHERE.items() if line != "held <> Y"}
    assert verdicts(project, "File: parcel.csv", lines) == lines


def test_a_word_far_down_a_column_of_numbers_is_named(project):
    project.file("fees.csv", "id,fee\n" + "1,5\n" * 300 + "2,waived\n")
    [result] = project.run(("File: fees.csv", "fee is non-zero"))
    assert result.verdict == "Review"
    assert "cannot be read as the same type as 0" in result.actual


def test_one_value(project, new_database):
    project.settings(target=new_database("postgres"))
    rows = [
        ("select 'timed out'", "not in (0, 1)", "Review"),
        ("select -3", "<> negative", "Review"),
        ("select '12'", "<> 0", "Pass"),
        ("select 12", "not in (12;13)", "Review"),
        ("select 12", '<> "twelve"', "Review"),
        ("select '2001-02-03'::date", 'does not contain "03/02/2001"', "Review"),
        ("select true", "<> 2", "Review"),
        ("select true", "<> N", "Pass"),
        ("select 55012", 'does not contain "501"', "Fail"),
        ("select E'a\\nb'", 'does not contain "\\n"', "Review"),
        ("select '7.0'::jsonb", "<> 7", "Fail"),
        ("select '8'::json", "not in (7, 9)", "Pass"),
        ("select '10'::jsonb", "< 9", "Fail"),
        ("""select '"7"'::jsonb""", "<> 7", "Review"),
        ("""select '"x"'::jsonb""", "<> x", "Review"),
        ("select 'true'::jsonb", "<> true", "Review"),
    ]
    assert [each.verdict for each in project.run(*(row[:2] for row in rows))] == [row[2] for row in rows]
