import random

import pytest

from tests.pipelines.settle.readings import ASIDE, BODY, NAMES, about, others, page, products, surroundings

FOOTER = "Prices include tax. We reserve the right to make changes. Subscribe to our newsletter."


def descriptions(pages):
    return [product.description for product in products(pages + surroundings()).values()]


def test_a_block_that_most_products_have_is_dropped():
    range_ = [page(f"/p/{n}", n, text=[(about(n), 0.9, BODY), (FOOTER, 0.9, ASIDE)]) for n in NAMES]
    assert descriptions(range_) == list(map(about, NAMES))


@pytest.mark.parametrize("stop", [".", ""])
def test_a_footer_run_into_the_description_is_cut_off(stop):
    texts = [about(name) for name in NAMES[:-1]] + [about(NAMES[-1])[:-1] + stop]
    range_ = [page(f"/p/{n}", n, text=f"{text} {FOOTER}") for n, text in zip(NAMES, texts, strict=True)]
    assert descriptions(range_) == texts


def test_the_sites_own_blurb_is_no_description_even_where_there_is_no_other():
    site = [page(f"/p/{n}", n, text=FOOTER) for n in NAMES] + [
        page(f"/{n}", f"Page {n}", 0.02, text=FOOTER) for n in range(4)
    ]
    assert descriptions(site) == [None] * len(NAMES)


def test_colours_keep_their_shared_description_though_they_are_the_whole_site():
    assert (
        descriptions([page(f"/p/{n}", f"Chair {n}", text=about("It")) for n in NAMES]) == [about("It")] * 10
    )


def test_a_series_keeps_its_shared_paragraph():
    shared = "Every piece of the series is stackable and tested for contract use."
    series = [page(f"/p/a{n}", f"Fenn {n}", text=[(about(n), 0.9, BODY), (shared, 0.9, BODY)]) for n in NAMES]
    assert all(shared in text for text in descriptions(series + others(3)[:3])[:10])


def test_a_teaser_on_many_lists_does_not_cost_the_product_its_text():
    lists = [page(f"/list/{n}", f"List {n}", 0.02, text=about("Jetty")) for n in range(9)]
    assert descriptions(others()[:6] + lists)[-1] == about("Jetty")


@pytest.mark.parametrize("seed", range(3))
def test_rotating_teasers_do_not_change_a_product(seed):
    chance = random.Random(seed)

    def teasers(name):
        shown = chance.sample([other for other in NAMES if other != name], 2)
        return [(about(other)[:60] + "…", chance.uniform(0.3, 0.8), ASIDE) for other in shown]

    range_ = [page(f"/p/{n}", n, text=[(about(n), 0.9, BODY), *teasers(n)]) for n in NAMES]
    assert descriptions(range_) == list(map(about, NAMES))


def test_a_doubted_paragraph_follows_its_place_on_the_siblings():
    range_ = [
        page(f"/p/{n}", n, text=[(about(n), 0.9, BODY), (f"{n} stacks.", 0.9 if at else 0.3, ASIDE)])
        for at, n in enumerate(NAMES)
    ]
    assert "Aalto stacks." in descriptions(range_)[0]


def test_a_badge_is_no_picture_and_a_phone_number_no_article_number():
    range_ = [page(f"/p/{n}", n, images=["badge.png", f"{n}.jpg"], skus=["555-0100", n]) for n in NAMES]
    assert [(one.images, one.sku) for one in products(range_).values()] == [([f"{n}.jpg"], n) for n in NAMES]


def test_the_brand_is_the_given_one_or_else_the_usual_one():
    range_ = [page(f"/p/{n}", n, brand="Maker" if at else None) for at, n in enumerate(NAMES)]
    assert {product.brand for product in products(range_).values()} == {"Maker"}
    assert {product.brand for product in products(range_, brand="Given").values()} == {"Given"}


def test_the_footer_of_other_pages_is_cut_from_the_one_description_that_it_runs_into():
    range_ = [page(f"/p/{n}", n, margins=[FOOTER]) for n in NAMES[:-1]]
    assert descriptions([*range_, page("/p/Jetty", "Jetty", text=f"{about('Jetty')} {FOOTER}")])[-1] == about(
        "Jetty"
    )


def test_a_part_that_the_page_ruled_out_stays_out():
    range_ = [
        page(f"/p/{n}", n, text=[(about(n), 0.99, BODY), (f"Call {n} today for a price.", 0, BODY)])
        for n in NAMES
    ]
    assert descriptions(range_) == list(map(about, NAMES))


@pytest.mark.parametrize(
    ("title", "brand"),
    [
        ("{} | Maker Ltd", "Maker Ltd"),
        ("Maker - {} - Good chairs for all your rooms", "Maker"),
        ("{}", None),
        ("Welcome", None),
    ],
)
def test_without_any_brand_the_titles_give_the_makers_name(title, brand):
    range_ = [page(f"/p/{n}", n, title=title.format(n)) for n in NAMES]
    assert {product.brand for product in products(range_).values()} == {brand}


def test_what_all_sorts_of_product_say_is_no_description_though_they_say_nothing_else():
    blurb = "Our furniture is designed to last for generations and is made from selected materials."
    names = ["Aalto Chair", "Birch Sofa", "Cedar Lamp", "Delta Desk", "Ember Stool"]
    pages = [page(f"/p/{at}", name, text=blurb, skus=[f"N-{at}"]) for at, name in enumerate(names)]
    assert [one.description for one in products(pages + surroundings()).values()] == [None] * 5


def test_a_list_of_features_that_the_whole_range_shares_is_kept():
    features = (
        "The frame is made of solid oak and finished with hard wax oil. "
        "The seat is upholstered in durable wool. Adjustable feet keep it stable on uneven floors."
    )
    range_ = [page(f"/p/{n}", n, text=[(about(n), 0.9, BODY), (features, 0.9, BODY)]) for n in NAMES]
    assert all(features in text for text in descriptions(range_))


def test_a_sales_pitch_that_only_swaps_the_name_is_standing_text():
    def text(at, name):
        return [
            (f"Its frame is of {'very ' * at}solid oak.", 0.9, BODY),
            (f"We export {name} worldwide.", 0.6, ASIDE),
        ]

    range_ = [page(f"/p/{name}", name, text=text(at, name)) for at, name in enumerate(NAMES)]
    assert not any("export" in description for description in descriptions(range_))
