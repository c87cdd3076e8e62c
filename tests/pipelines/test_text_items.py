"""The description and name pipelines on a user's own items."""

from dataclasses import dataclass

import scrapy

from cadscout.pipelines.items import Product
from cadscout.pipelines.stages import DescriptionPipeline, NamePipeline

TEXT = "The BYHOLMA armchair is woven by hand from rattan, with a deep seat and a frame of solid birch."


class Snippet(scrapy.Item):
    text = scrapy.Field()
    description = scrapy.Field()


@dataclass
class Row:
    text: str
    model: str | None = None


def process(item):
    return NamePipeline().process_item(DescriptionPipeline().process_item(item))


def test_a_dict_gets_every_field():
    item = process({"text": TEXT})
    assert (item["description"], item["model"], item["names"]) == (TEXT, "BYHOLMA", ["BYHOLMA"])
    assert item["description_probability"] > 0.5
    assert process({"text": "We use cookies. Read our privacy policy."})["description"] is None


def test_other_items_get_the_fields_that_they_declare():
    assert dict(process(Snippet(text=[TEXT]))) == {"text": [TEXT], "description": TEXT}
    assert process(Row(TEXT)) == Row(TEXT, "BYHOLMA")


def test_the_spiders_own_values_and_items_without_text_stay():
    assert process({"text": TEXT, "description": "Mine"})["description"] == "Mine"
    assert process({"title": TEXT}) == {"title": TEXT}
    assert process(Product(url="u", name="n")) == Product(url="u", name="n")
