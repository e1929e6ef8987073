"""A line passes only if it is about the data that the row fetched, and could have failed."""

import pytest

TABLES = [
    "create table batch (id int, feed varchar(9), status varchar(9), minutes int, refused int, done timestamp)",
    "insert into batch values (1, 'pay', 'FAILED', 240, 9, '2019-05-01 08:00:00')",
    "create table tally (feed varchar(9), row_count int)",
    "create table member (id int, mail varchar(9), town varchar(9), discount int)",
    "insert into member values (1, 'a', 'X', 5), (2, 'b', 'X', 0), (3, 'c', 'Y', 0)",
    "create table twice (id int, mail varchar(9), town varchar(9))",
    "insert into twice values (1, 'a', 'X'), (2, 'a', 'Y')",
    "create table hollow (id int, mail varchar(9))",
    "insert into hollow values (1, null), (2, null)",
    "create table bare (id int, mail varchar(9))",
    "create table digit (d int)",
    f"insert into digit values {', '.join(f'({n})' for n in range(50))}",
]
JOB = """
[jobs.etl]
command = ["PYTHON", "-c", "print('Refused: 0')"]
figures = { refused = 'Refused: (\\d+)' }
"""
MANY = "from digit a cross join digit b"
LAST = "a.d + b.d = 98"


def both(query):
    return f"Source: {query}\nTarget: {query}"


@pytest.fixture(params=["sqlite", "postgres"])
def check(request, project, new_database):
    source = new_database(request.param, *TABLES, "insert into tally values ('pay', 70)")
    target = new_database(request.param, *TABLES, "insert into tally values ('pay', 0)")
    project.settings(JOB, source=source, target=target)

    def run(*rows):
        """Each row is a verdict and its cells."""
        results = project.run(*(row[1:] for row in rows))
        wrong = [(row, each.actual) for row, each in zip(rows, results, strict=True) if each.verdict != row[0]]
        assert not wrong, "\n".join(map(str, wrong))

    return run


def test_a_time_may_be_about_the_data(check):
    check(
        ("Review", "select max(done) from batch", "within 2 hours"),
        ("Review", "select max(done) from batch", "Should be within 2 hours"),
        ("Review", "select max(id) from bare", "within 2 hours"),
        ("Review", "select feed, done from batch", "1 row\nunder 90 min"),
        ("Review", "select refused from batch", "under 90 min"),
        ("Review", "select max(minutes) from batch", "Takes less than 90 min"),
        ("Review", "select feed, minutes from batch", "Duration under 90 min"),
        ("Review", "select discount from member", "under 90 min"),
        ("Review", "select '1 May 2019'", "within 2 hours"),
        ("Review", "select '240'", "under 90 min"),
        ("Pass", "select id from member", "under 5 min"),
        ("Review", "select '03:00:00'", "under 90 min"),
        ("Review", "select count(*) from batch", "Job should finish within 1 hour"),
        ("Review", "Run: etl\nSQL: select max(done) from batch", "within 2 hours"),
        ("Pass", "select count(*) from batch", "under 5 min"),
        ("Pass", "select id, mail from member", "under 5 min"),
        ("Pass", "select id from bare", "No rows\nunder 5 min"),
        ("Pass", "select sum(id) from member", "6\nunder 5 min"),
        ("Pass", "select max(done) from batch", "Takes less than 5 min"),
        ("Pass", "select minutes from batch", "Query takes under 5 min"),
        ("Pass", "Run: etl\nSQL: select minutes from batch", "Job takes under 5 min"),
        ("Pass", "Run: etl\nTable: batch", "under 5 min"),
    )


def test_a_job_hides_nothing_that_the_row_fetched(check):
    check(
        ("Fail", "Run: etl\nSource: tally\nTarget: tally", "Exit code 0"),
        ("Fail", "Run: etl\nSource: tally\nTarget: tally", "refused = 0\nunder 5 min"),
        ("Pass", "Run: etl\nSource: tally\nTarget: tally", "Succeeds\nCounts match"),
        ("Pass", "Run: etl\nSource: member\nTarget: member", "Succeeds"),
        ("Review", "Run: etl\nTable: batch", "refused = 0"),
        ("Review", "Run: etl\nTable: batch", "refused = 0\nid is unique"),
        ("Review", "Run: etl\nSQL: select sum(refused) from batch", "refused = 0"),
        ("Review", "Run: etl\nSQL: select sum(refused) from batch", "refused = 0\nnot null"),
        ("Review", f"Run: etl\nSQL: select case when {LAST} then 1 else 0 end refused {MANY}", "refused = 0"),
        ("Review", "Run: etl\nSQL: select refused as exit_code from batch", "Exit code 0"),
        ("Review", "Run: etl\nSQL: select status from batch", "Job completes successfully"),
        ("Fail", "Run: etl\nTable: batch", "refused = 9"),
        ("Pass", f"Run: etl\nSQL: select 0 refused {MANY}", "refused = 0"),
        ("Pass", "Run: etl\nSQL: select count(*) from member", "refused = 0"),
        ("Pass", "Run: etl\nSQL: select * from batch where refused > 99", "refused = 0\nNo rows"),
    )


def test_an_offenders_phrase_needs_a_query_that_looks_for_them(check):
    check(
        ("Review", "select count(mail) from hollow", "No nulls"),
        ("Review", "select count(mail) from hollow where id > 0", "No nulls in mail"),
        ("Review", "select count(mail) from hollow where mail is null", "No nulls"),
        ("Review", "select count(*) from hollow where mail is not null", "No nulls"),
        ("Review", "select * from hollow where mail = null", "No nulls"),
        ("Review", "select mail from hollow where id is null", "No nulls in mail"),
        ("Review", "select * from bare where 1 = 1 order by id limit 5", "No invalid emails"),
        ("Review", "select b.id from bare b left join member m on m.id = b.id", "No orphan records"),
        ("Review", "select mail from member", "No duplicates"),
        ("Review", "select mail from twice where town = 'Z'", "No duplicates"),
        ("Pass", "select count(*) from member where mail is null", "No nulls in mail"),
        ("Pass", "select count(id) from member where mail is null", "No nulls in member"),
        ("Pass", "select count(case when mail is null then 1 end) from member", "No nulls"),
        ("Pass", "select count(*) filter (where mail is null) from member", "No nulls"),
        ("Pass", "with x as (select * from member where id < 0) select * from x", "No negative values"),
        ("Pass", "select id from twice except select id from member", "No orphan records"),
        ("Pass", "select a.id from member a join member b on a.mail = b.mail and a.id < b.id", "No duplicates"),
        ("Fail", "select count(*) from hollow where mail is null", "No nulls"),
    )


def test_unique_needs_a_having_that_finds_repeats(check):
    check(
        *(
            ("Review", f"select mail from twice group by {rest}", line)
            for line in ("mail is unique", "No duplicates in mail")
            for rest in (
                "mail having max(id) < 0",
                "mail having count(*) > 2",
                "mail having count(*) > 1 and min(id) > 7",
                "mail, town having count(*) > 1",
            )
        ),
        ("Review", "select mail from twice group by mail having count(distinct mail) > 1", "mail is unique"),
        ("Review", "select id from twice group by id having count(*) > 1", "mail is unique"),
        ("Review", "select mail from twice group by mail having sum(id) > 9", "No duplicates"),
        *(
            ("Pass", query, "mail is unique")
            for query in (
                "select m.mail, count(*) from member m group by 1 having (count(1) >= 2)",
                'select "mail" from member group by "mail" having count(id) <> 1 and mail is not null',
                "select lower(mail) as k from member group by k having count(*) > 1",
                "select count(*) from (select mail from member group by mail having count(*) > 1) x",
            )
        ),
        ("Pass", "select 1 from twice group by town, mail having count(*) > 1", "mail, town are unique"),
        ("Fail", "select mail from twice group by mail having count(*) > 1", "mail is unique"),
    )


def test_nothing_proves_nothing(check):
    check(
        ("Review", "select mail from hollow", "not empty"),
        ("Review", "select count(mail) from hollow", "Should not be null"),
        ("Review", "select count(mail) as mail from hollow", "mail is not null"),
        ("Review", "Run: etl\nSQL: select mail from hollow", "Unchanged"),
        ("Review", "select ' '", "Should not be empty"),
        ("Review", f"select null {MANY}", "not empty"),
        ("Pass", f"select case when {LAST} then 1 end {MANY}", "not empty"),
        ("Pass", "select mail from hollow", "at least 1 row"),
        ("Pass", "Table: hollow", "not empty"),
        ("Review", "Run: etl\nTable: bare", "Unchanged"),
        ("Review", "Run: etl\nSQL: select 'bare', count(*), max(id) from bare", "Unchanged"),
        ("Pass", "Run: etl\nSQL: select count(*) from bare", "Unchanged\nmay be empty"),
        ("Pass", "Run: etl\nSQL: select discount from member where id = 2", "Unchanged"),
        ("Review", both("select 'a', count(*) from bare union all select 'b', count(*) from bare"), "Counts match"),
        ("Review", both("select town, count(b.id) from member left join bare b on true group by 1"), "Counts match"),
        ("Review", both("select 'a' k, sum(id) s from bare"), "Match"),
        ("Pass", both("select 'a' k, count(*) n from bare"), "Counts match\nmay be empty"),
        ("Pass", both("select max(town) from member where town <= 'Y'"), "Match"),
    )


def test_a_tolerance_may_not_be_as_large_as_the_count(check):
    check(
        ("Review", "Source: member\nTarget: bare", "Counts match", "3 rows"),
        ("Review", "Source: select count(*) from member\nTarget: select count(*) from bare", "Counts match", "4 rows"),
        ("Review", "Table: bare", "3 rows", "3 rows"),
        ("Review", "select count(*) from bare", "Row count = 3", "10 rows"),
        ("Review", "Run: etl\nTable: member", "Increases by 2", "2 rows"),
        ("Pass", "Source: member\nTarget: twice", "Counts match", "2 rows"),
        ("Pass", "Table: twice", "3 rows", "1 row"),
        ("Fail", "Table: digit", "3 rows", "5 rows"),
    )


def test_a_count_that_a_query_returns_is_not_its_number_of_rows(check):
    joined = "select town, coalesce(n, 0) as found from member left join (select count(*) n from bare) c on true"
    check(
        ("Review", "select row_count from tally", "Number of rows is at least 1"),
        ("Review", "select row_count from tally", "not empty"),
        ("Review", "select * from tally", "Record count > 0"),
        ("Review", "Table: tally", "Row count = 1"),
        ("Review", "select feed, row_count from tally", "Records exist"),
        ("Review", "select feed, row_count as loaded from tally", "Row count > 0"),
        ("Pass", "select feed, row_count from tally", "at least 1 row"),
        ("Review", "select discount from member where id = 2", "Count > 0"),
        ("Review", "select town, count(*) from member group by town", "Row count = 2"),
        ("Review", joined, "Rows > 0"),
        ("Pass", "select town, count(*) from member group by town", "Row count > 0"),
        ("Pass", "select town, count(*) from member group by town", "2 rows"),
        ("Pass", "select id, discount from member", "Row count = 3"),
        ("Pass", "select id from member where id = 3", "Row count = 1"),
        ("Pass", "select count(*) from member", "Row count = 3"),
        ("Review", both("select feed, row_count from tally"), "Counts match"),
        ("Review", "Source: select feed, row_count from tally\nTarget: batch", "Counts match"),
        ("Review", both(f"select a.d, case when {LAST} then row_count else 1 end cnt {MANY}, tally"), "Counts match"),
        ("Pass", both(f"select a.d, b.d + 1 as cnt {MANY}"), "Counts match"),
        ("Pass", both("select id, discount from member"), "Counts match"),
        ("Pass", "Source: tally\nTarget: tally", "Counts match"),
    )


def test_a_query_that_can_find_nothing_proves_nothing(check):
    check(
        ("Review", "select id from member limit 0", "No rows"),
        ("Review", "select id from member where discount > 1 limit 0 offset 1", "No invalid discounts"),
        ("Review", "select count(*) from member where (1 = 0) and discount > 1", 0),
        ("Review", "select id from member where false", "Set is empty"),
        ("Review", "select count(mail) from hollow where mail is null", 0),
        ("Review", "select count(mail) from hollow", "0 rows (no nulls)"),
        ("Review", "select mail from twice limit 1", "mail is unique"),
        ("Review", "Table: member", "town exists in member.town"),
        ("Fail", "select id from member limit 0", "3 rows"),
        ("Pass", "select count(mail) from hollow", 0),
        ("Pass", "select count(id) from member where mail is null", "0 rows (no nulls)"),
        ("Pass", "select id from member where 1 = 0 or discount > 9", "No rows"),
        ("Pass", "select id from member where 1 = 1 and discount between -9 and 0 and id = 1 limit 10", "No rows"),
        ("Pass", "select id from member where 10 = 10 and discount > 9", "No rows"),
    )


def test_a_date_among_whole_records_leaves_a_run_time_alone(check):
    listing = "select m.*, b.done from member m cross join batch b"
    check(("Pass", listing, "under 5 min"), ("Review", listing, "within 5 min"), ("Review", listing, "under 24 hours"))


def test_a_quoted_date_must_be_spelt_as_the_values_are(check):
    day = "select '2019-05-01' as d from member"
    check(
        ("Review", day, 'd <> "1 May 2019"'),
        ("Review", day, 'd not in ("01/05/2019", "none")'),
        ("Pass", day, 'd <> "2019-05-02"'),
        ("Pass", day, 'd <> "none"'),
    )


def test_records_of_only_nulls_exist_only_if_the_query_looks_for_them(project, new_database):
    project.settings(target=new_database("sqlite", "create table pets (tag)", "insert into pets values (null)"))
    results = project.run(
        ("select tag from pets", "Records exist"),
        ("select tag from pets where tag is null", "Records exist"),
        ("select tag from pets", "at least 1 row"),
    )
    assert [result.verdict for result in results] == ["Review", "Pass", "Pass"]
