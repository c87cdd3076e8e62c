"""Composes pages of small sites from the text corpora.

The labelled pages are mostly large shops. Manufacturers' pages are often bare, or laid out in tables,
or name the product anywhere but in an `h1`; these pages stand in for them.
"""

import json
import random
from collections.abc import Iterator
from html import escape
from pathlib import Path

from cadscout.pipelines.extract.codes import model_codes
from cadscout.pipelines.extract.cues import load_table
from cadscout.pipelines.extract.training.examples import LabelledPage
from cadscout.pipelines.extract.training.other_pages import OtherPages
from cadscout.pipelines.extract.training.site_texts import LANGUAGES, read_texts

SITES = 400
SITE_PREFIX = "composed-"
_OTHER_CODES = [
    ("Colour", "RAL9010"),
    ("Protection", "IP67K"),
    ("Standard", "EN1154"),
    ("Thread", "M12x1.5"),
    ("Steel", "AISI316"),
    ("Tel.", "030-5550142"),
]


def composed_examples(data: Path, chance: random.Random) -> Iterator[LabelledPage]:
    corpus, phrases = read_texts(data), load_table("phrases.toml")
    languages = list(corpus.products)
    for number in range(SITES):
        language = chance.choices(languages, [LANGUAGES[language] for language in languages])[0]
        own_phrases = phrases["en"] | phrases.get(language, {})
        site = ComposedSite(f"{SITE_PREFIX}{number}", corpus, language, own_phrases, chance)
        yield from (site.product(), site.shell() if site.maybe(0.12) else site.product())
        if corpus.named and site.maybe(0.25):
            yield site.untitled_product()
        yield from site.other_pages(chance.choice([2, 3]))


class ComposedSite(OtherPages):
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
        sentences = sentences[: self.pick([0, 1, 9, 9, 9, 9, 9, 9, 9, 9])]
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
        number = f"{self.pick(['', '', 'K', 'M.'])}{self.number() + 1000}{self.pick(['', '', '-01', 'B'])}"
        sku = self.pick([number, number, self.code()]) if self.maybe(0.4 if lines else 0.6) else None
        names, beside, model = self.with_model_code(name) if self.maybe(0.35) else ([name], "", None)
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
        example = self.page("products", names[0], beside + self.picture(name) + "".join(parts), lead=lead)
        example.is_product, example.names = True, names
        if sku and sku.isalnum() and self.maybe(0.4):
            example.url = f"{example.url.partition('?')[0].removesuffix('.html')}-{sku}"
        # A real title may have a model code, of which nobody has said whether it is one.
        example.skus = [code] if (code := sku or model) else None if model_codes(name) else []
        example.description = "\n".join(lines)
        example.optional = self.footer if self.runs_on and lines else ""
        return example

    def with_model_code(self, name: str) -> tuple[list[str], str, str | None]:
        """The accepted names, what stands under the heading, and the code if it is the article number."""
        code, label, tag = self.code(), self.say("model"), self.pick(["p", "div", "h2", "h3", "h4"])
        kind = " ".join(name.split()[-3:])
        options: list[tuple[list[str], str, str | None]] = [
            ([f"{code} {kind}"], "", code),
            ([f"{kind} {code}"], "", code),
            ([f"{kind} ({code})", kind], "", code),
            ([code, f"{code} {kind}", kind], f"<{tag}>{escape(kind)}</{tag}>", code),
            ([name], f"<{tag}>{code}</{tag}>", code),
            ([name], f"<{tag}>{label}: {code}</{tag}>", code),
            ([name], f"<p><b>{label}</b> {code}</p>", code),
            ([f"{code} {self.say('series')}", code], "", None),
        ]
        return self.pick(options)

    def untitled_product(self) -> LabelledPage:
        """The name stands only in the description, or only in a row of the specification."""
        row, is_in_table = self.pick(self.corpus.named), self.maybe(0.3)
        start, end = row["spans"][0][:2]
        name, sentences = self.item() if is_in_table else (row["text"][start:end], [row["text"]])
        label = self.say(self.pick(["products", "description"]))
        shape = self.pick(["<p>{}: {}</p>", "<table><tr><td>{}<td>{}</table>"])
        content = shape.format(self.say("name"), escape(name)) * is_in_table + self.paragraphs(sentences)
        example = self.page("products", label, self.picture("") + content + self.specification(None))
        example.is_product, example.names, example.description = True, [name], "\n".join(sentences)
        example.optional = self.footer if self.runs_on else ""
        # The tagger must not have learned from this sentence.
        example.text_site = row["site"]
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
