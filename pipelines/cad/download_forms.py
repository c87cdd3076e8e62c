"""Picks the forms that give a file, and the choices with which each is sent."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import islice, product
from math import prod
from urllib.parse import urlencode

from selectolax.lexbor import LexborNode

from cadscout.pipelines.cad.consent import Terms
from cadscout.pipelines.cad.formats import format_or_archive_of, name_in
from cadscout.pipelines.cad.forms import (
    Button,
    Field,
    Form,
    Menu,
    MenuOption,
    Submission,
    button_label,
    form_area,
    read_form,
)
from cadscout.pipelines.cad.posting_links import posting_links
from cadscout.pipelines.cad.records import Demand
from cadscout.pipelines.cad.wording import (
    MAX_LABEL,
    format_named,
    is_other_service,
    offers_cad,
    says,
    says_cad,
    says_download,
    says_other,
)
from cadscout.pipelines.controls import purpose_of
from cadscout.pipelines.page.blocks import spaced_text
from cadscout.pipelines.page.records import Page
from cadscout.pipelines.urls import path_of

MAX_SUBMISSIONS = 50
"""Of one button, with different choices in its menus."""
_PRESSABLE = "button, input[type=submit], input[type=image], a[href^='javascript:'], a[onclick]"
_PASSING_NAME = re.compile(
    r"^[_$]|token|nonce|csrf|xsrf|build_id|form_key|trusted|refer|hash|stamp|time|expire|sign|sess|honeypot"
    r"|^[0-9a-f]{32}$",
    re.IGNORECASE,
)
_PASSING_VALUE = re.compile(r"(?=\S*\d)(?:[\w+/=:.%-]{24,}|[a-z\d]{16,}|[a-f\d]{10,})|.{120,}", re.I | re.S)


@dataclass(frozen=True, slots=True)
class FormOffer:
    """One file that a form may give."""

    address: str
    """What the file is known by. For a plain GET it is the request; else it ends in "#" and the choices."""
    label: str
    node: LexborNode
    demand: Demand
    submission: Submission


def form_offers(page: Page, offering: Collection[int] | None = None) -> list[FormOffer]:
    """`offering` are the lines that speak of downloads. Without them, the page is one that a download
    link led to: all its forms are read, and one that asks for consent needs no other sign."""
    is_landing, terms = offering is None, Terms(page)
    offers: dict[str, FormOffer] = {}
    repeats: dict[str, list[Submission]] = {}
    for form, button, node in _buttons(page, offering):
        if not (_is_download(page, form, button, node) or (is_landing and _is_consent(form, button))):
            continue
        if form.demand == "nothing" and terms.bind(node):
            form.demand = "terms"
        for offer in _offers(page, form, button):
            # Forms that differ in a token alone are told apart by their order on the page.
            twins = repeats.setdefault(offer.address, [])
            if offer.submission not in twins:
                twins.append(offer.submission)
                address = offer.address + (f"&nth={len(twins)}" if len(twins) > 1 else "")
                offers[address] = replace(offer, address=address)
    return list(offers.values())


def _buttons(page: Page, offering: Collection[int] | None) -> Iterator[tuple[Form, Button, LexborNode]]:
    """Each button with its form, and the element that a visitor takes for that form."""
    yield from ((link, button, button.node) for link in posting_links(page) for button in link.buttons)
    for node in page.tree.tags("form"):
        if not (node.css_first("h1, [name=__VIEWSTATE]") and node.css_first("a[href], nav")):
            area = form_area(node)
            if (offering is None or _is_worth_reading(page, area, offering)) and (
                form := read_form(page, node)
            ):
                yield from ((form, button, area) for button in form.buttons)
            continue
        for control in node.css(_PRESSABLE):
            label = button_label(control)
            if says_download(label) or says_cad(label):
                part = _part_around(control, node)
                if form := read_form(page, node, part):
                    own = (button for button in form.buttons if button.node.mem_id == control.mem_id)
                    yield from ((form, button, part) for button in own)


def _is_worth_reading(page: Page, node: LexborNode, offering: Collection[int]) -> bool:
    """A quick test, which most search, cart and newsletter forms fail."""
    box = page.box_of(node)
    start, end = page.layout.starts[box], page.layout.ends[box]
    heading = page.heading_above(start)
    # The control that sends a form may stand right after it.
    if (heading and heading[0] in offering) or any(start - 1 <= block <= end for block in offering):
        return True
    labels = map(button_label, node.css(_PRESSABLE))
    return any(says_download(text) or says_cad(text) for text in (node.attrs.get("action") or "", *labels))


def _is_under_offer(page: Page, node: LexborNode) -> bool:
    heading = page.heading_above(page.block_of(node))
    return bool(heading and offers_cad(heading[2]))


def _part_around(control: LexborNode, form: LexborNode) -> LexborNode:
    """In a form around the whole page: the row of a button, else the largest box without the headline."""
    part = control.parent or control
    while (outer := part.parent) and part.mem_id != form.mem_id and part.tag not in ("tr", "li", "fieldset"):
        if outer.mem_id == form.mem_id or outer.css_first("h1, nav, header, footer"):
            break
        part = outer
    return part


def _is_download(page: Page, form: Form, button: Button, node: LexborNode) -> bool:
    label, action = button.label, form.submission(button).url
    if len(label) > MAX_LABEL or _does_something_else(label):
        return False
    if says_other(label) and not offers_cad(label):
        return False
    if form.is_forbidden or (action != form.action and is_other_service(action)):
        # A contact form that promises CAD files is recorded as their gate. Its demand keeps it unsent.
        return form.demand == "details" and offers_cad(label)
    if says_download(label) or offers_cad(label):
        return True
    if len(form.buttons) > 1 or (form.demand == "details" and node.css_first("textarea, [type=search]")):
        return False
    if any(_names_cad_file(value) for _, value in form.fields):
        return True
    # A menu of formats may as well filter a list.
    has_formats = any(map(_is_format_menu, form.menus))
    if form.demand == "nothing":
        is_named = action != page.url and (says_download(path_of(action)) or _names_cad_file(action))
        return (is_named and (has_formats or not form.menus)) or (has_formats and form.method == "post")
    is_offered = offers_cad(spaced_text(node)) or _is_under_offer(page, button.node)
    return (has_formats or is_offered) and (form.method == "post" or form.demand == "terms")


def _is_consent(form: Form, button: Button) -> bool:
    return form.demand == "terms" and not form.is_forbidden and not _does_something_else(button.label)


def _does_something_else(label: str) -> bool:
    return says("decline_words", label) or says("service_words", label) or purpose_of(label) == "cart"


def _names_cad_file(value: str) -> bool:
    return bool(format_or_archive_of(name_in(value)))


def _is_cad_option(option: MenuOption) -> bool:
    return says_cad(option.label) or bool(format_named(option.value)) or _names_cad_file(option.value)


def _is_format_menu(menu: Menu) -> bool:
    return any(format_named(f"{option.label} {option.value}") for option in menu.options)


def _offers(page: Page, form: Form, button: Button) -> Iterator[FormOffer]:
    demand = "details" if says("request_words", button.label) else form.demand
    varied, fixed = _menus(form)
    for options in islice(_choices(varied), MAX_SUBMISSIONS):
        chosen = {name: option.value for name, option in options.items()}
        submission = form.submission(button, fixed | chosen)
        address = submission.url
        if submission.body is not None or demand != "nothing":
            action = address if submission.body is not None else address.partition("?")[0]
            address = f"{action}#{urlencode(_identity(page, form, [*button.fields, *chosen.items()]))}"
        boxes = (option.node for option in options.values() if option.node.tag == "input")
        label = ", ".join(filter(None, (option.label or option.value for option in options.values())))
        yield FormOffer(address, label or button.label, next(boxes, button.node), demand, submission)


def _menus(form: Form) -> tuple[dict[str, list[MenuOption]], dict[str, str]]:
    """The menus that choose the file, formats first, and a value for each of the others."""
    varied: dict[str, list[MenuOption]] = {}
    fixed: dict[str, str] = {}
    for menu in sorted(form.menus, key=lambda menu: not any(map(_is_cad_option, menu.options))):
        options = [one for one in menu.options if one.value and not _is_prompt(one.label)]
        wanted = [one for one in options if _is_cad_option(one) or not says_other(f"{one.label} {one.value}")]
        wanted = [one for one in wanted if not says("picture_formats", one.label) or _is_cad_option(one)]
        fits = not varied or prod(map(len, varied.values())) * len(wanted) <= MAX_SUBMISSIONS
        if options and (_is_box(options[0]) or (fits and not says("visitor_words", menu.name))):
            varied.setdefault(menu.name, []).extend(wanted)
        elif options and menu.default not in {one.value for one in options}:
            fixed[menu.name] = options[0].value
    return varied, fixed


def _is_box(option: MenuOption) -> bool:
    return option.node.attrs.get("type") == "checkbox"


def _is_prompt(label: str) -> bool:
    """Such as "Please choose"."""
    return (says("prompt_words", label) and not format_named(label)) or (
        bool(label) and not label.strip("-–— .")
    )


def _choices(menus: dict[str, list[MenuOption]]) -> Iterator[dict[str, MenuOption]]:
    """Each way to take one option of every menu, and one of all the boxes."""
    groups: dict[str | None, list[tuple[str, MenuOption]]] = {}
    for name, options in menus.items():
        is_box = any(map(_is_box, options))
        groups.setdefault(None if is_box else name, []).extend((name, option) for option in options)
    return map(dict, product(*groups.values()))


def _identity(page: Page, form: Form, choices: list[Field]) -> list[Field]:
    """The fields that pick the file and are the same at each visit. Tokens are never stored."""
    lasting = [
        (name, value)
        for name, value in form.fields
        if value
        and not _PASSING_NAME.search(name)
        and (_names_cad_file(value) or not _PASSING_VALUE.fullmatch(value))
    ]
    names_a_thing = any(re.search(r"\d\d|^\d$", value) or _names_cad_file(value) for _, value in lasting)
    # Otherwise a token or the session says which product is meant, and only the page stands for that.
    place = [] if names_a_thing or form.action == page.url else [("on", path_of(page.url))]
    return [*lasting, *choices, *place]
