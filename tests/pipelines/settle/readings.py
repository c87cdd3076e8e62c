"""Stored pages with the scores that a test gives them, so that no retraining moves a result."""

from cadscout.pipelines.cad.records import Downloads, FileLink
from cadscout.pipelines.extract.records import Candidate, Reading
from cadscout.pipelines.settle.products import find_products
from cadscout.pipelines.settle.records import StoredPage

SITE = "https://maker.example"
H1, TITLE, BODY, ASIDE = range(1, 5)
NAMES = ["Aalto", "Birch", "Cedar", "Delta", "Ember", "Fjord", "Grove", "Heath", "Inlet", "Jetty"]


def about(name):
    return f"{name} is a piece of furniture that is made in solid oak and finished with oil."


def page(path, name, product=0.95, *, text=None, links=(), files=(), layout=None, **fields):
    """`name` and `text` are a string, or a list of (text, probability, place)."""
    names = [(name, 0.9, H1)] if isinstance(name, str) else name
    text = (about(names[0][0]) if product > 0.2 else "") if text is None else text
    snippets = ([(text, 0.9, BODY)] if text else []) if isinstance(text, str) else text
    layout = layout or ("product" if product > 0.5 else "plain")
    fields.setdefault("language", "en")
    if "canonical" in fields:
        fields["canonical"] = SITE + fields["canonical"]
    fields["translations"] = {tag: SITE + to for tag, to in fields.get("translations", {}).items()}
    reading = Reading(
        url=SITE + path,
        product_probability=product,
        template=[*range(10), *(hash((layout, n)) for n in range(20))],
        names=[Candidate(*name) for name in names],
        snippets=[Candidate(*(*snippet, block)[:4]) for block, snippet in enumerate(snippets)],
        **fields,
    )
    files = [file if isinstance(file, FileLink) else FileLink(SITE + file) for file in files]
    return StoredPage(reading, Downloads(files), [(SITE + to, label) for to, label in links])


def surroundings():
    return [page(path, path.title(), 0.03) for path in ("/", "/about", "/contact", "/imprint")]


def others(count=6):
    return [page(f"/p/{name.lower()}", name) for name in NAMES[-count:]] + surroundings()


def found(pages, **options):
    ordered = sorted(pages, key=lambda stored: stored.reading.url)
    return find_products(lambda: iter(ordered), **options)


def products(pages, **options):
    """By the path of their leading page."""
    return {one.product.url.removeprefix(SITE): one.product for one in found(pages, **options)}
