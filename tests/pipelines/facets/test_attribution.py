import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cadscout.pipelines.facets.attribution import attribute
from cadscout.pipelines.facets.cues import credit_lines
from cadscout.pipelines.facets.labelling import label
from cadscout.pipelines.facets.records import Context
from cadscout.pipelines.items import Alternate, Product


def credited(name="Alva", lines=(), maker=None, **fields):
    product = Product(url="https://nord.example/alva", name=name, **fields)
    attribute([product], [lines], maker)
    return product


@pytest.mark.parametrize(
    ("line", "designer", "brand"),
    [
        ("Design: Ines Varga", "Ines Varga", None),
        ("Design Ines Varga, 2019", "Ines Varga", None),
        ("DESIGN | INES VARGA", "INES VARGA", None),
        ("Entwurf Anna von Berg 1962", "Anna von Berg", None),
        ("Designed by Ines and Pal Varga", "Ines and Pal Varga", None),
        ("Designers: Ines Varga, Marco Rossi & Jan de Wit", "Ines Varga, Marco Rossi & Jan de Wit", None),
        ("Designer: Ines Varga, Milan", "Ines Varga", None),
        ("Diseño de Lucía Ferrer para Ondavia", "Lucía Ferrer", "Ondavia"),
        ("Disegnata da Studio Kivo", "Studio Kivo", None),
        ("Ontwerp: kivoko", "kivoko", None),
        ("Design: Kivoko GmbH", "Kivoko GmbH", None),
        ("by Ines Varga", "Ines Varga", None),
        ("by Kivo Architects", "Kivo Architects", None),
        ("by Ondavia Furniture Ltd.", None, "Ondavia Furniture Ltd."),
        ("von Ondavia", None, "Ondavia"),
        ("Hersteller: Karl Berger", None, "Karl Berger"),
        ("Designed by Copenhagen-based studio Kivo Architects", "Kivo Architects", None),
        ("Designed by the New York-based design duo Ines and Pal Varga", "Ines and Pal Varga", None),
        ("Designed by Danish architect Ines Varga for Ondavia", "Ines Varga", "Ondavia"),
        ("Designed by Copenhagen-based designers", None, None),
        ("Design: Kivoko design studio", "Kivoko design studio", None),
        ("Design: Modern", None, None),
        ("Design: solid colour", None, None),
        ("Designer: Contact", None, None),
        ("Design Details", None, None),
        ("Designer: Kontakt", None, None),
        ("Design Kivoko", "Kivoko", None),
        ("Designer Lamps Kivoko", None, None),
        ("Design your own sofa", None, None),
        ("Brand New Ondavia", None, None),
        ("By appointment only", None, None),
    ],
)
def test_a_line_names_a_designer_or_a_brand(line, designer, brand):
    product = credited(lines=[line])
    assert (product.designer, product.brand) == (designer, brand)


@pytest.mark.parametrize(
    ("name", "maker", "expected"),
    [
        ("Alva Chair by Ines Varga", None, ("Alva Chair", "Ines Varga", None)),
        ("Alva Chair by Ines Varga for Ondavia", None, ("Alva Chair", "Ines Varga", "Ondavia")),
        ("Alva – Design: Ines Varga, 1958", None, ("Alva", "Ines Varga", None)),
        ("Alva (Entwurf Ines Varga)", None, ("Alva", "Ines Varga", None)),
        ("Alva Chair by Ines Varga, Oak", None, ("Alva Chair, Oak", "Ines Varga", None)),
        ("Alva Chair by Ondavia - black", None, ("Alva Chair - black", None, "Ondavia")),
        ("Alva by Karl Berger", "Karl Berger GmbH", ("Alva", None, "Karl Berger GmbH")),
        ("Alva by Kivoko", "Ondavia", ("Alva", "Kivoko", None)),
        ("Ondavia | Alva Chair", "ONDAVIA", ("Alva Chair", None, None)),
        ("Ondavia Chair", "Ondavia", ("Ondavia Chair", None, None)),
        ("Side by Side Table", None, ("Side by Side Table", None, None)),
        ("Sheet 4 by 8", None, ("Sheet 4 by 8", None, None)),
        ("Italian Design Sofa Alva", None, ("Italian Design Sofa Alva", None, None)),
        ("Spot PAR LED Kivoko", None, ("Spot PAR LED Kivoko", None, None)),
        ("Garage Door Kivoko", None, ("Garage Door Kivoko", None, None)),
        ("By Ines Varga", None, ("By Ines Varga", None, None)),
    ],
)
def test_credits_are_kept_out_of_names(name, maker, expected):
    product = credited(name, maker=maker)
    assert (product.name, product.designer, product.brand) == expected


def test_a_credited_designer_leaves_the_names_in_every_language():
    french = Alternate("https://nord.example/fr/alva", "fr", "Chaise Alva par Ines Varga", None)
    product = credited("Alva Chair - Ines Varga", ["Design: Ines Varga"], alternates=[french], model="Alva")
    assert (product.name, french.name, product.model) == ("Alva Chair", "Chaise Alva", "Alva")


def test_attributes_and_descriptions_credit_too():
    assert credited(attributes={"Designer": "Ines Varga"}).designer == "Ines Varga"
    assert credited(description="A chair designed by Ines Varga. Oak or ash.").designer == "Ines Varga"
    assert credited(description="Designed by Ines Varga in 1958, it stacks.").designer == "Ines Varga"
    assert credited(description="Designed by our engineers. Inspired by Ines Varga.").designer is None


def test_the_brand_that_the_page_states_stays_and_is_no_designer():
    product = credited(lines=["Design: Ondavia", "Made by Kivoko"], brand="Ondavia")
    assert (product.brand, product.designer) == ("Ondavia", None)


def test_lines_are_taken_near_the_name():
    blocks = [
        "Design: Far Above",
        *["Menu"] * 9,
        "Alva",
        "by Ines Varga",
        "Designer",
        "Pal Varga",
        "Oak",
        "by Reviewer",
    ]
    assert credit_lines(blocks, [0] * 16, 10) == ["by Ines Varga", "Designer: Pal Varga"]
    assert credit_lines(["Alva", "Designer", "Pal Varga", "Product details"], [0, 8, 9, 0], 0) == []


PIECES = [
    "by",
    "Design",
    ":",
    ",",
    "for",
    "and",
    "&",
    "Ines",
    "Varga",
    "van",
    "Studio",
    "(",
    ")",
    "1958",
    "-",
    "İ",
    ".",
]
SOUP = st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=10).map(" ".join)


@given(SOUP, SOUP, SOUP)
@settings(max_examples=300, derandomize=True, deadline=None)
def test_nothing_is_invented_and_no_name_is_emptied(name, line, description):
    product = credited(name, [line], description=description)
    assert bool(product.name.strip()) == bool(name.strip())
    assert len(product.name) <= len(name)
    for party in filter(None, [product.designer, product.brand]):
        assert party in name or party in line or party in description


def test_the_folders_of_an_address_give_a_category_only_where_the_page_does_not():
    url = "https://nord.example/en/task-chairs/alva/"
    products = [Product(url=url, name=name) for name in ("Alva", "Alva side table")]
    products.append(Product(url="https://nord.example/en/products/alva", name="Alva"))
    label(products, [Context()] * 3)
    assert [product.category for product in products] == ["task-chairs", "tables", None]
