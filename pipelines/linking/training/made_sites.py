"""Sites made up around a catalogue's products and files, with the habits and the traps of real ones."""

import random
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from cadscout.pipelines.cad.name_words import telling_words, without_extension
from cadscout.pipelines.cad.records import Downloads, File, FileLink, Member
from cadscout.pipelines.extract.cues import cues
from cadscout.pipelines.items import Product
from cadscout.pipelines.linking.training.catalogues import Catalogue
from cadscout.pipelines.linking.training.sites import LabelledSite
from cadscout.pipelines.settle.records import Found, Place

ORIGIN = "https://maker.example"
OTHER_PAGES = ("", "about", "contact", "news", "imprint")
_BUTTONS = ("DWG", "CAD data", "Download", "3D model", "Plan view", "Mounting bracket", "")
_REMARKS = ("plan", "side view", "oak", "models to download", "2024", "all sizes", "by Anna Berg", "new")
_AIDS = ("material library", "symbols", "textures", "complete range", "title block", "cad_2024", "planning")


@dataclass(slots=True, eq=False)
class _Thing:
    """A product. One that is not listed has files, and a page that is gone or was not recognised."""

    name: str
    sku: str | None
    url: str
    is_listed: bool
    paths: list[str]
    urls: list[str] = field(default_factory=list)
    is_sharing: bool = False


class SiteMaker:
    """One maker's habits. Each is drawn by chance, so that no two signs always come together."""

    def __init__(self, catalogue: Catalogue, seed: int) -> None:
        self.chance = chance = random.Random(seed)
        self.site = LabelledSite(catalogue.name)
        self.opaque = chance.choice([0, 0, 0, 0.3, 1])
        self.zipped = chance.choice([0, 0, 0.5, 1])
        self.labelled = chance.choice([0, 0, 0.5, 1])
        self.things = self._things(catalogue)
        self.listed = [thing for thing in self.things if thing.is_listed]

    def make(self) -> LabelledSite:
        layouts = [self._own_pages] * 5 + [self._download_area] * 2
        layouts += [self._one_archive, self._series_lists, self._series_lists, self._compatibility_tables]
        main = self.chance.choice(layouts)
        main()
        if main == self._own_pages:
            extras = self._download_area, self._teasers, self._shared_files, self._misleading_names
            for extra in (*extras, self._accessories):
                if self._happens(0.5):
                    extra()
        elif main == self._download_area and self._happens(0.4):
            self._teasers()
        if self._happens(0.5):
            self._site_wide_file()
        for thing in self.listed:
            product = Product(id=thing.url, url=thing.url, name=thing.name, sku=thing.sku)
            self.site.found.append(Found(product, [Place(thing.url)]))
        return self.site

    def _things(self, catalogue: Catalogue) -> list[_Thing]:
        chance, paths, owners = self.chance, defaultdict[int, list[str]](list), defaultdict(list)
        for product, path in sorted(catalogue.links):
            owners[path].append(product)
        for path, (product, *others) in owners.items():
            paths[product] += [catalogue.paths[path].rpartition("/")[2]] * (not others)
        numbers = [n for n in range(len(catalogue.products)) if paths[n] or self._happens(0.1)] or [0]
        order = sorted(numbers, key=lambda number: catalogue.products[number].names[0])
        count = chance.choice([1, 2, 3, 3, 5, 8, 15, 30])
        start = chance.randrange(max(1, len(order) - count))
        chosen = (
            order[start : start + count]
            if self._happens(0.6)
            else chance.sample(order, min(count, len(order)))
        )
        folder, is_foreign, gone = (
            chance.choice(["/p", "/p", ""]),
            self._happens(0.12),
            chance.choice([0, 0.15, 0.3]),
        )
        # Some makers offer each product in many formats and sizes, under numbers.
        things, further = (
            [],
            chance.choice([4, 12]) if self.opaque == 1 and count < 15 and self._happens(0.6) else 0,
        )
        for number in chosen:
            names = catalogue.products[number]
            slug = "-".join(re.findall(r"\w+", names.names[0].lower())) if self._happens(0.8) else "item"
            # In another script, only a page's address still has the words of its files.
            name = (
                "".join(chr(chance.randrange(0x4E00, 0x9000)) for _ in range(4))
                if is_foreign
                else names.names[0]
            )
            own = chance.sample(paths[number], min(len(paths[number]), chance.choice([1, 2, 3])))
            own = [
                f"{chance.randrange(10**5, 10**7)}.dwg" if self._happens(self.opaque) else path
                for path in own
            ]
            own += [f"{chance.randrange(10**4, 10**7)}.dwg" for _ in range(further if own else 0)]
            url = f"{ORIGIN}{folder}/{slug}-{number}"
            things.append(_Thing(name, next(iter(names.skus), None), url, not self._happens(gone), own))
        return things

    def _happens(self, probability: float) -> bool:
        return self.chance.random() < probability

    def _file(self, name: str, members: dict[str | None, Sequence[_Thing]], folder: str = "files") -> str:
        """`members` gives the owners of each; a loose file has the member None."""
        url = f"{ORIGIN}/{folder}/{len(self.site.files)}x/{name}"
        self.site.files[url] = File(
            url=url, name=name, members=[Member(path, "dwg", None, None) for path in members]
        )
        self.site.right |= {
            (one.url, url, path) for path in members for one in members[path] if one.is_listed
        }
        return url

    def _files_of(self, thing: _Thing, owners: Sequence[_Thing] = ()) -> list[str]:
        owners = owners or [thing]
        if thing.paths and not thing.urls:
            if self._happens(self.zipped):
                name = self.chance.choice([without_extension(thing.paths[0]), "cad"])
                part = self.chance.choice(["bracket.dwg", "top.dwg", f"{thing.name.split()[0]}_cushion.dwg"])
                members = [*thing.paths, *[part] * self._happens(0.3)]
                thing.urls = [self._file(f"{name}.zip", dict.fromkeys(members, owners))]
            else:
                thing.urls = [self._file(path, {None: owners}) for path in thing.paths]
        return thing.urls

    def _hang(self, page: str, url: str, label: str | None = None, **fields: Any) -> None:
        button = self.chance.choice(_BUTTONS)
        text = f"{label} {button}" if label and self._happens(0.4) else button
        link = FileLink(url, text, f"{label or ''} {button}".strip(), **fields)
        link.titles = [link.heading] * bool(link.heading)
        self.site.downloads.setdefault(page, Downloads()).files.append(link)

    def _offer(self, host: _Thing, url: str, label: str | None = None) -> None:
        """Plainly on a product's page, though perhaps in one box with a link to something else."""
        heading = self.chance.choice([host.name, "Downloads", ""])
        label = label if self._happens(self.labelled) else None
        others = [self.chance.choice(self.things).url] if self._happens(0.03) else []
        self._hang(host.url, url, label, heading=heading, neighbours=others)

    def _own_pages(self) -> None:
        for thing in self.things:
            for url in self._files_of(thing) if thing.is_listed or self._happens(0.5) else ():
                self._offer(thing, url, thing.name)

    def _teasers(self) -> None:
        heading = self.chance.choice(["You may also like", "Related products", "Combine it", ""])
        is_linked = self._happens(0.8 if cues(heading) else 0.97)
        for host, shown in zip(self.things, self.things[1:] + self.things[:1], strict=True):
            if self._happens(0.1):
                # A version of the product whose page is gone.
                name = f"{host.name} {self.chance.choice(['Outdoor', 'Classic', 'XL'])}"
                path = f"{self.chance.randrange(10**6) if self._happens(self.opaque) else name}.dwg"
                shown = _Thing(name, None, f"{host.url}-old", False, [path])
            for url in self._files_of(shown)[:1] if host is not shown else ():
                label = shown.name if self._happens(0.7) else "More"
                self._hang(host.url, url, label, heading=heading, neighbours=[shown.url] * is_linked)

    def _download_area(self) -> None:
        style = self.chance.choice(["row", "row", "heading", "link", "bare", "folder"])
        for thing in self.things:
            name = thing.sku if thing.sku and self._happens(0.2) else self._reworded(thing)
            if style == "folder":
                thing.urls = thing.urls or [
                    self._file(p, {None: [thing]}, f"cad/{name}") for p in thing.paths
                ]
            for url in self._files_of(thing):
                self._hang(
                    f"{ORIGIN}/downloads",
                    url,
                    name if style == "row" or (style == "link" and self._happens(0.7)) else None,
                    heading=name if style == "heading" else "Downloads",
                    neighbours=[thing.url] * (style == "link"),
                )

    def _reworded(self, thing: _Thing) -> str:
        """A download area seldom has a product's very name."""
        words = thing.name.split()
        stem = without_extension(thing.paths[0]) if thing.paths and not self.opaque else thing.name
        shorter = " ".join(words[:-1]) if len(words) > 2 else thing.name
        return self.chance.choice(
            [thing.name, stem, shorter, *[f"{thing.name} {self.chance.choice(_REMARKS)}"] * 2]
        )

    def _archive(self, things: Sequence[_Thing], name: str) -> str:
        members: dict[str | None, Sequence[_Thing]] = {p: [thing] for thing in things for p in thing.paths}
        # It may hold a symbol, or a sibling that has no page.
        strays = "north_arrow", f"{name}_{self.chance.choice(['Stool', 'Bench', 'Mirror', 'Sofa'])}"
        members |= {f"{stray}.dwg": [] for stray in strays if len(things) > 1 and self._happens(0.6)}
        return self._file(f"{name}.zip", members)

    def _one_archive(self) -> None:
        url = self._archive(self.things, "cad")
        pages = [thing.url for thing in self.things] * self._happens(0.5)
        for page in [f"{ORIGIN}/{page}" for page in OTHER_PAGES[: self.chance.choice([1, 5])]] + pages:
            self._hang(page, url)

    def _series(self) -> list[list[_Thing]]:
        """Products whose names begin alike."""
        groups = defaultdict(list)
        for thing in self.things:
            groups[thing.name.split()[0].split("-")[0]].append(thing)
        return list(groups.values())

    def _series_lists(self) -> None:
        """Each page of a series offers the files of all its products, loose or in one archive."""
        for series in self._series():
            if self._happens(0.5) and not self.opaque:
                offered = [(self._archive(series, series[0].name.split()[0]), None)]
            else:
                self.labelled = 1 if self.opaque else self.labelled
                offered = [(url, thing.name) for thing in series for url in self._files_of(thing)]  # type: ignore[misc]
            for host in series:
                for url, label in offered:
                    self._offer(host, url, label)

    def _shared_files(self) -> None:
        """One drawing serves several products. It is named for one of them, for their series, or for none."""
        groups = [series for series in self._series() if len(series) > 1]
        groups += [self.chance.sample(self.things, 2) for _ in range(2 if len(self.things) > 1 else 0)]
        for group in self.chance.sample(groups, min(1 + len(self.things) // 4, len(groups))):
            first = self.chance.choice(group)
            if self._happens(0.6) and first.urls:
                # The others have no drawing of their own, since this one is theirs too.
                guests = [one for one in group if one is not first][:3]
                guests = [one for one in guests if not one.is_sharing]
                self._withdraw(guests if self._happens(0.9) else [])
                for one in (first, *guests):
                    one.is_sharing = True
                urls, label = first.urls, first.name
                members = [(url, member.path) for url in urls for member in self.site.files[url].members]
                self.site.right |= {(one.url, *pair) for one in guests if one.is_listed for pair in members}
            else:
                name = self.chance.choice([first.name.split()[0], str(self.chance.randrange(10**6))])
                guests, urls, label = group, [self._file(f"{name}.dwg", {None: group})], None
            for guest in guests:
                for url in urls:
                    self._offer(guest, url, label)

    def _withdraw(self, things: Sequence[_Thing]) -> None:
        things = [thing for thing in things if not thing.is_sharing]
        gone = {url for thing in things for url in thing.urls}
        for downloads in self.site.downloads.values():
            downloads.files = [link for link in downloads.files if link.url not in gone]
        self.site.right = {pair for pair in self.site.right if pair[1] not in gone}
        for thing in things:
            thing.urls, thing.paths = [], []

    def _misleading_names(self) -> None:
        """A file of one product is named for a part that it is built from, or was copied from a sibling's."""
        for _ in range(1 + len(self.things) // 8 if len(self.things) > 1 else 0):
            host, other = self.chance.sample(self.things, 2)
            word = self.chance.choice(sorted(telling_words(other.name)) or ["part"])
            name = self.chance.choice([other.name, f"{other.name} module", f"{word}_3d", other.sku or word])
            # Now and then it really is the other's, and only shown with this one.
            owner = other if name == other.name and self._happens(0.3) else host
            self._withdraw([host] * self._happens(0.6))
            self._offer(host, self._file(f"{name}.dwg", {None: [owner]}))

    def _accessories(self) -> None:
        """A product's page offers its own drawing in a row that lists what the product fits."""
        host = self.chance.choice(self.things)
        self._withdraw([host])
        name = f"{host.name if self._happens(0.8) else 'drawing'}.dwg"
        fits = [
            one.url
            for one in self.chance.sample(self.things, min(self.chance.choice([1, 3]), len(self.things)))
            if one is not host
        ]
        self._hang(host.url, self._file(name, {None: [host]}), "Fits", neighbours=fits)

    def _compatibility_tables(self) -> None:
        """A page for each series has its files, beside links to the products that they show."""
        chance = self.chance
        for number, series in enumerate(self._series()):
            title = chance.choice([series[0].name.split()[0], chance.choice(series).name])
            page = f"{ORIGIN}/{chance.choice(['cad', 'cad', 's'])}/{number}"
            if self._happens(0.25):
                self.listed.append(_Thing(f"{title} series", None, page, True, []))
            owners = chance.sample(series, chance.randint(1, len(series)))
            owners += [chance.choice(self.things)] * self._happens(0.3)
            heading = chance.choice(["Data", title])
            for ending in ("3D", "dimension"):
                name = f"{number if self._happens(self.opaque) else title}-{ending}.dwg"
                url = self._file(name, {None: owners})
                self._hang(page, url, heading=heading, neighbours=[owner.url for owner in owners])

    def _site_wide_file(self) -> None:
        """In the footer of every page, or in the template of the products' pages."""
        name = self.chance.choice(_AIDS)
        url = self._file(f"{name}.zip", {f"{self.chance.choice([name, 'materials'])}.dwg": []})
        pages = [f"{ORIGIN}/{page}" for page in OTHER_PAGES[: self.chance.choice([2, 5])]]
        is_in_footer = len(self.things) < 5 or self._happens(0.6)
        for page in [thing.url for thing in self.things] + pages * is_in_footer:
            self._hang(page, url, name if self._happens(0.5) else None)
