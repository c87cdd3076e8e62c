"""Composes small sites from the text corpora.

The labelled pages are mostly large shops. Manufacturers' pages are often bare, or laid out in tables,
or name the product anywhere but in an `h1`; these pages stand in for them.
"""

import gzip
import json
import random
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from html import escape
from pathlib import Path
from typing import Any

from cadscout.pipelines.extract.cues import load_table, words
from cadscout.pipelines.extract.training.examples import LabelledPage, read_lines

SITES = 400
WEIGHT = 0.25
SITE_PREFIX = "composed-"
_LANGUAGES = {"en": 10, "de": 3, "fr": 2, "it": 2, "es": 1, "cs": 1}
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_OTHER_CODES = [
    ("Colour", "RAL9010"),
    ("Protection", "IP67K"),
    ("Standard", "EN1154"),
    ("Thread", "M12x1.5"),
    ("Steel", "AISI316"),
    ("Tel.", "030-5550142"),
]
_CLASSES = {
    "top": ["header", "top", "masthead", "navbar"],
    "main": ["content", "main", "container", "page", "wrapper"],
    "name": ["product-name", "product-title", "title", "name", "headline"],
    "text": ["description", "text", "copy", "col", "info", "body"],
    "tile": ["item", "card", "teaser", "col", "box"],
    "bottom": ["footer", "bottom", "foot"],
}


@dataclass(slots=True)
class SiteTexts:
    """By language; products also by source, since one maker's names are alike."""

    products: dict[str, list[list[dict[str, Any]]]] = field(default_factory=lambda: defaultdict(list))
    news: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    notices: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    titles: list[str] = field(default_factory=list)
    companies: list[str] = field(default_factory=list)


def read_corpus(folder: Path) -> SiteTexts:
    corpus = SiteTexts(companies=(folder / "words" / "companies.txt").read_text("utf-8").splitlines())
    for file in sorted(folder.glob("products/*.jsonl.gz")):
        rows = read_lines(gzip.decompress(file.read_bytes()).decode())
        corpus.titles += [row["title"] for row in rows if row["title"] and not row["description"]]
        for language in _LANGUAGES:
            if (
                len(own := [row for row in rows if row["lang"] == language and len(row["description"]) > 60])
                > 9
            ):
                corpus.products[language].append(own)
    for file in sorted(folder.glob("other/*.jsonl.gz")):
        for row in read_lines(gzip.decompress(file.read_bytes()).decode()):
            (corpus.notices if row["kind"] in ("legal", "help") else corpus.news)[row["lang"]].append(
                row["text"]
            )
    return corpus


def composed_examples(data: Path, chance: random.Random) -> Iterator[LabelledPage]:
    corpus, phrases = read_corpus(data / "text"), load_table("phrases.toml")
    languages = list(corpus.products)
    for number in range(SITES):
        language = chance.choices(languages, [_LANGUAGES[language] for language in languages])[0]
        site = _Site(f"{SITE_PREFIX}{number}", corpus, language, phrases.get(language, phrases["en"]), chance)
        yield from (site.product(), site.shell() if site.maybe(0.12) else site.product())
        others = [
            site.story,
            site.story,
            site.listing,
            site.listing,
            site.service,
            site.library,
            site.trouble,
        ]
        yield from (make() for make in chance.sample(others, 2))


def _slug(text: str) -> str:
    return "-".join(words(text)[:8])


class _Site:
    """One maker's habits, drawn at random."""

    def __init__(
        self,
        name: str,
        corpus: SiteTexts,
        language: str,
        phrases: dict[str, list[str]],
        chance: random.Random,
    ) -> None:
        self.name, self.corpus, self.language, self.phrases, self.chance = (
            name,
            corpus,
            language,
            phrases,
            chance,
        )
        self.pick = chance.choice
        self.brand = self.pick(corpus.companies)[:30].strip()
        self.rows = self.pick(corpus.products[language])
        self.is_bare, self.is_tables = self.maybe(0.5), self.maybe(0.25)
        self.heading = self.pick(["h1"] * 6 + ["h2", "h2", "h3", "b", "font", "div"])
        self.joint = "<br>" if self.heading in ("h1", "h2") and self.maybe(0.12) else " "
        self.above = self.pick([None, None, None, "series", "slogan"])
        self.slogan = escape(" ".join(self.item()[1][0].split()[:6]))
        self.has_own_titles = self.maybe(0.7)
        self.runs_on = self.maybe(0.5 if self.is_tables else 0.05)
        self.addresses = self.pick(["folders"] * 4 + ["flat", "query"])
        is_named = self.maybe(0.5)
        self.classes = {
            part: self.pick(names) if is_named else f"x{self.number()}" for part, names in _CLASSES.items()
        }
        self.footer = f"{self.notice()} © {chance.randint(2005, 2030)} {self.brand}. {self.say('rights')}"

    def maybe(self, probability: float) -> bool:
        return self.chance.random() < probability

    def number(self) -> int:
        return int(10 ** self.chance.uniform(1, 6))

    def say(self, key: str) -> str:
        return self.pick(self.phrases[key])

    def notice(self) -> str:
        return self.pick(self.corpus.notices[self.language] or self.corpus.notices["en"])[:350]

    def news(self) -> str:
        return self.pick(self.corpus.news[self.language] or self.corpus.news["en"])

    def item(self) -> tuple[str, list[str]]:
        """A name, and the sentences of a description."""
        row = self.pick(self.rows)
        title = row["title"] if row["title"] and self.maybe(0.7) else self.pick(self.corpus.titles)
        name = " ".join(title.split()[: self.chance.randint(2, 8)]).strip(" ,-|/&:")
        return name, _SENTENCE_END.split(" ".join(row["description"][:1200].split()))[
            : self.chance.randint(1, 9)
        ]

    def box(self, part: str, content: str) -> str:
        return f'<div class="{self.classes[part]}">{content}</div>'

    def links(self, texts: list[str]) -> str:
        anchors = [f'<a href="/{_slug(text)}">{escape(text)}</a>' for text in texts]
        return " | ".join(anchors) if self.is_bare else f"<ul><li>{'<li>'.join(anchors)}</ul>"

    def subheading(self, key: str) -> str:
        tag = {"h1": "h2", "h2": "h3", "h3": "h4"}.get(self.heading, "b")
        return f"<div><{tag}>{self.say(key)}</{tag}></div>"

    def paragraphs(self, texts: list[str]) -> str:
        escaped = list(map(escape, texts))
        text = "<br>".join(escaped) if self.is_tables else "".join(f"<p>{line}</p>" for line in escaped)
        return self.box("text", text) if self.maybe(0.6) else text

    def picture(self, text: str) -> str:
        return f'<img src="/{self.number()}.jpg" alt="{escape(text)}">' if self.maybe(0.7) else ""

    def chapters(self, name: str) -> tuple[str, list[str]]:
        """A brochure's run of headed paragraphs that name the product, and their texts."""
        tag, html, texts = self.pick(["h2", "h3"]), "", []
        for _, sentences in (self.item() for _ in range(self.chance.randint(2, 7))):
            opening = f"{name.split()[0]}: " if self.maybe(0.4) else ""
            texts.append(opening + " ".join(sentences[:3]))
            slogan = escape(" ".join(sentences[-1].split()[:4]))
            html += f"<section><{tag}>{slogan}</{tag}>{self.picture('')}<p>{escape(texts[-1])}</p></section>"
        return html, texts

    def folds(self, text: str) -> str:
        """An accordion or tabs: more of the description, and the terms of sale."""
        parts = [(self.say(self.pick(["description", "labels"])), text), (self.say("service"), self.notice())]
        self.chance.shuffle(parts)
        shape = self.pick(
            [
                "<details><summary>{}</summary><p>{}</p></details>",
                '<div class="accordion"><button>{}</button><div class="panel"><p>{}</p></div></div>',
            ]
        )
        return "".join(shape.format(label, escape(content)) for label, content in parts)

    def tiles(self, count: int) -> str:
        tag, size = self.pick(["h2", "h3", "h4", "div"]), self.pick([0, 0, 50, 90, 150])
        ending, is_linked, tiles = self.pick(["", "…", "..."]), self.maybe(0.8), []
        for name, sentences in (self.item() for _ in range(count)):
            label = f'<a href="/{_slug(name)}">{escape(name)}</a>' if is_linked else escape(name)
            teaser = f"<p>{escape(' '.join(sentences)[:size])}{ending}</p>" if size else ""
            more = "" if is_linked else f'<a href="/{_slug(name)}">{self.phrases["more"][0]}</a>'
            tiles.append(self.box("tile", f"<{tag}>{label}</{tag}>{teaser}{more}"))
        return "".join(tiles)

    def files(self) -> str:
        return self.links(
            self.chance.sample(["PDF", "DWG", "STEP", "3D", "Revit", "ZIP", self.say("downloads")], 2)
        )

    def page(self, section: str | None, title: str, content: str, *, lead: str = "") -> LabelledPage:
        folder = _slug(self.say(section)) if section else ""
        leaf = str(self.number()) if self.maybe(0.15) else _slug(title)
        path = {
            "folders": "/".join(filter(None, [self.language * self.maybe(0.3), folder, leaf])),
            "flat": f"{_slug(title)}.html",
            "query": f"{self.pick(['index', 'view', 'page', folder or 'main'])}.php?id={self.number()}",
        }[self.addresses]
        opening, closing = {
            "b": ("<div><b>", "</b></div>"),
            "div": (f'<div class="{self.classes["name"]}">', "</div>"),
            "font": ('<font size="+2"><b>', "</b></font><br>"),
        }.get(self.heading, (f"<{self.heading}>", f"</{self.heading}>"))
        first, _, rest = escape(title).partition(" ")
        if self.heading != "h1" and section == "products" and self.above:
            lead += f"<h1>{first if self.above == 'series' and rest else self.slogan}</h1>"
        heading = f"{lead}{opening}{first}{self.joint}{rest}{closing}"
        shown = self.pick(
            [f"{title} | {self.brand}", f"{title} - {self.brand}", f"{self.brand} - {title}", title]
        )
        is_titled = self.has_own_titles or (self.heading == "h1" and self.maybe(0.7))
        head = f"<title>{escape(shown if is_titled else self.brand)}</title>"
        body = f'<html lang="{self.language}">{head}<body>{self.frame(heading, content)}</body></html>'
        url = f"https://{_slug(self.brand)}.example/{path}"
        return LabelledPage(
            body=body, url=url, site=self.name, is_product=False, form="composed", weight=WEIGHT
        )

    def frame(self, heading: str, content: str) -> str:
        keys = ["home", "products", "news", "downloads", *["service"] * 5]
        menu = self.links([self.say(key) for key in keys[: self.chance.randint(1, 4 if self.is_bare else 9)]])
        logo = self.pick(
            [
                "<h1>{}</h1>" if self.heading != "h1" and not self.above else "",
                "<div>{}</div>",
                '<a href="/">{}</a>',
                "",
            ]
        )
        top = (
            logo.format(escape(self.brand))
            + menu
            + (f"<p>{escape(self.notice())}</p>" if self.maybe(0.3) else "")
        )
        footer = escape(self.footer)
        if self.runs_on:
            content, footer = (
                re.sub(r"((?:</\w+>)*)$", lambda end: f" {escape(self.footer)}{end[1]}", content, count=1),
                "",
            )
        if self.is_tables:
            rows = self.pick(
                [[[top], [heading + content]], [[top, heading + content]], [[top], [heading], [content]]]
            )
            return f"<table>{''.join('<tr><td>' + '<td>'.join(row) for row in [*rows, [footer]])}</table>"
        bottom = self.box("bottom", f"<p>{footer}</p>" + (menu if footer and self.maybe(0.4) else ""))
        return self.box("top", top) + self.box("main", heading + content) + bottom

    def specification(self, sku: str | None) -> str:
        labels = self.chance.sample(self.phrases["labels"], self.chance.randint(0, 2 if self.is_bare else 4))
        pairs = [(self.say("sku"), sku)] if sku else []
        pairs += [(label, f"{self.number() % 2000} {self.pick(['mm', 'cm', 'kg'])}") for label in labels]
        if self.maybe(0.3):
            pairs.insert(self.pick([0, len(pairs)]), self.pick(_OTHER_CODES))
        outer, row = self.pick(
            [
                ("table", "<tr><td>{}<td>{}"),
                ("table", "<tr><th>{}<td>{}"),
                ("dl", "<dt>{}<dd>{}"),
                ("ul", "<li>{}: {}"),
            ]
        )
        heading = self.subheading("specification") if labels and self.maybe(0.5) else ""
        return f"{heading}<{outer}>{''.join(row.format(*pair) for pair in pairs)}</{outer}>"

    def product(self) -> LabelledPage:
        name, sentences = self.item()
        sentences = sentences if self.maybe(0.92) else []
        if sentences and self.maybe(0.3):
            sentences[0] = f"{name} {sentences[0].partition(' ')[2]}"
        cut = self.chance.randint(1, 9)
        lines = list(filter(None, [" ".join(sentences[:cut]), " ".join(sentences[cut:])]))
        terms = [self.notice()] if not self.runs_on and self.maybe(0.12) else []
        text = self.paragraphs(lines + terms)
        if not self.runs_on and len(sentences) > 3 and self.maybe(0.25):
            lines = sentences
            text = self.paragraphs(lines[:1]) + f"<ul><li>{'<li>'.join(map(escape, lines[1:]))}</ul>"
        if lines and not self.is_bare and not self.runs_on and self.maybe(0.3):
            html, more = self.chapters(name)
            text, lines = text + html, lines + more
        if lines and not self.runs_on and self.maybe(0.15):
            folded = " ".join(self.item()[1][:2])
            text, lines = text + self.folds(folded), [*lines, folded]
        if lines and self.maybe(0.2):
            text = self.subheading("description") + text
        code = (
            f"{self.pick(['', '', 'K', 'TX-', 'M.'])}{self.number() + 1000}{self.pick(['', '', '-01', 'B'])}"
        )
        sku = code if self.maybe(0.5 if lines else 0.9) else None
        extras = [
            self.specification(sku) if sku or not lines or self.maybe(0.3) else "",
            (self.subheading("downloads") if self.maybe(0.5) else "") + self.files()
            if self.maybe(0.5)
            else "",
            f"<p><button>{self.say('action')}</button></p>" if self.maybe(0.15) else "",
        ]
        related = (
            self.subheading("related") + self.tiles(self.chance.randint(1, 4)) if self.maybe(0.25) else ""
        )
        parts = [*extras, text] if self.runs_on or self.maybe(0.15) else [text, *extras, related]
        lead = self.links([self.say("home"), self.say("products")]) if self.maybe(0.3) else ""
        if not self.is_bare and not self.runs_on and self.maybe(0.4):
            aside = escape(self.pick([self.news, self.notice])())
            parts.append(f"<div>{self.subheading('service') * self.maybe(0.7)}<p>{aside}</p></div>")
        example = self.page("products", name, self.picture(name) + "".join(parts), lead=lead)
        example.is_product, example.names, example.skus = True, [name], [sku] if sku else []
        example.description = "\n".join(lines)
        example.optional = self.footer if self.runs_on and lines else ""
        return example

    def shell(self) -> LabelledPage:
        """A page that scripts would fill: only its markup tells of the product."""
        name, sentences = self.item()
        claim = {"@type": "Product", "name": name, "description": " ".join(sentences)}
        skus = [str(self.number() + 1000)] * self.maybe(0.6)
        claim |= {"sku": skus[0]} if skus else {}
        example = self.page("products", name, "")
        example.is_product, example.names, example.skus = True, [name], skus
        script = f'<script type="application/ld+json">{json.dumps(claim)}</script>'
        is_titled = self.maybe(0.7)
        menu = self.links([self.say("home")] * (is_titled and self.maybe(0.5)))
        example.body = f"<title>{escape(name if is_titled else self.brand)}</title>{script}{menu}"
        return example

    def story(self) -> LabelledPage:
        texts = [self.news() for _ in range(self.pick([1, 1, 2, 3, 6]))]
        title = " ".join((texts[0] if self.maybe(0.3) else self.news()).split()[: self.chance.randint(3, 11)])
        date = f"<p>{self.number() % 28 + 1}.{self.number() % 12 + 1}.{2010 + self.number() % 20}</p>"
        return self.page("news", title, date * self.maybe(0.4) + self.picture(title) + self.paragraphs(texts))

    def listing(self) -> LabelledPage:
        category = self.pick(self.rows).get("category", "").rpartition(">")[2].strip()[:40]
        title = category if category and self.maybe(0.6) else self.say("products")
        introduction = self.paragraphs(self.item()[1][:2]) if self.maybe(0.25) else ""
        return self.page(
            self.pick(["products", None]), title, introduction + self.tiles(self.chance.randint(3, 20))
        )

    def service(self) -> LabelledPage:
        texts = [self.pick([self.news, self.notice])() for _ in range(self.pick([0, 1, 1, 2, 5]))]
        content = self.paragraphs(texts) + (self.files() if self.maybe(0.2) else "")
        if self.maybe(0.25):
            example = self.page(
                None, " ".join(self.news().split()[:5]), content + self.tiles(self.pick([0, 3]))
            )
            example.url = example.url[: example.url.index("/", 8) + 1]
            return example
        return self.page(None, self.say(self.pick(["service", "service", "news"])), content)

    def trouble(self) -> LabelledPage:
        """An error, a login or an empty shell, at any address."""
        title = self.say("trouble")
        excuse = self.paragraphs([self.say("excuse")]) if self.maybe(0.7) else ""
        example = self.page(self.pick(["products", None]), title, excuse)
        if self.maybe(0.5):
            example.url = self.page("products", self.item()[0], "").url
        if self.maybe(0.5):
            example.body = f"<title>{title}</title>" * self.maybe(0.7) + f"<h1>{title}</h1>" * self.maybe(0.7)
            example.body += f"<div>{excuse}</div>"
        return example

    def library(self) -> LabelledPage:
        names = [escape(self.item()[0]) for _ in range(self.chance.randint(0, 20))]
        rows = "".join(f"<tr><td>{name}<td>{self.number() % 900} kB<td>{self.files()}" for name in names)
        return self.page(None, self.say("downloads"), f"<table>{rows}</table>" if rows else self.files())
