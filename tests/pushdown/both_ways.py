"""Run cases with and without their server's help, and require the same results."""

from unittest.mock import patch

from xltest.pushdown import comparisons, plan, server


def both_ways(project, *cases, **options):
    """Gives each case's result, and how many of its rows travelled: None if it was not filtered."""
    travelled = {}
    push_down = plan.push_down

    def spy(case, *more):
        read = push_down(case, *more)
        rests = [rows.rest.count for rows in (read.by_rule or read.sides).values() if rows.rest is not rows]
        travelled[case.id] = sum(rests) if rests else None
        return read

    with patch.object(plan, "push_down", return_value=plan.AlreadyRead()):
        plain = project.run(*cases, **options)
    with (
        patch.object(server, "QUERY_ROWS", 100),
        patch.object(comparisons, "SPAN", 50),
        patch.object(plan, "push_down", spy),
    ):
        filtered = project.run(*cases, **options)
    for case, left, right in zip(cases, plain, filtered, strict=True):
        assert _seen_by_the_tester(right) == _seen_by_the_tester(left), (right.actual, left.actual, case)
    return [(result, travelled.get(result.case.id)) for result in filtered]


def _seen_by_the_tester(result):
    return result.verdict, result.actual, result.comparison, result.tables, result.digest, result.statements
