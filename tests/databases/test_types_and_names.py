"""What real servers say of types, zones and names, as far as verdicts depend on it."""

import pytest

PG, MY, DUCK = "postgres", "mariadb", "duckdb"
# Each is the source's type, = or ≠, and the target's.
TYPES = {
    (PG, PG): "time(3)≠time(2); timestamp=timestamp(6); real≠float8; char(4)≠varchar(4); json≠jsonb; point≠xml;"
    " point=point; int[]=int4[]; varchar(3)[]≠varchar(2)[]; inet≠text; bit(3)≠bit(4); numeric(5)=decimal(5,0);"
    " interval=interval; timestamptz(3)=timestamptz(3); money≠numeric",
    (MY, MY): "time(2)≠time; int(5)=int; bigint≠bigint unsigned; float≠double; text≠mediumtext; datetime≠timestamp;"
    " binary(4)≠varbinary(4); bit(3)≠bit(4); decimal(4,1)≠decimal(4,1) unsigned; longtext=longtext; year=year;"
    " tinyblob=tinyblob; datetime(3)=datetime(3); tinyint(1)=bool",
    (PG, MY): "timestamp≠datetime; timestamptz=datetime(6); time(3)=time(4); real=double; smallint≠int unsigned;"
    " bigint≠decimal(18,0); bigint=decimal(19,0); text≠text; text=longtext; varchar(900)=text; bytea≠mediumblob;"
    " uuid=binary(16); uuid=char(36); jsonb≠text; boolean=bool; numeric≠decimal(20,4); text≠varchar(255)",
    (MY, PG): "int unsigned=bigint; bigint unsigned≠bigint; tinyint≠boolean; bool=boolean; bit(8)≠boolean; text=text;"
    " decimal(9,0)=int; decimal(10,0)≠int; double≠real; text≠varchar(300); varchar(9)≠interval; blob=bytea",
    (PG, DUCK): "int[]=bigint[]; bigint[]≠int[]; text[]≠int[]; text[]=varchar[]; timestamp≠timestamp_ms; int≠uinteger",
}


@pytest.mark.parametrize(("source", "target"), TYPES)
def test_columns_match_only_if_the_target_holds_the_source(project, new_database, source, target):
    pairs = [each.strip() for each in TYPES[source, target].split(";")]
    sides = zip(*(each.replace("≠", "=").split("=") for each in pairs), strict=True)
    made = [[f"create table t{at} (v {each})" for at, each in enumerate(side)] for side in sides]
    project.settings(source=new_database(source, *made[0]), target=new_database(target, *made[1]))
    for form in ("t{}", "select * from t{}"):
        cells = [f"Source: {form.format(at)}\nTarget: {form.format(at)}" for at in range(len(pairs))]
        results = project.run(*((cell, "Columns match") for cell in cells))
        verdicts = {pair: str(each.verdict) for pair, each in zip(pairs, results, strict=True)}
        assert verdicts == {pair: "Fail" if "≠" in pair else "Pass" for pair in pairs}


def test_enums_match_by_their_members(project, new_database):
    tables = [f"create table {name} (v enum({labels}))" for name, labels in [("ab", "'a','b'"), ("ac", "'a','c'")]]
    other = ["create type e as enum ('a', 'b', 'x')", "create table abx (v e)"]
    project.settings(source=new_database(MY, *tables), target=new_database(PG, *other))
    cells = ["ab\nTarget: abx", "ac\nTarget: abx", "ab\nTarget (source): ac", "select v from ab\nTarget: abx"]
    results = project.run(*((f"Source: {each}", "Columns match") for each in cells))
    assert [each.verdict for each in results] == ["Pass", "Fail", "Fail", "Review"]


@pytest.mark.parametrize(("zone", "shown"), [("+03:00", "13:00"), ("-05:00", "05:00"), ("+00:00", "10:00")])
def test_a_timestamp_is_read_in_the_zone_that_it_was_shown_in(project, new_database, zone, shown):
    made = [
        "set time_zone = '+00:00'",
        "create table seen (at timestamp)",
        "insert into seen values ('2026-06-01 10:00')",
    ]
    init = f"""[connections.source]\nurl = "{new_database(MY, *made)}"\ninit_sql = "set time_zone = '{zone}'"\n"""
    project.settings(init, target=new_database(PG))
    right, as_shown, typed = project.run(
        *((f"Source: seen\nTarget: select timestamptz '2026-06-01 {at}Z' as at", "Match") for at in ("10:00", shown)),
        ("SQL (source): select at from seen", f"2026-06-01 {shown}"),
    )
    assert (right.verdict, as_shown.verdict, typed.verdict) == ("Pass", "Pass" if shown == "10:00" else "Fail", "Pass")


def test_one_table_on_both_sides_proves_nothing(project, new_database, database_kind):
    made = [
        "create table pet (n int, m int)",
        "insert into pet values (1, 1)",
        "create table twin as select * from pet",
    ]
    url = new_database(database_kind, *made)
    again = url.replace("127.0.0.1", "localhost").replace("/data", "/./data")
    project.settings(target=url, again=again, other=new_database(database_kind, *made))
    schema = {PG: "public", MY: url.rpartition("/")[2]}.get(database_kind, "main")
    rows = {
        f"(target): {schema}.pet\nTarget: pet": "Review",
        "(again): pet\nTarget: pet": "Review",
        f"(again): select p.n as k from {schema}.pet p where p.m > 0\nTarget: select n from pet where m > 0": "Review",
        "(target): select n, m from pet order by 1\nTarget: pet": "Review",
        "(other): pet\nTarget: pet": "Pass",
        "(again): twin\nTarget: pet": "Pass",
        "(target): select n from pet\nTarget: select m from pet": "Pass",
        "(target): select * from pet where n > 0\nTarget: pet": "Pass",
        "(target): select distinct n from pet\nTarget: select n from pet": "Pass",
    }
    results = project.run(*((f"Source {each}", "Match") for each in rows))
    assert {row: str(each.verdict) for row, each in zip(rows, results, strict=True)} == rows


def test_a_table_is_absent_only_where_it_could_have_been_found(project, new_database, database_kind):
    made = ["create table pet_log (n int)"]
    rows = {"gone": "Pass", "[pet log]": "Pass", "pet_log": "Fail"}
    rows |= dict.fromkeys(["target.pet_log", "[main.pet_log]", "nowhere.gone"], "Review")
    if database_kind in (PG, DUCK):
        made += ["create schema old", "create table old.kept (n int)", "create schema bare"]
        rows |= {"kept": "Review", "old.gone": "Pass", "bare.kept": "Pass"}
    project.settings(target=new_database(database_kind, *made))
    *results, wanted = project.run(
        *((f"Table: {each}", "Does not exist") for each in rows), ("Table: no.pet", "Exists")
    )
    assert {row: str(each.verdict) for row, each in zip(rows, results, strict=True)} == rows
    assert wanted.verdict == "Fail"


@pytest.mark.parametrize("count", [3, 3000])
def test_a_bit_string_is_not_decimal_text(project, new_database, count):
    numbers = f"create table flag as select seq id, b'0110' + 0 six, 110 digits from seq_1_to_{count}"
    bits = f"create table flag as select id, b'0110' six, b'110' digits from generate_series(1, {count}) id"
    project.settings(source=new_database(MY, numbers), target=new_database(PG, bits))
    results = project.run(
        ("Source: flag\nTarget: flag\nKey: id\nIgnore: digits", "Match"),
        ("Source: flag\nTarget: flag\nKey: id\nIgnore: six", "Match"),
        ("Source: flag\nTarget: flag\nIgnore: six", "Match"),
        *(("SQL: select b'0110'", typed) for typed in ("0110", "110", "< 200")),
    )
    assert [each.verdict for each in results] == ["Pass", "Fail", "Fail", "Pass", "Review", "Review"]


def test_a_domain_has_the_size_of_its_type(project, new_database):
    made = [f"create domain d{n} as varchar({n}); create table t{n} (v d{n})" for n in (4, 9)]
    project.settings(target=new_database(PG, *made, "create table plain (v varchar(9))"))
    results = project.run(*((f"Source (target): t9\nTarget: {each}", "Columns match") for each in ("t4", "plain")))
    assert [each.verdict for each in results] == ["Fail", "Pass"]
