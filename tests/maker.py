"""A small manufacturer's site that a test can change between crawls."""

from tests.server import zipped

DWG = b"AC1027\0\0\0\0\0"
MODELS = (
    "Alva Borg Ciro Dano Elin Faro Gala Hedra Isko Juno Kaida Lumo Mira Nilo Orbe Pilar Quill Runa Sora Tavi"
)
KINDS = ["Armchair", "Table", "Stool", "Sofa", "Bench"]
MATERIALS = [
    "solid oak",
    "powder-coated steel",
    "moulded plywood",
    "cast aluminium",
    "oiled walnut",
    "birch",
    "ash",
]
ROOMS = ["lounges", "meeting rooms", "canteens", "libraries", "hotel lobbies", "home offices"]
FOOTER = "<footer><p>All prices include value added tax. Copyright 2026, all rights reserved.</p></footer>"


def html(title, body, head=""):
    return (
        f'<!doctype html><html lang="en"><head><title>{title} | Testwerk</title>{head}</head><body>'
        f'<nav><a href="/">Home</a> <a href="/products">Products</a></nav>'
        f"<main>{body}</main>{FOOTER}</body></html>"
    )


class Maker:
    """Each product has a page and two members in one zip, which the download page offers."""

    def __init__(self, server, count=6):
        self.server, self.url, self.routes = server, server.url + "/", server.routes
        self.names = [f"{model} {KINDS[number % 5]}" for number, model in enumerate(MODELS.split()[:count])]
        self.members = {
            f"{name.replace(' ', '_')}_{view}.dwg": DWG for name in self.names for view in ("2D", "3D")
        }
        self.routes["/"] = html("Welcome", '<h1>Rooms to work in</h1><a href="/downloads">Downloads</a>')
        self.routes["/downloads"] = html("Downloads", '<h1>Downloads</h1><a href="/all.zip">All CAD data</a>')
        self.routes["/all.zip"] = lambda hit: zipped(self.members)
        self.list(self.names)
        for name in self.names:
            self.write(name)

    def path(self, name):
        return "/products/" + name.lower().replace(" ", "-")

    def list(self, names):
        links = "".join(f'<li><a href="{self.path(name)}">{name}</a></li>' for name in names)
        self.routes["/products"] = html("Products", f"<h1>Our products</h1><ul>{links}</ul>")

    def write(self, name, more="", extra="", head=""):
        number = self.names.index(name)
        text = (
            f"The {name} has a frame of {MATERIALS[number % 7]} and a surface that is easy to"
            f" clean, {70 + number} cm high. Its slim, sturdy design makes the {name} comfortable and"
            f" durable in {ROOMS[number % 6]}.{more}"
        )
        body = (
            f'<h1>{name}</h1><img src="/img/{number}.jpg" width="900" alt="{name}">'
            f'<div class="description"><p>{text}</p></div>'
            f"<table><tr><td>Article no.</td><td>TW-{4100 + number}</td></tr></table>{extra}"
        )
        self.routes[self.path(name)] = html(name, body, head)
