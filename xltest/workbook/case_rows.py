"""Tell cases and their steps from headings, footers and notes, and give each an ID of its own."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count

from msgspec import Struct

from xltest.model import limits
from xltest.model.problems import CannotRun, Problem
from xltest.model.sheets import CaseRow, Entry, Field, Stored
from xltest.sql import STATEMENT_START, holds_sql, is_sql
from xltest.workbook.headers import QUERIES, RUNS
from xltest.workbook.verdict_words import is_status, read_verdict
from xltest.xlsx.cells import Grid

_CONTENT = RUNS | {Field.EXPECTED}
_FOOTER = (
    r"(?is)(?:(?:grand |sub-?)?totals?(?: [\w ]{1,30})?|(?:test |execution )?summary|legend|notes?|signature"
    r"|sign[- ]?off|date|(?:prepared|reviewed|approved|tested|executed|created|signed|verified) (?:by|on)"
    r"|pass (?:rate|%)|(?:no\.?|number|end) of [\w ]{1,30}|gesamt|summe|итого|всего|合计|总计|合計)\s*(?::.*)?"
)
_TOTAL_FORMULA = r'=[^"]*(?:COUNT|SUM|\d\)?[-+/*])'
_NO_VALUE = (Stored.UNSAVED, Stored.ERROR)
_DIGIT = re.compile(r"\d")
_LINE_START = (
    r"(?:show|desc|describe|exec|execute|explain|pragma|call|values|with)\s"
    r"|(?:table|file|source|target|run|runtime of|trace|setup|load|teardown)\b[^:\n]{0,40}:"
)
# Left for `re` to compile on first use: a plain table never needs them.
_LEAD = rf"(?im)\b(?:{STATEMENT_START}|(?:sql|query)\b[^:\n]{{0,40}}:)|\.sql\b|^[\W\d]{{0,9}}(?:{_LINE_START})"
_LABELLED = r"(?im)\A\W*(?:(?:table|file): *[\w./\\*-]+ *$|source *:.+\n\s*target *: *\S+ *$|sql: *\S+\.sql *$)"
_OTHER_SQL = r"(?i)(?:show|desc|describe|exec|pragma|call) "
_NOTE = r"(?i)\W*(?:notes?|comments?|e\.g\.|example|old|was|todo)\b"


class FoundRow(Struct):
    """A row that is a case or a step, before its ID is known to be unique."""

    row: int
    name: str  # As typed. Blank on a step, and on a case with no ID.
    is_step: bool
    entries: dict[Field, Entry]
    unused: list[Problem] = []
    places: list[tuple[str, Entry]] = []


def read_lines(
    grid: Grid, rows: list[int], columns: Mapping[Field, int], step_column: int | None, headed: list[int]
) -> list[FoundRow]:
    """The cases and steps among these rows, with the cells of these columns. `headed` has the tester's too."""
    merged = {field: areas for field, column in columns.items() if (areas := grid.merged(column))}
    lines: list[FoundRow] = []
    case = ""  # The ID that a step would belong to.
    waiting = ""  # An ID on a row of its own, above its steps.
    last = 0
    for number in rows:
        cells = grid.rows[number]
        own = {field: entry for field, at in columns.items() if (entry := cells.get(at)) and not entry.text.isspace()}
        inherited, is_banner = {}, False
        for field, areas in merged.items():
            if area := areas.get(number):
                if area.left < columns[field] or area.top < number:
                    own.pop(field, None)
                if area.left < columns[field]:
                    is_banner = is_banner or field in _CONTENT
                elif rows[0] <= area.top < number and (entry := grid.entry(area.top, area.left)):
                    inherited[field] = entry
        shares_check = bool(inherited) and has_work(inherited)
        if shares_check and own.keys() <= {Field.PURPOSE, Field.PROCEDURE} and not _runs(own):
            # More prose beside a merged check. As a step, it would run that check, and any write in it, once more.
            last = number
            continue
        identity = own.get(Field.ID)
        name = " ".join(identity.text.split()) if identity and identity.stored not in _NO_VALUE else ""
        follows = number == last + 1 or bool(inherited)
        is_case = shares_check or _is_case(own, is_banner, follows, Field.ID in columns)
        if not is_case and (is_banner or not _fills_the_table(grid, number, own, headed)):
            if identity or (own and is_banner):
                case, waiting = "", name if _DIGIT.search(name) and " " not in name and not is_banner else ""
                last = number if waiting else 0
            continue
        # An ID that is repeated beside numbered steps is one case too.
        is_step = bool(case) and (not identity or (name == case and step_column is not None))
        if not is_step:
            case = name if identity else waiting
        if lines and (above := lines[-1]).name and name.startswith(f"{above.name}.") and _is_title(above):
            lines.pop()  # `2 | Cart` above 2.1 and 2.2.
        lines.append(FoundRow(number, "" if is_step else case, is_step, inherited | own if inherited else own))
        waiting, last = "", number
    return lines


def _is_title(line: FoundRow) -> bool:
    return line.entries.keys() == {Field.ID, Field.PURPOSE}


def _runs(cells: dict[Field, Entry]) -> bool:
    return any(may_run(cells[field].text) for field in RUNS.intersection(cells))


def has_work(cells: dict[Field, Entry]) -> bool:
    return not QUERIES.isdisjoint(cells) or _runs(cells)


def _is_case(own: dict[Field, Entry], is_banner: bool, follows: bool, has_ids: bool) -> bool:
    identity = own.get(Field.ID)
    numbered = identity is not None and (identity.stored is not Stored.TEXT or bool(_DIGIT.search(identity.text)))
    content = _CONTENT.intersection(own)
    if (numbered and len(content) > 1) or _runs(own):
        return True
    if not own or (is_banner and not (numbered and content)) or _is_footer(own):
        return False
    if content & QUERIES or len(content) > 1:
        return True
    # A total over the verdicts has no saved value in a copy.
    if any(
        own[field].stored in _NO_VALUE and not re.match(_TOTAL_FORMULA, own[field].text) for field in content & RUNS
    ):
        return True
    if identity:
        return (numbered and Field.PURPOSE in own) or bool(content and (numbered or follows or len(own) > 2))
    return bool(content) and (Field.PURPOSE in own or (follows and (has_ids or Field.EXPECTED not in own)))


def _fills_the_table(grid: Grid, number: int, own: dict[Field, Entry], headed: list[int]) -> bool:
    """A row with an Expected is a case too if what describes it stands in columns of the tester's own."""
    cells = [entry for column in headed if (entry := grid.entry(number, column))]
    if Field.EXPECTED not in own or len(cells) < min(3, len(headed)) or _is_footer(own):
        return False
    texts = [entry.text.strip() for entry in cells if entry.stored is Stored.TEXT]
    return bool(texts) and not re.fullmatch(_FOOTER, texts[0]) and not read_verdict(texts[0].rstrip(":"))


def _is_footer(own: dict[Field, Entry]) -> bool:
    """Totals and signatures. A purpose can begin with "Total" too, but then the row has more to it."""
    first = min(own.values(), key=lambda entry: (len(entry.at.ref), entry.at.ref))
    label = first.text.strip()
    queries = [own[field] for field in QUERIES.intersection(own) if own[field] is not first]
    if any(entry.stored is Stored.TEXT and len(entry.text.split()) > 2 for entry in queries):
        return False
    figures = all(entry is first or entry.stored is not Stored.TEXT for entry in own.values())
    if any(map(str.isalpha, label)) and is_status(label.rstrip(":")):
        return figures and len(own) > 1
    sparse = figures or len(_CONTENT.intersection(own)) < 2
    return bool(re.fullmatch(_FOOTER, label)) and (sparse or first is own.get(Field.ID) or label.endswith(":"))


def name_rows(sheets: Sequence[tuple[str, list[FoundRow]]]) -> tuple[list[tuple[CaseRow, ...]], list[str]]:
    """The rows of each table, and a notice of IDs that a sheet repeats."""
    users = defaultdict(set)
    for sheet, lines in sheets:
        for line in lines:
            users[line.name.casefold()].add(sheet)
    taken: set[str] = set()
    repeated = []

    def unique(name: str, typed: bool) -> str:
        # An ID that somebody typed keeps its spelling, even if a step above it would be called the same.
        if name.casefold() in taken or (not typed and name.casefold() in users):
            first = suffixes.get(name, 2)
            suffixes[name] = next(n for n in count(first) if f"{name}#{n}".casefold() not in taken)
            name = f"{name}#{suffixes[name]}"
        taken.add(name.casefold())
        return name

    suffixes: dict[str, int] = {}
    tables = []
    for sheet, lines in sheets:
        rows, case, step = [], "", 1
        for line in lines:
            _check_lengths(line)
            if line.is_step:
                step += 1
                name = unique(f"{case}.{step}", typed=False)
            else:
                shared = len(users[line.name.casefold()]) > 1
                wanted = f"{sheet}!{line.name or line.row}" if shared or not line.name else line.name
                name = case = unique(wanted, typed=True)
                step = 1
                if name != wanted:
                    repeated.append(f"{name} ({sheet} row {line.row})")
            rows.append(CaseRow(sheet, line.row, name, case, line.entries, tuple(line.unused), tuple(line.places)))
        tables.append(tuple(rows))
    more = f" and {len(repeated) - 5:,} more" if len(repeated) > 5 else ""
    return tables, [f"Repeated IDs were numbered: {', '.join(repeated[:5])}{more}."] if repeated else []


def _check_lengths(line: FoundRow) -> None:
    for entry in line.entries.values():
        if len(entry.text) > limits.CELL_CHARACTERS:
            raise CannotRun(
                f"{entry.at} holds {len(entry.text):,} characters, and the limit is {limits.CELL_CHARACTERS:,}. "
                "Put a long query in a .sql file."
            )


def may_run(text: str) -> bool:
    """Errs towards yes: it only keeps a row from being taken for a heading or a footer."""
    return re.search(_LEAD, text) is not None


def is_check(text: str, alone: bool = False) -> bool:
    """Whether it was meant to run, which a note that mentions SQL was not. With `alone`, no words may lead up to it."""
    if len(text) < 8:
        return False
    if re.match(_OTHER_SQL, text):
        return is_sql(text)
    if not (start := re.search(rf"(?i)\b(?:{STATEMENT_START})", text)):
        return ":" in text and not alone and re.search(_LABELLED, text) is not None
    lead = text[: start.start()].strip(" ")
    leads_in = not lead or (not alone and (len(lead.split()) < 5 or lead[-1] in ":\n") and not re.match(_NOTE, lead))
    return leads_in and holds_sql(text)
