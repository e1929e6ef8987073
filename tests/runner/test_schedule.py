"""What runs side by side. The server reports who was there at once, so nothing is timed."""

import pytest

from tests.servers import execute
from xltest.history.past import Past
from xltest.runner import stop
from xltest.workspace import Workspace

SLEEPERS = "(select count(*) from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep')"
# The most sessions seen in this function at once. It waits for `n` of them until its patience runs out.
COMPANY = """
create function company(n int, patience float) returns int language plpgsql as $$
declare most int := 0; until timestamptz := clock_timestamp() + patience * interval '1 second';
begin
  while most < n and clock_timestamp() < until loop
    perform pg_stat_clear_snapshot(), pg_sleep(0.02);
    most := greatest(most, (select count(*) from pg_stat_activity
                            where datname = current_database() and state = 'active' and query like '%company(%'));
  end loop;
  perform pg_sleep(0.3);
  return most;
end $$"""


@pytest.fixture
def url(project, new_database):
    url = new_database("postgres", COMPANY, "create table item (id int)")
    project.settings(writable=True, target=url)
    return url


def test_slow_reads_run_side_by_side(project, url):
    assert [result.verdict for result in project.run(*[("select company(4, 30)", 4)] * 4)] == ["Pass"] * 4


@pytest.mark.parametrize("parallel", [1, 2])
def test_j_caps_the_load(project, url, parallel):
    results = project.run(*[("select company(9, 0.2)", f"at most {parallel}")] * 4, parallel=parallel)
    assert [result.verdict for result in results] == ["Pass"] * 4


def test_a_timed_row_runs_alone(project, url):
    other = ("select company(9, 0.2)", "> 0")
    alone = ("select company(9, 0.2)", 1)
    results = project.run(other, (alone[0], "1\nunder 5 min"), other, alone, other, ("Runtime of: T4", "under 5 min"))
    assert [result.verdict for result in results] == ["Pass"] * 6


def test_a_write_waits_for_earlier_reads_and_later_ones_wait_for_it(project, url):
    results = project.run(
        ("select company(9, 0.2) * 0 + (select count(*) from item)", 0),
        ("SQL: insert into item select company(9, 0.2)", "Succeeds"),
        ("select id from item", 1),
    )
    assert [result.verdict for result in results] == ["Pass"] * 3


def test_a_time_out_cancels_on_the_server_and_teardown_still_runs(project, url):
    slow = "Setup: insert into item values (1)\nSQL: select pg_sleep(600)\nTeardown: delete from item\nTimeout: 2 s"
    results = project.run((slow, ""), (f"select {SLEEPERS}", 0))
    assert [result.verdict for result in results] == ["Error", "Pass"]
    assert "Timed out after 2 s" in results[0].actual
    assert execute(url, "select * from item") == []


def test_a_row_that_ignores_its_cancel_is_given_up_on_and_the_rest_run(project, url, monkeypatch):
    monkeypatch.setattr(stop, "GRACE", 0.2)
    monkeypatch.setattr(Workspace, "stop", lambda self, reason: None)
    stuck, later = project.run(("SQL: select pg_sleep(3)\nTimeout: 1 s", "not null"), ("select 1", 1), parallel=1)
    assert (stuck.verdict, later.verdict) == ("Error", "Pass")
    assert "may still be running" in stuck.actual


def test_a_fault_in_xltest_costs_one_row_and_not_the_run(project, url, monkeypatch):
    approve = Past.approve
    monkeypatch.setattr(Past, "approve", lambda *given: approve(*given) if given[-1].id == "T2" else 1 / 0)
    assert [result.verdict for result in project.run(("select 1", 1), ("select 1", 1))] == ["Error", "Pass"]
