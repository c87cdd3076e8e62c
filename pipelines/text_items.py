"""Reads and fills a user's own items, of any type that Scrapy supports.

itemadapter loads all of Scrapy, which a crawl from the command line does without, so it is imported late.
"""

from typing import Any


def text_of(item: object) -> str | None:
    """An item loader leaves a list of strings."""
    from itemadapter import ItemAdapter

    text = ItemAdapter(item).get("text") if ItemAdapter.is_item(item) else None
    if isinstance(text, list) and all(isinstance(part, str) for part in text):
        return " ".join(text)
    return text if isinstance(text, str) else None


def fill(item: object, **values: Any) -> None:
    """Sets the fields that the item can hold and that the spider left empty."""
    from itemadapter import ItemAdapter

    adapter = ItemAdapter(item)
    for name, value in values.items():
        if (isinstance(item, dict) or name in adapter.field_names()) and not adapter.get(name):
            adapter[name] = value
