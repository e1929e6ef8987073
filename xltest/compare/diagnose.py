"""Say what all the differences in a column have in common."""

from decimal import Decimal

from xltest.compare.column_pair import SIDES, Pair
from xltest.model.quoted_data import data
from xltest.table.column import fetch
from xltest.table.settle_format import looks_like_dates
from xltest.values.canonical import read_sql
from xltest.values.column_format import ColumnFormat, Family
from xltest.values.text import trim_sql
from xltest.values.times import NANOS, show_duration
from xltest.values.within import digits_of, places
from xltest.workspace import Workspace


def diagnose(pair: Pair, table: str, space: Workspace) -> str:
    """What all the differences in a column have in common, if anything."""
    source, target = map(pair.canonical_name, SIDES)
    signs = {
        "always NULL in the target": f"{target} is null and {source} <> 't'",
        "always NULL in the source": f"{source} is null and {target} <> 't'",
    }
    if Family.TEXT in pair.families:
        left, right = (f"if(starts_with({each}, 't'), substr({each}, 2), null)" for each in (source, target))
        signs |= {
            "only by NULL against empty text": f"coalesce({source}, 't') = coalesce({target}, 't')",
            "only by trailing spaces": f"rtrim({left}, ' ') = rtrim({right}, ' ')",
            "only by padding": f"{trim_sql(left)} = {trim_sql(right)}",
            "only by case": f"lower({left}) = lower({right})",
            "only by case and padding": f"lower({trim_sql(left)}) = lower({trim_sql(right)})",
            "only in how the numbers are written": f"{_as_number(left)} = {_as_number(right)}",
            "cut short in the target": f"starts_with({left}, {right})",
        }
    if Family.NUMBER in pair.families:
        left, right = digits_of(source, Family.NUMBER), digits_of(target, Family.NUMBER)
        half_a_place = f"0.5000001::double * pow(10, -least({places(source)}, {places(target)}))"
        near = f"abs({left}::double - {right}::double) <= {half_a_place}"
        signs["only by rounding"] = f"{places(source)} <> {places(target)} and {near}"
    family = min(pair.families & {Family.MOMENT, Family.TIME}, default=None)
    shift = "null::int"
    if pair.families == {Family.TEXT} and all(map(looks_like_dates, pair.values)):
        family = Family.MOMENT
        source, target = (read_sql(pair.text_sql(side), ColumnFormat((family,))) for side in SIDES)
    if family:
        shift = f"{digits_of(target, family)}::hugeint - {digits_of(source, family)}::hugeint"
        signs["only in how the times are written"] = "shift = 0"
        signs["only by fractions of a second"] = f"abs(shift) < {NANOS}"
    tests = "".join(f", bool_and(({test}) is true)" for test in signs.values())
    rows = f"select *, {shift} shift from {table} where d{pair.number}"
    [(count, shifted, least, most, *held)] = fetch(
        space, f"select count(*), count(shift), min(shift), max(shift) {tests} from ({rows})"
    )
    if words := next((words for words, always in zip(signs, held, strict=True) if always), ""):
        return words.removeprefix("always ") if count == 1 else words
    if count == shifted and least == most:
        size = f"{show_duration(Decimal(abs(least)).scaleb(-9))} {'later' if least > 0 else 'earlier'} in the target"
        return "always " + data(size, "by the same time") if count > 1 else data(size, "by some time")
    return ""


def _as_number(text: str) -> str:
    return f"case when strlen({text}) <= 16 then try_cast(replace({text}, ',', '.') as double) end"
