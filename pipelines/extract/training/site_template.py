"""The look of one composed site: its frame, its headings, its titles and its addresses."""

import random
import re
from html import escape

from cadscout.pipelines.extract.cues import words
from cadscout.pipelines.extract.training.examples import LabelledPage
from cadscout.pipelines.extract.training.site_texts import SiteTexts

WEIGHT = 0.25
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_CLASSES = {
    "top": ["header", "top", "masthead", "navbar"],
    "main": ["content", "main", "container", "page", "wrapper"],
    "name": ["product-name", "product-title", "title", "name", "headline"],
    "text": ["description", "text", "copy", "col", "info", "body"],
    "tile": ["item", "card", "teaser", "col", "box"],
    "bottom": ["footer", "bottom", "foot"],
}


def slug(text: str) -> str:
    return "-".join(words(text)[:8])


class SiteTemplate:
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
        self.above = self.pick([None, None, None, "series", "slogan", "category", "label", "logo"])
        self.title_style = self.pick(["plain"] * 5 + ["path", "path", "selling"])
        self.slogan = escape(" ".join(self.item()[1][0].split()[:6]))
        self.has_own_titles = self.maybe(0.7)
        self.has_trails = self.maybe(0.35)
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

    def category(self) -> str:
        row = self.pick(self.rows)
        own = (row.get("category") or "").rpartition(">")[2].strip()[:40]
        return own or " ".join(self.pick(self.corpus.titles).split()[-2:]).capitalize()

    def code(self) -> str:
        """A model code such as "KT-240B"."""
        letters = "".join(self.chance.choices("ABCDEFGHKLMPRSTVXZ", k=self.pick([1, 2, 2, 3, 3, 4])))
        number = self.chance.randint(10, self.pick([99, 999, 9999]))
        return (
            f"{letters}{self.pick(['-', '-', '', '', ' '])}{number}{self.pick(['', '', '', 'B', '-2', 'XL'])}"
        )

    def box(self, part: str, content: str) -> str:
        return f'<div class="{self.classes[part]}">{content}</div>'

    def links(self, texts: list[str]) -> str:
        anchors = [f'<a href="/{slug(text)}">{escape(text)}</a>' for text in texts]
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

    def tiles(self, count: int, series: str = "") -> str:
        tag, size = self.pick(["h2", "h3", "h4", "div"]), self.pick([0, 0, 50, 90, 150])
        ending, is_linked, tiles = self.pick(["", "…", "..."]), self.maybe(0.8), []
        for name, sentences in (self.item() for _ in range(count)):
            name = (
                f"{series} {name.split()[-1] if self.maybe(0.5) else self.number()}"
                if series and name
                else name
            )
            label = f'<a href="/{slug(name)}">{escape(name)}</a>' if is_linked else escape(name)
            teaser = f"<p>{escape(' '.join(sentences)[:size])}{ending}</p>" if size else ""
            more = "" if is_linked else f'<a href="/{slug(name)}">{self.phrases["more"][0]}</a>'
            tiles.append(self.box("tile", f"<{tag}>{label}</{tag}>{teaser}{more}"))
        return "".join(tiles)

    def files(self) -> str:
        return self.links(
            self.chance.sample(["PDF", "DWG", "STEP", "3D", "Revit", "ZIP", self.say("downloads")], 2)
        )

    def page(self, section: str | None, title: str, content: str, *, lead: str = "") -> LabelledPage:
        folder = slug(self.say(section)) if section else ""
        leaf = str(self.number()) if self.maybe(0.15) else slug(title)
        path = {
            "folders": "/".join(filter(None, [self.language * self.maybe(0.3), folder, leaf])),
            "flat": f"{slug(title)}.html",
            "query": f"{self.pick(['index', 'view', 'page', folder or 'main'])}.php?id={self.number()}",
        }[self.addresses]
        opening, closing = {
            "b": ("<div><b>", "</b></div>"),
            "div": (f'<div class="{self.classes["name"]}">', "</div>"),
            "font": ('<font size="+2"><b>', "</b></font><br>"),
        }.get(self.heading, (f"<{self.heading}>", f"</{self.heading}>"))
        first, _, rest = escape(title).partition(" ")
        path_above = [self.say(section or "home"), self.category(), self.category()][: self.pick([1, 2, 3])]
        shown = self.title(title, path_above)
        if self.has_trails:
            lead = (
                f'<div class="breadcrumb">{self.links([self.say("home"), *path_above])}{escape(title)}</div>'
            )
        if self.heading != "h1" and section == "products" and self.above:
            lead += self.heading_above(first if rest else "", path_above[-1])
        heading = f"{lead}{opening}{first}{self.joint}{rest}{closing}"
        if self.title_style == "path" and self.heading == "h1" and self.maybe(0.1):
            heading = f"<h1>{escape(': '.join([*path_above, 'x'])[:-1] + title)}</h1>"
        is_titled = self.has_own_titles or (self.heading == "h1" and self.maybe(0.7))
        untitled = self.pick([self.brand, self.brand, f"{path_above[-1]} - {self.brand}"])
        head = f"<title>{escape(shown if is_titled else untitled)}</title>"
        body = f'<html lang="{self.language}">{head}<body>{self.frame(heading, content)}</body></html>'
        url = f"https://{slug(self.brand)}.example/{path}"
        return LabelledPage(
            body=body, url=url, site=self.name, is_product=False, form="composed", weight=WEIGHT
        )

    def title(self, name: str, path: list[str]) -> str:
        joint = self.pick([" | ", " | ", " - ", " - ", ": ", " :: ", " » "])
        if self.title_style == "path":
            steps = [*[self.brand] * self.maybe(0.7), *path, name]
            return joint.join(steps if self.maybe(0.6) else steps[::-1])
        if self.title_style == "selling":
            name = self.say("selling").format(name)
        return joint.join(self.pick([[name, self.brand], [name, self.brand], [self.brand, name], [name]]))

    def heading_above(self, series: str, category: str) -> str:
        """An `h1` that is not the product's name."""
        logo = f'<a href="/"><img src="/{self.pick(["logo", "top"])}.png" alt="{escape(self.brand)}"></a>'
        label = self.say(self.pick(["products", "description"]))
        texts = {"series": series, "category": escape(category), "label": label, "logo": logo}
        return f"<h1>{texts.get(self.above or '') or self.slogan}</h1>"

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
