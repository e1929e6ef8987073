"""Python judges single values and DuckDB judges tables. They must never disagree."""

from collections import Counter
from datetime import datetime
from decimal import Decimal

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.compare.made_tables import compared, on_disk, table
from tests.compare.sides import counts
from xltest.compare.column_pair import SIDES, Pair
from xltest.compare.evaluate import holds, holds_sql
from xltest.grammar.operands import read_operand
from xltest.model.options import Options
from xltest.model.predicates import Between, Compare, Contains, IsNull, Matches, OneOf, Sign
from xltest.model.table import Kind
from xltest.parse.modifiers import read_tolerance
from xltest.table.column import Values, fetch, relation
from xltest.table.settle_format import Formats
from xltest.values.canonical import canonical, canonical_sql, quick_test_sql
from xltest.values.column_format import FAMILY, ColumnFormat, Family
from xltest.values.numbers import UNROUNDED
from xltest.values.within import equal


def allowance(text):
    return read_tolerance(f"v: {text}").columns[0][1]


def some(texts):
    return st.sampled_from(texts.split("|"))


DIGITS = st.text("0159", min_size=1, max_size=45)
INTEGERS = st.integers(-12, 12).map(str) | st.integers(-(10**45), 10**45).map(str) | some("007|9007199254740993|-0")
DECIMALS = (
    INTEGERS
    | st.builds("{}.{}".format, INTEGERS, DIGITS)
    | some(f"NaN|Infinity|-Infinity|0.30|-0.00|7.50|1{'0' * 400}|-1{'0' * 400}|0.{'0' * 400}1")
)
FLOATS = (st.floats() | st.floats(1e12, 1e15)).map(repr) | some(
    "0.30000000000000004|1e+20|1e20|1.0|99.99999999999999|-1e-07|-0.0|7.5"
)
MOMENTS = st.datetimes() | st.datetimes(datetime(2026, 3, 28), datetime(2026, 3, 30))
DATES = MOMENTS.map(lambda each: each.date().isoformat()) | some("0000-00-00|infinity|9999-12-31|2026-02-30")
STAMPS = MOMENTS.map(str) | some("2026-03-29 02:30:00|2026-10-25 02:30:00|2026-03-01 00:00:00.000000001")
INSTANTS = st.builds("{}{}".format, STAMPS, some("+00|+02|-05:30|+00:53:28"))
TIMES = st.times().map(str) | some("838:59:59|-01:00:00|24:00:00|00:02:30.000000001")
WRITTEN = some(
    "|| |a|A |ß|İ|ΟΔΟΣ|οδος|Y|no|true|n/a|NULL|a\nb|a\\b|'|\u00a0x|30 days"
    "|1,234.5|1.234,5|7,50|1 234|1,23,456|+.5|5.|1e3|1E-2| 7 |10 errors|-0 x|1.0,5"
    "|25.03.2026|04/03/2026 1:05 PM|4/3/26|4-Mar-2026|March 4, 2026 13:05|20260304|20260304130500|2026/3/4"
    "|2026-03-04T10:00Z|2026-03-04 10:00 UTC|2026-03-04 10:00+|2026-03-04 13:00 pm|2026-Foo-01|12:00 am|1 day 02:00:00"
    "|A0EEBC99-9C0B-4EF8-BB6D-6BB9BD380A11|{a0eebc999c0b4ef8bb6d6bb9bd380a11}|\\x00FF|0x61"
)
JSONS = some(
    '{"b": 1.50, "a": [1e2, null]}|{"a":[100,null],"b":1.5}|"é"|[1, 123456789012345678901234567890]|-0.0|{|true| 1e2 '
)
TEXTS = WRITTEN | DECIMALS | DATES | STAMPS | INSTANTS | TIMES | st.text("01-.,: ea", max_size=7)
BY_KIND = {
    Kind.INTEGER: INTEGERS,
    Kind.DECIMAL: DECIMALS,
    Kind.FLOAT: FLOATS,
    Kind.BOOLEAN: some("t|f|true|false"),
    Kind.DATE: DATES,
    Kind.TIMESTAMP: STAMPS,
    Kind.INSTANT: INSTANTS,
    Kind.TIME: TIMES,
    Kind.TEXT: TEXTS,
    Kind.UUID: some("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11|00000000-0000-0000-0000-000000000000"),
    Kind.JSON: JSONS,
    Kind.BINARY: some("\\x|\\x00ff|\\x61"),
}
TAGGED = st.one_of(*(BY_KIND[Kind(letter)].map(letter.__add__) for letter in "iftbs"))
ZONES = some("UTC|Europe/Berlin|America/St_Johns")


@pytest.mark.parametrize("kind", BY_KIND)
@settings(max_examples=25)
@given(data=st.data())
def test_a_value_has_the_same_canonical_value_in_both(space, kind, data):
    zone = data.draw(ZONES)
    fmt = ColumnFormat(
        reads=tuple(sorted(data.draw(st.sets(st.sampled_from([Family(each) for each in "nbdcux"]), max_size=3)))),
        decimal=data.draw(some(".|,")),
        order=data.draw(some("|dmY|mdY|dmy|Ydm")),
        zone=zone,
        clock=data.draw(st.sampled_from([zone, "UTC"])),
        **{flag: data.draw(st.booleans()) for flag in ("has_floats", "ignore_case", "trim", "empty_is_null")},
    )
    texts = data.draw(st.lists(BY_KIND[kind] | st.none(), min_size=25, max_size=40))
    family = fmt.reads[0] if kind is Kind.TEXT and fmt.reads else FAMILY[kind]
    sql = f"select c0, {canonical_sql(kind, 'c0', fmt)}, {quick_test_sql(family, kind, 'c0', fmt)}::varchar"
    found = fetch(space, f"{sql} from {relation(table('v', *texts))}")
    assert {text: value for text, value, _ in found} == {text: canonical(kind, text, fmt) for text in texts}
    quick = {(rough, value) for _, value, rough in found if rough is not None}
    assert len(quick) == len(dict(quick)), "Two different values looked alike to the quick test."


@pytest.mark.parametrize("kind", Kind)
@settings(max_examples=30)
@given(data=st.data())
def test_every_predicate_holds_of_the_same_values_in_both(space, kind, data):
    cells = data.draw(st.lists((TAGGED if kind is Kind.MIXED else BY_KIND[kind]) | st.none(), min_size=8, max_size=16))
    own = [cell[kind is Kind.MIXED :] for cell in cells if cell] or ["1"]
    texts = st.sampled_from(own) | st.sampled_from(own) | TEXTS | some("TRUE|FALSE|150 s")
    operands = (texts | texts.map('"{}"'.format)).map(read_operand)
    predicate = data.draw(
        st.builds(Compare, st.sampled_from(Sign), operands)
        | st.builds(Compare, st.just(Sign.EQUAL), operands)
        | st.builds(Between, operands, operands)
        | st.builds(IsNull, st.booleans())
        | st.builds(OneOf, st.lists(operands, min_size=1, max_size=3).map(tuple), st.booleans())
        | st.builds(Contains, (some("0|1|5|a|A|ERRORS|error|0 errors|.|1.5") | texts).map(read_operand), st.booleans())
        | st.builds(Matches, some(r"\d+|^[A-Z]|5$|(?s)^.*\S.*$|\pL+"))
    )
    flags = {flag: data.draw(st.booleans()) for flag in ("ignore_case", "trim", "empty_is_null")}
    formats = Formats(Options(date_format="DD/MM/YYYY", decimal=data.draw(some(".|,")), **flags))
    room = tuple(map(allowance, data.draw(st.lists(some("0.01|5 above|10%|250% below|90 s|0"), max_size=2))))
    result = table(f"v:{kind}", *cells, timezone=data.draw(ZONES), from_file=data.draw(st.booleans()))
    values = Values(result, 0, space)
    found = fetch(space, f"select c0, {holds_sql(predicate, values, formats, room)} from {relation(result)}")
    assert dict(found) == {cell: holds(predicate, values, row, formats, room) for row, cell in enumerate(cells)}


@settings(max_examples=60)
@given(DECIMALS.filter(lambda text: text[-1].isdigit()), some("0.01|5|10%|0.125%|300%"), st.integers(1, 60))
def test_a_tolerance_includes_its_bounds_and_nothing_beyond_at_any_size(space, expected, text, depth):
    room, base = allowance(text), Decimal(expected)
    width = UNROUNDED.multiply(room.amount, base.copy_abs()).scaleb(-2, UNROUNDED) if "%" in text else room.amount
    beyond = UNROUNDED.add(width, Decimal(1).scaleb(-depth))
    cells = [format(move(base, by), "f") for by in (width, beyond) for move in (UNROUNDED.add, UNROUNDED.subtract)]
    result, predicate, formats = table("v:n", *cells), Compare(Sign.EQUAL, read_operand(expected)), Formats(Options())
    values = Values(result, 0, space)
    in_duckdb = fetch(space, f"select {holds_sql(predicate, values, formats, (room,))} from {relation(result)}")
    assert [held for (held,) in in_duckdb] == [True, True, False, False]
    assert [holds(predicate, values, row, formats, (room,)) for row in range(4)] == [True, True, False, False]


@settings(max_examples=40)
@given(data=st.data())
def test_a_comparison_counts_what_python_would(space, data):
    """The quick tests that drop rows early must never drop one that differs."""
    kinds = data.draw(st.tuples(st.sampled_from(Kind), st.sampled_from(Kind)) | some("nn|ft|tn|ss|zs|td|mm|mt|nm|bi"))
    cells = [
        data.draw(st.lists((TAGGED if kind == "m" else BY_KIND[kind]) | st.none(), min_size=9, max_size=9))
        for kind in kinds
    ]
    if kinds[0] == kinds[1] or (kinds[1] == "t" and kinds[0] != "m"):
        cells[1][:5] = cells[0][:5]
    sides = [
        table(
            f"k:i v:{kind}",
            *zip("123456789", each, strict=True),
            timezone=data.draw(ZONES),
            from_file=data.draw(st.booleans()),
        )
        for kind, each in zip(kinds, cells, strict=True)
    ]
    options = Options(date_format="DD/MM/YYYY", decimal=data.draw(some(".|,")), trim=data.draw(st.booleans()))
    pair = Pair(0, *(Values(side, 1, space) for side in sides), Formats(options))
    assume(not any(map(pair.meets_mixed, SIDES)))
    canonicals = [[pair.canonical(side, cell) for cell in cells[side]] for side in SIDES]
    unequal = [(source, target) for source, target in zip(*canonicals, strict=True) if source != target]
    in_duckdb = [on_disk(side) for side in sides]
    assert counts(compared(space, *in_duckdb, "k", options=options)) == (0, 0, len(unequal))
    alone = (Counter(canonicals[0]) - Counter(canonicals[1])).total()
    assert counts(compared(space, *in_duckdb, options=options, ignore=("k",))) == (alone, alone, 0)
    if set(kinds) <= set("inf"):
        outside = sum(None in both or not equal(*both, (allowance("150%"),)) for both in unequal)
        assert counts(compared(space, *in_duckdb, "k", tolerance="150%"))[2] == outside
