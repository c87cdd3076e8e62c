import pytest

from cadscout.pipelines.items import Alternate
from cadscout.pipelines.settle.addresses import Address, marked_language
from tests.pipelines.settle.readings import NAMES, SITE, about, found, others, page, products, surroundings

SAME = about("It")


def groups(*pages, **options):
    """The paths of each product made of `pages`, the leading one first."""
    urls = {stored.reading.url for stored in pages}
    merged = [one.places for one in found([*pages, *others()], **options) if one.places[0].url in urls]
    return [[place.url.removeprefix(SITE) for place in places] for places in merged]


def test_one_page_under_several_folders_is_one_product():
    paths = ["/p/chair", "/sale/p/chair", "/seats/p/chair.html"]
    assert groups(*(page(path, "Chair", title=path) for path in paths)) == [paths]


def test_namesakes_in_different_folders_stay_apart():
    pages = [page(f"/{kind}/cable", "Cable", text=about(kind)) for kind in ("led", "xenon")]
    assert len(groups(*pages)) == 2


def test_a_copy_under_another_name_is_merged():
    assert groups(page("/p/chair", "Chair"), page("/node/1234", "Chair")) == [["/p/chair", "/node/1234"]]


@pytest.mark.parametrize(
    "difference",
    [
        lambda n: {"name": f"Chair {n}"},
        lambda n: {"skus": [n]},
        lambda n: {"images": [f"/{n}.jpg"]},
        lambda n: {"images": [f"/picture.php?id={n}"]},
        lambda n: {"attributes": {"Colour": n}},
        lambda n: {"canonical": f"/p/{n}"},
        lambda n: {"files": [f"/{n}.dwg"]},
    ],
)
def test_colours_that_share_a_description_stay_apart(difference):
    pages = [page(f"/p/{n}", **{"name": "Chair", "text": SAME} | difference(n)) for n in ("red", "blue")]
    assert len(groups(*pages)) == 2


def test_variants_of_a_page_are_merged_and_their_numbers_kept():
    variants = [page(f"/p/chair?variant={n}", f"Chair {n}", text=SAME, skus=[f"C{n}"]) for n in (1, 2, 3, 4)]
    site = products([page("/p/chair", "Chair", text=SAME, skus=["C1"]), *variants])
    assert [(path, one.sku, one.variant_skus) for path, one in site.items()] == [
        ("/p/chair", "C1", ["C2", "C3", "C4"])
    ]


def test_variants_are_merged_without_a_bare_page_when_the_site_makes_a_habit_of_them():
    pages = [page(f"/p/{name}?c={n}", name, skus=[f"{name}{n}"]) for name in ("Sofa", "Bed") for n in (1, 2)]
    assert len(groups(*pages)) == 2


def test_a_parameter_that_identifies_products_is_kept_even_for_namesakes():
    names = ["Valve", "Valve", "Valve large", "Pump"]
    pages = [page(f"/show.php?item={n}", name, text=SAME, skus=[f"V{n}"]) for n, name in enumerate(names)]
    assert len(groups(*pages)) == 4
    assert len(groups(*pages[:2])) == 2


def test_the_canonical_page_leads():
    pages = [
        page(path, "Chair", text=about(path), canonical="/p/long-name") for path in ("/p/a", "/p/long-name")
    ]
    assert groups(*pages) == [["/p/long-name", "/p/a"]]


@pytest.mark.parametrize("canonical", ["/", "/de/", "/index.html", "/gone"])
def test_a_canonical_link_that_is_dead_or_the_home_page_is_ignored(canonical):
    pages = [page(f"/p/{n}", "Chair", text=about(n), canonical=canonical) for n in "ab"]
    assert len(groups(*pages, dead={f"{SITE}/gone"})) == 2


def test_one_canonical_link_for_all_pages_merges_nothing():
    assert len(groups(*(page(f"/p/{n}", f"Model {n}", canonical="/p/a") for n in "abc"))) == 3


def test_the_tabs_of_a_product_belong_to_it():
    pages = [
        page(f"/r/{n}{tab}", n if tab in ("", "/care") else tab[1:].title())
        for n in NAMES[:3]
        for tab in ("", "/specs", "/gallery", "/downloads", "/care")
    ]
    assert [group[0] for group in groups(*pages)] == [f"/r/{name}" for name in NAMES[:3]]


def test_translations_are_kept_as_alternates_and_the_language_picks_the_leader():
    versions = {"en": "/en/chair", "de": "/de/stuhl"}
    pages = [
        page("/en/chair", "Chair", translations=versions),
        page("/de/stuhl", "Stuhl", language="de", translations=versions),
    ]
    english, german = (products(pages + others(), language=language) for language in (None, "de-AT"))
    assert english["/en/chair"].alternates == [Alternate(f"{SITE}/de/stuhl", "de", "Stuhl", about("Stuhl"))]
    assert german["/de/stuhl"].alternates == [Alternate(f"{SITE}/en/chair", "en", "Chair", about("Chair"))]
    assert len(english) == len(german) == 7


def test_a_region_can_be_asked_for():
    versions = {"en-gb": "/chair", "en-us": "/en-us/chair"}
    pages = [page(path, "Chair", translations=versions) for path in versions.values()]
    assert groups(*pages) == [["/chair", "/en-us/chair"]]
    assert groups(*pages, language="en-US") == [["/en-us/chair", "/chair"]]


def test_a_fallback_translation_merges_nothing():
    pages = [page(f"/p/{n}", f"Model {n}", translations={"de": "/de/x"}) for n in "abc"]
    assert len(groups(*pages, page("/de/x", "Stuhl", language="de"))) == 4


@pytest.mark.parametrize(
    ("path", "english", "german"),
    [
        ("/de/p/chair", {}, {}),
        ("/p/chair_de.html", {}, {}),
        ("/p/chair?lang=de", {}, {}),
        ("/stuhl", {"skus": ["C1"]}, {"skus": ["C1"]}),
        ("/stuhl", {"images": ["/c.jpg?w=1"]}, {"images": ["/c.jpg?w=2"]}),
        ("/stuhl", {"files": ["/c.dwg"]}, {"files": ["/c.dwg"]}),
        ("/stuhl", {"links": [("/stuhl", "DE")]}, {"links": [("/p/chair", "EN")]}),
    ],
)
def test_evident_translations_are_merged_without_hreflang(path, english, german):
    pages = page("/p/chair", "Chair", **english), page(path, "Stuhl", language="de", **german)
    assert groups(*pages) == [["/p/chair", path]]


def test_a_picture_that_siblings_share_makes_no_translation():
    pages = [page(f"/p/{n}", f"Chair {n}", images=["/series.jpg"]) for n in "ab"]
    assert len(groups(*pages, page("/stuhl", "Stuhl", language="de", images=["/series.jpg"]))) == 3


def test_equal_addresses_in_two_languages_stay_apart_when_their_numbers_differ():
    assert (
        len(groups(page("/en/p/7", "Chair", skus=["A"]), page("/de/p/7", "Tisch", language="de", skus=["B"])))
        == 2
    )


def test_short_folders_are_not_all_languages():
    assert len(groups(page("/ac/motor", "AC motor"), page("/dc/motor", "DC motor"))) == 2


@pytest.mark.parametrize(
    ("url", "language"),
    [
        ("https://x.example/ch/fr/a", "fr"),
        ("https://jp.x.example/a", "ja"),
        ("https://x.example/a?hl=pt-br", "pt"),
        ("https://x.example/a", None),
    ],
)
def test_an_address_may_name_its_language(url, language):
    neutral, marks = Address.parse(url).delocalised()
    assert (neutral, marked_language(marks)) == (Address("x.example", ("a",), ()), language)


def test_one_witness_does_not_join_pages_whose_language_may_be_misjudged():
    first = page("/p/a", "HD-1", skus=["555"], images=["/1.jpg"])
    assert len(groups(first, page("/p/b", "HD-2", language="it", skus=["555"], images=["/2.jpg"]))) == 2


def test_namesakes_without_a_description_are_told_apart_by_their_other_text():
    pages = [
        page(f"/{kind}/cable", "Cable", text=[(f"Fits {kind} lamps", 0.1, 9)]) for kind in ("led", "xenon")
    ]
    assert len(groups(*pages)) == 2


def test_the_members_of_a_series_are_no_tabs():
    members = [
        page(f"/r/{n}/{kind}", f"{n} {kind}") for n in NAMES[:3] for kind in ("chair", "table", "stool")
    ]
    assert len(groups(*members, *(page(f"/r/{n}", n, 0.6) for n in NAMES[:3]))) == 9


def test_a_download_tab_is_a_place_of_its_product():
    pages = [page(f"/r/{n}", n) for n in NAMES[:3]] + [page(f"/r/{n}/cad", "CAD", 0.02) for n in NAMES[:3]]
    assert groups(*pages) == [[f"/r/{n}", f"/r/{n}/cad"] for n in NAMES[:3]]


def test_a_lone_download_tab_belongs_to_its_product_and_a_cad_desk_does_not():
    pages = [page("/r/aalto", "Aalto"), page("/r/aalto/cad", "CAD", 0.02), page("/r/aalto/cad-desk", "Desk")]
    assert ["/r/aalto/cad-desk"] in groups(*pages)
    assert groups(*pages[:2]) == [["/r/aalto", "/r/aalto/cad"]]


@pytest.mark.parametrize("language", [None, "pl"])
def test_neighbours_that_link_to_each_other_are_no_translations(language):
    first = page("/p/a", "Desk", skus=["A"], links=[("/p/b", "Next")])
    assert (
        len(groups(first, page("/p/b", "Bed", language=language, skus=["B"], links=[("/p/a", "Back")]))) == 2
    )


def test_a_page_with_little_text_has_the_language_of_the_pages_marked_like_it():
    english = [page(f"/p/{number}", f"Item {number}") for number in range(30)]
    odd = [
        page("/p/x", "X", language="pl", text=""),
        page("/p/y", "Y", language="it"),
        page("/de/z", "Z", language=None),
    ]
    site = products(english + odd)
    assert [site[path].language for path in ("/p/x", "/p/y", "/de/z")] == ["en", "it", "de"]


@pytest.mark.parametrize(("german", "count"), [(NAMES[:5], 5), (NAMES[4:9], 10)])
def test_models_that_pair_off_throughout_are_translations_and_one_namesake_is_not(german, count):
    pages = [page(f"/en/{name}-chair", f"{name} Chair") for name in NAMES[:5]]
    pages += [page(f"/de/{name}-stuhl", f"{name} Stuhl", language="de") for name in german]
    assert len(products(pages + surroundings())) == count
