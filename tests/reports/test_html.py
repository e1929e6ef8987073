"""The page, opened from a file in Chromium."""

import pytest
from lxml import html
from selenium import webdriver

from tests import servers
from tests.reports.runs import AWKWARD, awkward, one_of_each, result, run_of
from tests.support import needed
from xltest.model.results import Change, Shift
from xltest.reports.html import html_page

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
    def load(run):
        browser.get(project.file("report.html", html_page(run)).as_uri())
        return Page(browser)

    yield load
    assert browser.get_log("browser") == []
    assert browser.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_the_first_screen_gives_the_outcome_with_the_worst_case_first(show):
    page = show(one_of_each(changes=(Change("T2", Shift.BROKE, "Pass", "Fail"),)))
    assert page.texts("h1") == ["1 of 5 automated cases failed"]
    assert len(page.texts("#chart circle")) == 7
    assert page.texts("#changes td") == ["Broke", "T2", "", "Pass", "Fail"]
    assert page.texts(".id") == ["T2", "T3", "S2", "S3", "S4", "S5", "T1"]


@pytest.mark.parametrize(
    ("clicks", "search", "shown"),
    [
        ([".chip.Fail"], "", ["T2"]),
        ([".chip.Fail", ".chip.Pass"], "", ["T2", "T1"]),
        (["[name=sheet] [value=Cases]", "[name=order] [value=sheet]"], "", ["T1", "T2", "T3"]),
        (["[name=tag] [value=smoke]", "[name=order] [value=slowest]"], "", ["T3", "T1"]),
        ([], "MATCH names", ["T2"]),
        ([], "desk", ["T2"]),
        ([".chip.Pass"], "rows\n", ["T1"]),
        ([], "nothing.*", []),
    ],
)
def test_filters_and_search(show, clicks, search, shown):
    page = show(one_of_each())
    for selector in clicks:
        page.find(selector).click()
    page.find("[name=search]").send_keys(search)
    assert (page.texts(".id"), page.texts("#count")) == (shown, [f"{len(shown)} of 7 cases"])


def test_differences_are_marked_even_when_they_cannot_be_seen(show):
    page = show(one_of_each())
    page.open_first_case()
    assert page.texts(".marked") == ["Desk␣", "NULL", "empty"]
    assert page.find(".marked").value_of_css_property("background-color") == "rgba(255, 199, 206, 1)"
    assert page.texts(".detail h3 span") == ["first 2 of 250 rows"]


def test_text_stays_text(show):
    page = show(awkward())
    page.open_first_case()
    assert page.texts("img") == []
    assert page.texts(".detail td") == [AWKWARD]
    assert "{{ 7*7 }}" in page.texts(".notice")[0]


def test_ten_thousand_cases_are_drawn_a_batch_at_a_time_and_all_searched(show):
    page = show(run_of(*(result(f"T{n}", "Fail" if n == 7777 else "Pass", seconds=0.1) for n in range(10_000))))
    assert (page.texts(".id")[0], len(page.texts(".id"))) == ("T7777", 200)
    page.find("#more").click()
    assert len(page.texts(".id")) == 400
    page.find("[name=search]").send_keys("t9999")
    assert page.texts(".id") == ["T9999"]


def test_a_run_with_no_cases(show):
    assert show(run_of()).texts("h1, #count") == ["No automated case ran", "0 of 0 cases"]


def test_without_scripts_it_still_lists_what_did_not_pass():
    assert html.fromstring(html_page(one_of_each())).xpath("//noscript//td[2]/text()") == ["T2", "T3", "S2", "S3"]
