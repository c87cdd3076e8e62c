"""What is taken out of names and descriptions, and what counts as an article number."""

import pytest

import cadscout
from cadscout.pipelines.extract.codes import model_codes
from cadscout.pipelines.extract.trimming import without_heading

URL = "https://norrby.example/products/17"
TEXT = (
    "This lounge chair pairs a moulded plywood shell with a deep cushion of cold-cured foam. "
    "It swivels on a cast aluminium base and returns to its starting position by itself."
)
TEAK = "This chair is also made in a weatherproof version with a teak frame for terraces and gardens."


def extract(top, body="", title="Norrby"):
    return cadscout.extract(f"<title>{title}</title>{top}<div><p>{TEXT}</p>{body}</div>", URL)


@pytest.mark.parametrize(
    ("top", "title", "name"),
    [
        ("<h1>Product model: PS-1000</h1>", "Norrby", "PS-1000"),
        ("<h1>产品名称：休闲椅</h1>", "Norrby", "休闲椅"),
        ("<h1>\ue900 Corso Chair \uf105</h1>", "Norrby", "Corso Chair"),
        ('<h1>Corso Chair<i class="material-icons">chevron_right</i></h1>', "Norrby", "Corso Chair"),
        ("<p><b>Corso Chair</b>", "Norrby: Furniture: Chairs: Corso Chair", "Corso Chair"),
        ('<h1><img src="logo.png" alt="Fine Seating"></h1><h2>Corso Chair</h2>', "Norrby", "Corso Chair"),
        ("<h2>Corso Chair</h2><h1>Introduction</h1>", "Norrby", "Corso Chair"),
    ],
)
def test_a_name_is_no_label_path_logo_or_icon(top, title, name):
    assert extract(top, title=title).name == name


def test_a_name_that_stands_only_in_running_text_is_found():
    text = "The Corso is a lounge chair with a moulded plywood shell. Corso swivels on a cast aluminium base."
    assert cadscout.extract(f"<title>Norrby</title><h1>Products</h1><p>{text}</p>", URL).name == "Corso"


@pytest.mark.parametrize(
    ("top", "sku"),
    [
        ("<h1>Lounge Chair</h1><p>LC-240</p>", "LC-240"),
        ("<h1>Lounge Chair</h1><h3>Model: LC 240</h3>", "LC 240"),
        ("<h1>Lounge Chair</h1><p>Model: LC 2 PRO</p>", "LC 2 PRO"),
        ("<h1>LC-240 Lounge Chair</h1>", "LC-240"),
        ("<h1>Lounge Chair (LC240B)</h1>", "LC240B"),
        ("<h1>Lounge Chair</h1><p>SKU 24011</p>", "24011"),
        ("<h1>LC-240 Lounge Chair</h1><p>Item no.: 88123</p>", "88123"),
        ("<h1>Lounge Chair IP65</h1>", None),
    ],
)
def test_a_model_code_beside_the_name_is_the_article_number(top, sku):
    assert extract(top).sku == sku


def test_measures_and_standards_are_no_model_codes():
    assert model_codes("KT-240 lamp, 230V, IP67, E27, RAL 9010, M12x1.5, 40 cm, 2024, USB3.0") == ("KT-240",)


@pytest.mark.parametrize(
    ("text", "rest"),
    [
        ("Description", ""),
        ("Product description:", ""),
        ("产品描述", ""),
        ("Description: A chair.", "A chair."),
        ("Beschreibung Der Stuhl ist leicht.", "Der Stuhl ist leicht."),
        ("Details in brass set it apart.", "Details in brass set it apart."),
        ("Fine details: brass feet.", "Fine details: brass feet."),
    ],
)
def test_a_description_loses_its_heading(text, rest):
    assert without_heading(text) == rest


@pytest.mark.parametrize("hiding", ["hidden", 'style="display: none"', 'class="d-none"'])
def test_a_paragraph_that_is_never_shown_is_no_description(hiding):
    assert extract("<h1>Corso Chair</h1>", f"<p {hiding}>{TEAK}</p>").description == TEXT


@pytest.mark.parametrize(
    "folding", ['id="more" hidden', 'class="d-none d-md-block"', 'class="hidden read-more"']
)
def test_a_paragraph_that_is_only_folded_away_is_description(folding):
    assert extract("<h1>Corso Chair</h1>", f"<p {folding}>{TEAK}</p>").description == f"{TEXT}\n{TEAK}"
