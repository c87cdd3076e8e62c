import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import cadscout
from cadscout.api.edit import apply_edit
from cadscout.errors import InputError
from cadscout.pipelines.extract.records import Candidate
from cadscout.review.editing import Edit
from cadscout.review.site_review import SiteReview
from tests.doubtful import CLOSE, HOME, SLOGAN, STRAY, address, reading
from tests.maker import DWG, html
from tests.services import on_both_databases

GALA, JUNO, TAVI = address("Gala Table"), address("Juno Bench"), f"{HOME}/light/tavi"
DRAWING = "library/Gala.dwg"


def at(site, url):
    return next((product for product in site.catalog.products() if product.url == url), None)


def files(site, url):
    return [file.member for file in at(site, url).cad_files]


EDITS = {
    "name": (JUNO, {"name": " Juno  II "}, lambda site: at(site, JUNO).name == "Juno II"),
    "number": (JUNO, {"sku": "J-7"}, lambda site: at(site, JUNO).sku == "J-7"),
    "no description": (JUNO, {"description": ""}, lambda site: at(site, JUNO).description is None),
    "all that it is known by": (
        JUNO,
        {"name": "Zed", "sku": "Z-1", "description": "Quite\r\n\r\nanother."},
        lambda site: at(site, JUNO).description == "Quite\nanother.",
    ),
    "type": (JUNO, {"type": "Wall lamp"}, lambda site: at(site, JUNO).type == "wall-lamp"),
    "pictures": (JUNO, {"images": ["/a.jpg"]}, lambda site: at(site, JUNO).images == [f"{HOME}/a.jpg"]),
    "not a product": (GALA, {"is_product": False}, lambda site: at(site, GALA) is None),
    "a product": (TAVI, {"is_product": True}, lambda site: at(site, TAVI) is not None),
    "an unlikely product": (
        "nord.example/library/",
        {"is_product": True, "name": "Box"},
        lambda site: "Box" in site.products,
    ),
    "merge": (
        GALA,
        {"merge_into": JUNO},
        lambda site: at(site, GALA) is None and files(site, JUNO) == [DRAWING],
    ),
    "add a file": (
        JUNO,
        {"add_files": ["gala.DWG"]},
        lambda site: files(site, JUNO) == files(site, GALA) == [DRAWING],
    ),
    "add an unlinked file": (JUNO, {"add_files": [STRAY]}, lambda site: files(site, JUNO) == [STRAY]),
    "move a file": (
        JUNO,
        {"move_files": [f"{HOME}/all.zip#{DRAWING}"]},
        lambda site: (files(site, JUNO), files(site, GALA)) == ([DRAWING], []),
    ),
    "unlink a file": (GALA, {"remove_files": ["Gala.dwg"]}, lambda site: files(site, GALA) == []),
}
each_edit = pytest.mark.parametrize(("target", "values", "holds"), EDITS.values(), ids=EDITS)


def edit_now(site, target, **values):
    """Without settling the site."""
    return apply_edit(site.review, target, Edit(**values, only=True))


def contents(site):
    return {
        p.id: (p.name, p.sku, p.description, p.images, {(f.member, f.confidence) for f in p.cad_files})
        for p in site.catalog.products()
    }


@each_edit
def test_an_edit_shows_at_once_outlasts_crawls_and_can_be_undone(doubtful, target, values, holds):
    before, asked = contents(doubtful), doubtful.asked()
    assert not holds(doubtful)
    made = edit_now(doubtful, target, **values)
    assert holds(doubtful)
    ids = set(contents(doubtful))
    assert holds(doubtful.crawl().crawl())
    assert set(contents(doubtful)) == ids
    assert {product.status for product in doubtful.products.values()} == {"unchanged"}
    for decision in made:
        doubtful.review.undo(decision.id)
    assert not holds(doubtful)
    doubtful.review.learn()
    assert (contents(doubtful), doubtful.asked()) == (before, asked)


@settings(
    max_examples=10,
    derandomize=True,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
    deadline=None,
)
@given(steps=st.lists(st.sampled_from(sorted(set(EDITS) - {"an unlikely product"})), max_size=5))
def test_the_instant_effect_is_what_settling_gives(doubtful, steps):
    made = []
    for target, values, _ in map(EDITS.get, steps):
        try:
            made += edit_now(doubtful, target, **values)
        except InputError:
            continue
    at_once = contents(doubtful)
    assert contents(doubtful.crawl()) == at_once
    for decision in made:
        doubtful.review.undo(decision.id)
    doubtful.review.learn()
    assert len(doubtful.products) == 11


def test_a_file_that_was_moved_on_stays_away_when_its_first_product_is_edited(doubtful):
    gala, juno = (doubtful.products[name].id for name in ("Gala Table", "Juno Bench"))
    apply_edit(doubtful.review, gala, Edit(add_files=[STRAY]))
    apply_edit(doubtful.review, juno, Edit(move_files=[STRAY]))
    apply_edit(doubtful.review, gala, Edit(remove_files=["library/Gala.dwg"]))
    assert (doubtful.files("Gala Table"), doubtful.files("Juno Bench")) == ([], [STRAY])


@pytest.mark.parametrize("case", ["name", "not a product", "merge", "move a file"])
def test_an_edit_made_in_the_middle_of_settling_is_kept(doubtful, monkeypatch, case):
    (target, values, holds), finish = EDITS[case], SiteReview.finish
    for page in doubtful.pages.values():
        page.attributes = {"Season": "spring"}

    def interrupted(*arguments):
        finish(*arguments)
        edit_now(doubtful, target, **values)

    monkeypatch.setattr(SiteReview, "finish", interrupted)
    assert holds(doubtful.crawl())


def test_edits_follow_pages_that_move_and_are_renamed(doubtful):
    edit_now(doubtful, JUNO, name="Juno II")
    edit_now(doubtful, GALA, is_product=False)
    for name in ("Juno Bench", "Gala Table"):
        doubtful.moved[address(name)] = url = address(name).replace("products", "range")
        doubtful.pages[name] = reading(f"{name} 2027", url)
    products = doubtful.crawl().products
    assert products["Juno II"].url == f"{HOME}/range/juno-bench"
    assert not [name for name in products if "Gala" in name]


@on_both_databases
def test_a_removed_product_is_restored_with_its_id_and_files(doubtful):
    before = contents(doubtful)
    for values in ({"is_product": False}, {"merge_into": "Juno Bench"}):
        product = at(doubtful, GALA).id
        cadscout.edit(doubtful.crawl().catalog, GALA, **values, only=True, reviewer="me")
        assert [c.by for c in doubtful.catalog.changes(product=product)][-1] == "review"
        edited = cadscout.edit(doubtful.crawl().catalog, product, is_product=True, only=True)
        assert (edited.effects[0].id, edited.effects[0].status) == (product, "new")
        assert contents(doubtful) == before


def test_a_page_that_was_taken_for_a_copy_becomes_a_product_of_its_own(doubtful):
    copy = f"{HOME}/sale/juno-bench"
    doubtful.pages["copy"] = reading("Juno Bench", copy)
    (kept,) = [p for p in doubtful.crawl().catalog.products() if p.name == "Juno Bench"]
    other = ({JUNO, copy} - {kept.url}).pop()
    (made,) = cadscout.edit(doubtful.catalog, other, is_product=True).decisions
    assert at(doubtful.crawl(), kept.url).id == kept.id != at(doubtful, other).id
    doubtful.review.undo(made.id)
    doubtful.review.learn()
    assert (at(doubtful, kept.url).id, at(doubtful, other)) == (kept.id, None)


def test_the_later_of_an_edit_and_an_answer_stands(doubtful):
    question = doubtful.asked(SLOGAN).id
    edit_now(doubtful, SLOGAN, name="Edited")
    assert SLOGAN not in doubtful.asked()
    doubtful.review.decide(question, "correct", "Answered")
    assert "Answered" in doubtful.products
    assert "Answered" in doubtful.crawl().products
    edit_now(doubtful, "Answered", name="Edited")
    assert "Edited" in doubtful.products
    assert not doubtful.crawl().products["Edited"].needs_review


def test_repeating_an_edit_adds_nothing(doubtful):
    made = [cadscout.edit(doubtful.catalog, JUNO, sku="J-7", add_files=CLOSE) for _ in range(2)]
    assert [(len(one.decisions), len(one.effects)) for one in made] == [(2, 1), (0, 0)]


@pytest.mark.parametrize(
    ("target", "values", "cause"),
    [
        (JUNO, {}, "nothing to change"),
        (JUNO, {"name": " \0"}, "needs a name"),
        (JUNO, {"sku": "1" * 101}, "at most 100"),
        (JUNO, {"type": "armchiar"}, "choose from armchair"),
        (JUNO, {"category": "things"}, "is no category"),
        (JUNO, {"images": ["javascript:fail()"]}, "no http"),
        (JUNO, {"name": "Juno", "add_files": ["other.dwg"]}, "has no CAD file 'other.dwg'"),
        (JUNO, {"remove_files": [DRAWING]}, "the product has no CAD file"),
        (JUNO, {"merge_into": "Juno Bench"}, "into itself"),
        (JUNO, {"is_product": False, "name": "Juno"}, "cannot be given anything else"),
        (TAVI, {"name": "Tavi"}, "is no product now"),
        (f"{HOME}/nowhere", {"name": "X"}, "has no page"),
        ("https://other.example/a", {"is_product": True}, "crawl its site first"),
        ("Zeta\ud800", {"name": "X"}, "no product or page"),
    ],
)
def test_an_unfit_edit_is_refused_whole(doubtful, target, values, cause):
    with pytest.raises(InputError, match=cause):
        cadscout.edit(doubtful.catalog, target, **values)
    assert doubtful.review.decisions() == []


def test_an_edited_name_is_not_asked_about(doubtful):
    doubtful.pages["Juno Bench"].names = [Candidate("Juno Bench", 0.4, 10, 1)]
    edit_now(doubtful.crawl(), JUNO, name="Juno Bench")
    assert "Juno Bench" not in doubtful.crawl().asked()


def test_a_page_and_a_file_that_nothing_links_to_are_fetched_and_kept(maker, crawl, cli):
    crawl(maker.url)
    maker.routes["/hidden"] = html("Zeno Desk", '<h1>Zeno Desk</h1><a href="/zeno.dwg">DWG</a>')
    maker.routes["/zeno.dwg"], maker.routes["/extra.dwg"] = DWG + b"1", DWG + b"2"
    run = cli("edit", maker.url + "hidden", "--product", "--add-file", maker.url + "extra.dwg", "--only")
    assert [(row["name"], row["status"]) for row in run.rows] == [("Zeno Desk", "new")]
    assert run.err == "To take it back: cadscout review undo 1 2\n"
    crawl(maker.url)
    files = crawl(maker.url).named["Zeno Desk"].cad_files
    assert sorted(file.url.rpartition("/")[2] for file in files) == ["extra.dwg", "zeno.dwg"]
