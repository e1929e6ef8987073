"""The Summary sheet. Its first screen answers "can we ship?"."""

from collections import Counter
from collections.abc import Mapping, Sequence

from xlsxwriter import Workbook

from xltest.model import VERSION
from xltest.model.problems import Cell
from xltest.model.records import Records, Stamp
from xltest.model.results import Run
from xltest.model.sheets import SUMMARY_SHEET, Field, Suite
from xltest.model.verdicts import Verdict
from xltest.reports.excel.counting import Counting
from xltest.reports.excel.items import Item
from xltest.reports.excel.page import GREY, LINE_HEIGHT, NAVY, RULE, Page, reference
from xltest.reports.excel.sections import FIRST, LAST, WIDTHS, Sections
from xltest.reports.excel.texts import brief
from xltest.values.numbers import show_count, show_seconds

_ORDER = (Verdict.PASS, Verdict.FAIL, Verdict.ERROR, Verdict.BLOCKED, Verdict.REVIEW, Verdict.MANUAL, Verdict.SKIPPED)
_BARS = ("4E9F63", "D0453F", "E08A3C", "8E7CC3", "E6B93D", "6FA0D0", "A6A6A6", "D0D0D0")
_TOP = 7  # The row of the first total, as Excel numbers it.
_CELL = {verdict: f"$C${row}" for row, verdict in enumerate((*_ORDER, None), _TOP)}
_ALL = f"$C${_TOP + len(_CELL)}"
_NO_VERDICT = "No verdict"
_ROOM = 7000  # What the banner leaves of the 8,192 characters that a formula may have.


def write_summary(
    page: Page,
    workbook: Workbook,
    suite: Suite,
    run: Run,
    records: Records,
    items: Sequence[Item],
    links: Mapping[str, Cell],
) -> None:
    totals = Counter(item.verdict for item in items)
    counting = Counting(suite, items)
    sections = Sections(page, counting, items, links)
    when = f"{run.started.day} {run.started:%B %Y, %H:%M}"
    page.lay_out(WIDTHS, f"{run.name}, {when}")
    page.sheet.set_tab_color(NAVY)
    page.sheet.center_horizontally()
    page.text(FIRST, "Test results", "title bottom")
    page.down(36)
    facts = (run.name, when, run.environment and f"environment {run.environment}", run.user and f"run by {run.user}")
    page.text(FIRST, "  ·  ".join(filter(None, facts)), "grey top")
    page.down(21)
    automated = {item.row.id for item in items if item.case.automated}
    reviews = [item for item in items if item.record and item.record.verdict is Verdict.REVIEW]
    # Skipped, typed over a Review, leaves it as open as it was.
    dodged = counting.counts([Verdict.SKIPPED], reviews, Field.ID)[0].removeprefix("=")
    dodged = dodged if 0 < len(dodged) < _ROOM else "0"
    _banner(page, totals, len(run.holds), sum(each.id in automated for each in run.holds), dodged)
    _remarks(page, run, items)
    page.down(5)
    _chart(page, workbook, totals)
    _totals(page, counting, totals, items, run.left_out)
    sections.failures()
    sections.to_do()
    if run.changes is not None:
        sections.changes(run.changes)
    sections.coverage()
    sections.slowest()
    _about(page, sections, run, records)


def _banner(page: Page, totals: Counter[Verdict | None], holds: int, unproven: int, dodged: str) -> None:
    """One sentence, as a formula and as the text that the formula gives now. No typing lifts the gate's `holds`."""
    passed, failed, skipped = (totals[each] for each in (Verdict.PASS, Verdict.FAIL, Verdict.SKIPPED))
    passed_at, failed_at, skipped_at = (_CELL[each] for each in (Verdict.PASS, Verdict.FAIL, Verdict.SKIPPED))
    waiting = totals.total() - passed - failed - skipped
    waiting_at = "(" + "+".join(at for each, at in _CELL.items() if at not in (passed_at, failed_at, skipped_at)) + ")"
    tally = f"{passed} of {totals.total()} passed" + f", {failed} failed" * bool(failed)
    tally += f", {waiting} still open" * bool(waiting) + f", {skipped} skipped" * bool(skipped)
    tally_at = f'{passed_at}&" of "&{_ALL}&" passed"' + "".join(
        f'&IF({at}>0,", "&{at}&" {what}","")'
        for at, what in ((failed_at, "failed"), (waiting_at, "still open"), (skipped_at, "skipped"))
    )
    why = f"xltest has not passed {show_count(unproven, 'automated case')}" if unproven else "see the reason below"
    done = f"Not ready: {why}. " if holds else "Ready: "
    lead = "Not ready: " if failed or waiting or not passed else done
    lead_at = f'IF(OR({failed_at}>0,{waiting_at}>0,{passed_at}=0,{dodged}>0),"Not ready: ","{done}")'
    colour = Verdict.FAIL if failed else Verdict.PASS if lead == "Ready: " else Verdict.REVIEW
    page.merge(FIRST, LAST, f"banner {colour}")
    page.formula(FIRST, f"={lead_at}&{tally_at}", lead + tally, f"banner {colour}")
    rules = {
        Verdict.FAIL: f"={failed_at}>0",
        Verdict.PASS: f'=LEFT($B${page.row + 1},5)="Ready"',
        Verdict.REVIEW: "=1=1",
    }
    for verdict, rule in rules.items():
        how = {"type": "formula", "criteria": rule, "format": page.styles.highlight(verdict), "stop_if_true": True}
        page.sheet.conditional_format(page.row, FIRST, page.row, LAST, how)
    page.down(34)


def _remarks(page: Page, run: Run, items: Sequence[Item]) -> None:
    places = "; ".join(f"{name} ({address})" for name, address in run.connections.items())
    remarks = [f"Against {brief(places, 200)}."] * bool(places) + ["The run was interrupted."] * run.interrupted
    if run.left_out:
        remarks.append(f"This run left out {show_count(run.left_out)}, counted apart below with any earlier verdicts.")
    if approved := sum(bool(item.result and item.result.approved) for item in items):
        remarks.append(f"{show_count(approved, 'case')} passed with a result that a tester approved earlier.")
    # The rows that did not pass are listed further down.
    open_rows = {
        item.row.id for item in items if item.verdict not in (Verdict.PASS, Verdict.SKIPPED) and item.case.automated
    }
    held = [each for each in run.holds if each.id not in open_rows]
    remarks += [f"{each.id or each.at or 'In the way'}: {brief(each.reason, 300)}" for each in held[:3]]
    remarks += [f"xltest status lists {len(held) - 3:,} more."] * (len(held) > 3)
    text = " ".join(remarks)
    page.text(FIRST, text, "grey wrap", LAST)
    page.down(page.lines(text, FIRST, LAST) * LINE_HEIGHT + 8 if text else 6)


def _totals(
    page: Page, counting: Counting, totals: Counter[Verdict | None], items: Sequence[Item], left_out: int
) -> None:
    ran = Counter(item.verdict for item in items if item.result)
    formulas: dict[Verdict | None, str] = dict(zip(_ORDER, counting.counts(_ORDER, items), strict=True))
    page.text(FIRST, "Verdict" if formulas[Verdict.PASS] else "As when it ran", "header indent")
    for column, title in enumerate(("Cases", "This run", "Left out") if left_out else ("Cases", "Share"), FIRST + 1):
        page.text(column, title, "header right")
    page.down(19)
    formulas[None] = f"=MAX(0,{_ALL}-SUM({_CELL[_ORDER[0]]}:{_CELL[_ORDER[-1]]}))"
    for verdict, at in _CELL.items():
        page.text(FIRST, verdict or _NO_VERDICT, f"ruled indent {verdict or 'grey'}")
        page.formula(FIRST + 1, formulas[verdict], totals[verdict], "ruled count bold")
        if left_out:
            page.number(FIRST + 2, ran[verdict], "ruled count grey")
            page.number(FIRST + 3, totals[verdict] - ran[verdict], "ruled count grey")
        else:
            share = totals[verdict] / max(len(items), 1)
            page.formula(FIRST + 2, f"={at}/MAX({_ALL},1)", share, "ruled share grey")
        page.down(18)
    page.text(FIRST, "Total", "bold indent")
    for column, count in enumerate((len(items), ran.total(), left_out) if left_out else (len(items),), FIRST + 1):
        page.number(column, count, "count bold" if column == FIRST + 1 else "count grey")
    page.down(19)


def _chart(page: Page, workbook: Workbook, totals: Counter[Verdict | None]) -> None:
    last = _TOP + len(_CELL) - 1
    font = {"name": "Calibri", "size": 9, "color": GREY}
    chart = workbook.add_chart({"type": "bar"})
    chart.add_series(
        {
            "name": "Cases",
            "categories": "=" + reference(SUMMARY_SHEET, f"$B${_TOP}:$B${last}"),
            "categories_data": [str(verdict or _NO_VERDICT) for verdict in _CELL],
            "values": "=" + reference(SUMMARY_SHEET, f"$C${_TOP}:$C${last}"),
            "values_data": [totals[verdict] for verdict in _CELL],
            "points": [{"fill": {"color": f"#{colour}"}} for colour in _BARS],
            "gap": 45,
        }
    )
    chart.set_title({"none": True})
    chart.set_legend({"none": True})
    chart.set_chartarea({"border": {"none": True}, "fill": {"none": True}})
    ticks = {"num_font": font, "major_tick_mark": "none", "minor_tick_mark": "none"}
    chart.set_y_axis({"reverse": True, "line": {"color": "#BFBFBF"}, **ticks})
    grid = {"visible": True, "line": {"color": RULE, "width": 0.5}}
    # Left to itself, the axis of a small run counts in halves.
    steps = {"major_unit": 1} if totals.total() <= 12 else {}
    scale = {"min": 0, "num_format": "#,##0", "label_position": "high", **steps}
    chart.set_x_axis({"line": {"none": True}, "major_gridlines": grid, **scale, **ticks})
    # Each bar is level with its row of the totals.
    chart.set_plotarea({"layout": {"x": 0.17, "y": 0.105, "width": 0.79, "height": 0.79}})
    chart.set_size({"width": 466, "height": 242})
    page.sheet.insert_chart(page.row, FIRST + 4, chart, {"x_offset": 4, "description": "Cases by verdict"})


def _earlier_run(stamp: Stamp, latest: Stamp) -> str:
    places = stamp.unlike(latest)
    by = f" by {stamp.user}" if stamp.user else ""
    return f"The run of {stamp.started:%Y-%m-%d %H:%M}{by}" + (
        f", in another environment: {places[0]}" if places else ""
    )


def _about(page: Page, sections: Sections, run: Run, records: Records) -> None:
    sections.heading("About this run", 9 + len(run.connections))
    offset = f"{run.started:%z}"
    took = show_seconds((run.finished - run.started).total_seconds())
    facts = [
        ("Run by", " on ".join(filter(None, (run.user, run.host)))),
        ("Started", f"{run.started:%Y-%m-%d %H:%M:%S} (UTC{offset[:3]}:{offset[3:]}), and took {took}"),
        ("Environment", run.environment),
        *(("Connection", f"{name}: {address}") for name, address in run.connections.items()),
        *(("Also verdicts from", _earlier_run(stamp, records.stamps[0])) for stamp in records.stamps[1:11]),
        ("Input", run.name),
        ("Input SHA-256", run.sha256),
        ("Version", f"xltest {VERSION}"),
        *(("Note", notice) for notice in run.notices[:20]),
        (
            "Note",
            "Counts follow verdicts typed in later. The release gate, xltest status, also finds edited rows.",
        ),
    ]
    for label, text in facts:
        if text:
            page.text(FIRST, label, "grey top")
            page.text(FIRST + 1, text, "wrap top", LAST)
            page.down(min(page.lines(text, FIRST + 1, LAST), 20) * LINE_HEIGHT + 2)
    page.text(FIRST, "Signed off by", "grey bottom")
    page.text(FIRST + 1, "", "signed bottom", FIRST + 5)
    page.text(FIRST + 6, "Date ", "grey bottom right")
    page.text(FIRST + 7, "", "signed bottom", LAST)
    page.down(38)
