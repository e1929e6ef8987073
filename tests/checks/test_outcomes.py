"""Lines about how a job, a statement or a traced record fared, and about what a job changed."""

import sys

import pytest

from tests.checks.tables import assert_results, assert_verdicts, first_line, job

WORKED, CRASHED = "Run: worked", "Run: crashed"
WROTE, REFUSED = "update bin set size = 2", "insert into bin values (1, 1)"
PROSE = "Looks right to the auditor"


@pytest.fixture
def database(project, new_database):
    bins = ("create table bin (id int unique, size int)", "insert into bin values (1, 1), (2, 1), (3, 1)")
    url = new_database("sqlite", *bins)
    figures = "figures = { rejected = 'Rejected: ([\\d,]+)' }\n"
    jobs = [job("worked", url, prints="Done. Rejected: 1,234,567"), job("crashed", url, prints="Boom", code=7)]
    project.settings("".join(each + figures for each in jobs), writable=True, db=url)
    return url


def test_jobs(project, database):
    table = [
        (WORKED, "", "Pass"),
        (WORKED, 'Succeeds\nOutput contains Done\nOutput does not contain "Boom"\nRejected = 1234567', "Pass"),
        (WORKED, "Output contains Boom", "Fail"),
        (WORKED, "Error contains Done", "Fail"),
        (WORKED, "rejected = 0", "Fail"),
        (WORKED, "Fails", "Fail"),
        (WORKED, "over 5 min", "Fail"),
        (WORKED, "No rows", "Review"),
        (WORKED, "DONE", "Review"),
        (CRASHED, "", "Fail"),
        (CRASHED, "under 5 min", "Fail"),
        (CRASHED, "Output contains Boom", "Fail"),
        (CRASHED, "rejected = 0", "Fail"),
        (CRASHED, PROSE, "Fail"),
        (CRASHED, "Exit code 0", "Fail"),
        (CRASHED, f"Fails\n{PROSE}", "Review"),
        (CRASHED, "Fails\nExit code 7", "Pass"),
        (CRASHED, "Exit code 2", "Fail"),
        (CRASHED, "Error contains Boom", "Pass"),
    ]
    assert_verdicts(project, table)


@pytest.fixture
def pmcmd(project):
    """Give the job `nightly` a stand-in for pmcmd, which always prints this and exits with 0."""
    if sys.platform == "win32":
        pytest.skip("the stand-in starts with #!")

    def prepare(prints, more=""):
        project.file("pmcmd", f"#!{sys.executable}\nprint({prints!r})").chmod(0o755)
        login = "".join(f'{key} = "x"\n' for key in ("domain", "service", "repository", "folder", "user"))
        project.settings(f'[jobs.nightly]\nkind = "informatica"\npmcmd = "./pmcmd"\npassword = "kq7-zz"\n{login}{more}')

    return prepare


def test_a_job_that_exits_with_0_can_still_have_failed(project, pmcmd):
    counts = [f"{side} {kind} rows" for side in ("Source", "Target") for kind in ("success", "failed")]
    session = "".join(f"{each}: [0]\n" for each in (*counts, "Number of transformation errors"))
    workflow = "Workflow [nightly]: Execution succeeded.\nWorkflow nightly with run id [5] started successfully."
    pmcmd(f"{workflow}\nTask run status: [Failed]\n{session}", 'sessions = ["s_bins"]')
    failed = "Job nightly failed: the session s_bins has the status Failed"
    assert_results(project, [("Run: nightly", line, "Fail", failed) for line in ("Exit code 0", "Succeeds", "")])


@pytest.mark.parametrize(
    ("end", "verdict", "actual"),
    [("02:15", "Pass", "135 s, 10.0% under 150 s"), ("02:14", "Fail", "134 s, 10.7% under 150 s (allowed: 10%)")],
)
def test_a_run_time_at_the_edge_of_its_tolerance(project, pmcmd, end, verdict, actual):
    times = f"Start time: [Mon Mar 02 01:00:00 2026]\nEnd time: [Mon Mar 02 01:{end} 2026]"
    pmcmd(f"Workflow run status: [Succeeded]\nWorkflow run id [5].\n{times}")
    assert_results(project, [("Run: nightly action=status", "2 min 30 s", "10%", verdict, actual)])


def test_the_words_of_a_rejection_are_left_out_where_a_column_is_masked(project, database):
    project.settings('mask = ["id"]', writable=True, db=database)
    results = project.run(*((REFUSED, line) for line in ("Fails", "Succeeds", "Error contains NOT NULL", "No rows")))
    assert [each.verdict for each in results] == ["Pass", "Fail", "Fail", "Error"]
    assert [each.actual for each in results[:3]] == ["Rejected by the database"] * 3
    assert "bin.id" not in results[3].actual


def test_statements(project, database):
    table = [
        (WROTE, "Succeeds\n3 rows", "Pass"),
        (WROTE, "Fails", "Fail"),
        (WROTE, "3", "Review"),
        (WROTE, "DONE", "Review"),
        (f"{WORKED}\n{WROTE}", 'Output does not contain "error"', "Review"),
        ("SQL: create table spare (a)", "No rows", "Review"),
        (REFUSED, "Fails\nError contains UNIQUE", "Pass"),
        (REFUSED, "Error contains NOT NULL", "Fail"),
        (REFUSED, "Succeeds", "Fail"),
        (REFUSED, "", "Fail"),
        (f"{WORKED}\n{REFUSED}", "Output contains UNIQUE", "Error"),
        (REFUSED, "under 5 min", "Error"),
        (REFUSED, "No rows", "Error"),
        (REFUSED, PROSE, "Review"),
    ]
    assert_verdicts(project, table)


def test_a_job_before_a_second_subject(project, database):
    refusal = "…Rejected: UNIQUE constraint failed"
    table = [
        (f"{WORKED}\nselect 3", "3", "Pass", "3"),
        (f"{CRASHED}\nselect 3", "3", "Fail", "Job crashed failed with exit code 7"),
        (f"{CRASHED}\nselect 3", "3\nExit code 7", "Pass", "Exit code 7\n3"),
        (f"{CRASHED}\n{REFUSED}", "Fails", "Fail", "Job crashed failed with exit code 7"),
        # A statement answers for itself.
        (f"{WORKED}\n{WROTE}", "Succeeds", "Pass", "Succeeded, 3 rows changed"),
        (f"{WORKED}\n{REFUSED}", "Fails", "Pass", refusal),
        (f"{WORKED}\n{REFUSED}", f"Succeeds\n{PROSE}", "Fail", refusal),
        (f"{WORKED}\n{REFUSED}", f"1 row\n{PROSE}", "Error", refusal),
        (WORKED, "rejects = 0", "Error", "…no figure 'rejects'. Did you mean 'rejected'"),
    ]
    assert_results(project, table)


def test_a_run_time_is_held_to_its_tolerance(project, database):
    lines = [("150 s", "150 s"), ("2 min 30 s", "10%"), ("over 5 min", "10%"), ("DONE", "")]
    _, *results = project.run((WORKED,), *(("Runtime of: T1", *each) for each in lines))
    assert [each.verdict for each in results] == ["Pass", "Fail", "Fail", "Review"]
    assert results[0].actual.endswith(" under 150 s") and results[1].actual.endswith("% under 150 s (allowed: 10%)")
    assert first_line(results[2]).endswith("s") and "," not in first_line(results[2])


def test_a_jobs_digest_covers_its_output_but_not_its_times(project, database):
    outputs = [
        "2026/03/01 10:00:00 - 5 rows in 1.2 s",
        "2026/03/02 11:30:09 - 5 rows in 17 s",
        "2026/03/01 10:00:00 - 6 rows in 1.2 s",
    ]
    project.settings(job("load", database, prints="${says}"), db=database)
    digests = [project.run(("Run: load", PROSE), variables={"says": each})[0].digest for each in outputs]
    assert digests[0] == digests[1] != digests[2]


def around_a_job(project, new_database, table):
    """Each row starts with the values of a column before and after the job, and gets an Input in their place."""
    jobs, rows = "", []
    url = new_database("sqlite")
    for number, (before, after, *rest) in enumerate(table):
        fill = [f"delete from t{number}", *(f"insert into t{number} values ({each})" for each in after)]
        making = [f"create table t{number} (v)", *(f"insert into t{number} values ({each})" for each in before)]
        jobs += job(f"j{number}", url, ";".join(fill))
        rows.append((f"Setup: {';'.join(making)};\nRun: j{number}\nSQL: select v from t{number}", *rest))
    project.settings(jobs, writable=True, db=url)
    return rows


def test_before_and_after(project, new_database):
    first, second = "'2026-03-01'", "'2026-03-02'"
    table = [
        ([5], [30], "Increases by 25", "Pass", "From 5 to 30 (+25)"),
        ([30], [5], "Increases by 25", "Fail", "From 30 to 5 (-25)"),
        ([30], [5], "Decreases by 25", "Pass", "From 30 to 5 (-25)"),
        ([5], [5], "Increases", "Fail", "From 5 to 5 (0)"),
        ([5], [8], "Increases by 2", "5 rows", "Fail", "From 5 to 8 (+3)"),
        (["null"], [5], "Increases by 5", "Review", "Before: NULL; After: 5"),
        ([5], ["null"], "Increases", "Review", "…needs a number"),
        (["'x'"], ["'y'"], "Increases", "Review", "…needs a number"),
        (["9e999"], [5], "Decreases", "Review", "…needs a number"),
        (["null"], ["null"], "Increases", "Fail", "From NULL to NULL"),
        ([first], [second], "Increases", "Pass", "From 2026-03-01 to 2026-03-02"),
        ([first], [second], "Increases by between 0 and 1", "Review", "…has no unit"),
        ([], [1, 2], "Increases by 2", "Pass", "From 0 to 2 rows (+2)"),
        ([5], [5, 5], "Increases by 1", "Pass", "From 1 to 2 rows (+1)"),
        ([5, 5], [5], "Increases by 0", "Fail", "From 2 to 1 rows (-1)"),
        ([5], [5], "Unchanged", "Pass", "Unchanged: 5"),
        ([5], [6], "Unchanged", "Fail", "Before 5, after 6"),
        ([1, 2], [2, 1], "Unchanged", "Pass", "Unchanged: 2 rows"),
        ([1, 2], [1, 3], "Unchanged", "Fail", "1 missing, 1 extra of 2 rows before"),
    ]
    assert_results(project, around_a_job(project, new_database, table))


def test_a_column_that_the_job_drops_is_a_change(project, database):
    project.settings(job("drop", database, "alter table bin drop column size"), db=database)
    assert_verdicts(project, [("Run: drop\nTable: bin", "Unchanged", "Fail")])


def test_an_approval_covers_the_result_before_the_job_too(project, new_database):
    first, second, third = [
        project.run(*around_a_job(project, new_database, [([before], [9], f"Increases\n{PROSE}")]))[0].digest
        for before in (1, 2, 1)
    ]
    assert first == third != second


def test_a_trace(project):
    for stage, ids in {"feed": "123", "router": "1", "target": "13"}.items():
        project.file(f"{stage}.csv", "id,name\n" + "".join(f"{each},x\n" for each in ids))
    sheets = {
        "Stages": [["Stage", "Input"], *([name, f"File: {name.lower()}.csv"] for name in ("Feed", "Router", "Target"))]
    }
    dropped = "Dropped at Router (Feed: 1, Router: 0, Target: 0)"
    table = [
        ("Trace: id = 1", "Reaches target", "Pass", "Found (Feed: 1, Router: 1, Target: 1)"),
        ("Trace: id = 2", "Reaches Target", "Fail", dropped),
        ("Trace: id = 2", "Dropped at Router", "Pass", dropped),
        ("Trace: id = 2", "Dropped at Target", "Fail", dropped),
        ("Trace: id = 3", "Dropped at Router", "Fail", "…Router: 0, Target: 1"),
        ("Trace: id = 4", "Dropped at Router", "Fail", "Not found at any stage"),
        ("Trace: id = 1", "Reaches ${stage}", "Error", "…no stage 'Mart'"),
    ]
    assert_results(project, table, sheets=sheets, variables={"stage": "Mart"})
    # Its stages are shown when it fails.
    assert [len(each.tables) for each in project.run(*(row[:2] for row in table[:2]), sheets=sheets)] == [0, 1]


def test_a_traced_value_is_read_by_its_columns_notation(project):
    project.file("feed.csv", "id,day\n1,04/03/2026\n2,04/03/2026\n3,04/03/2026\n4,25/03/2026\n")
    target = "SQL (local): from (values (1, date '2026-03-04'), (2, date '2026-04-03'), (3, null)) t(id, day)"
    sheets = {"Stages": [["Stage", "Input"], ["Feed", "File: feed.csv"], ["Target", target]]}
    results = project.run(
        *((f"Trace: id {each}", "") for each in ("in (1, 4)", "in (2, 4)", "in (3, 4)")), sheets=sheets
    )
    assert [bool(each.tables[0].marked) for each in results] == [False, True, True]
