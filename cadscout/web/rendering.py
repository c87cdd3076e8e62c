"""Pages from templates. Values are escaped; a crawled address must also pass `link` or `picture`."""

from datetime import datetime
from functools import cache
from textwrap import shorten
from typing import Any
from urllib.parse import quote

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from cadscout import __version__
from cadscout.catalog import wording
from cadscout.classifiers.taxonomy.table import load_taxonomy
from cadscout.crawler.http.guard import private_range
from cadscout.database.records import counted
from cadscout.pipelines.cad.availability import live_files
from cadscout.pipelines.cad.formats import name_in
from cadscout.pipelines.geometry.sizes import in_words
from cadscout.pipelines.geometry.witness import best_previews
from cadscout.pipelines.items import Size
from cadscout.pipelines.urls import host_of, resolve
from cadscout.pipelines.wordlists import load_words

NAVIGATION = {
    "/": "Search",
    "/review": "Review",
    "/changes": "Changes",
    "/sites": "Sites",
    "/docs": "API",
}
MARKED_LENGTH = 80


def render(request: Request, template: str, *, status: int = 200, **values: Any) -> HTMLResponse:
    values |= {"path": request.scope["path"], "signed_in": request.scope.get("signed_in", False)}
    page = _environment().get_template(template).render(**values)
    return HTMLResponse(page.encode(errors="replace"), status)


def link(url: str | None) -> str:
    """The address if it is a whole http(s) one, else nothing."""
    return (url and resolve(url, url)) or ""


def picture(url: str | None, page: str) -> str:
    """A browser loads it unasked, so it may lie in a private network only if the product's `page` does."""
    url, page = link(url), link(page)
    return url if url and _network(url) in (None, page and _network(page)) else ""


def _network(url: str) -> str | None:
    host = host_of(url).rstrip(".")
    if f".{host}".endswith(".localhost"):
        return "loopback"
    is_local_name = not {".", ":"} & set(host) or host.endswith((".local", ".internal", ".lan", ".home.arpa"))
    return "local" if is_local_name else private_range(host)


def moment(timestamp: str) -> str:
    return f"{datetime.fromisoformat(timestamp):%d %b %Y, %H:%M} UTC".lstrip("0")


def language_name(code: str) -> str:
    return _language_names().get(code.partition("-")[0].lower(), code)


def category_name(category: str) -> str:
    return category.replace("-", " ").capitalize()


def type_name(type_id: str) -> str:
    known = load_taxonomy().types.get(type_id)
    return category_name(known.label if known else type_id)


def stated_size(size: Size | None) -> str:
    """Such as "W 1,600 × D 800 × H 740 mm"."""
    lengths = {"W": size.width, "D": size.depth, "H": size.height} if size else {}
    stated = " × ".join(f"{letter}\xa0{round(mm, 1):,g}" for letter, mm in lengths.items() if mm)
    return stated and f"{stated}\xa0mm"


def pointed_at(url: str, text: str) -> str:
    """An address at which the browser scrolls to the start of `text`, and marks it."""
    start = quote(
        shorten(text.partition("\n")[0], MARKED_LENGTH, placeholder="", break_on_hyphens=False), safe=""
    )
    return f"{url.partition('#')[0]}#:~:text={start.replace('-', '%2D')}" if start else url


@cache
def _language_names() -> dict[str, str]:
    return dict(line.split(" ", 1) for line in load_words("cadscout.web", "languages.txt"))


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("cadscout.web"),
        autoescape=True,
        undefined=StrictUndefined,
        auto_reload=False,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "link": link,
        "stated_size": stated_size,
        "live_files": live_files,
        "type_name": type_name,
        "picture": picture,
        "counted": counted,
        "describe": wording.describe,
        "author": wording.author,
        "previews": best_previews,
        "size_in_words": in_words,
        "moment": moment,
        "language": language_name,
        "category": category_name,
        "pointed_at": pointed_at,
        "file_name": name_in,
        "number": "{:,}".format,
        "percent": "{:.0%}".format,
    }
    environment.globals |= {"navigation": NAVIGATION, "version": __version__}
    return environment
