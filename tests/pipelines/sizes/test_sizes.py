import random
from dataclasses import astuple

import pytest

from cadscout.pipelines.sizes.lengths import find_lengths, parse_length
from cadscout.pipelines.sizes.statements import read_size

CHAIR = (450, 500, 720)


def size(text, language=None):
    """Lines are "label = value", or a value alone."""
    found = read_size([line.rpartition(" = ")[::2] for line in text.split("\n")], language)
    return found and astuple(found)


@pytest.mark.parametrize(
    ("text", "mm"),
    [
        ("74,5 cm", 745),
        ("0.65m", 650),
        ("1.150 mm", 1150),
        ("1,250 m", 1250),
        ("2 400 mm", 2400),
        ("1.200,5 mm", 1200.5),
        ('30 1/8 "', 765.2),
        ("7-1/2 inches", 190.5),
        ("29½″", 749.3),
        ("6' 2\"", 1879.6),
        ("４５ｃｍ", 450),
        ("140", None),
        ("4 kg", None),
        ("40 x 50 cm", None),
    ],
)
def test_one_length(text, mm):
    assert parse_length(text) == mm


def test_lengths_in_a_query_have_their_places():
    query = "desk 160x80 under 140 cm"
    found = [(query[one.start : one.end], one.number, one.mm, one.is_joined) for one in find_lengths(query)]
    assert [one[1:] for one in found] == [(160, None, False), (80, None, True), (140, 1400, False)]
    assert found[2][0] == "140 cm"


@pytest.mark.parametrize(
    "text",
    [
        "H 72 × W 45 × D 50 cm",
        "Dimensions = W450xD500xH720mm",
        "Size = 45cm W x 50cm D x 72cm H",
        "45 cm wide, 50 cm deep and 72 cm high",
        "Width: 45 cm Depth: 50 cm Height: 72 cm Seat height: 46 cm",
        "Overall width (cm) = 45\nDepth, mm = 500\nHeight = approx. 0.72 m\nSeat height = 46 cm",
        "Maße (B x H x T) = 45 x 72 x 50 cm",
        "Maße B/H/T in cm = 45/72/50",
        "Breite in cm = 45\nTiefe = 50 cm\nGesamthöhe = 72 cm\nSitzhöhe = 46 cm",
        "Afmetingen = 450mm x 720mm x 500mm (BxHxD)",
        "Dimensions = L 45 x P 50 x H 72 cm",
        "Dimensioni = cm L.45 P.50 H.72",
        "Medidas = 45 × 50 × 72 cm (LxPxA)",
        "Maße (Breite × Tiefe × Höhe): 45 × 50 × 72 cm",
        "Altura = 72 cm Largura: 45 cm Profundidade: 50 cm",
        "Ancho = 45 cm\nFondo = 50 cm\nAlto = 72 cm",
        "Wymiary = szer. 45 cm, gł. 50 cm, wys. 72 cm",
        "Габариты (ШxГxВ), мм = 450х500х720",
        "サイズ = 幅450×奥行500×高さ720mm",
        'W 17.7" (45 cm) = \nWidth = 17.7" / 45 cm\nDepth = 50 cm (19.7")\nHeight = 28.3 in\nHeight = 72 cm',
        "W 45 x D 50 x H 72 cm\nCarton dimensions = W 55 x D 60 x H 80 cm",
    ],
)
def test_ways_to_state_one_size(text):
    assert size(text) == CHAIR


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('Product Dimensions = 29"H X 27"W X 25"D', (685.8, 635, 736.6)),
        ("Ø 40 x H 30 cm", (400, 400, 300)),
        ("Length = 200 cm\nWidth = 90 cm", (900, 2000, None)),
        ("L x l x H = 200 x 90 x 40 cm", (900, 2000, 400)),
        ("Ingombro = cm 30 x 40 x h25", (None, None, 250)),
        ("Width = 160 cm\nHeight = 65-125 cm", (1600, None, None)),
        ("W 160/180/200 x D 80 x H 74 cm", (None, 800, 740)),
        ("Width = 160 cm\nWidth = 180 cm\nDepth = 80 cm", (None, 800, None)),
        ("Dimensions = 160 x 80 x 74 cm", None),
        ("Width = 160", None),
        ("Size = 38 x 22 mm\nDiameter = 28 mm", None),
        ("Size = 20 mm (H), holes of Ø 2 mm", (None, None, 20)),
        ('06H is the register that reads "1"', None),
        ("CMD = D11", None),
        ('Dimensions = 0"H X 0"W', None),
        ("Height = up to 3 m", None),
        ("Width = 120, 140 or 160 cm", None),
        ("Shade only: 10 cm wide x 5 cm high", None),
        ("Width: 53 cm Height: 5 cm Package(s): 1", None),
    ],
)
def test_what_is_not_clear_is_null(text, expected):
    assert size(text) == expected


def test_the_language_of_the_page_settles_a_letter():
    assert size("L 80 x A 40 cm", "pt") == (800, None, 400)
    assert size("L 80 x A 40 cm", "es") == (400, 800, None)


def test_any_text_gives_a_plausible_size_or_none():
    chance = random.Random(0)
    pieces = [
        *"0123456789" * 2,
        *" .,/-x×\"'½()",
        "cm",
        "mm",
        " m ",
        "W",
        "H",
        "Ø",
        "depth",
        "²",
        "٣",
        "9" * 30,
    ]
    for _ in range(2000):
        found = size("".join(chance.choices(pieces, k=chance.randint(1, 14))))
        assert all(value is None or 0 < value <= 200_000 for value in found or ())
