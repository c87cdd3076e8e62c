"""Labelled pages: real ones, and their degraded copies."""

import json
import lzma
import random
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from html import escape
from pathlib import Path
from string import ascii_lowercase, ascii_uppercase
from typing import Any
from zlib import crc32

from selectolax.lexbor import LexborHTMLParser

from cadscout.pipelines.extract.cues import words

Cipher = Callable[[str], str]
_ALPHABET = [chr(code) for code in range(0x5D0, 0x5EB)]
_IDEOGRAPHS = range(0x4E00, 0x6E00)
_SPACED_WORD = re.compile(r"([A-Za-zÀ-ž]+) ?")


@dataclass(slots=True, kw_only=True)
class LabelledPage:
    body: bytes | str
    url: str
    site: str
    is_product: bool
    names: list[str] = field(default_factory=list)
    description: str | None = None
    """None if it is not labelled."""
    optional: str = ""
    """Text that may or may not count as description."""
    skus: list[str] | None = None
    form: str = "real"
    weight: float = 1.0
    is_written: bool = False
    """It is from one of the made-up sites."""
    text_site: str | None = None
    """The site that its text comes from, if that is not `site`."""
    models: list[str] = field(default_factory=list)
    """The proper names that are marked in its description."""


def read_lines(text: str) -> list[dict[str, Any]]:
    return [json.loads(line) for line in text.split("\n") if line.strip()]


def real_examples(data: Path, split: str = "train") -> Iterator[LabelledPage]:
    marked, models = data / "snippets" / f"names-{split}.jsonl", defaultdict[str, list[str]](list)
    for row in read_lines(marked.read_text("utf-8")) if marked.exists() else ():
        models[row["page"]] += [row["text"][span[0] : span[1]] for span in row["spans"]]
    for row in read_lines((data / "pages" / f"{split}.jsonl").read_text("utf-8")):
        yield LabelledPage(
            body=lzma.decompress((data / "pages" / row["file"]).read_bytes()),
            url=row["url"],
            site=row["site"],
            is_product=row["is_product"],
            names=row["names"],
            description=row["description"],
            optional=row["optional"],
            skus=row.get("sku"),
            models=models[row.get("id", "")],
            weight=1.5 if row["set"] == "makers" else 1.0,
        )


def without_markup(example: LabelledPage, tree: LexborHTMLParser) -> LabelledPage:
    """Strips `tree` of JSON-LD, microdata and Open Graph, as most manufacturers' pages are."""
    for node in tree.css('script, style, svg, meta[property], meta[name^="twitter:"]'):
        node.decompose()
    for node in tree.css("[itemprop], [itemtype]"):
        for name in ("itemprop", "itemtype"):
            if name in node.attrs:
                del node.attrs[name]
    return replace(example, body=tree.html or "", form="plain")


def degraded(example: LabelledPage, tree: LexborHTMLParser, chance: random.Random) -> LabelledPage:
    """Takes more witnesses from `tree` at random, so that the models lean on no single one."""
    url = example.url
    if chance.random() < 0.6:
        for node in tree.css("[class], [id]"):
            for name in ("class", "id"):
                if name in node.attrs:
                    node.attrs[name] = "x" + str(sum(map(ord, (node.attrs[name] or "").partition(" ")[0])))
    if chance.random() < 0.5:
        for node in tree.css("meta"):
            node.decompose()
    if chance.random() < 0.6:
        for node in tree.css('form:not(:has(h1, p)), button, [class*="price" i]:not(:has(h1, p))')[::-1]:
            node.decompose()
    if chance.random() < 0.4 and url.count("/") > 2 and url.split("/")[3]:
        url = f"https://{url.split('/')[2]}/{url.rstrip('/').rpartition('/')[2]}"
    html, roll = tree.html or "", chance.random()
    brand = example.site.title()
    if roll < 0.3:
        tag = chance.choice(["h2", "h2", "h3", "div"])
        html = re.sub(r"<(/?)h1\b", rf"<\1{tag}", html)
        if chance.random() < 0.5:
            html = re.sub(r"<body[^>]*>", rf'\g<0><h1><a href="/">{brand}</a></h1>', html, count=1)
    elif roll < 0.45 and any(words(h1.text()) in map(words, example.names) for h1 in tree.css("h1")):
        html = re.sub(r"(?s)<title.*?</title>", f"<title>{brand}</title>", html, count=1)
    elif roll < 0.53 and example.names and any(example.names[0] in h1.text() for h1 in tree.css("h1")):
        # The product was renamed, and its title and address were not.
        former = letter_cipher(chance)(example.names[0])
        html = re.sub(
            r"(?s)(?<=<title>).*?(?=</title>)", lambda _: f"{escape(former)} - {brand}", html, count=1
        )
        url = f"{url.rstrip('/').rpartition('/')[0]}/{'-'.join(words(former))}"
    return replace(example, body=html, url=url, form="degraded", skus=None, weight=0.7 * example.weight)


def letter_cipher(chance: random.Random) -> Cipher:
    """Each letter stands for another."""
    groups = ("aeiouy", "bcdfghjklmnpqrstvwxz")
    letters = "".join(groups)
    shuffled = "".join("".join(chance.sample(group, len(group))) for group in groups)
    table = str.maketrans(letters + letters.upper(), shuffled + shuffled.upper())
    return lambda text: text.translate(table)


def script_cipher(chance: random.Random) -> Cipher:
    """Into a script without capitals: an alphabet, or ideographs without spaces."""
    if chance.random() < 0.4:
        alphabet = "".join(chance.choices(_ALPHABET, k=len(ascii_lowercase)))
        table = str.maketrans(ascii_lowercase + ascii_uppercase, alphabet * 2)
        return lambda text: text.translate(table)
    salt = chance.getrandbits(32)

    def ideographs(match: re.Match[str]) -> str:
        word = match[1].lower()
        parts = (word[at : at + 3].encode() for at in range(0, len(word), 3))
        return "".join(chr(_IDEOGRAPHS[crc32(part, salt) % len(_IDEOGRAPHS)]) for part in parts)

    return lambda text: _SPACED_WORD.sub(ideographs, text.replace(". ", "。").replace(", ", "、"))


def enciphered(example: LabelledPage, cipher: Cipher) -> LabelledPage:
    """The page in a language that no model or word list knows."""
    tree = LexborHTMLParser(example.body)
    for node in list(tree.root.traverse(include_text=True, skip_empty=True)) if tree.root else []:
        if node.is_text_node:
            node.replace_with(cipher(node.text_content or ""))
        elif node.is_element_node and (
            name := next((name for name in ("content", "alt") if name in node.attributes), None)
        ):
            node.attrs[name] = cipher(node.attrs[name] or "")
    host, _, path = example.url.partition("://")[2].partition("/")
    folder, slash, slug = path.rstrip("/").rpartition("/")
    return replace(
        example,
        body=tree.html or "",
        url=f"https://{cipher(host)}/{folder}{slash}{cipher(slug)}",
        names=list(map(cipher, example.names)),
        description=example.description and cipher(example.description),
        optional=cipher(example.optional),
        skus=None,
        form="enciphered",
        weight=0.4 * example.weight,
    )
