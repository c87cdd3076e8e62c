"""Editing on a product's page, in Chromium."""

import pytest

from cadscout.pipelines.extract.records import Candidate
from tests.doubtful import HOME, NAMES, STRAY, reading

expect = pytest.importorskip("playwright.sync_api").expect


def open_editor(site, page, name):
    page.goto(f"/products/{site.products[name].id}")
    page.get_by_role("button", name="Edit").click()


def press(page, name, told):
    page.get_by_role("button", name=name).first.click()
    expect(page.locator("#result")).to_contain_text(told)


def test_a_name_is_edited_its_lesson_is_told_and_both_are_undone(doubtful, page):
    for number, name in enumerate(NAMES[10:]):
        rivals = [Candidate(f"Offer <b>{number}", 0.9, 60, 0), Candidate(name, 0.05, 61, 1)]
        doubtful.pages[name] = reading(name, names=rivals, template=6)
    open_editor(doubtful.crawl(), page, "Offer <b>0")
    page.get_by_label("Name", exact=True).fill(NAMES[10])
    page.get_by_label("Article number", exact=True).fill("K-1")
    press(page, "Save", "9 other products changed")
    expect(page.get_by_role("heading", level=1)).to_have_text(NAMES[10])
    expect(page.locator("#result li").first).to_contain_text(f"Offer <b>1 → {NAMES[11]}")
    assert [decision.field for decision in doubtful.review.decisions()] == ["name", "sku"]
    press(page, "Undo", "Undone")
    expect(page.locator("#result")).to_contain_text("9 other products changed")
    assert not set(NAMES[10:]) & set(doubtful.products)


def test_a_refused_edit_keeps_what_was_typed(doubtful, page):
    open_editor(doubtful, page, "Juno Bench")
    page.get_by_label("Pictures").fill("not an address")
    press(page, "Save", "Not saved: 'not an address' is no http(s) address")
    expect(page.get_by_label("Pictures")).to_have_value("not an address")


def test_files_are_added_moved_and_unlinked(doubtful, page):
    open_editor(doubtful, page, "Gala Table")
    page.get_by_label("Add a file").fill("x-17")
    press(page, STRAY, "No other product changed")
    page.get_by_role("button", name="Edit").click()
    page.get_by_role("button", name=f"Move {STRAY}").click()
    page.keyboard.type("juno")
    with page.expect_navigation():
        page.get_by_role("button", name="Juno Bench").click()
    expect(page.locator("#result")).to_contain_text("No other product changed")
    page.get_by_role("button", name="Edit").click()
    with page.expect_navigation():
        page.get_by_role("button", name="Unlink library/Gala.dwg").click()
    assert (doubtful.files("Gala Table"), doubtful.files("Juno Bench")) == ([], [STRAY])


def test_a_product_is_removed_restored_and_merged(doubtful, page):
    open_editor(doubtful, page, "Gala Table")
    press(page, "Not a product", "Saved")
    expect(page.get_by_text("This product was removed in review")).to_be_visible()
    expect(page.get_by_text("The maker no longer offers")).to_be_hidden()
    page.get_by_role("button", name="Restore it").click()
    page.get_by_role("button", name="Edit").click()
    page.get_by_label("Merge this product into").fill("juno")
    page.get_by_role("button", name="Juno Bench").click()
    expect(page.get_by_role("heading", level=1)).to_have_text("Juno Bench")
    assert doubtful.files("Juno Bench") == ["library/Gala.dwg"]


def test_a_page_is_added_and_undone_in_the_list_of_decisions(doubtful, page):
    page.goto("/review/decisions")
    page.get_by_label("Address of a product's page").fill(f"{HOME}/light/tavi")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Tavi Lamp")
    expect(page.locator("#result")).to_contain_text("No other product changed")
    page.goto("/review/decisions?site=nord.example")
    press(page, "Undo: is a product", "Undone")
    expect(page.get_by_role("row", name="Tavi Lamp")).to_contain_text("undone")
    assert "Tavi Lamp" not in doubtful.products
