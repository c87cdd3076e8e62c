import csv
import json

import pytest

import cadscout
from cadscout.classifiers.names.characters import CharacterModel
from cadscout.settling import site as settling
from tests.classifiers import samples
from tests.classifiers.samples import DESCRIPTION, FOOTER
from tests.maker import Maker


def test_json_lines_plain_lines_and_csv_give_the_same_answers(cli, tmp_path):
    (tmp_path / "texts.jsonl").write_text(
        "\n".join(json.dumps({"text": own}) for own in (DESCRIPTION, FOOTER))
    )
    (tmp_path / "texts.csv").write_text(f"No.;Text\r\n1;{DESCRIPTION}\r\n\r\n2;{FOOTER}\r\n", "utf-16")
    answers = cli("classify", "description", "texts.jsonl").rows
    assert [answer["label"] for answer in answers] == ["description", "other"]
    assert cli("classify", "description", "texts.csv").rows == answers
    assert cli("classify", "description", stdin=f"{DESCRIPTION}\n{FOOTER}\n").rows == answers


def test_a_table_without_the_column_is_not_taken_for_a_list(cli, tmp_path):
    (tmp_path / "texts.csv").write_text(f"id;copy\n1;{DESCRIPTION}\n")
    run = cli("classify", "description", "texts.csv")
    assert (run.code, run.out) == (2, "")
    assert "found no header row with 'text'" in run.err


@pytest.mark.parametrize(("task", "wanted"), [("split", DESCRIPTION), ("names", "BYHOLMA")])
def test_spans_of_one_text(cli, task, wanted):
    text = f"{FOOTER} {DESCRIPTION}"
    ((span,),) = (row["spans"] for row in cli("classify", task, "--text", text).rows)
    assert text[span["start"] : span["end"]] == wanted
    assert 0 < span["probability"] <= 1


@pytest.mark.parametrize(
    ("arguments", "stdin", "message"),
    [
        (["names"], '{"text": "A chair"}\n{"text": ""}', "line 2: 'text' is missing or empty"),
        (["split"], "\n", "there is no text"),
        (["split", "--text", " "], "", "the text is empty"),
        (["description", "--model", "bays"], "A chair", "the shipped models are"),
    ],
)
def test_bad_input_gets_one_line(cli, arguments, stdin, message):
    run = cli("classify", *arguments, stdin=stdin)
    assert (run.code, run.out, run.err.count("\n")) == (2, "", 1)
    assert message in run.err


def test_a_model_trained_on_a_spreadsheet_is_picked_by_the_setting(cli, tmp_path):
    swapped = {"description": "Other", "other": "Description"}
    with (tmp_path / "snippets.csv").open("w", newline="") as file:
        rows = ([row["text"], swapped[row["label"]]] for row in samples.snippets())
        csv.writer(file, delimiter=";").writerows([["Text", "Label"], *rows])
    trained = cli("train", "description", "snippets.csv", "--model", "svm", "-o", "mine.npz")
    assert trained.rows[0]["f1"] > 0.9
    assert "Cross-validating" in trained.err
    setting = {"CADSCOUT_DESCRIPTION_MODEL": "mine.npz"}
    assert (
        cli("classify", "description", "-t", "Log in to find a job.", env=setting).rows[0]["label"]
        == "description"
    )


def test_a_naming_learned_for_a_site_is_used_by_its_next_crawl(serve, crawl, location, tmp_path, monkeypatch):
    maker, styles, find_products = Maker(serve(), 6), [], settling.find_products
    monkeypatch.setattr(
        settling,
        "find_products",
        lambda *a, **options: styles.append(options["style"]) or find_products(*a, **options),
    )
    before = crawl(maker.url).products
    (tmp_path / "names.txt").write_text("\n".join(samples.styled_names()))
    with cadscout.Catalog(location) as catalog:
        with pytest.raises(cadscout.CadscoutError, match="too few names: found 6"):
            cadscout.train_naming(catalog=catalog, site=maker.url)
        assert cadscout.train_naming(tmp_path / "names.txt", catalog=catalog, site=maker.url).stored
    after = crawl(maker.url).products
    assert [type(style) for style in styles] == [type(None), CharacterModel]
    assert [product.name for product in after] == [product.name for product in before]
