import json

import pytest

from tests.doubtful import CARE, SLOGAN

DECISIONS = "/api/review/decisions"


def test_questions_come_in_parts(doubtful, web):
    first = web.get("/api/review", params={"limit": 4}).json()
    rest = web.get(first["next"]).json()
    assert [item["text"] for item in first["items"] + rest["items"]] == doubtful.asked()
    assert (first["total"], rest["next"]) == (6, None)
    assert web.get("/api/review", params={"kind": "name"}).json()["items"][0]["text"] == SLOGAN
    assert web.get(f"/api/review/questions/{first['items'][0]['id']}").json() == first["items"][0]


def test_a_decision_is_made_overruled_and_undone(doubtful, web):
    answer = {"question": doubtful.asked(SLOGAN).id, "answer": "correct"}
    first = web.post(DECISIONS, json=answer | {"value": "Elinor", "reviewer": "left"}).json()
    second = web.post(DECISIONS, json=answer | {"value": "Elina", "reviewer": "right"}).json()
    assert (first["changed"], second["overruled"]) == (1, first["decision"])
    assert "Elina" in doubtful.products
    assert web.post(f"{DECISIONS}/{second['decision']['id']}/undo").json()["decision"]["undone"]
    assert "Elinor" in doubtful.products
    assert [item["undone"] for item in web.get(DECISIONS).json()["items"]] == [False, True]


@pytest.mark.parametrize(
    ("body", "status", "cause"),
    [
        ({"question": "q0"}, 404, "no question 'q0'"),
        ({"question": "q\ud800\0"}, 404, "no question"),
        ({"reviwer": "me"}, 422, "reviwer: Extra inputs"),
        ({"answer": "maybe"}, 422, "answer"),
        ({"answer": "correct", "value": "Other words"}, 400, "corrected by cutting"),
        ({"reviewer": "a\nb"}, 400, "one line"),
    ],
)
def test_a_bad_decision_names_its_cause(doubtful, web, body, status, cause):
    sent = json.dumps({"question": doubtful.asked(CARE).id, "answer": "accept"} | body)
    reply = web.post(DECISIONS, content=sent, headers={"Content-Type": "application/json"})
    assert (reply.status_code, cause in reply.json()["detail"]) == (status, True)
    assert doubtful.review.decisions() == []


def test_an_unknown_decision_cannot_be_undone(doubtful, web):
    assert {web.post(f"{DECISIONS}/{number}/undo").status_code for number in (1, -1, 10**30)} == {404}


def test_two_reviewers_get_different_questions_while_there_are_enough(doubtful, web):
    def dealt(tab):
        cards = web.post("/review/cards", json={"tab": tab, "shown": [], "skip": []}).text
        return {question.id for question in doubtful.review.questions() if question.id in cards}

    left, right = dealt("left"), dealt("right")
    assert (len(left), len(right), left & right) == (3, 3, set())
    assert len(dealt("third")) == 3
