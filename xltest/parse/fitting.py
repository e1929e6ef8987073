"""Settle what a line of Expected means for what the row runs."""

import re
from datetime import datetime, time
from typing import assert_never

from msgspec import Struct
from msgspec.structs import replace

from xltest import sql
from xltest.grammar.conditions import NONE
from xltest.grammar.operands import is_about, is_number, operands_of
from xltest.grammar.placeholders import as_time
from xltest.model import expected as x
from xltest.model.cases import Comparison, Data, JobAlone, RuntimeOf, Statements, Subject, Trace
from xltest.model.faults import Fault
from xltest.model.predicates import Compare, Contains, IsNull, Literal, OneOf, Pending, Predicate, Sign
from xltest.model.problems import did_you_mean
from xltest.parse.expected_lines import Said, expects_nothing, is_compound, readings, without_full_stop
from xltest.parse.meanings import Affected, Count, MayBeEmpty, Meaning, Named, NoDifference, Offenders, Totals
from xltest.parse.offenders import doubt_about, doubt_about_having, doubt_about_nothing
from xltest.parse.source_names import Places
from xltest.parse.suggestions import suggest
from xltest.settings.jobs import CommandJob, Job, figure_name
from xltest.sources.source import Source
from xltest.sql.changes import changes_made

_NEVER_A_VALUE = ("match", "matches", "exists", "unchanged", "succeeds", "fails", "increases", "decreases")
# A range, a share, money or a placeholder: one word, but no reason to fail.
_NOT_QUITE_A_VALUE = r"[0-9.]+ ?[-–] ?[0-9.]+|[-+0-9.,]+ ?[%€k]|[$€£₹~≈][0-9.,]+|n/a|tb[dc]|-|\?+|[<>].*"
_OUTPUTS = ("error", "log", "stdout", "console")
_SPELT = r"(?i)(?:(?:the )?(?:query|result|value) )?(?:(?:should|must) (?:be|return)|returns|is) (.+)"
_ONE_VALUE = ("result", "value", "total", "sum", "average", "difference", "diff", "variance", "answer")


class Fitting(Struct, frozen=True):
    """One thing that a row runs. A cell with several statements is fitted to each in turn."""

    subject: Subject
    job: Job | None
    places: Places
    query: str = ""
    dialect: str = ""
    writes: bool = False

    def conditions(self, said: Said) -> tuple[x.Expectation, ...]:
        line = said.line
        if doubt := expects_nothing(said) and not self.writes and doubt_about_nothing(line, self.query, self.dialect):
            return (replace(doubt, line=line),)
        if line.isdigit() and self._has_rows and said.readings and isinstance(value := said.readings[0][0], x.Value):
            return (x.Value(value.predicate, line=line),)  # The commonest line of all, and it has no traps.
        fitted = [tuple([self._fit(meaning, line) for meaning in reading]) for reading in said.readings]
        sound = {reading for reading in fitted if x.ForReview not in map(type, reading)}
        if self._reads and self._is_text(said, bool(sound)):
            return (replace(self._text(line), line=line),)
        if len(sound) == 1:
            return tuple([replace(each, line=line) for each in sound.pop()])
        doubts = (each for reading in fitted for each in reading if isinstance(each, x.ForReview))
        doubt = x.ForReview("It can be read in two ways.") if sound else next(doubts, x.ForReview())
        why = f"'{line[:80]}'{doubt.why[2:]}" if doubt.why.startswith("It ") else doubt.why
        text = line if self._reads else ""
        return (x.ForReview(why, doubt.suggestion or self._suggestion(line), text, line=line),)

    def _suggestion(self, line: str) -> str:
        return "each condition on a line of its own" if is_compound(line) else suggest(line, self.subject, self.writes)

    @property
    def _has_rows(self) -> bool:
        return bool(self.query) or isinstance(self.subject, Data)

    @property
    def _reads(self) -> bool:
        return self._has_rows and not self.writes

    @property
    def _shape(self) -> sql.Shape | None:
        return sql.shape(self.query, self.dialect)

    def _is_text(self, said: Said, fits: bool) -> bool:
        """Whether the line is unquoted text, which may look like a phrase, as a status column's SUCCESS does."""
        if not said.readings:
            return not re.fullmatch(_NOT_QUITE_A_VALUE, said.line.lower()[:50])
        if not self.query or not said.line[0].isalpha():
            return False
        line = without_full_stop(said.line)
        word = line.lower()
        if f"'{line}'" in self.query and re.search(rf"(?i:then|else|select)\s+'{re.escape(line)}'", self.query):
            return "null" not in word.split()
        is_phrase = fits or word in _NEVER_A_VALUE or isinstance(said.readings[0][0], Offenders)
        return word.isalpha() and not is_phrase

    def _text(self, line: str) -> x.Expectation:
        suggestion = self._suggestion(line)
        if self._counts() and (" " in line or readings(line)):
            return x.ForReview("", suggestion if is_compound(line) else "the number that it should count")
        if spelt := re.fullmatch(_SPELT, line):
            return x.ForReview("", suggestion, spelt[1])
        if "${" in line:
            return x.Value(Compare(Sign.EQUAL, Pending(line)), suggestion)
        if line[-1] == "." and len(line) > 1:
            # The full stop may end the sentence, or the word: ACTIVE. or Inc.
            if " " in line:
                return x.ForReview("", suggestion, line)
            return x.Value(OneOf((Literal(line[:-1], line[:-1]), Literal(line, line))), suggestion)
        return x.Value(Compare(Sign.EQUAL, Literal(line, line)), suggestion)

    def _counts(self) -> bool:
        return "count" in self.query.lower() and (shape := self._shape) is not None and shape.count_only

    def _fit(self, meaning: Meaning, line: str) -> x.Expectation:
        subject = self.subject
        if isinstance(meaning, x.Value | Named) and meaning.predicate == IsNull(negated=True) and self._counts():
            return x.ForReview("A COUNT is never NULL.", "> 0, or the number that it should count")
        match meaning:
            case x.Value():
                return self._value(meaning.predicate)
            case x.RowCount():
                return self._rows(meaning.predicate)
            case Count():
                return self._count(meaning.predicate)
            case Affected():
                return self._affected(meaning, line) if self.writes else _needs("a statement that writes")
            case Offenders():
                return self._offenders(meaning, line)
            case NoDifference():
                return self._no_difference(meaning.agreement)
            case Totals():
                both = isinstance(subject, Comparison) and all(
                    map(self._gives_totals, (subject.source, subject.target))
                )
                return x.SidesMatch(x.Agreement.ROWS) if both else _needs("two sides that are queries with totals")
            case Named():
                return self._named(meaning)
            case x.Unique():
                return self._unique(meaning)
            case x.EveryValue() | x.ExistsIn() | x.Latest() | x.ValuesFrom() | x.HasColumns() | x.ExactRows():
                return self._about_rows(meaning)
            case x.SidesMatch():
                return meaning if isinstance(subject, Comparison) else _needs("two sides: Source: and Target: in Input")
            case x.Changes():
                return meaning if self.job and self._reads else _needs("a Run: line and a query, table or file")
            case x.Succeeds() | x.Fails() | x.ExitsWith() | x.Says():
                return self._outcome(meaning, line)
            case x.Exists():
                return meaning if isinstance(subject, Data) else _needs("a Table: or a File: line")
            case x.Takes():
                return self._takes(meaning)
            case x.Reaches() | x.DroppedAt():
                return self._stage(meaning) if isinstance(subject, Trace) else _needs("a Trace: line")
            case x.Figure() | x.ForReview():
                return meaning
            case MayBeEmpty():
                return x.ForReview("It belongs on a line of its own.")
        assert_never(meaning)

    def _value(self, predicate: Predicate) -> x.Expectation:
        if self.job and any(each.text[:1] == "+" for each in operands_of(predicate)):
            return x.ForReview("It may be the value or its change.", "Increases by 25")
        if self._has_rows:
            dated = any(
                isinstance(each, Literal) and isinstance(each.value, datetime | time) for each in operands_of(predicate)
            )
            if dated and self._counts():
                why = "The query counts, and this is a date or a time. Excel makes one of 1-3 or 2:30."
                return x.ForReview(why, "between 1 and 3")
            return x.Value(predicate)
        if isinstance(self.subject, JobAlone | RuntimeOf) and (timed := as_time(predicate)):
            return x.Takes(timed)
        return x.ForReview("The row has no single value for it to be about.")

    def _takes(self, takes: x.Takes) -> x.Expectation:
        operands = operands_of(takes.predicate)
        if self._reads and re.search(r"(?i)[0-9] ?(?:m|d|days?|weeks?)$", operands[0].text):
            return x.ForReview("It may be about the value or about the run time.", "under 5 min, or a plain number")
        return _needs("a job or a query") if isinstance(self.subject, Trace) else takes

    def _rows(self, predicate: Predicate) -> x.Expectation:
        if not self._has_rows:
            return _needs("a query, a table or a file")
        # Nothing counts or sums without a bracket.
        if self.writes or "(" not in self.query:
            return x.RowCount(predicate)
        if (shape := self._shape) is None:
            return _UNKNOWN_SHAPE
        if shape.aggregate and not shape.grouped and not shape.count_only:
            why = "The query gives its one row of totals whatever the data, so counting its rows proves nothing."
            return x.ForReview(why, "the value itself, or COLUMN = VALUE")
        return x.RowCount(predicate, shape.count_only)

    def _affected(self, affected: Affected, line: str) -> x.Expectation:
        said = set(re.findall("inserted|updated|deleted", line.lower()))
        if said and said != changes_made(self.query, self.dialect):
            why = f"It says {' and '.join(sorted(said))}, but the statement may change rows in another way."
            return x.ForReview(why, "the same line, with 'affected'")
        return x.RowCount(affected.predicate)

    def _count(self, predicate: Predicate) -> x.Expectation:
        if "count" in self.query.lower() and not self._counts():
            return x.ForReview("It may be about the number of rows or about a column.", '3 rows, or "count" = 3')
        return self._rows(predicate)

    def _offenders(self, offenders: Offenders, line: str) -> x.Expectation:
        if isinstance(self.subject, Data):
            return offenders.on_data or _needs("a query that finds the offending rows")
        if self.writes or (re.search(r"(?i)\berrors?\b", line) and "err" not in self.query.lower()):
            return x.ForReview("It may be about rows or about how the row ran.", "No rows, or Succeeds")
        none = self._rows(NONE)
        return (isinstance(none, x.RowCount) and doubt_about(offenders, self.query, self.dialect)) or none

    def _no_difference(self, agreement: x.Agreement) -> x.Expectation:
        if isinstance(self.subject, Comparison):
            return x.SidesMatch(agreement)
        if agreement is x.Agreement.SOURCE_IN_TARGET and self.query and (shape := self._shape) and shape.subtracts:
            return self._rows(NONE)
        return x.ForReview(
            "It needs two sides: Source: and Target: in Input.", "No rows, if the query finds the faults"
        )

    def _gives_totals(self, side: Source) -> bool:
        shape = sql.shape(side.sql, self.places.dialect(side.connection)) if side.sql else None
        return shape is not None and (shape.aggregate or shape.grouped)

    def _named(self, named: Named) -> x.Expectation:
        name, predicate = self._unqualified(named.name), named.predicate
        if self.job:
            figures = [figure_name(each) for each in self.job.figures]
            if figure_name(name) in figures:
                return x.Figure(name, predicate)
            if isinstance(self.subject, JobAlone) and not isinstance(self.job, CommandJob):
                is_figure = "." in name or "_" in name or is_about(predicate, is_number)
                return (
                    x.Figure(name, predicate) if is_figure or name in ("status", "started", "ended") else x.ForReview()
                )
            if isinstance(self.subject, JobAlone) and is_about(predicate, is_number):
                hint = did_you_mean(name, figures) or "Add it to the job's figures in the settings."
                raise Fault(f"The job reports no figure '{name}'.", hint, name)
        printed = isinstance(predicate, Contains) and name.lower() in _OUTPUTS
        if printed and (self.writes or (self.job and name.lower() not in self.query.lower())):
            return x.ForReview()  # The other reading, about what was printed, is the one meant.
        if self.query:
            in_query = re.search(rf"(?i)(?<!\w){re.escape(name)}(?!\w|\s*\()", self.query)
            if name.lower() in _ONE_VALUE and not in_query and not re.search(r"(?<!\()\*", self.query):
                return x.Value(predicate)
            if self._counts() and not re.search(
                rf"(?i)\)\s*(?:as\s+)?\W?{re.escape(name)}\W?\s*(?:from|$)", self.query
            ):
                return _ONLY_A_COUNT
        return x.EveryValue(name, predicate) if self._has_rows else _needs("a query, a table or a file")

    def _unqualified(self, column: str) -> str:
        """The id of `orders.id`, on the table orders."""
        table, _, name = column.rpartition(".")
        side = self.subject.side if table and isinstance(self.subject, Data) else None
        return name if side and side.table.casefold() == table.casefold() else column

    def _about_rows(self, meaning: x.Expectation) -> x.Expectation:
        if not self._has_rows:
            return _needs("a query, a table or a file")
        if isinstance(meaning, x.ExistsIn) and meaning.column.casefold() == meaning.other.casefold():
            own = self.subject.side if isinstance(self.subject, Data) else None
            if own and own.table.casefold() == meaning.table.table.casefold():
                return x.ForReview("It looks for a column's values in that same column.", "the other table's name")
        return _ONLY_A_COUNT if not isinstance(meaning, x.ExactRows | x.HasColumns) and self._counts() else meaning

    def _unique(self, unique: x.Unique) -> x.Expectation:
        if not self.query:
            return self._about_rows(x.Unique(tuple(map(self._unqualified, unique.columns))))
        if (shape := self._shape) is None:
            return _UNKNOWN_SHAPE
        if re.search(r"(?i)\b(?:limit 1|first 1 rows? only)\W*$|^select top 1 ", self.query) and not shape.having:
            return x.ForReview("The query keeps one row, so this would hold whatever the data.", "it without the limit")
        if shape.having:
            return doubt_about_having(unique.columns, self.query, self.dialect) or self._rows(NONE)
        if shape.grouped or shape.distinct or shape.numbered or shape.aggregate or shape.subtracts:
            why = "The query groups, uses DISTINCT or numbers its rows, so this would hold whatever the data."
            return x.ForReview(why, "the same line, with Table: NAME in Input")
        return unique

    def _outcome(self, meaning: x.Succeeds | x.Fails | x.ExitsWith | x.Says, line: str) -> x.Expectation:
        if isinstance(meaning, x.ExitsWith) or (isinstance(meaning, x.Says) and not meaning.error):
            return meaning if self.job else _needs("a Run: line")
        if isinstance(meaning, x.Fails) and meaning.cause:
            return meaning if self.writes else _needs("a statement that writes")
        if self.job or self.writes or self.subject == Statements(()):
            # Beside a query, one word such as FAILED is the query's value.
            is_value = self._reads and line.isalpha() and line.lower() not in _NEVER_A_VALUE
            return x.ForReview() if is_value else meaning
        refusal = isinstance(meaning, x.Says) or (isinstance(meaning, x.Fails) and re.search(r"(?i)\bfails?\b", line))
        return meaning if self.query and refusal else _needs("a job or a statement that writes")

    def _stage(self, meaning: x.Reaches | x.DroppedAt) -> x.Expectation:
        stages = {name.casefold(): name for name in self.places.stage_names}
        if stage := stages.get(meaning.stage.casefold()):
            return replace(meaning, stage=stage)
        if "${" in meaning.stage and " " not in meaning.stage:
            return meaning
        if len(meaning.stage.split()) > 2 or any(meaning.stage.casefold().startswith(f"{name} ") for name in stages):
            return x.ForReview()
        raise Fault(
            f"There is no stage '{meaning.stage}'.", did_you_mean(meaning.stage, stages.values()), meaning.stage
        )


_UNKNOWN_SHAPE = x.ForReview("xltest cannot tell whether this query counts rows or lists them.", "the value itself")
_ONLY_A_COUNT = x.ForReview("The query gives only a count, not the column.", "0")


def _needs(what: str) -> x.ForReview:
    return x.ForReview(f"It needs {what}.")
