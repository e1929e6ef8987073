import pytest
from msgspec.structs import replace

from tests.checks.making import NOW, be, case, rows, typed
from xltest.checks.check import ForReview
from xltest.checks.job import ExitsWith, Fails, Figure, Says, Succeeds
from xltest.checks.judging import judge
from xltest.checks.row_count import RowCount
from xltest.checks.run_time import Takes
from xltest.checks.trace import DroppedAt, Reaches
from xltest.checks.value import Value
from xltest.model.observations import Executed, Fetched, JobRun, Journey
from xltest.model.predicates import Contains
from xltest.model.problems import CannotCheck
from xltest.model.results import EvidenceTable

WORKED = JobRun("load", 0, True, "succeeded", 2.0, "Done", frozenset({"Done"}), {"rejected": "1,234,567"})
CRASHED = JobRun("load", 7, False, "failed with exit code 7", 0.1, "Boom", frozenset({"Boom"}))
INVALID = replace(CRASHED, exit_code=0)
WROTE = Executed(0.1, changed=3)
REFUSED = Executed(0.1, rejection="UNIQUE constraint failed: 900-11")


def says(text, negated=False, error=False):
    return Says(Contains(typed(text), negated), error)


@pytest.mark.parametrize(
    ("seen", "lines", "verdict"),
    [
        (WORKED, [], "Pass"),
        (WORKED, [Succeeds(), says("Done"), says("Boom", negated=True), Figure(be("1234567"), "Rejected")], "Pass"),
        (WORKED, [says("Boom")], "Fail"),
        (WORKED, [says("Done", error=True)], "Fail"),
        (WORKED, [Figure(be("0"), "rejected")], "Fail"),
        (WORKED, [Fails()], "Fail"),
        (WORKED, [Takes(be("< 1 s"))], "Fail"),
        (WORKED, [RowCount(be("0"))], "Review"),
        (CRASHED, [], "Fail"),
        (CRASHED, [Takes(be("< 5 min"))], "Fail"),
        (CRASHED, [says("Boom")], "Fail"),
        (CRASHED, [Figure(be("0"), "rejected")], "Fail"),
        (CRASHED, [ForReview()], "Fail"),
        (CRASHED, [Fails(), ForReview()], "Review"),
        (CRASHED, [Fails(), ExitsWith(be("7"))], "Pass"),
        (CRASHED, [ExitsWith(be("2"))], "Fail"),
        (CRASHED, [says("Boom", error=True)], "Pass"),
        (INVALID, [ExitsWith(be("0"))], "Fail"),
        (WROTE, [Succeeds(), RowCount(be("3"))], "Pass"),
        (WROTE, [Fails()], "Fail"),
        (WROTE, [says("UNIQUE", negated=True, error=True)], "Fail"),
        (WROTE, [says("error", negated=True)], "Review"),
        (WROTE, [Value(be("3"))], "Review"),
        (Executed(0.1), [RowCount(be("0"))], "Review"),
        (REFUSED, [Fails(), says("UNIQUE", error=True)], "Pass"),
        (REFUSED, [says("NOT NULL", error=True)], "Fail"),
        (REFUSED, [Succeeds()], "Fail"),
        (REFUSED, [], "Fail"),
        (REFUSED, [says("UNIQUE")], "Error"),
        (REFUSED, [Takes(be("< 5 min"))], "Error"),
        (REFUSED, [RowCount(be("0"))], "Error"),
        (REFUSED, [ForReview()], "Review"),
    ],
)
def test_jobs_and_statements(space, seen, lines, verdict):
    result = judge(case(*lines), seen, space)
    assert result.verdict == verdict and "900-11" not in result.discreet


def test_a_figure_that_was_not_reported_is_an_error(space):
    with pytest.raises(CannotCheck, match=r"no figure 'rejects'\. Did you mean 'rejected'"):
        judge(case(Figure(be("0"), "rejects")), WORKED, space)


def test_the_job_before_a_second_subject_must_succeed(space):
    seen, three = Fetched(rows("n:i", "3"), 0.1, NOW), Value(be("3"))
    assert judge(case(three), seen, space, WORKED).verdict == "Pass"
    assert judge(case(three), seen, space, CRASHED).actual == "Job load failed with exit code 7"
    assert judge(case(three, ExitsWith(be("7"))), seen, space, CRASHED).verdict == "Pass"
    assert judge(case(Fails()), REFUSED, space, CRASHED).verdict == "Fail"


def test_a_jobs_digest_covers_its_output_but_not_its_times(space):
    def digest(tail, seconds):
        return judge(case(ForReview()), replace(WORKED, tail=tail, seconds=seconds), space).digest

    first = digest("2026/03/01 10:00:00 - 5 rows in 1.2 s", 1.2)
    assert (
        first
        == digest("2026/03/02 11:30:09 - 5 rows in 17 s", 17)
        != digest("2026/03/01 10:00:00 - 6 rows in 1.2 s", 1.2)
    )


@pytest.mark.parametrize(
    ("found", "line", "verdict"),
    [
        ((1, 1, 1), Reaches("target"), "Pass"),
        ((1, 0, 0), Reaches("Target"), "Fail"),
        ((1, 0, 0), DroppedAt("Router"), "Pass"),
        ((1, 0, 0), DroppedAt("Target"), "Fail"),
        ((1, 0, 1), DroppedAt("Router"), "Fail"),
        ((0, 0, 0), DroppedAt("Router"), "Fail"),
    ],
)
def test_a_trace(space, found, line, verdict):
    journey = Journey(tuple(zip(("Feed", "Router", "Target"), found, strict=True)), EvidenceTable("", (), (), 0, ()))
    assert judge(case(line), journey, space).verdict == verdict
