"""The page of a selection or a run, in Chromium and Firefox."""

import json
import os
import re
import shutil
from types import SimpleNamespace

import pytest
from selenium.webdriver.common.keys import Keys

from browsers import WIDTHS, Page
from harness import CMakeCheckout, NinjaCheckout
from samples import SMALL_CMAKE

SHOP = """--- src/money.cpp
static int percent(int n) { return n / {{100|10}}; }
int tax(int n) { return percent(n * 20); }
int fee() { int n = 1; return {{1|n}}; }
--- src/cart.cpp
int tax(int); int fee();
static int percent(int n) { return {{n|n * 1 + 0}}; }
int total(int n) { return {{n|0 + n}} + tax(n); }
int shipping() { return fee(); }
int share() { return percent(1); }
--- src/unused.cpp
int refund() { return {{1|2}}; }
--- README.md
{{Shop|A shop}}
--- test.cpp
int total(int); int tax(int); int shipping(); int share();
TEST(Cart, Total) { EXPECT_EQ(total(100), 120); }
TEST(Cart, Shipping) { usleep(30000); EXPECT_EQ(shipping(), 1); }
TEST(Cart, Share) { EXPECT_EQ(share(), 1); }
TEST(Money, Tax) { EXPECT_EQ(tax(0), 0); }
TEST(Store, Opens) { usleep(90000); }
TEST(Store, Closes) { usleep(10000); }
{{|TEST(Store, Ships) { shipping(); GTEST_SKIP(); }
}}"""

HOSTILE_NAMES = [b"</script><img/src=x/onerror=document.title=1>", b"<!--<script>", b"\"'`&amp;", b"__proto__",
                 b"constructor.toString", b"long" * 500, "שלום\u202e.בדיקה".encode(), b"bad\xff", b"##[error]"]
LISTING = "".join(f"\\{byte:03o}" for byte in b"\n".join(HOSTILE_NAMES))
HOSTILE = f"""link: unit = main.cpp
--- .tia.yaml
runners: [{{programs: ["<build>/unit"], list: ["--list"], run: ["{{name}}"], function: "test_{{name}}"}}]
--- a</script><!--<i>'.h
template <class> int __proto__() {{ return {{{{0|1}}}}; }}
inline int שלום() {{ return __proto__<int>(); }}
--- main.cpp
#include <stdio.h>
#include "a</script><!--<i>'.h"
int main(int, char **words) {{
  if (words[1][0] == '-')
    return puts("{LISTING}") < 0;
  for (int i = 0; i < 4000; ++i)
    printf("€");
  printf("\\n\\033[31m</pre><i>%s\\033[0m\\n", words[1]);
  return שלום();
}}
"""

MANY = """--- lib.cpp
int one() { return {{1|2}}; }
int two() { return {{2|3}}; }
--- test.cpp
int one(); int two();
struct Reaches : testing::TestWithParam<int> {};
struct Idles : testing::TestWithParam<int> {};
TEST_P(Reaches, Both) { one(); two(); }
TEST_P(Idles, Along) {}
INSTANTIATE_TEST_SUITE_P(Many, Reaches, testing::Range(0, 30000));
INSTANTIATE_TEST_SUITE_P(Many, Idles, testing::Range(0, 20000));
"""


def write_page(project, name, command, *words, **options):
    file = project.build / f"{name}.html"
    project.tia(command, *(["--html"] if command == "run" else ["--format", "html", "-o"]), file, *words, **options)
    return file


@pytest.fixture(scope="module")
def shop(tmp_path_factory, prelude):
    project = NinjaCheckout(tmp_path_factory.mktemp("shop") / "shop", prelude).start(SHOP)
    pages = SimpleNamespace(fall_back=write_page(project, "fall-back", "affected"))
    project.tia("run")
    pages.none = write_page(project, "none", "run")
    project.edit()
    pages.selection = write_page(project, "selection", "affected")
    pages.dry = write_page(project, "dry", "run", "--dry-run")
    project.tia("affected", "--format", "json", "-o", "build/plan.json")
    pages.planned = write_page(project, "planned", "run", "--plan", "build/plan.json", "--no-save", status=1)
    pages.shard = write_page(project, "shard", "run", "--shard", "1/5", "--snapshot", "build/base.tia", "--no-save",
                             status=None)
    pages.run = write_page(project, "run", "run", status=1)
    project.put("src/money.cpp", project.files["src/money.cpp"].replace("n / 10;", "n / 100;"))
    shutil.rmtree(project.make().build / ".tia")
    pages.untimed = write_page(project, "untimed", "affected", "--snapshot", "build/base.tia")
    project.tia("run", "--snapshot", "build/base.tia")
    pages.spared = write_page(project, "spared", "affected", "--snapshot", "build/base.tia")
    return pages


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    project = NinjaCheckout(tmp_path_factory.mktemp("hostile") / "<i>&amp;", None).write(HOSTILE).make()
    project.tia("run", "build/unit")
    (project.root / os.fsdecode(b"<i>\xff.md")).touch()
    return write_page(project.edit(), "page", "run", "build/unit", status=1)


@pytest.fixture(scope="module")
def many(tmp_path_factory, prelude):
    project = NinjaCheckout(tmp_path_factory.mktemp("many"), prelude).start(MANY).edit()
    return write_page(project, "page", "affected", "--snapshot", "build/base.tia")


@pytest.fixture(scope="module")
def dense(tmp_path_factory, prelude):
    """Each of 1,000 tests reaches each of 101 changes."""
    functions = "".join(f"int f{n}() {{ return {{{{0|1}}}}; }}\n" for n in range(101))
    project = NinjaCheckout(tmp_path_factory.mktemp("dense"), prelude).start(f"""--- lib.cpp
{functions}void all() {{ {"".join(f"f{n}();" for n in range(101))} }}
--- test.cpp
void all();
struct Reaches : testing::TestWithParam<int> {{}};
TEST_P(Reaches, All) {{ all(); }}
INSTANTIATE_TEST_SUITE_P(Many, Reaches, testing::Range(0, 1000));
""").edit()
    return write_page(project, "page", "affected", "--snapshot", "build/base.tia")


def states(page):
    return dict(zip(page.names(), (text[2:] for text in page.texts(".row .badge"))))


def test_a_run_that_fails(browser, shop):
    page = Page(browser, shop.run)
    assert browser.title == "Test run in shop" and page.texts("#lead")[0].startswith("5 of 7 tests selected: ")
    assert states(page) == {"Cart.Total": "failed", "Cart.Shipping": "passed", "Cart.Share": "passed",
                            "Money.Tax": "passed", "Store.Ships": "opted out", "Store.Opens": "unaffected",
                            "Store.Closes": "unaffected"}
    assert page.names()[0] == "Cart.Total" and "Which is: 300" in page.texts("#rows pre")[0]
    totals = page.texts("#totals b")
    assert totals[:3] == ["1 failed", "5 ran", "2 unaffected"] and re.fullmatch(r"[\d.]+ m?s saved", totals[3])
    page.choose("Unaffected")
    assert sorted(page.names()) == ["Store.Closes", "Store.Opens"]
    page.choose("All tests")
    page.search("fee()")
    assert page.names() == ["Cart.Shipping", "Store.Ships"] and page.faults() == []


def test_tiles_follow_time_and_differ_by_more_than_colour(browser, shop):
    page = Page(browser, shop.run)
    times = {row[0]: row[3] for row in json.loads(page.one("#data").get_property("textContent"))["tests"]}
    looks = page.js("""return [...document.querySelectorAll("figcaption .badge")].map(badge =>
        [badge.textContent[0], getComputedStyle(badge).backgroundImage + getComputedStyle(badge).boxShadow])""")
    assert len({mark for mark, _ in looks}) == len({pattern for _, pattern in looks}) == 4
    assert "✕ 1" in page.tile("build/unit_test").text

    page.choose("Unaffected")
    assert times["Store.Opens"] >= 90000 and times["Store.Closes"] >= 10000
    assert (page.area("build/unit_test: Store.Opens") / page.area("build/unit_test: Store.Closes")
            == pytest.approx(times["Store.Opens"] / times["Store.Closes"], rel=0.05))
    page.tile("build/unit_test: Store.Opens").click()
    assert page.names() == ["Store.Opens"] and page.texts(".tile")[-1].startswith("Opens ○ ")
    assert page.tiles()[-1].startswith("build/unit_test: Store.Opens: unaffected; ")


def test_each_change_has_its_tests_and_chains(browser, shop):
    page = Page(browser, shop.run)
    page.one("#changes > .more").click()
    lines = page.texts("#changes .entry")
    assert {"percent(int) changed src/money.cpp:1 ✕ 1 failed ✓ 1 passed",
            "total(int) changed src/cart.cpp:3 ✕ 1 failed",
            "percent(int) changed src/cart.cpp:2 ✓ 1 passed", "fee() changed src/money.cpp:3 ✓ 1 passed ø 1 opted out",
            "it is new ø 1 opted out"} <= set(lines)
    assert lines[0].startswith("percent(int) changed src/money.cpp")
    # total(int) is nearer to Cart.Total, and is its reason.
    assert "Also: percent(int) changed." in page.texts("#rows .details p")
    page.open("percent(int) changed", "#changes")
    assert page.texts("#changes .test > .line") == ["✕ failed Cart.Total", "✓ passed Money.Tax"]
    assert page.texts("#changes .test:first-child li") == [
        "Cart_Total_Test::TestBody() test.cpp:2", "total(int) src/cart.cpp:3", "tax(int) src/money.cpp:2",
        "percent(int) src/money.cpp:1"]
    assert page.texts("#untested .entry") == ["refund() src/unused.cpp:1"]
    assert page.texts("#others .entry") == ["README.md changed documentation"]


def test_a_selection(browser, shop):
    page = Page(browser, shop.selection)
    assert browser.title == "Test selection in shop" and page.texts("#totals b")[:2] == ["5 selected", "2 unaffected"]
    assert "The average stands in for 1 unknown time." in page.one("#caption").text
    assert shop.dry.read_text() == shop.selection.read_text()

    page = Page(browser, shop.spared)
    assert states(page)["Cart.Shipping"] == "already passed" and "↺ already passed" in page.texts("figcaption .badge")
    assert any(line.startswith("fee() changed src/money.cpp:3") and "↺ 1 already passed" in line
               for line in page.texts("#changes .entry"))


def test_the_saving_is_not_guessed(browser, shop):
    page = Page(browser, shop.untimed)
    assert page.texts("#totals div")[-1] == "Saving unknown no time is known for 3 of 3 skipped tests"
    assert page.texts(".row .number") == ["unknown"] * 7 and "No times are known" in page.one("#caption").text
    assert re.fullmatch(r"At least [\d.]+ m?s saved no time is known for 3 of \d skipped tests",
                        Page(browser, shop.spared).texts("#totals div")[-1])


def test_plans_and_shards(browser, shop):
    page = Page(browser, shop.planned)
    page.choose("Left out")
    assert page.texts(".row td:nth-child(4)") == ["it is not in the plan"] * 2

    page = Page(browser, shop.shard)
    assert page.texts("#totals div")[-1].endswith(" 2 skipped tests")
    page.choose("Left out")
    assert [why.endswith(", but it is in another shard") for why in page.texts(".row td:nth-child(4)")] == [True] * 4


def test_none_and_all(browser, shop):
    page = Page(browser, shop.none)
    assert page.texts("#lead") == ["0 of 6 tests selected: nothing changed."] and page.texts("section") == []
    assert page.texts("#totals b")[:2] == ["0 ran", "6 unaffected"] and page.tiles() and page.faults() == []

    page = Page(browser, shop.fall_back)
    assert re.match("tia could not narrow the tests down. All 6 tests selected: .*no baseline",
                    page.one("#lead .alarm").text)
    assert page.texts("#totals b") == ["6 selected", "No time saved"] and page.faults() == []


def test_a_flaky_test(browser, project):
    project.write("""--- test.cpp
TEST(T, Flaky) { EXPECT_NE(remove(getenv("ONCE")), 0); }
TEST(T, Steady) {}
""").make().put("once", "")
    page = Page(browser, write_page(project, "page", "run", "--retries", "1", env={"ONCE": f"{project.root}/once"}))
    assert states(page) == {"T.Flaky": "flaky", "T.Steady": "passed"}


def test_a_run_that_builds_nothing(browser, tmp_path, prelude):
    project = CMakeCheckout(tmp_path / "project", prelude).write(SMALL_CMAKE).make()
    project.commit()
    page = Page(browser, write_page(project, "page", "run", "--build", "--base", "HEAD"))
    assert "none was built" in page.one("#lead").text and page.texts("#explorer") == page.faults() == []


def test_a_page_is_no_input_and_does_not_outlive_a_killed_run(project):
    project.write("""--- test.cpp
TEST(T, Reads) { std::ifstream(getenv("HOME")); }
TEST(T, Looks) { if (getenv("PAGE")) EXPECT_EQ(std::ifstream(getenv("PAGE")).get(), EOF); }
""").make().tia("snapshot", "-o", "build/base.tia")
    page = write_page(project, "page", "affected")
    assert project.selected() == set()
    project.put("build/other.html", "<html>")
    assert project.selected() == {"T.Reads", "T.Looks"}
    write_page(project, "page", "run", env={"PAGE": str(page)})
    assert page.read_text().startswith("<!DOCTYPE html>")
    done = project.tia("run", "--all", "--html", "test.cpp/page.html", status=1)
    assert "test.cpp/page.html" in done.stderr and "Ran" not in done.stdout


@pytest.mark.parametrize("width", [*WIDTHS, 880])
def test_layout(browser, shop, hostile, width):
    backgrounds = set()
    for file, scheme in (shop.run, "light"), (shop.run, "dark"), (shop.spared, "dark"), (hostile, "light"):
        page = Page(browser, file, width, scheme)
        page.one("#changes .opener").click()
        assert page.faults() == []
        backgrounds.add(page.js("return getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_keyboard(browser, shop):
    page = Page(browser, shop.run)
    page.tab_to("#changes .opener")
    assert page.press(Keys.ENTER).get_attribute("aria-expanded") == "true" and len(page.texts("#changes .test")) == 2
    page.tab_to("#changes > .more")
    assert page.press(Keys.ENTER).text == page.texts("#changes .opener")[5]
    page.tab_to("#search")
    page.press("store")
    assert page.tab_to(".tile") == 2
    title = page.press(Keys.ARROW_DOWN).get_attribute("title")
    assert page.press(Keys.ENTER).get_attribute("title") == title and page.names() == [title.split(": ")[1]]
    page.tab_to("#rows .opener")
    page.press(Keys.ENTER)
    assert page.texts("#rows .details") == ["In build/unit_test. Why: it reaches nothing that changed."]


def test_50000_tests(browser, many):
    page = Page(browser, many)
    assert page.texts("#totals b")[:2] == ["30,000 selected", "20,000 unaffected"]
    assert page.texts("#changes .tally") == ["● 30,000 selected"] * 2
    page.open("two() changed", "#changes")
    page.one("#changes .details .more").send_keys(Keys.ENTER)
    assert browser.switch_to.active_element.get_attribute("class") == "test" and len(page.texts("#changes .test")) == 20
    assert 0 < page.elements_made_by(lambda: page.one("#search").send_keys("m")) < 2000
    assert many.stat().st_size < 5_000_000 and page.faults() == []
    page.search("along/19999")
    assert page.names() == ["Many/Idles.Along/19999"]


def test_too_many_pairs_of_test_and_change(browser, dense):
    page = Page(browser, dense)
    assert "listed under only one" in page.texts("#changes p")[0]
    assert page.texts("#changes .tally") == ["● 1,000 selected"] and page.texts("#others h2") == ["100 other changes"]


def test_names_and_output_stay_text(browser, hostile):
    page = Page(browser, hostile)
    assert browser.title == "Test run in <i>&amp;" and "##[" not in hostile.read_text()
    names = [name.decode(errors="replace").replace("\u202e", "\\u202e") for name in HOSTILE_NAMES]
    assert states(page) == dict.fromkeys(names, "failed")
    assert page.texts("#others code") == ["<i>\ufffd.md"]
    page.open(names[0])
    assert re.search(rf"only in the log.\)\n€+\n</pre><i>{re.escape(names[0])}\n", page.texts("#rows pre")[0])
    assert page.texts("#rows li")[-2:] == ["שלום() a</script><!--<i>'.h:2",
                                           "int __proto__<int>() a</script><!--<i>'.h:1"]
    page.tile("build/unit").send_keys(Keys.ENTER)
    page.search("__proto__ constructor")
    browser.refresh()
    assert page.names() == ["constructor.toString"] and page.faults() == []
