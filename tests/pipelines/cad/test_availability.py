import pytest

from cadscout.pipelines.cad.availability import cad_cause, cad_status, commonest_cause, has_cad
from cadscout.pipelines.cad.labels import file_name, label_of
from cadscout.pipelines.cad.records import Downloads, File, FileLink, Member
from cadscout.pipelines.items import CadFile, Product
from cadscout.pipelines.settle.records import Found, Place
from cadscout.settling.cad_status import mark_cad_status


@pytest.mark.parametrize(
    ("accesses", "portals", "expected"),
    [
        ("dead open login", [], ("open", None, True)),
        ("dead form form login", [], ("gated", "form", True)),
        ("disallowed", [], ("gated", "disallowed", True)),
        ("dead", ["https://portal.example/a"], ("gated", "portal", False)),
        ("dead dead damaged", [], ("broken", "dead", False)),
        ("", [], ("none", None, False)),
    ],
)
def test_the_best_file_decides(accesses, portals, expected):
    files = [CadFile("u", None, "dwg", None, None, None, access, 1, "") for access in accesses.split()]
    product = Product(url="u", name="Aero", cad_files=files, cad_portals=portals)
    product.cad_status = cad_status(product)
    assert (product.cad_status, cad_cause(product), has_cad(product)) == expected


def test_the_commonest_cause_is_in_words():
    assert commonest_cause({"dead": 2, "login": 1200}) == "behind a login (1,200)"
    assert commonest_cause({}) is None


@pytest.mark.parametrize(
    ("served_as", "member", "name"),
    [
        ("all.zip", "2D/a.dwg", "a.dwg"),
        ("a 1.dwg", None, "a 1.dwg"),
        ("4411", None, "4411.dwg"),
        ("index.php", None, None),
    ],
)
def test_a_file_has_its_own_name(served_as, member, name):
    assert file_name(served_as, member, "dwg") == name


@pytest.mark.parametrize(
    ("text", "row", "label"),
    [
        ("DWG", "Plan view DWG", "Plan view DWG"),
        ("DWG", "Plan view", "Plan view: DWG"),
        ("DWG", "Plan view DWG DXF STEP", "Plan view DWG"),
        ("", "", None),
    ],
)
def test_a_label_has_the_text_and_the_row(text, row, label):
    assert label_of(FileLink("u", text, row)) == label


@pytest.mark.parametrize(("pages", "status"), [(["/aero"], "unreached"), (["/aero", "/downloads"], "none")])
def test_a_file_that_only_its_page_offers_and_that_nobody_got(pages, status):
    found = [Found(Product(url="/aero", name="Aero"), [Place("/aero")])]
    downloads = {page: Downloads([FileLink("/7.dwg", "More")]) for page in pages}
    mark_cad_status(
        found, downloads, {"/7.dwg": File(url="/7.dwg", members=[Member(None, "dwg", 9, "1")])}, 2
    )
    assert found[0].product.cad_status == status
