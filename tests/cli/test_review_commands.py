import csv
import io
import json
import os
import re
import select
import subprocess

import pytest

import cadscout
from cadscout.errors import InputError
from cadscout.pipelines.extract.records import Candidate
from tests.conftest import COMMAND
from tests.doubtful import CARE, CLAIMS, CLOSE, KEPT_CARE, SLOGAN, STRAY

FILLED = {
    CARE: ("", KEPT_CARE),
    SLOGAN: ("2", ""),
    "Gift card": ("No", ""),
    "Tavi Lamp": ("TRUE", ""),
    CLOSE: ("skip", ""),
    STRAY: ("no", "juno bench"),
}
LOGGED = {
    (CARE, "correct"),
    (SLOGAN, "correct"),
    ("Gift card", "reject"),
    ("Tavi Lamp", "accept"),
    (STRAY, "correct"),
}


def filled_rows(site, path, answers=FILLED):
    cadscout.export_questions(site.review, path)
    rows = list(csv.DictReader(io.StringIO(path.read_text("utf-8-sig"))))
    for row in rows:
        row["answer"], row["correction"] = answers.get(row["text"], ("", ""))
    return rows


def save(path, rows, encoding="utf-8", delimiter=",", above=""):
    with path.open("w", encoding=encoding, newline="", errors="replace") as file:
        file.write(above)
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)


def logged(site):
    return {(decision.text, decision.answer) for decision in site.review.decisions() if not decision.undone}


@pytest.mark.parametrize(
    "saved_as",
    [
        {},
        {"encoding": "cp1252", "delimiter": ";", "above": "Review of May;;\r\n;;\r\n"},
        {"encoding": "utf-16", "delimiter": "\t"},
    ],
    ids=["plain", "german-excel", "unicode-text"],
)
def test_answers_come_back_from_a_spreadsheet(doubtful, tmp_path, saved_as):
    path = tmp_path / "review.csv"
    save(path, filled_rows(doubtful, path)[::-1], **saved_as)
    cadscout.import_answers(doubtful.review, path)
    assert logged(doubtful) == LOGGED
    assert doubtful.files("Juno Bench") == [STRAY]
    assert doubtful.products["Borg Table"].description.endswith(KEPT_CARE)
    assert "Elin Bench" in doubtful.products
    assert all(outcome.is_repeat for outcome in cadscout.import_answers(doubtful.review, path))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"answer": "perhaps"}, "'perhaps' is no answer"),
        ({"answer": "7", "correction": ""}, "there is no option 7"),
        ({"answer": "yes", "id": "q0"}, "no question 'q0'"),
        ({"answer": "yes", "id": ""}, "'id' is missing"),
        ({"answer": "", "correction": "Zeta"}, "no product with the id"),
        ({"answer": "yes", "correction": "", "text": "library/other.dwg"}, "'text' has been edited"),
    ],
)
def test_one_unclear_row_is_named_and_nothing_is_taken(doubtful, tmp_path, change, cause):
    path = tmp_path / "review.csv"
    rows = filled_rows(doubtful, path)
    rows[-1] |= change
    save(path, rows[::-1])
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        cadscout.import_answers(doubtful.review, path)
    assert logged(doubtful) == set()


def test_two_rows_that_disagree_are_refused(doubtful, tmp_path):
    path = tmp_path / "review.csv"
    first = filled_rows(doubtful, path, {})[0]
    save(path, [first | {"answer": "yes"}, first | {"answer": "no"}])
    with pytest.raises(InputError, match="line 2 answers the same question differently"):
        cadscout.import_answers(doubtful.review, path)


def test_an_export_does_not_overwrite_answers_that_are_waiting(doubtful, tmp_path):
    path = tmp_path / "review.csv"
    save(path, filled_rows(doubtful, path))
    with pytest.raises(InputError, match="has not been imported"):
        cadscout.export_questions(doubtful.review, path)
    cadscout.import_answers(doubtful.review, path)
    assert cadscout.export_questions(doubtful.review, path) == 1


def test_crawled_text_is_no_formula(doubtful, tmp_path):
    formula = '=HYPERLINK("http://evil.example", "A description of some length")'
    doubtful.pages["Juno Bench"].snippets = [Candidate(formula, 0.5, 93, 2)]
    path = tmp_path / "review.csv"
    save(path, filled_rows(doubtful.crawl(), path, {f"'{formula}": ("y", "")}))
    cadscout.import_answers(doubtful.review, path)
    assert logged(doubtful) == {(formula, "accept")}


def test_the_commands(doubtful, cli):
    assert [row["text"] for row in cli("review", "--kind", "file").rows] == [STRAY]
    (row,) = cli("review", "export", "--limit", "1").rows
    run = cli("review", "--reviewer", "desk", "import", "-", stdin=json.dumps(row | {"answer": False}))
    assert run.err.startswith("1 decision logged")
    assert cli("review", "undo", "1").err.startswith("Decision 1 is undone.\n")
    assert cli("review", "decide", row["id"], "correct", KEPT_CARE).code == 0
    assert [(d["answer"], d["reviewer"], d["undone"]) for d in cli("review", "log").rows] == [
        ("reject", "desk", True),
        ("correct", None, False),
    ]
    refused = cli("review", "decide", "q1", "accept")
    assert (refused.code, refused.err) == (2, "cadscout: the catalogue has no question 'q1'\n")


@pytest.mark.skipif(not hasattr(os, "openpty"), reason="needs a pseudo-terminal")
def test_a_session_at_a_terminal(doubtful, tmp_path):
    doubtful.pages["Borg Table"].headings[0].text = "Borg \x1b]0;title\x07 Table"
    product = doubtful.crawl().products["Borg Table"].id
    ours, theirs = os.openpty()
    command = [*COMMAND, "review", "--product", product]
    seen = []

    def press(keys, expected):
        os.write(ours, keys.encode())
        screen = b""
        while not re.search(expected.encode(), screen, re.DOTALL):
            assert select.select([ours], [], [], 60)[0], screen
            screen += os.read(ours, 65536)
        seen.append(screen)

    with subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, cwd=tmp_path) as session:
        try:
            press("", "part of the description.*quit")
            press("r", "3 products updated.*last question.*quit")
            press("u", "Undone.*quit")
            press("2", "quit")
            press("a", "Corrected.*quit")
            press("q", "1 decision made")
            assert session.wait(60) == 0
        finally:
            session.kill()
            os.close(ours)
            os.close(theirs)
    assert [decision.value for decision in doubtful.review.decisions()] == [None, KEPT_CARE]
    assert b"\x1b]0;" not in b"".join(seen)


def test_a_number_means_what_the_sheet_showed(doubtful, tmp_path, monkeypatch):
    path = tmp_path / "review.csv"
    rows = filled_rows(doubtful, path, {CLOSE: ("2", "")})
    monkeypatch.setitem(CLAIMS, CLOSE, {"Alva Armchair": 0.6, "Juno Bench": 0.35, "Faro Armchair": 0.3})
    doubtful.crawl()
    save(path, [{"id": row["id"], "answer": row["answer"]} for row in rows])
    with pytest.raises(InputError, match="the options have changed"):
        cadscout.import_answers(doubtful.review, path)
    save(path, rows)
    cadscout.import_answers(doubtful.review, path)
    assert doubtful.files("Faro Armchair") == [CLOSE]


def test_a_sheet_overrules_its_own_answers_and_no_later_decision(doubtful, tmp_path):
    def taken(answers):
        save(path, [row | {"answer": answers.get(row["text"], "")} for row in rows])
        return [outcome.is_logged for outcome in cadscout.import_answers(doubtful.review, path)]

    path = tmp_path / "review.csv"
    rows = filled_rows(doubtful, path, {})
    doubtful.decide("Gift card", "reject")
    cadscout.edit(doubtful.catalog, SLOGAN, name="Elinor", only=True)
    assert taken({"Gift card": "yes", SLOGAN: "yes"}) == [False, False]
    assert (taken({CARE: "yes"}), taken({CARE: "no"})) == ([True], [True])
    doubtful.review.undo(doubtful.review.decisions()[-1].id)
    assert taken({CARE: "no"}) == [False]
    assert {"Elinor", "Gift card"} & set(doubtful.products) == {"Elinor"}


@pytest.mark.parametrize("encoding", ["utf-8", "cp1251"])
def test_an_export_keeps_an_answer_that_was_changed_after_its_import(doubtful, tmp_path, encoding):
    path = tmp_path / "review.csv"
    rows = filled_rows(doubtful, path, {SLOGAN: ("yes", "")})
    save(path, rows)
    cadscout.import_answers(doubtful.review, path)
    save(path, [row | {"correction": "Скамья"} for row in rows if row["answer"]], encoding)
    with pytest.raises(InputError, match="will not replace"):
        cadscout.export_questions(doubtful.review, path)
