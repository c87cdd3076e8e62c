"""What a page says of itself to machines: JSON-LD, microdata, the state of script frameworks, Open Graph."""

import html
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec
from selectolax.lexbor import LexborHTMLParser, LexborNode

from cadscout.pipelines.page.blocks import walk
from cadscout.pipelines.page.properties import STANDARD, VALUE_KEYS, stated_properties
from cadscout.pipelines.page.records import Page, PageRefusedError

Source = Literal["json-ld", "microdata", "state", "open graph"]

MAX_CLAIMS = 40
MAX_SCRIPTS = 500
MAX_OBJECTS = 2000
"""How many objects of one script are looked at."""
MAX_STATE_BYTES = 2**19
_PRODUCT_TYPES = frozenset({"product", "productgroup", "productmodel", "individualproduct", "vehicle", "car"})
_SOCIAL_TYPES = ("product", "og:product", "product.item")
_REFERRING = ("brand", "manufacturer", "image", "hasVariant")
_DESCRIPTIONS = ("descriptionHtml", "longDescription", "description", "body_html")
_IDENTIFIERS = ("sku", "productID", "mpn", "gtin13", "gtin", "gtin14", "gtin12", "gtin8", "isbn")
_STATE_IDENTIFIERS = ("sku", "articleNumber", "itemNumber", "partNumber", "productCode")
_STATE_SIGNS = (*_STATE_IDENTIFIERS, "variants", "price", "images")
_STATE_ASSIGNMENT = re.compile(r"""\s*(?:window\.|window\[["']|var |let |const )?__\w+["'\]]*\s*=\s*(?=\{)""")
_JSON_NOISE = re.compile(
    r'("(?:[^"\\]|\\.)*+"?)|/\*.*?(?:\*/|\Z)|//[^\n]*|<!--|-->|<!\[CDATA\[|\]\]>|,(?=\s*+[]}])', re.DOTALL
)
_BAD_ESCAPE = re.compile(r'(\\["\\/bfnrtu])|\\')
_ESCAPED_START = re.compile(r"[\s\[]*\{\s*&#?\w+;")
_MICRODATA = frozenset({*_IDENTIFIERS, *STANDARD, "name", "description", "brand", "manufacturer", "image"})
_LENIENT = json.JSONDecoder(strict=False)


@dataclass(slots=True)
class Claim:
    """A product as markup describes it. It need not be the one that the page is about."""

    source: Source
    name: str
    description: str = ""
    """May hold HTML: see `plain_lines`."""
    identifiers: list[str] = field(default_factory=list)
    """The article number first, if there is one."""
    has_sku: bool = False
    variant_skus: list[str] = field(default_factory=list)
    variants: list[dict[str, Any]] = field(default_factory=list)
    """The objects that describe its variants and offers, as the markup has them."""
    brand: str = ""
    images: list[str] = field(default_factory=list)
    attributes: dict[str, str] = field(default_factory=dict)


@dataclass(slots=True)
class Markup:
    claims: list[Claim] = field(default_factory=list)
    types: set[str] = field(default_factory=set)
    """Lower-cased schema.org types."""
    breadcrumb: list[str] = field(default_factory=list)


def read_markup(page: Page) -> Markup:
    markup, states, items = Markup(), [], list[dict[str, Any]]()
    for script in page.tree.tags("script")[:MAX_SCRIPTS]:
        kind = (script.attrs.get("type") or "").lower()
        if "ld+json" in kind:
            items += _objects(_load(script.text()), skip=("review", "offers", "hasVariant"))
        elif not kind or "json" in kind or "javascript" in kind:
            states.append((script, "json" in kind))
    defined = {item["@id"]: item for item in items if isinstance(item.get("@id"), str) and len(item) > 1}
    for item in items:
        _note(markup, _resolved(item, defined) if defined else item, "json-ld")
    for scope in page.tree.css("[itemtype]")[:MAX_OBJECTS]:
        types = _types(scope.attrs.get("itemtype"))
        markup.types |= types
        if types & _PRODUCT_TYPES and len(markup.claims) < MAX_CLAIMS:
            _note(markup, {**_properties(scope), "@type": "product"}, "microdata")
    if not markup.claims:
        markup.claims = _state_claims(page, states) or _social_claims(page.meta)
    return markup


def _resolved(item: dict[str, Any], defined: dict[str, Any]) -> dict[str, Any]:
    """In a `@graph`, the brand and the pictures are often only references."""

    def target(value: Any) -> Any:
        name = value.get("@id") if isinstance(value, dict) else None
        return defined.get(name, value) if isinstance(name, str) else value

    return item | {key: list(map(target, _many(item[key]))) for key in _REFERRING if key in item}


def _social_claims(meta: dict[str, str]) -> list[Claim]:
    if meta.get("og:type", "").lower() not in _SOCIAL_TYPES or "og:title" not in meta:
        return []
    return [Claim("open graph", meta["og:title"], meta.get("og:description", ""))]


def plain_lines(text: str) -> list[str]:
    """The paragraphs of a string that may hold HTML, even escaped."""
    if "&lt;" in text:
        text = html.unescape(text)
    body = LexborHTMLParser(text[:50_000].replace("\n", "\n" if "</" in text else "<br>")).body
    try:
        return walk(body).texts if body else []
    except PageRefusedError:
        return []


def _load(text: str) -> Any:
    # A template may have escaped the whole script, even twice.
    for _ in range(2):
        text = html.unescape(text) if _ESCAPED_START.match(text) else text
    try:
        return msgspec.json.decode(text)
    except (ValueError, RecursionError):
        return _load_broken(text)


def _load_broken(text: str) -> list[Any]:
    """Forgives comments, trailing commas, raw line breaks, stray backslashes and values run together."""
    text = _BAD_ESCAPE.sub(r"\1", _JSON_NOISE.sub(r"\1", text))
    values: list[Any] = []
    end = 0
    while (start := text.find("{", end)) >= 0 and len(values) < MAX_CLAIMS:
        try:
            value, end = _LENIENT.raw_decode(text, start)
        except (ValueError, RecursionError):
            # The first of each plain field is mostly the outermost object's.
            return [*values, dict(reversed(re.findall(r'"(@?\w+)"\s*:\s*"([^"]*)"\s*[,}\n]', text[start:])))]
        values.append(value)
    return values


def _objects(value: Any, skip: tuple[str, ...] = ()) -> Iterator[dict[str, Any]]:
    """The objects within a JSON value, outermost first."""
    queue = [value]
    for current in queue:
        if isinstance(current, dict):
            yield current
            if len(queue) < MAX_OBJECTS:
                queue += [v for k, v in current.items() if isinstance(v, dict | list) and k not in skip]
        elif isinstance(current, list) and len(queue) < MAX_OBJECTS:
            queue += current[:MAX_CLAIMS]


def _many(value: Any) -> list[Any]:
    return value if isinstance(value, list) else [] if value is None else [value]


def _types(value: Any) -> set[str]:
    return {re.split("[/:#]", name.strip(" /"))[-1].lower() for name in _many(value) if isinstance(name, str)}


def _string(value: Any, keys: tuple[str, ...] = ("name", "@value")) -> str:
    if isinstance(value, list):
        value = value[0] if value else None
    if isinstance(value, dict):
        value = next((value[key] for key in keys if key in value), None)
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return ""
    # JSON may spell half a surrogate pair, which no store accepts.
    return str(value).encode(errors="replace").decode()


def _text(value: Any) -> str:
    text = _string(value)
    return " ".join(plain_lines(text) if "<" in text else html.unescape(text).split())


def _note(markup: Markup, item: dict[str, Any], source: Source) -> None:
    types = _types(item.get("@type"))
    markup.types |= types
    if types & _PRODUCT_TYPES and len(markup.claims) < MAX_CLAIMS:
        markup.claims.append(_claim(item, source, _IDENTIFIERS))
    elif "breadcrumblist" in types and not markup.breadcrumb:
        steps = [step for step in _many(item.get("itemListElement")) if isinstance(step, dict)]
        names = (_text(step.get("name") or step.get("item")) for step in steps[:MAX_CLAIMS])
        markup.breadcrumb = [name for name in names if name and "://" not in name]


def _claim(item: dict[str, Any], source: Source, identifiers: tuple[str, ...]) -> Claim:
    listed = (v for key in ("hasVariant", "variants", "offers", "model") for v in _many(item.get(key)))
    variants = [variant for variant in listed if isinstance(variant, dict)]
    pictures = _many(item.get("image") or item.get("images"))
    return Claim(
        source,
        _text(item.get("name") or item.get("title") or item.get("productName")),
        _string(next(filter(None, map(item.get, _DESCRIPTIONS)), None), ("html", "@value")),
        [text for key in identifiers if key in item and (text := _text(item[key]).removeprefix("sku:"))],
        bool(item.get("sku")),
        [sku for variant in variants if (sku := _text(variant.get("sku")))],
        variants,
        _text(item.get("brand") or item.get("manufacturer") or item.get("vendor")),
        [url for picture in pictures if (url := _string(picture, ("url", "contentUrl", "src")))],
        stated_properties(item, _text),
    )


def _properties(scope: LexborNode) -> dict[str, Any]:
    """A microdata item as JSON-LD would have it. An item within it gives only its name, or its value."""
    found: dict[str, list[Any]] = {}
    for node in scope.css("[itemprop]")[:200]:
        get = node.attrs.get
        name = get("itemprop") or ""
        if name not in _MICRODATA and name != "additionalProperty":
            continue
        owner = node.parent
        while owner is not None and owner.mem_id != scope.mem_id and "itemtype" not in owner.attrs:
            owner = owner.parent
        if owner is not None and (owner.mem_id == scope.mem_id or name == "sku"):
            node = node.css_first("[itemprop=name]") or node if name == "brand" else node
            address = get("src") or get("href") if name == "image" else None
            value = node.attrs.get("content") or address or node.text(separator=" ")
            is_measure = name in STANDARD or name == "additionalProperty"
            found.setdefault(name, []).append((is_measure and _measure(node)) or value)
    return found


def _measure(node: LexborNode) -> dict[str, str]:
    """The parts of a `PropertyValue` or a `QuantitativeValue`; empty for plain text."""
    parts = {
        name: part.attrs.get("content") or part.text(separator=" ")
        for part in node.css("[itemprop]")[:20]
        if (name := part.attrs.get("itemprop") or "") in (*VALUE_KEYS, "name")
    }
    return parts if parts.keys() - {"name"} else {}


def _state_claims(page: Page, scripts: list[tuple[LexborNode, bool]]) -> list[Claim]:
    """An object in embedded state that is called or looks like a product, if the page shows its name.

    An empty shell shows nothing, so there the object that is called the product is believed.
    """
    shown = f"{page.title} {' '.join(heading[2] for heading in page.headings[:9])}".casefold()
    budget = MAX_STATE_BYTES
    for script, is_json in scripts:
        text = script.text()
        assignment = None if is_json else _STATE_ASSIGNMENT.match(text)
        if not (is_json or assignment) or len(text) > budget:
            continue
        budget -= len(text)
        try:
            state = (
                _LENIENT.raw_decode(text, assignment.end())[0] if assignment else msgspec.json.decode(text)
            )
        except (ValueError, RecursionError):
            continue
        called = set()
        for item in _objects(state):
            called.add(id(item.get("product")))
            name = item.get("name") or item.get("title") or item.get("productName")
            if not isinstance(name, str) or len(name) < 3:
                continue
            is_called, is_shown = id(item) in called, name.casefold() in shown
            if (is_called and (is_shown or page.is_shell)) or (is_shown and any(map(item.get, _STATE_SIGNS))):
                return [_claim(item, "state", _STATE_IDENTIFIERS)]
    return []
