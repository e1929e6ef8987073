"""Find the labelled lines and the bare SQL in a cell, and keep the rest to be accounted for."""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct

from xltest import sql
from xltest.checks.expected_lines import is_about_data, is_checkable, read_expected
from xltest.grammar.operands import unquoted
from xltest.model.faults import Fault
from xltest.model.problems import Cell
from xltest.parse.labels import (
    FIXTURES,
    SIDES,
    SPACES,
    SUBJECTS,
    Label,
    LabelMatch,
    LineStart,
    end_of_line,
    line_start,
    starts_new_line,
)
from xltest.sql.dialects import Dialect

_AS_CODE = r"(?:select|SELECT) (?!(?i:the|an?|any|your) (?!from))"
_LEAD_IN = (
    r"(?i)[^'\"]*?(?::(?![:=])|\b(?:query|sql|statement) +[-–—]) *"
    r"|(?:then )?(?:run|execute|use)(?: (?:the|this|following|below|sql|query|statement))* +|(?:sql|mysql|sqlite)> *"
    r"|(?:verify|check|validate|confirm|count|get|find|run|execute) [\w ,]*? (?:using|with|running|query|sql)"
    r" +(?=select)"
)
_PROSE = r"(?i)\s*(?:verify|check|note|ensure|confirm|compare|observe|validate|record|make|the|this|it|then|should)\b"
_GOES_ON = r"(?i)\n\s*(?:;|(?:where|join|inner|left|limit|union|minus|except|intersect|order by|group by)\b)"
# What follows these is typed into a screen or warned against, as in a test for SQL injection.
_NOT_TO_RUN = (
    r"(?i)\b(?:(?:not|never|don.t) (?:run|execute|use)|injection|payload)\b"
    r"|^(?:example|expected|password|user ?name|search|type|enter|paste)\b(?!.*\b(?:sql|query|count)\b)"
)
_SQL_INSIDE = r"\b(?:(?i:select (?:\*|count\(.{1,40}\)) from)|SELECT .{1,200} FROM) "
_PLACE = (
    r"(?i)(?:\b(?:on|in|(?:run|execute)\b.* against) (?:the )?|\()"
    r"([\w-]+)(?: (?:db|database|connection|server|side))?\)?$"
)
_NEARLY_A_LABEL = r"(?i)(?:(?:db )?connection(?: name *:| *[=;–-])|depends on |dependency *:) *[\w.-]+\s*$"


class Line(Struct, frozen=True):
    """A labelled line, with the lines that its SQL runs on over."""

    label: Label
    text: str
    at: Cell
    typed: str  # With its label.
    connection: str = ""  # The crm of `Source (crm):`.
    is_sql: bool = False  # It is SQL whatever it looks like.
    misspelt: str = ""  # The label as typed, if it is only nearly one.


class Prose(Struct, frozen=True):
    """A line that is neither labelled nor SQL, or the words that lead up to SQL."""

    text: str  # Without its number or bullet.
    at: Cell
    leads_in: bool = False  # It is a numbered step, or ends where SQL starts.


def unwrapped(text: str) -> str:
    """Without what pasting puts around SQL: a chat's code fence, or the quotes of a cell copied from Excel."""
    if "```" in text:
        text = re.sub(r"(?im)^ *```[a-z]* *$", "", text).strip()
    inside = text.strip("`") if text[:1] == text[-1:] == "`" else unquoted(text) if text[:1] in '"“' else None
    if inside and re.match(r"(?is)\s*(?:select|with)\s.*\sfrom\s", inside) and sql.is_sql(inside):
        return inside
    return text


class Scanner(Struct):
    text: str
    at: Cell
    dialect_of: Callable[[Label, str], Dialect]  # PLAIN for a connection that is not known.
    trusted: bool  # The cell is for instructions, so what follows `SQL:` is SQL even if it does not look it.
    expected: str  # The row's Expected cell, which settles a line that reads both as SQL and as a sentence.
    scanned: int = 0
    doubtful: str = ""  # A line that starts as code does, but was not taken for SQL.
    heading: str = ""  # The connection that the line above named: `Run on source:`.
    beside_sql: bool = False  # The cell holds SQL, so a line such as `use dwh` is a statement too.
    prose: list[Prose] = []

    def lines(self) -> list[Line]:
        if self._is_one_query():
            return [Line(Label.SQL, self.text.strip(), self.at, self.text, is_sql=True)]
        lines = list(self._scan())
        has_sql = any(line.is_sql for line in lines)
        for each in self.prose:
            after = each.text.partition(";")[2]
            self.beside_sql |= (has_sql and each.text[-1] != ":") or (sql.is_sql(after) and sql.is_statement(each.text))
        if self.beside_sql:
            self.scanned, self.doubtful, self.heading, self.prose = 0, "", "", []
            lines = list(self._scan())
        return lines

    def _is_one_query(self) -> bool:
        """The commonest cell, in which there is no label or step to look for."""
        text = self.text
        bare = text[:7].lower() == "select " and "\n" not in text and ":" not in text and "：" not in text
        return bare and sql.is_sql(text, self.dialect_of(Label.SQL, "")) and not sql.reads_both_ways(text)

    def _scan(self) -> Iterator[Line]:
        text, position, has_sql, near_label = self.text, 0, False, ""
        while position < len(text):
            opening = line_start(self.text, position)
            found = self._labelled(opening, opening.label) if opening.label else None
            line, end = found or self._bare(opening, position) or (None, end_of_line(self.text, position))
            self.heading = "" if line or text[opening.body : end].strip() else self._connection_in(opening)
            typed = text[opening.start : end]
            if line:
                has_sql = has_sql or line.is_sql
                yield line
                typed = typed.rstrip().removesuffix(line.text) if line.is_sql else ""
            elif re.match(_NEARLY_A_LABEL, " ".join(typed.split())):
                near_label = typed
            elif not opening.words and re.search(_SQL_INSIDE, typed):
                self.doubtful = typed
            if any(map(str.isalnum, typed)):
                self.prose.append(Prose(" ".join(typed.split()), self.at, bool(line) or opening.numbered))
            position = end + 1
        # Otherwise the row could pass on its other queries alone.
        if has_sql and self.doubtful and (self.beside_sql or not sql.is_statement(self.doubtful)):
            hint = "Put SQL: before it, or reword it if it is a step for a person."
            raise Fault("This line may be SQL too.", hint, self.doubtful)
        if has_sql and near_label:
            raise Fault("This line has no effect.", "Write it like Connection: source, or Depends on: T1.", near_label)

    def _connection_in(self, opening: LineStart) -> str:
        """The crm of `Check (crm):` or `Run this on the crm database:`, which must not run on the usual one."""
        head = f"{opening.words} ({opening.bracket})" if opening.bracket else opening.words
        named = re.search(_PLACE, head) if not re.search(r"(?i)\b(?:not|but|missing|only)\b", head) else None
        return named[1] if named and self.dialect_of(Label.SQL, named[1]).name else ""

    def _labelled(self, opening: LineStart, named: LabelMatch) -> tuple[Line, int] | None:
        text, label = self.text, named.label
        body = opening.body
        if not text[body : end_of_line(text, body)].strip():
            following = len(text) - len(text[body:].lstrip())
            body = body if following == len(text) or starts_new_line(text, following) else following
            if label is Label.NOTE and self._bare(line_start(text, body), body):
                body = opening.body
        # `Query (to count the rows):` names no connection.
        connection = opening.bracket
        if named.says_sql and (" " in connection or not connection):
            connection = self._connection_in(opening)
        if named.loose and re.search(_NOT_TO_RUN, opening.words):
            return None
        end = end_of_line(text, body)
        first = text[body:end].strip()
        # `Run: vacuum` and `Run: update day=1` name jobs.
        if label is Label.RUN and re.match(r"\S+ +[^\s=]+(?: +[^=]|$)", first) and sql.is_sql(text[body : body + 2000]):
            label = Label.SQL
        if label is Label.SQL or label in FIXTURES or (label in SIDES and _side_is_sql(first, named)):
            if first and not first.lower().endswith(".sql"):
                end = self._sql_end(body, self.dialect_of(label, connection))
        elif label is Label.TABLE and re.match(r"(?i)\n\s*where \S+ *(?:[=<>!]|is |in |like )", text[end : end + 80]):
            end = end_of_line(text, text.lower().index("where", end))  # Passed over, it would leave other rows checked.
        elif label is Label.CONNECTION and re.search(_SQL_INSIDE, first):
            raise Fault("The SQL is on the same line as its connection.", "Start it on a new line (Alt+Enter).", first)
        elif label in SIDES and "|" in first:
            while "|" in text[end : (following := end_of_line(text, end + 1))] and not starts_new_line(text, end + 1):
                end = following
        value = text[body:end].strip()
        if label not in (*SUBJECTS, *FIXTURES):  # SQL is cleaned up by its own rules, which spare what is in quotes.
            value = value.replace("\xa0", " ")
        if named.says_sql and not self._is_sql(value, named):
            return None
        misspelt = opening.words if named.misspelt else ""
        return Line(label, value, self.at, text[opening.start : end], connection, named.says_sql, misspelt), end

    def _is_sql(self, value: str, named: LabelMatch) -> bool:
        if self.trusted and (not named.loose or sql.starts_like_sql(value)):
            return True
        typed_as_code = not named.loose and sql.starts_like_sql(value) and not value.split()[0].istitle()
        return typed_as_code or value.lower().endswith(".sql") or value.startswith("${") or sql.is_sql(value)

    def _bare(self, opening: LineStart, position: int) -> tuple[Line, int] | None:
        text = self.text
        if self.trusted and re.fullmatch(r"(?i)[\w./\\-]+\.sql", text):
            return Line(Label.SQL, text, self.at, text, is_sql=True), len(text)
        label, connection = Label.SQL, self.heading
        if re.search(_NOT_TO_RUN, opening.words):
            return None
        if opening.words:
            # `Source count: select …` must not run on the usual connection.
            first, *others = opening.words.capitalize().split()
            label = Label(first) if first in SIDES and len(others) == 1 else label
            connection = self._connection_in(opening)
        for start in self._starts(opening):
            first_line = text[start : end_of_line(text, start)]
            dialect = self.dialect_of(label, connection)
            belongs = self.beside_sql and sql.is_statement(first_line, opening.numbered)
            if not (belongs or sql.starts_like_sql(first_line) or sql.is_sql(first_line, dialect)):
                continue
            end = self._sql_end(start, dialect)
            statement = text[start:end].strip()
            if sql.reads_both_ways(first_line.strip()) and not re.search(_GOES_ON, statement):
                if not (is_checkable(read_expected(self.expected)) if self.expected else self.trusted):
                    continue
                if not statement.startswith("Select"):
                    hint = "Put SQL: before it or ; after it, or reword it if it is a step for a person."
                    raise Fault("This line may be SQL that deletes every row, so it was not run.", hint, first_line)
            as_code = bool(re.match(_AS_CODE, statement))
            if (
                belongs
                or sql.is_sql(statement, dialect)
                or sql.is_sql(first_line.strip("() "), dialect)
                or (as_code and ("${" in first_line or self._selects_data(first_line)))
            ):
                before = text[max(position - 40, 0) : position]
                if before and re.search(r"(?i)(?:\b(?:union|union all|minus|except|intersect)|\()\s*$", before):
                    hint = "Check the start of the statement, or put SQL: before it."
                    raise Fault("This is the second half of a statement whose first half is not SQL.", hint, statement)
                return Line(label, statement, self.at, text[opening.start : end], connection, is_sql=True), end
            if as_code and (self.trusted or re.search(r"[*=(;_]", first_line)):
                self.doubtful = first_line
        return None

    def _selects_data(self, line: str) -> bool:
        """`select name from options` could be a step for a person, but not one that ends in `3 rows`."""
        plain = re.search(r"(?i) from \w", line) and not re.search(r"(?i) (?:the|your|any) ", line)
        return bool(plain) and is_about_data(read_expected(self.expected))

    def _starts(self, opening: LineStart) -> list[int]:
        """Where SQL could start on this line: at once, or after words that lead up to it."""
        start = opening.start
        line = self.text[start : start + 200].partition("\n")[0].translate(SPACES)
        # `Execute SELECT …` is a SELECT, and `Select query: …` a label.
        leads = bool(opening.words and " from " not in opening.words.lower()) or line[:8].lower() == "execute "
        later = [start + lead_in.end()] if (lead_in := re.match(_LEAD_IN, line)) else []
        return [*later, start] if leads else [start, *later]

    def _sql_end(self, start: int, dialect: Dialect) -> int:
        text = self.text
        end, depth, counted, last = len(text), 0, start, ""
        for line_end in sql.sql_end(text, start, dialect) if text.find("\n", start) > 0 else ():
            piece = text[counted:line_end]
            depth += piece.count("(") - piece.count(")")
            counted, last = line_end, piece.strip()[-8:].lower() or last
            if starts_new_line(text, line_end + 1, inside=depth > 0 or last.endswith((",", "select"))) or (
                last.endswith(";") and re.match(_PROSE, text[line_end : line_end + 40])
            ):
                end = line_end
                break
        self.scanned += end - start
        if self.scanned > 5 * len(text) + 20_000:
            raise Fault("Too many lines of this cell look like the start of SQL.", "Put SQL: before the real one.")
        return end


def _side_is_sql(first_line: str, named: LabelMatch) -> bool:
    labelled = re.match(r"(?i)(?:sql|query) *:", first_line)
    return named.says_sql or bool(labelled) or sql.starts_like_sql(first_line) or sql.is_sql(first_line)
