"""A corrected name or article number is read at the same place on the siblings of its page."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cadscout.pipelines.extract.records import Candidate, Reading
from cadscout.pipelines.lines import pack_lines
from cadscout.pipelines.page.reader import read_page
from cadscout.pipelines.settle.columns import plain
from cadscout.pipelines.settle.records import StoredPage
from cadscout.review.teaching.recipes import recipes_for
from cadscout.review.teaching.spots import PageTexts
from cadscout.review.teaching.values import Correction, ValueLessons, taught_value

MODELS = ["Alva", "Borg", "Ciro", "Dano", "Elin", "Faro"]


def texts(body, shown="", url="https://nord.example/p"):
    page = read_page(f"<html><body>{body}</body></html>".encode(), url, "text/html; charset=utf-8")
    reading = Reading(url=url, title=page.title, names=[Candidate(shown, 0.9, 1, 0)])
    return PageTexts(StoredPage(reading, lines=pack_lines(page)))


def taught(field, body, old, corrected):
    """The values of all pages after those in `corrected` were set. Each text is filled in for each page."""
    values = [
        {"m": model, "M": model.upper(), "n": 100 + n, "k": "Chair" if n < 2 else model[::-1]}
        for n, model in enumerate(MODELS)
    ]
    pages = [texts(body.format(**v), v["m"], "https://nord.example/tw-{n}".format(**v)) for v in values]
    olds, news = (
        [old.format(**v) for v in values],
        {n: new.format(**values[n]) for n, new in corrected.items()},
    )
    lessons = ValueLessons(field, [Correction(pages[n], olds[n], new) for n, new in news.items()], pages)
    return [
        news.get(n) or taught_value(field, lessons.proposals(page), olds[n], bool(olds[n])) or olds[n]
        for n, page in enumerate(pages)
    ]


@pytest.mark.parametrize(
    ("field", "body", "old", "new", "last"),
    [
        (
            "name",
            "<h1>Seating {n}</h1><p class='t'>{m} Lounge</p>",
            "Seating {n}",
            "{m} Lounge",
            "Faro Lounge",
        ),
        ("name", "<h1>{m} – oak {n} | Shop</h1>", "{m} – oak {n} | Shop", "{m}", "Faro"),
        ("name", "<h1>{m}</h1><h2>Chair {n}</h2>", "{m}", "{m} Chair {n}", "Faro Chair 105"),
        ("name", "<h1>{M}</h1>", "{M}", "{m}", "Faro"),
        ("sku", "<h1>{m}</h1><p>Oak | Kod: YC {n} | 5 kg</p>", "", "YC {n}", "YC 105"),
        ("sku", "<p>EAN 4{n}1</p><dl><dt>Ref</dt><dd>A-{n}</dd></dl>", "4{n}1", "A-{n}", "A-105"),
        ("sku", "<h1>{m} HX{n}-M servo</h1>", "", "HX{n}-M", "HX105-M"),
        ("sku", "<h1>Котёл ВБ-{n} {m}</h1>", "", "ВБ-{n}", "ВБ-105"),
        ("sku", "<h1>{m}</h1>", "", "TW {n}", "TW 105"),
        ("name", "<h1>TW-{n} {m} {n}x40 cm</h1>", "TW-{n} {m} {n}x40 cm", "{m}", "Faro"),
        (
            "sku",
            f"<p>{'{m} is made to order. ' * 5}Ask for K{{n}} {'and wait. ' * 20}</p>",
            "",
            "K{n}",
            "K105",
        ),
    ],
)
def test_one_correction_is_repeated(field, body, old, new, last):
    assert taught(field, body, old, {0: new})[-1] == last


@pytest.mark.parametrize(
    ("body", "old", "new"),
    [
        ("<h1>{m}</h1>", "{m}", "Something typed"),
        ("<h1>{m}</h1><p>Armchairs</p>", "{m}", "Armchairs"),
        ("<h1>{m} {k}</h1>", "{m} {k}", "{m}"),
    ],
    ids=["not on the page", "on every page", "a word that few have"],
)
def test_an_unclear_correction_teaches_nothing(body, old, new):
    assert taught("name", body, old, {0: new})[1:] == taught("name", body, old, {})[1:]


def test_words_that_are_not_on_the_page_are_added_after_two_corrections():
    once, twice = (dict.fromkeys(range(count), "Nord {m}") for count in (1, 2))
    assert [taught("name", "<h1>{m}</h1>", "{m}", some)[-1] for some in (once, twice)] == [
        "Faro",
        "Nord Faro",
    ]


def test_a_lesson_yields_to_a_decision_against_it():
    body = "<h1>{m}</h1><h2>Model {n}</h2>"
    assert taught("name", body, "{m}", {0: "Model {n}", 1: "{m}"})[2:] == MODELS[2:]


PIECES = st.text("ab1Zß椅İ .|:-()[]*\\/–", max_size=12)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(before=PIECES, value=PIECES.filter(str.strip), after=PIECES, field=st.sampled_from(["name", "sku"]))
def test_every_recipe_gives_the_value_back(before, value, after, field):
    page = texts(f"<p>{before}</p><h1>{before}{value}{after}</h1>")
    for recipes in recipes_for(page, field, value):
        assert {plain(recipe.read(page) or "") for recipe in recipes} == {plain(value)}


def test_a_number_that_was_missing_replaces_none_that_was_found():
    pages = [
        texts(f"<h1>{model} KD {n}0</h1>", model, f"https://nord.example/{model}")
        for n, model in enumerate(MODELS)
    ]
    lessons = ValueLessons("sku", [Correction(pages[0], "", "KD 00")], pages)
    proposals = lessons.proposals(pages[1])
    assert (taught_value("sku", proposals, "", False), taught_value("sku", proposals, "7-A", True)) == (
        "KD 10",
        None,
    )
