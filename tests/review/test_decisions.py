from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import cadscout
from cadscout.errors import InputError
from cadscout.pipelines.extract.records import Candidate
from cadscout.review.site_review import SiteReview
from tests.doubtful import CARE, CLOSE, HOME, KEPT_CARE, SLOGAN, STRAY, address, description, reading
from tests.maker import DWG
from tests.services import on_both_databases

DECISIONS = {
    "reject a snippet": (
        (CARE, "reject"),
        lambda site: all(CARE not in product.description for product in site.products.values()),
    ),
    "cut a snippet": (
        (CARE, "correct", KEPT_CARE),
        lambda site: site.products["Dano Sofa"].description == f"{description('Dano Sofa')}\n{KEPT_CARE}",
    ),
    "accept a name": ((SLOGAN, "accept"), lambda site: not site.products[SLOGAN].needs_review),
    "reject a name": ((SLOGAN, "reject"), lambda site: "Elin Bench" in site.products),
    "type a name": ((SLOGAN, "correct", " Elin  II "), lambda site: "Elin II" in site.products),
    "reject a page": (("Gift card", "reject"), lambda site: "Gift card" not in site.products),
    "accept a page": (("Tavi Lamp", "accept"), lambda site: "Tavi Lamp" in site.products),
    "accept a link": ((CLOSE, "accept"), lambda site: not site.products["Alva Armchair"].needs_review),
    "reject a link": ((CLOSE, "reject"), lambda site: site.files("Alva Armchair") == []),
    "move a file": (
        (CLOSE, "correct", "faro armchair"),
        lambda site: (site.files("Alva Armchair"), site.files("Faro Armchair")) == ([], [CLOSE]),
    ),
    "give a file": (
        (STRAY, "correct", address("Juno Bench")),
        lambda site: site.files("Juno Bench") == [STRAY],
    ),
}
each_decision = pytest.mark.parametrize(("decision", "holds"), DECISIONS.values(), ids=DECISIONS)


def contents(site):
    return {p.id: (p.name, p.description, p.cad_files, p.review_reasons) for p in site.catalog.products()}


@each_decision
def test_a_decision_acts_at_once_and_outlasts_crawls(doubtful, decision, holds):
    assert not holds(doubtful)
    assert doubtful.decide(*decision).changed
    assert holds(doubtful)
    assert decision[0] not in doubtful.asked()
    assert holds(doubtful.crawl().crawl())
    assert decision[0] not in doubtful.asked()
    assert {product.status for product in doubtful.products.values()} == {"unchanged"}


@each_decision
@pytest.mark.parametrize("crawled", [False, True])
def test_undoing_restores_the_product_and_the_question(doubtful, decision, holds, crawled):
    before, asked = contents(doubtful), doubtful.asked()
    made = doubtful.decide(*decision).decision
    if crawled:
        doubtful.crawl()
    doubtful.review.undo(made.id)
    assert not holds(doubtful)
    assert decision[0] in doubtful.asked()
    doubtful.review.learn()
    assert (contents(doubtful), doubtful.asked()) == (before, asked)
    assert [entry.undone for entry in doubtful.review.decisions()] == [True]


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(steps=st.lists(st.sampled_from([decision for decision, _ in DECISIONS.values()]), max_size=6))
def test_the_instant_effect_is_what_settling_gives(doubtful, monkeypatch, steps):
    monkeypatch.setattr("cadscout.review.teaching.lessons.Lessons.apply", lambda self, reading, page: reading)
    ids = {question.text: question.id for question in doubtful.review.questions()}
    made = [doubtful.review.decide(ids[text], *answer).decision for text, *answer in steps]
    at_once = contents(doubtful)
    assert contents(doubtful.crawl()) == at_once
    for decision in made:
        doubtful.review.undo(decision.id)
    at_once = contents(doubtful)
    assert contents(doubtful.crawl()) == at_once


@on_both_databases
def test_a_decision_is_news_for_feeds_and_search(doubtful):
    doubtful.decide(SLOGAN, "correct", "Elinor")
    doubtful.decide("Gift card", "reject")
    news = {p.name: p.status for p in doubtful.catalog.send(doubtful.site) if p.status != "unchanged"}
    assert news.items() >= {("Elinor", "changed"), ("Gift card", "removed")}
    assert list(doubtful.catalog.changes())[-2].fields["name"] == {"old": SLOGAN, "new": "Elinor"}
    assert [product.name for product in doubtful.catalog.search("elinor")][:1] == ["Elinor"]


def test_it_is_asked_again_when_its_text_changes(doubtful):
    for text in (CARE, "Gift card"):
        doubtful.decide(text, "reject")
    doubtful.decide(SLOGAN, "correct", "Elin Bench")
    doubtful.pages["Borg Table"].snippets[-1] = Candidate(
        "Folds flat for storage and transport.", 0.55, 91, 3
    )
    doubtful.pages["Elin Bench"].names[1].text = doubtful.pages["Elin Bench"].title = "Elin Bench II"
    doubtful.pages["Elin Bench"].headings = []
    doubtful.pages["Gift card"] = reading("Gift box", f"{HOME}/gift/card", 0.55, template=2)
    doubtful.crawl()
    assert {SLOGAN, "Folds flat for storage and transport."} <= set(doubtful.asked())
    assert CARE not in doubtful.asked()
    assert "Gift card" not in doubtful.asked()


def test_a_decision_on_a_file_outlasts_a_new_archive_and_new_content(doubtful):
    made = doubtful.decide(STRAY, "correct", "Juno Bench").decision
    for path, content in (("2027/X-17.dwg", doubtful.members[STRAY]), ("2027/X-17.dwg", "revised")):
        doubtful.members = {path: content}
        assert doubtful.crawl().files("Juno Bench") == [path]
    doubtful.review.undo(made.id)
    doubtful.review.learn()
    assert doubtful.files("Juno Bench") == []


def test_a_rejected_file_is_listed_as_unlinked_but_not_asked_about(doubtful):
    doubtful.decide(CLOSE, "reject")
    assert CLOSE not in doubtful.crawl().asked()
    assert {file.member for file in doubtful.catalog.unlinked()} == {CLOSE, STRAY}


def test_a_decision_follows_a_page_that_moves(doubtful):
    doubtful.decide(SLOGAN, "correct", "Elinor")
    page = doubtful.pages["Elin Bench"]
    page.url = f"{HOME}/seating/elin"
    doubtful.moved = {address("Elin Bench"): page.url}
    assert doubtful.crawl().products["Elinor"].url == page.url


def test_a_decision_holds_for_the_copies_of_a_page(doubtful):
    for name, slug in (("Elin Bench", "elin-bench"), ("Gift card", "card")):
        doubtful.pages[slug] = replace(doubtful.pages[name], url=f"{HOME}/sale/all/{slug}")
    doubtful.crawl().decide(SLOGAN, "correct", "Elinor")
    doubtful.decide("Gift card", "reject")
    assert [p.name for p in doubtful.crawl().catalog.products() if p.name[0] in "EWG"] == [
        "Elinor",
        "Gala Table",
    ]


def test_rejecting_a_teaser_spares_the_product_that_it_describes(doubtful):
    teaser = description("Juno Bench")
    doubtful.pages["Isko Sofa"].snippets.append(Candidate(teaser, 0.55, 88, 5))
    doubtful.crawl().decide(teaser, "reject")
    products = doubtful.crawl().products
    assert (teaser in products["Isko Sofa"].description, products["Juno Bench"].description) == (
        False,
        teaser,
    )


def test_questions_on_a_rejected_page_wait_until_it_is_back(doubtful):
    doubtful.pages["Gift card"].snippets.append(Candidate("Valid for three years in every shop.", 0.5, 92, 3))
    made = doubtful.crawl().decide("Gift card", "reject").decision
    assert "Valid for three years in every shop." not in doubtful.asked()
    doubtful.review.undo(made.id)
    assert "Valid for three years in every shop." in doubtful.asked()


def test_an_answer_counts_after_its_question_has_retired(doubtful):
    question = doubtful.asked(SLOGAN)
    doubtful.pages["Elin Bench"].names[0].probability = 0.99
    assert SLOGAN not in doubtful.crawl().asked()
    doubtful.review.decide(question.id, "correct", "Elin Bench")
    assert "Elin Bench" in doubtful.products


@on_both_databases
def test_deciding_works_while_a_crawl_has_the_site(doubtful):
    with doubtful.catalog.database.site_lock(doubtful.site.id):
        doubtful.decide("Gift card", "reject")
        doubtful.review.learn()
    assert "Gift card" not in doubtful.products
    assert doubtful.review.unlearned == {"nord.example"}


@each_decision
def test_a_decision_made_in_the_middle_of_settling_is_kept(doubtful, monkeypatch, decision, holds):
    question, finish = doubtful.asked(decision[0]), SiteReview.finish
    for page in doubtful.pages.values():
        page.attributes = {"Season": "spring"}

    def interrupted(*arguments):
        finish(*arguments)
        doubtful.review.decide(question.id, *decision[1:])

    monkeypatch.setattr(SiteReview, "finish", interrupted)
    assert holds(doubtful.crawl())
    assert decision[0] not in doubtful.asked()


@on_both_databases
def test_two_reviewers_at_once_lose_nothing(doubtful, location):
    question = doubtful.asked(SLOGAN).id

    def work(reviewer):
        with cadscout.Catalog(location) as catalog:
            review = cadscout.Review(catalog, reviewer=reviewer)
            return [review.decide(question, "correct", f"{reviewer} {n}") for n in range(10)]

    with ThreadPoolExecutor() as pool:
        outcomes = [outcome for made in pool.map(work, ["Left", "Right"]) for outcome in made]
    *_, earlier, last = log = doubtful.review.decisions()
    assert len(log) == 20
    assert sum(outcome.overruled is None for outcome in outcomes) == 1
    assert last.value in doubtful.products
    doubtful.review.undo(last.id)
    assert earlier.value in doubtful.products


@pytest.mark.parametrize(
    ("decision", "cause"),
    [
        ((CARE, "correct", "Buy cheap watches"), "corrected by cutting"),
        ((CARE, "correct", " \n"), "needs a value"),
        ((CARE, "correct", "Wet face with a dot"), "has no .wet. at that point"),
        ((CARE, "accept", "Wipe"), "takes no value"),
        ((CARE, "maybe"), "is no answer"),
        (("Gift card", "correct", "Voucher"), "cannot be corrected"),
        ((SLOGAN, "correct", "x" * 301), "at most 300"),
        ((STRAY, "accept"), "no product is proposed"),
        ((STRAY, "correct", "Zeta"), "no product with the id"),
    ],
)
def test_an_unfit_answer_is_refused_and_not_logged(doubtful, decision, cause):
    with pytest.raises(InputError, match=cause):
        doubtful.decide(*decision)
    assert doubtful.review.decisions() == []


def test_a_file_given_in_review_outlasts_a_real_recrawl(maker, crawl, location):
    maker.members["QX-9917.dwg"] = DWG
    crawl(maker.url)
    with cadscout.Catalog(location) as catalog:
        review = cadscout.Review(catalog, kind="file")
        (question,) = review.questions()
        review.decide(question.id, "correct", "TW-4101")
        again = crawl(maker.url)
        assert list(catalog.unlinked()) == []
        assert again.news == {"Borg Table": "changed"}
        assert "QX-9917.dwg" in [file.member for file in again.named["Borg Table"].cad_files]
        assert review.counts() == {}


def test_a_decision_follows_a_renamed_file_and_not_another_products_copy(doubtful):
    doubtful.decide(STRAY, "correct", "Juno Bench")
    doubtful.members["new/Q-4.dwg"] = doubtful.members.pop(STRAY)
    assert doubtful.crawl().files("Juno Bench") == ["new/Q-4.dwg"]
    doubtful.members["library/Gala.dwg"] = doubtful.members.pop("new/Q-4.dwg")
    assert doubtful.crawl().files("Juno Bench") == []
