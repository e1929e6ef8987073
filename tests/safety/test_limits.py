"""Input past a limit is refused by a process that is allowed little memory and little processor time."""

import re
import subprocess
import sys
import zipfile

import pytest

from tests.support import write_workbook
from xltest.model import limits

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the caps are Linux's")

MEMORY, CPU_SECONDS = 1024**3, 30


def capped():
    import resource

    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))


def row(number, *texts):
    cells = "".join(f'<c t="inlineStr"><is><t>{text}</t></is></c>' for text in texts)
    return f'<row r="{number}">{cells}</row>'.encode()


def with_rows(path, sheet, chunks):
    """Stream more rows into a sheet, which openpyxl would take minutes over."""
    with zipfile.ZipFile(path) as package:
        parts = {name: package.read(name) for name in package.namelist()}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        head, end, tail = parts.pop(name := f"xl/worksheets/sheet{sheet}.xml").partition(b"</sheetData>")
        with package.open(name, "w") as part:
            for chunk in (head, *chunks, end, tail):
                part.write(chunk)
        for name, content in parts.items():
            package.writestr(name, content)


def unpacked_size(project):
    with_rows(project.cases(("select 1", 1)), 1, [b" " * 2**20] * (limits.UNPACKED_BYTES // 2**20 + 1))


def cases(project):
    rows = (row(number + 2, f"T{number}", "", "select 1", 1) for number in range(limits.CASES + 1))
    with_rows(project.cases(), 1, rows)


def cell_length(project):
    with_rows(project.cases(), 1, [row(2, "T1", "", "select 1" + " + 1" * limits.CELL_CHARACTERS, 1)])


def nesting(project):
    depth = limits.QUERY_NESTING + 1
    queries = [[f"q{number}", f"select * from ${{q{number + 1}}} a"] for number in range(depth)]
    project.cases(("select * from ${q0} a", 1), Queries=[["Name", "SQL"], *queries, [f"q{depth}", "select 1"]])


def doubling(project):
    queries = [[f"q{n}", "select 1 from " + ", ".join([f"${{q{n + 1}}} a"] * 9)] for n in range(15)]
    project.cases(("select * from ${q0} a", 1), Queries=[["Name", "SQL"], *queries, ["q15", "select 1"]])


def for_each_rows(project):
    project.cases(("For each: Many\nSQL: select ${n}", "> 0"), Many=[["n"]])
    with_rows(project.workbook, 2, (row(number + 2, number) for number in range(limits.FOR_EACH_ROWS + 1)))


@pytest.mark.parametrize(
    ("make", "code", "said"),
    [
        (unpacked_size, 2, "unpack"),
        (cases, 2, f"{limits.CASES:,}"),
        (cell_length, 2, f"{limits.CELL_CHARACTERS:,}"),
        (nesting, 3, str(limits.QUERY_NESTING)),
        (doubling, 3, "characters"),
        (for_each_rows, 3, f"{limits.FOR_EACH_ROWS:,}"),
    ],
)
def test_past_a_limit_the_refusal_is_clear_and_cheap(project, new_database, make, code, said):
    project.settings(target=new_database("sqlite"))
    make(project)
    done = project.command("run", "cases.xlsx", preexec_fn=capped)
    assert (done.returncode, said in done.stdout + done.stderr) == (code, True), done.stdout + done.stderr


def test_a_million_rows_are_counted_and_not_held(project, new_database, database_kind):
    digits = "(select 0 as n" + "".join(f" union all select {n}" for n in range(1, 10)) + ")"
    query = f"select a.n, '{'x' * 300}' as wide from " + ", ".join(f"{digits} {name}" for name in "abcdef")
    project.settings(target=new_database(database_kind))
    write_workbook(project.workbook, {"Cases": [["Input", "Expected"], [query, "1,000,000 rows"]]})
    program = "import xltest; print(xltest.run('cases.xlsx').exit_code, open('/proc/self/status').read())"
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=project.folder, text=True)
    code, kilobytes = printed[0], re.search(r"VmHWM:\s*(\d+)", printed)[1]
    assert code == "0"
    assert int(kilobytes) < 250_000  # The rows are 300 MB of text.
