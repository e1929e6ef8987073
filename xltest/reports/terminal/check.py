"""What `xltest check` prints."""

from collections.abc import Iterator

from xltest.model.checked import Checked, Understood
from xltest.model.sheets import CaseTable
from xltest.model.verdicts import Verdict
from xltest.reports.terminal.screen import Screen
from xltest.reports.wording import one_line, printable
from xltest.values.numbers import show_count


def check_lines(checked: Checked, screen: Screen) -> Iterator[str]:
    cases = {each.case.id: each for each in checked.cases}
    for table in checked.tables:
        yield from _table_lines(table, [cases[row.id] for row in table.rows])
        yield ""
    for name, fault in checked.connections.items():
        state = screen.paint(printable(fault), Verdict.ERROR) if fault else screen.paint("connected", Verdict.PASS)
        yield f"Connection {name}: {state}"
    yield from (f"Note: {printable(notice)}" for notice in checked.notices)
    for each in checked.cases:
        for doubt in each.doubts:
            yield f"Note: {printable(doubt.brief())} A job or a Setup may yet create it."
    problems = checked.problems
    for problem in problems:
        yield screen.paint(printable(str(problem)), Verdict.ERROR) + "\n"
    skipped = sum(each.case.skipped for each in checked.cases)
    automated = sum(each.case.automated and not each.case.skipped for each in checked.cases)
    kinds = f"{automated:,} automated, {len(cases) - automated - skipped:,} manual" + f", {skipped:,} skipped" * bool(
        skipped
    )
    faults = len(problems) + sum(map(bool, checked.connections.values()))
    yield f"{show_count(len(cases))}: {kinds}. {show_count(faults, 'problem') if faults else 'No problems'}."


def _table_lines(table: CaseTable, cases: list[Understood]) -> Iterator[str]:
    yield f"Sheet {printable(table.sheet)}, header in row {table.header_row}"
    for field, letter in sorted(table.columns.items(), key=lambda pair: (len(pair[1]), pair[1])):
        role = field.replace("_", " ").title().replace("Id", "ID")
        yield f"  {letter:>2}  {one_line(table.headers.get(field, ''), 40):<28}  taken as {role}"
    yield ""
    width = min(max((len(each.case.id) for each in cases), default=0), 24)
    for each in cases:
        meaning = printable(each.meaning).replace("\n", "\n" + " " * (width + 4))
        yield f"  {one_line(each.case.id, 80):<{width}}  {meaning}"
