"""The HTML report, in headless Chromium."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select

from dead_code_sample import ODD, ODD_FILE, ODD_NAME, SAMPLE
from harness import REPOSITORY


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync "
                 "disable-component-update disable-dev-shm-usage window-size=1200,900").split():
        options.add_argument(f"--{flag}")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(service=Service(shutil.which("chromedriver")), options=options) as driver:
        yield driver


class Page:
    def __init__(self, browser, project, *words):
        self.browser = browser
        project.tia("dead-code", "--format", "html", "-o", "build/report.html", *words)
        browser.get((project.build / "report.html").as_uri())

    def one(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        return [element.text for element in self.browser.find_elements(By.CSS_SELECTOR, selector)]

    def names(self):
        return self.texts(".finding button")

    def tile(self, path):
        return self.one(f'#map [title^="{path}:"]')

    def is_sound(self):
        """It has logged no error, and has loaded nothing."""
        return not self.browser.get_log("browser") and not self.browser.execute_script(
            "return performance.getEntriesByType('resource').length")


def test_totals_map_and_table(browser, project):
    page = Page(browser, project.write(SAMPLE).make())
    assert page.texts("#totals b") == ["13 lines", "1 line", "4 groups"]
    everything = page.names()
    assert len(everything) == 7 and everything[0] == "parse::ping(int)"

    def area(path):
        return page.tile(path).size["width"] * page.tile(path).size["height"]

    assert area("src/parse.cpp") / area("src/old.cpp") == pytest.approx(8 / 4, rel=0.02)
    assert area("src/") / area("util/") == pytest.approx(12 / 2, rel=0.02)
    page.tile("util/text.cpp").click()
    assert page.names() == ["trim(const char *)", "probe()"]
    page.one("#place").click()
    assert page.names() == everything

    page.one("[data-key=name]").click()
    assert page.names() == sorted(everything)
    page.one("[data-key=name]").click()
    assert page.names() == sorted(everything, reverse=True)
    page.one("[data-key=lines]").click()
    assert page.texts(".finding td:last-child") == ["4", "4", "3", "1", "1", "1", "1"]

    Select(page.one("#status")).select_by_value("test-only")
    assert page.names() == ["probe()"]
    Select(page.one("#status")).select_by_value("")
    page.one("#search").send_keys("PARSE pong")
    assert page.names() == ["parse::pong(int)"]
    page.one(".finding button").click()
    assert page.one("pre").text.split("\n") == ["    9  int pong(int n) {", "   10    return ping(n);", "   11  }"]
    assert page.is_sound()

    page = Page(browser, project, "--known", REPOSITORY / "tests/data/known-findings-1.txt")
    assert page.texts("#totals b")[-1] == "0 new"
    Select(page.one("#status")).select_by_value("new")
    assert page.names() == []

    page = Page(browser, project, "--only", "nowhere")
    assert page.one("#count").text == "0 of 0 findings" and "matches no file" in page.one("#notes").text
    assert page.is_sound()


def test_source_and_names_stay_text(browser, project):
    page = Page(browser, project.write(SAMPLE).make())
    assert "</script><img src=x" in page.one("pre").text
    assert browser.title == "Dead code in project" and page.texts("img") == []

    page = Page(browser, project.write(ODD).make())
    assert page.names() == [ODD_NAME]
    assert page.texts(".finding td")[4] == f"{ODD_FILE}:2"
    assert page.texts("#map b, #rows b") == []
    assert page.is_sound()


def test_a_long_table_grows_on_request(browser, project):
    functions = "".join(f"void f{number}() {{}}\n" for number in range(600))
    page = Page(browser, project.write(f"link: app = main.cpp\n--- main.cpp\n{functions}int main() {{}}\n").make())
    assert len(browser.find_elements(By.CLASS_NAME, "finding")) == 500
    page.one("#more").click()
    assert len(browser.find_elements(By.CLASS_NAME, "finding")) == 600
    assert not page.one("#more").is_displayed()
