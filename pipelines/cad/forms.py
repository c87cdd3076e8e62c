"""Reads an HTML form as a visitor sees it, and builds the request that a browser would send."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from urllib.parse import urlencode

from selectolax.lexbor import LexborNode

from cadscout.pipelines.cad.formats import is_file_name
from cadscout.pipelines.cad.name_words import says_something
from cadscout.pipelines.cad.records import Demand
from cadscout.pipelines.cad.wording import is_other_service, says, says_cad, says_download
from cadscout.pipelines.page.blocks import spaced_text
from cadscout.pipelines.page.links import link_text
from cadscout.pipelines.page.records import Page
from cadscout.pipelines.urls import resolve

MAX_CHOICE_WORDS = 4
"""A box with a longer label is a statement to agree to, and not the name of a file."""
MIN_SENTENCE_WORDS = 5
"""A shorter mention of terms is a link to them or the name of a licence, and binds nobody."""
Field = tuple[str, str]
_REFUSALS = frozenset(["", "0", "false", "no"])
_CONTROLS = "input, select, textarea, button"
_SENDS_A_FORM = "a[href^='javascript:'][href*='.submit('], [onclick*='.submit(']"
_NAME = re.compile(r"[\w-]+")
_CAPTCHA = "[class*=captcha], [class*=turnstile], [data-sitekey]"
_BOUNDARY = "cadscout-form-7d3f1c9a5b"
_PURPOSE_FIELDS = frozenset(["do", "form_id", "form_type", "task"])
_OUT_OF_SIGHT = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|left\s*:\s*-\d{3}|honeypot", re.I)
_POSTBACK = re.compile(r"""(?:__doPostBack|PostBackOptions)\(\s*['"]([^'"]+)['"]\s*,\s*['"]([^'"]*)""")


@dataclass(frozen=True, slots=True)
class Submission:
    """One request: a GET of `url` or, with a body, a POST."""

    url: str
    body: bytes | None = None
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class MenuOption:
    value: str
    label: str
    node: LexborNode


@dataclass(slots=True)
class Menu:
    """A select, or a group of radio buttons or of boxes that choose files."""

    name: str
    options: list[MenuOption] = field(default_factory=list)
    default: str | None = None


@dataclass(frozen=True, slots=True)
class Button:
    fields: tuple[Field, ...]
    """What pressing it adds to the request."""
    label: str
    node: LexborNode


@dataclass(slots=True)
class Form:
    method: str
    action: str
    is_multipart: bool = False
    encoding: str = "utf-8"
    fields: list[Field] = field(default_factory=list)
    """Those that a visitor leaves as they are."""
    consents: list[Field] = field(default_factory=list)
    """The boxes that a visitor must tick. A submission ticks them, so look at `demand` first."""
    menus: list[Menu] = field(default_factory=list)
    buttons: list[Button] = field(default_factory=list)
    demand: Demand = "nothing"
    is_forbidden: bool = False
    """It belongs to a cart, a login, a newsletter or a contact page, and is never sent."""

    def submission(self, button: Button | None = None, chosen: Mapping[str, str] | None = None) -> Submission:
        """`chosen` has a value for some menus, by name. The others keep their defaults."""
        values = {menu.name: menu.default for menu in self.menus} | dict(chosen or {})
        own = {name: value for name, value in values.items() if value is not None}
        own |= dict(button.fields if button else ())
        fields = [*(one for one in self.fields + self.consents if one[0] not in own), *own.items()]
        overrides = button.node.attributes if button else {}
        action = resolve(self.action, overrides.get("formaction") or "") or self.action
        query = urlencode(fields, encoding=self.encoding, errors="xmlcharrefreplace")
        if (overrides.get("formmethod") or self.method).lower() != "post":
            return Submission(f"{action.partition('?')[0]}?{query}" if fields else action)
        if not self.is_multipart:
            return Submission(action, query.encode())
        parts = (
            f'--{_BOUNDARY}\r\nContent-Disposition: form-data; name="{_quoted(name)}"\r\n\r\n{value}\r\n'
            for name, value in fields
        )
        body = f"{''.join(parts)}--{_BOUNDARY}--\r\n".encode(self.encoding, "xmlcharrefreplace")
        return Submission(action, body, {"Content-Type": f"multipart/form-data; boundary={_BOUNDARY}"})


def read_form(page: Page, node: LexborNode, part: LexborNode | None = None) -> Form | None:
    """None if it leads to no web address.

    Some frameworks wrap the whole page in one form. A visitor takes `part` of it for the form, and
    leaves the fields outside that part as they are.
    """
    written = node.attrs.get("action")
    action = resolve(page.base, written) if written else page.url
    if action is None:
        return None
    method = "post" if (node.attrs.get("method") or "").strip().lower() == "post" else "get"
    form = Form(method, action, "multipart" in (node.attrs.get("enctype") or ""))
    if "utf" not in (node.attrs.get("accept-charset") or "").lower():
        form.encoding = page.encoding
    area = form_area(node)
    controls = [*_inputs_after(node), *area.css(_CONTROLS)] if area is not node else node.css(_CONTROLS)
    if re.fullmatch(r"[\w:.-]+", name := node.attrs.get("id") or ""):
        controls += page.tree.css(f'[form="{name}"]')
    seen = part or area
    within = {control.mem_id for control in part.traverse()} if part else None
    for control in {control.mem_id: control for control in controls}.values():
        if within is None or control.mem_id in within:
            _add(form, control, area)
        elif _type_of(control) == "hidden" and (name := control.attrs.get("name") or ""):
            form.fields.append((name, control.attrs.get("value") or ""))
    form.buttons += _scripted_buttons(seen) or ([] if form.buttons else _remote_buttons(page, node))
    _read_boxes(form)
    if seen.css_first(_CAPTCHA):
        form.demand = "details"
    elif form.demand == "nothing" and _asks_for_consent(form, seen):
        form.demand = "terms"
    form.is_forbidden |= serves_another_purpose(form, node, bool(written))
    return form


def form_area(node: LexborNode) -> LexborNode:
    """The element that holds a form's controls. Between a table's rows or cells, the parser leaves a form
    empty, and a browser gives it the controls that follow."""
    holder = node.parent
    if node.first_child or holder is None or holder.tag not in ("table", "tbody", "tr"):
        return node
    whole = (holder.tag == "tbody" and holder.parent) or holder
    if len(whole.css("form")) == 1:
        return whole
    following = node.next
    while following and following.tag not in ("tbody", "tr", "td"):
        following = following.next
    return (following and following.css_first("tr")) or following or node


def _inputs_after(node: LexborNode) -> Iterator[LexborNode]:
    following = node.next
    while following and following.tag in ("input", "-text", "-comment"):
        yield from [following] * (following.tag == "input")
        following = following.next


def button_label(control: LexborNode) -> str:
    """Its words. A bare icon whose class or picture is named for downloading counts as that word."""
    attributes = control.attributes
    own = attributes.get("alt") or attributes.get("value") if control.tag == "input" else None
    if label := own or link_text(control):
        return label
    names = (node.attrs.get(name) or "" for node in control.traverse() for name in ("class", "src", "name"))
    return "Download" if any(map(says_download, names)) else ""


def _type_of(control: LexborNode) -> str:
    default = {"input": "text", "button": "submit"}.get(control.tag or "")
    return ((control.attrs.get("type") or default) if default else control.tag or "").strip().lower()


def _add(form: Form, control: LexborNode, root: LexborNode) -> None:
    attributes, kind = control.attributes, _type_of(control)
    name, value = attributes.get("name") or "", attributes.get("value") or ""
    if kind in ("submit", "image") or (kind == "button" and "submit" in (attributes.get("onclick") or "")):
        label = button_label(control)
        fields = ((f"{name}.x", "1"), (f"{name}.y", "1")) if kind == "image" else ((name, value),)
        form.buttons.append(Button(fields if name else (), label, control))
    elif kind in ("button", "reset") or "disabled" in attributes:
        return
    elif kind == "select":
        menu = _select(name, control)
        if says("terms_words", name) or says("accept_words", " ".join(_words_of(menu))):
            agreeing = [one for one in menu.options if one.value not in _REFUSALS and not _declines(one)]
            form.consents += [(name, one.value) for one in agreeing[-1:]]
        elif name:
            form.menus.append(menu)
    elif kind in ("radio", "checkbox"):
        if not form.menus or form.menus[-1].name != name:
            form.menus.append(Menu(name))
        menu = form.menus[-1]
        menu.options.append(MenuOption(value or "on", _label_of(control, root), control))
        menu.default = (value or "on") if "checked" in attributes else menu.default
    elif kind == "hidden" or (value and "readonly" in attributes) or _is_spam_trap(control, root):
        form.fields += [(name, value)] if name else []
    else:
        form.demand = "details"
        form.is_forbidden |= kind == "password"


def _select(name: str, node: LexborNode) -> Menu:
    menu = Menu(name)
    for option in node.css("option"):
        attributes, label = option.attributes, spaced_text(option)
        if "disabled" not in attributes:
            value = (attributes["value"] or "") if "value" in attributes else label
            menu.options.append(MenuOption(value, label, option))
            menu.default = value if menu.default is None or "selected" in attributes else menu.default
    return menu


def _label_of(control: LexborNode, root: LexborNode) -> str:
    name = control.attrs.get("id") or ""
    label = root.css_first(f'label[for="{name}"]') if re.fullmatch(r"[\w:.-]+", name) else None
    if label is None and control.parent is not None and control.parent.tag == "label":
        label = control.parent
    label = label or control.next
    return spaced_text(label) if label and label.tag != "button" else ""


def _is_spam_trap(control: LexborNode, root: LexborNode) -> bool:
    """A text field that is hidden from people, and must stay empty."""
    # A trap keeps the keyboard and autofill away. A hidden e-mail field that does not is a second step.
    if _type_of(control) == "email" and not {"tabindex", "autocomplete"} & control.attributes.keys():
        return False
    nodes = [control]
    if (parent := control.parent) and parent.mem_id != root.mem_id and len(parent.css(_CONTROLS)) == 1:
        nodes.append(parent)
    marks = (node.attrs.get(name) or "" for node in nodes for name in ("style", "class", "name"))
    is_hidden = any(map(_OUT_OF_SIGHT.search, marks)) or any("hidden" in node.attrs for node in nodes)
    return is_hidden and "required" not in control.attrs


def _scripted_buttons(node: LexborNode) -> list[Button]:
    """Links that send their form, as ASP.NET's do."""
    buttons = []
    for anchor in node.css("a[href^='javascript:'], a[onclick]"):
        code = f"{anchor.attrs.get('href')} {anchor.attrs.get('onclick')}"
        if match := _POSTBACK.search(code):
            fields = ("__EVENTTARGET", match[1]), ("__EVENTARGUMENT", match[2])
            buttons.append(Button(fields, link_text(anchor), anchor))
        elif ".submit()" in code:
            buttons.append(Button((), link_text(anchor), anchor))
    return buttons


def _remote_buttons(page: Page, form: LexborNode) -> list[Button]:
    """What sends a form that has no button: a menu as it changes, or a control elsewhere that names it."""
    if (menu := form.css_first("select[onchange*=submit]")) and (prompt := menu.css_first("option")):
        return [Button((), spaced_text(prompt), menu)]
    names = {form.attrs.get("id"), form.attrs.get("name")}
    return [
        Button((), button_label(control), control)
        for control in (page.tree.css(_SENDS_A_FORM) if any(names) else ())
        if not names.isdisjoint(_NAME.findall(f"{control.attrs.get('href')} {control.attrs.get('onclick')}"))
    ]


def _read_boxes(form: Form) -> None:
    """A box that does not plainly choose a file asks for consent, whatever language it asks in."""
    for menu in [menu for menu in form.menus if menu.options and menu.options[0].node.tag == "input"]:
        first, said = menu.options[0], " ".join(_words_of(menu))
        is_box = _type_of(first.node) == "checkbox"
        is_needed = says("accept_words", said) or (is_box and "required" in first.node.attrs)
        names_file = is_file_name(first.value) or (says_cad(first.label) and not says_something(first.label))
        chooses = (
            not is_box
            or names_file
            or len(menu.options) > 1
            or (menu.name.endswith("[]") and len(first.label.split()) <= MAX_CHOICE_WORDS)
        )
        if is_needed or says("terms_words", said) or not chooses:
            form.menus.remove(menu)
            # Nobody is signed up for anything, even where the operator accepts the terms.
            is_mailing = says("mailing_words", said) and not says("terms_words", said)
            if "required" in first.node.attrs or not (is_mailing or says("service_words", said)):
                agreeing = [one for one in menu.options if not _declines(one)]
                form.consents += [(menu.name, one.value) for one in agreeing[: None if is_box else 1]]


def _words_of(menu: Menu) -> list[str]:
    return [menu.name, *(option.label for option in menu.options)]


def _declines(option: MenuOption) -> bool:
    return says("decline_words", option.label)


def _asks_for_consent(form: Form, node: LexborNode) -> bool:
    """By a box, a word, a sentence about terms, or a question that a script asks first."""
    handlers = [node.attrs.get("onsubmit"), *(button.node.attrs.get("onclick") for button in form.buttons)]
    said = [spaced_text(node), *(button.label for button in form.buttons), *(name for name, _ in form.fields)]
    said += [code for code in handlers if code and "confirm(" in code]
    sentences = (spaced_text(line) for line in node.css("p, small, label, span"))
    return (
        bool(form.consents)
        or says("accept_words", " ".join(said))
        or any(says("terms_words", text) and len(text.split()) >= MIN_SENTENCE_WORDS for text in sentences)
    )


def serves_another_purpose(form: Form, node: LexborNode, has_action: bool) -> bool:
    names = [node.attrs.get(name) or "" for name in ("id", "name", "class")]
    names += [
        value if name in _PURPOSE_FIELDS or name.endswith("action") else name for name, value in form.fields
    ]
    names += [name for button in form.buttons for name, _ in button.fields if len(form.buttons) == 1]
    return (has_action and is_other_service(form.action)) or says("service_words", " ".join(names))


def _quoted(name: str) -> str:
    return name.replace('"', "%22").replace("\r", "%0D").replace("\n", "%0A")
