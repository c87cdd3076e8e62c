"""Small labelled sets, put together from parts."""

from itertools import product

THINGS = ["chair", "table", "lamp", "sofa", "shelf", "bench"]
MATERIALS = ["solid oak", "brushed steel", "woven rattan", "cast aluminium", "moulded plywood"]
NAMES = ["Tavola", "Brisa", "Orvo", "Kelda", "Sunda", "Marlo", "Quenta", "Ilvy", "Doran", "Pexo"]
CHORES = [
    "track an order",
    "read our privacy policy",
    "join the newsletter",
    "reset a password",
    "find a job",
]
WAYS = [
    "Click here",
    "Log in",
    "Call our office",
    "Send us an email",
    "Accept all cookies",
    "Fill in the form",
]
DESCRIPTION = (
    "The BYHOLMA armchair is handmade from natural fibres and therefore unique, "
    "with rounded shapes and nicely detailed patterns."
)
FOOTER = "We use cookies to improve your experience. Subscribe to our newsletter and read our privacy policy."


def snippets():
    rows = [
        {"text": f"This {thing} is made of {material} and is easy to clean.", "label": "description"}
        for thing, material in product(THINGS, MATERIALS)
    ]
    rows += [{"text": f"{way} to {chore} today.", "label": "other"} for way, chore in product(WAYS, CHORES)]
    return [row | {"site": f"site{number % 7}"} for number, row in enumerate(rows)]


def passages():
    return [
        {"text": f"We love the {name} {thing} in {MATERIALS[number % 5]}.", "name": name}
        for number, (name, thing) in enumerate(product(NAMES, THINGS[:4]))
    ]


def styled_names():
    return [
        "".join(parts)
        for parts in product(["zu", "qi", "xo", "ky", "vy"], ["kk", "zz", "xx"], ["å", "ø", "y"])
    ]
