"""Run cases with and without their server's help, and require the same results."""

from unittest.mock import patch

from xltest.pushdown import comparisons, engines, server
from xltest.runner import step


def both_ways(project, *cases, **options):
    """Gives each case's result, and how many of its rows reached the judge: None if it was not filtered."""
    travelled = {}
    judge = step.judge

    def spy(case, seen, *more):
        sides = (
            [seen.source.rows, seen.target.rows] if hasattr(seen, "source") else getattr(seen, "by_rule", {}).values()
        )
        rests = [side.rest.count for side in sides if side.rest is not side]
        travelled[case.id] = sum(rests) if rests else None
        return judge(case, seen, *more)

    with patch.dict(engines.ENGINES, clear=True):
        plain = project.run(*cases, **options)
    with (
        patch.object(server, "QUERY_ROWS", 100),
        patch.object(comparisons, "SPAN", 50),
        patch.object(step, "judge", spy),
    ):
        filtered = project.run(*cases, **options)
    for case, left, right in zip(cases, plain, filtered, strict=True):
        assert _seen_by_the_tester(right) == _seen_by_the_tester(left), (right.actual, left.actual, case)
    return [(result, travelled.get(result.case.id)) for result in filtered]


def _seen_by_the_tester(result):
    return result.verdict, result.actual, result.comparison, result.tables, result.digest, result.statements
