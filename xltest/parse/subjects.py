"""Decide what a row runs, from its lines."""

import re
from collections.abc import Sequence
from functools import partial

from xltest import sql
from xltest.checks.expected_lines import Said, says, wants_two_sides
from xltest.checks.job import Affected, Fails, Says, Succeeds
from xltest.checks.match import SidesMatch
from xltest.grammar.names import table_name
from xltest.grammar.operands import without_quotes
from xltest.model.cases import Comparison, Data, RuntimeOf, Statements, Subject, Trace
from xltest.model.faults import Fault
from xltest.model.sheets import Field
from xltest.parse.cell_lines import Line
from xltest.parse.input_lines import Instructions
from xltest.parse.labels import SIDES, SUBJECTS, Label
from xltest.sources.db_table import TableName
from xltest.sources.files import FileName, is_file_name
from xltest.sources.query import Query
from xltest.sources.source import Source, require_two_things
from xltest.sql.dialects import PLAIN

# In the order in which they win. The query columns count as one.
_CELLS = ({Field.SOURCE_QUERY, Field.TARGET_QUERY, Field.QUERY}, {Field.INPUT}, {Field.PROCEDURE})
_NAMED = (Label.TABLE, Label.FILE, Label.RUNTIME_OF, Label.TRACE)


class Subjects:
    """Notes the lines that it uses in `used` of the row's instructions."""

    def __init__(self, given: Instructions, expected: Sequence[Said]) -> None:
        self._given, self._places, self._expected = given, given.places, expected

    def read(self) -> Subject | None:
        given = self._given
        lines = [line for label, each in given.lines.items() if label in SUBJECTS for line in each]
        if len(lines) == 1 and lines[0].label is Label.SQL:
            return self._statements(lines)
        queries = [line for line in lines if line.label is Label.SQL]
        for fields in _CELLS:
            cells = [entry.at for field, entry in given.row.entries.items() if field in fields]
            here = [line for line in lines if line.at in cells and not self._describes(line, queries)]
            if here and ((subject := self._choose(here)) or given.used):
                return subject
        if (target := given.one(Label.TARGET)) and (name := table_name(target.text)):
            given.used += [target]
            with given.reading(target):
                return Data(TableName.named(name, given.connection_of(target)))
        return None

    def _describes(self, line: Line, queries: Sequence[Line]) -> bool:
        """Whether it only says what the row's SQL is about, as `Table: orders` does beside a query on orders."""
        if not queries or line.connection or line.is_sql:
            return False
        if line.label in SIDES:
            about_one = bool(self._expected) and not wants_two_sides(self._expected)
            return about_one and self._places.kind_of_side(line.text) is not Query
        if line.label not in (Label.TABLE, Label.FILE):
            return False
        name = line.text if is_file_name(line.text) else table_name(line.text)
        if name is None:
            return True
        last = re.escape(name.rpartition(".")[2].strip('[]"`') if line.label is Label.TABLE else name)
        return any(re.search(rf"(?i)(?<!\w){last}(?!\w)", query.text) for query in queries)

    def _choose(self, lines: list[Line]) -> Subject | None:
        queries = [line for line in lines if line.label is Label.SQL]
        named = [line for line in lines if line.label in _NAMED]
        sides = [line for line in lines if line.label in SIDES]
        # Beside another subject, `Source: feed.txt` is a description. A query never is.
        rivals = [*queries[:1], *named, *[line for line in sides if line.is_sql or sql.is_sql(line.text)][:1]]
        if len(rivals) > 1:
            self._given.used += rivals
            message = f"The row names two things to check: {rivals[0].label}: and {rivals[1].label}:."
            self._given.report(rivals[1], message, "Keep one, or give each a step of its own.")
            return None
        if queries:
            return self._statements(queries)
        return self._named(named[0]) if named else self._sides()

    def _named(self, line: Line) -> Subject | None:
        self._given.used += [line]
        with self._given.reading(line):
            if line.label is Label.TABLE:
                return Data(TableName.named(line.text, self._given.connection_of(line)))
            if line.label is Label.FILE:
                return Data(FileName(without_quotes(line.text)))
            if line.label is Label.RUNTIME_OF:
                return RuntimeOf(self._places.earlier.timed(line.text.removesuffix("."), self._given.row))
            if self._places.suite.sheet("Stages") is None:
                raise Fault("A trace needs a sheet called Stages.", "Give it the columns Stage and Input.")
            return Trace(sql.clean_up(line.text, PLAIN))
        return None

    def _statements(self, lines: Sequence[Line]) -> Subject | None:
        self._given.used += lines
        given, places = self._given, self._places
        queries: list[Query] = []
        writing: list[bool] = []
        for line in lines:
            with given.reading(line):
                for query in places.queries(line.text, given.connection_of(line)):
                    queries.append(query)
                    writing.append(places.require_allowed(query))
        if len(writing) < max(len(queries), 1):
            return None
        if not any(writing) and (pair := self._pair(queries)):
            return self._comparison(*pair, lines[-1])
        return Statements(tuple(queries), _unjudged(writing, self._expected, Label.SAVE_AS in given.lines))

    def _pair(self, queries: Sequence[Query]) -> tuple[Query, Query] | None:
        if len(queries) > 2 or not wants_two_sides(self._expected):
            return None
        first, dialect = queries[0], self._places.dialect(queries[0].connection)
        matching = says(self._expected, SidesMatch)
        if not matching and (shape := sql.shape(first.sql, dialect)) and shape.subtracts:
            return None
        if len(queries) == 2:
            return first, queries[1]
        branches = sql.union_branches(first.sql, dialect) if matching else None
        return (Query(branches[0], first.connection), Query(branches[1], first.connection)) if branches else None

    def _comparison(self, source: Source, target: Source, line: Line) -> Comparison | None:
        with self._given.reading(line):
            require_two_things(source, target, self._places.settings)
            return Comparison(source, target)
        return None

    def _sides(self) -> Subject | None:
        given = self._given
        source, target = given.one(Label.SOURCE), given.one(Label.TARGET)
        both = [line for line in (source, target) if line]
        kinds = [self._places.kind_of_side(line.text, line.is_sql) for line in both]
        queries = [line for line, kind in zip(both, kinds, strict=True) if kind is Query]
        is_pair = source and target and all(kinds)
        if not (is_pair or (any(kinds) and (wants_two_sides(self._expected) or (target and queries == [source])))):
            return self._statements(queries) if queries else None
        given.used += both
        sides = []
        for line, kind in zip(both, kinds, strict=True):
            with given.reading(line):
                if not kind:
                    hint = "A side is a query, a table, a file or Sheet: Name. Put a name with spaces in [brackets]."
                    raise Fault(f"'{line.text[:60]}' cannot be compared.", hint)
                if len(both) == 1:
                    raise Fault("A comparison needs two sides.", f"Add a {'Target' if source else 'Source'}: line.")
                if is_pair:
                    sides.append(self._places.side(line.text, partial(given.connection_of, line), line.is_sql))
        return self._comparison(sides[0], sides[1], both[1]) if len(sides) == 2 else None


def _unjudged(writing: Sequence[bool], lines: Sequence[Said], saves: bool) -> frozenset[int]:
    """Which statements of a cell only have to run, because Expected is about the others."""
    if len(writing) == 1:
        return frozenset()
    writes = [position for position, each in enumerate(writing) if each]
    about_writing = lines and not saves and all(says([said], Succeeds, Fails, Says, Affected) for said in lines)
    # One word such as FAILED is more likely to be the value that a closing query gives.
    is_value = not writing[-1] and any(said.line.isupper() and said.line.isalpha() for said in lines)
    if not writes or not (all(writing) or (about_writing and not is_value)):
        return frozenset(writes)
    return frozenset(range(len(writing))).difference(writes[-1:] if says(lines, Fails, Says) else writes)
