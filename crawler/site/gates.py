"""Country gates: pages that show only a choice of countries or languages until a visitor has made it."""

import asyncio
import re
from collections import Counter
from dataclasses import dataclass
from functools import cache

from cadscout.crawler.http.exchange import Fetcher
from cadscout.crawler.http.fetcher import SKIPPED_BODY_BYTES
from cadscout.crawler.site.interstitials import NOTICE_TEXT
from cadscout.pipelines.cad.forms import Button, Form, Submission, read_form
from cadscout.pipelines.page.records import Kind, Page
from cadscout.pipelines.urls import path_of
from cadscout.pipelines.wordlists import load_words

MAX_SENDINGS = 3
"""How often a crawl sends one gate's form. A gate may close again when its cookie expires."""
MAX_GATES = 5
"""How many different gates of a site are answered."""
_FRAME = (Kind.HEADER, Kind.FOOTER, Kind.NAVIGATION, Kind.ASIDE)
_TOKEN = re.compile(r"[^\W_]+")


@dataclass(frozen=True, slots=True)
class CountryGate:
    name: str
    """The same wherever the site shows this gate."""
    answer: Submission
    page: str


class Gates:
    """Those of one site."""

    def __init__(self, fetcher: Fetcher, language: str | None) -> None:
        self.sendings = 0
        self._fetcher, self._language = fetcher, language
        self._sent: Counter[str] = Counter()
        self._landings: dict[str, str] = {}
        self._lock = asyncio.Lock()

    def find(self, page: Page) -> CountryGate | None:
        """A page that has something else to say, or has the choice only in its frame, is no gate."""
        layout = page.layout
        if page.text_size - sum(layout.linked) - sum(len(menu.text()) for menu in page.menus) > NOTICE_TEXT:
            return None
        for node in page.tree.tags("form"):
            if any(layout.kinds[box] in _FRAME for box in layout.outwards(page.box_of(node))):
                continue
            form = read_form(page, node)
            if form and form.demand == "nothing" and not form.is_forbidden and (names := _choices(form)):
                words = " ".join([*names, path_of(form.action), *(text for *_, text in page.headings[:1])])
                if _gate_words().search(words.lower()):
                    return CountryGate(" ".join(names), self._answer(form), page.url)
        return None

    async def open(self, gate: CountryGate, sendings_before: int) -> str | None:
        """Answer the gate, unless another visit has done so meanwhile. Gives the address that this led to."""
        async with self._lock:
            is_answered = gate.name in self._landings and self.sendings > sendings_before
            if (
                not is_answered
                and self._sent[gate.name] < MAX_SENDINGS
                and len({*self._sent, gate.name}) <= MAX_GATES
            ):
                self._sent[gate.name] += 1
                answer = gate.answer
                reply = await self._fetcher.get(
                    answer.url,
                    limit=SKIPPED_BODY_BYTES,
                    headers=answer.headers,
                    referer=gate.page,
                    form=answer.body,
                )
                self._landings[gate.name] = reply.url
                self.sendings += 1
        return self._landings.get(gate.name)

    def _answer(self, form: Form) -> Submission:
        chosen = {}
        for menu in form.menus:
            options = [option for option in menu.options if option.value not in ("", "0", "-1")]
            ranks = {
                one.value: (self._fit(f"{one.value} {one.label}"), one.value == menu.default)
                for one in options
            }
            chosen[menu.name] = max(ranks, key=ranks.__getitem__, default="")
        return form.submission(max(form.buttons, key=self._button_fit, default=None), chosen)

    def _button_fit(self, button: Button) -> tuple[bool, bool, bool]:
        return self._fit(" ".join([button.label, *(value for _, value in button.fields)]))

    def _fit(self, choice: str) -> tuple[bool, bool, bool]:
        """First comes the country of the site's language, then that language, then English or the world."""
        tokens = set(_TOKEN.findall(choice.lower()))
        language, _, country = (self._language or "").lower().partition("-")
        spoken = {_languages().get(token) for token in tokens}
        is_general = "en" in spoken or not tokens.isdisjoint(
            ("international", "global", "worldwide", "english")
        )
        return country in tokens, language in spoken, is_general


def is_chooser_address(url: str) -> bool:
    """A page for changing the country stands in nobody's way, and answering it would change all pages."""
    return bool(_gate_words().search(path_of(url).partition("?")[0].lower()))


def _choices(form: Form) -> list[str]:
    """The names of the fields by which the form offers a choice: its menus, or else its several buttons."""
    if form.menus:
        return [menu.name for menu in form.menus]
    names = [name for button in form.buttons for name, _ in button.fields] or [
        name for name, _ in form.fields
    ]
    return list(dict.fromkeys(names))


@cache
def _gate_words() -> re.Pattern[str]:
    return re.compile("|".join(load_words("cadscout.crawler.site", "gate_words.txt")))


@cache
def _languages() -> dict[str, str]:
    """The language that each code of a language or a market implies."""
    entries = (line.split() for line in load_words("cadscout.pipelines", "locales.txt"))
    return {entry[0]: entry[1] for entry in entries if len(entry) > 1}
