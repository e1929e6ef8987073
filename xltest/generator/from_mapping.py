"""Cases from a mapping: a direct move or a rule in SQL becomes a comparison, and any other rule a manual case."""

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from xltest import sql
from xltest.databases import database_named
from xltest.generator.cell_text import Labels, in_prose, listed, tagged
from xltest.generator.known_tables import KnownTables, MappedTable, nearest, parts_of
from xltest.generator.mapping_sheet import MappingRow, read_moves
from xltest.generator.new_workbook import NewCase
from xltest.model.problems import CannotCheck, did_you_mean
from xltest.model.table import plain_name
from xltest.workbook import Book

_DIRECT = re.compile(
    r"|-+|–|—|n/?a|none|same(?: as (?:the )?source)?|1 ?(?::|-|to|-to-) ?1(?: map(?:ping)?)?"
    r"|one.to.one(?: map(?:ping)?)?"
    r"|(?:(?:load|move|copy|map) )?as.is|pass.?(?:through|thru)|no (?:change|transformation|rule)s?(?: required)?"
    r"|(?:direct(?:ly)?|straight)(?: (?:load|move|copy|map|pull|pass)(?:e?d|ped|ping)?)?(?: from (?:the )?source)?"
    r"|(?:copy|move|map)(?: directly)?(?: from (?:the )?source)?"
)
_NAME = re.compile(r"(?!\d+$)[\w#$ ]+|\[[^]]+\]")
_GENERATED = re.compile(
    r"(?i)sys(?:date|timestamp)|current_(?:date|timestamp|user)|(?:system|auto) ?generated|sequence"
)
_CONSTANT = re.compile(r"'(?:[^']|'')*'|-?\d+(?:\.\d+)?|null|true|false", re.IGNORECASE)
_HARD_CODED = re.compile(r"(?i)(?:hard.?coded?|constant|always|set)(?: value)?(?: to| as)?\s*[:=]?\s*(.+?)\.?")


def read_mapping(path: Path, picks: Sequence[str], notices: list[str]) -> dict[str, list[MappingRow]]:
    """The rows for each target table, or for each one that was picked."""
    suite = Book(path, (), {}, cases=False).suite
    targets: dict[str, list[MappingRow]] = {}
    spelt: dict[str, str] = {}
    passed_over = []
    for sheet in filter(None, map(suite.sheet, suite.sheet_names)):
        moves = list(read_moves(sheet, notices))
        passed_over += [sheet.name] * bool(sheet.rows and not moves)
        for move in moves:
            targets.setdefault(spelt.setdefault(move.target_table.casefold(), move.target_table), []).append(move)
    if not targets:
        raise CannotCheck(
            f"{path} has no mapping. A sheet needs a header row with Source Table, Source Column, Target Table, "
            "Target Column and Transformation, and a row below it for each column."
        )
    if passed_over:
        notices.append(f"No mapping was found on these sheets: {in_prose(passed_over)}.")
    picked = {pick: nearest(parts_of(pick)[-1], targets, lambda name: parts_of(name)[-1]) for pick in picks}
    for pick in (pick for pick, name in picked.items() if name is None):
        raise CannotCheck(f"{path} has no target table '{pick}'. {did_you_mean(pick, targets)}")
    return {name: moves for name, moves in targets.items() if not picks or name in picked.values()}


class _Rule(Struct, frozen=True):
    """A move that can be checked, as an expression over its source table."""

    move: MappingRow
    expression: str
    direct: bool = False
    aggregate: bool = False


class MappingCases:
    def __init__(
        self, source: KnownTables | None, target: KnownTables | None, labels: Labels, notices: list[str]
    ) -> None:
        self._source, self._target, self._labels, self._notices = source, target, labels, notices

    def cases(self, name: str, moves: Sequence[MappingRow]) -> list[NewCase]:
        target = MappedTable(name, self._target, [move.target_column for move in moves], self._notices)
        columns = f"has columns {listed(dict.fromkeys(target.spell(move.target_column) for move in moves))}"
        purpose, table = f"{target.in_prose} has the mapped columns", self._labels.table(target.in_cell)
        cases = [tagged("structure", purpose, "List its columns.", table, columns)]

        key = {plain_name(move.target_column) for move in moves if move.is_key} or set(map(plain_name, target.key))
        by_source: dict[str, list[MappingRow]] = {}
        for move in moves:
            by_source.setdefault(move.source_table.casefold(), []).append(move)
        # The table that gives the target its rows: the one with its key, or else with most of its columns.
        main = max(by_source.values(), key=lambda own: (bool(own[0].source_table), _mapped(own, key), len(own)))
        main += by_source.pop("") if "" in by_source and main[0].source_table else []
        filled = key & {plain_name(move.target_column) for move in moves}
        several = len(by_source) > 1 and _fill_the_same_columns(list(by_source.values()), filled)
        for own in by_source.values():
            if not own[0].source_table:
                cases += [_manual(move, target, "The mapping names no source table.") for move in own]
            elif own is main or several:
                cases += self._from_one_table(own, target, key, whole=not several)
            else:
                why = f"The mapping does not say how {own[0].source_table} joins {main[0].source_table}."
                cases += [_manual(move, target, why) for move in own]
        return cases

    def _from_one_table(
        self, moves: list[MappingRow], target: MappedTable, key: set[str], whole: bool
    ) -> list[NewCase]:
        names = [name.strip() for move in moves for name in re.split(r"[,;+&\n]", move.source_column)]
        source = MappedTable(moves[0].source_table, self._source, names, self._notices)
        if self._source and self._source is self._target and source.in_sql == target.in_sql:
            raise CannotCheck(
                f"{source.in_prose} would be compared with itself, on '{self._source.name}'. "
                "Set up a connection named source, or name one with --source."
            )
        filters = list(dict.fromkeys(move.filter for move in moves if move.filter))
        conditions = [source.expression(re.sub(r"(?i)^where\s+", "", each))[0] for each in filters]
        if not all(conditions):
            # Comparing the whole source would fail a correct load.
            why = f"Only some source rows are loaded, and the filter is not SQL: {in_prose(filters)}"
            return [_manual(move, target, why) for move in moves]
        read = [self._rule(move, source) for move in moves]
        rules = [each for each in read if isinstance(each, _Rule)]
        keys = [rule for rule in rules if plain_name(rule.move.target_column) in key]
        if len(keys) != len(key) or not key:  # A surrogate key is in no source, but the source's own key will do.
            own = set(map(plain_name, source.key))
            keys = [rule for rule in rules if rule.direct and plain_name(rule.move.source_column) in own]
            keys = keys if len(keys) == len(own) else []
        rest = "\nwhere " + " and ".join(f"({each})" for each in conditions) if conditions else ""
        groups = [rule.expression for rule in rules if not (rule.aggregate or _CONSTANT.fullmatch(rule.expression))]
        if groups and any(rule.aggregate for rule in rules):
            rest += f"\ngroup by {', '.join(groups)}"
        labels = Labels(" (local)", self._labels.target) if source.is_file else self._labels
        expected = "Source and target should match" if whole else "All source rows are in target"

        def compare(tag: str, purpose: str, procedure: str, checked: Sequence[_Rule]) -> NewCase:
            shown = {target.spell(rule.move.target_column): rule.expression for rule in (*keys, *checked)}
            outputs = ", ".join(
                value if value == source.quote(name) else f"{value} as {source.quote(name)}"
                for name, value in shown.items()
            )
            sides = (
                f"select {outputs}\nfrom {source.in_sql}{rest}",
                f"select {', '.join(map(target.quote, shown))} from {target.in_sql}",
            )
            key_names = [target.spell(rule.move.target_column) for rule in keys]
            return tagged(tag, purpose, procedure, labels.sides(*sides, key=key_names), expected)

        cases = []
        if direct := [rule for rule in rules if rule.direct]:
            purpose = f"{target.in_prose} has the columns that move directly from {source.in_prose}"
            procedure = f"Compare {in_prose(rule.move.target_column for rule in direct)} with the source, row by row."
            cases.append(compare("direct", purpose, procedure, direct))
        for move, rule in zip(moves, read, strict=True):
            if isinstance(rule, str):
                cases += self._by_query(move, target, labels, keys) or [_manual(move, target, rule)]
            elif not rule.direct:
                procedure = f"Apply the rule in {move.at} of the mapping to the source, and compare row by row."
                cases.append(compare("rule", _purpose(move, target), procedure, [rule]))
        return cases

    def _rule(self, move: MappingRow, source: MappedTable) -> _Rule | str:
        """The move as SQL, or else why a person must check it."""
        if _DIRECT.fullmatch(" ".join(move.rule.casefold().split()).rstrip(".")) and move.source_column:
            if source.has(move.source_column):
                return _Rule(move, source.in_sql_column(move.source_column), direct=True)
            if _NAME.fullmatch(move.source_column) and not _GENERATED.fullmatch(move.source_column):
                # One that the source is known to lack gets a case of its own, and the others can still be compared.
                return _Rule(move, source.in_sql_column(move.source_column), direct=not source.is_known)
            text = move.source_column  # Some teams write the expression there.
        else:
            text = move.rule
        constant = found[1] if (found := _HARD_CODED.fullmatch(text)) else text
        if _CONSTANT.fullmatch(constant := sql.clean_up(constant, source.dialect)):
            return _Rule(move, constant)
        expression, aggregate = source.expression(text)
        if not expression:
            return ""
        if why := source.why_refused(f"select {expression} from {source.in_sql}"):
            self._notices.append(f"The rule in {move.at} is a manual case, since the source cannot run it: {why}")
            return "The source database cannot run this rule as it is written."
        return _Rule(move, expression, aggregate=aggregate)

    def _by_query(self, move: MappingRow, target: MappedTable, labels: Labels, keys: Sequence[_Rule]) -> list[NewCase]:
        """A rule that is a whole query gives the column alone, or the key and then the column."""
        dialect = (self._source.database if self._source else database_named("")).dialect
        query = sql.clean_up(move.rule, dialect)
        shape = sql.shape(query, dialect) if sql.is_sql(query, dialect) and not sql.writes(query, dialect) else None
        if not shape or shape.width not in (1, len(keys) + 1) or (self._source and self._source.why_refused(query)):
            return []
        names = [*(rule.move.target_column for rule in keys if shape.width != 1), move.target_column]
        sides = labels.sides(query, f"select {', '.join(map(target.in_sql_column, names))} from {target.in_sql}")
        procedure = f"Run the query in {move.at} of the mapping on the source, and compare its rows with the target's."
        return [tagged("rule", _purpose(move, target), procedure, sides, "Source and target should match")]


def _mapped(moves: Sequence[MappingRow], columns: set[str]) -> bool:
    return bool(columns) and columns <= {plain_name(move.target_column) for move in moves}


def _fill_the_same_columns(tables: Sequence[Sequence[MappingRow]], key: set[str]) -> bool:
    """Whether each source table gives the target rows of its own, as opposed to columns that are looked up."""
    first = {plain_name(move.target_column) for move in tables[0]}
    return all(_mapped(moves, key or first) for moves in tables)


def _purpose(move: MappingRow, target: MappedTable) -> str:
    return f"{target.in_prose}.{in_prose([move.target_column])} follows its rule"


def _manual(move: MappingRow, target: MappedTable, why: str) -> NewCase:
    """The rule is quoted in Expected, the one cell from which nothing is ever run."""
    origin = in_prose([".".join(filter(None, (move.source_table, move.source_column)))])
    procedure = f"Check some rows by hand against the rule in {move.at} of the mapping."
    procedure += f" It starts from {origin}." * bool(move.source_column) + f" {why}".rstrip()
    expected = f"Rule: {move.rule}" if move.rule else "The mapping gives no rule"
    return tagged("manual", _purpose(move, target), procedure, "", expected)
