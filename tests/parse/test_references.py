"""Rows that need earlier rows."""

import pytest

from tests.parse.checking import (
    cases,
)

ONE = "select a from t"
EARLIER = (
    {"input": f"{ONE}\nSave as: n", "id": "T3", "sheet": "Other"},
    {"input": ONE, "id": "TC 01"},
    {"input": ONE, "id": "T2"},
    {"input": "Run: load", "step": True},
    {"input": f"{ONE}\nSave as: ${{Day}}", "id": "T3"},
)
LATER = {"input": f"{ONE}\nSave as: afterwards", "id": "LAST"}


def read(**fields):
    return cases(*EARLIER, {"id": "ME", **fields}, LATER)[-2]


def needs(found):
    return tuple(found.meaning.removeprefix("Needs ").partition(". ")[0].split(", ")) * found.meaning.startswith(
        "Needs"
    )


def test_needs_are_the_full_ids_of_earlier_rows():
    rows = [
        ({"input": f"{ONE}\nDepends on: tc 01"}, ("TC 01",)),
        ({"input": ONE, "depends_on": "T2"}, ("T2", "T2.2")),
        ({"input": ONE, "depends_on": "T2.1"}, ("T2",)),
        ({"input": f"{ONE}\nDepends on: T2.2 and T3", "depends_on": "TC 01; T2.2"}, ("TC 01", "T2.2", "Cases!T3")),
        ({"input": ONE, "depends_on": "T2.2 Other!T3"}, ("T2.2", "Other!T3")),
        ({"input": ONE, "depends_on": "Cases!T2.2"}, ("T2.2",)),
        ({"input": ONE, "depends_on": "None"}, ()),
        ({"input": "Runtime of: T2"}, ("T2", "T2.2")),
        ({"input": ONE, "expected": "= ${N} + 1"}, ("Other!T3",)),
        ({"input": "Run: load"}, ("Cases!T3",)),
        ({"input": "Run: load day=1"}, ()),
        ({"input": "SQL (local): select * from t3 join 'a.csv' using (a)"}, ("Cases!T3",)),
        ({"input": "select * from T3"}, ()),
    ]
    found = cases(*EARLIER, *(cells for cells, _ in rows), LATER)[len(EARLIER) : -1]
    assert [(needs(each), each.problems) for each in found] == [(ids, ()) for _, ids in rows]


def test_the_runtime_of_a_case_with_steps_is_its_jobs():
    assert read(input="Runtime of: t2").meaning.count("Takes the run time of T2.2.") == 1


def test_local_sql_reads_results_under_the_names_it_uses():
    found = read(input='SQL (local): with x as (select 1) select * from "TC 01", x, t3')
    assert needs(found) == ("TC 01", "Cases!T3")
    assert [name for name, _ in found.case.reads_results] == ["TC 01", "t3"]


def test_a_step_that_names_its_own_case_needs_the_steps_before_it():
    found = cases({"input": ONE}, {"input": ONE, "step": True, "depends_on": "T1"}, {"input": ONE, "step": True})
    assert needs(found[1]) == ("T1",)


def test_the_latest_row_to_save_a_name_gives_its_value():
    saver = {"input": f"{ONE}\nSave as: n"}
    assert needs(cases(saver, saver, {"input": ONE, "expected": "${n}"})[-1]) == ("T2",)


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"input": ONE, "depends_on": "TC 001"}, "Did you mean 'TC 01'?"),
        ({"input": ONE, "depends_on": "ME"}, "cannot need itself"),
        ({"input": ONE, "depends_on": "LAST"}, "comes later"),
        ({"input": "Runtime of: LAST"}, "comes later"),
        ({"input": "SQL (local): select * from LAST"}, "comes later"),
        ({"input": 'SQL (local): select * from "T2.2"'}, "no single result"),
        ({"input": ONE, "expected": "${afterwards}"}, "saved by LAST"),
    ],
)
def test_an_unknown_later_or_circular_need_is_a_problem(fields, said):
    (problem,) = read(**fields).problems
    assert said in problem.brief()
