"""The review page, in Chromium."""

import threading
from urllib.parse import urlsplit

import pytest

from cadscout.api.review import Review
from cadscout.pipelines.extract.records import Candidate
from cadscout.web.server import WebServer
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


def test_a_refused_answer_brings_its_question_back_with_what_was_typed(doubtful, page):
    page.goto("/review")
    shows(page, KEPT_CARE)
    press(page, "e")
    page.keyboard.type("Zzz")
    press(page, "Enter")
    expect(page.locator("#refused")).to_contain_text("Not saved: a snippet is corrected by cutting")
    shows(page, KEPT_CARE)
    expect(page.get_by_role("textbox", name="Select the part")).to_have_value("Zzz")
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


def click(page, name):
    page.get_by_role("button", name=name).click()


def standing(site):
    return [(decision.text, decision.answer) for decision in site.review.decisions() if not decision.undone]


class Restartable:
    """A server that can be stopped, and started again at the same address."""

    def __init__(self, catalog):
        self.catalog, self.port = catalog, 0

    def start(self):
        self.server = WebServer(self.catalog, port=self.port)
        self.thread, self.port = threading.Thread(target=self.server.run), urlsplit(self.server.url).port
        self.thread.start()
        return self.server.url

    def stop(self):
        self.server.stop()
        self.thread.join()


@pytest.fixture
def server(catalog):
    restartable = Restartable(catalog)
    yield restartable
    restartable.stop()


def test_answers_and_undos_wait_for_a_stopped_server_even_through_a_reload(doubtful, page, server):
    address, unsaved = f"{server.start()}/review".replace("//review", "/review"), page.locator("#unsaved")
    page.goto(address)
    press(page, "r", "Rejected")
    server.stop()
    press(page, "u")
    expect(unsaved).to_contain_text("Not undone yet: the server cannot be reached")
    expect(page.get_by_role("status")).not_to_contain_text("Undone")
    press(page, "a a")
    expect(unsaved).to_contain_text("Not saved yet")
    expect(unsaved.get_by_role("listitem")).to_have_count(3)
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto("about:blank")
    server.start()
    page.goto(address)
    expect(page.get_by_role("status")).to_contain_text("Accepted; 1 product")
    assert standing(doubtful) == [(CARE, "accept"), (SLOGAN, "accept")]
    expect(unsaved).to_be_hidden()


def test_answers_to_a_frozen_server_are_shown_and_taken_once(doubtful, page, monkeypatch):
    thaw, decide_all = threading.Event(), Review.decide_all
    monkeypatch.setattr(Review, "decide_all", lambda *given: thaw.wait(60) and decide_all(*given))
    page.goto("/review")
    try:
        press(page, "a a a")
        expect(page.locator("#unsaved")).to_contain_text("the server does not answer. This browser keeps 3")
        expect(page.locator("[data-count='']")).to_have_text("3")
    finally:
        thaw.set()
    expect(page.locator("#unsaved")).to_be_hidden()
    expect(page.locator(".question:visible")).to_be_visible()
    assert len(doubtful.review.decisions()) == 3


def test_two_tabs_on_one_question_log_one_answer_unless_the_second_insists(doubtful, page):
    other = page.context.new_page()
    for tab in (page, other):
        tab.goto("/review?kind=snippet")
        shows(tab, KEPT_CARE)
    press(page, "a", "Accepted")
    press(other, "r")
    expect(other.locator("#refused")).to_contain_text("was answered meanwhile by someone (accepted)")
    assert standing(doubtful) == [(CARE, "accept")]
    click(other, "Use my answer")
    expect(other.get_by_role("status")).to_contain_text("This overrules")
    press(other, "u", "Your answer is taken back, but that of someone (accepted) stands")
    assert standing(doubtful) == [(CARE, "accept")]


def test_undo_outlasts_a_reload_and_a_filter(doubtful, page):
    page.goto("/review")
    press(page, "r", "Rejected")
    page.get_by_role("link", name="Names").click()
    page.get_by_label("Site").select_option("nord.example")
    page.wait_for_url("**/review?kind=name&site=nord.example")
    expect(page.get_by_text(doubtful.asked(SLOGAN).url)).to_be_visible()
    press(page, "u", "Undone")
    shows(page, KEPT_CARE)
    assert standing(doubtful) == []


def test_a_double_click_answers_once_and_accept_saves_an_open_correction(doubtful, page):
    page.goto("/review")
    page.get_by_role("button", name="Accept").dblclick()
    shows(page, SLOGAN)
    click(page, "Correct")
    page.keyboard.type("Elinor")
    click(page, "Accept")
    expect(page.get_by_role("status")).to_contain_text("Corrected")
    assert standing(doubtful) == [(CARE, "accept"), (SLOGAN, "correct")]


def test_an_empty_product_finder_gives_the_file_to_nobody(doubtful, page):
    page.goto("/review?kind=file")
    press(page, "e j")
    expect(page.get_by_role("button", name="Juno Bench")).to_be_visible()
    press(page, "Backspace Enter", "Type the product's name")
    assert standing(doubtful) == []


def test_a_jump_of_the_count_is_explained(doubtful, page):
    doubtful.pages["Elin Bench"].snippets.append(Candidate("Ask us about delivery to you.", 0.5, 94, 3))
    doubtful.crawl()
    page.goto("/review?kind=name")
    press(page, "x", "Rejected")
    expect(page.locator("#count-note")).to_have_text(
        "1 other question fell away because of your last answers."
    )


def test_a_close_link_with_pictures_fits_a_phone_with_large_text(doubtful, page, web):
    for name in ("Alva Armchair", "Faro Armchair"):
        doubtful.pages[name].images = [f"https://pictures.example/{name[:4]}.svg"]
    doubtful.crawl()
    page.route(
        "https://pictures.example/*",
        lambda route: route.fulfill(body=web.get("/static/logo.svg").text, content_type="image/svg+xml"),
    )
    page.set_viewport_size({"width": 320, "height": 640})
    page.goto("/review?kind=link")
    page.evaluate("document.documentElement.style.fontSize = document.body.style.fontSize = '28px'")
    expect(page.locator(".question:visible img")).to_have_count(3)
    spills = "(buttons) => buttons.filter((one) => one.scrollWidth > one.clientWidth).length"
    assert page.locator(".answers button").evaluate_all(spills) == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    page.get_by_role("button", name="Faro Armchair").click()
    expect(page.get_by_role("status")).to_contain_text("Corrected; 2 products")


def test_rejecting_the_lack_of_a_number_asks_for_the_number(doubtful, page):
    for name in ("Alva Armchair", "Borg Table"):
        doubtful.pages[name].sku_probability = 0.0
    doubtful.crawl()
    page.goto("/review?kind=sku")
    press(page, "r")
    page.keyboard.type("N-7")
    press(page, "Enter", "Corrected; 1 product")
    assert "N-7" in {product.sku for product in doubtful.products.values()}
