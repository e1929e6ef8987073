"""`run --junit`: one test suite for each sheet, in the form that Jenkins and GitLab read."""

from collections import defaultdict
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

from xltest.model.results import EvidenceTable, Result, Run
from xltest.model.verdicts import UNDECIDED, Verdict
from xltest.reports.wording import account, facts, one_line, printable, title
from xltest.values.numbers import show_count

# Few, since GitLab refuses a file of over 30 MB.
EVIDENCE_ROWS = 5
DETAIL_CHARACTERS = 2500

# Review and Blocked are errors: as skipped tests they would leave a build green that xltest does not pass.
_ELEMENTS = {
    Verdict.FAIL: "failure",
    **dict.fromkeys(UNDECIDED, "error"),
    **dict.fromkeys((Verdict.SKIPPED, Verdict.MANUAL), "skipped"),
}


def junit_xml(run: Run) -> bytes:
    sheets: defaultdict[str, list[Result]] = defaultdict(list)
    for result in run.results:
        sheets[result.case.row.sheet].append(result)
    root = Element("testsuites", name=printable(run.name))
    _count(root, run.results)
    root.set("time", f"{(run.finished - run.started).total_seconds():.3f}")
    taken: set[str] = set()
    for sheet, results in sheets.items():
        suite = SubElement(root, "testsuite", name=printable(sheet), timestamp=f"{run.started:%Y-%m-%dT%H:%M:%S}")
        _count(suite, results)
        suite.set("skipped", str(sum(_ELEMENTS.get(result.verdict) == "skipped" for result in results)))
        suite.set("time", f"{sum(result.seconds or 0 for result in results):.3f}")
        properties = SubElement(suite, "properties")
        for label, value in facts(run).items():
            SubElement(properties, "property", name=printable(label), value=printable(value))
        # Jenkins splits a class name at its last dot, and should show the workbook, then the sheet.
        classname = printable(f"{run.name.rsplit('.', 1)[0]}.{sheet.replace('.', '_')}")
        for result in results:
            name = title(result)
            while name in taken:  # GitLab shows only the first test of a name.
                name += f" (row {result.case.row.row})"
            taken.add(name)
            _explain(SubElement(suite, "testcase", classname=classname, name=name), result)
    return b'<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root, encoding="unicode").encode() + b"\n"


def _count(element: Element, results: Sequence[Result]) -> None:
    kinds = [_ELEMENTS.get(result.verdict) for result in results]
    element.attrib.update(tests=str(len(kinds)), failures=str(kinds.count("failure")), errors=str(kinds.count("error")))


def _explain(case: Element, result: Result) -> None:
    case.set("time", f"{result.seconds or 0:.3f}")
    case.tail = "\n"
    kind = _ELEMENTS.get(result.verdict)
    if kind is None:
        SubElement(case, "system-out").text = one_line(result.actual, DETAIL_CHARACTERS)
        return
    message = one_line(f"{result.verdict}: {result.actual}" if result.actual else result.verdict, 300)
    outcome = SubElement(case, kind, type=result.verdict.value, message=message)
    if kind != "skipped":
        detail = "\n\n".join([account(result), *map(_as_text, result.tables), *result.statements])
        outcome.text = printable(detail[:DETAIL_CHARACTERS]) + "…" * (len(detail) > DETAIL_CHARACTERS)
        if result.output:
            SubElement(case, "system-out").text = printable(result.output)


def _as_text(table: EvidenceTable) -> str:
    rows = table.rows[:EVIDENCE_ROWS]
    lines = [" | ".join(["NULL" if value is None else value for value in row]) for row in (table.header, *rows)]
    more = [f"… {show_count(table.total)} in all"] if table.total > len(rows) else []
    return "\n".join([table.title, *lines, *more])
