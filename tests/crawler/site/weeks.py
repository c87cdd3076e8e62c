"""A manufacturer's site that lives through weeks of events, and knows what really happened in each."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import count, product

from tests.maker import DWG, KINDS, MATERIALS, MODELS, ROOMS, html
from tests.server import Resource, redirect, zipped

NOTICES = [
    Resource(status=500),
    html("Site maintenance", "<h1>Site maintenance</h1><p>We will be back in a few minutes.</p>"),
    html("Hetkinen", "<h1>Hetkinen</h1><p>Palaamme pian.</p>"),
    Resource("Upstream timed out", "text/plain"),
    redirect("/sorry"),
]
CONTACT = '<a href="/contact">Contact</a>'
ODD_FILES = ["qqq.dwg", "xzx.dwg", "jjz.dwg", "zzq.dwg"]
"""They name no product, so each is a question."""


@dataclass
class Article:
    number: int
    name: str
    path: str
    height: int = 70
    drawing: int = 0
    """Counts the revisions of its member of the archive."""
    is_dead: bool = False
    """Its loose file answers 404."""
    is_listed: bool = True
    former: dict = field(default_factory=dict)
    """What its former addresses answer."""

    @property
    def sku(self):
        return f"TW-{4100 + self.number}"

    def page(self):
        text = (
            f"The {self.name} has a frame of {MATERIALS[self.number % 7]} and is easy to clean,"
            f" {self.height} cm high. Its slim, sturdy design makes the {self.name} comfortable and durable"
            f" in {ROOMS[self.number % 6]}."
        )
        body = (
            f'<h1>{self.name}</h1><img src="/img/{self.number}.jpg" width="900" alt="{self.name}">'
            f'<div class="description"><p>{text}</p></div>'
            f"<table><tr><td>Article no.</td><td>{self.sku}</td></tr></table>"
            f'<h2>Downloads</h2><p><a href="/files/{self.sku}.dwg">DWG</a></p>'
        )
        return html(self.name, body)


class LivingSite:
    """`live_a_week` gives, by article number, the status or the changed fields that a crawl must report."""

    def __init__(self, server, store, random, size=8):
        self._server, self._store, self._random = server, store, random
        self._names = (f"{model}{ending}" for ending, model in product(["", "no", "li"], MODELS.split()))
        self._numbers, self._folder, self._week, self._packing = count(), "/products", 0, 0
        self.url, self.articles, self.gone = server.url + "/", [], []
        self._news = defaultdict(set)
        for _ in range(size):
            self._launch()
        self._publish()

    def live_a_week(self):
        self._week, self._news, choice = self._week + 1, defaultdict(set), self._random.choice
        outage = choice([None, None, "pages", "all pages", "lists", "store"])
        count_hit = {"pages": 2, "all pages": len(self.articles)}.get(outage, 0)
        hit = self._random.sample(self.articles, count_hit)
        # An event is only put where this week's outage cannot hide it.
        events = [self._edit, self._toggle_link, self._remove, self._move, self._rename, self._unlist]
        events += [self._revise_drawing] * (outage not in ("store", "lists"))
        visible = [one for one in self.articles if one not in hit]
        for article in self._random.sample(visible, min(3, len(visible))):
            choice(events)(article, outage is None)
        if outage is None:
            choice([self._launch, self._bring_back, self._move_all])()
        self._packing += self._random.random() < 0.4
        self._publish()
        self._break(outage, hit)
        return dict(self._news)

    def _edit(self, article, _):
        article.height += 1
        self._news[article.sku].add("description")

    def _revise_drawing(self, article, _):
        article.drawing += 1
        self._news[article.sku].add("cad_files")

    def _toggle_link(self, article, _):
        article.is_dead = not article.is_dead
        self._news[article.sku].add("cad_files")

    def _unlist(self, article, _):
        article.is_listed = not article.is_listed

    def _move(self, article, is_calm):
        """Without a redirect, only a list can lead to the new address."""
        is_redirected = not (is_calm and article.is_listed) or self._random.random() < 0.6
        article.former[article.path] = "redirect" if is_redirected else None
        article.path = f"{self._folder}/{article.name.lower().replace(' ', '-')}-{next(self._numbers)}"
        self._news[article.sku].add("url")

    def _move_all(self):
        self._folder = f"/products/w{self._week}"
        for article in self.articles:
            if "url" not in self._news.get(article.sku, ()):
                self._move(article, is_calm=True)

    def _rename(self, article, is_calm):
        article.name = f"{next(self._names)} {KINDS[article.number % 5]}"
        self._news[article.sku] |= {"name", "description"}
        self._move(article, is_calm)

    def _remove(self, article, is_calm):
        if len(self.articles) > 6:
            self.articles.remove(article)
            self.gone.append(article)
            farewell = html(
                article.name, f"<h1>{article.name}</h1><p>This product is no longer available.</p>"
            )
            answers = [None, Resource(status=410), redirect("/", 301), farewell] + ["successor"] * is_calm
            article.former[article.path] = self._random.choice(answers)
            self._news[article.sku] = {"removed"}

    def _launch(self):
        number = len(self.articles) + len(self.gone)
        name = f"{next(self._names)} {KINDS[number % 5]}"
        self.articles.append(Article(number, name, f"{self._folder}/{name.lower().replace(' ', '-')}"))
        self._news[self.articles[-1].sku] = {"new"}

    def _bring_back(self):
        if earlier := [one for one in self.gone if one.sku not in self._news]:
            self.gone.remove(article := earlier[0])
            self.articles.append(article)
            article.is_listed = True
            self._news[article.sku] = {"new"}

    def _publish(self):
        routes = self._server.routes
        routes.clear()
        for article in self.gone + self.articles:
            leads = {"redirect": article.path, "successor": self.articles[0].path}
            for path, answer in filter(lambda entry: entry[1], article.former.items()):
                routes[path] = redirect(leads[answer], 301) if answer in list(leads) else answer
        for article in self.articles:
            routes[article.path] = article.page()
            if not article.is_dead:
                etag = {"ETag": f'"deploy-{self._week // 3}"'}
                body = DWG + article.sku.encode() + bytes(20_000)
                routes[f"/files/{article.sku}.dwg"] = Resource(body, "application/octet-stream", headers=etag)
        for half in (0, 1):
            listed = [one for one in self.articles if one.is_listed and one.number % 2 == half]
            links = "".join(f'<li><a href="{one.path}">{one.name}</a></li>' for one in listed)
            routes[f"/range/{half}"] = html("Our range", f"<h1>Our range</h1><ul>{links}</ul>{CONTACT}")
        lists = '<a href="/range/0">Indoor</a> <a href="/range/1">Outdoor</a>'
        routes["/products"] = html("Products", f"<h1>Our products</h1>{lists}")
        routes["/"] = html("Welcome", '<h1>Rooms to work in</h1><a href="/downloads">Downloads</a>')
        routes["/sorry"] = html("Hetkinen", "<h1>Hetkinen</h1>")
        signed = f"{self._store.url}/all.zip?Expires={self._week}&amp;Signature=s{self._week}"
        routes["/downloads"] = html("Downloads", f'<h1>Downloads</h1><a href="{signed}">All CAD data</a>')
        members = {f"{one.sku}_3D.dwg": f"{one.sku} {one.drawing}" for one in self.articles}
        members |= {name: name for name in ODD_FILES}
        self._store.routes["/all.zip"] = zipped(
            {f"CAD_{self._packing}/{name}": DWG + mark.encode() for name, mark in members.items()}
        )

    def _break(self, outage, hit):
        notice = self._random.choice(NOTICES)
        self._server.routes |= {article.path: notice for article in hit}
        if outage == "lists":
            self._server.routes["/range/0"] = html("Our range", "<h1>Our range</h1><p>Nothing to show.</p>")
            self._server.routes[self._random.choice(["/range/1", "/downloads"])] = notice
        elif outage == "store":
            self._store.routes["/all.zip"] = Resource(status=502)
