"""A maker whose products have real models and sizes, which a test can change between crawls."""

from tests.maker import html
from tests.models import chair, shelf, stl, table
from tests.server import Resource, zipped


class Workshop:
    """Each product's page links to its `files`: a name with its content, or with a zip's members."""

    def __init__(self, server):
        self.server, self.url, self.routes = server, server.url + "/", server.routes
        self.names = []

    def add(self, name, files, size=None, more=""):
        slug = name.lower().replace(" ", "-")
        self.names += [name] * (name not in self.names)
        facts = {"Article no.": f"TW-{4100 + self.names.index(name)}"}
        facts |= {
            side: f"{mm} mm" for side, mm in zip(("Width", "Depth", "Height"), size or (), strict=False)
        }
        rows = "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in facts.items())
        links = "".join(f'<p><a href="/cad/{file}">Download CAD data</a></p>' for file in files)
        self.routes[f"/products/{slug}"] = html(
            name,
            f'<div itemscope itemtype="https://schema.org/Product"><h1 itemprop="name">{name}</h1>'
            f'<p itemprop="description">The {name} is made of solid oak, and is easy to keep clean.</p>'
            f"<table>{rows}</table>{more}{links}</div>",
        )
        self.offer(files)
        items = (
            f'<li><a href="/products/{one.lower().replace(" ", "-")}">{one}</a></li>' for one in self.names
        )
        self.routes["/products"] = html("Products", f"<h1>Our products</h1><ul>{''.join(items)}</ul>")
        self.routes.setdefault("/", html("Welcome", "<h1>Rooms to work in</h1>"))

    def offer(self, files):
        for file, content in files.items():
            is_zip = isinstance(content, dict)
            self.routes[f"/cad/{file}"] = zipped(content) if is_zip else Resource(content, "model/stl")

    def stock(self):
        self.add("Alva Chair", {"alva.stl": stl(chair())}, (450, 480, 850))
        self.add("Borg Chair", {"borg.stl": stl(chair(480, 520, 800) / 10)}, (480, 520, 800))
        self.add("Ciro Table", {"ciro.zip": {"3D/ciro.stl": stl(table()), "ciro.rfa": b"not a family"}})
        self.add("Dano Shelf", {"dano.stl": stl(shelf())})
        return self

    def fetched(self):
        """The CAD files that were asked for since the last call."""
        paths = [path.removeprefix("/cad/") for path in self.server.paths if path.startswith("/cad/")]
        self.server.hits.clear()
        return list(dict.fromkeys(paths))
