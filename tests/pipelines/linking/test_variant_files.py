import pytest

from cadscout.pipelines.cad.records import FileLink
from cadscout.pipelines.items import Product, Variant
from cadscout.pipelines.linking.variant_files import VariantIndex

BORG = Product(
    url="",
    name="Borg table",
    variants=[
        Variant("Borg 1600", "TV-41", {"Length": "1600 mm", "Top": "oak"}),
        Variant("Borg 1600 ash", "TV-41-A", {"Length": "1600 mm", "Top": "ash"}),
        Variant("Borg 2000", "TV-42", {"Length": "2000 mm", "Top": "oak"}),
    ],
)


@pytest.mark.parametrize(
    ("path", "rows", "variant"),
    [
        ("7.dwg", ["Borg 2000 TV-42 2000 mm DWG"], "TV-42"),
        ("7.dwg", ["Borg 1600 ash DWG"], "TV-41-A"),
        ("all.zip/tv41a.dwg", ["All sizes"], "TV-41-A"),
        ("all.zip/TV-41_3D.dwg", ["TV-41 TV-42"], "TV-41"),
        ("all.zip/2000/top.dwg", [""], "TV-42"),
        ("table_2000_3d.dwg", ["CAD"], "TV-42"),
        ("borg_oak.dwg", ["CAD"], None),
        ("borg.dwg", ["CAD"], None),
        ("TV-41.dwg", ["TV-41 DWG", "TV-41-A DWG"], None),
    ],
)
def test_a_file_shows_the_one_variant_that_its_name_or_its_row_has(path, rows, variant):
    assert VariantIndex(BORG).variant_of(path, [FileLink("", row=row) for row in rows]) == variant
