import csv
import json
from itertools import product as combinations

import pytest

import cadscout
from cadscout.errors import InputError
from tests.catalogs import cad_file, product, store
from tests.maker import MATERIALS, MODELS

KINDS = {
    "Sitting": ["armchair", "stool", "sofa", "bench"],
    "Resting things on": ["table", "desk", "shelf", "sideboard"],
}
ROWS = [
    [f"{model} {kind}", f"A {kind} in {MATERIALS[number % 7]} for any room.", category, f"Maker {number % 3}"]
    for number, model in enumerate(MODELS.split()[:6])
    for category, kinds in KINDS.items()
    for kind in kinds
]
GIVEN, FAMILY = (
    ["Ines", "Marco", "Anna", "Jan", "Lucia", "Piet"],
    ["Varga", "Rossi", "Berg", "Moreau", "Ferrer"],
)
PARTIES = [[f"{given} {family}", "person"] for given, family in combinations(GIVEN, FAMILY)] + [
    [f"{model} {form}", "Company"] for model, form in combinations(MODELS.split(), ["GmbH", "Lighting Ltd"])
]


def table(path, header, rows, **dialect):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, **dialect).writerows([header.split(","), *rows])
    return path


@pytest.fixture
def listings(tmp_path):
    return table(tmp_path / "products.csv", "Name,Description,Category,Maker", ROWS, delimiter=";")


def test_classify_category_reads_texts_or_fields(cli, tmp_path):
    lines = [{"text": "Esstisch Alva"}, {"text": "Alva"}, {"name": "Alva", "breadcrumb": ["Home", "Lavabi"]}]
    rows = cli("classify", "category", stdin="\n".join(map(json.dumps, lines))).rows
    assert [row["label"] for row in rows] == ["tables", None, "sanitary"]
    assert set(rows[0]) == {"label", "probability"}
    file = table(tmp_path / "in.csv", "id,Title,Breadcrumb", [[1, "Alva", "Home > Lighting > Wall lamps"]])
    assert [row["label"] for row in cli("classify", "category", file).rows] == ["lighting"]


def test_classify_party(cli):
    rows = cli("classify", "party", stdin="Ines Varga\nNord Lighting, Inc.\n").rows
    assert [row["label"] for row in rows] == ["person", "company"]


def test_a_crawl_labels_and_credits(maker, crawl):
    first, second = maker.names[:2]
    maker.write(first, extra="<p>Design: Ines Varga, 1998</p>")
    maker.routes[maker.path(second)] = maker.routes[maker.path(second)].replace(
        "</h1>", " by Studio Kivo</h1>"
    )
    found = crawl(maker.url).named
    assert [found[name].category for name in maker.names[:5]] == [
        "armchairs",
        "tables",
        "stools",
        "sofas",
        "benches",
    ]
    assert [found[name].designer for name in maker.names[:3]] == ["Ines Varga", "Studio Kivo", None]
    alone = cadscout.extract(maker.routes[maker.path(first)], maker.url)
    assert (alone.category, alone.designer) == ("armchairs", "Ines Varga")


def test_own_categories_are_trained_and_crawled_with(cli, listings, maker, crawl, tmp_path):
    assert crawl(maker.url).named["Alva Armchair"].category == "armchairs"
    (figures,) = cli("train", "category", listings, "-o", "own.npz").rows
    assert (figures["examples"], figures["accuracy"]) == (len(ROWS), 1)
    model = tmp_path / "own.npz"
    guesses = cadscout.classify_category(["Poltrona Zeta", "Esstisch Zeta", "Pendant lamp", "?"], model)
    assert [guess.label for guess in guesses] == ["Sitting", "Resting things on", None, None]
    assert crawl(maker.url, category_model=model).named["Alva Armchair"].category == "Sitting"


def test_a_missing_category_model_stops_a_crawl_before_it_starts(cli, maker):
    run = cli("crawl", maker.url, env={"CADSCOUT_CATEGORY_MODEL": "nowhere.npz"})
    assert run.code
    assert "cannot read the model nowhere.npz" in run.err
    assert not maker.server.hits


def test_the_category_report_compares_five_models(listings, tmp_path):
    listings.write_text(listings.read_text().replace("Sitting", "<b>Sitting"))
    scores = cadscout.evaluate_category(listings, report=tmp_path / "report.html")
    assert [score.model for score in scores] == ["bayes", "perceptron", "svm", "logistic", "terms"]
    assert min(score.f1 for score in scores) > 0.9
    report = (tmp_path / "report.html").read_text()
    assert all(part in report for part in ("Telling words", "armchair", "&lt;b&gt;Sitting"))
    assert "<b>Sitting" not in report


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([*ROWS[:8], ["Alva", "", "", ""]], "line 10: 'category' is missing"),
        ([*ROWS[:8], ["", "", "Sitting", ""]], "line 10: the text is empty"),
        ([*ROWS[:8], ["Alva", "", "Siting", ""]], "line 10: the category 'Siting' needs 3 rows and has 1"),
        ([*ROWS[:4], ["Alva", "", " SITTINＧ", ""]], "at least two categories; found 1"),
        ([], "at least two categories; found 0"),
    ],
)
def test_a_bad_file_of_categories_names_row_and_cause(tmp_path, rows, message):
    file = table(tmp_path / "bad.csv", "name,description,category,maker", rows)
    with pytest.raises(InputError, match=message):
        cadscout.train_category(file, tmp_path / "own.npz")
    assert not (tmp_path / "own.npz").exists()


@pytest.mark.parametrize(
    ("row", "message"),
    [
        (["Nord", "firm?"], "line 4: unknown label 'firm\\?'"),
        (["-", "person"], "line 4: the name has no letter"),
        (["Ines Varga", "company"], "line 4: 'Ines Varga' has the other label on line 2"),
        (["Nord", "company"], "too few names: 1 companies and 2 persons"),
    ],
)
def test_a_bad_file_of_names_names_row_and_cause(tmp_path, row, message):
    with pytest.raises(InputError, match=message):
        cadscout.train_party(table(tmp_path / "bad.csv", "name,label", [*PARTIES[:2], row]), tmp_path / "m")


def test_party_models_are_trained_and_compared(tmp_path):
    file = table(tmp_path / "names.csv", "name,label", PARTIES)
    assert cadscout.train_party(file, tmp_path / "own.npz").f1 == 1
    guesses = cadscout.classify_party(["Anna Lindqvist", "Zeta GmbH"], tmp_path / "own.npz")
    assert [guess.label for guess in guesses] == ["person", "company"]
    scores = {(score.task, score.model): score.f1 for score in cadscout.evaluate_party(file)}
    assert len(scores) == 8
    assert scores["held-out names", "rules"] == 1 > scores["legal forms stripped", "rules"]


@pytest.mark.parametrize("method", ["blend", "static", "word2vec"])
def test_own_topics_find_similar_products(listings, location, tmp_path, method):
    topics = cadscout.train_topics(listings, tmp_path / "own.npz", method=method)
    assert sum(topic.products for topic in topics) == len(ROWS)
    with cadscout.Catalog(location, create=True) as catalog:
        store(catalog, product("sofa", "Zeta sofa", cad_files=[cad_file("a.dwg")]), product("other", "4711"))
        (match,) = cadscout.similar(catalog, "a sofa", without_cad=True, model=tmp_path / "own.npz")
        assert match.product.id == "sofa"


def test_topic_methods_are_compared(listings):
    results = {result.method: result.other_makers for result in cadscout.evaluate_topics(listings)}
    assert list(results) == ["tf-idf", "word2vec", "static", "blend"]
    assert results["blend"] > 6


def test_training_refuses_too_little_text_and_its_own_input(tmp_path, listings):
    (few := tmp_path / "few.txt").write_text("Alva chair\nBorg chair\n")
    with pytest.raises(InputError, match="too little text"):
        cadscout.train_topics(few, tmp_path / "own.npz")
    with pytest.raises(InputError, match="also the input"):
        cadscout.train_category(listings, listings)
    with pytest.raises(InputError, match="either a file"):
        cadscout.evaluate_party()


def test_similar_and_topics(cli, location):
    files = {"cad_files": [cad_file("a.dwg")]}
    with cadscout.Catalog(location, create=True) as catalog:
        store(catalog, product("alva", "Alva sofa", **files), product("borg", "Borg sofa", **files))
        store(catalog, product("ciro", "Divano Ciro", site="sud.example", **files))
    (row,) = cli("similar", "alva").rows
    assert (row["id"], row["cad_files"][0]["member"]) == ("ciro", "a.dwg")
    assert 0.5 < row["similarity"] <= 1
    assert len(cli("similar", "corner", "sofa", "-n", 2).rows) == 2
    nothing = cli("similar", "washbasin")
    assert (nothing.rows, nothing.err) == ([], "Found no alternative.\n")
    assert "sofa" in cli("topics").rows[0]["words"]
