import pytest

import cadscout
from cadscout.errors import InputError
from cadscout.pipelines.extract.records import Candidate, Heading
from tests.doubtful import CARE, CLOSE, HOME, NAMES, SLOGAN, STRAY, description, reading


def test_each_kind_of_doubt_is_asked_with_its_reason_and_the_most_useful_first(doubtful):
    questions = list(doubtful.review.questions())
    assert {question.text: question.kind for question in questions} == {
        CARE: "snippet",
        SLOGAN: "name",
        "Gift card": "page",
        "Tavi Lamp": "page",
        CLOSE: "link",
        STRAY: "file",
    }
    assert all(question.reason and question.url.startswith(HOME) for question in questions)
    assert (questions[0].text, questions[-1].text) == (CARE, STRAY)
    assert doubtful.catalog.status()[0].open_reviews == 6


def test_a_snippet_on_several_pages_is_one_question_among_its_neighbours(doubtful):
    question = doubtful.asked(CARE)
    assert question.products == 3
    assert [(passage.role, passage.text) for passage in question.context] == [
        ("heading", question.product_name),
        ("description", description(question.product_name)),
        ("asked", CARE),
    ]


def test_rivals_come_with_their_evidence(doubtful):
    names, products = doubtful.asked(SLOGAN).options, doubtful.asked(CLOSE).options
    assert [option.value for option in names] == [SLOGAN, "Elin Bench"]
    assert names[1].evidence == "heading 1, title, address"
    assert [(option.label, option.evidence) for option in products] == [
        (name, f"Its path fits {name}.") for name in ("Alva Armchair", "Faro Armchair")
    ]


def test_settling_again_asks_the_same(doubtful):
    before = list(doubtful.review.questions())
    assert list(doubtful.crawl().review.questions()) == before


def test_one_drawing_in_several_formats_is_one_question(doubtful):
    doubtful.members |= {"library/X-17_3D.step": "8", "library/X-18.dwg": "9"}
    doubtful.crawl().decide(f"{STRAY}\nlibrary/X-17_3D.step", "correct", "Juno Bench")
    assert doubtful.files("Juno Bench") == [STRAY, "library/X-17_3D.step"]
    assert "library/X-18.dwg" in doubtful.asked()


def test_a_file_without_a_candidate_is_offered_the_products_that_share_a_word(doubtful):
    doubtful.members["library/juno-low.dwg"] = "7"
    assert [option.label for option in doubtful.crawl().asked("library/juno-low.dwg").options] == [
        "Juno Bench"
    ]


def test_a_flagged_description_always_has_a_question(doubtful):
    doubtful.pages["Juno Bench"].snippets = [
        Candidate(f"Line {n} of a list.", 0.4, 50 + n, n) for n in range(9)
    ]
    product = doubtful.crawl().products["Juno Bench"]
    assert product.needs_review
    assert cadscout.Review(doubtful.catalog, product=product.id).counts()["snippet"] > 0


def test_many_alike_pages_that_are_each_sure_enough_get_one_sample(doubtful):
    for name in NAMES[10:]:
        doubtful.pages[name] = reading(name, f"{HOME}/stories/{name[:4]}", 0.85, template=5)
    (sample,) = [q for q in doubtful.crawl().review.questions() if "/stories/" in q.url]
    assert (sample.kind, sample.similar) == ("page", 9)


def test_the_queue_can_be_narrowed(doubtful):
    def texts(**narrowed):
        return [question.text for question in cadscout.Review(doubtful.catalog, **narrowed).questions()]

    assert texts(kind="link") == [CLOSE]
    assert texts(product=doubtful.products["Ciro Stool"].id) == [CARE]
    assert texts(site=HOME) == doubtful.asked()
    with pytest.raises(InputError, match="the kinds are page, name"):
        texts(kind="colour")


def test_neighbours_keep_their_order_and_far_ones_are_left_out(doubtful):
    page = doubtful.pages["Juno Bench"]
    page.snippets += [
        Candidate("Free delivery to your door.", 0.5, 60, 3),
        Candidate("Cut off.", 0.01, 61, 2),
    ]
    page.headings.append(Heading("Newsletter", 3, 62, 80))
    context = doubtful.crawl().asked("Free delivery to your door.").context
    assert [passage.text for passage in context[:-1]] == ["Juno Bench", description("Juno Bench"), "Cut off."]


def test_files_without_a_candidate_are_asked_about_a_part_at_a_time(doubtful):
    doubtful.members |= {f"symbols/{number}.dwg": f"s{number}" for number in range(600)}
    counts = doubtful.crawl().review.counts()
    assert (counts["file"], counts["link"]) == (500, 1)


def test_a_missing_article_number_is_asked_about_however_sure_the_models_are(doubtful):
    for number, name in enumerate(NAMES[:8]):
        doubtful.pages[name].skus, doubtful.pages[name].sku_probability = [f"N-{number}"], 0.99
    for name in NAMES[8:10]:
        doubtful.pages[name].sku_probability = 0.0
    (question,) = cadscout.Review(doubtful.crawl().catalog, kind="sku").questions()
    made = doubtful.review.decide(question.id, "correct", "N-99").decision
    assert doubtful.products[question.product_name].sku == "N-99"
    assert doubtful.crawl().products[question.product_name].sku == "N-99"
    doubtful.review.undo(made.id)
    assert doubtful.products[question.product_name].sku is None


@pytest.mark.parametrize("sku", [None, "4711"])
def test_sure_article_numbers_get_one_spot_check_that_offers_the_codes_of_the_page(doubtful, sku):
    for number, name in enumerate(NAMES[10:]):
        numbers = {"skus": [f"{sku}{number}"], "sku_probability": 0.8} if sku else {"sku_probability": 0}
        doubtful.pages[name] = reading(f"{name} HX{number}00", template=5, **numbers)

    def checks():
        return [one for one in doubtful.crawl().review.questions() if one.kind == "sku" and one.options]

    (question,) = checks()
    assert [option.value for option in question.options] == [question.text, question.product_name.split()[-1]]
    doubtful.review.decide(question.id, "correct", question.options[1].value)
    assert all(one.sku == name.split()[-1] for name, one in doubtful.crawl().products.items() if "HX" in name)
    assert checks() == []


def test_a_folder_is_not_checked_again_once_a_person_has_agreed(doubtful):
    for name in NAMES[10:]:
        doubtful.pages[name] = reading(name, f"{HOME}/tables/{name[:4]}", 0.85, template=5)
    (sample,) = [q for q in doubtful.crawl().review.questions() if q.kind == "page" and "/tables/" in q.url]
    doubtful.review.decide(sample.id, "accept")
    assert not [q for q in doubtful.crawl().review.questions() if q.kind == "page" and "/tables/" in q.url]
