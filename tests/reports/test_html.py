"""The page, opened from a file in Chromium."""

import pytest
from lxml import html
from msgspec.structs import replace
from selenium import webdriver

from tests import servers
from tests.reports.running import ALL_AWKWARD, AWKWARD, ONE_OF_EACH, report, run
from tests.support import needed
from xltest.reports.wording import headline

FLAGS = (
    "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update disable-sync"
)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    options = webdriver.ChromeOptions()
    with needed():
        options.binary_location = servers.program("chromium", "chromium")
        service = webdriver.ChromeService(servers.program("chromedriver", "chromium-driver"))
    flags = [*FLAGS.split(), f"user-data-dir={tmp_path_factory.mktemp('profile')}", "window-size=1280,900"]
    for flag in flags + ["no-sandbox"] * servers.AS_ROOT:
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with webdriver.Chrome(options, service) as driver:
        yield driver


class Page:
    def __init__(self, browser):
        self.browser = browser

    def find(self, selector):
        return self.browser.find_element("css selector", selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent)"
        return self.browser.execute_script(script, selector)

    def open_first_case(self):
        self.find("summary").click()
        self.browser.implicitly_wait(30)
        self.find(".detail")


@pytest.fixture
def show(browser, project):
    def load(sheets=ONE_OF_EACH, **options):
        browser.get(report(project, "html", sheets, **options).as_uri())
        return Page(browser)

    yield load
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_the_first_screen_gives_the_outcome_with_the_worst_case_first(show, project):
    passing = [["T2", "Names match", "select 1", "1"] if row[0] == "T2" else row for row in ONE_OF_EACH["Cases"]]
    page = show(baseline=run(project, {**ONE_OF_EACH, "Cases": passing}).copy)
    assert page.texts("h1") == ["1 of 5 automated cases failed"]
    assert len(page.texts("#chart circle")) == 7
    assert page.texts("#changes td")[:5] == ["Broke", "T2", "Names match", "Pass", "Fail"]
    assert page.texts(".id") == ["T2", "T3", "S2", "S3", "S4", "S5", "T1"]


@pytest.mark.parametrize(
    ("clicks", "search", "shown"),
    [
        ([".chip.Fail"], "", ["T2"]),
        ([".chip.Fail", ".chip.Pass"], "", ["T2", "T1"]),
        (["[name=sheet] [value=Cases]", "[name=order] [value=sheet]"], "", ["T1", "T2", "T3"]),
        (["[name=tag] [value=smoke]"], "", ["T3", "T1"]),
        ([], "MATCH names", ["T2"]),
        ([], "desk", ["T2"]),
        ([".chip.Pass"], "rows\n", ["T1"]),
        ([], "nothing.*", []),
    ],
)
def test_filters_and_search(show, clicks, search, shown):
    page = show()
    for selector in clicks:
        page.find(selector).click()
    page.find("[name=search]").send_keys(search)
    assert (page.texts(".id"), page.texts("#count")) == (shown, [f"{len(shown)} of 7 cases"])


def test_the_slowest_can_come_first(browser, project):
    results = run(project, html=project.folder / "report.html").results
    browser.get((project.folder / "report.html").as_uri())
    Page(browser).find("[name=order] [value=slowest]").click()
    assert Page(browser).texts(".id")[0] == max(results, key=lambda each: each.seconds or 0).id


def test_differences_are_marked_even_when_they_cannot_be_seen(show):
    page = show()
    page.open_first_case()
    assert page.texts(".marked")[:4] == ["Desk", "Desk␣", "NULL", "empty"]
    assert page.find(".marked").value_of_css_property("background-color") == "rgba(255, 199, 206, 1)"
    assert page.texts(".detail h3 span")[0] == "first 100 of 251 rows"


def test_text_stays_text(show):
    page = show({**ALL_AWKWARD, "More": [["{{ 7*7 }}", "", "Look", "Fine"]] * 2})
    page.open_first_case()
    assert page.texts("img") == []
    assert page.texts(".detail td") == [AWKWARD]
    assert "{{ 7*7 }}" in page.texts(".notice")[0]


def test_many_cases_are_drawn_a_batch_at_a_time_and_all_searched(show):
    page = show({"Cases": [[f"T{n}", "", "select 1", 2 if n == 777 else 1] for n in range(1000)]})
    assert (page.texts(".id")[0], len(page.texts(".id"))) == ("T777", 200)
    page.find("#more").click()
    assert len(page.texts(".id")) == 400
    page.find("[name=search]").send_keys("t999")
    assert page.texts(".id") == ["T999"]


def test_a_run_with_no_cases(show):
    assert show({"Cases": []}).texts("h1, #count") == ["No automated case ran", "0 of 0 cases"]


def test_without_scripts_it_still_lists_what_did_not_pass(project):
    assert html.parse(report(project, "html")).xpath("//noscript//td[2]/text()") == ["T2", "T3", "S2", "S3"]


@pytest.mark.parametrize(
    ("ids", "words"),
    [
        ("T1 T1 S4 S5", "All 2 automated cases passed"),
        ("T1", "1 automated case passed"),
        ("T1 T2 T3", "1 of 3 automated cases failed"),
        ("T1 S3", "1 of 2 automated cases needs attention"),
        ("T1 T3 S2", "2 of 3 automated cases need attention"),
        ("S4", "No automated case ran"),
    ],
)
def test_the_headline_says_passed_only_of_a_run_that_did(project, ids, words):
    rows = {row[0]: row for rows in ONE_OF_EACH.values() for row in rows}
    assert (
        html.parse(report(project, "html", {"Cases": [rows[each] for each in ids.split()]})).findtext(".//h1") == words
    )


@pytest.mark.parametrize(
    ("only", "words"), [("T1", "Interrupted"), ("T1,T3", "Interrupted: 1 of 2 automated cases needs attention")]
)
def test_the_headline_says_that_a_run_was_interrupted(project, only, words):
    assert headline(replace(run(project, only=only).run, interrupted=True)) == words
