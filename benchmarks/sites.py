"""Sample manufacturers of any size, for the benchmarks. No model was trained or tuned on them."""

import random
from itertools import product

from tests.maker import DWG, KINDS, MATERIALS, ROOMS, html
from tests.server import Server, zipped

SYLLABLES = [consonant + vowel for consonant in "bdfgklmnprstv" for vowel in "aeiou"]
PER_OVERVIEW = 50


def product_names(count, seed=0):
    models = ["".join(parts).title() for parts in product(SYLLABLES, repeat=3)]
    chosen = random.Random(seed).sample(models, count)
    return [f"{model} {KINDS[number % len(KINDS)]}" for number, model in enumerate(chosen)]


def description(name, number):
    return (
        f"The {name} has a frame of {MATERIALS[number % len(MATERIALS)]} and is {60 + number % 40} cm high. "
        f"Its slim, sturdy design makes it comfortable and durable in {ROOMS[number % len(ROOMS)]}."
    )


def product_page(name, number, menu=0):
    """With a `menu` of 300 entries it is about as heavy as a real maker's page."""
    entries = "".join(
        f'<li class="nav__item level-{at % 3}"><div>'
        f'<a href="/#range-{at}"><span>Range {at}</span></a></div></li>'
        for at in range(menu)
    )
    body = (
        f'<nav><ul>{entries}</ul></nav><h1>{name}</h1><img src="/img/{number}.jpg" width="900" alt="{name}">'
        f"<div><p>{description(name, number)}</p></div>"
        f"<table><tr><td>Article no.</td><td>TW-{10_000 + number}</td></tr></table>"
        f'<p><a href="/files/{number}.zip">CAD data</a></p>'
    )
    return html(name, body, f"<script>var settings = {[f'option {at}' for at in range(40 * menu)]}</script>")


def serve_maker(count, menu=0, seed=0, address="127.0.0.1"):
    """Each product has a page and a zip; overview pages list them."""
    names = product_names(count, seed)
    routes = {"/": html("Welcome", "<h1>Rooms to work in</h1>")}
    links = []
    for number, name in enumerate(names):
        path, stem = "/products/" + name.lower().replace(" ", "-"), name.replace(" ", "_")
        routes[path] = lambda hit, name=name, number=number: product_page(name, number, menu)
        routes[f"/files/{number}.zip"] = zipped({f"{stem}_{view}.dwg": DWG * 99 for view in ("2D", "3D")})
        links.append(f'<li><a href="{path}">{name}</a></li>')
    for first in range(0, count, PER_OVERVIEW):
        more = f'<a href="/products?from={first + PER_OVERVIEW}">Next</a>' * (first + PER_OVERVIEW < count)
        listed = "".join(links[first : first + PER_OVERVIEW])
        routes[f"/products?from={first}" if first else "/products"] = html(
            "Products", f"<ul>{listed}</ul>{more}"
        )
    return Server(routes, address, poll=60)
