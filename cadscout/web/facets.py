"""Categories, parties, similar products and topics in the API."""

from typing import Annotated

from fastapi import APIRouter, Query

from cadscout.api.similar import Match, similar, topics
from cadscout.classifiers.category.model import classify_category
from cadscout.classifiers.core.prediction import Guess
from cadscout.classifiers.party.model import classify_party
from cadscout.classifiers.topics.model import Topic
from cadscout.config import Config
from cadscout.web.context import KnownProduct, Limit, OnlySite, OpenCatalog
from cadscout.web.texts import Texts

router = APIRouter(tags=["Categories and similar products"])

SameMaker = Annotated[bool, Query(description="Include the product's own maker's.")]
WithoutCad = Annotated[bool, Query(description="Include those that have no CAD files.")]


@router.post("/api/classify/category")
def category(body: Texts) -> Guess | list[Guess]:
    """What kind of product is it? The label is null where the model would have to guess."""
    return body.answer(lambda texts: classify_category(texts, Config.load().category_model))


@router.post("/api/classify/party")
def party(body: Texts) -> Guess | list[Guess]:
    """Is the name a company's or a person's?"""
    return body.answer(classify_party)


@router.get("/api/products/{id}/similar")
def alternatives(
    catalog: OpenCatalog,
    product: KnownProduct,
    limit: Limit = 10,
    same_maker: SameMaker = False,
    without_cad: WithoutCad = False,
) -> list[Match]:
    """Alternatives from other makers that have CAD files, the most alike first."""
    return similar(catalog, product, limit, same_maker=same_maker, without_cad=without_cad)


@router.get("/api/similar")
def similar_to_text(
    catalog: OpenCatalog,
    q: Annotated[str, Query(description="Some words, or a product's address.", examples=["oak armchair"])],
    limit: Limit = 10,
    without_cad: WithoutCad = False,
) -> list[Match]:
    """The products with CAD files that are most like a text, in any language."""
    return similar(catalog, q, limit, without_cad=without_cad)


@router.get("/api/topics")
def all_topics(catalog: OpenCatalog, site: OnlySite = None) -> list[Topic]:
    """What the products are about: each topic by its top words, the commonest first."""
    return topics(catalog, site)
