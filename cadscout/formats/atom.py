"""Changes as an Atom feed (RFC 4287)."""

import re
from collections.abc import Callable, Iterable
from html import escape
from uuid import NAMESPACE_URL, uuid5
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from cadscout.database.records import Change, now, to_json

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def atom_feed(changes: Iterable[Change], identity: str, describe: Callable[[Change], str]) -> bytes:
    """A feed with the newest change first.

    `identity` tells this feed from others, and must stay the same between runs.
    """
    newest_first = list(changes)[::-1]
    feed = Element("feed", xmlns="http://www.w3.org/2005/Atom")
    updated = newest_first[0].time if newest_first else now()
    _add(
        feed,
        id=uuid5(NAMESPACE_URL, identity).urn,
        title="Changes to products and CAD files",
        updated=updated,
    )
    for change in newest_first:
        entry = SubElement(feed, "entry")
        key = f"{change.product} {change.time} {change.status} {to_json(change.fields)}"
        _add(
            entry,
            id=uuid5(NAMESPACE_URL, key).urn,
            title=f"{change.name}: {change.status}",
            updated=change.time,
        )
        summary = _NOT_XML.sub("", describe(change) or change.status)
        _add(entry, summary=summary)
        # Feed readers run the lines of a plain text together.
        SubElement(entry, "content", type="html").text = "<br>".join(map(escape, summary.splitlines()))
        _add(SubElement(entry, "author"), name=change.site)
        SubElement(entry, "link", href=change.url)
        SubElement(entry, "category", term=change.status)
    indent(feed)
    document: bytes = tostring(feed, "utf-8", xml_declaration=True)
    return document + b"\n"


def _add(parent: Element, **texts: str) -> None:
    for tag, text in texts.items():
        SubElement(parent, tag).text = _NOT_XML.sub("", text)
