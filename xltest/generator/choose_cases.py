"""`xltest generate`: pick the connections, have the cases made, and write the workbook."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

from xltest.generator.cell_text import Labels, numbered
from xltest.generator.from_mapping import MappingCases, read_mapping
from xltest.generator.from_schemas import SchemaCases
from xltest.generator.help_sheet import add_help
from xltest.generator.known_tables import KnownTables
from xltest.generator.mock_input import MockInput
from xltest.generator.new_workbook import RUN, TAGS, Draft, Heading, NewCase
from xltest.generator.write_files import Written, refuse_existing, write_new
from xltest.model import LOCAL
from xltest.model.problems import CannotCheck, CannotRun
from xltest.settings import Settings
from xltest.values.numbers import show_count
from xltest.workspace import Scratch, Workspace

Connect = Callable[[str], KnownTables]

_REMEDY = "Choose another name with -o."


def generate(
    output: Path,
    settings: Settings,
    *,
    tables: Sequence[str] = (),
    mapping: Path | None = None,
    test_data: str | None = None,
    source: str | None = None,
    target: str | None = None,
) -> Written:
    if output.suffix.lower() != ".xlsx":
        raise CannotRun(f"{output}: the workbook's name must end in .xlsx. {_REMEDY}")
    if test_data is not None and (mapping or tables):
        raise CannotRun("--test-data writes mock input and no cases, so it cannot go with --mapping or --tables.")
    refuse_existing([output], _REMEDY)
    settings.require("connections")
    draft = Draft()
    notices: list[str] = []
    with _connections(settings) as connect:
        if test_data is not None:
            mock = MockInput(connect(_connection(settings, target or source)), test_data, settings.masks, notices)
            summary = _add_mock_input(draft, mock, output)
        else:
            summary = _add_cases(draft, _cases(connect, settings, tables, mapping, (source, target), notices))
    write_new({output: draft.content()}, _REMEDY)
    return Written((output,), summary, tuple(map(settings.secrets.scrub, dict.fromkeys(notices))))


@contextmanager
def _connections(settings: Settings) -> Iterator[Connect]:
    with ExitStack() as stack:
        space = stack.enter_context(Workspace(stack.enter_context(Scratch())))
        databases = settings.new_pool()
        stack.callback(databases.close)

        @cache
        def connect(name: str) -> KnownTables:
            session = databases.borrow(name)
            stack.callback(databases.give_back, session)
            return KnownTables(session, space)

        yield connect


def _connection(settings: Settings, named: str | None, usual: str = "target") -> str:
    if not named and usual in map(str.casefold, settings.connections):
        named = usual
    if not named and len(settings.connections) > 1 and "default" not in settings.connections:
        raise CannotCheck(
            f"Say which connection is which, with --source NAME and --target NAME: {', '.join(settings.connections)}."
        )
    if (name := settings.connection_name(named)) == LOCAL:
        raise CannotCheck(f"The built-in connection '{LOCAL}' has no tables. Name a database.")
    return name


def _sides(
    connect: Connect, settings: Settings, source: str | None, target: str | None
) -> tuple[KnownTables, KnownTables, Labels]:
    """The same connection twice if there is no source."""
    target = _connection(settings, target)
    has_source = source or "source" in map(str.casefold, settings.connections)
    source = _connection(settings, source, "source") if has_source else target
    return connect(source), connect(target), Labels(_label(settings, source, True), _label(settings, target, False))


def _label(settings: Settings, name: str, is_source: bool) -> str:
    with suppress(CannotCheck):
        if name == settings.connection_name(source=is_source):
            return ""
    return f" ({name})"


def _picks(flags: Sequence[str]) -> list[tuple[str, str]]:
    """`a,b=c` as tables and their new names. A comma or an equals sign inside double quotes is part of a name."""
    picks = []
    for item in (item for flag in flags for item in re.findall(r'(?:"[^"]*"|[^,])+', flag) if item.strip()):
        found = re.fullmatch(r'\s*((?:"[^"]*"|[^=])+?)\s*(?:=\s*((?:"[^"]*"|[^=\s])(?:"[^"]*"|[^=])*?)\s*)?', item)
        if not found:
            raise CannotCheck(
                f"--tables cannot read '{item}'. Write it like this: --tables orders,customer=dim_customer"
            )
        picks.append((found[1], found[2] or ""))
    return list(dict.fromkeys(picks))


def _cases(
    connect: Connect,
    settings: Settings,
    tables: Sequence[str],
    mapping: Path | None,
    named: tuple[str | None, str | None],
    notices: list[str],
) -> list[tuple[str, list[NewCase]]]:
    """Each target table's name and its cases."""
    picks = _picks(tables)
    if mapping is None:
        return SchemaCases(*_sides(connect, settings, *named), picks, notices).by_table()
    if any(renamed for _, renamed in picks):
        raise CannotCheck("With --mapping, the sheet pairs the tables. Give --tables only the names of target tables.")
    targets = read_mapping(mapping, [name for name, _ in picks], notices)
    if settings.connections or any(named):
        maker = MappingCases(*_sides(connect, settings, *named), notices)
    else:
        notices.append(
            "No database is set up, so names and SQL are as the mapping has them. Try xltest check --connect."
        )
        maker = MappingCases(None, None, Labels(), notices)
    return [(name, maker.cases(name, moves)) for name, moves in targets.items()]


def _add_cases(draft: Draft, by_table: list[tuple[str, list[NewCase]]]) -> str:
    cases = numbered(by_table)
    draft.add_cases("Cases", cases, others=[TAGS, RUN])
    add_help(draft)
    summary = f"{show_count(len(cases), 'case')} for {show_count(len(by_table), 'table')}"
    manual = sum(not case.input for case in cases)
    return f"{summary}, {manual:,} of them manual" if manual else summary


def _add_mock_input(draft: Draft, mock: MockInput, output: Path) -> str:
    table, accepted, refused = mock.table, mock.accepted(), mock.refused()
    columns = [Heading(each.name, max(20, len(each.name) + 2)) for each in table.schema.columns]
    for name, rows in (("Test data", accepted), ("Bad data", refused)):
        draft.add_table(name, [Heading("# Case", 44), *columns], rows)
    return (
        f"{show_count(len(accepted))} that {table.in_prose} should take and {len(refused):,} that it should refuse. "
        f"To load the first, put `Load: {output.name} into {table.in_cell}` and `Options: record=Test data` "
        "on two lines of a case's Input"
    )
