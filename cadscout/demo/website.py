"""The pages and files of the sample site, by path."""

import io
import zipfile
from html import escape
from importlib.resources import files

from cadscout.demo.drawings import mesh_obj, picture, plan_dxf
from cadscout.demo.furniture import Piece, Wording, load_range

BRAND = "Ostwick Furniture"
SHARED_PAGE = "Accessories"
FOOTER = (
    "Ostwick Furniture is a made-up company. Prices on request. We reserve the right to change "
    "dimensions and materials without notice. Sign up for our newsletter to hear about fairs and events."
)
MENU = {
    "/products/": "Products",
    "/downloads/": "Downloads",
    "/products/material-samples/": "Samples",
    "/news/": "News",
    "/about/": "About",
}
ARTICLES = {
    "/about/": (
        "About us",
        "We began as a boatyard and turned to furniture when the orders for boats ran out. Today forty "
        "people work in the same sheds, and all our timber is felled within a day's drive of them.",
    ),
    "/products/material-samples/": (
        "Material Samples",
        "A box of oak, ash and wool samples in all our finishes helps you to choose. Each piece measures "
        "10 by 10 cm. Architects may borrow the box for a month, free of charge.",
    ),
    "/news/harbour-library/": (
        "Two hundred chairs for the harbour library",
        "The new harbour library opened its doors on Saturday. The architects chose our "
        '<a href="/products/fenn-chair/">Fenn Chair</a> for the reading rooms, and we delivered the last '
        "of them the night before. Thank you to everyone who came.",
    ),
    "/news/spring-fair/": (
        "Meet us at the spring fair",
        "We will be in hall 4 from Tuesday to Friday. Write to us for a free ticket, or just come by.",
    ),
}
Files = dict[str, str | bytes]


def build_site() -> Files:
    pieces = load_range()
    site: Files = {"/style.css": files(__package__).joinpath("style.css").read_text("utf-8")}
    site |= {f"/images/{piece.slug}.svg": picture(piece) for piece in pieces}
    site |= _product_pages(pieces) | _download_area(pieces) | _other_pages(pieces)
    for piece in pieces:
        site |= _own_files(piece)
    site["/robots.txt"] = "User-agent: *\nDisallow: /account/\n"
    return site


def _page(title: str, body: str, *, head: str = "", language: str = "en", footer: str = FOOTER) -> str:
    menu = "".join(f'<a href="{path}">{text}</a> ' for path, text in MENU.items())
    return (
        f'<!doctype html><html lang="{language}"><head><meta charset="utf-8">'
        f'<meta name="viewport" content="width=device-width"><title>{escape(title)} | {BRAND}</title>'
        f'<link rel="stylesheet" href="/style.css">{head}</head><body>'
        f'<header><a class="logo" href="/">{BRAND}</a><nav>{menu}</nav></header>'
        f"<main>{body}</main><footer><p>{footer}</p></footer></body></html>"
    )


def _path(piece: Piece) -> str:
    return "/products/accessories/" if piece.category == SHARED_PAGE else f"/products/{piece.slug}/"


def _image(piece: Piece) -> str:
    if not piece.has_picture:
        return ""
    return f'<img src="/images/{piece.slug}.svg" width="800" height="600" alt="{piece.name}">'


def _tiles(pieces: list[Piece]) -> str:
    tiles = (f'<a href="{_path(piece)}">{_image(piece)}<h3>{piece.name}</h3></a>' for piece in pieces)
    return f'<div class="tiles">{"".join(tiles)}</div>'


def _models(piece: Piece, stem: str) -> Files:
    return {f"{stem}_2D.dxf": plan_dxf(piece), f"{stem}_3D.obj": mesh_obj(piece)}


def _zip(members: Files) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, body in (members | {"Read me.txt": "For planning only. Units are millimetres."}).items():
            archive.writestr(zipfile.ZipInfo(name), body, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _own_files(piece: Piece) -> Files:
    """What the piece's own page links to."""
    models = _models(piece, piece.slug)
    if piece.files == "page":
        return {f"/files/{piece.slug}-cad.zip": _zip(models)}
    if piece.files == "loose":
        return {f"/files/{name}": body for name, body in models.items()}
    if piece.files == "login":
        form = '<h1>Sign in</h1><form><input name="user"> <input type="password" name="password"></form>'
        return {f"/trade/{piece.slug}.dwg": _page("Sign in", form)}
    return {}


def _presentation(piece: Piece, wording: Wording, heading: str) -> str:
    text = "".join(f"<p>{paragraph}</p>" for paragraph in wording.text)
    if piece.footer_runs_in:
        text = f"<p>{' '.join(wording.text)} {FOOTER}</p>"
    facts = {
        "Article no.": piece.sku,
        "Material": piece.material,
        "Dimensions": " × ".join(map(str, piece.stated_size or piece.size)) + " mm",
    }
    rows = "".join(f"<tr><th>{label}</th><td>{value}</td></tr>" for label, value in facts.items())
    buttons = "".join(
        f'<a class="button" href="{path}">CAD data ({path[-3:].upper()})</a>' for path in _own_files(piece)
    )
    title = f"<{heading}>{piece.slogan or wording.name}</{heading}>"
    title += f"<p><b>{piece.name}</b></p>" if piece.slogan else ""
    return (
        f'<section class="columns">{_image(piece)}<div>{title}'
        f'<div class="text">{text}</div><table>{rows}</table><p>{buttons}</p></div></section>'
    )


def _product_pages(pieces: list[Piece]) -> Files:
    together = [piece for piece in pieces if piece.category == SHARED_PAGE]
    shown = "".join(_presentation(piece, piece, "h2") for piece in together)
    pages: Files = {_path(together[0]): _page(SHARED_PAGE, f"<h1>{SHARED_PAGE}</h1>{shown}")}
    for piece in (piece for piece in pieces if piece not in together):
        versions: dict[str, tuple[str, Wording]] = {"en": (_path(piece), piece)}
        if piece.german:
            versions["de"] = (f"/de/produkte/{piece.slug}/", piece.german)
        head = "".join(
            f'<link rel="alternate" hreflang="{language}" href="{path}">'
            for language, (path, _) in versions.items()
        )
        related = [other for other in pieces if other.category == piece.category and other is not piece]
        for language, (path, wording) in versions.items():
            body = (
                f'<nav class="breadcrumb"><a href="/products/">Products</a> / {piece.category} / '
                f"{wording.name}</nav>{_presentation(piece, wording, 'h1')}"
                f"<aside><h2>Goes well with</h2>{_tiles(related[:4])}</aside>"
            )
            footer = "" if piece.footer_runs_in else FOOTER
            pages[path] = _page(wording.name, body, head=head, language=language, footer=footer)
    return pages


def _download_area(pieces: list[Piece]) -> Files:
    series: Files = {}
    offered: dict[str, tuple[str, str | bytes]] = {}
    for number, piece in enumerate(pieces, 7301):
        if piece.files == "series":
            stem = piece.sku if "Stool" in piece.name else piece.name.upper().replace(" ", "_")
            series |= _models(piece, f"Fenn/{stem}")
        elif piece.files == "table":
            offered[piece.name] = (f"/media/{number}.zip", _zip(_models(piece, f"m{number}")))
    offered["Fenn, the whole series"] = ("/media/fenn-series.zip", _zip(series))
    # Doubtful on purpose: there are two Tarn tables, and nothing says which one this is.
    side_table = next(piece for piece in pieces if piece.files == "none")
    offered["Earlier drawings"] = ("/media/tarn-low.dxf", plan_dxf(side_table))
    rows = "".join(
        f'<tr><td>{title}</td><td><a href="{path}">{path[-3:].upper()}</a></td></tr>'
        for title, (path, _) in offered.items()
    )
    body = f"<h1>Downloads</h1><p>Plans and 3D models for architects.</p><table>{rows}</table>"
    return {"/downloads/": _page("Downloads", body), **dict(offered.values())}


def _other_pages(pieces: list[Piece]) -> Files:
    categories = dict.fromkeys(piece.category for piece in pieces)
    overview = "".join(
        f"<h2>{category}</h2>{_tiles([piece for piece in pieces if piece.category == category])}"
        for category in categories
    )
    news = "".join(
        f'<h2><a href="{path}">{title}</a></h2>' for path, (title, _) in ARTICLES.items() if path not in MENU
    )
    pages: Files = {
        "/": _page("Welcome", f"<h1>Plain furniture for long use</h1>{_tiles(pieces[1::3])}"),
        "/products/": _page("Products", f"<h1>Products</h1>{overview}"),
        "/news/": _page("News", f"<h1>News</h1>{news}"),
    }
    return pages | {
        path: _page(title, f"<article><h1>{title}</h1><p>{text}</p></article>")
        for path, (title, text) in ARTICLES.items()
    }
