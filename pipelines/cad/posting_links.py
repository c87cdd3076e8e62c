"""Reads a link that a script sends by POST as the form that the script would build."""

from collections.abc import Iterator
from typing import Any

import msgspec
from selectolax.lexbor import LexborNode

from cadscout.pipelines.cad.forms import Button, Field, Form, button_label, serves_another_purpose
from cadscout.pipelines.cad.wording import says
from cadscout.pipelines.page.links import method_of
from cadscout.pipelines.page.records import Page
from cadscout.pipelines.urls import resolve

_CONTROLS = "[data-method], [data-turbo-method], [data-post]"
_QUESTIONS = ("data-confirm", "data-turbo-confirm")


def posting_links(page: Page) -> Iterator[Form]:
    """Each has its link as its only button."""
    for node in page.tree.css(_CONTROLS):
        if method_of(node) == "post" and (form := _as_form(page, node)):
            yield form


def _as_form(page: Page, node: LexborNode) -> Form | None:
    stated = _object_in(node, "data-post")
    written = str(stated.get("action") or node.attrs.get("href") or "#")
    if written.startswith("#") or not (action := resolve(page.base, written)):
        return None
    button = Button((), button_label(node), node)
    form = Form("post", action, encoding=page.encoding, buttons=[button])
    form.fields = [*_fields(stated.get("data") or _object_in(node, "data-params")), *_tokens(page)]
    said = " ".join([button.label, *(node.attrs.get(name) or "" for name in _QUESTIONS)])
    if says("accept_words", said) or says("terms_words", said) or "disabled" in node.attrs:
        form.demand = "terms"
    form.is_forbidden = serves_another_purpose(form, node, has_action=True)
    return form


def _object_in(node: LexborNode, attribute: str) -> dict[str, Any]:
    try:
        return msgspec.json.decode(node.attrs.get(attribute) or "{}", type=dict)
    except (msgspec.DecodeError, RecursionError):
        return {}


def _fields(data: object) -> list[Field]:
    pairs = data.items() if isinstance(data, dict) else ()
    return [
        (name, value if isinstance(value, str) else msgspec.json.encode(value).decode())
        for name, value in pairs
    ]


def _tokens(page: Page) -> Iterator[Field]:
    """The page's tokens against forged requests, which the script adds."""
    if token := page.meta.get("csrf-token"):
        yield page.meta.get("csrf-param") or "_token", token
    if key := page.tree.css_first("input[name=form_key]"):
        yield "form_key", key.attrs.get("value") or ""
