"""Small manufacturers' sites, written for the accuracy gate. No model is trained on them."""

from dataclasses import dataclass, field

ORIGIN = "https://maker.example"
FURNITURE = [
    ("Alder Lounge Chair", "A low chair with a steam-bent ash frame and a loose cushion of wool felt."),
    ("Brook Side Table", "Its round steel top lifts off the three-legged base and serves as a tray."),
    ("Cairn Stool", "Turned from solid beech, this stool stacks six high and has a dished seat."),
    ("Dune Sofa", "A deep sofa with feather-wrapped foam cushions and covers that can be taken off."),
    ("Eyrie Shelf", "The wall shelf is folded from one sheet of aluminium and carries up to 20 kg."),
    ("Ford Bench", "An outdoor bench with slats of oiled larch on two frames of galvanised steel."),
    ("Gill Desk", "A writing desk with a linoleum top, a cable tray and one shallow drawer."),
    ("Holm Pendant", "The opal glass shade is blown by mouth and gives a soft light without glare."),
]
MACHINES = [
    ("Vibration Tester", "It shakes parcels of up to 100 kg on a flat table driven by a servo motor."),
    ("Drop Tester", "A pneumatic arm releases the sample from any set height onto a steel plate."),
    ("Salt Spray Chamber", "The chamber tests coatings for corrosion in a fine, heated mist of brine."),
    ("Tensile Machine", "Two ball screws pull the specimen while a load cell records the force."),
    ("Climate Cabinet", "It holds temperature and humidity steady for long ageing tests of plastics."),
    ("Impact Hammer", "A pendulum strikes the notched bar, and an encoder measures the energy absorbed."),
    ("Abrasion Rig", "Weighted wheels rub the turning sample until the set number of cycles is reached."),
    ("Leak Detector", "It finds pinholes in sealed packs by the decay of a vacuum, without opening them."),
]
MORE = [
    "It is made to order in our own workshop and is delivered fully assembled.",
    "All wearing parts can be replaced with ordinary tools, which gives it a long life.",
    "The compact, sturdy design suits daily use in offices, schools and laboratories.",
]
OTHERS = [
    ("news", "We open a showroom in Leeds", "From March, visitors can see the whole range in the old mill."),
    ("news", "Our apprentices win a prize", "The jury praised the care that the four had taken over a year."),
    (
        "projects",
        "Harbour Library, Bergen",
        "The architects furnished three floors of reading rooms in 2024.",
    ),
    ("projects", "Northgate Campus", "For its new laboratories, the university chose our equipment again."),
    ("support", "Installation manual", "Switch off the mains before you start. Then undo the four screws."),
    ("support", "Planner software", "Download version 4.2 for Windows and follow the installer's steps."),
    ("support", "Load calculator", "Enter the span and the depth to work out the greatest permitted load."),
    ("", "About us", "The company was founded in 1962 and is still run by the same family today."),
    ("", "Contact", "Call us on weekdays between eight and five, or write to us at any time."),
]
FOOTER = "© 2027 Harrow Works Ltd. All rights reserved. We use cookies to improve this website."


@dataclass
class MadePage:
    url: str
    html: str
    name: str | None = None
    """The other fields are set only for a product."""
    description: str = ""
    sku: str | None = None


@dataclass
class Design:
    """Templates for `str.format`, in which a product has a name, a code, a text and a category."""

    things: list
    product: str
    title: str = "{name} | Harrow Works"
    heading: str = "<h1>{name}</h1>"
    top: str = '<a href="/">Harrow Works</a>'
    has_folders: bool = True
    ranges: list = field(default_factory=lambda: ["Home range", "Contract range"])


SPECIFICATION = "<table><tr><td>Width<td>{width} mm<tr><td>Weight<td>{weight} kg</table>"
DESIGNS = {
    "shop": Design(
        FURNITURE,
        '<p class="sku">SKU: {code}</p><div class="product-description"><h3>Description</h3><p>{text}</p>'
        "</div><p>£{width}.00</p><button>Add to cart</button>",
    ),
    "code under the name": Design(MACHINES, "<h3>Product model: {code}</h3><p>{text}</p>" + SPECIFICATION),
    "path as title": Design(
        FURNITURE,
        "<div>{code}</div><div><p>{text}</p></div>" + SPECIFICATION,
        title="Harrow Works: Furniture: {category}: {name}",
        heading='<div class="big"><b>{name}</b></div>',
    ),
    "logo and label as headings": Design(
        MACHINES,
        "<p>Model {code}</p><h2>Introduction</h2><p>{text}</p>" + SPECIFICATION,
        title="Harrow Works",
        heading="<h3>\uf105 {name}</h3>",
        top='<h1><a href="/"><img src="/logo.png" alt="Harrow Works"></a></h1>',
    ),
    "flat and bare": Design(MACHINES, "<p>{text}</p><p>Item no. {code}</p>", has_folders=False),
}


def made_site(design):
    def address(folder, name):
        slug = "-".join(name.lower().replace(",", "").split())
        return f"/{folder}/{slug}" if folder and design.has_folders else f"/{slug}.html"

    def links(entries):
        return "".join(f'<div><img src="{to}.jpg"><a href="{to}">{text}</a></div>' for to, text in entries)

    def page(path, name, body, category="Company", **truth):
        fields = {"name": name, "category": category}
        html = (
            f'<html lang="en"><title>{design.title.format(**fields)}</title><div>{design.top}{menu}</div>'
            f"<div>{design.heading.format(**fields)}{body}</div><div><p>{FOOTER}</p></div>"
        )
        return MadePage(ORIGIN + path, html, name if truth else None, **truth)

    sections = {folder: address("", folder) for folder in ("products", "news", "projects", "support")}
    entries = [*((path, folder.title()) for folder, path in sections.items())]
    entries += [(address("", name), name) for folder, name, _ in OTHERS if not folder]
    menu = " ".join(f'<a href="{path}">{text}</a>' for path, text in entries)
    pages, members = [], {name: [] for name in design.ranges}
    for number, (name, text) in enumerate(design.things):
        code, category, path = f"HW-{410 + 30 * number}", design.ranges[number % 2], address("products", name)
        text = f"{text} {MORE[number % len(MORE)]}"
        body = design.product.format(code=code, text=text, width=400 + 55 * number, weight=4 + number)
        pages.append(page(path, name, f'<img src="{path}.jpg">{body}', category, description=text, sku=code))
        members[category].append((path, name))
    for name, listed in members.items():
        text = f"<p>The {name.lower()} brings together our most durable designs, all built by hand.</p>"
        pages.append(page(address("products", name), name, text + links(listed), "Products"))
    pages += [page(address(folder, name), name, f"<p>{text}</p>") for folder, name, text in OTHERS]
    for folder, path in sections.items():
        listed = [name for own, name, _ in OTHERS if own == folder] or design.ranges
        pages.append(page(path, folder.title(), links((address(folder, name), name) for name in listed)))
    return [*pages, page("/", "Built to last", "<p>Welcome to Harrow Works, makers since 1962.</p>")]
