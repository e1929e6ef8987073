"""A filter for the rows of two sides that are not certainly identical. None of its SQL can become a nested loop."""

from collections.abc import Sequence
from itertools import pairwise

from msgspec.structs import replace

from xltest.compare.column_pair import SIDES
from xltest.compare.comparison import Task, pairs_of
from xltest.compare.match_columns import pair_columns
from xltest.model.cases import Case
from xltest.model.limits import EVIDENCE_ROWS
from xltest.model.table import Filtered, Kind, Table
from xltest.pushdown import Filter
from xltest.pushdown.server import TEXTS, Sample, Server, TaggedRows, is_exact, require, statement, unless
from xltest.table.settle_format import Formats

# A join on keys that span more than this is cut in parts: PostgreSQL gives a statement three processes by default.
SPAN, _PARTS = 100_000, 3
_ONLY_SOURCE, _ONLY_TARGET, _BOTH = 1, 2, 3
_ALIASES = ("s", "t")
# A statement, and for each side where each pair's value is among those that it selects.
_Select = tuple[str, Sequence[Sequence[int]]]


class Differing(Filter, frozen=True):
    task: Task


def filter_sides(task: Task, samples: Sequence[Sample], server: Server, case: Case) -> list[Table]:
    """Both sides, counted, each with the `rest` that is not certainly on the other side too."""
    require(all(each.kind is not Kind.MIXED for each in task.source.columns + task.target.columns))
    paired = pair_columns(task.source.names, task.target.names, case.pairing, positional=task.positional)
    pairs, key = pairs_of(task, paired, case, Formats(case.options), server.space)
    # Any row may be the one that settles how a column's text is read.
    require(pairs and not any(fmt.reads for pair in pairs for fmt in pair.formats))
    # Groups are shown beside those that agree, and rows with no key may need an equal one to pair with.
    require((key and not task.aggregate) or not any(pair.allowances for pair in pairs))
    for column in (each.column for index in key for each in pairs[index].values):
        require(column.kind is not Kind.FLOAT and is_exact(column, case.options))

    select, positions = _Sides(server, samples, paired.pairs, key).select()
    found, rests = TaggedRows(server, select), []
    for side, (sample, tag) in enumerate(zip(samples, (_ONLY_SOURCE, _ONLY_TARGET), strict=True)):
        where = {pair[side]: at for pair, at in zip(paired.pairs, positions[side], strict=True)}
        rests.append(found.rows((tag, _BOTH), [*map(where.get, range(len(sample.cells)))], sample.rows))
    identical = found.total - rests[0].count
    # Or a query gave other rows each time, or the target has shrunk.
    require(identical >= 0 and identical + rests[1].count > EVIDENCE_ROWS)
    return [
        replace(sample.rows, count=identical + rest.count, storage=Filtered(rest))
        for sample, rest in zip(samples, rests, strict=True)
    ]


class _Sides:
    def __init__(
        self, server: Server, samples: Sequence[Sample], pairs: Sequence[tuple[int, int]], key: Sequence[int]
    ) -> None:
        """`pairs` are positions of columns, and `key` positions in `pairs`."""
        self._server, self._samples, self._pairs, self._key = server, samples, pairs, key
        self._columns = [(samples[0].rows.columns[left], samples[1].rows.columns[right]) for left, right in pairs]
        for both in self._columns:
            server.require_comparable(*both)
        self._values = [[f"{_ALIASES[side]}.{samples[side].cells[pair[side]]}" for pair in pairs] for side in SIDES]
        self._tokens = [
            [server.token(value, both[side]) for value, both in zip(values, self._columns, strict=True)]
            for side, values in enumerate(self._values)
        ]

    def select(self) -> _Select:
        server, keys = self._server, [*map(self._server.primary_key, self._samples)]
        # A join would multiply a repeated key, which only a primary key rules out.
        if not all(keys[side] and set(keys[side]) <= {self._pairs[at][side] for at in self._key} for side in SIDES):
            require(server.sql.sorts)
            return self._sorted()
        sql, positions = self._joined((keys[0][0], keys[1][0]))
        # Keys with different collations, say, cannot use each other's index.
        require(server.sql.sorts or sum("eq_ref" in step for step in server.query(f"explain {sql}").head) == 2)
        return sql, positions

    def _joined(self, leading: tuple[int, int]) -> _Select:
        """`leading` is the first column of each primary key."""
        server, (source, target), width = self._server, self._samples, len(self._columns)
        first = [f"{_ALIASES[side]}.{self._samples[side].cells[leading[side]]}" for side in SIDES]
        same = " and ".join(server.sql.same.format(*both) for both in zip(*self._tokens, strict=True))
        tag = f"case when {first[1]} is null then {_ONLY_SOURCE} when {first[0]} is null then {_ONLY_TARGET}"
        tag += f" else {_BOTH} end"
        outputs = ", ".join(f"{value} v{at}" for at, value in enumerate(self._values[0] + self._values[1]))
        # Only the values themselves can use an index, and without full joins an index is all that there is.
        keys = self._tokens if server.sql.sorts else self._values
        on = " and ".join(f"{keys[0][at]} = {keys[1][at]}" for at in self._key)
        if server.sql.sorts:
            # PostgreSQL runs the parts of a union side by side, but no full join on several cores.
            selects = [
                f"select ({tag})::bigint tag, {outputs} from {_between(source, leading[0], *ends)} s"
                f" full join {_between(target, leading[1], *ends)} t on {on} where {unless(same)}"
                for ends in pairwise([None, *self._cuts(leading), None])
            ]
        else:
            start = f"select {tag} tag, {outputs} from"
            selects = [
                f"{start} {source.name} s left join {target.name} t on {on} where not ({same})",
                f"{start} {target.name} t left join {source.name} s on {on} where {first[0]} is null",
            ]
        return statement(selects, 2 * width, source), (range(width), range(width, 2 * width))

    def _cuts(self, leading: tuple[int, int]) -> list[int]:
        source = self._samples[0]
        if leading not in self._pairs or source.rows.columns[leading[0]].kind is not Kind.INTEGER:
            return []
        cell = source.cells[leading[0]]
        [ends] = self._server.query(f"select min({cell}), max({cell}) from {source.name}").head
        low, high = (int(end or 0) for end in ends)
        return [low + (high - low) * part // _PARTS for part in range(1, _PARTS)] if high - low > SPAN else []

    def _sorted(self) -> _Select:
        """Both sides in one list, where identical rows are neighbours. It takes any key, repeated or NULL, or none."""
        width = len(self._columns)
        # A token is as good as its value, unless the two sides write theirs with different numbers of decimals.
        apart = [at for at, (left, right) in enumerate(self._columns) if left.declared != right.declared]
        apart = [at for at in apart if self._columns[at][0].kind not in TEXTS]
        halves = []
        for side, alias in enumerate(_ALIASES):
            cells = [f"{token} k{at}" for at, token in enumerate(self._tokens[side])]
            for each in _ALIASES:
                cells += [f"{self._values[side][at] if each == alias else 'null'} {each}{at}" for at in apart]
            halves.append(f"select {(1, -1)[side]} side, {', '.join(cells)} from {self._samples[side].name} {alias}")
        key = [f"k{at}" for at in self._key]
        tokens = ", ".join(dict.fromkeys([*key, *(f"k{at}" for at in range(width))]))
        net, rows = f"sum(side) over (partition by {tokens}) net", f"({' union all '.join(halves)}) u"
        if key:
            sharing = f"count(*) over (partition by {', '.join(key)}) sharing"
            kept = f"(select u.*, {sharing}, {net} from {rows}) w where net <> 0 or sharing <> 2"
        else:
            surplus = f"(select u.*, {net} from {rows}) n where net * side > 0"
            numbered = f"select n.*, row_number() over (partition by {tokens}) nth from {surplus}"
            kept = f"({numbered}) w where nth <= abs(net)"
        as_text = self._server.sql.text_of_token.format
        outputs = [
            f"s{at}" if at in apart else as_text(f"k{at}") if left.kind in TEXTS else f"k{at}"
            for at, (left, _) in enumerate(self._columns)
        ] + [f"t{at}" for at in apart]
        tag = f"case side when 1 then {_ONLY_SOURCE} else {_ONLY_TARGET} end"
        sql = statement([f"select {tag}, {', '.join(outputs)} from {kept}"], len(outputs), *self._samples)
        return sql, (range(width), [width + apart.index(at) if at in apart else at for at in range(width)])


def _between(sample: Sample, column: int, low: int | None, high: int | None) -> str:
    limits = [f"{sample.cells[column]} {sign} {end}" for sign, end in ((">=", low), ("<", high)) if end is not None]
    return f"(select * from {sample.name} where {' and '.join(limits)})" if limits else sample.name
