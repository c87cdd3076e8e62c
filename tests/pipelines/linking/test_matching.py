import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cadscout.pipelines.linking import shortlist
from cadscout.pipelines.linking.features import PairFeatures
from cadscout.pipelines.linking.matching import LINKED_FROM, match_names
from cadscout.pipelines.linking.records import Names

RANGE = {
    "Aero": "10100",
    "Aero Lounge": "10101",
    "Bolt Chair": "BT-220",
    "Bolt Table 160": "BT-316",
    "Bolt Table 200": "BT-320",
    "Mölle Armchair": None,
    "Cleo Pendant Lamp": None,
    "Duna Side Chair A-Base": None,
    "Ellis Conference Table": None,
    "Fjord Dining Table": None,
    "Gala Shelves": "302.045.67",
    "Hull Coffee Table Wood Base": None,
    "Hull Table Wood Base": None,
    "Hull Coffee Table": None,
    "ソファ 雅": None,
}


def linked(paths, products=RANGE):
    names = list(products)
    matches = match_names(
        [Names([name], [sku] if sku else []) for name, sku in products.items()], paths, LINKED_FROM
    )
    return [{names[match.product] for match in row} for row in matches]


CASES = {
    "Aero_3D.dwg": {"Aero"},
    "AeroLounge3D.dwg": {"Aero Lounge"},
    "aerolounge.skp": {"Aero Lounge"},
    "AERO LOUNGE oak v2.1.max": {"Aero Lounge"},
    "Aero Lounge/DWG/model.dwg": {"Aero Lounge"},
    "Aero/Lounge.dwg": {"Aero Lounge"},
    "10101_2D.dxf": {"Aero Lounge"},
    "30204567.dwg": {"Gala Shelves"},
    "bt320.stp": {"Bolt Table 200"},
    "Bolt_Stuhl.dwg": {"Bolt Chair"},
    "bolt-table-160x90.dwg": {"Bolt Table 160"},
    "Moelle_Sessel.3ds": {"Mölle Armchair"},
    "Mo\u0308lle.3ds": {"Mölle Armchair"},
    "Ellis_Conf_Tbl.rfa": {"Ellis Conference Table"},
    "Fjord_Esstisch.dwg": {"Fjord Dining Table"},
    "gala_shelf.obj": {"Gala Shelves"},
    "Cleo_Pendant_Lamps.obj": {"Cleo Pendant Lamp"},
    "HullCoffeeTableWoodBase.dwg": {"Hull Coffee Table Wood Base"},
    "3fa10101bc9e.zip/Aero.dwg": {"Aero"},
    "ソファ雅.dwg": {"ソファ 雅"},
    "Bolt_series.dwg": {"Bolt Chair", "Bolt Table 160", "Bolt Table 200"},
    "Bolt_Table_240.dwg": set(),
    "Zeno_Chair.dwg": set(),
    "Zeno_Pendant_Lamp.dwg": set(),
    "10102.dwg": set(),
    "A101290.dwg": set(),
    "north_arrow.dwg": set(),
}


@pytest.mark.parametrize("path", CASES)
def test_a_file_among_others(path):
    assert dict(zip(CASES, linked(list(CASES)), strict=True))[path] == CASES[path]


@pytest.mark.parametrize("path", CASES)
def test_a_file_alone(path):
    assert linked([path]) == [CASES[path]]


def test_a_letter_that_all_files_share_names_nobody():
    assert not any(linked([f"A{number}.zip" for number in range(500_000, 500_060)]))


def test_in_a_crowd_of_files_a_common_word_makes_few_pairs_and_a_series_keeps_its_own(monkeypatch):
    monkeypatch.setattr(shortlist, "CROWD", 1)
    names = [
        f"{first}{second} Chair" for first in ("Ka", "Lo", "Mu", "Ne") for second in ("dax", "fix", "gux")
    ]
    products = [Names([name]) for name in (*names, "Bolt Sofa", "Bolt Desk", "Bolt Bed", "Bolt Lamp")]
    pairs = PairFeatures(products, ["Zeno_Chair.dwg", "Bolt_series.dwg"], {"chair"})
    assert pairs.file.tolist() == [0] * 2 + [1] * 4


def test_one_product():
    assert linked(["Aero_Chair.dwg", "Bolt_Table.dwg"], {"Aero Chair": None}) == [{"Aero Chair"}, set()]


def test_order_does_not_matter():
    shuffled = dict(random.Random(0).sample(list(RANGE.items()), len(RANGE)))
    assert linked(list(CASES)[::-1], shuffled)[::-1] == linked(list(CASES))


@given(st.lists(st.text(max_size=12), max_size=4), st.lists(st.text(max_size=12), max_size=4))
def test_any_text_gives_confidences(names, paths):
    matches = match_names([Names([name]) for name in names], paths)
    assert len(matches) == len(paths)
    assert all(0 < match.confidence < 1 for row in matches for match in row)


def test_a_word_does_not_abbreviate_its_negation():
    products = dict.fromkeys(["Bolt Chair Armless", "Bolt Chair Arms", "Cleo Lamp"])
    [match, *_] = match_names([Names([name]) for name in products], ["Bolt_Chair_Arm.dwg"])[0]
    assert match.product == 1
    assert not match_names([Names(["Bolt Armless"])], ["Bolt_Arm.dwg"], 0)[0][0].is_whole


def test_siblings_without_a_page_stay_unlinked():
    cases = {
        "Aero.dwg": {"Aero"},
        "Aero_Stool.dwg": set(),
        "Aero_Mini.dwg": set(),
        "Terrace_Sofa.dwg": set(),
        "Loekke_Baenk.dwg": {"Løkke Bench"},
        "Terra_two_seater.dwg": {"Terra 2-Seater"},
    }
    products = dict.fromkeys(["Aero", "Aero Lounge", "Terra Sofa", "Terra 2-Seater", "Løkke Bench"])
    assert linked(list(cases), products) == list(cases.values())
    assert linked(["Aero_Stuhl.dwg"], products) == [{"Aero"}]


@pytest.mark.parametrize(
    "cases",
    [
        {
            "AI_chair.dwg": "A.I. Chair",
            "e-l-f.dwg": "E.L.F.",
            "Bolt_25.dwg": "Bolt 2.5",
            "Bolt_3.dwg": "Bolt 3",
        },
        {"ALPHAB.dwg": "Alphabeta Pendant", "konst_tbl.dwg": "Konstantin Table", "Mirab.dwg": "Mirabelle"},
        {"4711.stp": "KX-4711-0", "4820.stp": "KX-4820-0", "5100.stp": "KX-5100-0"},
        {"34711.stp": "9034711", "34820.stp": "9034820", "75100.stp": "9075100"},
        {
            "table_basse.obj": "Coffee table",
            "fauteuil.obj": "Armchair",
            "lit.obj": "Bed",
            "canape.obj": "Couch",
        },
        {"coffee_table.obj": "Table basse", "bathtub.obj": "Baignoire", "wardrobe.obj": "Kleiderschrank"},
        {"Aero_Eiche.dwg": "Aero oak", "Aero_Nussbaum.dwg": "Aero walnut", "沙发.dwg": "Sofa"},
        {"253009.dwg": "2530090000", "700342.dwg": "700.342.00", "84238.rfa": "84 238 K3"},
        {"aero_applique.3ds": "Aero wall light", "aero_fauteuil.3ds": "Aero Armchair", "lit.3ds": "Bed"},
        {"stol_wena.dwg": "Wena table", "krzeslo_wena.dwg": "Wena chair", "fotel_wena.dwg": "Wena armchair"},
        {
            "Aero_Regal.dwg": "Aero shelf",
            "Aero_Sessel.dwg": "Aero easy chair",
            "Aero_Tisch.dwg": "Aero table",
        },
    ],
    ids=[
        "dotted",
        "shortened",
        "prefix dropped",
        "digits dropped",
        "translated",
        "into English",
        "materials",
        "finish dropped",
        "also an English word",
        "the files' language",
        "near types",
    ],
)
def test_names_that_files_spell_otherwise(cases):
    assert linked(list(cases), dict.fromkeys(cases.values())) == [{name} for name in cases.values()]


def test_a_near_type_does_not_stand_in_for_one_that_has_a_file():
    paths = ["Aero_Stuhl.dwg", "Aero_Sessel.dwg", "Aero_Tisch.dwg"]
    assert linked(paths, dict.fromkeys(["Aero Chair", "Aero Table"])) == [
        {"Aero Chair"},
        set(),
        {"Aero Table"},
    ]


def test_a_finish_makes_no_other_model_unless_the_names_tell_finishes_apart():
    products = [Names(["Aero Table"]), Names(["Bolt Chair"]), Names(["Bolt Chair Oak"])]
    paths = ["Aero_Table.dwg", "Aero_Table_walnut.dwg", "Bolt_Chair_oak.dwg"]
    [_, [walnut], [oak]] = match_names(products, paths, LINKED_FROM)
    assert (walnut.product, walnut.is_bare, oak.product) == (0, True, 2)


def test_a_name_beside_the_article_number_is_no_other_model():
    [[match]] = match_names([Names(["Aero Chair"], ["4101"])], ["4101_Aero_Chair.dwg"])
    assert match.is_whole
    assert match.is_bare
