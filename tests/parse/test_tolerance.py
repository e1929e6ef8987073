from decimal import Decimal

import pytest

from tests.parse.reading import case
from xltest.model.cases import Tolerance, Unit
from xltest.model.sheets import Stored


def read(cell):
    return case("select 1", "1", tolerance=cell)


def short(allowance):
    unit = {Unit.AMOUNT: "", Unit.PERCENT: "%", Unit.SECONDS: "s"}[allowance.unit]
    return f"{'+' * allowance.above}{'-' * allowance.below}{Decimal(allowance.amount).normalize():f}{unit}"


@pytest.mark.parametrize(
    ("cells", "meaning"),
    [
        (["0.01", ".01", "± 0.01", "1e-2", "0,01", "０．０１", ("0.01", Stored.NUMBER)], ["+-0.01"]),
        (
            ["10%", "±10%", "+/- 10%", "+/-10 %", "10 percent", "within 10%", "<= 10%", ("10%", Stored.PERCENT)],
            ["+-10%"],
        ),
        (["5 s", "±5 seconds", "5000 ms", "0:00:05", ("0:00:05", Stored.TIME)], ["+-5s"]),
        (["1 day", "24 h"], ["+-86400s"]),
        (["${limit}"], ["+-300s"]),
        (["10% above", "up to 10% over"], ["+10%"]),
        (["2,5 %"], ["+-2.5%"]),
        (["0,125"], ["+-0.125"]),
        (["5 below"], ["-5"]),
        (["1,500,000"], ["+-1500000"]),
        (["0.01; 5 s"], ["+-0.01", "+-5s"]),
        (["amount: 0.01; tax: 1%", "amount: 0.01, tax: 1%", "amount = 0.01\ntax ±1%"], ["amount +-0.01", "tax +-1%"]),
        (['a, "b: c": 1% below', "[a], [b: c]: 1% below"], ["a -1%", "b: c -1%"]),
        (["1%; id: exact"], ["+-1%", "id +-0"]),
        (["0.1% of rows", "0.1% of the records"], ["rows +-0.1%"]),
        (["5 rows", "up to 5 records"], ["rows +-5"]),
        (["amount: 1%; 1 row", "amount: 1%, 1 row"], ["amount +-1%", "rows +-1"]),
    ],
)
def test_each_form(cells, meaning):
    for cell in cells:
        found = read(cell)
        assert not found.problems, cell
        tolerance = found.tolerance
        named = [*tolerance.columns, *([("rows", tolerance.rows)] if tolerance.rows else [])]
        assert [*map(short, tolerance.plain), *(f"{name} {short(each)}" for name, each in named)] == meaning, cell


@pytest.mark.parametrize("cell", ["", "-", "exact", "Exact", "NA", "N/A", "none", "0", "0%"])
def test_none(cell):
    assert (read(cell).tolerance, read(cell).problems) == (Tolerance(), ())


@pytest.mark.parametrize(
    "cell",
    [
        *(
            "roughly",
            "1,500",
            "1,5,5",
            "-5",
            "+5%",
            "about 10%",
            "10% of amount",
            "5 or so",
            "not 5",
            "±5 above",
            "5%%",
        ),
        "5 s%",
        *("1%; 2%", "a: 1; A: 2", "a: 5 rows", "1.5 rows", "100% of rows", "5 s of rows", "2:30", "a:", "1-3", "5 10"),
        ("2:30:00", Stored.TIME),
        ("2026-01-03", Stored.DATE),
        ("TRUE", Stored.BOOLEAN),
        ("=A1", Stored.UNSAVED),
        ("#NAME?", Stored.ERROR),
    ],
)
def test_anything_unreadable_or_ambiguous_is_a_problem_in_its_cell(cell):
    assert [str(problem.at) for problem in read(cell).problems] == ["Cases!F2"]


def test_a_manual_row_may_hold_any_tolerance():
    assert not case("Open the page", "It opens", tolerance="roughly").automated


@pytest.mark.parametrize(
    ("text", "plain", "columns"),
    [
        ("exact", [], []),
        (("0:00:30", Stored.TIME), [(30, Unit.SECONDS)], []),
        ("0:02:00", [(120, Unit.SECONDS)], []),
        ("exact; 5", [(5, Unit.AMOUNT)], []),
        ("5 s; 0.01", [(5, Unit.SECONDS), (Decimal("0.01"), Unit.AMOUNT)], []),
        ("within ±5", [(5, Unit.AMOUNT)], []),
        ("a, b: 1; c: exact", [], [("a", 1), ("b", 1), ("c", 0)]),
    ],
)
def test_a_tolerance_of_several_parts(text, plain, columns):
    found = read(text)
    assert not found.problems
    assert [(each.amount, each.unit) for each in found.tolerance.plain] == plain
    assert [(name, each.amount) for name, each in found.tolerance.columns] == columns


@pytest.mark.parametrize("text", ["5 rows; 1% of rows", "a: 1; a, b: 2", "1; 2%", "5 s; 1 day"])
def test_two_tolerances_for_one_thing_are_a_problem(text):
    [problem] = read(text).problems
    assert "Two tolerances" in problem.message


@pytest.mark.parametrize("text", ["±5 below", ("2026-01-03", Stored.DATE)])
def test_an_ambiguous_tolerance_is_a_problem(text):
    assert read(text).problems
