"""The review flow by keyboard, in Chromium."""

import pytest

from cadscout.pipelines.extract.records import Candidate
from tests.doubtful import CARE, CLOSE, KEPT_CARE, SLOGAN, STRAY

expect = pytest.importorskip("playwright.sync_api").expect


@pytest.fixture(autouse=True)
def steady_queue(monkeypatch):
    monkeypatch.setattr("cadscout.review.teaching.lessons.Lessons.apply", lambda self, reading, page: reading)


def press(page, keys, message=None):
    for key in keys.split():
        page.keyboard.press(key)
    if message:
        expect(page.get_by_role("status")).to_contain_text(message)


def shows(page, text):
    expect(page.locator(".question:visible .asked")).to_contain_text(text)


def test_the_whole_queue_by_keyboard(doubtful, page):
    page.goto("/review")
    shows(page, KEPT_CARE)
    press(page, "r", "Rejected; 3 products updated")
    assert CARE not in doubtful.products["Dano Sofa"].description
    press(page, "u", "Undone")
    assert CARE in doubtful.products["Dano Sofa"].description
    press(page, "2 a", "Corrected; 3 products")

    shows(page, SLOGAN)
    press(page, "e")
    page.keyboard.type("Elin arched")
    press(page, "Enter", "Corrected; 1 product")
    shows(page, "Gift card")
    press(page, "s", "Skipped")
    shows(page, "Tavi Lamp")
    press(page, "a", "Accepted")
    shows(page, CLOSE)
    press(page, "2", "Corrected; 2 products")
    shows(page, STRAY)
    press(page, "e")
    page.keyboard.type("juno")
    press(page, "Enter", "Corrected; 1 product")

    expect(page.get_by_role("button", name="Go through the skipped")).to_be_visible()
    press(page, "g")
    shows(page, "Gift card")
    press(page, "r", "Rejected")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    products = doubtful.products
    assert products["Dano Sofa"].description.endswith(KEPT_CARE)
    assert {"Elin arched", "Tavi Lamp", "Gift card"} & set(products) == {"Elin arched", "Tavi Lamp"}
    assert (doubtful.files("Faro Armchair"), doubtful.files("Juno Bench")) == ([CLOSE], [STRAY])


def test_a_split_point_is_set_by_selecting(doubtful, page):
    page.goto("/review?kind=snippet")
    shows(page, KEPT_CARE)
    press(page, "e Control+Home" + " Shift+Control+ArrowRight" * 3 + " Enter", "Corrected")
    assert doubtful.products["Dano Sofa"].description.endswith("\nWipe the surface")


def test_an_answer_that_is_not_saved_brings_its_question_back(doubtful, page):
    page.goto("/review")
    shows(page, KEPT_CARE)
    press(page, "e")
    page.keyboard.type("Zzz")
    press(page, "Enter", "Not saved: a snippet is corrected by cutting")
    shows(page, KEPT_CARE)
    assert doubtful.review.decisions() == []


def test_crawled_text_stays_text(doubtful, page):
    markup = '"><img src=x onerror=fail()><script>fail()</script>'
    doubtful.pages["Elin Bench"].names[0] = Candidate(markup, 0.5, 78, 0)
    doubtful.pages["Elin Bench"].images = ["javascript:fail()"]
    doubtful.crawl()
    page.goto("/review?kind=name")
    shows(page, markup)
    assert page.locator("#stage img, #stage script").count() == 0


def test_a_page_can_be_rejected_from_a_question_on_its_name(doubtful, page):
    page.goto("/review?kind=name")
    shows(page, SLOGAN)
    press(page, "x", "Rejected; 1 product")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert SLOGAN not in doubtful.crawl().products


def test_the_source_opens_at_the_text_in_question(doubtful, page):
    page.goto("/review?kind=name")
    address = page.get_by_role("link", name="Open the source").get_attribute("href")
    assert address == f"{doubtful.asked(SLOGAN).url}#:~:text=Winter%20highlight"
