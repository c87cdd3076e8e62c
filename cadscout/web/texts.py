"""The text models and page extraction, for what a request brings. Nothing is fetched."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Annotated, Self, TypeVar

from fastapi import APIRouter
from pydantic import BaseModel, ConfigDict, Field, model_validator

from cadscout.api.extract import Extraction, extract
from cadscout.classifiers.core.prediction import fault
from cadscout.classifiers.core.tokens import Span
from cadscout.classifiers.predict import Verdict, classify_description, find_descriptions, find_names
from cadscout.config import Config
from cadscout.errors import InputError
from cadscout.pipelines.urls import typed_url

T = TypeVar("T")
MAX_TEXTS = 10_000
EXAMPLE = "The Alva armchair has a frame of solid oak and a seat of wool felt."
router = APIRouter(tags=["Classify and extract"])


class Texts(BaseModel):
    model_config = ConfigDict(json_schema_extra={"examples": [{"text": EXAMPLE}]})

    text: Annotated[str | None, Field(description="One text, for one answer.")] = None
    texts: Annotated[
        list[str] | None, Field(max_length=MAX_TEXTS, description="Or several, for a list in their order.")
    ] = None

    @model_validator(mode="after")
    def _has_one(self) -> Self:
        if (self.text is None) == (self.texts is None):
            raise InputError("give either `text` or `texts`")
        return self

    def answer(self, judge: Callable[[Sequence[str]], list[T]]) -> T | list[T]:
        if self.text is None:
            return judge(self.texts or [])
        if cause := fault(self.text):
            raise InputError(cause)
        return judge([self.text])[0]


class SavedPage(BaseModel):
    html: Annotated[str, Field(examples=[f"<title>Alva</title><h1>Alva</h1><p>{EXAMPLE}</p>"])]
    url: Annotated[
        str,
        Field(description="Where it is from; it is not fetched.", examples=["https://maker.example/alva"]),
    ] = ""


@dataclass(slots=True)
class Spans:
    spans: list[Span]


@router.post("/api/classify/description")
def description(body: Texts) -> Verdict | list[Verdict]:
    """Is it a product description, other text, or undecided?"""
    return body.answer(lambda texts: classify_description(texts, Config.load().description_model))


@router.post("/api/classify/split")
def split(body: Texts) -> Spans | list[Spans]:
    """The descriptions in text that has run together."""
    return body.answer(lambda texts: list(map(Spans, find_descriptions(texts))))


@router.post("/api/classify/names")
def names(body: Texts) -> Spans | list[Spans]:
    """The product names in running text."""
    return body.answer(lambda texts: list(map(Spans, find_names(texts))))


@router.post("/api/extract")
def extract_page(body: SavedPage) -> Extraction:
    """The product on a page, as `cadscout extract` gives it."""
    url = body.url and typed_url(body.url)
    return extract(body.html, url, description_model=Config.load().description_model)
