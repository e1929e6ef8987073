"""What a query looks for: the conditions that pick its rows, and the values that it finds repeated."""

import re
from collections.abc import Iterator

from xltest.sql.functions import AGGREGATES
from xltest.sql.lexer import Tokens
from xltest.sql.shapes import outputs
from xltest.sql.tree import GROUP, branches, clauses, common_tables, cut, spelling, tree

_COUNT = r"(?:count(?:_big)? \(\) ([^()]+) \)|sum \(\) 1 \))"
_REPEATED = rf"{_COUNT} (?:> 1|> = 2|< > 1|! = 1)|1 < {_COUNT}|{_COUNT} (?:>|< >|! =) count \(\) (distinct .+) \)"
_NO_ROWS = r"^select (?:distinct )?top (?:\(\) )?0 | limit (?:\d+ , )?0(?: offset \d+)?$| fetch \w+ 0 rows? only$"
_NEVER = r"false|(\d+) = (?!\1$)\d+|(\d+) (?:< >|! =) \2"


def filters_of(sql: str, dialect: str) -> str:
    """The conditions, spelt as `spelling` does. Empty if the query returns or counts every row."""
    tokens = tree(sql, dialect)
    whole, found = spelling(tokens), []
    for parts in _selects(tokens):
        found += [spelling(parts.get(name, ())) for name in ("where", "having", "qualify")]
        # An outer or a cross join keeps every row.
        if re.search(r"(?<!left )(?<!right )(?<!full )(?<!outer )(?<!cross )\bjoin ", spelling(parts.get("from", ()))):
            found.append(spelling(parts["from"]))
    if re.search(r"(?<!\*) (?:except|minus|intersect) |count \(\) (?:distinct )?(?:case|\w+ \(\)) ", whole):
        found.append(whole)
    found = [each for each in found if re.search(r"\b(?!(?:true|false|and|or|rownum)\b)[^\W\d]", each)]
    return " ".join(found and found + re.findall(r"\bwhen .*? then", whole))


def keeps_no_rows(sql: str, dialect: str) -> bool:
    """Whatever its tables hold: `limit 0`, `where 1 = 0`."""
    tokens = common_tables(tree(sql, dialect))[1]
    selects = [clauses(each) for each in branches(tokens)[0]]
    if len(selects) != 1 or "from" not in selects[0]:
        return False
    ways = cut(_bare(selects[0].get("where", ())), ("or",))
    never = (any(re.fullmatch(_NEVER, spelling(_bare(test))) for test in cut(way, ("and",))) for way in ways)
    return all(never) or bool(re.search(_NO_ROWS, spelling(tokens)))


def counts_past_nulls(sql: str, dialect: str) -> bool:
    """`select count(a) … where a is null` is 0 whatever the data."""
    return bool(
        re.match(r"select count \(\) (?:distinct )?([^()]+) \) .*[^.] \1 is null", spelling(tree(sql, dialect)))
    )


def repeats_found(sql: str, dialect: str) -> Iterator[list[set[str]]]:
    """For each HAVING that keeps every group of more than one row: the names in each term that makes a group."""
    for parts in _selects(tree(sql, dialect)):
        items = outputs(parts.get("select", ()))[0]
        aliases = {item.name: spelling(item.expression) for item in items}
        positions = {str(number): spelling(item.expression) for number, item in enumerate(items, 1)}
        terms = [spelling(term) for term in cut(parts.get("group", ())) if term]
        if terms == ["all"]:
            terms = [each for each in positions.values() if not _aggregates(each)]
        terms = [f"{term} , {(aliases | positions).get(term, '')}" for term in terms]
        for way in cut(_bare(parts.get("having", ())), ("or",)):
            spelt = (spelling(_bare(test)) for test in cut(_bare(way), ("and",)))
            tests = list(filter(_aggregates, (_spelt_out(test, aliases) for test in spelt)))
            if len(tests) == 1 and (found := re.fullmatch(_REPEATED, tests[0])):
                told_apart = [each for each in found.groups() if each and each.startswith("distinct ")]
                if any(each.removeprefix("distinct ") in term.split(" , ") for each in told_apart for term in terms):
                    continue  # Within a group, its own key has one value.
                yield [set(re.findall(r"\w+(?: \w+)*(?=[\"`\]])|\w+", each.lower())) for each in terms + told_apart]


def _spelt_out(test: str, aliases: dict[str, str]) -> str:
    return re.sub(r"^\w+(?= [^(])", lambda name: aliases.get(name[0], name[0]), test)


def _aggregates(spelt: str) -> bool:
    return not AGGREGATES.isdisjoint(re.findall(r"(\w+) \(\)", spelt))


def _bare(tokens: Tokens) -> Tokens:
    return _bare(tokens[0].inside) if len(tokens) == 1 and tokens[0].key == GROUP else tokens


def _selects(tokens: Tokens) -> Iterator[dict[str, Tokens]]:
    """The clauses of every query at any depth, and of a FILTER."""
    yield from map(clauses, branches(common_tables(tokens)[1])[0])
    for token in tokens:
        if token.inside:
            yield from _selects(token.inside)
