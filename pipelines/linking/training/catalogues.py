"""Catalogues to learn from: the real ones, and made-up ones with the habits that those lack."""

import gzip
import json
import random
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from cadscout.classifiers.taxonomy.table import load_taxonomy
from cadscout.errors import InputError
from cadscout.pipelines.cad.name_words import singular, words_of
from cadscout.pipelines.linking.records import Names
from cadscout.pipelines.linking.translation import is_type

_SPELLINGS: list[Callable[[list[str]], str]] = [
    "_".join,
    " ".join,
    lambda words: "-".join(words).lower(),
    lambda words: "".join(word.capitalize() for word in words),
    lambda words: "_".join(words).upper(),
    ".".join,
]
_SHORTENINGS: list[Callable[[list[str]], list[str]]] = [
    lambda words: [word[:4] if word.isalpha() and len(word) > 5 else word for word in words],
    lambda words: [word[:5] if word.isalpha() and len(word) > 6 else word for word in words],
    lambda words: [words[0], *(word[0] + re.sub("[aeiou]", "", word[1:]) for word in words[1:])],
    lambda words: [word for word in words if not is_type(word.lower())] or words,
    lambda words: words[:2],
    lambda words: ["".join(word[0] for word in words[:-1]), words[-1]] if len(words) in (3, 4, 5) else words,
]
_VARIANTS = (
    "Lounge",
    "High",
    "Low",
    "Mini",
    "XL",
    "Outdoor",
    "with arms",
    "2",
    "120",
    "160",
    "Plus",
    "Wall",
    "Soft",
)
_SUFFIXES = (
    "",
    "",
    "_3D",
    "_2D",
    "_v2",
    "_2021",
    "_studio",
    "_merged",
    "_plan",
    "_front",
    "_rev3",
    "_80x60",
    " (1)",
    "_LOD2",
    ".001",
)
_STRAYS = (
    "north_arrow",
    "materials",
    "title block",
    "template_A3",
    "logo",
    "scale figure",
    "textures",
    "overview",
)
_PARTS = ("", "", "", "_housing", "_outline", "_mounting_plate", "_cover", "_wall_bracket_long")
_SKU_SHAPES = ("A######", "#####", "###.###.##", "AA-####", "AA###-##", "####-AA", "AAA##A", "########")


@dataclass(slots=True)
class Catalogue:
    name: str
    products: list[Names]
    paths: list[str]
    links: set[tuple[int, int]]
    """(product, path), by position."""


def real_catalogues(data: Path) -> list[Catalogue]:
    catalogues = []
    for path in sorted((data / "linking").glob("*.json")):
        source = json.loads(path.read_text("utf-8"))
        products, files = (
            {row["id"]: at for at, row in enumerate(source[key])} for key in ("products", "files")
        )
        names = [Names([row["name"]], [row["sku"]] if row.get("sku") else []) for row in source["products"]]
        links = {(products[product], files[file]) for product, file in source["links"]}
        catalogues.append(Catalogue(path.stem, names, [row["path"] for row in source["files"]], links))
    if len(catalogues) < 2:
        raise InputError(f"{data / 'linking'}: found fewer than two catalogues to train the linker on")
    return catalogues


def excerpts(catalogue: Catalogue, count: int) -> Iterator[Catalogue]:
    """The catalogue with only a few of its files, as on a site that offers few."""
    chance = random.Random(0)
    for _ in range(count):
        chosen = chance.sample(range(len(catalogue.paths)), min(len(catalogue.paths), chance.randint(1, 4)))
        links = {(product, chosen.index(path)) for product, path in catalogue.links if path in chosen}
        yield Catalogue(catalogue.name, catalogue.products, [catalogue.paths[path] for path in chosen], links)


def generic_words(data: Path) -> frozenset[str]:
    """The words of a taxonomy of product types, in its several languages."""
    words = {singular(word) for label in _type_names() for word in words_of(label)} | {
        word.lower() for word in _VARIANTS
    }
    with gzip.open(data / "text" / "words" / "product_types.jsonl.gz", "rt", encoding="utf-8") as lines:
        for row in map(json.loads, lines):
            words.update(singular(word) for text in row.values() for word in words_of(text or ""))
    return frozenset(filter(str.isalpha, words))


def made_up_catalogues(data: Path, count: int) -> Iterator[Catalogue]:
    """Real product titles under invented file names."""
    corpora: list[list[str]] = []
    wordy: list[list[str]] = []
    for path in sorted((data / "text" / "products").glob("*.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            rows = map(json.loads, lines)
            titles = {(row.get("title") or row.get("name") or "").split(",")[0].strip() for row in rows}
        for found, lengths in ((corpora, range(1, 8)), (wordy, range(6, 16))):
            if len(fitting := sorted(title for title in titles if len(_words(title)) in lengths)) >= 150:
                found.append(fitting)
    for seed in range(count if corpora and wordy else 0):
        maker, turn = _Maker(random.Random(seed)), seed // 6
        match seed % 6:
            case 0 | 1:
                yield maker.catalogue(maker.range_names())
            case 2 | 3:
                yield maker.catalogue(maker.sample(corpora[(2 * turn + seed % 2) % len(corpora)]))
            case 4:
                yield maker.terse_catalogue(maker.sample(wordy[turn % len(wordy)]))
            case _:
                yield maker.coded_catalogue()


def _type_names() -> list[str]:
    return sorted(concept.label for concept in load_taxonomy().types.values())


def _words(name: str) -> list[str]:
    return re.findall(r"[^\W_]+", name)


class _Maker:
    """One maker's habits of naming."""

    def __init__(self, chance: random.Random) -> None:
        self.chance = chance
        self.spell = chance.choice(_SPELLINGS)
        self.prefix = chance.choice(["", "", self._code("AAA_")])
        self.sku_shape = chance.choice(_SKU_SHAPES)
        self.by_sku = chance.choice([0, 0, 0, 0.3, 1])
        self.with_sku = chance.random() < 0.15
        self.folders = chance.choice(["", "", "", "series", "format", "product"])
        self.suffixes = chance.sample(_SUFFIXES, chance.choice([1, 1, 2, 4]))
        self.shows_sku = chance.random() < 0.7
        self.listed = chance.choice([0.85, 0.85, 0.85, 0.5])
        self.with_files = chance.choice([0.85, 0.85, 0.85, 0.2])
        self.shorten = chance.choice(_SHORTENINGS) if chance.random() < 0.25 else list
        self.shortened = Counter[tuple[str, ...]]()
        # Names and numbers often begin with the maker's mark, and end in a finish. Files have neither.
        self.brand = chance.choice(["", "", "", self._code("AAAA ").title()])
        self.sku_form = chance.choice(
            ["{}", "{}", self._code("AA-{}"), self._code("1#{}"), "{}-01", self._code("A.{}.##")]
        )
        self.careless = chance.choice([0, 0, 0.1, 0.4])

    def sample(self, titles: list[str]) -> list[str]:
        chance, size = self.chance, self.chance.choice([3, 8, 20, 40, 80])
        start = chance.randrange(len(titles) - size)
        names = titles[start : start + size] if chance.random() < 0.3 else chance.sample(titles, size)
        return names + [f"{name} {chance.choice(_VARIANTS)}" for name in names if chance.random() < 0.15]

    def range_names(self) -> list[str]:
        """Series of siblings that differ in type or variant only."""
        chance = self.chance
        types = chance.sample(_type_names(), 8)
        series = [self._code("AAAAA").title() for _ in range(chance.choice([2, 5, 10, 25]))]
        variants = ["", "", "", *chance.sample(_VARIANTS, 5)]
        return [
            f"{name} {chance.choice(types[: chance.choice([1, 8])])} {chance.choice(variants)}".strip()
            for name in series
            for _ in range(chance.choice([1, 2, 4, 8]))
        ]

    def catalogue(self, names: list[str]) -> Catalogue:
        chance, made = self.chance, Catalogue("made up", [], [], set())
        series: dict[str, list[int]] = {}
        self.shortened = Counter(tuple(self.shorten(_words(name))) for name in set(names))
        for name in {" ".join(sorted(_words(name.lower()))): name for name in names}.values():
            sku, is_listed = self._code(self.sku_shape), chance.random() < self.listed
            if is_listed:
                series.setdefault(_words(name)[0], []).append(len(made.products))
                made.products.append(Names([self.brand + name], [self.sku_form.format(sku)] * self.shows_sku))
            by_sku = chance.random() < self.by_sku
            # A file that nothing ties to its product should stay unlinked.
            is_traceable = self.shows_sku or not by_sku or self.folders == "product"
            for path in self._paths(name, sku, by_sku) if chance.random() < self.with_files else ():
                if is_listed and is_traceable:
                    made.links.add((len(made.products) - 1, len(made.paths)))
                made.paths.append(path)
        for word, members in series.items():
            is_distinct = all(len(_words(made.products[member].names[0])) > 1 for member in members)
            if (
                1 < len(members) < max(5, len(names) // 3)
                and is_distinct
                and len(word) > 3
                and chance.random() < 0.4
            ):
                made.links |= {(member, len(made.paths)) for member in members}
                made.paths.append(
                    self.prefix + self.spell([word, chance.choice(["", "series", "collection"])]) + ".dwg"
                )
        for name in chance.sample(names, 1 + len(names) // 10):
            # A discontinued product of the same type: only its first word differs.
            first, *rest = _words(name)
            if rest and first.isalpha() and len(rest) < 4:
                made.paths.append(self.prefix + self.spell([self._code("AAAAA").title(), *rest]) + ".dwg")
        made.paths += [f"{self.prefix}{stray}.dwg" for stray in chance.sample(_STRAYS, 2)]
        return made

    def terse_catalogue(self, names: list[str]) -> Catalogue:
        """Long shop titles, and files named by a few of their words, the rarest among them."""
        chance, made = self.chance, Catalogue("made up", [], [], set())
        counts = Counter(word for name in names for word in set(_words(name)))
        for name in names:
            if is_listed := chance.random() < 0.85:
                made.products.append(Names([name]))
            words = _words(name)
            chosen = {min(words, key=counts.__getitem__), *chance.sample(words, chance.randint(1, 3))}
            kept = [word for word in dict.fromkeys(words) if word in chosen]
            kept = chance.sample(kept, len(kept)) if self.careless else kept
            self._add(made, kept, [len(made.products) - 1] if is_listed else [])
        return made

    def coded_catalogue(self) -> Catalogue:
        """Technical parts: a family's code and a variant's, with files for a variant, a family or several."""
        chance, made = self.chance, Catalogue("made up", [], [], set())
        family_shape = chance.choice(["AA#", "AA##", "A###", "AAA#"])
        mark = self.brand.upper().replace(" ", "-")
        variant_shape = chance.choice(["A##", "###", "##A-A", "#-AA", "A##H-M"])
        families: dict[str, list[int]] = {
            self._code(family_shape): [] for _ in range(chance.choice([4, 8, 12]))
        }
        for family, members in families.items():
            is_listed = chance.random() < 0.85
            for variant in sorted(
                {self._code(variant_shape) for _ in range(chance.choice([1, 2, 3, 6, 10]))}
            ):
                if is_own := is_listed and chance.random() < 0.85:
                    members.append(len(made.products))
                    made.products.append(Names([f"{mark}{family}-{variant}"]))
                if chance.random() < self.with_files / 2:
                    self._add(made, [family, variant], members[-1:] if is_own else [])
        for _ in range(len(families) * chance.choice([1, 3])):
            chosen = sorted(chance.sample(list(families), chance.choice([1, 1, 2, 3, 4])))
            self._add(made, chosen, [member for family in chosen for member in families[family]])
        return made

    def _add(self, made: Catalogue, words: list[str], owners: list[int]) -> None:
        made.links |= {(owner, len(made.paths)) for owner in owners}
        made.paths.append(f"{self.prefix}{'-'.join(words)}{self.chance.choice(_PARTS)}{self.suffixes[0]}.stp")

    def _paths(self, name: str, sku: str, by_sku: bool) -> Iterator[str]:
        words = _words(name)
        if len(words) > 2 and self.chance.random() < self.careless:
            at = self.chance.randrange(1, len(words))
            words = self.chance.choice(
                [
                    words[:-1],
                    [words[at], *words[:at], *words[at + 1 :]],
                    [*words[:at], words[at][:4], *words[at + 1 :]],
                ]
            )
        # Nobody shortens two products' names to one.
        short = self.shorten(words)
        stem = self.spell(short if self.shortened[tuple(short)] == 1 else words)
        if by_sku:
            stem = sku
        elif self.with_sku:
            stem = f"{sku}_{self.spell(words[:2])}"
        folder = {
            "series": f"Range/{words[0]}/",
            "format": "CAD/DWG/",
            "product": f"Library/{name.replace('/', ' ')}/",
        }
        if self.folders == "product" and self.chance.random() < 0.6:
            stem = self.chance.choice(["model", "top", self._code("A#####")])
        for suffix in self.suffixes:
            yield f"{folder.get(self.folders, '')}{self.prefix}{stem}{suffix}.dwg"

    def _code(self, shape: str) -> str:
        options = {"#": "0123456789", "A": "ABCEFGHKLMNPRSTW"}
        return "".join(self.chance.choice(options.get(mark, mark)) for mark in shape)
