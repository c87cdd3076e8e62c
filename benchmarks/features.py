"""What `python -m benchmarks` times. Each feature yields its cost through each of its interfaces."""

import gc
import json
import sys
import threading
import time
from functools import cached_property
from pathlib import Path

import httpx

import cadscout
from benchmarks.meter import CADSCOUT, Cost, measure
from benchmarks.sites import description, product_names, product_page, serve_maker
from cadscout.web.server import WebServer
from tests.maker import DWG
from tests.server import zipped

MENU = 100
ROOT = Path(__file__).parents[1]
FOLLOWER = """
from scrapy.spiders import CrawlSpider, Rule
class Follower(CrawlSpider):
    name, rules, start_urls = "follower", (Rule(),), [{url!r}]
    custom_settings = {{"TELNETCONSOLE_ENABLED": False, "REMOTE_CONTROL_ENABLED": False}}
"""
FEATURES = {}


def feature(function):
    FEATURES[function.__name__.replace("_", "-")] = function
    return function


def call(job):
    """Over HTTP, this counts the client too."""
    # Else a collection would search the benchmark's own pages and texts.
    gc.collect()
    gc.freeze()
    began, wall = time.process_time(), time.monotonic()
    job()
    return Cost(time.process_time() - began, 0, time.monotonic() - wall, "")


class Workload:
    """A maker of `size` products, and what follows from it."""

    def __init__(self, folder, size):
        self.folder, self.size = folder, size
        self.names = product_names(size)
        self.texts = [description(name, number) for number, name in enumerate(self.names)]
        self.site = serve_maker(size, MENU)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if "client" in vars(self):
            self.client.close()
            self._web.stop()
            self._thread.join()
        if "catalog" in vars(self):
            self.catalog.close()

    def command(self, *words):
        return "CLI", measure([*CADSCOUT, *words], self.folder)

    def on_catalog(self, *words):
        return self.command(*words, "--catalog", self.catalog.database.location)

    def scrapy(self, *words):
        return measure([sys.executable, "-m", "scrapy", *words], self.folder)

    def write(self, name, rows):
        (self.folder / name).write_text("".join(json.dumps(row) + "\n" for row in rows))
        return name

    def get(self, path, **query):
        return "HTTP", call(lambda: self.client.get(path, params=query).raise_for_status())

    def post(self, path, bodies):
        return "HTTP", call(lambda: [self.client.post(path, json=body).raise_for_status() for body in bodies])

    @cached_property
    def catalog(self):
        """With a second maker, so that products have alternatives."""
        if not (self.folder / "cadscout.db").exists():
            self.command("crawl", self.site.url, "-o", "items.jsonl")
        self.command("crawl", serve_maker(10, seed=1).url, "-o", "items.jsonl")
        return cadscout.Catalog("cadscout.db")

    @cached_property
    def product(self):
        return self.catalog.search(self.names[-1])[0]

    @cached_property
    def client(self):
        self._web = WebServer(self.catalog)
        self._thread = threading.Thread(target=self._web.run)
        self._thread.start()
        client = httpx.Client(base_url=self._web.url, timeout=600)
        client.get("/")
        return client


@feature
def start_up(load):
    yield "CLI, `--help`", load.command("--help")[1]
    (load.folder / "one.html").write_text(product_page(load.names[0], 0, MENU))
    yield "CLI, one page", load.command("extract", "one.html")[1]


@feature
def crawl(load):
    url = load.site.url
    yield load.command("crawl", url, "-o", "items.jsonl")
    yield "CLI, again", load.command("crawl", url, "-o", "items.jsonl")[1]
    script = f"import cadscout; cadscout.crawl([{url!r}], 'items.jsonl', catalog='python.db')"
    yield "Python", measure([sys.executable, "-c", script], load.folder)
    spider = ["runspider", ROOT / "crawler" / "spider.py", "-a", f"url={url}", "-L", "ERROR"]
    yield "Scrapy spider", load.scrapy(*spider, "-O", "items.jsonl", "-s", "CADSCOUT_CATALOG=spider.db")
    (load.folder / "follower.py").write_text(FOLLOWER.format(url=url))
    follower = ["runspider", "follower.py", "-O", "items.jsonl", "-L", "ERROR"]
    yield "a plain spider", load.scrapy(*follower)
    yield (
        "the same with the add-on",
        load.scrapy(*follower, "-s", 'ADDONS={"cadscout.Addon": 500}', "-s", "CADSCOUT_CATALOG=addon.db"),
    )


@feature
def extract(load):
    pages = [
        {"html": product_page(name, at, MENU), "url": f"https://maker.example/products/{at}"}
        for at, name in enumerate(load.names)
    ]
    for at, page in enumerate(pages):
        (load.folder / f"{at}.html").write_text(page["html"])
    rows = [{"url": page["url"], "file": f"{at}.html"} for at, page in enumerate(pages)]
    yield load.command("extract", "--list", load.write("pages.jsonl", rows))
    yield "Python", call(lambda: [cadscout.extract(**page) for page in pages])
    yield load.post("/api/extract", pages)


@feature
def long_page(load):
    """Ten blocks for each product."""
    html = f"<h1>{load.names[0]}</h1>" + "".join(f"<div><p>{text}</p></div>" for text in load.texts * 10)
    yield "Python", call(lambda: cadscout.extract(html, "https://maker.example/long"))


@feature
def classify(load):
    """Twenty texts for each product."""
    texts = load.texts * 20
    file = load.write("texts.jsonl", [{"text": text} for text in texts])
    batches = [{"texts": texts[at : at + 1000]} for at in range(0, len(texts), 1000)]
    for task, function in (
        ("description", cadscout.classify_description),
        ("split", cadscout.find_descriptions),
        ("names", cadscout.find_names),
        ("category", cadscout.classify_category),
    ):
        yield f"CLI, {task}", load.command("classify", task, file)[1]
        yield f"Python, {task}", call(lambda function=function: function(texts))
        yield f"HTTP, {task}", load.post(f"/api/classify/{task}", batches)[1]
    names = load.names * 20
    yield (
        "CLI, party",
        load.command("classify", "party", load.write("names.jsonl", [{"text": name} for name in names]))[1],
    )
    yield "Python, party", call(lambda: cadscout.classify_party(names))
    yield "HTTP, party", load.post("/api/classify/party", [{"texts": load.names}] * 20)[1]


@feature
def link(load):
    """One archive, with twenty members for each product."""
    products = [{"id": str(at), "name": name} for at, name in enumerate(load.names)]
    paths = [f"{name}/{name}_v{view}.dwg" for name in load.names for view in range(20)]
    (load.folder / "all.zip").write_bytes(zipped(dict.fromkeys(paths, DWG)).body)
    yield load.command("link", load.write("products.jsonl", products), "all.zip")
    yield (
        "Python",
        call(lambda: list(cadscout.link(products, [{"id": path, "path": path} for path in paths]))),
    )


@feature
def settle(load):
    yield load.on_catalog("settle")
    yield "Python", call(lambda: cadscout.settle(load.catalog))


@feature
def export(load):
    yield load.on_catalog("export", "-o", "all.csv")
    yield "Python", call(lambda: cadscout.export(load.catalog.products(), "all.jsonl"))
    yield load.get("/api/products", limit=100)


@feature
def changes(load):
    yield load.on_catalog("changes", "--since", "1d")
    yield "Python", call(lambda: list(load.catalog.changes()))
    yield load.get("/changes")


@feature
def status(load):
    yield load.on_catalog("status")
    yield load.get("/sites")


@feature
def search(load):
    query = load.names[-1][:-1]
    yield load.on_catalog("search", query)
    yield "Python", call(lambda: load.catalog.search(query, facets=True))
    yield load.get("/", q=query)


@feature
def similar(load):
    yield load.on_catalog("similar", load.product.id)
    yield "Python", call(lambda: cadscout.similar(load.catalog, load.product.id))
    yield "HTTP, product page", load.get(f"/products/{load.product.id}")[1]


@feature
def download(load):
    yield load.on_catalog("download", load.product.id)
    files = load.client.get(f"/api/products/{load.product.id}/files").json()
    yield load.get(files[0]["download"])


@feature
def edit(load):
    """One product is renamed to its article number, and all others learn that. Then each edit is undone."""
    product, review = load.product, cadscout.Review(load.catalog)

    def undo():
        review.undo(review.decisions()[-1].id)
        review.learn()

    yield load.on_catalog("edit", product.id, "--name", product.sku)
    undo()
    yield "Python", call(lambda: cadscout.edit(load.catalog, product.id, name=product.sku))
    undo()
    yield "Python, a page", call(lambda: cadscout.edit(load.catalog, product.id, is_product=False))
    undo()
    yield "HTTP, the edit", load.post("/api/edits", [{"product": product.id, "name": product.sku}])[1]
    yield "HTTP, its lesson", load.get(f"/api/review/decisions/{review.decisions()[-1].id}/effects")[1]
    undo()


@feature
def review(load):
    """A decision for every tenth product, on a site where each has a file that names none."""
    count = load.size // 10
    site = serve_maker(load.size // 10 + 3, seed=2)
    site.routes["/library.zip"] = zipped({f"unnamed/{at}x{at}.dwg": DWG for at in range(3 * count)})
    site.routes["/"] += '<a href="/library.zip">CAD library</a>'
    cadscout.crawl([site.url], "more.jsonl", catalog=load.catalog.database.location)
    queue = cadscout.Review(load.catalog, kind="file")

    def unanswered():
        return [question.id for question in queue.questions(count)]

    rows = [{"id": question, "answer": "no"} for question in unanswered()]
    yield load.on_catalog("review", "import", load.write("answers.jsonl", rows))
    questions = unanswered()
    yield "Python", call(lambda: [queue.decide(question, "reject") for question in questions])
    yield load.post("/api/review/decisions", [{"question": one, "answer": "reject"} for one in unanswered()])
