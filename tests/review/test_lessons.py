import cadscout
from cadscout.pipelines.extract.choice import PART_SHARE
from cadscout.pipelines.extract.records import Candidate
from cadscout.settling.background import Learner
from tests.doubtful import HOME, NAMES, address, description, reading

TERMS = "Prices include tax and may change without notice."


def teach(site, kind, answer, value=None):
    question = next(q for q in site.review.questions() if q.kind == kind and q.similar)
    site.review.decide(question.id, answer, value and value(question))
    site.review.learn()


def test_a_rejected_page_takes_its_like_with_it_and_no_product(doubtful):
    before = set(doubtful.products)
    for name in NAMES[10:]:
        doubtful.pages[name] = reading(name, f"{HOME}/stories/{name[:4]}", 0.8, template=5)
    teach(doubtful.crawl(), "page", "reject")
    assert set(doubtful.products) == before


def test_rejections_in_one_section_cost_another_no_product(doubtful):
    for name in NAMES[:10]:
        doubtful.pages[name].product_probability = 0.6
    for name in NAMES[10:]:
        doubtful.pages[name] = reading(name, f"{HOME}/stories/{name[:4]}", 0.65)
    before = set(doubtful.crawl().products)
    for question in list(cadscout.Review(doubtful.catalog, kind="page").questions()):
        if question.text in NAMES[10:13]:
            doubtful.review.decide(question.id, "reject")
    doubtful.review.learn()
    assert set(doubtful.products) == before - set(NAMES[10:])


def test_a_template_of_sure_names_gets_one_spot_check(doubtful):
    for number in range(40):
        doubtful.pages[number] = reading(f"Item {number}", template=6)

    def checks():
        return [q for q in doubtful.review.questions() if q.text.startswith("Item")]

    doubtful.crawl()
    assert [(question.kind, question.similar) for question in checks()] == [("name", 39)]
    teach(doubtful, "name", "accept")
    assert checks() == []


def test_one_accepted_page_brings_in_its_doubtful_like(doubtful):
    for name in NAMES[10:]:
        doubtful.pages[name] = reading(name, f"{HOME}/outdoor/{name[:4]}", 0.35, template=5)
    teach(doubtful.crawl(), "page", "accept")
    assert set(NAMES[10:]) <= set(doubtful.products)


def test_a_chosen_name_teaches_where_names_stand(doubtful):
    for number, name in enumerate(NAMES[10:]):
        rivals = [Candidate(f"Offer {number}", 0.58, 60, 0), Candidate(name, 0.3, 61, 1)]
        doubtful.pages[name] = reading(name, names=rivals)
    teach(doubtful.crawl(), "name", "correct", lambda question: question.options[1].value)
    assert set(NAMES[10:]) <= set(doubtful.products)


def test_a_cut_at_a_separator_is_made_on_the_siblings(doubtful):
    for name in NAMES[10:]:
        doubtful.pages[name] = reading(name, names=[Candidate(f"{name} - buy online", 0.5, 60, 1)])
    teach(doubtful.crawl(), "name", "correct", lambda question: question.text.partition(" - ")[0])
    assert set(NAMES[10:]) <= set(doubtful.products)


def test_a_rejected_snippet_teaches_its_place(doubtful):
    for days, name in enumerate(NAMES[10:]):
        doubtful.pages[name] = reading(name)
        doubtful.pages[name].snippets.append(
            Candidate(f"Delivery in {days} working days, or collect it.", 0.6, 62, 4)
        )
    teach(doubtful.crawl(), "snippet", "reject")
    assert [doubtful.products[name].description for name in NAMES[10:]] == list(map(description, NAMES[10:]))


def test_a_corrected_split_point_cuts_the_same_ending_elsewhere(doubtful):
    for name in NAMES[10:]:
        doubtful.pages[name] = reading(
            name, snippets=[Candidate(f"{description(name)} {TERMS}", 0.52, 62, 2)]
        )
    teach(doubtful.crawl(), "snippet", "correct", lambda question: question.text.removesuffix(TERMS))
    assert [doubtful.products[name].description for name in NAMES[10:]] == list(map(description, NAMES[10:]))


def test_the_learner_passes_decisions_on_before_it_closes(doubtful):
    for name in NAMES[10:]:
        doubtful.pages[name] = reading(name, f"{HOME}/outdoor/{name[:4]}", 0.4, template=5)
    doubtful.crawl().decide(NAMES[10], "accept")
    assert NAMES[11] not in doubtful.products
    learner = Learner(doubtful.catalog)
    learner.notice("nord.example")
    learner.close()
    assert NAMES[11] in doubtful.products


def test_a_lesson_adds_no_bare_line_to_a_description(doubtful):
    for number, name in enumerate(NAMES[10:]):
        text = "It stacks, and links up in long rows." if number < 2 else f"W {40 + number} x D 55 x H 80 cm"
        doubtful.pages[name] = reading(name)
        doubtful.pages[name].snippets.append(
            Candidate(f"{text} {name[:4] * (number < 2)}", 0.9 * PART_SHARE, 62, 4)
        )
    doubtful.crawl().decide(f"It stacks, and links up in long rows. {NAMES[10][:4]}", "accept")
    doubtful.review.learn()
    assert "It stacks" in doubtful.products[NAMES[11]].description
    assert [doubtful.products[name].description for name in NAMES[12:]] == list(map(description, NAMES[12:]))


def test_rejecting_one_of_a_range_removes_no_other(doubtful):
    for name in NAMES[10:]:
        doubtful.pages[name] = reading(name, f"{HOME}/tables/{name[:4]}")
    effects = cadscout.edit(doubtful.crawl().catalog, NAMES[10], is_product=False).effects
    assert [effect.name for effect in effects] == [NAMES[10]]


def test_a_family_goes_unless_told_otherwise_and_comes_back_with_the_undo(doubtful):
    for name in NAMES[10:]:
        doubtful.pages[name] = reading(name, f"{HOME}/stories/{name[:4]}", 0.9, template=5)
    catalog = doubtful.crawl().catalog
    assert len(cadscout.edit(catalog, NAMES[10], is_product=False, only=True).effects) == 1
    edited = cadscout.edit(catalog, NAMES[11], is_product=False)
    assert [(one.status, one.taught) for one in edited.effects] == [("removed", False)] + [
        ("removed", True)
    ] * 8
    doubtful.review.undo(edited.decisions[0].id)
    assert [effect.status for effect in doubtful.review.learn()] == ["new"] * 9


def test_confirming_a_product_brings_in_no_other_page(doubtful):
    for name in NAMES[10:]:
        doubtful.pages[name] = reading(name, f"{HOME}/outdoor/{name[:4]}", 0.4, template=5)
    doubtful.pages[NAMES[10]].product_probability = 0.55
    before = set(doubtful.crawl().products)
    doubtful.decide(NAMES[10], "accept")
    assert (doubtful.review.learn(), set(doubtful.products)) == ([], before)


def test_three_rejected_pages_take_those_with_their_mark_and_no_other(doubtful):
    cards = [f"Voucher {model}" for model in ("Uno", "Due", "Tre", "Nove", "Otto")]
    doubtful.pages |= {name: reading(name, probability=0.9999) for name in (*NAMES[10:], *cards)}
    before = set(doubtful.crawl().products)
    for name in cards[:3]:
        cadscout.edit(doubtful.catalog, address(name), is_product=False)
    assert set(doubtful.products) == before - set(cards)


def test_two_edited_descriptions_teach_where_descriptions_stand(doubtful):
    stories = {name: f"We first drew the {name} for a ferry." for name in NAMES[10:]}
    for name, story in stories.items():
        doubtful.pages[name] = reading(name, template=5)
        doubtful.pages[name].snippets.append(Candidate(story, 0.03, 62, 4))
    catalog = doubtful.crawl().catalog
    for name in NAMES[10:12]:
        assert len(cadscout.edit(catalog, name, description=f"My own words on {name}.").effects) == 1
    for name in NAMES[12:14]:
        cadscout.edit(catalog, name, description=stories[name])
    assert [doubtful.products[name].description for name in NAMES[14:]] == list(stories.values())[4:]
    assert doubtful.products[NAMES[0]].description == description(NAMES[0])


def test_three_dropped_numbers_drop_those_from_the_same_place(doubtful):
    for number, name in enumerate(NAMES[10:]):
        doubtful.pages[name] = reading(name, template=5, skus=[f"400{number}"])
    doubtful.pages[NAMES[0]].skus = ["N-1"]
    catalog, left = doubtful.crawl().catalog, []
    for name in NAMES[10:13]:
        cadscout.edit(catalog, name, sku="")
        left.append(sum(bool(product.sku) for product in doubtful.products.values()))
    assert left == [10, 9, 1]


def test_a_name_is_taken_from_the_links_to_its_page(maker, crawl, location):
    for number, name in enumerate(maker.names):
        maker.routes[maker.path(name)] = maker.routes[maker.path(name)].replace(name, f"Item {number + 70}")
    crawl(maker.url)
    with cadscout.Catalog(location) as catalog:
        cadscout.edit(catalog, maker.url + "products/alva-armchair", name="Alva Armchair")
        assert {product.name for product in catalog.products()} == set(maker.names)
