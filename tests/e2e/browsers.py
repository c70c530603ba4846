"""Headless Chromium and Firefox, neither of which can look up a host, and a page in one of them."""

import os
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys
from selenium.webdriver.support.select import Select

from harness import CONDA, REPOSITORY

WIDTHS = 375, 600, 1280


def chromium():
    options = webdriver.ChromeOptions()
    options.ignore_local_proxy_environment_variables()
    options.binary_location = shutil.which("chromium")
    for flag in ("headless disable-gpu disable-quic no-first-run disable-background-networking disable-sync "
                 "disable-component-update disable-dev-shm-usage no-proxy-server remote-debugging-pipe").split():
        options.add_argument(f"--{flag}")
    options.add_argument("--host-resolver-rules=MAP * ^NOTFOUND")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    return webdriver.Chrome(service=webdriver.chrome.service.Service(shutil.which("chromedriver")), options=options)


def firefox():
    driver = shutil.which("geckodriver", path=f"{CONDA}/bin:{os.environ['PATH']}")
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not driver or not program:
        pytest.skip("needs Firefox and geckodriver: install micromamba, and run scripts/test")
    options = webdriver.FirefoxOptions()
    options.ignore_local_proxy_environment_variables()
    options.binary_location = program
    options.add_argument("-headless")
    for name, value in {"network.dns.disabled": True, "network.proxy.type": 0, "network.trr.mode": 5,
                        "network.captive-portal-service.enabled": False,
                        "network.connectivity-service.enabled": False}.items():
        options.set_preference(name, value)
    return webdriver.Firefox(service=webdriver.firefox.service.Service(driver, log_path=os.devnull), options=options)


class Page:
    """Opens a file. With a width it goes into a frame, since Firefox's window is never narrower than 500 px."""

    def __init__(self, browser, file, width=None, scheme="light", address=""):
        self.browser = browser
        browser.get("about:blank")
        if not width:
            browser.get(file.as_uri() + address)
            return
        frame = file.with_name(".tia") / "frame.html"
        frame.write_text(f'<!DOCTYPE html><body style="margin: 0"><iframe src="../{file.name}{address}" '
                         f'style="border: 0; width: {width}px; height: 800px; color-scheme: {scheme}"></iframe>')
        browser.get(frame.as_uri())
        browser.switch_to.frame(0)
        assert self.js("return innerWidth") == width

    def js(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def one(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        """Of the elements that are displayed, with single spaces between their words, except in `pre`."""
        return self.js("""return [...document.querySelectorAll(arguments[0])].filter(e => e.checkVisibility())
            .map(e => e.matches("pre") ? e.textContent : e.innerText.trim().replace(/\\s+/g, " "))""", selector)

    def names(self):
        return self.texts(".row .opener")

    def open(self, text, within="#rows"):
        """Opens that line, and closes the others."""
        self.js("document.querySelectorAll('[aria-expanded=true]').forEach(button => button.click())")
        openers = self.browser.find_elements(By.CSS_SELECTOR, f"{within} .opener")
        openers[self.texts(f"{within} .opener").index(text)].click()

    def tiles(self):
        return self.js("return [...document.querySelectorAll('.tile')].map(tile => tile.title)")

    def tile(self, path):
        return self.js("return [...document.querySelectorAll('.tile')].find(e => e.title.startsWith(arguments[0]))",
                       f"{path}: ")

    def area(self, path):
        box = self.tile(path).rect
        return box["width"] * box["height"]

    def search(self, words):
        self.one("#search").send_keys(Keys.CONTROL, "a")
        self.one("#search").send_keys(Keys.DELETE, words)

    def choose(self, status):
        Select(self.one("#status")).select_by_visible_text(status)

    def sort(self, label):
        self.browser.find_element(By.XPATH, f"//th/button[.='{label}']").click()

    def press(self, *keys):
        """Gives the element that has the focus afterwards."""
        webdriver.ActionChains(self.browser).send_keys(*keys).perform()
        return self.browser.switch_to.active_element

    def tab_to(self, selector):
        """Gives the number of keystrokes."""
        for count in range(1, 40):
            if self.js("return arguments[0].matches(arguments[1])", self.press(Keys.TAB), selector):
                return count
        raise AssertionError(f"the Tab key does not get to {selector}")

    def elements_made_by(self, action):
        self.js("document.querySelectorAll('*').forEach(element => element.dataset.old = '')")
        action()
        return self.js("return document.querySelectorAll(':not([data-old])').length")

    def faults(self):
        """Errors, loads, markup from the data, and text that leaves its box, covers other text or is hard to read."""
        logged = self.browser.get_log("browser") if self.browser.name != "firefox" else []
        return logged + self.js((REPOSITORY / "tests/e2e/page_faults.js").read_text())
