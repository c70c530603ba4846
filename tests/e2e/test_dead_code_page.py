"""The dead-code page, in Chromium and Firefox."""

import os
import re

import pytest
from selenium.webdriver.common.keys import Keys

from browsers import WIDTHS, Page
from dead_code_sample import ODD_FILE, ODD_NAME, SAMPLE
from harness import REPOSITORY, NinjaCheckout

DECLARED = """link: app = main.cpp src/a.cpp
--- include/a.h
int live();
int Zebra(int n,
          int m);
int apple(int n);
int mango();
--- src/a.cpp
#include "include/a.h"
int live() { return 0; }
int mango() { return 1; }
""" + "\n" * 16 + """int Zebra(int n, int m) {
  return apple(n + m);
}
""" + "\n" * 178 + """int apple(int n) { return Zebra(n, n); }
--- main.cpp
#include "include/a.h"
int main() { return live(); }
"""

LONG_NAME = "long" * 500
HOSTILE_FILES = ODD_FILE, "__proto__/constructor", "a</script><!--'.h", "שלום\u202e.h", "bad\udcff.h", "w" * 240 + ".h"


def write_page(project, name, *words):
    project.tia("dead-code", "--format", "html", "-o", f"build/{name}.html", *words)
    return project.build / f"{name}.html"


@pytest.fixture(scope="module")
def sample(tmp_path_factory):
    return NinjaCheckout(tmp_path_factory.mktemp("sample") / "project", None).write(SAMPLE).make()


@pytest.fixture(scope="module")
def plain(sample):
    return write_page(sample, "plain")


@pytest.fixture(scope="module")
def declared(tmp_path_factory):
    return write_page(NinjaCheckout(tmp_path_factory.mktemp("declared"), None).write(DECLARED).make(), "page")


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """5,000 findings in 300 files."""
    files = [f"part{number % 12}/a_file_with_a_long_name_{number}.h" for number in range(300)]
    text = "link: app = main.cpp\n--- main.cpp\nint main() {}\n" + "".join(f'#include "{f}"\n' for f in files)
    for first, file in enumerate(files):
        text += f"--- {file}\n" + "".join(f"void f{number}() {{}}\n" for number in range(first, 5000, 300))
    return write_page(NinjaCheckout(tmp_path_factory.mktemp("large"), None).write(text).make(), "page")


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    project = NinjaCheckout(tmp_path_factory.mktemp("hostile") / "<i>&amp;1", None)
    project.write("link: app = main.cpp\n--- main.cpp\n#include \"all.h\"\nint main() { return sizeof(Box<int>); }\n")
    bodies = ("template <class> struct Box {};\ninline void pick(Box<int> (&)[2], int *, int *) {}", "int __proto__;",
              "void ends() { // </script><img src=x onerror=\"document.title='markup'\"><!-- <script>\n}",
              "void שלום() {}", "void latin() {} // caf\udce9\r",
              f"void {LONG_NAME}() {{}}\nvoid wide() {{}} // {'€' * 300}")
    for name, body in [*zip(HOSTILE_FILES, bodies), ("all.h", "".join(f'#include "{f}"\n' for f in HOSTILE_FILES))]:
        (project.root / name).parent.mkdir(exist_ok=True)
        (project.root / name).write_bytes(os.fsencode(body + "\n"))
    return write_page(project.make(), "page")


def test_totals_map_and_table(browser, plain):
    page = Page(browser, plain)
    assert browser.title == "Dead code in project"
    assert page.texts("#totals b") == ["13 lines", "1 line", "4 groups", "1 whole file"]
    everything = page.names()
    assert len(everything) == 7 and everything[0] == "parse::ping(int)"
    assert page.area("src/parse.cpp") / page.area("src/old.cpp") == pytest.approx(8 / 4, rel=0.02)
    assert page.area("src/") / page.area("util/") == pytest.approx(12 / 1, rel=0.02)
    page.tile("util/text.cpp").click()
    assert page.names() == ["trim(const char *)", "probe()"]
    page.one("#place").click()
    assert page.names() == everything

    page.sort("Lines")
    assert page.texts(".row td:last-child") == ["4", "4", "3", "1", "1", "1", "1"]
    page.search("PARSE pong")
    page.open("parse::pong(int)")
    assert page.texts("pre")[0].split("\n") == [" 9  int pong(int n) {", "10    return ping(n);", "11  }"]
    assert page.faults() == []


def test_known_findings_and_none(browser, sample):
    page = Page(browser, write_page(sample, "known", "--known", REPOSITORY / "tests/data/known-findings-1.txt"))
    assert page.texts("#totals b")[-1] == "0 new"
    page.choose("Not known")
    assert page.names() == []

    page = Page(browser, write_page(sample, "none", "--only", "nowhere"))
    assert page.texts("#lead") == ["No findings."] and "matches no file" in page.one("#notes").text
    assert page.texts("#explorer") == page.faults() == []


def test_deleting_what_a_finding_shows_leaves_a_build(browser, declared, project):
    page = Page(browser, declared)
    page.open("apple(int)")
    assert page.texts(".passage .line") == ["Definition src/a.cpp:201", "Also delete include/a.h:4",
                                            "Zebra(int, int) src/a.cpp:20-22", "Zebra(int, int) include/a.h:2-3"]
    assert page.texts("pre")[-1] == "2  int Zebra(int n,\n3            int m);"
    lines = {name: body.split("\n") for name, body in project.write(DECLARED).files.items()}
    for place in page.texts(".passage .where"):
        name, first, last = re.fullmatch(r"(.*):(\d+)-?(\d*)", place).groups()
        for number in range(int(first), int(last or first) + 1):
            lines[name][number - 1] = ""
    for name, body in lines.items():
        project.put(name, "\n".join(body))
    assert Page(browser, write_page(project.make(), "page")).names() == ["mango()"]


def test_a_class_holds_its_members(browser, project):
    project.write("""link: app = main.cpp
--- main.cpp
struct Old {
  void clear() {}
};
void flush() { Old().clear(); }
int main() {}
""").make()
    page = Page(browser, write_page(project, "page"))
    assert page.tiles() == ["main.cpp: 4 dead lines"]
    page.open("flush()")
    assert page.texts(".passage .line") == ["Definition main.cpp:4", "Old main.cpp:1-3"]
    page.search("clear")
    page.open("Old::clear()")
    assert page.texts(".passage .where") == ["main.cpp:2", "main.cpp:1-3", "main.cpp:4"]
    assert page.tiles() == ["main.cpp: 1 dead line"]


def test_a_dead_file_is_announced(browser, plain):
    page = Page(browser, plain)
    assert page.texts(".details .note") == []
    assert "src/old.cpp: 4 dead lines, whole file" in page.tiles()
    page.choose("In a dead file")
    assert page.texts(".row td:nth-child(2)") == ["dead whole file"] * 3
    page.open("old::flush()")
    assert page.texts(".details .note")[0].startswith("The whole file src/old.cpp is dead.")
    assert page.texts(".passage .line") == ["Definition src/old.cpp:5"]


@pytest.mark.parametrize("width", [*WIDTHS, 880])
def test_layout(browser, plain, large, hostile, width):
    for file, scheme in (plain, "dark"), (large, "light"), (hostile, "light"):
        page = Page(browser, file, width, scheme, "#sort=group&reversed=1" * (file == large))
        assert page.faults() == []
        assert page.texts("th") == ["Group", "Status", "Kind", "Name", "Place", "Lines"]


def test_back_restores_the_view(browser, plain):
    page = Page(browser, plain)
    page.choose("Dead")
    page.search("src/ p")
    page.sort("Name")
    page.sort("Name")
    wider = page.names()
    page.tile("src/parse.cpp").click()

    def view():
        controls = [page.one(name).get_property("value") for name in ("#search", "#status")]
        return controls, page.texts("#place"), page.names()

    before = (["src/ p", "dead"], ["src/parse.cpp"], ["parse::pong(int)", "parse::ping(int)"])
    assert view() == before
    browser.get("about:blank")
    browser.back()
    assert view() == before
    browser.refresh()
    assert view() == before
    browser.back()
    assert view() == (["src/ p", "dead"], [], wider) and len(wider) == 5

    page = Page(browser, plain, address="#status=__proto__&sort=constructor&search=%ff<i>&in=<i>")
    assert page.names() == page.faults() == []


def test_keyboard(browser, large):
    page = Page(browser, large)
    assert len(page.tiles()) > 300
    assert page.tab_to("#search") == 1 and page.tab_to(".tile") == 2
    first = browser.switch_to.active_element.get_attribute("title")
    assert page.press(Keys.END, Keys.HOME).get_attribute("title") == first
    title = page.press(Keys.ARROW_RIGHT, Keys.ARROW_RIGHT, Keys.ARROW_LEFT).get_attribute("title")
    assert title.endswith(".h: 17 dead lines, whole file")
    assert page.press(Keys.ENTER).get_attribute("title") == title and len(page.names()) == 17
    page.one("#place").send_keys(Keys.ENTER)
    assert "tile" in browser.switch_to.active_element.get_attribute("class") and len(page.names()) == 100

    assert page.tab_to("th button") == 1
    assert page.press(Keys.TAB * 3, Keys.ENTER).text.startswith("Name")
    assert page.tab_to(".opener") == 3
    assert page.press(Keys.SPACE).get_attribute("aria-expanded") == "true"
    page.one("#end button").send_keys(Keys.ENTER)
    assert browser.switch_to.active_element.text == "f100()" and page.names() == [f"f{n}()" for n in range(200)]
    assert len(page.texts("#rows > .details")) == 1

    page.search("f49")
    page.one("#end button").send_keys(Keys.ENTER)
    assert len(page.names()) == 111 and page.texts("#end button") == []
    assert browser.switch_to.active_element.text == page.names()[100]


def test_tiles_count_lines_where_they_are(browser, declared, plain):
    page = Page(browser, declared)
    assert page.tiles() == ["src/: 5 dead lines", "src/a.cpp: 5 dead lines",
                            "include/: 4 dead lines", "include/a.h: 4 dead lines"]
    assert page.texts(".tile.folder") == ["src/ 5 lines", "include/ 4 lines"]
    page.tile("include/a.h").click()
    assert len(page.names()) == 3 and page.tiles() == ["include/: 4 dead lines", "include/a.h: 4 dead lines"]

    page = Page(browser, plain)
    assert "util/text.cpp: 1 dead line" in page.tiles()
    page.choose("Test-only")
    assert page.names() == ["probe()"] and page.tiles()[1:] == ["util/text.cpp: 1 test-only line"]


def test_tiles_mark_a_cut_name(browser, large):
    page = Page(browser, large)
    page.search("part3/")
    assert page.js("return [...document.querySelectorAll('.tile .name')].some(e => e.scrollWidth > e.clientWidth)")
    assert page.faults() == []


def test_sorting_and_searching_by_place(browser, declared):
    page = Page(browser, declared)
    page.sort("Name")
    assert page.names() == ["apple(int)", "mango()", "Zebra(int, int)"]
    page.sort("Place")
    assert page.texts(".row .where") == ["src/a.cpp:3", "src/a.cpp:20", "src/a.cpp:201"]
    page.sort("Place")
    assert page.texts(".row .where") == ["src/a.cpp:201", "src/a.cpp:20", "src/a.cpp:3"]
    for place in "src/a.cpp:201", "include/a.h:4":
        page.search(place)
        assert page.names() == ["apple(int)"]


def test_a_search_without_matches_leaves_no_hole(browser, plain):
    page = Page(browser, plain)
    page.search("absent")
    assert page.texts("#figure, #table") == [] and page.texts("#nothing")[0].startswith("Nothing matches.")
    assert page.one("#nothing").rect["y"] - page.one("#search").rect["y"] < 60
    page.tab_to("#reset")
    assert page.press(Keys.ENTER) == page.one("#search") and len(page.names()) == len(page.tiles()) + 2 == 7


def test_a_keystroke_makes_few_elements(browser, large):
    page = Page(browser, large)
    assert 0 < page.elements_made_by(lambda: page.one("#search").send_keys("f")) < 2000
    assert page.one("#count").text == "5,000 of 5,000 findings"


def test_names_and_source_stay_text(browser, hostile):
    page = Page(browser, hostile)
    assert browser.title == "Dead code in <i>&amp;1" and "##[" not in hostile.read_text()
    shown = dict(zip(page.names(), page.texts(".row .where")))
    assert shown == {ODD_NAME: f"{ODD_FILE}:2", "__proto__": "__proto__/constructor:1", "ends()": "a</script><!--'.h:1",
                     "שלום()": "שלום\\u202e.h:1", "latin()": "bad\ufffd.h:1",
                     f"{LONG_NAME}()": f"{HOSTILE_FILES[-1]}:1", "wide()": f"{HOSTILE_FILES[-1]}:2"}
    for name, source in (("ends()", "</script><img src=x"), ("latin()", "caf\ufffd"),
                         ("wide()", "void wide() {} // ".ljust(240, "€") + "…")):
        page.open(name)
        assert source in page.texts("pre")[0] and page.faults() == []
    page.tile("__proto__/constructor").click()
    browser.refresh()
    assert page.names() == ["__proto__"] and page.faults() == []
