import numpy as np

from tests.pipelines.settle.readings import H1, NAMES, TITLE, page, products, surroundings


def names(pages, **options):
    return [product.name for product in products(pages + surroundings(), **options).values()]


def test_a_heading_that_every_page_has_is_no_name():
    assert names([page(f"/p/{n}", [(n, 0.1, TITLE), ("Maker Ltd", 0.8, H1)]) for n in NAMES]) == NAMES


def test_the_link_text_tells_the_name_from_a_slogan():
    range_ = [page(f"/p/{n}", [(n, 0.3, TITLE), (f"Sit well on {n}", 0.6, H1)]) for n in NAMES]
    assert names([*range_, page("/all", "All", 0.02, links=[(f"/p/{n}", n) for n in NAMES])]) == NAMES


def test_a_link_text_counts_through_a_redirect():
    pages = [
        page("/p/a", [("Aalto", 0.3, TITLE), ("Sit well", 0.6, H1)]),
        page("/all", "All", 0.02, links=[("/old", "Aalto")]),
    ]
    assert names(pages, redirects={"https://maker.example/old": "https://maker.example/p/a"}) == ["Aalto"]


def test_the_name_stands_where_it_stands_on_the_siblings():
    range_ = [page(f"/p/{n}", [(n, 0.9, H1), (f"Buy {n}", 0.05, TITLE)]) for n in NAMES[:-1]]
    assert names([*range_, page("/p/Jetty", [("Jetty", 0.3, H1), ("Sale", 0.6, TITLE)])]) == NAMES


def test_a_stored_style_decides_a_close_case():
    class Shouting:
        def probabilities(self, texts):
            return np.array([0.99 if text.isupper() else 0.01 for text in texts])

    assert names([page("/p/a", [("Chair", 0.5, 7), ("AALTO", 0.4, 8)])], style=Shouting()) == ["AALTO"]


def test_links_name_the_pages_that_show_only_the_makers_name():
    range_ = [page(f"/p/{n}", "Maker Ltd", text=f"A chair called {n}.") for n in NAMES]
    links = [(f"/p/{n}", text) for n in NAMES for text in ("More", n)]
    assert names([*range_, page("/all", "All", 0.02, links=links)]) == NAMES


def test_a_name_that_is_the_same_in_many_languages_is_not_taken_for_repetition():
    languages = ["de", "en", "es", "fr", "it", "nl", "pl", "pt", "sv", "da"]
    pages = [
        page(f"/{language}/{n}", [(n, 0.6, H1), (f"{n} ({language})", 0.4, TITLE)], language=language)
        for n in NAMES[:3]
        for language in languages
    ]
    assert names(pages) == NAMES[:3]
