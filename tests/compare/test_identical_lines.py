"""Dropping identical lines first must never change what a comparison finds."""

import random

import pytest
from msgspec.structs import replace

from tests.compare.made_tables import compared, on_disk
from tests.compare.sides import counts
from xltest.compare import by_key, identical_lines
from xltest.model.options import Options
from xltest.model.table import Column, Kind
from xltest.sources.files.text_files import Records
from xltest.table.collect import collect
from xltest.table.row_file import Conversion, Lines

TEXTS = [None, "", "a", "A", "a ", "N", "\\", "\\N", "\\N\\N", "\\\\", "a\tb", "a\nb", "a,b", "é", "x" * 300]
COLUMNS = [Column("id", Kind.INTEGER), Column("word"), Column("amount", Kind.DECIMAL)]
SAME = [(str(number), f"w{number}", "1.5") for number in range(200)]


def table(rows, space):
    return collect(COLUMNS[: len(rows[0])], [rows], space, whole=True)


def text_file(rows, space):
    records = Records("a.csv", len(rows[0]), [], ",", space)
    records.add([[text or "" for text in row] for row in rows])
    return records.rows([column.name for column in COLUMNS[: len(rows[0])]])


@pytest.fixture
def dropped(monkeypatch):
    """How many rows each comparison dropped. The limits are so low that a few hundred rows reach every route."""
    limits = {"_BUFFER_BYTES": 512, "_SKIP_BYTES": 64, "_HELD_BYTES": 8000, "_PART_BYTES": 1000}
    limits |= {"_MOST_PART_BYTES": 3000, "_CELLS_TO_SCATTER": 100, "_KEYED_CELLS_TO_SCATTER": 100}
    for name, limit in limits.items():
        monkeypatch.setattr(identical_lines, name, limit)
    numbers = []

    def counting(pairs, space, keyed):
        rest = identical_lines.drop_identical(pairs, space, keyed=keyed)
        numbers.append(rest[1] if rest else 0)
        return rest

    monkeypatch.setattr(by_key, "drop_identical", counting)
    return numbers


def told(judgement):
    return judgement.verdict, judgement.actual, counts(judgement), [each.total for each in judgement.tables]


def disturbed(rows, chance):
    rows = list(rows)
    for _ in range(chance.choice([0, 1, 5, 30])):
        at = chance.randrange(len(rows))
        key, word, amount = rows[at]
        rows[at : at + 1] = chance.choice(
            [[], [(key, chance.choice(TEXTS), amount)], [(key, word, "1.50")], [rows[at], (f"9{key}9", word, "2")]]
        )
    if chance.random() < 0.25:
        key, word, amount = chance.choice(rows)
        rows.insert(chance.randrange(len(rows)), (chance.choice([key, f"0{key}"]), chance.choice([word, "z"]), amount))
    cut = chance.randrange(len(rows))
    return chance.choice([rows, rows, rows[cut:] + rows[:cut], rows[::-1], chance.sample(rows, len(rows))])


@pytest.mark.parametrize("seed", range(40))
def test_the_findings_are_those_of_a_comparison_without_it(space, dropped, seed):
    chance = random.Random(seed)
    rows = [(str(number), chance.choice(TEXTS), chance.choice([None, "1.5", "7"])) for number in range(400)]
    key = chance.choice(["id", "id", "word id", ""])
    if not key:
        rows = [(str(int(number) % 20), *rest) for number, *rest in rows]
    sides = [chance.choice([table, text_file])(disturbed(rows, chance), space) for _ in range(2)]
    more = chance.choice([{}, {"options": Options(ignore_case=True)}, {"tolerance": "amount: 0.5"}])

    found = compared(space, *sides, key, **more)

    assert told(found) == told(compared(space, *map(on_disk, sides), key, **more))
    assert dropped[-1] == 0


@pytest.mark.parametrize("make", [table, text_file])
@pytest.mark.parametrize("order", [list, reversed, lambda rows: random.Random(1).sample(rows, len(rows))])
def test_every_identical_line_is_dropped_in_any_order(space, dropped, make, order):
    rows = [(*row[:2], None if number % 3 else "2") for number, row in enumerate(SAME)]
    target = list(order([*rows[1:100], ("100", "other", None), *rows[101:], ("200", "new", None)]))
    result = compared(space, make(rows, space), table(target, space), "id")
    assert (counts(result), dropped) == ((1, 1, 1), [198])
    assert result.tables[0].rows[1] == ("Different", "100", "w100", "other", None, None)


@pytest.mark.parametrize(
    ("in_source", "in_target", "said"),
    [
        ([SAME[7]], [SAME[7]], "1 key repeated in the source (id)\n1 key repeated in the target (id)"),
        ([SAME[7]], [], "1 key repeated in the source (id)\n1 missing"),
        ([], [SAME[7]], "1 key repeated in the target (id)\n1 extra"),
        ([], [("007", "other", "1")], "1 key repeated in the target (id)\n1 extra"),
        ([("7", "one", "1")], [("7", "two", "1")], "1 key repeated in the source (id)\n1 key repeated in the target"),
    ],
)
@pytest.mark.parametrize("make", [table, text_file])
def test_the_key_of_a_dropped_row_is_still_seen_to_repeat(space, dropped, make, in_source, in_target, said):
    result = compared(space, make(SAME + in_source, space), table(SAME + in_target, space), "id")
    assert (result.verdict, result.actual[: len(said)]) == ("Fail", said)
    assert dropped[0] >= 200


@pytest.mark.parametrize(("in_file", "in_table"), [("\\", "\\N\\N"), ("\\N", None), ("N", "\\N"), ("", "\\N")])
def test_only_a_null_is_taken_for_an_empty_field(space, dropped, in_file, in_table):
    sides = text_file([*SAME, ("200", in_file, "1")], space), table([*SAME, ("200", in_table, "1")], space)
    assert (counts(compared(space, *sides, "id")), dropped) == ((0, 0, 1), [200])


def test_null_is_not_empty_text_between_tables(space, dropped):
    sides = table([*SAME, ("200", "", "1")], space), table([*SAME, ("200", None, "1")], space)
    assert (counts(compared(space, *sides, "id")), dropped) == ((0, 0, 1), [200])


def test_identical_lines_stay_where_they_mean_different_values(space, dropped):
    def lines(*names, conversions=None, kind=Kind.TEXT, **more):
        written = Lines(space)
        written.add(b"".join(b"%d\t2026-03-01 10:00:00 \tb\n" % number for number in range(200)), 200)
        columns = (COLUMNS[0], Column(names[0], kind), Column(names[1]))
        return replace(written.rows(columns, conversions or {}), **more)

    usual = lines("a", "b")
    others = [
        lines("b", "a"),
        lines("a", "b", conversions={1: Conversion(str.rstrip, "rtrim({})")}),
        lines("a", "b", kind=Kind.TIMESTAMP, timezone="Asia/Tokyo"),
    ]
    assert [counts(compared(space, usual, other, "id")) for other in others] == [(0, 0, 200)] * 3
    assert dropped == [0, 0, 0]


def test_a_dropped_row_still_settles_the_decimal_mark(space, dropped):
    def amounts(*last):
        return [(str(number), "w", "1") for number in range(200)] + [("200", "w", "1.25"), *last]

    source = replace(text_file(amounts(("201", "w", "1,500")), space), delimiter="|")
    result = compared(space, source, table(amounts(("201", "w", "1500")), space), "id")
    assert (result.verdict, dropped[-1]) == ("Pass", 201)
