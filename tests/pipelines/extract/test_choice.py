from cadscout.pipelines.extract.choice import DOUBTFUL_DESCRIPTION, DOUBTFUL_NAME, choose
from cadscout.pipelines.extract.records import Candidate, Reading

FULL = "The Tarn stool is turned from a single piece of oak and finished by hand with three coats of oil."


def chosen(snippets=(), names=(("Tarn", 0.95),)):
    return choose(
        Reading(
            url="https://maker.example/tarn",
            product_probability=0.95,
            names=[Candidate(text, probability, 0) for text, probability in names],
            snippets=[Candidate(text, probability, 0) for text, probability in snippets],
        )
    )


def test_paragraphs_keep_their_order_and_are_said_once():
    teaser = FULL[:70] + "… Read more"
    product = chosen(
        [(teaser, 0.9), ("It stacks.", 0.8), (FULL, 0.9), ("We use cookies.", 0.05), (FULL, 0.9)]
    )
    assert product.description == f"It stacks.\n{FULL}"
    assert not product.needs_review


def test_a_short_line_is_not_lost_inside_a_longer_word():
    assert chosen([("Soaked in oil for a week.", 0.9), ("Oak", 0.9)]).description.endswith("\nOak")


def test_no_description_where_none_is_likely():
    product = chosen([("Free delivery.", 0.1)])
    assert product.description is None
    assert not product.needs_review


def test_doubts_are_named():
    product = chosen([(FULL, 0.5)], [("Seating", 0.3), ("Tarn", 0.4)])
    assert product.name == "Tarn"
    assert product.review_reasons == [DOUBTFUL_NAME, DOUBTFUL_DESCRIPTION]
