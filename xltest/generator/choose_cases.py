"""`xltest generate`: pick the connections, have the cases made, and write the workbook."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

from xltest.generator.cell_text import Labels, numbered
from xltest.generator.from_mapping import MappingCases, read_mapping
from xltest.generator.from_schemas import SchemaCases
from xltest.generator.help_sheet import add_help
from xltest.generator.known_tables import Catalogue, parts_of
from xltest.generator.mock_input import MockInput
from xltest.generator.new_workbook import RUN, TAGS, Draft, Heading, NewCase
from xltest.generator.write_files import Written, refuse_existing, write_new
from xltest.model import LOCAL
from xltest.model.problems import CannotCheck, CannotRun
from xltest.settings import Settings
from xltest.values.numbers import show_count
from xltest.workspace import Scratch, Workspace

Connect = Callable[[str], Catalogue]
Made = tuple[Draft, str, list[str]]  # With a summary and notices.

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
    with _connections(settings) as connect:
        if test_data is not None:
            name = _connection(settings, target or source)
            draft, summary, notices = _mock_input(connect(name), test_data, settings, output)
        elif mapping:
            draft, summary, notices = _from_mapping(mapping, connect, settings, _picks(tables), source, target)
        else:
            draft, summary, notices = _from_schemas(connect, settings, _picks(tables), source, target)
    write_new({output: draft.content()}, _REMEDY)
    return Written((output,), summary, tuple(map(settings.secrets.scrub, dict.fromkeys(notices))))


@contextmanager
def _connections(settings: Settings) -> Iterator[Connect]:
    with ExitStack() as stack:
        space = stack.enter_context(Workspace(stack.enter_context(Scratch())))
        databases = settings.new_pool()
        stack.callback(databases.close)

        @cache
        def connect(name: str) -> Catalogue:
            session = databases.borrow(name)
            stack.callback(databases.give_back, session)
            return Catalogue(session, space)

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


def _sides(settings: Settings, source: str | None, target: str | None) -> tuple[str, str]:
    """The same connection twice if there is no source."""
    target = _connection(settings, target)
    has_source = source or "source" in map(str.casefold, settings.connections)
    return _connection(settings, source, "source") if has_source else target, target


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


def _from_schemas(
    connect: Connect, settings: Settings, picks: Sequence[tuple[str, str]], source: str | None, target: str | None
) -> Made:
    source, target = _sides(settings, source, target)
    maker = SchemaCases(connect(source), connect(target), Labels.of(settings, source, target), picks)
    cases = numbered((pair.target.schema.name, maker.cases(pair)) for pair in maker.pairs)
    summary = f"{show_count(len(cases), 'case')} for {show_count(len(maker.pairs), 'table')}"
    return _case_book(cases), summary, maker.notices


def _from_mapping(
    path: Path,
    connect: Connect,
    settings: Settings,
    picks: Sequence[tuple[str, str]],
    source: str | None,
    target: str | None,
) -> Made:
    if any(renamed for _, renamed in picks):
        raise CannotCheck("With --mapping, the sheet pairs the tables. Give --tables only the names of target tables.")
    notices: list[str] = []
    targets = read_mapping(path, [name for name, _ in picks], notices)
    if settings.connections or source or target:
        source, target = _sides(settings, source, target)
        maker = MappingCases(connect(source), connect(target), Labels.of(settings, source, target), notices)
    else:
        notices.append(
            "No database is set up, so names and SQL are as the mapping has them. Try xltest check --connect."
        )
        maker = MappingCases(None, None, Labels(), notices)
    cases = numbered((name, maker.cases(name, moves)) for name, moves in targets.items())
    summary = f"{show_count(len(cases), 'case')} for {show_count(len(targets), 'table')}"
    if manual := sum(not case.input for case in cases):
        summary += f", {manual:,} of them manual"
    return _case_book(cases), summary, notices


def _case_book(cases: Sequence[NewCase]) -> Draft:
    draft = Draft()
    draft.add_cases("Cases", cases, others=[TAGS, RUN])
    add_help(draft)
    return draft


def _mock_input(catalogue: Catalogue, name: str, settings: Settings, output: Path) -> Made:
    table = catalogue.get(parts_of(name))
    mock = MockInput(catalogue, table, settings.masks)
    accepted, refused = mock.accepted(), mock.refused()
    headings = [
        Heading("# Case", 44),
        *(Heading(each.name, max(20, len(each.name) + 2)) for each in table.schema.columns),
    ]
    draft = Draft()
    draft.add_table("Test data", headings, accepted)
    draft.add_table("Bad data", headings, refused)
    summary = (
        f"{show_count(len(accepted))} that {table.in_prose} should take and {len(refused):,} that it should refuse. "
        f"To load the first, put `Load: {output.name} into {table.in_cell}` and `Options: record=Test data` "
        "on two lines of a case's Input"
    )
    return draft, summary, mock.notices
